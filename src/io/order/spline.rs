//! A curve of cubic pieces through some of a plan's waypoints, along their headings.

use crate::geometry::{Planar, Point, Vector, wrapped};
use crate::model::{Gear, Waypoint};

/// A piece passes within this many metres and radians of each waypoint that it stands for.
const NEAR: f64 = 0.01;
const ALIGNED: f64 = 0.03;
/// It bends at most this many times as sharply as they do, plus this many radians a metre.
const SHARPER: f64 = 1.2;
const SLIGHT: f64 = 0.02;
/// Its curvature is looked at in this many equal parts.
const LOOKS: u32 = 16;
/// The control points of a piece of over this many metres are given to the micrometre.
const ROUNDED_FROM: f64 = 0.02;

/// A cubic Bézier curve.
#[derive(Clone, Copy)]
pub struct Piece {
    points: [Point; 4],
    pub from: Waypoint,
    pub to: Waypoint,
}

impl Piece {
    /// The Hermite curve between two waypoints, at about one metre for each metre of `distance`.
    pub fn between(from: Waypoint, to: Waypoint) -> Self {
        let length = to.distance - from.distance;
        let handle = |at: Waypoint, sign: f64| {
            let point = at.position
                + Vector::from_heading(at.yaw) * (sign * f64::from(i8::from(from.direction)) * length / 3.0);
            let rounded = |value: f64| (value * 1e6).round() / 1e6;
            if length > ROUNDED_FROM { Point::new(rounded(point.x), rounded(point.y)) } else { point }
        };
        Self { points: [from.position, handle(from, 1.0), handle(to, -1.0), to.position], from, to }
    }

    pub fn length(&self) -> f64 {
        self.to.distance - self.from.distance
    }

    /// The position and the first two derivatives at `share`, by de Casteljau's algorithm.
    fn derivatives(&self, share: f64) -> (Point, Vector, Vector) {
        let [a, b, c] = [0, 1, 2].map(|index| self.points[index].lerp(self.points[index + 1], share));
        let [first, second] = [a.lerp(b, share), b.lerp(c, share)];
        (first.lerp(second, share), (second - first) * 3.0, ((c - b) - (b - a)) * 6.0)
    }

    /// The pose of a vehicle that keeps tangential to it.
    pub fn at(&self, share: f64) -> Waypoint {
        let (position, velocity, _) = self.derivatives(share);
        let facing = if self.from.direction == Gear::Reverse { -velocity } else { velocity };
        Waypoint {
            position,
            yaw: facing.heading(),
            distance: self.from.distance + share * self.length(),
            ..self.from
        }
    }

    pub fn peak_curvature(&self) -> f64 {
        let curvatures = (0..=LOOKS).map(|look| {
            let (_, velocity, acceleration) = self.derivatives(f64::from(look) / f64::from(LOOKS));
            velocity.perp(&acceleration).abs() / velocity.norm().powi(3)
        });
        curvatures.fold(0.0, f64::max)
    }

    /// Whether it is within these metres and radians of each of `waypoints`.
    fn passes(&self, waypoints: &[Waypoint], metres: f64, radians: f64) -> bool {
        waypoints.iter().all(|waypoint| {
            let own = self.at((waypoint.distance - self.from.distance) / self.length());
            Vector::from_heading(own.yaw).perp(&(waypoint.position - own.position)).abs() <= metres
                && wrapped(own.yaw - waypoint.yaw).abs() <= radians
        })
    }

    /// Whether it may stand for `waypoints`, as far as its shape goes.
    pub fn fits(&self, waypoints: &[Waypoint]) -> bool {
        let bend = |step: &[Waypoint]| {
            wrapped(step[1].yaw - step[0].yaw).abs() / (step[1].distance - step[0].distance)
        };
        let sharpest = waypoints.windows(2).map(bend).fold(0.0, f64::max);
        self.passes(waypoints, NEAR, ALIGNED) && self.peak_curvature() <= SHARPER * sharpest + SLIGHT
    }
}

/// Whether `waypoints` lie on one line and face along it, so that a piece from end to end is what was certified.
pub fn is_straight(waypoints: &[Waypoint]) -> bool {
    let (first, facing) = (waypoints[0], Vector::from_heading(waypoints[0].yaw));
    waypoints.iter().all(|at| {
        facing.perp(&(at.position - first.position)).abs() < 1e-7 && wrapped(at.yaw - first.yaw).abs() < 1e-7
    })
}

/// One cubic B-spline for `pieces` that join with the same derivative, so that each joint is a double knot.
pub fn knots_and_control_points(pieces: &[Piece]) -> (Vec<f64>, Vec<Point>) {
    let (first, last) = (pieces[0], pieces[pieces.len() - 1]);
    let knot = |piece: &Piece| {
        let share = (piece.to.distance - first.from.distance) / (last.to.distance - first.from.distance);
        [(share * 1e10).round() / 1e10; 2]
    };
    let knots = [0.0; 4].into_iter().chain(pieces.iter().flat_map(knot)).chain([1.0; 2]);
    let handles = pieces.iter().flat_map(|piece| [piece.points[1], piece.points[2]]);
    (knots.collect(), [first.points[0]].into_iter().chain(handles).chain([last.points[3]]).collect())
}
