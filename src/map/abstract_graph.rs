//! A coarse graph, weighted by clearance, from which a search picks the corridor to take.
//!
//! Jump point search knows no costs, and smoothing cannot move a route to a wider door. Here each
//! connected piece of each 8 × 8 block is a node, placed on its roomiest cell, so the graph joins
//! exactly what the grid joins with about a sixtieth of the nodes.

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
    /// For each tile, a layer with the first piece of every block, then one with the second, and so on.
    nodes: Tiled<Arc<[Node]>>,
    links: Tiled<Arc<Links>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Node {
    /// The piece's cells, a byte a row; none where the block has no such piece.
    cells: u64,
    /// The bit of the cell that stands for the piece.
    seat: u8,
    /// What narrowness adds to the toll there.
    traversal_cost: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Links {
    /// Where each node's links start in `all`, and then where the last one's end.
    first: Vec<u32>,
    all: Vec<Link>,
}

/// A way from a node to one in a neighbouring block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    dx: i8,
    dy: i8,
    piece: u8,
    /// Its length in cells, times the toll along it.
    pub cost: f32,
}

/// A node's identity: the cell that stands for it, and which piece of its block it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    pub cell: Cell,
    pub piece: u8,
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
    pub fn of(&self, stop: Stop) -> usize {
        self.first[Tile::containing(stop.cell)] + usize::from(stop.piece) * BLOCKS + block_index(stop.cell)
    }
}

impl Link {
    #[inline]
    pub fn target(self, from: Cell) -> Stop {
        Stop { cell: from.offset(self.dx.into(), self.dy.into()), piece: self.piece }
    }
}

impl AbstractGraph {
    /// The graph of a grid in which everything is shut.
    pub fn none(shut: &BitGrid) -> Self {
        let tiling = shut.tiling();
        Self { nodes: Tiled::filled(tiling, Arc::default()), links: Tiled::filled(tiling, Arc::default()) }
    }

    /// Recomputes `tiles`, which must hold all within two blocks of a change to `shut` or the toll.
    pub fn refresh(&mut self, shut: &BitGrid, traversal_cost: &TraversalCost, tiles: &[Tile]) {
        let work = || tiles.par_iter().with_min_len(8);
        self.nodes.store(tiles, work().map(|&tile| nodes_of(shut, traversal_cost, tile).into()).collect());
        let links = work().map(|&tile| self.links_of(traversal_cost, tile).into()).collect();
        self.links.store(tiles, links);
    }

    /// The node whose piece holds `cell`.
    pub fn stop_of(&self, cell: Cell) -> Option<Stop> {
        let bit = 1 << ((cell.y & 7) * BLOCK + (cell.x & 7));
        self.pieces(cell).find(|(_, node)| node.cells & bit != 0).map(|(stop, _)| stop)
    }

    #[inline]
    pub fn links(&self, stop: Stop) -> &[Link] {
        let links = &self.links[Tile::containing(stop.cell)];
        let index = usize::from(stop.piece) * BLOCKS + block_index(stop.cell);
        &links.all[links.first[index] as usize..links.first[index + 1] as usize]
    }

    #[inline]
    pub fn neighbours(&self, stop: Stop) -> impl Iterator<Item = Stop> {
        self.links(stop).iter().map(move |link| link.target(stop.cell))
    }

    pub fn stops_in(&self, tile: Tile) -> impl Iterator<Item = Stop> {
        let present = self.nodes[tile].iter().enumerate().filter(|(_, node)| node.cells != 0);
        present.map(move |(index, node)| Stop {
            cell: cell_of_bit(block_corner(tile, index % BLOCKS), node.seat.into()),
            piece: (index / BLOCKS) as u8,
        })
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
    fn pieces(&self, cell: Cell) -> impl Iterator<Item = (Stop, Node)> {
        let corner = Cell::new(cell.x & !7, cell.y & !7);
        let nodes = self.nodes.get(Tile::containing(cell)).map_or(&[][..], |nodes| nodes);
        let layers = nodes.chunks_exact(BLOCKS).map(move |layer| layer[block_index(cell)]);
        let present = layers.take_while(|node| node.cells != 0).zip(0..);
        present.map(move |(node, piece)| (Stop { cell: cell_of_bit(corner, node.seat.into()), piece }, node))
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
            let here = cell_of_bit(block_corner(tile, index % BLOCKS), node.seat.into());
            for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)] {
                let entered = self.entered(here, node.cells, dx, dy);
                let reached = self.pieces(here.offset(dx * BLOCK, dy * BLOCK));
                for (next, other) in reached.filter(|(_, other)| other.cells & entered != 0) {
                    let cost =
                        traversal_cost.between(here, node.traversal_cost, next.cell, other.traversal_cost);
                    let (dx, dy) = ((next.cell.x - here.x) as i8, (next.cell.y - here.y) as i8);
                    links.all.push(Link { dx, dy, piece: next.piece, cost });
                }
            }
        }
        links.first.push(links.all.len() as u32);
        links.all.shrink_to_fit();
        links
    }

    /// The cells of the block at `dx`, `dy` that a piece leads to: diagonally, by way of a flank.
    fn entered(&self, here: Cell, cells: u64, dx: i32, dy: i32) -> u64 {
        if dx == 0 || dy == 0 {
            return facing(cells, dx, dy);
        }
        let by_flank = |(x, y)| {
            let flanks = self.pieces(here.offset(x * BLOCK, y * BLOCK));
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
            nodes[index] = seated(cells, block_corner(tile, block), traversal_cost);
            index += BLOCKS;
        }
    }
    nodes
}

/// The node for a piece, on its cheapest cell, and among equals the one nearest the block's middle.
fn seated(cells: u64, corner: Cell, traversal_cost: &TraversalCost) -> Node {
    const MIDDLE: i32 = 3 * BLOCK + 3;
    let rank = |bit| traversal_cost.rank(cell_of_bit(corner, bit));
    let off_middle = |bit: i32| (bit % BLOCK - 3).pow(2) + (bit / BLOCK - 3).pow(2);
    let seat = if cells >> MIDDLE & 1 == 1 && rank(MIDDLE) == 0 {
        MIDDLE
    } else {
        ones(cells).min_by_key(|&bit| u64::from(rank(bit)) << 8 | off_middle(bit) as u64).unwrap_or(MIDDLE)
    };
    Node { cells, seat: seat as u8, traversal_cost: traversal_cost.for_narrowness(cell_of_bit(corner, seat)) }
}

/// The piece of `free` that holds its lowest bit.
fn flood(free: u64) -> u64 {
    let mut piece = if free == u64::MAX { free } else { 1 << free.trailing_zeros() };
    loop {
        let sideways = (piece & !RIGHT_COLUMN) << 1 | (piece & !LEFT_COLUMN) >> 1;
        let grown = (piece | sideways | piece << BLOCK | piece >> BLOCK) & free;
        if grown == piece {
            return piece;
        }
        piece = grown;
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
pub fn block_index(cell: Cell) -> usize {
    ((cell.y & 63) / BLOCK * 8 + (cell.x & 63) / BLOCK) as usize
}

fn block_corner(tile: Tile, block: usize) -> Cell {
    tile.corner().offset(block as i32 % 8 * BLOCK, block as i32 / 8 * BLOCK)
}

fn cell_of_bit(corner: Cell, bit: i32) -> Cell {
    corner.offset(bit % BLOCK, bit / BLOCK)
}
