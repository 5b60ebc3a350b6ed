//! The large map on which changes are measured: a generated campus, or a map file.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clearway::geometry::Planar;
use clearway::map::{Cell, Frame, OccupancyGrid};
use clearway::{Config, Planner, Point};
use fastrand::Rng;

const RESOLUTION: f64 = 0.05;
/// Cells between junctions.
const BLOCK: i32 = 600;
/// Half the width of a road, in cells.
const HALF_WIDTHS: [i32; 4] = [20, 30, 30, 60];

#[derive(clap::Args)]
#[command(next_help_heading = "The map for changes and replanning")]
pub struct Site {
    /// A map file in place of the campus; a relative path starts at the project's root
    #[arg(long, value_name = "MAP.yaml")]
    map: Option<PathBuf>,
    /// The campus's width in cells; its height is three quarters of that
    #[arg(long, default_value_t = 8000, value_parser = 1600..=20_000, conflicts_with = "map")]
    width: i64,
}

impl Site {
    pub fn planner(&self) -> Result<Planner> {
        let grid = match &self.map {
            Some(file) => OccupancyGrid::load(file)?,
            None => campus(self.width as i32, self.width as i32 * 3 / 4)?,
        };
        Ok(Planner::new(Arc::new(grid), Config::default())?)
    }
}

/// Roads between junctions on a jittered lattice, with bollards along their kerbs.
pub fn campus(width: i32, height: i32) -> Result<OccupancyGrid> {
    let mut rng = Rng::with_seed(1);
    let mut data = vec![OccupancyGrid::OCCUPIED; (width * height) as usize];
    let mut disc = |centre: Cell, radius: i32, value: i8| {
        for dy in -radius..=radius {
            let (middle, half) = ((centre.y + dy) * width + centre.x, (radius * radius - dy * dy).isqrt());
            data[(middle - half) as usize..=(middle + half) as usize].fill(value);
        }
    };
    let (columns, rows) = (width / BLOCK, height / BLOCK);
    let mut place = |index: i32| index * BLOCK + BLOCK / 2 + rng.i32(-BLOCK / 5..=BLOCK / 5);
    let junctions: Vec<_> =
        (0..columns * rows).map(|index| Cell::new(place(index % columns), place(index / columns))).collect();
    for (index, &from) in (0..).zip(&junctions) {
        // Every road east and the westmost roads north exist, so the campus is connected.
        let east = (index % columns + 1 < columns).then_some(index + 1);
        let north = (index % columns == 0 || rng.f64() < 0.7).then_some(index + columns);
        for to in east.into_iter().chain(north).filter_map(|other| junctions.get(other as usize)) {
            let half = HALF_WIDTHS[rng.usize(..HALF_WIDTHS.len())];
            let along =
                |percent: i32| Cell::containing(from.centre().lerp(to.centre(), f64::from(percent) / 100.0));
            (0..=100).for_each(|percent| disc(along(percent), half, OccupancyGrid::FREE));
            let kerb = (to.centre() - from.centre()).normalize().left() * f64::from(half - 3);
            for percent in (20..80).step_by(4) {
                let side = if rng.bool() { kerb } else { -kerb };
                disc(Cell::containing(along(percent).centre() + side), 2, OccupancyGrid::OCCUPIED);
            }
        }
    }
    Ok(OccupancyGrid::new(Frame::new(width as u64, height as u64, RESOLUTION, Point::default(), 0.0)?, data)?)
}

/// A random place where the robot can stand.
pub fn open_place(planner: &Planner, rng: &mut Rng) -> Result<Point> {
    let (world, frame) = (planner.map(), planner.map().frame());
    let mut cells = (0..1_000_000).map(|_| Cell::new(rng.i32(0..frame.width()), rng.i32(0..frame.height())));
    let cell = cells.find(|&cell| world.is_passable(cell)).context("the map has no room for the robot")?;
    Ok(frame.to_world(cell.centre()))
}

/// A square obstacle that can be put on the map and taken off again.
pub struct Pallet {
    corner: Cell,
    side: i32,
    beneath: Vec<i8>,
}

impl Pallet {
    pub fn new(grid: &OccupancyGrid, centre: Point, metres: f64) -> Self {
        let frame = grid.frame();
        let side = ((metres / frame.resolution()).round() as i32).clamp(1, frame.width().min(frame.height()));
        let Cell { x, y } = Cell::containing(frame.to_grid(centre)).offset(-side / 2, -side / 2);
        let corner = Cell::new(x.clamp(0, frame.width() - side), y.clamp(0, frame.height() - side));
        let beneath =
            (0..side * side).filter_map(|index| grid.get(corner.offset(index % side, index / side)));
        Self { corner, side, beneath: beneath.collect() }
    }

    pub fn put(&self, planner: &mut Planner) -> Result<()> {
        self.patch(planner, &vec![OccupancyGrid::OCCUPIED; self.beneath.len()])
    }

    pub fn take(&self, planner: &mut Planner) -> Result<()> {
        self.patch(planner, &self.beneath)
    }

    fn patch(&self, planner: &mut Planner, values: &[i8]) -> Result<()> {
        planner.patch_map(self.corner, self.side as u32, self.side as u32, values)?;
        Ok(())
    }
}
