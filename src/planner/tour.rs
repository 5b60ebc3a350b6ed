//! Tours: one plan that stops at several places, and the quickest order for them.

use rayon::prelude::*;

use super::Planner;
use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::wrapped;
use crate::model::{Failure, Milestone, Path, Pose, Request, SPIN_GAP, Source, TourStop, Waypoint};
use crate::route::stop_order::{self, MOST_EXACT};

/// The most stops that [`Planner::quickest_order`] should be given: it plans between each two.
pub const MOST_STOPS: usize = 200;

impl Planner {
    /// One plan that comes to rest at the goal of each of `legs`, of which there is one or more. Each but the
    /// first starts where the one before it ends, and each has `search.time_limit` to itself.
    pub fn plan_tour(&mut self, legs: &[Request]) -> Result<Plan, Failure> {
        let mut tour = Path::default();
        for (number, request) in (1..).zip(legs) {
            let start =
                tour.waypoints.last().map_or(request.start, |at| Pose::from(at.position).facing(at.yaw));
            let name = self.places().at(request.goal.position).map(|place| place.name.clone());
            let leg = self.plan(&Request { start, ..request.clone() });
            let leg =
                leg.map_err(|cause| Failure::OnTour { number, name: name.clone(), cause: cause.into() })?;
            append(&mut tour, &leg, &self.config);
            let (waypoint, distance, time) = (tour.waypoints.len() - 1, tour.length, tour.duration);
            tour.stops.push(TourStop { name, waypoint, distance, time, yaw: request.goal.yaw });
        }
        let length = tour.length;
        tour.waypoints.iter_mut().for_each(|at| at.remaining = length - at.distance);
        let start = legs.first().map(|leg| leg.start).unwrap_or_default();
        self.standing_at(start, |planner| planner.certify(tour))
    }

    /// The indices of `stops` in the order that takes least time from `start`, and on to `goal` if there is one.
    ///
    /// Up to 12 stops it is the best by the durations of the plans between them. Beyond that it is nearly so,
    /// and a body's times are taken from a round robot as wide.
    pub fn quickest_order(&mut self, start: Pose, stops: &[Pose], goal: Option<Pose>) -> Vec<usize> {
        if self.config.uses_roads() {
            self.prepare_roads();
        }
        let planner =
            if stops.len() > MOST_EXACT && self.config.heading_matters() { &self.as_round() } else { &*self };
        let from = |planner: &mut Self, from: &Pose| {
            let mut time =
                |to: Pose| planner.plan(&Request::new(*from, to)).map_or(f64::INFINITY, |plan| plan.duration);
            let mut times: Vec<f64> = stops.iter().map(|&stop| time(stop)).collect();
            times.push(goal.map_or(0.0, time));
            times
        };
        let times: Vec<_> =
            [stops, &[start]].concat().par_iter().map_init(|| planner.clone(), from).collect();
        stop_order::quickest(&times)
    }

    fn as_round(&self) -> Self {
        let mut round = self.clone();
        let robot = &mut round.config.robot;
        robot.radius = robot.footprint.take().map_or(robot.radius, |body| body.inner_radius());
        robot.min_turning_radius = 0.0;
        round.map.set_footprint(None);
        round.map.set_docks([].into());
        round
    }
}

/// Adds `leg`, which starts where `tour` ends.
fn append(tour: &mut Path, leg: &Path, config: &Config) {
    if tour.waypoints.is_empty() {
        return tour.clone_from(leg);
    }
    let (length, duration) = (tour.length, tour.duration);
    let later = |at: &Waypoint| Waypoint { distance: length + at.distance, time: duration + at.time, ..*at };
    come_to_rest(&mut tour.waypoints, &leg.waypoints[0], config);
    // A round robot's turn is a mark on one waypoint, and the stop's has the heading that was asked for.
    if let [first @ Waypoint { turn_in_place: true, .. }, second, ..] = &leg.waypoints[..] {
        let gap = SPIN_GAP.min(second.distance / 2.0);
        let position = first.position.lerp(second.position, gap / second.distance);
        let time = wrapped(first.yaw - tour.waypoints[tour.waypoints.len() - 1].yaw).abs()
            / config.robot.max_yaw_rate;
        tour.waypoints.push(later(&Waypoint { position, distance: gap, time, ..*first }));
    }
    tour.waypoints.extend(leg.waypoints[1..].iter().map(later));
    if let Some(stop) = tour.key_points.last_mut() {
        (stop.source, stop.direction) = (Source::Stop, leg.key_points[0].direction);
    }
    tour.key_points.extend(&leg.key_points[1..]);
    tour.via_distances.extend(leg.via_distances.iter().map(|distance| length + distance));
    tour.milestones
        .extend(leg.milestones.iter().map(|at| Milestone { distance: length + at.distance, ..*at }));
    tour.steps.extend(leg.steps.iter().cloned().map(|mut step| {
        step.operations.iter_mut().for_each(|due| due.distance += length);
        step
    }));
    tour.fallbacks.extend(&leg.fallbacks);
    tour.via_offset = tour.via_offset.max(tour.goal_offset).max(leg.via_offset);
    (tour.goal_offset, tour.is_dead_end) = (leg.goal_offset, leg.is_dead_end);
    (tour.length, tour.duration) = (length + leg.length, duration + leg.duration);
}

/// Makes the last of `waypoints` a stop, from which the robot goes on as from `next`.
fn come_to_rest(waypoints: &mut [Waypoint], next: &Waypoint, config: &Config) {
    let (robot, stop) = (&config.robot, &mut waypoints[waypoints.len() - 1]);
    (stop.direction, stop.turn_in_place) = (next.direction, robot.min_turning_radius == 0.0);
    let end = stop.distance;
    for at in waypoints.iter_mut().rev() {
        let braking = (robot.min_speed.powi(2) + 2.0 * robot.max_decel * (end - at.distance)).sqrt();
        at.speed_limit = at.speed_limit.min(braking);
    }
}
