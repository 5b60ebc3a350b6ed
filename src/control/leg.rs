//! The parts of a plan between which the robot stands: runs in one gear, and turns on the spot.

use std::collections::VecDeque;

use super::limits::approach_speed;
use crate::config::Config;
use crate::geometry::{Planar, Point, Vector, wrapped};
use crate::model::{Gear, Path, Progress, Waypoint};

/// The waypoints of a turn on the spot lie less than this many metres apart.
const SAME_SPOT: f64 = 2e-4;
/// Such a step that is not marked as a turn is one if it turns by more than this many radians.
const LEAST_TURN: f64 = 0.01;

#[derive(Clone, Debug)]
pub enum Leg {
    Run(Box<Run>),
    Spin(Spin),
}

/// A drive in one gear.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its distances begin at zero. It has at least two waypoints.
    path: Path,
    pub progress: Progress,
    pub gear: Gear,
    /// A limit from outside the plan, in m/s.
    pub cap: f64,
    /// The robot has driven to within a few centimetres of its end.
    pub has_come_near: bool,
}

/// A turn on the spot.
#[derive(Clone, Debug)]
pub struct Spin {
    pub position: Point,
    /// The plan lets a moving robot turn in as it drives on.
    pub is_optional: bool,
    /// The most rad/s at which no part of the body is too fast.
    pub rate: f64,
    /// Radians counter-clockwise from `yaw`. It may be the longer way round, if only that is safe.
    left: f64,
    yaw: f64,
}

/// A place on a run.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub position: Point,
    /// The way of travel, which in reverse is opposite to the way that the body faces.
    pub tangent: Vector,
    /// How far the robot may be to either side of the way of travel.
    pub free_left: f64,
    pub free_right: f64,
    pub speed_limit: f64,
    /// As the plan reports it.
    pub clearance: f64,
}

impl Leg {
    /// Cuts `waypoints` at each cusp and turn on the spot. A last turn takes out what error of heading is left.
    pub fn split(waypoints: &[Waypoint]) -> VecDeque<Self> {
        // A round robot's turn is a mark on one waypoint, which has the yaw after it.
        let mut poses = Vec::from_iter(waypoints.first().copied());
        for (index, pair) in waypoints.windows(2).enumerate() {
            let (from, to) = (pair[0], pair[1]);
            let step = (to.position - from.position) * f64::from(i8::from(from.direction));
            let is_last = index + 2 == waypoints.len();
            if (to.turn_in_place || is_last) && to.distance - from.distance >= SAME_SPOT {
                poses.push(Waypoint {
                    yaw: from.yaw + 2.0 * wrapped(step.heading() - from.yaw),
                    turn_in_place: false,
                    ..to
                });
            }
            poses.extend(
                (to.turn_in_place || !is_last || to.distance - from.distance < SAME_SPOT).then_some(to),
            );
        }
        let gear = |step: &[Waypoint]| (!is_on_the_spot(&step[0], &step[1])).then_some(step[0].direction);
        let (gears, mut first): (Vec<_>, _) = (poses.windows(2).map(gear).collect(), 0);
        let legs = gears.chunk_by(PartialEq::eq).map(|steps| {
            let part = &poses[first..=first + steps.len()];
            first += steps.len();
            steps[0].map_or_else(
                || Self::Spin(Spin::through(part)),
                |gear| Self::Run(Run::new(part, gear).into()),
            )
        });
        legs.chain(waypoints.last().map(|&goal| Self::Spin(Spin::through(&[goal])))).collect()
    }
}

fn is_on_the_spot(from: &Waypoint, to: &Waypoint) -> bool {
    to.distance - from.distance < SAME_SPOT
        && (to.turn_in_place || wrapped(to.yaw - from.yaw).abs() > LEAST_TURN)
}

impl Spin {
    /// Through the yaws of `waypoints`, of which there is at least one.
    fn through(waypoints: &[Waypoint]) -> Self {
        let left = waypoints.windows(2).map(|step| wrapped(step[1].yaw - step[0].yaw)).sum();
        let is_optional = waypoints.get(1).is_some_and(|end| !end.turn_in_place);
        let rate =
            waypoints.windows(2).filter_map(|step| step[0].spin_rate(&step[1])).fold(f64::INFINITY, f64::min);
        Self { position: waypoints[0].position, is_optional, rate, left, yaw: waypoints[0].yaw }
    }

