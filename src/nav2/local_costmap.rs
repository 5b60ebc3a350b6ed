//! The obstacles in a local costmap that stand: its lethal cells, without those that a moving track explains.

use nalgebra::Isometry2;
use rustc_hash::FxHashSet;

use crate::config::RobotConfig;
use crate::geometry::{Point, Segment};
use crate::map::{Cell, Frame, OccupancyGrid};
use crate::perceive::Track;

/// A costmap shows a track where it was up to this many seconds ago, and within this many metres of its disc.
const LAG: f64 = 0.6;
const SPREAD: f64 = 0.2;
const SIDES: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// Cells are counted from the origin of the costmap's frame, so that they outlast its rolling.
#[derive(Default)]
pub struct LocalCostmap {
    /// The robot has no sensor, so nothing else shows what is solid.
    is_only_guard: bool,
    window: Option<Frame>,
    lethal: FxHashSet<Cell>,
    /// Those that appeared under a track. A keep-out zone that someone walks through was there before.
    explained: FxHashSet<Cell>,
}

impl LocalCostmap {
    pub fn new(is_only_guard: bool) -> Self {
        Self { is_only_guard, ..Self::default() }
    }

    /// The centres of the cells on the rim of what stands in `grid`, where the robot is at `pose`.
    /// They and `tracks` are in the base frame.
    pub fn obstacles(
        &mut self,
        grid: &OccupancyGrid,
        pose: Isometry2<f64>,
        tracks: &[Track],
        robot: &RobotConfig,
    ) -> Vec<Point> {
        let frame = *grid.frame();
        let [left, bottom] =
            [frame.origin().x, frame.origin().y].map(|at| (at / frame.resolution()).round() as i32);
        let centre = |cell: Cell| frame.to_world(cell.offset(-left, -bottom).centre());
        let values = grid.data().iter().zip(0..).filter(|&(&value, _)| value == OccupancyGrid::OCCUPIED);
        let lethal: FxHashSet<_> = values
            .map(|(_, index)| Cell::new(left + index % frame.width(), bottom + index / frame.width()))
            .collect();

        let is_under_a_track = |cell: Cell| {
            let trail = |track: &Track| Segment::new(track.position, track.position - track.velocity * LAG);
            let local = centre(cell).relative_to(&pose);
            tracks.iter().any(|track| trail(track).distance_squared(local) < (track.radius + SPREAD).powi(2))
        };
        let was_in_view = |cell: Cell| {
            self.window.is_some_and(|old| old.contains(Cell::containing(old.to_grid(centre(cell)))))
        };
        let new =
            lethal.difference(&self.lethal).filter(|&&cell| was_in_view(cell) && is_under_a_track(cell));
        self.explained = self.explained.intersection(&lethal).chain(new).copied().collect();

        let mut standing = &lethal - &self.explained;
        // A robot that is in a zone must be able to leave it. Its sensors still see what is solid.
        let mut under: Vec<_> = standing
            .iter()
            .copied()
            .filter(|&cell| robot.distance_to(centre(cell).relative_to(&pose)) < -frame.resolution())
            .collect();
        while let Some(cell) = under.pop().filter(|_| !self.is_only_guard) {
            if standing.remove(&cell) {
                under.extend(SIDES.map(|(dx, dy)| cell.offset(dx, dy)));
            }
        }
        (self.window, self.lethal) = (Some(frame), lethal);
        let is_on_rim = |cell: &&Cell| SIDES.iter().any(|&(dx, dy)| !standing.contains(&cell.offset(dx, dy)));
        standing.iter().filter(is_on_rim).map(|&cell| centre(cell).relative_to(&pose)).collect()
    }
}
