//! Directions and signed angles. nalgebra's own `angle` has no sign.

use std::f64::consts::{PI, TAU};

/// A step between two positions, or a direction.
pub type Vector = nalgebra::Vector2<f64>;

/// What a vector can do only in the plane. Angles are in radians, counter-clockwise.
pub trait Planar {
    /// The unit vector at `heading` from the x axis.
    fn from_heading(heading: f64) -> Self;
    /// Its angle from the x axis, within ±π.
    fn heading(&self) -> f64;
    /// The same vector, turned a quarter to the left.
    fn left(&self) -> Self;
    /// The angle from it to `other`, within ±π.
    fn turn_to(&self, other: Self) -> f64;
}

impl Planar for Vector {
    #[inline]
    fn from_heading(heading: f64) -> Self {
        let (sin, cos) = heading.sin_cos();
        Self::new(cos, sin)
    }

    #[inline]
    fn heading(&self) -> f64 {
        self.y.atan2(self.x)
    }

    #[inline]
    fn left(&self) -> Self {
        Self::new(-self.y, self.x)
    }

    #[inline]
    fn turn_to(&self, other: Self) -> f64 {
        self.perp(&other).atan2(self.dot(&other))
    }
}

/// `angle` within ±π.
#[inline]
pub fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

/// From one end of an arc to the other, if it sets off at `heading` and turns by `turn` in `length`.
#[inline]
pub fn chord_of_arc(heading: f64, length: f64, turn: f64) -> Vector {
    let half = turn / 2.0;
    Vector::from_heading(heading + half) * if half.abs() < 1e-7 { length } else { length * half.sin() / half }
}
