//! Hybrid A* (Dolgov, Thrun, Montemerlo and Diebel, 2008) from one set of ports to another.
//!
//! Stances are exact, and only the cheapest in each bin of position and heading is expanded. Bins and
//! moves double in size twice as the body gains room.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use super::driver::{Driver, Spot};
use super::guidance::{Guidance, Outlook};
use super::moves::{Link, Move};
use super::port::{HEADINGS, Port};
use crate::geometry::{GridPoint, GridPose};

/// The estimate counts this many times, which trades a little length for far fewer nodes.
const GREED: f64 = 1.6;
/// The finest bins are this share of the inflation radius wide, and at least this many cells.
const FINEST_BIN: (f64, f64) = (0.2, 0.8);
/// A move is this many bins long, so that it leaves its own.
const STEP: f64 = 1.5;
/// An exact finish is tried from every this many nodes, to ports within this many leads.
const FINISH: (usize, f64) = (3, 4.0);
/// Of the finishes from one node, only this many of the cheapest are checked.
const FINISHES_CHECKED: usize = 5;
/// Within this many leads of the trouble, tight places get the finest bins even if they are not narrow.
const NEAR_TROUBLE: f64 = 2.0;

struct Node {
    spot: Spot,
    cost: f64,
    outlook: Outlook,
    /// The move that led here, and from which node; `None` at a port.
    last: Move,
    parent: Option<u32>,
    port: u32,
    bin: Bin,
}

/// Column, row and heading, the level of their size, and whether the robot came forwards.
type Bin = (i32, i32, u8, u8, bool);

/// A way that was found: `moves` from `start`, which is at the port `from`, to the port `to`.
#[derive(Clone, Debug)]
pub struct Way {
    pub from: usize,
    pub start: GridPose,
    pub moves: Vec<Move>,
    pub to: usize,
    pub cost: f64,
}

pub struct Hybrid<'a> {
    driver: Driver<'a>,
    targets: &'a [Port],
    guidance: Guidance<'a>,
    trouble: GridPoint,
    /// The width of the finest bins, and the most times that it may be doubled.
    unit: f64,
    coarsest: u8,
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<(u64, u32)>>,
    /// The least cost offered in each bin; minus infinity once it is expanded.
    bins: FxHashMap<Bin, f64>,
    expansions: usize,
    /// What the grid expects a way to cost.
    pub expected: f64,
    pub best: Option<Way>,
}

