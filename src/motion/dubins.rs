//! Dubins paths: an arc, a straight and an arc that lead exactly from one pose to another.

use std::f64::consts::{PI, TAU};

use super::primitive::Primitive;
use crate::geometry::{GridPoint, GridPose, Planar, Vector, wrapped};

/// Lengths in cells and turns in radians below this are rounding.
const ROUNDING: f64 = 1e-7;
/// A primitive of less than this is left out.
const NEGLIGIBLE: f64 = 1e-5;

/// Three primitives that join two poses. Those of `reeds_shepp` have the same form.
#[derive(Clone, Copy, Debug)]
pub struct DubinsPath(pub [Primitive; 3]);

impl DubinsPath {
    pub fn primitives(self) -> impl Iterator<Item = Primitive> + Clone {
        self.0.into_iter().filter(|part| part.length.abs().max(part.turn.abs()) > NEGLIGIBLE)
    }

    /// One for each choice of sides. Without a `heading` there is no last arc. `sign` is -1 to drive backwards.
    pub fn with_arcs(
        from: GridPose,
        to: GridPoint,
        heading: Option<f64>,
        radius: f64,
        sign: f64,
    ) -> impl Iterator<Item = Self> {
        // Backing up is driving forwards while facing the other way.
        let flip = if sign < 0.0 { PI } else { 0.0 };
        let (first, last) = (from.heading + flip, heading.unwrap_or_default() + flip);
        let lefts = [first, last].map(|heading| Vector::from_heading(heading).left() * radius);
        let sides: &[(f64, f64)] = match heading {
            Some(_) => &[(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)],
            None => &[(1.0, 0.0), (-1.0, 0.0)],
        };
        sides.iter().filter_map(move |&(leaving, arriving)| {
            let between_centres = (to + lefts[1] * arriving) - (from.point + lefts[0] * leaving);
            let across = (arriving - leaving) * radius;
            let straight =
                Some(between_centres.norm_squared() - across * across).filter(|&left| left >= 0.0)?.sqrt();
            let along = between_centres.heading() - across.atan2(straight);
            let arc = |side: f64, turn: f64| {
                let angle = ((side * turn + ROUNDING).rem_euclid(TAU) - ROUNDING).max(0.0);
                Primitive { length: sign * radius * angle, turn: side * angle }
            };
            let line = Primitive::straight(sign * straight);
            Some(Self([arc(leaving, along - first), line, arc(arriving, last - along)]))
        })
    }

    /// The path with no radius: a turn on the spot, a straight, and another turn on the spot.
    pub fn with_spins(from: GridPose, to: GridPoint, heading: Option<f64>, sign: f64) -> Self {
        let step = (to - from.point) * sign;
        let along = if step.norm() > ROUNDING { step.heading() } else { from.heading };
        let [first, last] = [along - from.heading, heading.unwrap_or(along) - along].map(wrapped);
        Self([Primitive::spin(first), Primitive::straight(sign * step.norm()), Primitive::spin(last)])
    }
}
