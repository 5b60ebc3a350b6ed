//! From a request to the poses of a body: its ends first, and then each leg with its repairs.

use super::arrival::Arrival;
use super::departure::departures;
use super::docking_straight::offer_straights;
use super::end_pose::{Departure, EndPose};
use super::kinodynamic::quickest_way;
use super::lattice::{FINEST, Lattice};
use super::local_repair::{Trapped, repair};
use super::motion_model::MotionModel;
use super::nominal::{NominalLeg, candidates_back_along, length_of};
use super::primitive::Primitive;
use super::refine::{along, sample};
use super::via_headings;
use crate::config::Config;
use crate::geometry::{GridPoint, GridPose, Segment, simplified_indices};
use crate::map::{Cell, LaneBounds, OVERSHOOT, PreparedMap};
use crate::model::{Budget, End, Failure, Pose, Request, Status};
use crate::search::endpoints::{Stop, attachments, targets};
use crate::shape::{Sample, Steered};

/// A goal that the body fits at but cannot get to moves to where it has these many metres to spare.
const SPARE_CLEARANCES: [f64; 2] = [0.08, 0.3];
/// A via point may be missed by this many metres.
const VIA_TOLERANCE: f64 = 0.06;
/// A route that costs this many manoeuvre lengths more than a round robot's length may have a better way.
const DETOUR: f64 = 0.3;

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
        let (mut model, targets) = (MotionModel::new(map, config), targets(map, request)?);
        if request.via.is_empty() && request.start.position.distance(request.goal.position) <= OVERSHOOT {
            model.rules = model.rules.without_one_way();
        }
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
        round.via = stops.iter().map(|stop| stop.position.into()).collect();
        Ok(Self { model, budget, departures, origin, arrivals, round })
    }

    /// The same, kept within the `bounds` of a user's lanes.
    pub fn within(mut self, bounds: Option<&'a LaneBounds>) -> Self {
        self.model.rules = self.model.rules.within(bounds);
        self
    }

    /// The request for a round robot as wide as the body.
    pub fn as_round(&self) -> &Request {
        &self.round
    }

    /// Safe poses along `legs`, which are the round robot's path from each stop to the next.
    ///
    /// Poses of that path can crowd out the one by which a car gets on, so before a refusal it searches without them.
    pub fn follow(&self, legs: &[&[Sample]]) -> Result<Steered, Failure> {
        let may_search = !self.model.can_spin() && self.model.rules.bounds.is_none();
        match self.steer(|leg, from, to| NominalLeg::new(&self.model, legs[leg], from, to)) {
            Err(refusal @ Failure::CannotManoeuvre { .. }) if may_search => {
                self.search().map_err(|other| if other.status() == Status::NoPath { refusal } else { other })
            }
            outcome => outcome,
        }
    }

    /// Safe poses that Hybrid A* finds with no path to follow.
    pub fn search(&self) -> Result<Steered, Failure> {
        self.steer(|_, from, to| NominalLeg::between(from, to))
    }

    /// Safe poses that kinodynamic RRT* finds, leg by leg. The `edges` of its trees are added to.
    pub fn grow_trees(&self, edges: &mut Vec<[GridPoint; 2]>) -> Result<Steered, Failure> {
        let (model, mut steered, mut departures) = (&self.model, Steered::default(), self.departures.clone());
        for (arrival, goal) in &self.arrivals {
            let starts = Vec::from_iter(departures.iter().map(|departure| departure.pose));
            let way = quickest_way(model, &starts, goal, self.origin, edges, self.budget)?;
            let (source, start, primitives) = way.ok_or_else(|| self.refusal(arrival.end, goal.point))?;
            let mut poses = sample(model, start, &primitives);
            goal.snap_last(&mut poses);
            steered.poses.pop();
            steered.poses.extend(departures[source].way_out.iter().chain(&poses));
            steered.via.push(steered.poses.len() - 1);
            departures =
                vec![Departure { pose: EndPose::passed(model, poses[poses.len() - 1]), way_out: Vec::new() }];
        }
        steered.via.pop();
        Ok(steered)
    }

    /// Leg by leg, and if that takes a detour, also with the headings at the via points chosen together.
    fn steer(&self, nominal: impl Fn(usize, &EndPose, &EndPose) -> NominalLeg) -> Result<Steered, Failure> {
        let stops: Vec<_> =
            [self.departures[0].pose].into_iter().chain(self.arrivals.iter().map(|(_, at)| *at)).collect();
        let every: Vec<_> = (0..stops.len()).collect();
        let one_by_one = self.through(&every, &stops, &nominal);
        if stops.len() == 2 {
            return self
                .near_miss(&one_by_one)
                .map(|poses| Steered { poses, via: Vec::new() })
                .map_or(one_by_one, Ok);
        }
        let legs: Vec<_> =
            (1..stops.len()).map(|to| nominal(to - 1, &stops[to - 1], &stops[to]).poses).collect();
        let direct =
            legs.iter().map(|leg| length_of(leg)).sum::<f64>() + DETOUR * self.model.manoeuvre_length();
        let cost = |steered: &Result<Steered, Failure>| {
            steered.as_ref().map_or(f64::INFINITY, |it| self.model.cost_of(&it.poses))
        };
        let (mut best, needed) = (one_by_one, self.stops_needed(&stops));
        for kept in [&needed, &every].into_iter().skip(usize::from(needed == every)) {
            if cost(&best) <= direct {
                break;
            }
            let joined: Vec<_> = kept.windows(2).map(|ends| legs[ends[0]..ends[1]].concat()).collect();
            let (ends, joined): (Vec<_>, Vec<_>) =
                (kept.iter().map(|&stop| stops[stop]).collect(), joined.iter().map(Vec::as_slice).collect());
            let Some(ends) = via_headings::choose(&self.model, &ends, &joined, self.budget)? else {
                continue;
            };
            let together = self.through(kept, &ends, &nominal);
            // A refusal says that every search was exhausted, so it gives way to one that was cut short.
            let is_cut_short = together.as_ref().is_err_and(|failure| failure.status() != Status::NoPath);
            if cost(&together) < cost(&best) || (best.is_err() && is_cut_short) {
                best = together;
            }
        }
        best
    }

    /// The stops without the via points that lie on the line between the others, but for noise.
    fn stops_needed(&self, stops: &[EndPose]) -> Vec<usize> {
        let (last, noise) = (stops.len() - 1, self.model.map.cells(VIA_TOLERANCE / 2.0));
        let offset = |[from, to]: [usize; 2], index: usize| {
            let Arrival { tolerance, asked, .. } = self.arrivals[index - 1].0;
            let is_fixed = tolerance == 0.0 || asked.yaw.is_some();
            if is_fixed {
                f64::INFINITY
            } else {
                Segment::new(stops[from].point, stops[to].point).distance_squared(stops[index].point)
            }
        };
        simplified_indices(last, offset, |chord, farthest| offset(chord, farthest) > noise * noise)
    }

    /// Through the stops with the indices `kept`, in the poses `ends`. It must pass the others closely.
    fn through(
        &self,
        kept: &[usize],
        ends: &[EndPose],
        nominal: &impl Fn(usize, &EndPose, &EndPose) -> NominalLeg,
    ) -> Result<Steered, Failure> {
        let (mut steered, mut departures) = (Steered::default(), self.departures.clone());
        for (stops, end) in kept.windows(2).zip(&ends[1..]) {
            self.budget.check()?;
            let (from, skipped) = (&departures[0].pose, &self.arrivals[stops[0]..stops[1] - 1]);
            let leg = if skipped.is_empty() {
                nominal(stops[0], from, end)
            } else {
                NominalLeg::between(from, end)
            };
            let follow = |leg: &NominalLeg| {
                self.follow_and_repair(leg, &departures, &self.arrivals[stops[1] - 1].0, *end)
            };
            let smoother = leg.without_needless_turns(&self.model).and_then(|leg| follow(&leg).ok());
            let poses = smoother.map_or_else(|| follow(&leg), Ok)?;
            departures = vec![Departure {
                pose: EndPose::passed(&self.model, poses[poses.len() - 1]),
                way_out: Vec::new(),
            }];
            steered.poses.pop();
            let mut passed = steered.poses.len();
            steered.poses.extend(poses);
            for (arrival, via) in skipped {
                passed += self
                    .passing(&steered.poses[passed..], via.point)
                    .ok_or_else(|| self.refusal(arrival.end, via.point))?;
                steered.via.push(passed);
            }
            steered.via.push(steered.poses.len() - 1);
        }
        steered.via.pop();
        Ok(steered)
    }

    /// The index at which `poses` first pass `via` within the tolerance.
    fn passing(&self, poses: &[GridPose], via: GridPoint) -> Option<usize> {
        let (gap, tolerance) =
            (|index: usize| poses[index].point.distance(via), self.model.map.cells(VIA_TOLERANCE));
        let first = (0..poses.len()).find(|&index| gap(index) <= tolerance)?;
        (first..poses.len()).find(|&index| index + 1 == poses.len() || gap(index + 1) >= gap(index))
    }

    /// One arc that ends within the arrival tolerance of a goal close by, if the `exact` way there is a loop.
    fn near_miss(&self, exact: &Result<Steered, Failure>) -> Option<Vec<GridPose>> {
        let ((arrival, goal), Departure { pose: start, way_out }) =
            (&self.arrivals[0], self.departures.last()?);
        let exact_length = match exact {
            Ok(steered) => length_of(&steered.poses),
            Err(Failure::CannotManoeuvre { .. }) => f64::INFINITY,
            Err(_) => return None,
        };
        let start = GridPose { point: start.point, heading: start.heading.filter(|_| way_out.is_empty())? };
        arrival.near_miss(&self.model, start, goal, exact_length)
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
            let (mut ahead, infeasible) =
                (leg.candidates_after(model, reached, goal), leg.poses[reached].point);
            if arrival.end == End::Goal {
                offer_straights(model, leg, &mut ahead);
            }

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
            let Some(&index) = ahead.indices.get(found.target) else {
                let entry = path[path.len() - 1];
                if entry.point != goal.point {
                    path.extend(along(model, entry, Primitive::straight(entry.point.distance(goal.point))));
                    goal.snap_last(&mut path);
                }
                break;
            };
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
            step: self.model.map.metres(Lattice::new(&self.model).step(FINEST)),
            radius: robot.min_turning_radius,
            cause: Default::default(),
        }
    }
}
