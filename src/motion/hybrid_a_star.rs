//! Hybrid A* (Dolgov, Thrun, Montemerlo and Diebel, 2008) from one set of poses to another.
//!
//! Poses are exact, and only the cheapest in each bin of position and heading is expanded. Bins and
//! primitives double in size twice as the body gains clearance. A refined search also halves them as it loses it.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::end_pose::{EndPose, HEADINGS};
use super::heuristic::{CostToGo, Heuristic};
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use crate::geometry::{GridPoint, GridPose};
use crate::map::PoseProbe;
use crate::search::OpenList;

/// Above 1, this trades a little length for far fewer nodes.
const HEURISTIC_WEIGHT: f64 = 1.6;
/// The finest bins are this share of the inflation radius wide.
const FINEST_BIN: f64 = 0.2;
/// No bin is under this many cells wide.
const LEAST_BIN: f64 = 0.8;
/// A primitive is this many bins long, so that it leaves its own.
const STEP: f64 = 1.5;
/// An analytic expansion is tried from every this many nodes.
const ANALYTIC_INTERVAL: usize = 3;
/// It goes to targets within this many manoeuvre lengths.
const ANALYTIC_RANGE: f64 = 4.0;
/// Of its Dubins paths, only this many of the cheapest are checked.
const ANALYTIC_CHECKS: usize = 5;
/// Within this many manoeuvre lengths of the infeasible segment, every tight place gets the finest bins.
const FINE_RANGE: f64 = 2.0;
/// In a refined search, a pose with no room to spare is taken to be this many manoeuvre lengths farther off.
const TRAPPED: f64 = 20.0;
/// A search is stuck once it has come no nearer in this many expansions.
const PATIENCE: usize = 1500;

#[derive(Clone, Copy)]
struct Node {
    at: PoseProbe,
    cost: f64,
    to_go: CostToGo,
    /// The primitive that led here, and from which node; `None` at a source.
    last: Primitive,
    parent: Option<u32>,
    source: u32,
    bin: Bin,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bin {
    x: i32,
    y: i32,
    heading: u16,
    /// How often the usual size was doubled, or halved.
    level: i8,
    came_forwards: bool,
}

/// `primitives` from `start`, which is at the source with this index, to a target.
#[derive(Clone, Debug)]
pub struct Manoeuvre {
    pub source: usize,
    pub start: GridPose,
    pub primitives: Vec<Primitive>,
    pub target: usize,
    pub cost: f64,
}

pub struct HybridAStar<'a> {
    model: MotionModel<'a>,
    targets: &'a [EndPose],
    heuristic: Heuristic<'a>,
    infeasible: GridPoint,
    /// The usual width of a bin in a tight place, and the levels that bins may have.
    unit: f64,
    levels: RangeInclusive<i8>,
    nodes: Vec<Node>,
    open: OpenList<u32>,
    /// The least cost offered in each bin. Expanding it lowers that beyond any offer.
    bins: FxHashMap<Bin, f64>,
    expansions: usize,
    /// The least cost to go so far, and where and at which expansion it was reached.
    least_to_go: f64,
    nearest: Option<(GridPoint, usize)>,
    /// What the grid expects a manoeuvre to cost.
    pub expected: f64,
    pub best: Option<Manoeuvre>,
}

