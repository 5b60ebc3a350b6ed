//! A request with ends that the robot can reach.

use super::refusal::{clearance_at, stuck};
use super::stop::{Stop, attachments};
use super::{escape, goal};
use crate::config::Config;
use crate::geometry::{GridPoint, Planar, Point, SAME_POINT, Vector};
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, End, Failure, Pose, Request};

/// A request that is known to have an answer.
#[derive(Clone, Debug, Default)]
pub struct ResolvedRequest {
    pub start: Pose,
    /// The goal, moved if it had to be.
    pub goal: Pose,
    /// For a robot that starts too close, its way from the start to just before the first stop.
    pub way_out: Vec<GridPoint>,
    /// That way is no way out, but the lead-in of a robot that is moving.
    pub is_lead_in: bool,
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
        let exits = escape::exits(map, start, trail, map.cells(config.start.escape_distance), budget);
        let (lead_in, mut first_failure) = (lead_in(map, request), None);
        let ways = lead_in.into_iter().map(|way| (Ok(way), true)).chain(exits.map(|way| (way, false)));
        for (way, is_lead_in) in ways {
            let (way_out, exit) = way?;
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
                    return Ok(Self { is_lead_in, ..Self::through(request, way_out, exit, reached) });
                }
                Err(failure @ (Failure::Timeout { .. } | Failure::Cancelled)) => return Err(failure),
                Err(failure) => first_failure.get_or_insert(failure),
            };
        }
        let at = request.start.position;
        Err(first_failure.unwrap_or_else(|| stuck(at, clearance_at(map, at), config)))
    }

    fn through(request: &Request, way_out: Vec<GridPoint>, exit: Stop, reached: Vec<(Stop, Point)>) -> Self {
        let goal = Pose { position: reached[reached.len() - 1].1, ..request.goal };
        let via_offsets =
            request.via.iter().zip(&reached).map(|(asked, (_, given))| asked.position.distance(*given));
        Self {
            start: request.start,
            goal,
            way_out,
            is_lead_in: false,
            goal_offset: goal.position.distance(request.goal.position),
            via_offset: via_offsets.fold(0.0, f64::max),
            stops: [exit].into_iter().chain(reached.iter().map(|(stop, _)| *stop)).collect(),
        }
    }
}

/// The start and the corners of a lead-in or a run-out, and then its end.
fn lead_in(map: &PreparedMap, request: &Request) -> Option<(Vec<GridPoint>, Stop)> {
    /// Up to this share of its length, a run-out stays quite straight.
    const STRAIGHT_SHARE: f64 = 0.45;
    let Request { start, run_out, lead_in, .. } = request;
    let corners = match start.yaw.filter(|_| *run_out > 0.0) {
        Some(yaw) => &[STRAIGHT_SHARE, 1.0]
            .map(|share| start.position + Vector::from_heading(yaw) * share * *run_out)[..],
        None => lead_in,
    };
    let mut way: Vec<_> =
        [&start.position].into_iter().chain(corners).map(|&at| map.frame().to_grid(at)).collect();
    let is_clear = |step: &[GridPoint]| {
        map.walls().covers(step[1])
            && step[0].distance(step[1]) >= SAME_POINT
            && map.is_clear(step[0], step[1])
    };
    let end = (way.len() > 1 && way.windows(2).all(is_clear)).then(|| way.pop())??;
    Some((way, attachments(map, end).next()?.0))
}

/// The via points and the goal, once they and the start are known to be on the map.
pub fn targets(map: &PreparedMap, request: &Request) -> Result<Vec<(End, Pose)>, Failure> {
    on_map(map, End::Start, request.start)?;
    let via = request.via.iter().enumerate().map(|(index, &via)| (End::Via(index), via));
    via.chain([(End::Goal, request.goal)])
        .map(|(end, pose)| on_map(map, end, pose).map(|()| (end, pose)))
        .collect()
}

fn on_map(map: &PreparedMap, end: End, pose: Pose) -> Result<(), Failure> {
    let at = pose.position;
    if !(at.is_finite() && pose.yaw.is_none_or(f64::is_finite)) {
        return Err(Failure::NotFinite { end });
    }
    let point = map.frame().to_grid(at);
    let is_inside = point.is_finite() && map.frame().contains(Cell::containing(point));
    if is_inside { Ok(()) } else { Err(Failure::OutsideMap { end, at }) }
}