impl<'a> Hybrid<'a> {
    pub fn new(
        driver: Driver<'a>,
        sources: &[Port],
        targets: &'a [Port],
        trouble: GridPoint,
        coarsest: u8,
    ) -> Self {
        let map = driver.map;
        let ends = targets.iter().map(|port| (port.hub, port.cost));
        let guidance = Guidance::new(map, ends, trouble, map.body().reach + driver.needed);
        // The tightest arc must turn by a bin of heading in one move, or it would lose to the straight.
        let unit = (FINEST_BIN.0 * map.inflation().radius)
            .max(FINEST_BIN.1)
            .max(driver.radius * TAU / f64::from(HEADINGS) / STEP);
        let (nodes, open, bins) = Default::default();
        let mut search = Self {
            driver,
            targets,
            guidance,
            trouble,
            unit,
            coarsest,
            nodes,
            open,
            bins,
            expansions: 0,
            expected: f64::INFINITY,
            best: None,
        };
        for (index, port) in sources.iter().enumerate() {
            // A rough estimate will do here, and spares the guidance from spreading to far ports.
            let costs = targets.iter().map(|target| target.cost + target.hub.distance(port.hub));
            let outlook =
                Outlook { cost: costs.fold(f64::INFINITY, f64::min).max(port.distance), is_narrow: true };
            search.expected = search.expected.min(port.cost + outlook.cost);
            for pose in port.poses(&driver) {
                let (spot, last) = (driver.spot(pose), port.motion(&driver));
                let bin = search.bin(pose, last, search.level(spot, outlook));
                search.push(Node {
                    spot,
                    cost: port.cost,
                    outlook,
                    last,
                    parent: None,
                    port: index as u32,
                    bin,
                });
            }
        }
        search
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Expands the next node. `None` once no node is left that promises less than `bound`.
    pub fn advance(&mut self, bound: f64) -> Option<()> {
        let Reverse((_, index)) = self.open.pop()?;
        let Node { spot, cost, outlook, last, parent, port, bin } = self.nodes[index as usize];
        let least = self.bins.get_mut(&bin)?;
        // Ports are exact places, so one does not stand in for another.
        if (*least < cost && parent.is_some()) || cost + outlook.cost >= bound {
            return Some(());
        }
        *least = f64::NEG_INFINITY;
        self.expansions += 1;
        if parent.is_none() || self.expansions.is_multiple_of(FINISH.0) {
            self.finish(index, bound);
        }

        let level = self.level(spot, outlook);
        for next in self
            .moves(level)
            .filter(|next| !(last.runs_into(*next) && next.is_spin() && next.turn * last.turn < 0.0))
        {
            let (cost, bin) =
                (cost + self.driver.effort(last, next), self.bin(next.after(spot.pose), next, level));
            let is_cheaper =
                |search: &Self, cost: f64| search.bins.get(&bin).is_none_or(|&least| cost < least);
            let driven = is_cheaper(self, cost).then(|| self.driver.drive(spot, [next])).flatten();
            if let Some((spot, surcharge)) = driven.filter(|driven| is_cheaper(self, cost + driven.1)) {
                let hub = self.driver.map.body().hub(spot.pose);
                let outlook =
                    self.guidance.at(hub).unwrap_or(Outlook { cost: outlook.cost + self.unit, ..outlook });
                self.push(Node {
                    spot,
                    cost: cost + surcharge,
                    outlook,
                    last: next,
                    parent: Some(index),
                    port,
                    bin,
                });
            }
        }
        Some(())
    }

    fn push(&mut self, node: Node) {
        let least = self.bins.entry(node.bin).or_insert(node.cost);
        *least = least.min(node.cost);
        self.open.push(Reverse(((node.cost + GREED * node.outlook.cost).to_bits(), self.nodes.len() as u32)));
        self.nodes.push(node);
    }

    fn level(&self, spot: Spot, outlook: Outlook) -> u8 {
        let spare = (spot.room - self.driver.needed) / self.unit;
        let is_near = spot.pose.point.distance(self.trouble) < NEAR_TROUBLE * self.driver.lead();
        match outlook.is_narrow || is_near || self.coarsest < 2 {
            true if spare < 1.5 => 0,
            true if spare < 4.0 => 1,
            false if spare < 2.0 => 1,
            _ => self.coarsest,
        }
    }

    fn bin(&self, GridPose { point, heading }: GridPose, last: Move, level: u8) -> Bin {
        let (width, headings) = (self.unit * f64::from(1 << level), i32::from(HEADINGS >> level));
        let turn = ((heading / TAU * f64::from(headings)).round() as i32).rem_euclid(headings);
        ((point.x / width) as i32, (point.y / width) as i32, turn as u8, level, last.length >= 0.0)
    }

    fn moves(&self, level: u8) -> impl Iterator<Item = Move> + use<> {
        let (length, notch) = (STEP * self.unit * f64::from(1 << level), TAU / f64::from(HEADINGS >> level));
        let hard = (length / self.driver.radius).min(1.0);
        let turns =
            [0.0, hard, -hard, notch, -notch].into_iter().take(if hard > 1.8 * notch { 5 } else { 3 });
        let arcs = self
            .driver
            .signs()
            .flat_map(move |sign| turns.clone().map(move |turn| Move { length: sign * length, turn }));
        arcs.chain([notch, -notch].map(Move::spin).into_iter().take(if self.driver.can_spin() {
            2
        } else {
            0
        }))
    }

    /// Tries to reach a target exactly from the node at `index`, for less than `bound`.
    fn finish(&mut self, index: u32, mut bound: f64) {
        let (driver, node) = (&self.driver, &self.nodes[index as usize]);
        let mut links: Vec<(f64, Link, usize)> = Vec::new();
        for (to, port) in self.targets.iter().enumerate() {
            let (gap, so_far) = (port.point.distance(node.spot.pose.point), node.cost + port.cost);
            if gap < FINISH.1 * driver.lead() && so_far + gap < bound {
                let cost = |link: Link| so_far + driver.efforts(node.last, link.moves(), port.motion(driver));
                let all = driver.links(node.spot.pose, (port.point, port.heading), driver.radius);
                links.extend(all.map(|link| (cost(link), link, to)).filter(|link| link.0 < bound));
            }
        }
        links.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (cost, link, to) in links.into_iter().take(FINISHES_CHECKED) {
            let driven = (cost < bound).then(|| driver.drive(node.spot, link.moves())).flatten();
            if let Some(cost) = driven.map(|driven| cost + driven.1).filter(|&cost| cost < bound) {
                let back = std::iter::successors(Some(node), |node| Some(&self.nodes[node.parent? as usize]));
                let mut trail: Vec<&Node> = back.collect();
                let start = trail.pop().map_or(node.spot.pose, |first| first.spot.pose);
                let moves = trail.iter().rev().map(|node| node.last).chain(link.moves()).collect();
                (bound, self.best) = (cost, Some(Way { from: node.port as usize, start, moves, to, cost }));
            }
        }
    }
}
