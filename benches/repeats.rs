//! A request that is asked again while the robot drives, as Nav2 asks every second.

use anyhow::Result;
use clearway::geometry::{Planar, Vector};
use clearway::internals::{Budget, RouteMemory};
use clearway::{Cancel, Config, Planner, Pose, Request};

use crate::suite::Suite;
use crate::{PASSES, mean, print_header, timed};

/// Between requests the robot drives this many metres, and ends this far beside its path.
const DRIVEN: f64 = 0.5;
const BESIDE: f64 = 0.03;

pub fn print(suite: &Suite) -> Result<()> {
    let columns = [
        "Map",
        "First plan ms",
        "Again from the same pose",
        "After driving on",
        "After a change near the path",
    ];
    print_header("Repeated requests, as shares of a first plan", &columns);
    for case in suite.cases()? {
        let mut planner = Planner::new(case.grid, Config::default())?;
        let mut passes = [(); PASSES].map(|()| [(); 4].map(|()| Vec::new()));
        for [first, same, driven, changed] in &mut passes {
            for request in &case.requests {
                let Ok(plan) = timed(first, || planner.plan(request)) else { continue };
                let at = plan.waypoints.iter().find(|at| at.distance >= DRIVEN).unwrap_or(&plan.waypoints[0]);
                let start =
                    Pose::from(at.position + Vector::from_heading(at.yaw).left() * BESIDE).facing(at.yaw);
                let (later, budget) =
                    (Request { start, ..request.clone() }, Budget::new(600.0, Cancel::default()));
                // Such a change makes the memory do just this.
                drop(timed(changed, || planner.replan(&later, &plan)));
                let mut memory = RouteMemory::default();
                memory.plan(&mut planner, request, &budget)?;
                timed(same, || memory.plan(&mut planner, request, &budget))?;
                drop(timed(driven, || memory.plan(&mut planner, &later, &budget)));
            }
        }
        let least = |kind: usize| {
            passes.iter().map(|pass| mean(pass[kind].iter().copied())).fold(f64::INFINITY, f64::min)
        };
        let [same, driven, changed] = [1, 2, 3].map(|kind| least(kind) / least(0));
        println!("| {} | {:.2} | {same:.2} | {driven:.2} | {changed:.2} |", case.name, least(0));
    }
    Ok(())
}