impl<'a> HybridAStar<'a> {
    pub fn new(
        model: MotionModel<'a>,
        sources: &[EndPose],
        targets: &'a [EndPose],
        infeasible: GridPoint,
        shut: &[GridPoint],
        levels: RangeInclusive<i8>,
    ) -> Self {
        // The tightest arc must turn by a bin of heading in one primitive, or it would lose to the straight.
        let for_arcs = model.radius * TAU / f64::from(HEADINGS) / STEP;
        let mut search = Self {
            model,
            targets,
            heuristic: Heuristic::new(&model, targets, infeasible, shut),
            infeasible,
            unit: (FINEST_BIN * model.map.inflation().radius).max(LEAST_BIN).max(for_arcs),
            levels,
            nodes: Vec::new(),
            open: OpenList::default(),
            bins: FxHashMap::default(),
            expansions: 0,
            least_to_go: f64::INFINITY,
            nearest: None,
            expected: f64::INFINITY,
            best: None,
        };
        for (from, source) in sources.iter().zip(0..) {
            // A rough estimate will do here, and spares the heuristic from spreading to far sources.
            let costs = targets.iter().map(|to| to.cost + to.incentre.distance(from.incentre));
            let rough = costs.fold(f64::INFINITY, f64::min).max(from.distance);
            let (to_go, last) = (CostToGo { cost: rough, is_narrow: true }, model.motion(from.is_passed));
            search.expected = search.expected.min(from.cost + rough);
            for at in from.poses(&model).map(|pose| model.probe(pose)) {
                let bin = search.bin(at.pose, last, search.level(at, to_go));
                search.push(Node { at, cost: from.cost, to_go, last, parent: None, source, bin });
            }
        }
        search
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Where it is stuck, if it has just become so.
    pub fn stuck_at(&mut self) -> Option<GridPoint> {
        self.nearest.take_if(|(_, since)| self.expansions > *since + PATIENCE).map(|(at, _)| at)
    }

    /// `None` once no node is left that promises less than `bound`.
    pub fn expand_next(&mut self, bound: f64) -> Option<()> {
        let (_, index) = self.open.pop()?;
        let node = self.nodes[index as usize];
        let least = self.bins.get_mut(&node.bin)?;
        // Sources are exact poses, so one does not stand in for another.
        if (*least < node.cost && node.parent.is_some()) || node.cost + node.to_go.cost >= bound {
            return Some(());
        }
        *least = f64::NEG_INFINITY;
        self.expansions += 1;
        if node.parent.is_none() || self.expansions.is_multiple_of(ANALYTIC_INTERVAL) {
            self.expand_analytically(&node, bound);
        }

        let (level, last) = (self.level(node.at, node.to_go), node.last);
        let spins_back = |next: &Primitive| last.is_spin() && next.is_spin() && next.turn * last.turn < 0.0;
        for next in self.primitives(level).filter(|next| !spins_back(next)) {
            let cost = node.cost + self.model.cost(last, next);
            let bin = self.bin(next.after(node.at.pose), next, level);
            let least = self.bins.get(&bin).copied().unwrap_or(f64::INFINITY);
            if cost < least
                && let Some((at, penalty)) = self.model.roll_out(node.at, [next])
                && cost + penalty < least
            {
                let guess = CostToGo { cost: node.to_go.cost + self.unit, ..node.to_go };
                let to_go = self.cost_to_go(at.pose).unwrap_or(guess);
                self.push(Node {
                    at,
                    cost: cost + penalty,
                    to_go,
                    last: next,
                    parent: Some(index),
                    bin,
                    ..node
                });
            }
        }
        Some(())
    }

    fn cost_to_go(&mut self, pose: GridPose) -> Option<CostToGo> {
        let incentre = self.model.map.body().incentre(pose);
        self.heuristic.at(incentre).inspect(|to_go| {
            if to_go.cost < self.least_to_go - self.unit {
                (self.least_to_go, self.nearest) = (to_go.cost, Some((incentre, self.expansions)));
            }
        })
    }

    fn push(&mut self, node: Node) {
        let least = self.bins.entry(node.bin).or_insert(node.cost);
        *least = least.min(node.cost);
        // A refined search is trapped, so room matters more to it than the way to go.
        let tightness = (1.0 - (node.at.clearance - self.model.needed) / (STEP * self.unit)).max(0.0);
        let trapped =
            if *self.levels.start() < 0 { tightness * TRAPPED * self.model.manoeuvre_length() } else { 0.0 };
        self.open.push(node.cost + HEURISTIC_WEIGHT * node.to_go.cost + trapped, self.nodes.len() as u32);
        self.nodes.push(node);
    }

    fn level(&self, at: PoseProbe, to_go: CostToGo) -> i8 {
        let (spare, (finest, coarsest)) =
            ((at.clearance - self.model.needed) / self.unit, self.levels.clone().into_inner());
        let is_near = at.pose.point.distance(self.infeasible) < FINE_RANGE * self.model.manoeuvre_length();
        match to_go.is_narrow || is_near || coarsest < 2 || finest < 0 {
            true if spare < 1.5 && finest < 0 => ((spare / 1.5).log2().floor() as i8).max(finest),
            true if spare < 1.5 => 0,
            true if spare < 4.0 => 1,
            false if spare < 2.0 => 1,
            _ => coarsest,
        }
    }

    /// The width of a bin at `level`, and its angle.
    fn bin_size(&self, level: i8) -> (f64, f64) {
        let scale = 2.0_f64.powi(level.into());
        (self.unit * scale, TAU / f64::from(HEADINGS) * scale)
    }

    fn bin(&self, GridPose { point, heading }: GridPose, last: Primitive, level: i8) -> Bin {
        let (width, angle) = self.bin_size(level);
        let [x, y] = [point.x, point.y].map(|at| (at / width).floor() as i32);
        let heading = ((heading + angle / 2.0).rem_euclid(TAU) / angle) as u16;
        Bin { x, y, heading, level, came_forwards: last.length >= 0.0 }
    }

    fn primitives(&self, level: i8) -> impl Iterator<Item = Primitive> + use<> {
        let (width, slight) = self.bin_size(level);
        let hard = (STEP * width / self.model.radius).min(1.0);
        let count = if hard > 1.8 * slight { 5 } else { 3 };
        let turns = [0.0, hard, -hard, slight, -slight].into_iter().take(count);
        // Edging away from a wall at a slight angle takes a long straight to leave the bins beside it.
        let edging = (level < 0).then(|| self.model.straights(self.model.manoeuvre_length()));
        self.model.primitives(STEP * width, turns, slight).chain(edging.into_iter().flatten())
    }

    /// Tries to reach a target from `node` by a Dubins path, for less than `bound`.
    fn expand_analytically(&mut self, node: &Node, mut bound: f64) {
        let (model, pose, mut paths) = (&self.model, node.at.pose, Vec::new());
        for (target, to) in self.targets.iter().enumerate() {
            let (gap, so_far) = (to.point.distance(pose.point), node.cost + to.cost);
            if gap < ANALYTIC_RANGE * model.manoeuvre_length() && so_far + gap < bound {
                for path in model.dubins_paths(pose, to.point, to.heading, model.radius) {
                    let cost = so_far + model.dubins_cost(node.last, path, model.motion(to.is_passed));
                    paths.extend((cost < bound).then_some((cost, path, target)));
                }
            }
        }
        paths.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
        for (cost, path, target) in paths.into_iter().take(ANALYTIC_CHECKS) {
            if cost < bound
                && let Some((_, penalty)) = model.roll_out(node.at, path.primitives())
                && cost + penalty < bound
            {
                let back = std::iter::successors(Some(node), |node| Some(&self.nodes[node.parent? as usize]));
                let mut trail: Vec<&Node> = back.collect();
                let (source, start) = (node.source as usize, trail.pop().unwrap_or(node).at.pose);
                let primitives = trail.iter().rev().map(|node| node.last).chain(path.primitives()).collect();
                bound = cost + penalty;
                self.best = Some(Manoeuvre { source, start, primitives, target, cost: bound });
            }
        }
    }
}
