//! Masks and closures that miss the map, as those with a wrong origin or in pixels do.

use super::{Finding, Kind};
use crate::geometry::{Aabb, Point};
use crate::map::{Frame, OccupancyGrid};
use crate::planner::Planner;

impl Planner {
    /// Each mask and closure that lies wholly off the map. It stays in force, since the map may grow to it.
    pub fn zones_off_map(&self) -> Vec<Finding> {
        let (layers, frame) = (self.map.layers(), self.map.frame());
        let misses = |outline: &[Point]| {
            let corners: Vec<_> = outline.iter().map(|&corner| frame.to_grid(corner)).collect();
            !corners.is_empty() && !extent(frame).is_near_polygon(&corners, 0.0)
        };
        let finding = |what: String, at: Point| {
            let message = format!("{what} at {at} lies wholly off the map, and has no effect on it");
            Finding::new(Kind::OffMap, at, message)
        };
        let masks = [
            ("keep-out", layers.keepout.as_deref()),
            ("speed", layers.speed_mask.as_ref().map(|mask| &*mask.grid)),
        ];
        let masks = masks.into_iter().filter_map(|(name, mask)| {
            let outline = mask.map(outline).filter(|outline| misses(outline))?;
            Some(finding(format!("the {name} mask"), outline[0]))
        });
        let closures = layers.closures.iter().filter(|closure| misses(&closure.polygon));
        masks.chain(closures.map(|it| finding(format!("closure {:?}", it.name), it.polygon[0]))).collect()
    }
}

fn extent(frame: &Frame) -> Aabb {
    Aabb::of_cells(0..frame.width(), 0..frame.height())
}

/// From its origin on.
fn outline(mask: &OccupancyGrid) -> [Point; 4] {
    extent(mask.frame()).corners().map(|corner| mask.frame().to_world(corner))
}
