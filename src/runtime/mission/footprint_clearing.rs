//! Nothing is where the robot is. The cell of a hit right beside it can reach under its body all the same, and no
//! plan could begin there.

use nalgebra::Isometry2;

use crate::geometry::Point;
use crate::model::Pose;
use crate::planner::Planner;

/// A square reaches this many of its sides from its centre, with a little to spare.
const CELL_REACH: f64 = 0.8;

/// Clears the marks that touch a body at `robot`. The safety filter still sees their hits.
pub fn clear_footprint(planner: &mut Planner, robot: Pose) {
    let (Some(footprint), Some(yaw)) = (&planner.config().robot.footprint, robot.yaw) else { return };
    let (base, reach) =
        (Isometry2::new(robot.position.coords, yaw), CELL_REACH * planner.grid().frame().resolution());
    let touching: Vec<Point> =
        planner.obstacles().filter(|mark| footprint.distance_to(mark.relative_to(&base)) < reach).collect();
    if !touching.is_empty() {
        planner.map.edit_obstacle_layer(|layer, grid| {
            touching.iter().for_each(|&mark| layer.clear_within(grid.frame(), mark, reach));
        });
    }
}
