//! The way out for a robot that stands too close: it never gets closer on the way.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::iter;

use kurbo::Vec2;

use super::{Stop, attachments};
use crate::map::{Component, GridPoint, World};

/// Clearance is compared at steps of this many cells.
const CHECK_STEP: f64 = 0.5;
/// Cells of rounding forgiven in each comparison.
const ROUNDING: f64 = 1e-10;
/// The search's step is half a cell, but no less than this many metres.
const FINEST_STEP: f64 = 0.025;

/// Whether clearance never falls from `a` to `b`, except where it is more than the robot needs.
pub fn leads_out(world: &World, a: GridPoint, b: GridPoint) -> bool {
    let (blocked, radius) = (&world.obstacles.blocked, world.needs.radius);
    let parts = (a.distance(b) / CHECK_STEP).ceil().max(1.0);
    (0..parts as u32).all(|part| {
        let [from, to] = [part, part + 1].map(|end| a.lerp(b, f64::from(end) / parts));
        let room = blocked.distance_to_point(from, radius);
        room > 0.0 && blocked.distance_to_segment(from, to, radius) >= room - ROUNDING
    })
}

/// The places where the robot can join the grid within `reach` of travel, nearest first, each with the
/// way that leads up to it. A start that has its room joins at once, with no way out.
pub fn exits(
    world: &World,
    start: GridPoint,
    reach: f64,
) -> impl Iterator<Item = (Vec<GridPoint>, Stop, Component)> {
    let mut flood = Flood::new(world, start, reach);
    iter::from_fn(move || flood.next_exit()).flat_map(move |mut way| {
        let exit = way.pop().unwrap_or(start);
        attachments(world, exit).map(move |(stop, component)| (way.clone(), stop, component))
    })
}

/// Travel so far as ordered bits, a lattice point, and the index of the reached point it comes from.
type Step = (u64, (i32, i32), Option<usize>);

/// Dijkstra's algorithm on a lattice about the start, over the steps that lead out.
struct Flood<'a> {
    world: &'a World,
    start: GridPoint,
    step: f64,
    reach: f64,
    open: BinaryHeap<Reverse<Step>>,
    seen: HashSet<(i32, i32)>,
    reached: Vec<(GridPoint, Option<usize>)>,
}

impl<'a> Flood<'a> {
    fn new(world: &'a World, start: GridPoint, reach: f64) -> Self {
        let (step, open) = (world.cells(FINEST_STEP).max(0.5), [Reverse((0, (0, 0), None))].into());
        Self { world, start, step, reach, open, seen: HashSet::new(), reached: Vec::new() }
    }

    /// The next way that ends on the grid, both ends included.
    fn next_exit(&mut self) -> Option<Vec<GridPoint>> {
        while let Some(Reverse((travel, (x, y), parent))) = self.open.pop() {
            let point = self.start + Vec2::new(x.into(), y.into()) * self.step;
            let is_allowed = |parent: usize| leads_out(self.world, self.reached[parent].0, point);
            if self.seen.contains(&(x, y)) || !parent.is_none_or(is_allowed) {
                continue;
            }
            self.seen.insert((x, y));
            self.reached.push((point, parent));
            if attachments(self.world, point).next().is_some() {
                return Some(self.way_to_last());
            }
            let knight_moves = (-2..=2).flat_map(|dx| (-2..=2).map(move |dy| (dx, dy)));
            for (dx, dy) in knight_moves.filter(|(dx, dy): &(i32, i32)| dx.abs() == 1 || dy.abs() == 1) {
                let travel = f64::from_bits(travel) + self.step * f64::from(dx * dx + dy * dy).sqrt();
                if travel <= self.reach && !self.seen.contains(&(x + dx, y + dy)) {
                    self.open.push(Reverse((
                        travel.to_bits(),
                        (x + dx, y + dy),
                        Some(self.reached.len() - 1),
                    )));
                }
            }
        }
        None
    }

    /// The way to the point reached last, with every corner dropped that can be.
    fn way_to_last(&self) -> Vec<GridPoint> {
        let back =
            iter::successors(self.reached.last(), |(_, parent)| parent.map(|index| &self.reached[index]));
        let mut ahead: Vec<GridPoint> = back.map(|(point, _)| *point).collect();
        let mut way = Vec::new();
        while let Some(from) = ahead.pop() {
            way.push(from);
            if let Some(farthest) = ahead.iter().position(|&to| leads_out(self.world, from, to)) {
                ahead.truncate(farthest + 1);
            }
        }
        way
    }
}
