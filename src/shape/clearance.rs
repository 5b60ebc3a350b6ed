//! How much clearance the shaping stages aim for, and how little of it each may give back.

use crate::geometry::GridPoint;
use crate::map::{Cell, PreparedMap, Rules, TraversalCost};

/// A stage may give up this share of the clearance beyond the radius, within these metres.
const SLACK_SHARE: f64 = 0.1;
const LEAST_SLACK: f64 = 0.004;
const MOST_SLACK: f64 = 0.02;
/// Lining a path up with a heading may add this many metres of cost in zones.
const ZONE_SLACK: f64 = 1.0;

/// The map, with the clearance that shaping must keep and would like to. Distances are in cells.
#[derive(Clone, Copy)]
pub struct ClearancePolicy<'a> {
    pub map: &'a PreparedMap,
    pub rules: Rules<'a>,
    /// What every path must keep.
    pub radius: f64,
    /// What relaxing aims for: comfort, and the slack that later stages will use up.
    pub target: f64,
    pub traversal_cost: TraversalCost<'a>,
    least_slack: f64,
    most_slack: f64,
}

impl<'a> ClearancePolicy<'a> {
    pub fn new(rules: impl Into<Rules<'a>>) -> Self {
        let rules @ Rules { map, .. } = rules.into();
        let (radius, comfort) = (map.inflation().radius, map.inflation().comfort);
        let [least_slack, most_slack] = [LEAST_SLACK, MOST_SLACK].map(|metres| map.cells(metres).min(2.0));
        let traversal_cost = map.traversal_cost();
        let bare = Self { map, rules, radius, target: comfort, traversal_cost, least_slack, most_slack };
        Self { target: comfort + 2.5 * bare.slack(comfort), ..bare }
    }

    /// A lower bound on the clearance at `point`.
    #[inline(always)]
    pub fn at(&self, point: GridPoint) -> f64 {
        self.map.obstacles().probe(point).bound()
    }

    /// The clearance at `point` that is worth keeping.
    #[inline]
    pub fn worth_keeping(&self, point: GridPoint) -> f64 {
        self.at(point).min(self.target)
    }

    /// How much of `clearance` one stage may give up.
    #[inline]
    pub fn slack(&self, clearance: f64) -> f64 {
        (SLACK_SHARE * (clearance - self.radius)).max(self.least_slack).min(self.most_slack)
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
        segments.fold(self.target, |least, (a, b)| obstacles.least_bound(a, b, least))
    }

    /// Whether the line through `points` is safe, keeps the rules and, by the field's bound, has `wanted` clearance too.
    pub fn allows(&self, points: &[GridPoint], wanted: f64) -> bool {
        self.is_clear(points)
            && (wanted <= self.radius || self.least(points) >= wanted)
            && self.rules.allows_line(points)
    }

    /// The value of the costly zone at `point`; 0 outside all.
    pub fn grade(&self, point: GridPoint) -> u8 {
        self.traversal_cost.grade(Cell::containing(point))
    }

    /// Whether the chord across `points` costs more in zones than it saves in length.
    pub fn is_chord_costlier(&self, points: &[GridPoint]) -> bool {
        const NEGLIGIBLE: f64 = 1.0;
        let cost = |a: GridPoint, b| a.distance(b) + self.traversal_cost.for_zones(a, b);
        let along = || points.windows(2).map(|pair| cost(pair[0], pair[1])).sum::<f64>();
        self.traversal_cost.has_zones() && cost(points[0], points[points.len() - 1]) > along() + NEGLIGIBLE
    }

    /// Whether the line through `points` costs more in zones than the `other`.
    pub fn is_costlier(&self, points: &[GridPoint], other: &[GridPoint]) -> bool {
        let cost = |line: &[GridPoint]| {
            line.windows(2).map(|pair| self.traversal_cost.for_zones(pair[0], pair[1])).sum::<f64>()
        };
        self.traversal_cost.has_zones() && cost(points) > cost(other) + self.map.cells(ZONE_SLACK)
    }

    /// Whether the line through `points` is safe.
    pub fn is_clear(&self, points: &[GridPoint]) -> bool {
        points.windows(2).all(|pair| self.map.is_clear(pair[0], pair[1]))
    }
}
