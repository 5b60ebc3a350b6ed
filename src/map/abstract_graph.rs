//! An abstract graph, weighted by clearance, on which a search picks the corridor to take.
//!
//! Jump point search knows no costs, and smoothing cannot move a route to a wider door. Here each
//! local component of each 8 × 8 block is a node, placed on its cell of most clearance, so the graph
//! joins exactly what the grid joins with about a sixtieth of the nodes.

use std::sync::Arc;

use rayon::prelude::*;

use super::Cell;
use super::bits::{BitGrid, ones};
use super::cost::TraversalCost;
use super::tile::{TILE, Tile, Tiled};

/// The side of a block, in cells.
pub const BLOCK: i32 = 8;
const BLOCKS: usize = (TILE / BLOCK * TILE / BLOCK) as usize;
const LEFT_COLUMN: u64 = 0x0101_0101_0101_0101;
const RIGHT_COLUMN: u64 = LEFT_COLUMN << 7;

/// The graph, stored tile by tile.
#[derive(Clone, Debug, PartialEq)]
pub struct AbstractGraph {
    /// For each tile, a layer with the first component of every block, then one with the second, and so on.
    nodes: Tiled<Arc<[Node]>>,
    links: Tiled<Arc<Links>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Node {
    /// The component's cells, a byte a row; none where the block has no such component.
    cells: u64,
    /// The bit of the cell that stands for the component.
    representative: u8,
    /// What narrowness adds to the traversal cost there.
    penalty: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Links {
    /// Where each node's links start in `all`, and then where the last one's end.
    first: Vec<u32>,
    all: Vec<Link>,
}

/// A way from a node to one nearby.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    dx: i8,
    dy: i8,
    component: u8,
    /// Its length in cells, times the traversal cost along it.
    pub cost: f32,
}

/// A node's identity: the cell that stands for it, and which component of its block it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId {
    pub cell: Cell,
    pub component: u8,
}

/// A different number below `count` for each node.
pub struct Numbering {
    first: Tiled<usize>,
    count: usize,
}

impl Numbering {
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn of(&self, id: NodeId) -> usize {
        self.first[id.tile()] + id.place()
    }
}

impl Node {
    fn id(self, block_corner: Cell, component: u8) -> NodeId {
        NodeId { cell: cell_of_bit(block_corner, self.representative.into()), component }
    }
}

impl NodeId {
    #[inline(always)]
    pub(super) fn tile(self) -> Tile {
        Tile::containing(self.cell)
    }

    /// Its index within its tile.
    #[inline(always)]
    pub(super) fn place(self) -> usize {
        usize::from(self.component) * BLOCKS + block_index(self.cell)
    }
}

impl Links {
    #[inline(always)]
    pub(super) fn from(&self, id: NodeId) -> &[Link] {
        &self.all[self.first[id.place()] as usize..self.first[id.place() + 1] as usize]
    }
}

/// From the links of each place in a tile.
impl FromIterator<Vec<Link>> for Links {
    fn from_iter<I: IntoIterator<Item = Vec<Link>>>(places: I) -> Self {
        let mut links = Self { first: vec![0], all: Vec::new() };
        for of_place in places {
            links.all.extend(of_place);
            links.first.push(links.all.len() as u32);
        }
        links.first.shrink_to_fit();
        links
    }
}

impl Link {
    pub(super) fn new(from: Cell, to: NodeId, cost: f32) -> Self {
        Self { dx: (to.cell.x - from.x) as i8, dy: (to.cell.y - from.y) as i8, component: to.component, cost }
    }

    #[inline]
    pub fn target(self, from: Cell) -> NodeId {
        NodeId { cell: from.offset(self.dx.into(), self.dy.into()), component: self.component }
    }
}

impl AbstractGraph {
    /// The graph of a grid in which everything is shut.
    pub fn none(shut: &BitGrid) -> Self {
        let tiling = shut.tiling();
        Self { nodes: Tiled::filled(tiling, Arc::default()), links: Tiled::filled(tiling, Arc::default()) }
    }

    /// Recomputes `tiles`, which must hold all within two blocks of a change to `shut` or the traversal cost.
    pub fn refresh(&mut self, shut: &BitGrid, traversal_cost: &TraversalCost, tiles: &[Tile]) {
        let work = || tiles.par_iter().with_min_len(8);
        self.nodes.store(tiles, work().map(|&tile| nodes_of(shut, traversal_cost, tile).into()).collect());
        let links = work().map(|&tile| self.links_of(traversal_cost, tile).into()).collect();
        self.links.store(tiles, links);
    }

    /// The node whose component holds `cell`.
    pub fn node_of(&self, cell: Cell) -> Option<NodeId> {
        let bit = 1 << ((cell.y & 7) * BLOCK + (cell.x & 7));
        self.components(cell).find(|(_, node)| node.cells & bit != 0).map(|(id, _)| id)
    }

    #[inline(always)]
    pub fn links(&self, id: NodeId) -> &[Link] {
        self.links[id.tile()].from(id)
    }

    #[inline]
    pub fn neighbours(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.links(id).iter().map(move |link| link.target(id.cell))
    }

    pub fn nodes_in(&self, tile: Tile) -> impl Iterator<Item = NodeId> {
        let present = self.nodes[tile].iter().enumerate().filter(|(_, node)| node.cells != 0);
        present.map(move |(index, node)| node.id(block_corner(tile, index % BLOCKS), (index / BLOCKS) as u8))
    }

    /// Every [place](NodeId::place) in `tile` is below this.
    pub(super) fn places_in(&self, tile: Tile) -> usize {
        self.nodes[tile].len()
    }

