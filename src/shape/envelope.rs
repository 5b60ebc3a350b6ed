//! The clearance of a body that may face any of a range of headings anywhere on a segment.

use crate::geometry::{GridPoint, GridPose};
use crate::map::{FINEST_SWEEP, PreparedMap};
use crate::model::Waypoint;

/// The least clearance is found to within this share of what there is to spare.
const PRECISION: f64 = 1.0 / 16.0;

/// Every pose with its base between `from` and `to`, and its heading between `low` and `high`.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    from: GridPoint,
    to: GridPoint,
    low: f64,
    high: f64,
}

impl Envelope {
    /// From one waypoint to another, the shorter way round.
    pub fn between(map: &PreparedMap, from: &Waypoint, to: &Waypoint) -> Self {
        let [from, to] = [from, to].map(|at| map.frame().to_grid_pose(at.position, at.yaw));
        let last = from.heading + from.turn_to(to);
        Self { from: from.point, to: to.point, low: from.heading.min(last), high: from.heading.max(last) }
    }

    /// With this many more radians to either side.
    pub fn widened(self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by, ..self }
    }

    /// A lower bound on the body's clearance in metres, up to `plenty`. It is loose where it is under `needed`.
    pub fn least_clearance(self, map: &PreparedMap, needed: f64, plenty: f64) -> f64 {
        let (needed, plenty) = (map.cells(needed), map.cells(plenty));
        let clearance = |pose| map.outline_clearance(pose, needed, plenty).min(plenty);
        map.metres(self.least(map, &clearance, needed))
    }

    /// The same for any measure of `clearance`, in cells. The envelope is halved until the bound is close.
    pub fn least(self, map: &PreparedMap, clearance: &impl Fn(GridPose) -> f64, needed: f64) -> f64 {
        let Self { from, to, low, high } = self;
        let corners =
            [from, to].map(|point| [low, high].map(|heading| clearance(GridPose { point, heading })));
        let at_corners = corners.into_iter().flatten().fold(f64::INFINITY, f64::min);
        let (length, swing) = (from.distance(to), map.body().reach * (high - low));
        let bound = clearance_between(at_corners, length.hypot(swing), map.body().reach, high - low);
        let tolerance = (PRECISION * (at_corners - needed)).max(map.cells(FINEST_SWEEP / 2.0));
        if at_corners <= needed || bound >= at_corners - tolerance {
            return bound;
        }
        let (point, heading) = (from.midpoint(to), low.midpoint(high));
        let [first, second] = if length > swing {
            [Self { to: point, ..self }, Self { from: point, ..self }]
        } else {
            [Self { high: heading, ..self }, Self { low: heading, ..self }]
        };
        first.least(map, clearance, needed).min(second.least(map, clearance, needed))
    }
}

/// A lower bound on the clearance between poses that have `at_ends`, where no part of the body goes farther
/// than `travel`. Along each part's chord d²(p) − |p|² is concave, and its arc bulges from that chord.
pub fn clearance_between(at_ends: f64, travel: f64, reach: f64, turn: f64) -> f64 {
    let on_chord = (at_ends * at_ends - travel * travel / 4.0).max(0.0).sqrt();
    (on_chord - reach * turn * turn / 8.0).max(0.0)
}
