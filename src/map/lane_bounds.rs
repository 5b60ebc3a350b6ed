//! Where one route along a user's lanes may go: near those lanes, and near its ways on and off them.

use rstar::primitives::Line;
use rstar::{PointDistance, RTree};

use crate::geometry::{GridPoint, Segment};

/// In cells.
#[derive(Clone, Debug)]
pub struct LaneBounds {
    lanes: RTree<Line<[f64; 2]>>,
    ways: RTree<Line<[f64; 2]>>,
    /// How far a path may be from either.
    pub distance: f64,
    /// How much of it may be farther than that from the lanes.
    pub off_lane: f64,
}

impl LaneBounds {
    pub fn new(lanes: &[Segment], ways: &[Segment], distance: f64, off_lane: f64) -> Self {
        let index = |segments: &[Segment]| {
            let lines = segments.iter().filter(|line| line.start != line.end);
            RTree::bulk_load(
                lines.map(|line| Line::new([line.start.x, line.start.y], [line.end.x, line.end.y])).collect(),
            )
        };
        Self { lanes: index(lanes), ways: index(ways), distance, off_lane }
    }

    /// Whether `point` is near a lane, with `spare` cells left.
    pub fn is_on_lane(&self, point: GridPoint, spare: f64) -> bool {
        is_near(&self.lanes, point, self.distance - spare)
    }

    /// Whether it is near a lane or a way.
    pub fn contains(&self, point: GridPoint, spare: f64) -> bool {
        self.is_on_lane(point, spare) || is_near(&self.ways, point, self.distance - spare)
    }
}

fn is_near(lines: &RTree<Line<[f64; 2]>>, point: GridPoint, within: f64) -> bool {
    let point = [point.x, point.y];
    lines.nearest_neighbor(point).is_some_and(|line| line.distance_2(&point) <= within * within)
}
