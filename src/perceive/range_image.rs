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

pub struct RangeImage {
    /// The rows of each sector, lowest first. A sector without a point has none.
    sectors: Vec<Vec<Option<Return>>>,
}

impl RangeImage {
    /// Each pixel keeps its nearest obstacle or, without one, its nearest point.
    pub fn new(returns: impl Iterator<Item = Return>) -> Self {
        let mut sectors = vec![Vec::new(); SECTORS];
        let rank = |it: Return| (it.surface != Surface::Obstacle, it.range);
        for new in returns {
            let rows =
                &mut sectors[((new.ray.xy().heading() + PI) / TAU * SECTORS as f64) as usize % SECTORS];
            rows.resize(ROWS, None);
            let row = ((new.ray.z / new.ray.norm() + 1.0) / 2.0 * ROWS as f64) as usize;
            let pixel = &mut rows[row.min(ROWS - 1)];
            if pixel.is_none_or(|known| rank(new) < rank(known)) {
                *pixel = Some(new);
            }
        }
        Self { sectors }
    }

    /// The points of a sector, lowest first.
    pub fn sector(&self, index: usize) -> impl Iterator<Item = Return> {
        self.sectors[index].iter().flatten().copied()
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
