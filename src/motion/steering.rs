//! From a request to the poses of a body: its ends first, and then each leg with its repairs.

use super::arrival::Arrival;
use super::departure::{Departure, departures};
use super::end_pose::EndPose;
use super::local_repair::{Trapped, repair};
use super::motion_model::MotionModel;
use super::nominal::{NominalLeg, candidates_back_along};
use super::refine::sample;
use crate::config::Config;
use crate::geometry::{GridPoint, GridPose};
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, End, Failure, Pose, Request};
use crate::search::endpoints::{Stop, attachments, targets};
use crate::shape::{Sample, Steered};

/// A goal that the body fits at but cannot get to moves to where it has these many metres to spare.
const SPARE_CLEARANCES: [f64; 2] = [0.08, 0.3];

/// A request with ends at which the body fits.
pub struct Steering<'a> {
    model: MotionModel<'a>,
    budget: &'a Budget,
    departures: Vec<Departure>,
    /// A free cell near the first departure.
    origin: Cell,
    arrivals: Vec<(Arrival, EndPose)>,
    round: Request,
}

impl<'a> Steering<'a> {
    /// Finds the ends for the body.
    pub fn new(
        map: &'a PreparedMap,
        request: &Request,
        config: &'a Config,
        budget: &'a Budget,
    ) -> Result<Self, Failure> {
        let (model, targets) = (MotionModel::new(map, config), targets(map, request)?);
        let mut departures = departures(&model, request, budget)?;
        // A way out may lead only to a pocket, so each gets a try.
        let (origin, arrivals) = loop {
            let first = departures[0].pose.incentre;
            let origin =
                attachments(map, first).next().map_or(Cell::containing(first), |(stop, _)| stop.cell);
            let arrive = |&(end, asked): &(End, Pose)| {
                let tolerance = request.tolerance(asked.position, config.goal.tolerance);
                budget.check().and_then(|()| Arrival { end, asked, tolerance }.place(&model, origin))
            };
            let is_joined =
                |(_, at): &(Arrival, EndPose)| Stop::joined_to(map, at.incentre, origin).is_some();
            let arrivals: Result<Vec<_>, _> = targets.iter().map(arrive).collect();
            if departures.len() == 1 || arrivals.as_ref().is_ok_and(|all| all.iter().all(is_joined)) {
                break (origin, arrivals?);
            }
            departures.remove(0);
        };

        // Where the base is too close for the round robot, the incentre stands in for it.
        let stand_in = |pose: &EndPose| {
            let is_in_sight = map.is_clear(pose.point, pose.incentre);
            map.frame().to_world_pose(if is_in_sight { pose.point } else { pose.incentre }, pose.heading)
        };
        let mut stops: Vec<Pose> = arrivals.iter().map(|(_, pose)| stand_in(pose)).collect();
        let mut round = Request::new(stand_in(&departures[0].pose), stops.pop().unwrap_or_default());
        round.tolerance = request.tolerance;
        // A second run-out, after its own, lets the body bend into the route.
        (round.lead_in, round.run_out) = (request.lead_in.clone(), request.run_out / 2.0);
        round.via = stops.iter().map(|stop| stop.position).collect();
        Ok(Self { model, budget, departures, origin, arrivals, round })
    }

    /// The request for a round robot as wide as the body.
    pub fn as_round(&self) -> &Request {
        &self.round
    }

    /// Safe poses along `legs`, which are the round robot's path from each stop to the next.
    pub fn follow(&self, legs: &[&[Sample]]) -> Result<Steered, Failure> {
        self.steer(|leg, from, to| NominalLeg::new(&self.model, legs[leg], from, to))
    }

    /// Safe poses that Hybrid A* finds with no path to follow.
    pub fn search(&self) -> Result<Steered, Failure> {
        self.steer(|_, from, to| NominalLeg::between(from, to))
    }

    fn steer(&self, nominal: impl Fn(usize, &EndPose, &EndPose) -> NominalLeg) -> Result<Steered, Failure> {
        let (mut steered, mut departures) = (Steered::default(), self.departures.clone());
        for (leg, (arrival, pose)) in self.arrivals.iter().enumerate() {
            self.budget.check()?;
            let leg = nominal(leg, &departures[0].pose, pose);
            let poses = self.follow_and_repair(&leg, &departures, arrival, *pose)?;
            let passed = EndPose::passed(&self.model, poses[poses.len() - 1]);
            departures = vec![Departure { pose: passed, way_out: Vec::new() }];
            steered.poses.pop();
            steered.poses.extend(poses);
            steered.via.push(steered.poses.len() - 1);
        }
        steered.via.pop();
        Ok(steered)
    }

    /// Follows `leg` as far as it is feasible, repairs what is not, and so on until the body arrives.
    fn follow_and_repair(
        &self,
        leg: &NominalLeg,
        departures: &[Departure],
        arrival: &Arrival,
        mut goal: EndPose,
    ) -> Result<Vec<GridPose>, Failure> {
        let (model, first) = (&self.model, leg.poses[0]);
        let mut moved = SPARE_CLEARANCES
            .iter()
            .filter_map(|&spare| arrival.nearest_fit(model, model.map.cells(spare), self.origin));
        // The departure taken, the poses since, and the leg's pose with which those end.
        let (mut taken, mut path, mut reached) = (0, Vec::new(), 0);
        path.extend(Some(first).filter(|&first| departures[0].pose.matches(first) && model.fits(first)));
        loop {
            if !path.is_empty() {
                let steps = leg.is_feasible[reached..].iter().take_while(|&&is_feasible| is_feasible).count();
                path.extend(&leg.poses[reached + 1..=reached + steps]);
                reached += steps;
                if reached == leg.is_feasible.len() && goal.matches(leg.poses[reached]) {
                    break;
                }
            }
            let starts: Vec<_> = departures.iter().map(|start| start.pose).collect();
            let behind = candidates_back_along(model, &path, &starts);
            let (ahead, infeasible) = (leg.candidates_after(model, reached, goal), leg.poses[reached].point);

            let outcome = repair(model, &behind.poses, &ahead.poses, infeasible, leg.coarsest, self.budget)?;
            let Ok(found) = outcome else {
                let is_trapped = matches!(outcome, Err(Trapped::Targets));
                let other = is_trapped.then(|| moved.find(|other| other.point != goal.point)).flatten();
                goal = other.ok_or_else(|| self.refusal(arrival.end, infeasible))?;
                continue;
            };
            match behind.indices.get(found.source) {
                Some(&index) => path.truncate(index),
                None => (taken, path) = (found.source - behind.indices.len(), Vec::new()),
            }
            path.extend(sample(model, behind.poses[found.source].snap(found.start), &found.primitives));
            ahead.poses[found.target].snap_last(&mut path);
            let Some(&index) = ahead.indices.get(found.target) else { break };
            reached = index;
        }
        Ok([&departures[taken].way_out[..], &path].concat())
    }

    fn refusal(&self, end: End, at: GridPoint) -> Failure {
        let robot = &self.model.config.robot;
        let at = self.model.map.frame().to_world(at);
        Failure::CannotManoeuvre {
            end,
            at,
            radius: robot.min_turning_radius,
            can_reverse: robot.allow_reverse,
        }
    }
}
