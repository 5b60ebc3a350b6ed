//! Thinning the abstract graph from the walls inwards, without parting it or opening a hole in it.

use std::collections::VecDeque;
use std::ops::Range;

use crate::map::MAX_REACH;
use crate::map::abstract_graph::{AbstractGraph, BLOCK, NodeId, Numbering};

/// Among the bits of a block's 3 × 3 neighbourhood, those of the blocks that share a side with it.
const FOUR_SIDES: u16 = 0b0_1010_1010;

/// A node, with its clearance in cells.
pub type Measured = (NodeId, f64);

/// Those of `loose` that have to stay, given that all of `fixed` do and no other node does.
pub fn thin(abstract_graph: &AbstractGraph, loose: &[Measured], fixed: &[NodeId]) -> Vec<NodeId> {
    let numbering = abstract_graph.numbering();
    let mut thinning = Thinning::new(abstract_graph, &numbering, loose, fixed);
    thinning.thin(loose.iter().map(|&(id, _)| numbering.of(id)));
    let ids = loose.iter().map(|&(id, _)| id);
    ids.filter(|&id| thinning.nodes[numbering.of(id)].state != State::Gone).collect()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Gone,
    Fixed,
    Waiting,
    Queued,
}

#[derive(Clone, Default)]
struct Node {
    links: Range<u32>,
    /// The low bits of its block's column and row, which are enough to place a neighbour.
    block: [u8; 2],
    /// Its clearance in whole cells.
    level: u8,
    state: State,
    /// Its place, from 1, among the neighbours of the node that is being judged; otherwise 0.
    place: u8,
}

impl Node {
    /// The bit of a neighbour's block in the 3 × 3 neighbourhood.
    fn side_of(&self, next: &Self) -> u16 {
        let [column, row] =
            [0, 1].map(|axis| next.block[axis].wrapping_sub(self.block[axis]).wrapping_add(1));
        1 << (3 * row + column)
    }
}

/// A flat copy of the graph, since each link is followed many times.
struct Thinning {
    nodes: Vec<Node>,
    links: Vec<u32>,
}

impl Thinning {
    fn new(
        abstract_graph: &AbstractGraph,
        numbering: &Numbering,
        loose: &[Measured],
        fixed: &[NodeId],
    ) -> Self {
        let mut nodes = vec![Node::default(); numbering.count()];
        let mut links = Vec::with_capacity(8 * (loose.len() + fixed.len()));
        let loose = loose.iter().map(|&(id, clearance)| (id, clearance as u8, State::Waiting));
        for (id, level, state) in loose.chain(fixed.iter().map(|&id| (id, 0, State::Fixed))) {
            let (first, block) = (links.len() as u32, [id.cell.x, id.cell.y].map(|at| (at / BLOCK) as u8));
            links.extend(abstract_graph.neighbours(id).map(|next| numbering.of(next) as u32));
            nodes[numbering.of(id)] =
                Node { links: first..links.len() as u32, block, level, state, place: 0 };
        }
        Self { nodes, links }
    }

    /// Least clearance first and, among equals, oldest first, which thins a saturated hall evenly too.
    fn thin(&mut self, loose: impl Iterator<Item = usize>) {
        let (mut queues, mut around) = (vec![VecDeque::new(); MAX_REACH as usize + 1], Vec::new());
        for node in loose {
            if self.nodes[node].state == State::Waiting && self.look_around(node, &mut around) {
                self.enqueue(node, 0, &mut queues);
            }
        }
        for level in 0..queues.len() {
            while let Some(node) = queues[level].pop_front() {
                if !self.look_around(node, &mut around) || !self.hold_together(&around) {
                    self.nodes[node].state = State::Waiting;
                    continue;
                }
                self.nodes[node].state = State::Gone;
                for &next in &around {
                    if self.nodes[next].state == State::Waiting {
                        self.enqueue(next, level, &mut queues);
                    }
                }
            }
        }
    }

    fn enqueue(&mut self, node: usize, least_level: usize, queues: &mut [VecDeque<usize>]) {
        self.nodes[node].state = State::Queued;
        queues[least_level.max(self.nodes[node].level.into())].push_back(node);
    }

    fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        let Range { start, end } = self.nodes[node].links;
        self.links[start as usize..end as usize].iter().map(|&next| next as usize)
    }

    /// Finds the neighbours that are left. Says whether a side has none, so that taking `node` opens no hole.
    fn look_around(&self, node: usize, around: &mut Vec<usize>) -> bool {
        around.clear();
        around.extend(self.neighbours(node).filter(|&next| self.nodes[next].state != State::Gone));
        let sides = around.iter().fold(0, |sides, &next| sides | self.nodes[node].side_of(&self.nodes[next]));
        sides & FOUR_SIDES != FOUR_SIDES
    }

    /// Whether `around` is one cluster without the node in its middle, which can then go.
    fn hold_together(&mut self, around: &[usize]) -> bool {
        if around.is_empty() || around.len() >= 64 {
            return false;
        }
        around.iter().zip(1..).for_each(|(&node, place)| self.nodes[node].place = place);
        // A bit for each place. Bit 0 stands for all other nodes, which lead nowhere.
        let all = u64::MAX >> (63 - around.len());
        let (mut reached, mut expanded) = (0b11_u64, 0b1);
        while reached != all && reached != expanded {
            let place = (reached & !expanded).trailing_zeros();
            expanded |= 1 << place;
            for next in self.neighbours(around[place as usize - 1]) {
                reached |= 1 << self.nodes[next].place;
            }
        }
        around.iter().for_each(|&node| self.nodes[node].place = 0);
        reached == all
    }
}
