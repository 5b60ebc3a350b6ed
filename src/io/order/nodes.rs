//! Where an order has its nodes: at stops, junctions, places, operations and changes of speed.

use std::f64::consts::PI;

use super::edges::{Edges, MOST_DEVIATION};
use crate::geometry::{Planar, wrapped};
use crate::model::{Gear, SPIN_GAP, Waypoint};

/// A change of speed gets a node if that saves this many seconds.
const WORTH_A_NODE: f64 = 1.5;
/// An edge spans at most this many changes of the limit.
const LOOK_BACK: usize = 1000;
/// A body turns on a node, to either side, if it has this many metres to spare beyond `path.narrow_margin`.
const ROOM_TO_TURN: f64 = 0.2;

impl Edges<'_> {
    /// Adds the waypoints from one stop of a tour to the next, or those of a whole plan.
    pub fn add_leg(&mut self, waypoints: &[Waypoint]) {
        let (mut parts, goal) = (self.parts(waypoints), waypoints[waypoints.len() - 1]);
        let is_node =
            |part: &Part, count| part.gear.is_none() && count > 1 && self.may_turn_on_node(&part.waypoints);
        let on_nodes: Vec<bool> = parts.iter().map(|part| is_node(part, parts.len())).collect();
        // The ends of a turn lie a hair apart, but a node has one place.
        for index in (0..parts.len()).filter(|&index| on_nodes[index]) {
            let (first, last) =
                (parts[index].waypoints[0], parts[index].waypoints[parts[index].waypoints.len() - 1]);
            let (kept, moved) = match index.checked_sub(1) {
                Some(before) => (last, parts[before].waypoints.last_mut()),
                None => (first, parts[1].waypoints.first_mut()),
            };
            moved
                .into_iter()
                .for_each(|moved| (moved.position, moved.distance) = (kept.position, kept.distance));
        }
        for (part, _) in parts.iter().zip(&on_nodes).filter(|(_, is_node)| !**is_node) {
            match part.gear {
                Some(_) => self.add_run(&part.waypoints),
                None => part.waypoints.windows(2).for_each(|step| self.add_step(step[0], step[1])),
            }
        }
        if let Some(last) = self.list.last_mut() {
            last.to.yaw = goal.yaw;
        }
    }

    /// Runs in one gear, and turns on the spot. Each waypoint of a run faces along it.
    fn parts(&self, waypoints: &[Waypoint]) -> Vec<Part> {
        let mut parts = Vec::<Part>::new();
        for step in waypoints.windows(2) {
            let (from, to) = (step[0], step[1]);
            let is_spin = to.distance - from.distance < 2.0 * SPIN_GAP && wrapped(to.yaw - from.yaw) != 0.0;
            let gear = (!is_spin).then_some(from.direction);
            match parts.last_mut().filter(|part| part.gear == gear && (is_spin || !from.turn_in_place)) {
                Some(part) => part.waypoints.push(to),
                None => parts.push(Part { gear, waypoints: vec![from, to] }),
            }
        }
        // A round robot's yaw at a stop is the one that it turns to.
        for Part { waypoints, .. } in parts.iter_mut().filter(|_| !self.config.is_steered()) {
            let last = waypoints.len() - 1;
            for [end, from, to] in [[0, 0, 1], [last, last - 1, last]] {
                waypoints[end].yaw = (waypoints[to].position - waypoints[from].position).heading();
            }
        }
        parts
    }

    /// On a node neither the side nor the rate of a turn can be given.
    fn may_turn_on_node(&self, turn: &[Waypoint]) -> bool {
        let (robot, path) = (&self.config.robot, &self.config.path);
        let is_at_full_rate = |step: &[Waypoint]| {
            step[0].spin_rate(&step[1]).is_some_and(|rate| rate > 0.95 * robot.max_yaw_rate)
        };
        !self.config.is_steered()
            || (turn.windows(2).all(is_at_full_rate)
                && self.spare(turn[0], turn[0], PI) >= path.narrow_margin + ROOM_TO_TURN)
    }

    fn add_run(&mut self, waypoints: &[Waypoint]) {
        let (plan, last) = (self.plan, waypoints.len() - 1);
        let junctions = plan.milestones.iter().filter(|at| at.node.is_some()).map(|at| at.distance);
        let operations = plan.steps.iter().flat_map(|step| &step.operations).map(|due| due.distance);
        let marks = junctions.chain(operations).chain(self.place_distances.iter().copied());
        let index_of =
            |distance: f64| waypoints.partition_point(|at| at.distance < distance - 1e-9).min(last);
        let mut nodes: Vec<usize> = marks.map(index_of).chain([0, last]).collect();
        nodes.sort_unstable();
        nodes.dedup();

        let limits = self.limits(waypoints);
        let changes = nodes.windows(2).flat_map(|ends| {
            let stretch = ends[0]..=ends[1];
            changes_of_speed(&waypoints[stretch.clone()], &limits[stretch])
                .into_iter()
                .map(|offset| ends[0] + offset)
        });
        for ends in Vec::from_iter([0].into_iter().chain(changes)).windows(2) {
            let speed = limits[ends[0]..=ends[1]].iter().copied().fold(f64::INFINITY, f64::min);
            self.add_curve(&waypoints[ends[0]..=ends[1]], speed);
        }
    }

    /// The limits along a run. One at an end may only stand for the stop there, which a vehicle makes by itself.
    fn limits(&self, waypoints: &[Waypoint]) -> Vec<f64> {
        let mut limits: Vec<f64> = waypoints.iter().map(|at| at.speed_limit).collect();
        let last = limits.len() - 1;
        for (end, next) in [(0, 1), (last, last - 1)] {
            if limits[end] <= self.config.robot.min_speed + 1e-3 {
                limits[end] = limits[end].max(limits[next]);
            }
        }
        // An edge that ends within its deviation of a slow zone is held to that zone's speed.
        if let Some(mut zones) = self.zones.clone() {
            for (at, limit) in waypoints.iter().zip(&mut limits) {
                let slack = MOST_DEVIATION + self.config.spacing();
                *limit = limit.min(zones.lowest_limit(at, at, slack).max(self.config.robot.min_speed));
            }
        }
        limits
    }
}

struct Part {
    /// `None` for a turn on the spot.
    gear: Option<Gear>,
    waypoints: Vec<Waypoint>,
}

/// The indices, the last included, at which edges end so as to take least time. Each has the least of its `limits`.
fn changes_of_speed(waypoints: &[Waypoint], limits: &[f64]) -> Vec<usize> {
    let last = waypoints.len() - 1;
    let is_candidate =
        |&at: &usize| at == 0 || at == last || limits[at - 1] != limits[at] || limits[at] != limits[at + 1];
    let candidates: Vec<usize> = (0..=last).filter(is_candidate).collect();
    // For each candidate: the least time to it, and the candidate before it on that way.
    let mut best = vec![(0.0, 0)];
    for (place, &to) in candidates.iter().enumerate().skip(1) {
        let mut limit = limits[to];
        let ways = (place.saturating_sub(LOOK_BACK)..place).rev().map(|before| {
            let from = candidates[before];
            limit = limit.min(limits[from]);
            (
                best[before].0 + WORTH_A_NODE + (waypoints[to].distance - waypoints[from].distance) / limit,
                before,
            )
        });
        best.push(ways.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default());
    }
    let back = std::iter::successors(Some(candidates.len() - 1), |&place| {
        Some(best[place].1).filter(|&before| before > 0)
    });
    Vec::from_iter(back.map(|place| candidates[place])).into_iter().rev().collect()
}
