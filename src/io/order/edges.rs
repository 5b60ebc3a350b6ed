//! The edges of an order, such that the body keeps the promise however a vehicle reads them.
//!
//! Without a curve, a vehicle drives straight from node to node. When it turns on the way is its own choice:
//! anywhere on the edge it may face the `theta` of either node, the edge's `orientation`, or anything between.

use std::f64::consts::{FRAC_PI_4, PI};

use super::spline::Piece;
use crate::certify::{Plan, WayOut};
use crate::config::Config;
use crate::geometry::{Planar, wrapped};
use crate::map::{FINEST_SWEEP, PreparedMap, SlowZones};
use crate::model::{Gear, Waypoint};
use crate::planner::Planner;
use crate::shape::{Envelope, passage_speed};

/// The standard does not say which way a vehicle turns, so no edge turns far enough to leave a doubt.
const MOST_TURN: f64 = FRAC_PI_4;
/// An edge is tangential only if the body faces within this many radians of it at both ends.
const MOST_SLIP: f64 = 0.2;
/// Deviation may move the body by this share of its spare clearance, and by this many metres at most.
const DEVIATION_SHARE: f64 = 0.25;
pub const MOST_DEVIATION: f64 = 0.1;

/// Which way the body faces on an edge, in radians.
#[derive(Clone, Copy)]
pub enum Orientation {
    /// From the edge's direction.
    Tangential(f64),
    /// In the map frame.
    Global(f64),
}

pub struct Edge {
    pub from: Waypoint,
    pub to: Waypoint,
    /// A round robot that turns on the spot may face any way.
    pub orientation: Option<Orientation>,
    pub max_speed: f64,
    pub max_rotation_speed: f64,
    /// The metres by which deviation at its nodes may move any part of the body.
    pub deviation: f64,
    /// Its curve; empty for a straight between the nodes.
    pub pieces: Vec<Piece>,
    /// The metres by which the base may leave that curve.
    pub corridor: Option<f64>,
}

/// Makes the edges for one plan, in order.
pub struct Edges<'a> {
    pub map: &'a PreparedMap,
    pub config: &'a Config,
    pub plan: &'a Plan,
    pub zones: Option<SlowZones<'a>>,
    /// Metres from the base to the farthest corner; 0 for a round robot.
    pub reach: f64,
    /// Where the plan passes through named places.
    pub place_distances: Vec<f64>,
    pub list: Vec<Edge>,
}

impl<'a> Edges<'a> {
    pub fn new(planner: &'a Planner, plan: &'a Plan) -> Self {
        let (map, config) = (planner.map(), planner.config());
        let zones = SlowZones::of(map, config);
        let at_places = plan.waypoints.iter().filter(|at| {
            plan.via_distances.contains(&at.distance) && planner.places().at(at.position).is_some()
        });
        let place_distances = at_places.map(|at| at.distance).collect();
        Self {
            map,
            config,
            plan,
            zones,
            reach: map.metres(map.body().reach),
            place_distances,
            list: Vec::new(),
        }
    }

    /// Adds a step of the plan: as one edge, and for a steered robot a tangential one, where the body has room for that.
    pub fn add_step(&mut self, from: Waypoint, to: Waypoint) {
        if !self.config.is_steered() {
            return self.add(from, to, None, self.spare(from, to, 0.0), 0.0);
        }
        let backwards = tangential_angle(from.direction);
        let along = (to.position - from.position).heading() + backwards;
        let slips = [from, to].map(|end| wrapped(along - end.yaw));
        let is_along = from.spin_rate(&to).is_none() && slips.iter().all(|slip| slip.abs() <= MOST_SLIP);
        // How far the edge's direction lies outside the turn from one end to the other.
        let beyond = if slips[0] * slips[1] > 0.0 { slips[0].abs().min(slips[1].abs()) } else { 0.0 };
        if !(is_along && self.add_if_safe(from, to, Orientation::Tangential(backwards), beyond)) {
            self.add_in_pieces(from, to);
        }
    }

