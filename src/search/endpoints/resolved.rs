//! A request with ends that the robot can reach.

use super::refusal::{clearance_at, stuck};
use super::stop::{Stop, attachments};
use super::{escape, goal};
use crate::config::Config;
use crate::geometry::{GridPoint, Point};
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, End, Failure, Pose, Request};

/// A request that is known to have an answer.
#[derive(Clone, Debug)]
pub struct ResolvedRequest {
    pub start: Pose,
    /// The goal, moved if it had to be.
    pub goal: Pose,
    /// For a robot that starts too close, its way from the start to just before the first stop.
    pub way_out: Vec<GridPoint>,
    /// That way is no way out, but the straight run of a robot that is moving.
    pub is_run_out: bool,
    /// The start or the end of the way out, the via points, and the goal; all in one component.
    pub stops: Vec<Stop>,
    pub goal_offset: f64,
    pub via_offset: f64,
}

impl ResolvedRequest {
    pub fn new(
        map: &PreparedMap,
        request: &Request,
        config: &Config,
        budget: &Budget,
    ) -> Result<Self, Failure> {
        let (targets, start) = (targets(map, request)?, map.frame().to_grid(request.start.position));

        // An exit may lead only to a pocket, so each component that the start can reach gets a try.
        let trail = request.trail.iter().map(|&point| map.frame().to_grid(point));
        let exits = escape::exits(map, start, trail, map.cells(config.start.escape_distance));
        let (run_out, mut first_failure) = (run_out(map, request), None);
        let ways = run_out.into_iter().map(|way| (way, true)).chain(exits.map(|way| (way, false)));
        for ((way_out, exit), is_run_out) in ways {
            let reach = |&(end, pose): &(End, Pose)| {
                budget.check()?;
                goal::reach(
                    map,
                    end,
                    pose.position,
                    exit.cell,
                    request.tolerance(pose.position, config.goal.tolerance),
                    config,
                )
            };
            match targets.iter().map(reach).collect() {
                Ok(reached) => {
                    return Ok(Self { is_run_out, ..Self::through(request, way_out, exit, reached) });
                }
                Err(failure @ (Failure::Timeout { .. } | Failure::Cancelled)) => return Err(failure),
                Err(failure) => first_failure.get_or_insert(failure),
            };
        }
        let at = request.start.position;
        Err(first_failure.unwrap_or_else(|| stuck(map, at, clearance_at(map, at), config)))
    }

    fn through(request: &Request, way_out: Vec<GridPoint>, exit: Stop, reached: Vec<(Stop, Point)>) -> Self {
        let goal = Pose { position: reached[reached.len() - 1].1, ..request.goal };
        let via_offsets = request.via.iter().zip(&reached).map(|(asked, (_, given))| asked.distance(*given));
        Self {
            start: request.start,
            goal,
            way_out,
            is_run_out: false,
            goal_offset: goal.position.distance(request.goal.position),
            via_offset: via_offsets.fold(0.0, f64::max),
            stops: [exit].into_iter().chain(reached.iter().map(|(stop, _)| *stop)).collect(),
        }
    }
}

/// The start and the point up to which a run-out stays quite straight, and then its end.
fn run_out(map: &PreparedMap, request: &Request) -> Option<(Vec<GridPoint>, Stop)> {
    const STRAIGHT_SHARE: f64 = 0.45;
    let start = map
        .frame()
        .to_grid_pose(request.start.position, request.start.yaw.filter(|_| request.run_out > 0.0)?);
    let end = start.point + start.facing() * map.cells(request.run_out);
    let is_clear = map.walls().covers(end) && map.is_clear(start.point, end);
    let (stop, _) = is_clear.then(|| attachments(map, end).next())??;
    Some((vec![start.point, start.point.lerp(end, STRAIGHT_SHARE)], stop))
}

/// The via points and the goal, once they and the start are known to be on the map.
pub fn targets(map: &PreparedMap, request: &Request) -> Result<Vec<(End, Pose)>, Failure> {
    on_map(map, End::Start, request.start)?;
    let via = request.via.iter().enumerate().map(|(index, via)| (End::Via(index), Pose::at(via.x, via.y)));
    via.chain([(End::Goal, request.goal)])
        .map(|(end, pose)| on_map(map, end, pose).map(|()| (end, pose)))
        .collect()
}

fn on_map(map: &PreparedMap, end: End, pose: Pose) -> Result<(), Failure> {
    let at = pose.position;
    if !(at.x.is_finite() && at.y.is_finite() && pose.yaw.is_none_or(f64::is_finite)) {
        return Err(Failure::NotFinite { end });
    }
    let point = map.frame().to_grid(at);
    let is_inside = point.is_finite() && map.frame().contains(Cell::containing(point));
    if is_inside { Ok(()) } else { Err(Failure::OutsideMap { end, at }) }
}
