//! Motion primitives: an arc or a straight, forwards or backwards, or a turn on the spot.

use crate::geometry::{GridPose, chord_of_arc};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Primitive {
    /// In cells; negative is backwards, and 0 is on the spot.
    pub length: f64,
    /// The change of heading.
    pub turn: f64,
}

impl Primitive {
    pub const fn straight(length: f64) -> Self {
        Self { length, turn: 0.0 }
    }

    pub const fn spin(turn: f64) -> Self {
        Self { length: 0.0, turn }
    }

    pub fn is_spin(self) -> bool {
        self.length == 0.0
    }

    /// The primitive that leads back.
    pub fn reversed(self) -> Self {
        Self { length: -self.length, turn: -self.turn }
    }

    /// The first `share` of it.
    pub fn part(self, share: f64) -> Self {
        Self { length: self.length * share, turn: self.turn * share }
    }

    /// Where it leads from `pose`.
    pub fn after(self, pose: GridPose) -> GridPose {
        let chord = chord_of_arc(pose.heading, self.length, self.turn);
        GridPose { point: pose.point + chord, heading: pose.heading + self.turn }
    }

    /// Whether `next` follows without a stop.
    pub fn runs_into(self, next: Self) -> bool {
        self.length * next.length > 0.0 || (self.is_spin() && next.is_spin())
    }
}
