//! The rules of the site that bind a path's course: one-way lanes and zones, and keeping to a user's lanes.
//!
//! Searches and shaping ask what is allowed, which is strict. The finished path is checked with some tolerance,
//! for what sampling and smoothing add.

use super::{Cell, LaneBounds, PreparedMap};
use crate::geometry::{Aabb, GridPoint, Vector};
use crate::model::{Failure, OneWayRule};

/// A robot may go this many metres against the rules, to reach a goal that it has just overshot.
pub const OVERSHOOT: f64 = 0.3;
/// A line is judged every this many metres, and keeps half that inside its bounds.
const STRIDE: f64 = 0.1;
/// A path goes against a lane below the first cosine, and a search keeps above the second.
const AGAINST_LANE: f64 = -0.5;
const ACROSS_LANE: f64 = -0.35;
/// Any slant against a zone would let a path tack through it, so only rounding is forgiven.
const ACROSS_ZONE: f64 = -0.01;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub map: &'a PreparedMap,
    pub bounds: Option<&'a LaneBounds>,
    has_one_way: bool,
}

impl<'a> From<&'a PreparedMap> for Rules<'a> {
    fn from(map: &'a PreparedMap) -> Self {
        let layers = map.layers();
        let has_zone = layers.traffic_zones.iter().any(|zone| zone.direction.is_some());
        Self { map, bounds: None, has_one_way: has_zone || layers.lanes.has_one_way }
    }
}

impl<'a> Rules<'a> {
    pub fn within(self, bounds: Option<&'a LaneBounds>) -> Self {
        Self { bounds, ..self }
    }

    pub fn without_one_way(self) -> Self {
        Self { has_one_way: false, ..self }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.has_one_way && self.bounds.is_none()
    }

    /// Whether the robot may be at `point`, travelling along the unit vector `heading`.
    pub fn allows_at(&self, point: GridPoint, heading: Vector) -> bool {
        self.is_in_bounds(point)
            && self.zone_against(point, heading).is_none_or(|(_, cosine)| cosine >= ACROSS_ZONE)
            && self.lane_at(point, heading).is_none_or(|(_, cosine)| cosine >= ACROSS_LANE)
    }

    /// Whether it may drive straight from `a` to `b`.
    #[inline]
    pub fn allows(&self, a: GridPoint, b: GridPoint) -> bool {
        self.is_empty()
            || self.is_far_from_all(a, b)
            || (self.is_in_bounds(b)
                && self.strides(a, b).all(|(at, heading, _)| self.allows_at(at, heading)))
    }

    pub fn allows_line(&self, points: &[GridPoint]) -> bool {
        points.windows(2).all(|pair| self.allows(pair[0], pair[1]))
    }

    /// Whether a line keeps the rules but for a stride, such as the one from a stop to its cell's centre.
    pub fn tolerates(&self, points: &[GridPoint]) -> bool {
        self.is_empty() || self.check_within(points, STRIDE).is_ok()
    }

    /// Refuses a finished path that breaks a rule.
    pub fn check(&self, points: &[GridPoint]) -> Result<(), Failure> {
        self.check_within(points, OVERSHOOT)
    }

    fn check_within(&self, points: &[GridPoint], tolerance: f64) -> Result<(), Failure> {
        let (map, mut against, mut off_lane) = (self.map, 0.0, 0.0);
        for (at, heading, length) in points.windows(2).flat_map(|pair| self.strides(pair[0], pair[1])) {
            if let Some(bounds) = self.bounds.filter(|bounds| !bounds.is_on_lane(at, 0.0)) {
                off_lane += length;
                if off_lane > bounds.off_lane || !bounds.contains(at, 0.0) {
                    let limit = (map.metres(bounds.distance) * 1e6).round() / 1e6;
                    return Err(Failure::OffLane { at: map.frame().to_world(at), limit });
                }
            }
            let lane = self.lane_at(at, heading).filter(|&(_, cosine)| cosine < AGAINST_LANE);
            let (rule, share) = match (lane, self.zone_against(at, heading)) {
                (Some((edge, _)), _) => (OneWayRule::Lane(edge), 1.0),
                (None, Some((name, cosine))) => (OneWayRule::Zone(name.into()), -cosine),
                (None, None) => continue,
            };
            against += share * map.metres(length);
            if against > tolerance + 1e-6 {
                return Err(Failure::WrongWay { at: map.frame().to_world(at), rule });
            }
        }
        Ok(())
    }

    /// The middle, the heading and the length of each equal part of a segment.
    pub fn strides(
        &self,
        a: GridPoint,
        b: GridPoint,
    ) -> impl Iterator<Item = (GridPoint, Vector, f64)> + use<> {
        let length = a.distance(b);
        let parts = (length / self.map.cells(STRIDE) - 1e-6).ceil();
        let middle = move |part: u32| a.lerp(b, (f64::from(part) + 0.5) / parts);
        (0..parts as u32).map(move |part| (middle(part), (b - a) / length, length / parts))
    }

    fn is_in_bounds(&self, point: GridPoint) -> bool {
        self.bounds.is_none_or(|bounds| bounds.contains(point, self.map.cells(STRIDE / 2.0)))
    }

    fn is_far_from_all(&self, a: GridPoint, b: GridPoint) -> bool {
        let layers = self.map.layers();
        self.bounds.is_none()
            && !layers.lanes.has_one_way
            && !layers.traffic_zones.iter().any(|zone| zone.bounds.overlaps(Aabb::spanning(a, b)))
    }

    /// The edge of a user's network that `point` belongs to, with the cosine from that to `heading`.
    pub fn lane_beside(&self, point: GridPoint, heading: Vector) -> Option<(u32, f64)> {
        self.map.layers().lanes.at(point, heading, |foot| sees(self.map, point, foot))
    }

    fn lane_at(&self, point: GridPoint, heading: Vector) -> Option<(u32, f64)> {
        (self.has_one_way && self.map.layers().lanes.has_one_way).then(|| self.lane_beside(point, heading))?
    }

    /// The name of the zone at `point` that `heading` goes most against, with the cosine between them.
    fn zone_against(&self, point: GridPoint, heading: Vector) -> Option<(&'a str, f64)> {
        let zones = self.map.layers().traffic_zones.iter().filter(|_| self.has_one_way);
        let against = zones.filter_map(|zone| {
            let cosine = zone.direction?.dot(&heading);
            (cosine < 0.0 && zone.contains(point)).then_some((zone.name.as_str(), cosine))
        });
        against.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// Whether no wall of the map lies between. What scans show hides no lane.
fn sees(map: &PreparedMap, from: GridPoint, to: GridPoint) -> bool {
    let (parts, threshold) = ((2.0 * from.distance(to)).ceil(), map.inflation().occupied_threshold);
    let mut cells = (0..parts as u32).map(|part| Cell::containing(from.lerp(to, f64::from(part) / parts)));
    from.distance(to) <= map.obstacles().probe(from).bound()
        || cells.all(|cell| map.layers().grid.get(cell).is_some_and(|value| value < threshold))
}