    /// Notes that the robot faces `yaw`, and gives the radians that it has yet to turn.
    pub fn follow(&mut self, yaw: f64) -> f64 {
        self.left -= wrapped(yaw - std::mem::replace(&mut self.yaw, yaw));
        self.left
    }
}

impl Run {
    pub fn new(waypoints: &[Waypoint], gear: Gear) -> Self {
        let from_zero = |at: &Waypoint| Waypoint { distance: at.distance - waypoints[0].distance, ..*at };
        let mut path = Path { waypoints: waypoints.iter().map(from_zero).collect(), ..Path::default() };
        // The last limit is for the stop itself, which `top_speed` brakes for.
        if let [.., before, last] = &mut path.waypoints[..] {
            last.speed_limit = last.speed_limit.max(before.speed_limit);
        }
        Self { progress: Progress::new(&path), path, gear, cap: f64::INFINITY, has_come_near: false }
    }

    /// Notes where the robot is.
    pub fn advance(&mut self, robot: Point) {
        self.progress.advance(&self.path, robot);
    }

    /// 1 forwards and −1 backwards.
    pub fn sign(&self) -> f64 {
        i8::from(self.gear).into()
    }

    pub fn end(&self) -> Point {
        self.path.waypoints[self.path.waypoints.len() - 1].position
    }

    /// Metres along the path to its end.
    pub fn remaining(&self) -> f64 {
        self.progress.remaining(&self.path)
    }

    /// The most speed that the plan allows now, for a robot that must stand in `remaining` metres.
    pub fn top_speed(&self, remaining: f64, config: &Config) -> f64 {
        let (robot, reaction) = (&config.robot, config.follow.reaction_time);
        self.progress.speed_limit(&self.path, reaction).min(self.cap).min(approach_speed(
            remaining,
            robot.max_decel,
            reaction,
        ))
    }

    /// Radians of turn for each metre, over the next `length` metres or as many as there are.
    pub fn curvature(&self, length: f64) -> f64 {
        let length = length.min(self.remaining()).max(1e-6);
        self.station(0.0).tangent.turn_to(self.station(length).tangent) / length
    }

    /// The place this many metres `ahead` of the robot. Past the end the path goes straight on.
    pub fn station(&self, ahead: f64) -> Station {
        let (waypoints, distance) = (&self.path.waypoints, self.progress.distance() + ahead);
        let next = waypoints.partition_point(|at| at.distance <= distance).clamp(1, waypoints.len() - 1);
        let (from, to) = (&waypoints[next - 1], &waypoints[next]);
        let share = ((distance - from.distance) / (to.distance - from.distance).max(1e-9)).min(1.0);
        let tangent = Vector::from_heading(from.yaw + share * wrapped(to.yaw - from.yaw)) * self.sign();
        let (left, right) = (from.free_left.min(to.free_left), from.free_right.min(to.free_right));
        let (free_left, free_right) = if self.gear == Gear::Forward { (left, right) } else { (right, left) };
        let position = from.position.lerp(to.position, share) + tangent * (distance - to.distance).max(0.0);
        Station {
            position,
            tangent,
            free_left,
            free_right,
            speed_limit: self.cap.min(from.speed_limit + share * (to.speed_limit - from.speed_limit)),
            clearance: from.clearance.min(to.clearance),
        }
    }
}

impl Station {
    /// How far `point` is to the left of the path here.
    pub fn offset_of(&self, point: Point) -> f64 {
        self.tangent.perp(&(point - self.position))
    }

    /// The point `offset` metres to the left of the path here.
    pub fn beside(&self, offset: f64) -> Point {
        self.position + self.tangent.left() * offset
    }

    /// `offset`, brought within the free width.
    pub fn within_free_width(&self, offset: f64) -> f64 {
        offset.max(-self.free_right).min(self.free_left)
    }
}
