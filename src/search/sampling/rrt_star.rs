//! Informed RRT*: each new node takes its cheapest parent, and offers itself to its neighbours.

use std::f64::consts::E;

use super::CHECK_EVERY;
use super::sampler::Sampler;
use super::tree::Tree;
use crate::geometry::{GridPoint, Polyline};
use crate::model::{Budget, Failure};
use crate::search::FreeSpace;

/// Rewiring must save this many cells, so that rounding can make no cycle.
const LEAST_SAVING: f64 = 1e-6;

/// Lowers the cost of the `goal` node over this many `iterations`. More of them only add to what fewer do.
pub fn improve(
    space: FreeSpace,
    tree: &mut Tree,
    goal: usize,
    iterations: usize,
    sampler: &mut Sampler,
    budget: &Budget,
) -> Result<(), Failure> {
    let ends = [tree.nodes[0].point, tree.nodes[goal].point];
    for iteration in 0..iterations {
        if iteration % CHECK_EVERY == 0 {
            budget.check()?;
        }
        let best = tree.nodes[goal].cost;
        if best <= ends[0].distance(ends[1]) + LEAST_SAVING {
            break;
        }
        let Some(point) = sampler.informed(|| Polyline::new(tree.line_to(goal)), ends, best) else {
            continue;
        };
        // The fewest neighbours with which it is proved to converge in the plane.
        let count = (1.5 * E * (tree.nodes.len() as f64).ln()) as usize + 1;
        let near: Vec<_> = tree.near(point).take(count).collect();
        match cheapest_parent(space, tree, &near, point) {
            Some((parent, step)) => {
                let new = tree.add(point, (), Some(parent), step)?;
                near.into_iter()
                    .chain([goal])
                    .for_each(|neighbour| offer(space, tree, [parent, new], neighbour));
            }
            None => {
                let from = tree.nodes[near[0]].point;
                let reached = space.advance(from, point);
                if reached.distance(from) > 1.0 && space.rules.allows(from, reached) {
                    tree.add(reached, (), Some(near[0]), space.cost(from, reached))?;
                }
            }
        }
    }
    Ok(())
}

/// The best of the nodes that are `near` and of their parents, with the cost of the step from it.
fn cheapest_parent(space: FreeSpace, tree: &Tree, near: &[usize], point: GridPoint) -> Option<(usize, f64)> {
    let candidates = near.iter().flat_map(|&node| tree.ancestry(node).take(2));
    let mut candidates = Vec::from_iter(
        candidates.map(|node| (tree.nodes[node].cost + tree.nodes[node].point.distance(point), node)),
    );
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    candidates.dedup();
    let (mut best, mut bound) = (None, f64::INFINITY);
    for (at_least, node) in candidates {
        let (from, cost) = (tree.nodes[node].point, tree.nodes[node].cost);
        if at_least >= bound {
            break;
        } else if space.allows(from, point) {
            let step = space.cost(from, point);
            if cost + step < bound {
                (best, bound) = (Some((node, step)), cost + step);
            }
        }
    }
    best
}

/// Rewires `neighbour` to each of `parents` that is better than the one it has.
fn offer(space: FreeSpace, tree: &mut Tree, parents: [usize; 2], neighbour: usize) {
    for parent in parents {
        let (from, to) = (tree.nodes[parent].point, tree.nodes[neighbour].point);
        let bound = tree.nodes[neighbour].cost - tree.nodes[parent].cost - LEAST_SAVING;
        if from.distance(to) < bound && space.allows(from, to) {
            let step = space.cost(from, to);
            if step < bound {
                tree.rewire(neighbour, parent, tree.nodes[parent].cost + step);
            }
        }
    }
}
