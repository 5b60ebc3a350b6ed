//! What a wheeled base can do: drive an arc or a straight, forwards or backwards, or turn on the spot.

use std::f64::consts::{PI, TAU};

use crate::geometry::{GridPoint, GridPose, Planar, Vector, chord_of_arc, wrapped};

/// Lengths in cells and turns in radians below this are rounding.
const NOTHING: f64 = 1e-7;
/// A move of less than this is left out.
const NEGLIGIBLE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Move {
    /// In cells; negative is backwards, and 0 is on the spot.
    pub length: f64,
    /// The change of heading.
    pub turn: f64,
}

impl Move {
    pub const fn straight(length: f64) -> Self {
        Self { length, turn: 0.0 }
    }

    pub const fn spin(turn: f64) -> Self {
        Self { length: 0.0, turn }
    }

    pub fn is_spin(self) -> bool {
        self.length == 0.0
    }

    /// The move that leads back.
    pub fn undone(self) -> Self {
        Self { length: -self.length, turn: -self.turn }
    }

    /// The first `share` of it.
    pub fn part(self, share: f64) -> Self {
        Self { length: self.length * share, turn: self.turn * share }
    }

    /// Where it leads from `stance`.
    pub fn after(self, pose: GridPose) -> GridPose {
        let chord = chord_of_arc(pose.heading, self.length, self.turn);
        GridPose { point: pose.point + chord, heading: pose.heading + self.turn }
    }

    /// Whether `next` follows without a stop.
    pub fn runs_into(self, next: Self) -> bool {
        self.length * next.length > 0.0 || (self.is_spin() && next.is_spin())
    }
}

/// An exact way between two poses, of which some moves may be nothing.
#[derive(Clone, Copy, Debug)]
pub struct Link([Move; 3]);

impl Link {
    pub fn moves(self) -> impl Iterator<Item = Move> + Clone {
        self.0.into_iter().filter(|part| part.length.abs().max(part.turn.abs()) > NEGLIGIBLE)
    }

    /// Dubins's arc, straight and arc, for each choice of sides. `sign` is -1 to drive them backwards.
    pub fn curves(
        from: GridPose,
        (to, heading): (GridPoint, Option<f64>),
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
                let angle = ((side * turn + NOTHING).rem_euclid(TAU) - NOTHING).max(0.0);
                Move { length: sign * radius * angle, turn: side * angle }
            };
            Some(Self([
                arc(leaving, along - first),
                Move::straight(sign * straight),
                arc(arriving, last - along),
            ]))
        })
    }

    /// A turn on the spot, a straight, and another turn on the spot.
    pub fn spinning(from: GridPose, (to, heading): (GridPoint, Option<f64>), sign: f64) -> Self {
        let step = (to - from.point) * sign;
        let along = if step.norm() > NOTHING { step.heading() } else { from.heading };
        let spins = [along - from.heading, heading.unwrap_or(along) - along].map(wrapped).map(Move::spin);
        Self([spins[0], Move::straight(sign * step.norm()), spins[1]])
    }
}
