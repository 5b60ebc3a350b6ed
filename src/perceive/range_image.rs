//! A cloud's points, sorted by bearing and elevation.

use std::f64::consts::{PI, TAU};

use nalgebra::Vector3;

use crate::geometry::Planar;

/// There are this many sectors of bearing, and this many rows, which are under half a degree apart near level.
pub const SECTORS: usize = 480;
const ROWS: usize = 256;
/// Points of a row that are more than this many sectors apart have a hole between them.
const WIDEST_SPACING: usize = 8;

/// What a point lies on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    Floor,
    Obstacle,
    Overhead,
}

/// A point, as measured from the sensor along level axes.
#[derive(Clone, Copy, Debug)]
pub struct Return {
    pub ray: Vector3<f64>,
    /// Over the floor.
    pub range: f64,
    pub surface: Surface,
}

impl Return {
    /// An obstacle comes before anything else.
    fn or_nearer(self, other: Self) -> Self {
        let rank = |it: Self| (it.surface != Surface::Obstacle, it.range);
        if rank(other) < rank(self) { other } else { self }
    }
}

pub struct RangeImage {
    /// The rows of each sector, lowest first. A sector without a point has none.
    sectors: Vec<Vec<Option<Return>>>,
}

impl RangeImage {
    /// Each pixel keeps its nearest obstacle or, without one, its nearest point.
    pub fn new(returns: impl Iterator<Item = Return>) -> Self {
        let mut sectors = vec![Vec::<Option<Return>>::new(); SECTORS];
        for new in returns {
            let rows =
                &mut sectors[((new.ray.xy().heading() + PI) / TAU * SECTORS as f64) as usize % SECTORS];
            rows.resize(ROWS, None);
            let row = ((new.ray.z / new.ray.norm() + 1.0) / 2.0 * ROWS as f64) as usize;
            let pixel = &mut rows[row.min(ROWS - 1)];
            *pixel = Some(pixel.map_or(new, |known| known.or_nearer(new)));
        }
        Self { sectors }
    }

    /// The points of a sector, lowest first.
    pub fn sector(&self, index: usize) -> impl Iterator<Item = Return> {
        self.sectors[index].iter().flatten().copied()
    }

    /// The same, with the rings that it lacks taken from the sectors within a column's `spacing`.
    pub fn column(&self, index: usize, spacing: usize) -> impl Iterator<Item = Return> {
        let around =
            (index + SECTORS - spacing..=index + SECTORS + spacing).map(|at| &self.sectors[at % SECTORS]);
        self.sectors[index].iter().enumerate().filter_map(move |(row, own)| {
            own.or_else(|| around.clone().filter_map(|rows| *rows.get(row)?).reduce(Return::or_nearer))
        })
    }

    /// How many sectors apart the sensor's columns are: the median gap within a row, since rings may be staggered.
    pub fn column_spacing(&self) -> usize {
        let (mut last_seen, mut gaps) = ([None; ROWS], Vec::new());
        for (sector, rows) in self.sectors.iter().enumerate() {
            let filled = last_seen.iter_mut().zip(rows).filter(|(_, pixel)| pixel.is_some());
            gaps.extend(filled.filter_map(|(last, _)| Some(sector - last.replace(sector)?)));
        }
        gaps.retain(|&gap| gap <= WIDEST_SPACING);
        gaps.sort_unstable();
        gaps.get(gaps.len() / 2).copied().unwrap_or(1)
    }
}
