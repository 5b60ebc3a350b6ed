//! A key point while the path is being shaped.

use crate::geometry::{GridPoint, Polyline};
use crate::model::Source;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub point: GridPoint,
    pub source: Source,
    /// The curve passes exactly through a pinned point, and is straight there.
    pub pinned: bool,
    /// The clearance that the path has here, and that smoothing should keep.
    pub clearance: f64,
}

impl Key {
    pub fn pin(point: GridPoint, source: Source) -> Self {
        Self { point, source, pinned: true, clearance: 0.0 }
    }

    pub fn corner(point: GridPoint, source: Source, clearance: f64) -> Self {
        Self { point, source, pinned: false, clearance }
    }
}

impl Polyline {
    pub(crate) fn through(keys: &[Key]) -> Self {
        Self::new(keys.iter().map(|key| key.point).collect())
    }
}
