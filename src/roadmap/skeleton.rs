//! Centre lines: the corridor graph, peeled from the walls inwards until it is one node thick.

use std::collections::VecDeque;

use rayon::prelude::*;

use crate::map::corridors::{BLOCK, Numbering, Stop};
use crate::map::tile::{Tile, Tiled};
use crate::map::{Area, World};

/// A node is on a ridge if clearance rises less steeply than this towards every neighbour.
const RIDGE_SLOPE: f64 = 0.35;
/// One ridge node in each square of this many cells is never peeled, so that dead ends keep their road.
const ANCHOR_SPACING: i32 = 4 * BLOCK;

/// The corridor nodes that are left, in a fixed order. They join exactly what all the nodes join.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    pub stops: Vec<Stop>,
}

impl Skeleton {
    /// Peels afresh within `tiles`, and keeps what it had elsewhere.
    pub fn redraw(&mut self, world: &World, tiles: &[Tile]) {
        let mut is_redrawn = Tiled::filled(world.walls.tiling(), false);
        tiles.iter().for_each(|&tile| is_redrawn[tile] = true);
        self.stops.retain(|stop| is_redrawn.get(Tile::containing(stop.cell)) == Some(&false));
        let fresh: Vec<Vec<Stop>> =
            tiles.par_iter().map(|&tile| world.corridors.stops_in(tile).collect()).collect();
        let anchors: Vec<Stop> = fresh.par_iter().flat_map_iter(|stops| anchors(world, stops)).collect();
        let fresh = fresh.concat();

        let numbering = world.corridors.numbering();
        let mut peeler = Peeler { world, states: vec![State::Gone; numbering.count()], numbering };
        fresh.iter().for_each(|&stop| *peeler.state(stop) = State::Waiting);
        self.stops.iter().chain(&anchors).for_each(|&stop| *peeler.state(stop) = State::Fixed);
        peeler.peel(&fresh);

        self.stops.extend(fresh.into_iter().filter(|&stop| *peeler.state(stop) != State::Gone));
        self.stops.sort_unstable_by_key(|stop| stop.cell);
    }
}

/// The tiles in which the centre lines may move after a change in `areas`.
pub fn affected(world: &World, areas: &[Area]) -> Vec<Tile> {
    world.walls.tiling().near(areas, world.needs.reach + ANCHOR_SPACING)
}

/// The roomiest ridge node in each quarter of the tile that holds `stops`.
fn anchors(world: &World, stops: &[Stop]) -> impl Iterator<Item = Stop> {
    let field = &world.obstacles.field;
    let mut best = [None::<(f64, Stop)>; 4];
    for &stop in stops {
        let room = field.at(stop.cell);
        let is_below = |next: Stop| {
            field.at(next.cell) - room > RIDGE_SLOPE * next.cell.centre().distance(stop.cell.centre())
        };
        let held =
            &mut best[(stop.cell.x / ANCHOR_SPACING % 2 + stop.cell.y / ANCHOR_SPACING % 2 * 2) as usize];
        // Where the field has saturated it shows no ridge.
        if held.is_none_or(|held| room > held.0)
            && room < f64::from(field.reach() - 1)
            && !world.corridors.neighbours(stop).any(is_below)
        {
            *held = Some((room, stop));
        }
    }
    best.into_iter().flatten().map(|(_, stop)| stop)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Gone,
    Fixed,
    Waiting,
    Queued,
}

struct Peeler<'a> {
    world: &'a World,
    numbering: Numbering,
    states: Vec<State>,
}

impl Peeler<'_> {
    fn state(&mut self, stop: Stop) -> &mut State {
        &mut self.states[self.numbering.of(stop)]
    }

    fn is_gone(&self, stop: Stop) -> bool {
        self.states[self.numbering.of(stop)] == State::Gone
    }

    /// Least room first and, among equals, oldest first, which peels a saturated hall evenly too.
    fn peel(&mut self, stops: &[Stop]) {
        let field = &self.world.obstacles.field;
        let mut queues = vec![VecDeque::new(); field.reach() as usize + 1];
        let mut around = Vec::new();
        let is_on_the_rim = |stop: Stop| {
            let around = self.world.corridors.neighbours(stop).filter(|&next| !self.is_gone(next));
            self.states[self.numbering.of(stop)] == State::Waiting && is_exposed(stop, around)
        };
        let rim: Vec<_> = stops
            .par_iter()
            .filter(|&&stop| is_on_the_rim(stop))
            .map(|&stop| (stop, field.at(stop.cell)))
            .collect();
        for (stop, room) in rim {
            *self.state(stop) = State::Queued;
            queues[room as usize].push_back(stop);
        }
        for level in 0..queues.len() {
            while let Some(stop) = queues[level].pop_front() {
                self.find_neighbours(stop, &mut around);
                if !is_exposed(stop, around.iter().copied()) || !self.hold_together(&around) {
                    *self.state(stop) = State::Waiting;
                    continue;
                }
                *self.state(stop) = State::Gone;
                for &next in &around {
                    if *self.state(next) == State::Waiting {
                        *self.state(next) = State::Queued;
                        queues[level.max(field.at(next.cell) as usize)].push_back(next);
                    }
                }
            }
        }
    }

    fn find_neighbours(&self, stop: Stop, around: &mut Vec<Stop>) {
        around.clear();
        around.extend(self.world.corridors.neighbours(stop).filter(|&next| !self.is_gone(next)));
    }

    /// Whether `around` is one cluster without the node in its middle, which can then go.
    fn hold_together(&self, around: &[Stop]) -> bool {
        if around.is_empty() || around.len() >= 64 {
            return false;
        }
        let all = (1_u64 << around.len()) - 1;
        let (mut reached, mut expanded) = (1_u64, 0);
        while reached != all && reached != expanded {
            let index = (reached & !expanded).trailing_zeros();
            expanded |= 1 << index;
            for next in self.world.corridors.neighbours(around[index as usize]) {
                reached |=
                    around.iter().position(|other| other.cell == next.cell).map_or(0, |found| 1 << found);
            }
        }
        reached == all
    }
}

/// Whether a side of the node's block has no neighbour, so that taking the node opens no hole.
fn is_exposed(stop: Stop, around: impl Iterator<Item = Stop>) -> bool {
    let block_step =
        |next: Stop| (next.cell.x / BLOCK - stop.cell.x / BLOCK, next.cell.y / BLOCK - stop.cell.y / BLOCK);
    let sides = around.map(block_step).fold(0_u16, |sides, (dx, dy)| sides | 1 << (3 * dy + dx + 4));
    const FOUR_SIDES: u16 = 0b0_1010_1010;
    sides & FOUR_SIDES != FOUR_SIDES
}
