//! Where the robot may step, and what that costs.

use super::octile::{DIAGONAL, STEPS, STRAIGHT};
use crate::map::{Cell, Mask, PreparedMap, Rules, TraversalCost};

/// What a search over cells runs on: a prepared map, or a bare mask.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub(crate) mask: &'a Mask,
    /// `None` where every cell costs the same.
    pub(super) traversal_cost: Option<TraversalCost<'a>>,
    pub(super) map: Option<&'a PreparedMap>,
    /// With these a step may be allowed one way only, which A* alone can search.
    pub(super) rules: Option<Rules<'a>>,
}

impl<'a> From<&'a Mask> for Terrain<'a> {
    fn from(mask: &'a Mask) -> Self {
        Self { mask, traversal_cost: None, map: None, rules: None }
    }
}

impl<'a> From<&'a PreparedMap> for Terrain<'a> {
    fn from(map: &'a PreparedMap) -> Self {
        let traversal_cost = Some(map.traversal_cost()).filter(|cost| !cost.is_flat());
        Self { mask: map.mask(), traversal_cost, map: Some(map), rules: None }
    }
}

impl Terrain<'_> {
    #[inline]
    pub(super) fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let steps = STEPS.iter().filter(move |&&(dx, dy)| self.mask.allows_step(cell, dx, dy));
        let keeps_rules =
            move |next: &Cell| self.rules.is_none_or(|rules| rules.allows(cell.centre(), next.centre()));
        steps.map(move |&(dx, dy)| cell.offset(dx, dy)).filter(keeps_rules)
    }

    /// The cost of a step between neighbours, the same both ways.
    #[inline]
    pub(super) fn cost(&self, from: Cell, to: Cell) -> u64 {
        let length = if from.x != to.x && from.y != to.y { DIAGONAL } else { STRAIGHT };
        let weighted = |cost: &TraversalCost| (length as f32 * (cost.at(from) + cost.at(to)) / 2.0) as u64;
        self.traversal_cost.as_ref().map_or(length, weighted)
    }
}
