//! Plans across the bundled warehouse.

use clearway::{Config, Planner, Pose, Request, map::OccupancyGrid};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grid = OccupancyGrid::load("maps/warehouse.yaml".as_ref())?;
    let mut planner = Planner::new(grid.into(), Config::default())?;
    let plan = planner.plan(&Request::new(Pose::at(2.0, 2.0), Pose::at(27.0, 10.0)))?;
    println!("{:.1} m, never nearer an obstacle than {:.2} m", plan.length, plan.min_clearance);
    Ok(())
}