    /// Numbers for the nodes as they are now.
    pub fn numbering(&self) -> Numbering {
        let mut numbering = Numbering { first: Tiled::filled(self.nodes.tiling(), 0), count: 0 };
        for (tile, nodes) in self.nodes.tiling().tiles().zip(self.nodes.values()) {
            numbering.first[tile] = numbering.count;
            numbering.count += nodes.len();
        }
        numbering
    }

    /// The nodes of the block that holds `cell`.
    fn components(&self, cell: Cell) -> impl Iterator<Item = (NodeId, Node)> {
        let corner = Cell::new(cell.x & !7, cell.y & !7);
        let nodes = self.nodes.get(Tile::containing(cell)).map_or(&[][..], |nodes| nodes);
        let layers = nodes.chunks_exact(BLOCKS).map(move |layer| layer[block_index(cell)]);
        let present = layers.take_while(|node| node.cells != 0).zip(0..);
        present.map(move |(node, component)| (node.id(corner, component), node))
    }

    fn links_of(&self, traversal_cost: &TraversalCost, tile: Tile) -> Links {
        let nodes = &self.nodes[tile];
        let mut links =
            Links { first: Vec::with_capacity(nodes.len() + 1), all: Vec::with_capacity(8 * nodes.len()) };
        for (index, node) in nodes.iter().enumerate() {
            links.first.push(links.all.len() as u32);
            if node.cells == 0 {
                continue;
            }
            let here = cell_of_bit(block_corner(tile, index % BLOCKS), node.representative.into());
            for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)] {
                let entered = self.entered(here, node.cells, dx, dy);
                let reached = self.components(here.offset(dx * BLOCK, dy * BLOCK));
                for (next, other) in reached.filter(|(_, other)| other.cells & entered != 0) {
                    let cost = traversal_cost.between(here, node.penalty, next.cell, other.penalty);
                    links.all.push(Link::new(here, next, cost));
                }
            }
        }
        links.first.push(links.all.len() as u32);
        links.all.shrink_to_fit();
        links
    }

    /// The cells of the block at `dx`, `dy` that a component leads to: diagonally, by way of a flank.
    fn entered(&self, here: Cell, cells: u64, dx: i32, dy: i32) -> u64 {
        if dx == 0 || dy == 0 {
            return facing(cells, dx, dy);
        }
        let by_flank = |(x, y)| {
            let flanks = self.components(here.offset(x * BLOCK, y * BLOCK));
            let touched = flanks.filter(|(_, flank)| flank.cells & facing(cells, x, y) != 0);
            touched.fold(0, |entered, (_, flank)| entered | facing(flank.cells, dx - x, dy - y))
        };
        by_flank((dx, 0)) | by_flank((0, dy))
    }
}

fn nodes_of(shut: &BitGrid, traversal_cost: &TraversalCost, tile: Tile) -> Vec<Node> {
    let rows = shut.tile(tile).map(|word| (!word).to_le_bytes());
    let mut nodes = Vec::new();
    for block in 0..BLOCKS {
        let mut free = u64::from_le_bytes(std::array::from_fn(|y| rows[block / 8 * 8 + y][block % 8]));
        let mut index = block;
        while free != 0 {
            let cells = flood(free);
            free &= !cells;
            nodes.resize(nodes.len().max(index - block + BLOCKS), Node::default());
            nodes[index] = node_for(cells, block_corner(tile, block), traversal_cost);
            index += BLOCKS;
        }
    }
    nodes
}

/// The node for a component, on its cheapest cell, and among equals the one nearest the block's middle.
fn node_for(cells: u64, corner: Cell, traversal_cost: &TraversalCost) -> Node {
    const MIDDLE: i32 = 3 * BLOCK + 3;
    let rank = |bit| traversal_cost.rank(cell_of_bit(corner, bit));
    let off_middle = |bit: i32| (bit % BLOCK - 3).pow(2) + (bit / BLOCK - 3).pow(2);
    let representative = if cells >> MIDDLE & 1 == 1 && rank(MIDDLE) == 0 {
        MIDDLE
    } else {
        ones(cells).min_by_key(|&bit| u64::from(rank(bit)) << 8 | off_middle(bit) as u64).unwrap_or(MIDDLE)
    };
    let penalty = traversal_cost.for_narrowness(cell_of_bit(corner, representative));
    Node { cells, representative: representative as u8, penalty }
}

/// The component of `free` that holds its lowest bit.
fn flood(free: u64) -> u64 {
    let mut component = if free == u64::MAX { free } else { 1 << free.trailing_zeros() };
    loop {
        let sideways = (component & !RIGHT_COLUMN) << 1 | (component & !LEFT_COLUMN) >> 1;
        let grown = (component | sideways | component << BLOCK | component >> BLOCK) & free;
        if grown == component {
            return component;
        }
        component = grown;
    }
}

/// The cells of the next block along one axis that border on `cells`.
fn facing(cells: u64, dx: i32, dy: i32) -> u64 {
    match (dx, dy) {
        (1, _) => (cells & RIGHT_COLUMN) >> 7,
        (-1, _) => (cells & LEFT_COLUMN) << 7,
        (_, 1) => cells >> 56,
        _ => cells << 56,
    }
}

/// Which block of its tile holds `cell`.
#[inline]
fn block_index(cell: Cell) -> usize {
    ((cell.y & 63) / BLOCK * 8 + (cell.x & 63) / BLOCK) as usize
}

fn block_corner(tile: Tile, block: usize) -> Cell {
    tile.corner().offset(block as i32 % 8 * BLOCK, block as i32 / 8 * BLOCK)
}

fn cell_of_bit(corner: Cell, bit: i32) -> Cell {
    corner.offset(bit % BLOCK, bit / BLOCK)
}