    /// The shorter the pieces, the less they leave to the vehicle, and the nearer it keeps to the certified sweep.
    fn add_in_pieces(&mut self, from: Waypoint, to: Waypoint) {
        let turn = wrapped(to.yaw - from.yaw);
        let middle = Waypoint {
            position: from.position.lerp(to.position, 0.5),
            yaw: wrapped(from.yaw + turn / 2.0),
            distance: from.distance.midpoint(to.distance),
            time: from.time.midpoint(to.time),
            speed_limit: from.speed_limit.min(to.speed_limit),
            ..from
        };
        // What is left to turn after an edge is turned on the node, where no rate is limited.
        let yaw = if from.spin_rate(&to).is_some() { wrapped(to.yaw) } else { middle.yaw };
        if turn.abs() > MOST_TURN || !self.add_if_safe(from, to, Orientation::Global(yaw), 0.0) {
            self.add_in_pieces(from, middle);
            self.add_in_pieces(middle, to);
        }
    }

    fn add_if_safe(&mut self, from: Waypoint, to: Waypoint, orientation: Orientation, beyond: f64) -> bool {
        // No part of the body gets farther than this from the certified sweep.
        let swing = self.reach * wrapped(to.yaw - from.yaw).abs();
        let stray = swing.min(from.position.distance(to.position)) + self.reach * beyond;
        let spare = self.spare(from, to, beyond);
        let is_safe = spare > 0.0 || stray <= FINEST_SWEEP || self.leads_out(from, to, beyond);
        if is_safe {
            self.add(from, to, Some(orientation), spare, stray);
        }
        is_safe
    }

    fn add(
        &mut self,
        from: Waypoint,
        to: Waypoint,
        orientation: Option<Orientation>,
        spare: f64,
        stray: f64,
    ) {
        let (robot, deviation) = (&self.config.robot, deviation_for(spare));
        // An edge is not the plan's curve, so it has narrow places and slow zones of its own.
        let in_zones = self
            .zones
            .as_mut()
            .map_or(f64::INFINITY, |zones| zones.lowest_limit(&from, &to, stray + deviation));
        let allowed = passage_speed(spare - deviation, self.config).min(in_zones).max(robot.min_speed);
        let planned = from.speed_limit.min(to.speed_limit);
        let spin_rate = from.spin_rate(&to).filter(|_| orientation.is_some());
        // The standard's speed is that of the vehicle's fastest part.
        let max_speed = spin_rate.map_or(planned, |rate| planned.max(rate * self.reach)).min(allowed);
        let max_rotation_speed =
            spin_rate.unwrap_or(f64::INFINITY).min(robot.max_yaw_rate).min(allowed / self.reach);
        let (pieces, corridor) = (Vec::new(), None);
        self.list.push(Edge {
            from,
            to,
            orientation,
            max_speed,
            max_rotation_speed,
            deviation,
            pieces,
            corridor,
        });
    }

    /// The metres beyond the promise that the body keeps at the least, facing up to `beyond` outside its turn.
    pub fn spare(&self, from: Waypoint, to: Waypoint, beyond: f64) -> f64 {
        let required = self.config.required_clearance();
        if self.is_on_way_out(from) {
            return 0.0;
        }
        let plenty = required + self.config.path.narrow_margin + MOST_DEVIATION / DEVIATION_SHARE;
        let envelope = Envelope::between(self.map, &from, &to).widened(beyond);
        (envelope.least_clearance(self.map, required, plenty) - required).max(0.0)
    }

    fn is_on_way_out(&self, at: Waypoint) -> bool {
        at.distance < self.plan.escape_length
    }

    /// Whether this is part of a way out, on which the body gets no closer than it stands at the start.
    fn leads_out(&self, from: Waypoint, to: Waypoint, beyond: f64) -> bool {
        if !self.is_on_way_out(from) {
            return false;
        }
        let (map, start) = (self.map, self.plan.waypoints[0]);
        let start = map.frame().to_grid_pose(start.position, start.yaw);
        let rule = WayOut::from(map, start, map.cells(self.config.required_clearance()));
        let envelope = Envelope::between(map, &from, &to).widened(beyond);
        let keeps = |bits: &_, floor: f64| {
            let least =
                envelope.least(map, &|pose| map.body().exact_clearance(bits, pose, floor + 2.0), floor);
            (least > floor).then_some(least)
        };
        rule.check(keeps).is_some()
    }
}

/// The angle from an edge's direction to the body that drives along it in this `gear`.
pub fn tangential_angle(gear: Gear) -> f64 {
    if gear == Gear::Reverse { PI } else { 0.0 }
}

/// The metres by which deviation may move a body that has this many to `spare`.
pub fn deviation_for(spare: f64) -> f64 {
    (DEVIATION_SHARE * spare).min(MOST_DEVIATION)
}
