//! The robot's body, from the padded outline that a costmap has in force.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use crate::config::{RobotConfig, Value};
use crate::geometry::{Planar, Point, Vector, polygon};
use crate::model::{Footprint, FootprintError};

/// Nav2 draws a round robot with this many corners.
const CIRCLE_CORNERS: usize = 16;
/// Outlines within this many metres of each other are the same.
const SAME: f64 = 0.002;

/// A robot's shape.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Body {
    Round { radius: f64 },
    Polygon(Footprint),
}

impl Body {
    /// The body inside a costmap's `outline` in the base frame, once `padding` metres are taken off.
    pub fn within(outline: &[Point], padding: f64) -> Result<Self, FootprintError> {
        let rounded = |metres: f64| (metres * 1e4).round() / 1e4;
        if let Some(radius) = padded_radius(outline) {
            return Ok(Self::Round { radius: rounded((radius - padding).max(0.0)) });
        }
        let unpadded = |metres: f64| rounded((metres.abs() - padding).max(0.0).copysign(metres));
        Footprint::new(outline.iter().map(|at| Point::new(unpadded(at.x), unpadded(at.y))).collect())
            .map(Self::Polygon)
    }

    /// Makes it the body of `robot`.
    pub fn put_in(&self, robot: &mut RobotConfig) {
        match self {
            Self::Round { radius } => (robot.radius, robot.footprint) = (*radius, None),
            Self::Polygon(footprint) => robot.footprint = Some(footprint.clone()),
        }
    }

    /// The same, as parameters.
    pub(super) fn settings(&self) -> Vec<(&'static str, Value)> {
        match self {
            Self::Round { radius } => vec![
                ("robot.radius", Value::Number(*radius)),
                ("robot.footprint", Value::Text(String::new())),
            ],
            Self::Polygon(footprint) => vec![("robot.footprint", Value::Text(footprint.to_string()))],
        }
    }

    fn is_covered_by(&self, robot: &RobotConfig) -> bool {
        let mut own = robot.clone();
        self.put_in(&mut own);
        robot.covers(&own)
    }
}

/// Radius plus padding, if `outline` is Nav2's circle. Padding moves each corner along both axes.
fn padded_radius(outline: &[Point]) -> Option<f64> {
    let [first, _, diagonal, ..] = *<&[Point; CIRCLE_CORNERS]>::try_from(outline).ok()?;
    let radius = (first.x - diagonal.x) / (1.0 - FRAC_1_SQRT_2);
    let is_on_it = |(corner, index): (&Point, u32)| {
        let unpadded = Vector::from_heading(TAU * f64::from(index) / CIRCLE_CORNERS as f64) * radius;
        (corner.coords - unpadded).amax() <= (first.x - radius).abs() + SAME
    };
    (radius > first.x / 2.0 && outline.iter().zip(0..).all(is_on_it)).then_some(first.x)
}

/// Follows the outline that a costmap publishes, which shows a new body however that was set.
#[derive(Debug, Default)]
pub struct BodyWatch {
    /// The lengths of the last outline's sides, which an error in the robot's pose does not change.
    sides: Option<Vec<f64>>,
}

impl BodyWatch {
    /// The body in `outline`, if it has changed. The first counts only if it sticks out of `robot`'s.
    pub fn hear(
        &mut self,
        outline: &[Point],
        padding: f64,
        robot: &RobotConfig,
    ) -> Option<Result<Body, FootprintError>> {
        let sides: Vec<_> = polygon::edges(outline).map(|side| side.step().norm()).collect();
        let is_same = |old: &Vec<f64>| {
            old.len() == sides.len()
                && old.iter().zip(&sides).all(|(old, new)| (old - new).abs() < SAME / 4.0)
        };
        if self.sides.as_ref().is_some_and(is_same) {
            return None;
        }
        let (is_first, body) = (self.sides.replace(sides).is_none(), Body::within(outline, padding));
        Some(body).filter(|body| !(is_first && body.as_ref().is_ok_and(|body| body.is_covered_by(robot))))
    }
}
