//! How much clearance the shaping stages aim for, and how little of it each may give back.

use crate::geometry::GridPoint;
use crate::map::{Cell, PreparedMap, TraversalCost};

/// A stage may give up this share of the clearance beyond the radius, within `SLACK_METRES`.
const SLACK_SHARE: f64 = 0.1;
const SLACK_METRES: (f64, f64) = (0.004, 0.02);

/// The world as the shaping stages see it. Distances are in cells.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    pub map: &'a PreparedMap,
    /// What every path must keep.
    pub radius: f64,
    /// What relaxing aims for: comfort, and the slack that later stages will use up.
    pub aim: f64,
    pub traversal_cost: TraversalCost<'a>,
    slack_range: (f64, f64),
}

impl<'a> Room<'a> {
    pub fn new(map: &'a PreparedMap) -> Self {
        let (radius, comfort) = (map.inflation().radius, map.inflation().comfort);
        let slack_range = (map.cells(SLACK_METRES.0).min(2.0), map.cells(SLACK_METRES.1).min(2.0));
        let room = Self { map, radius, aim: comfort, traversal_cost: map.traversal_cost(), slack_range };
        Self { aim: comfort + 2.5 * room.slack(comfort), ..room }
    }

    /// A lower bound on the clearance at `point`.
    #[inline]
    pub fn at(&self, point: GridPoint) -> f64 {
        self.map.obstacles().probe(point).bound()
    }

    /// The clearance at `point` that is worth keeping.
    #[inline]
    pub fn won(&self, point: GridPoint) -> f64 {
        self.at(point).min(self.aim)
    }

    /// How much of `clearance` one stage may give up.
    #[inline]
    pub fn slack(&self, clearance: f64) -> f64 {
        (SLACK_SHARE * (clearance - self.radius)).max(self.slack_range.0).min(self.slack_range.1)
    }

    /// What one stage must leave of `clearance`.
    #[inline]
    pub fn floor(&self, clearance: f64) -> f64 {
        clearance - self.slack(clearance)
    }

    /// A lower bound on the clearance along `points`, up to what is worth keeping.
    pub fn least(&self, points: &[GridPoint]) -> f64 {
        let obstacles = self.map.obstacles();
        let segments = points.windows(2).map(|pair| (obstacles.probe(pair[0]), obstacles.probe(pair[1])));
        segments.fold(self.aim, |least, (a, b)| obstacles.least_bound(a, b, least))
    }

    /// Whether the line through `points` is safe and, by the field's bound, has `wanted` clearance too.
    pub fn allows(&self, points: &[GridPoint], wanted: f64) -> bool {
        self.is_clear(points) && (wanted <= self.radius || self.least(points) >= wanted)
    }

    /// The value of the costly zone at `point`; 0 outside all.
    pub fn grade(&self, point: GridPoint) -> u8 {
        self.traversal_cost.grade(Cell::containing(point))
    }

    /// Whether the chord across `points` pays more in costly zones than it saves in length.
    pub fn is_chord_dearer(&self, points: &[GridPoint]) -> bool {
        const NEGLIGIBLE: f64 = 1.0;
        let cost = |a: GridPoint, b| a.distance(b) + self.traversal_cost.for_zones(a, b);
        let along = || points.windows(2).map(|pair| cost(pair[0], pair[1])).sum::<f64>();
        self.traversal_cost.has_zones() && cost(points[0], points[points.len() - 1]) > along() + NEGLIGIBLE
    }

    /// Whether the line through `points` is safe.
    pub fn is_clear(&self, points: &[GridPoint]) -> bool {
        points.windows(2).all(|pair| self.map.is_clear(pair[0], pair[1]))
    }
}
