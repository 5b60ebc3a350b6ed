//! The plane as the searches that leave the grid see it: which straights may be driven, and at what cost.

use super::endpoints::Stop;
use super::frontier::Search;
use crate::geometry::GridPoint;
use crate::map::{Cell, PreparedMap, Rules, TraversalCost};
use crate::model::{Budget, Failure};

/// The traversal cost of a straight is sampled every this many cells.
const STRIDE: f64 = 5.0;
/// A move towards an obstacle ends once it has under this many cells to spare.
const CLOSE: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct FreeSpace<'a> {
    pub map: &'a PreparedMap,
    pub rules: Rules<'a>,
    traversal_cost: TraversalCost<'a>,
}

impl<'a> FreeSpace<'a> {
    pub fn new(map: &'a PreparedMap) -> Self {
        Self { map, rules: map.into(), traversal_cost: map.traversal_cost() }
    }

    /// The space for one leg. If one-way rules leave no way, they are left to the later check, which names the
    /// one in the way; a search that samples would only run out of time.
    pub fn between(
        map: &'a PreparedMap,
        ends: [Stop; 2],
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Self, Failure> {
        let space = Self::new(map);
        let is_possible = space.rules.is_empty() || search.within_rules(space.rules, ends, budget)?.is_some();
        Ok(if is_possible { space } else { space.without_one_way() })
    }

    pub fn without_one_way(self) -> Self {
        Self { rules: self.rules.without_one_way(), ..self }
    }

    pub fn allows(&self, from: GridPoint, to: GridPoint) -> bool {
        self.map.is_clear(from, to) && self.rules.allows(from, to)
    }

    /// What costly zones add to the length of a straight.
    pub fn in_zones(&self, from: GridPoint, to: GridPoint) -> f64 {
        self.traversal_cost.for_zones(from, to)
    }

    /// The length of a straight, with what narrowness and zones add.
    pub fn cost(&self, from: GridPoint, to: GridPoint) -> f64 {
        let length = from.distance(to);
        if self.traversal_cost.is_flat() {
            return length;
        }
        let parts = (length / STRIDE).ceil().max(1.0);
        let cells =
            (0..parts as u32).map(|part| Cell::containing(from.lerp(to, (f64::from(part) + 0.5) / parts)));
        let narrowness: f32 = cells.map(|cell| self.traversal_cost.for_narrowness(cell)).sum();
        length * (1.0 + f64::from(narrowness) / parts) + self.in_zones(from, to)
    }

    /// The farthest safe point on the straight from `from` to `to`, found by stepping as far as each point has room.
    pub fn advance(&self, from: GridPoint, to: GridPoint) -> GridPoint {
        let (length, mut done) = (from.distance(to), 0.0);
        while done < length {
            let here = from.lerp(to, done / length);
            let spare = self.map.obstacles().probe(here).bound() - self.map.inflation().radius;
            if spare >= CLOSE {
                done += spare - CLOSE / 2.0;
                continue;
            }
            // The field's bound is too loose for a tight place.
            done += 2.0;
            if !self.map.is_clear(here, from.lerp(to, (done / length).min(1.0))) {
                return here;
            }
        }
        to
    }
}
