//! The parts of a steered robot's plan, between which it stands.

use std::collections::VecDeque;

use super::State;
use super::stretch::{section, vector};
use crate::geometry::{Planar, Point, Vector, wrapped};
use crate::model::{Gear, Path, Progress, Waypoint};

#[derive(Clone, Debug)]
pub enum Leg {
    Run(Run),
    Spin(Spin),
}

/// A drive in one gear.
#[derive(Clone, Debug)]
pub struct Run {
    pub path: Path,
    pub progress: Progress,
    pub gear: Gear,
}

/// A turn on the spot.
#[derive(Clone, Debug)]
pub struct Spin {
    pub spot: Point,
    /// The plan lets a moving robot turn in as it drives on.
    pub is_optional: bool,
    /// The most rad/s at which no part of the body is too fast.
    pub rate: f64,
    /// Radians counter-clockwise from `yaw`. It may be the longer way round, if only that is safe.
    left: f64,
    yaw: f64,
}

impl Leg {
    /// Cuts `path` at each cusp, and before and after each turn on the spot.
    pub fn split(path: &Path) -> VecDeque<Self> {
        let waypoints = &path.waypoints;
        let gear = |step: &[Waypoint]| (!is_on_the_spot(&step[0], &step[1])).then_some(step[0].direction);
        let gears: Vec<Option<Gear>> = waypoints.windows(2).map(gear).collect();
        let mut first = 0;
        let legs = gears.chunk_by(PartialEq::eq).map(|steps| {
            let part = &waypoints[first..=first + steps.len()];
            first += steps.len();
            match steps[0] {
                Some(gear) => {
                    let path = section(part);
                    Self::Run(Run { progress: Progress::new(&path), path, gear })
                }
                None => Self::Spin(Spin::through(part)),
            }
        });
        legs.collect()
    }
}

/// A plan's first turn need not be marked as one, but its step is as short.
fn is_on_the_spot(from: &Waypoint, to: &Waypoint) -> bool {
    to.turn_in_place || (to.distance < 2e-4 && wrapped(to.yaw - from.yaw).abs() > 0.01)
}

impl Spin {
    /// Through the yaws of `waypoints`, of which there is at least one.
    pub fn through(waypoints: &[Waypoint]) -> Self {
        let left = waypoints.windows(2).map(|step| wrapped(step[1].yaw - step[0].yaw)).sum();
        let is_optional = waypoints.get(1).is_some_and(|end| !end.turn_in_place);
        let rate =
            waypoints.windows(2).filter_map(|step| step[0].spin_rate(&step[1])).fold(f64::INFINITY, f64::min);
        Self { spot: waypoints[0].position, is_optional, rate, left, yaw: waypoints[0].yaw }
    }

    /// Notes that the robot faces `yaw`, and gives the radians that it has yet to turn.
    pub fn follow(&mut self, yaw: f64) -> f64 {
        self.left -= wrapped(yaw - std::mem::replace(&mut self.yaw, yaw));
        self.left
    }
}

impl Run {
    /// 1 forwards and −1 backwards.
    pub fn sign(&self) -> f64 {
        i8::from(self.gear).into()
    }

    /// How many metres the robot is to the left of its way of travel, and how many radians it is turned left.
    pub fn errors(&self, state: &State) -> (f64, f64) {
        let (position, yaw) = self.pose(0.0);
        let travel = Vector::from_heading(yaw) * self.sign();
        (travel.perp(&(vector(state.position) - position)), wrapped(state.yaw - yaw))
    }

    /// Radians of turn for each metre, over the next `length` metres or as many as there are.
    pub fn curvature(&self, length: f64) -> f64 {
        let length = length.min(self.progress.remaining(&self.path)).max(1e-6);
        wrapped(self.pose(length).1 - self.pose(0.0).1) / length
    }

    /// The planned position and yaw this many metres `ahead` of the robot.
    fn pose(&self, ahead: f64) -> (Vector, f64) {
        let (waypoints, distance) = (&self.path.waypoints, self.progress.distance() + ahead);
        let next = waypoints.partition_point(|at| at.distance <= distance).clamp(1, waypoints.len() - 1);
        let (from, to) = (&waypoints[next - 1], &waypoints[next]);
        let share = ((distance - from.distance) / (to.distance - from.distance).max(1e-9)).min(1.0);
        (vector(from.position.lerp(to.position, share)), from.yaw + share * wrapped(to.yaw - from.yaw))
    }
}
