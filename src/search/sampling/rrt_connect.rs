//! RRT-Connect: a tree grows from each end, towards random points and towards the other.

use super::CHECK_EVERY;
use super::sampler::Sampler;
use super::tree::{Tree, side_to_grow};
use crate::geometry::GridPoint;
use crate::model::{Budget, Failure};
use crate::search::FreeSpace;

/// A branch of fewer cells is not worth a node.
const LEAST_STEP: f64 = 1.0;
/// Each draw lets a branch cost this many cells more in zones, so that a way round them comes first.
const WARMING: f64 = 0.02;
/// Where the nearest node cannot move, as behind a wall, this many others are tried for a straight.
const OTHERS: usize = 3;
/// Among one-way rules the way may be a line that no draw meets, so the search gives up after this many.
const MOST_DRAWS_AMONG_RULES: usize = 20_000;

/// The start's tree, with the way to the goal grafted on, and the goal's node. The goal's own tree is given too.
pub fn connect(
    space: FreeSpace,
    [from, to]: [GridPoint; 2],
    sampler: &mut Sampler,
    budget: &Budget,
) -> Result<Option<([Tree; 2], usize)>, Failure> {
    let mut trees = [Tree::default(), Tree::default()];
    trees[0].add(from, (), None, 0.0)?;
    trees[1].add(to, (), None, 0.0)?;
    let mut newest = Some((1, 0));
    for draw in 0..if space.rules.is_empty() { usize::MAX } else { MOST_DRAWS_AMONG_RULES } {
        if draw % CHECK_EVERY == 0 {
            budget.check()?;
        }
        let growth = |side| Growth { space, is_from_goal: side == 1, most_in_zones: WARMING * draw as f64 };
        if let Some((side, node)) = newest {
            let point = trees[side].nodes[node].point;
            let met = growth(1 - side).extend(&mut trees[1 - side], point)?;
            if let Some(met) = met.filter(|&met| trees[1 - side].nodes[met].point == point) {
                let [mut last, rest] = if side == 0 { [node, met] } else { [met, node] };
                for point in trees[1].line_to(rest).into_iter().rev().skip(1) {
                    let step = space.cost(trees[0].nodes[last].point, point);
                    last = trees[0].add(point, (), Some(last), step)?;
                }
                return Ok(Some((trees, last)));
            }
        }
        let side = side_to_grow(&trees, draw);
        let target = sampler.anywhere().map(|target| growth(side).extend(&mut trees[side], target));
        newest = target.transpose()?.flatten().map(|node| (side, node));
    }
    Ok(None)
}

struct Growth<'a> {
    space: FreeSpace<'a>,
    is_from_goal: bool,
    most_in_zones: f64,
}

impl Growth<'_> {
    /// Adds a node at `target`, or as far towards it as the way is free.
    fn extend(&self, tree: &mut Tree, target: GridPoint) -> Result<Option<usize>, Failure> {
        let (space, nearest) = (self.space, tree.nearest(target));
        let is_allowed = |&(parent, point): &(usize, GridPoint)| {
            let parent = tree.nodes[parent].point;
            let (from, to) = if self.is_from_goal { (point, parent) } else { (parent, point) };
            space.rules.allows(from, to) && space.in_zones(from, to) <= self.most_in_zones
        };
        let reached = space.advance(tree.nodes[nearest].point, target);
        let is_progress = reached == target || reached.distance(tree.nodes[nearest].point) >= LEAST_STEP;
        let from_another = || {
            let others = tree.near(target).skip(1).take(OTHERS).map(|other| (other, target));
            others.filter(|&(other, _)| space.map.is_clear(tree.nodes[other].point, target)).find(is_allowed)
        };
        let branch =
            Some((nearest, reached)).filter(|branch| is_progress && is_allowed(branch)).or_else(from_another);
        branch
            .map(|(parent, point)| {
                tree.add(point, (), Some(parent), space.cost(tree.nodes[parent].point, point))
            })
            .transpose()
    }
}
