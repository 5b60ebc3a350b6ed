//! A tree of states in the plane, with a spatial index.

use rstar::primitives::GeomWithData;
use rstar::{RStarInsertionStrategy, RTree, RTreeParams};

use crate::geometry::GridPoint;
use crate::model::Failure;

/// About 1 GB for the largest states.
const MOST_NODES: usize = 4_000_000;

/// Points are added as often as they are looked for, so small nodes and little reinsertion pay.
pub struct QuickInsertion;

impl RTreeParams for QuickInsertion {
    const MIN_SIZE: usize = 3;
    const MAX_SIZE: usize = 8;
    const REINSERTION_COUNT: usize = 1;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

pub struct Node<State> {
    pub point: GridPoint,
    pub state: State,
    pub parent: Option<usize>,
    /// From its root.
    pub cost: f64,
    children: Vec<usize>,
}

pub struct Tree<State = ()> {
    pub nodes: Vec<Node<State>>,
    index: RTree<GeomWithData<[f64; 2], usize>, QuickInsertion>,
}

impl<State> Default for Tree<State> {
    fn default() -> Self {
        Self { nodes: Vec::new(), index: RTree::new_with_params() }
    }
}

impl<State> Tree<State> {
    /// Adds a node that costs this `step` more than its parent, or a root that costs that.
    pub fn add(
        &mut self,
        point: GridPoint,
        state: State,
        parent: Option<usize>,
        step: f64,
    ) -> Result<usize, Failure> {
        let (new, cost) = (self.nodes.len(), step + parent.map_or(0.0, |parent| self.nodes[parent].cost));
        if new == MOST_NODES {
            return Err(Failure::SearchTooLarge { limit: MOST_NODES });
        }
        self.nodes.push(Node { point, state, parent, cost, children: Vec::new() });
        parent.into_iter().for_each(|parent| self.nodes[parent].children.push(new));
        self.index.insert(GeomWithData::new([point.x, point.y], new));
        Ok(new)
    }

    pub fn nearest(&self, point: GridPoint) -> usize {
        self.index.nearest_neighbor([point.x, point.y]).map_or(0, |found| found.data)
    }

    /// All nodes, the nearest first.
    pub fn near(&self, point: GridPoint) -> impl Iterator<Item = usize> {
        self.index.nearest_neighbor_iter([point.x, point.y]).map(|found| found.data)
    }

    /// Hangs `node` on another `parent`, by which it has this lower `cost`.
    pub fn rewire(&mut self, node: usize, parent: usize, cost: f64) {
        if let Some(old) = self.nodes[node].parent.replace(parent) {
            self.nodes[old].children.retain(|&child| child != node);
        }
        self.nodes[parent].children.push(node);
        let (saving, mut below) = (self.nodes[node].cost - cost, vec![node]);
        while let Some(next) = below.pop() {
            self.nodes[next].cost -= saving;
            below.extend(&self.nodes[next].children);
        }
    }

    /// From `node` up to its root.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The points from the root to `node`.
    pub fn line_to(&self, node: usize) -> Vec<GridPoint> {
        Vec::from_iter(self.ancestry(node).map(|node| self.nodes[node].point)).into_iter().rev().collect()
    }

    pub fn edges(&self) -> impl Iterator<Item = [GridPoint; 2]> {
        self.nodes.iter().filter_map(|node| Some([self.nodes[node.parent?].point, node.point]))
    }
}

/// Which of two `trees` grows at this `draw`. The smaller is the one that is shut in, so it gets two draws in three.
pub fn side_to_grow<State>(trees: &[Tree<State>; 2], draw: usize) -> usize {
    let smaller = usize::from(trees[1].nodes.len() < trees[0].nodes.len());
    if draw % 3 == 2 { 1 - smaller } else { smaller }
}
