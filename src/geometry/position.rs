//! nalgebra's `Point2`, with a unit.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Deref, DerefMut, Mul, Sub};

use nalgebra::{Isometry2, Point2};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeStruct};

use super::angle::Vector;

/// The unit of positions in the map frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Metres;

/// The unit of positions on a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cells;

/// A position in metres, in the map frame unless another is named.
pub type Point = Position<Metres>;

/// A position in cells from a grid's outer corner; cell (0, 0) spans 0 to 1 on both axes.
pub type GridPoint = Position<Cells>;

/// A [`Point2`] whose unit is part of its type. Only a [`Frame`](crate::map::Frame) changes the unit.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position<Unit>(Point2<f64>, PhantomData<Unit>);

impl<Unit> std::fmt::Debug for Position<Unit> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        (self.0.x, self.0.y).fmt(f)
    }
}

impl<Unit: Copy> Position<Unit> {
    /// Where the axes cross.
    pub const ORIGIN: Self = Self::new(0.0, 0.0);

    /// The point at `x`, `y`.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Self {
        Self(Point2::new(x, y), PhantomData)
    }

    /// The point this `share` of the way to `other`.
    #[inline]
    pub fn lerp(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// The point halfway to `other`.
    #[inline]
    pub fn midpoint(self, other: Self) -> Self {
        nalgebra::center(&self.0, &other.0).into()
    }

    /// The straight distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        (other - self).norm()
    }

    /// Its square, which is quicker to find.
    #[inline]
    pub fn distance_squared(self, other: Self) -> f64 {
        (other - self).norm_squared()
    }

    /// The same point in the frame of `pose`.
    #[inline]
    pub fn relative_to(self, pose: &Isometry2<f64>) -> Self {
        pose.inverse_transform_point(&self.0).into()
    }

    /// Whether neither coordinate is infinite or NaN.
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}

impl<Unit> From<Point2<f64>> for Position<Unit> {
    #[inline]
    fn from(point: Point2<f64>) -> Self {
        Self(point, PhantomData)
    }
}

impl<Unit> Deref for Position<Unit> {
    type Target = Point2<f64>;

    #[inline]
    fn deref(&self) -> &Point2<f64> {
        &self.0
    }
}

impl<Unit> DerefMut for Position<Unit> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Point2<f64> {
        &mut self.0
    }
}

impl<Unit> Sub for Position<Unit> {
    type Output = Vector;

    #[inline]
    fn sub(self, other: Self) -> Vector {
        self.0 - other.0
    }
}

impl<Unit> Add<Vector> for Position<Unit> {
    type Output = Self;

    #[inline]
    fn add(self, step: Vector) -> Self {
        (self.0 + step).into()
    }
}

impl<Unit> Sub<Vector> for Position<Unit> {
    type Output = Self;

    #[inline]
    fn sub(self, step: Vector) -> Self {
        (self.0 - step).into()
    }
}

impl<Unit> AddAssign<Vector> for Position<Unit> {
    #[inline]
    fn add_assign(&mut self, step: Vector) {
        self.0 += step;
    }
}

impl<Unit> Mul<Position<Unit>> for Isometry2<f64> {
    type Output = Position<Unit>;

    #[inline]
    fn mul(self, point: Position<Unit>) -> Position<Unit> {
        (self * point.0).into()
    }
}

/// As `x` and `y`, where nalgebra would write an array.
impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Fields {
            x: f64,
            y: f64,
        }
        Fields::deserialize(deserializer).map(|Fields { x, y }| Self::new(x, y))
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Point", 2)?;
        fields.serialize_field("x", &self.x)?;
        fields.serialize_field("y", &self.y)?;
        fields.end()
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.x.abs().max(self.y.abs()) < 1e9 {
            write!(f, "({:.2}, {:.2})", self.x, self.y)
        } else {
            write!(f, "({:e}, {:e})", self.x, self.y)
        }
    }
}
