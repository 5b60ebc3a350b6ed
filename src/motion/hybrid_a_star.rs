//! Hybrid A* (Dolgov, Thrun, Montemerlo and Diebel, 2008) from one set of poses to another.
//!
//! Poses are exact, and only the first in each bin of position and heading is expanded. Bins shrink with the
//! room that the body has. A primitive is checked only when its turn comes, and one that is blocked waits
//! again at half its length, so the room decides how fine the steps get.

use ordered_float::OrderedFloat;
use rustc_hash::FxHashSet;

use super::crowding::CrowdedList;
use super::dubins::DubinsPath;
use super::end_pose::EndPose;
use super::heuristic::Heuristic;
use super::lattice::{Bin, COARSEST, FINEST, Lattice};
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use crate::geometry::{GridPoint, GridPose};
use crate::map::PoseProbe;

/// Above 1, this trades a little length for far fewer nodes.
const HEURISTIC_WEIGHT: f64 = 1.4;
/// Each expansion delays the rest of its region by this many manoeuvre lengths,
const CROWDING: f64 = 1.0;
/// and each blocked primitive by this many.
const BLOCKED_CROWDING: f64 = 0.3;
/// After a short primitive, the next ones are tried this many levels longer.
const REGROWTH: i8 = 2;
/// A body turns by up to this many radians to line up with a wall.
const MOST_LINING_UP: f64 = 0.5;
/// An analytic expansion is tried from every this many nodes.
const ANALYTIC_INTERVAL: usize = 4;
/// It goes to targets within this many manoeuvre lengths.
const ANALYTIC_RANGE: f64 = 4.0;
/// Of its paths, only this many of the cheapest are checked.
const ANALYTIC_CHECKS: usize = 3;
/// The opposite search is looked for these many turning radii ahead,
const MEETING_DISTANCES: [f64; 2] = [0.5, 1.2];
/// among this many of its newest nodes in the region there.
const MEETING_CHOICES: usize = 16;
/// A search is stuck once it has come no nearer in this many expansions.
const PATIENCE: usize = 600;

#[derive(Clone, Copy)]
struct Node {
    /// Its clearance, and the penalty in its cost, are known once it is expanded.
    at: PoseProbe,
    cost: f64,
    to_go: f64,
    /// The primitive that led here, and from which node; `None` at a source.
    last: Primitive,
    parent: Option<u32>,
    source: u32,
    /// The level of that primitive.
    level: i8,
    bin: Bin,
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

/// Where an analytic expansion ends.
#[derive(Clone, Copy)]
enum Joint<'a> {
    Target(usize),
    /// A node of the opposite search.
    Opposite(&'a Node),
}

pub struct HybridAStar<'a> {
    model: MotionModel<'a>,
    targets: &'a [EndPose],
    heuristic: Heuristic<'a>,
    lattice: Lattice,
    /// The coarsest level of primitives.
    coarsest: i8,
    nodes: Vec<Node>,
    open: CrowdedList<Bin>,
    /// Each bin that has been expanded, and whether forwards.
    closed: FxHashSet<(Bin, bool)>,
    expansions: usize,
    /// The least cost to go so far, and where and at which expansion it was reached.
    least_to_go: f64,
    nearest: Option<(GridPoint, usize)>,
    /// What the grid expects a manoeuvre to cost.
    pub expected: f64,
    pub best: Option<Manoeuvre>,
}

impl Node {
    fn key(&self) -> (Bin, bool) {
        (self.bin, self.last.length >= 0.0)
    }
}

impl<'a> HybridAStar<'a> {
    pub fn new(
        model: MotionModel<'a>,
        sources: &[EndPose],
        targets: &'a [EndPose],
        heuristic: Heuristic<'a>,
        coarsest: i8,
    ) -> Self {
        let mut search = Self {
            model,
            targets,
            heuristic,
            lattice: Lattice::new(&model),
            coarsest,
            nodes: Vec::new(),
            open: CrowdedList::new(),
            closed: FxHashSet::default(),
            expansions: 0,
            least_to_go: f64::INFINITY,
            nearest: None,
            expected: f64::INFINITY,
            best: None,
        };
        for (from, source) in sources.iter().zip(0..) {
            // A rough estimate will do here, and spares the heuristic from spreading to far sources.
            let costs = targets.iter().map(|to| to.cost + to.incentre.distance(from.incentre));
            let to_go = costs.fold(f64::INFINITY, f64::min).max(from.distance);
            search.expected = search.expected.min(from.cost + to_go);
            for at in from.poses(&model).map(|pose| model.probe(pose)) {
                let (last, bin) = (model.motion(from.is_passed), search.lattice.bin(at.pose, FINEST));
                search.push(Node {
                    at,
                    cost: from.cost,
                    to_go,
                    last,
                    parent: None,
                    source,
                    level: coarsest,
                    bin,
                });
            }
        }
        search
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// How much ground it has covered, in regions.
    pub fn spread(&self) -> usize {
        self.open.reached()
    }

    /// Where it is stuck, if it has just become so.
    pub fn stuck_at(&mut self) -> Option<GridPoint> {
        self.nearest.take_if(|(_, since)| self.expansions > *since + PATIENCE).map(|(at, _)| at)
    }

    /// `None` once no node is left that promises less than `bound`.
    pub fn expand_next(&mut self, opposite: &Self, bound: f64) -> Option<()> {
        let node = self.next_safe(bound)?;
        self.expansions += 1;
        let Node { at, to_go, last, level, parent, .. } = self.nodes[node as usize];
        if to_go < self.least_to_go - self.lattice.unit && parent.is_some() {
            let incentre = self.model.map.body().incentre(at.pose);
            (self.least_to_go, self.nearest) = (to_go, Some((incentre, self.expansions)));
        }
        self.expand_analytically(node, opposite, bound);

        let clearance_level = self.lattice.level_for(at.clearance - self.model.needed);
        let level = (level + REGROWTH).min(self.coarsest);
        let spins_back = |next: &Primitive| last.is_spin() && next.is_spin() && next.turn * last.turn < 0.0;
        for next in self
            .lattice
            .primitives(&self.model, level, clearance_level.min(level))
            .filter(|next| !spins_back(next))
        {
            self.offer(node, next, level);
        }
        if clearance_level < COARSEST {
            self.thread(node);
        }
        Some(())
    }

    /// Lines up with the nearest wall, and offers a long straight into new ground. Step by step, a gap that is
    /// hardly wider than the body is hit only by luck, since the few poses in line with it are crowded out.
    fn thread(&mut self, parent: u32) {
        let (model, from) = (self.model, self.nodes[parent as usize]);
        let turn = Some(model.turn_along_wall(from.at.pose))
            .filter(|turn| turn.abs() < MOST_LINING_UP)
            .unwrap_or(0.0);
        for straight in model.straights(model.manoeuvre_length()) {
            let length = (turn.abs() * model.radius).max(self.lattice.step(0)).copysign(straight.length);
            let arc = Primitive { length, turn };
            let beyond = self.lattice.bin(straight.after(arc.after(from.at.pose)), COARSEST);
            if self.open.expanded_in(&beyond).is_empty()
                && !model.is_plainly_blocked(from.at.pose, [arc, straight])
                && let Some((at, penalty)) = model.roll_out(from.at, [arc])
            {
                let cost = from.cost + model.cost(from.last, arc) + penalty;
                self.nodes.push(Node { at, cost, last: arc, parent: Some(parent), ..from });
                self.offer(self.nodes.len() as u32 - 1, straight, self.coarsest);
            }
        }
    }

    /// Takes nodes from the open list until one is new and can be reached.
    fn next_safe(&mut self, bound: f64) -> Option<u32> {
        let length = self.model.manoeuvre_length();
        loop {
            let index = self.open.pop()?;
            let node = self.nodes[index as usize];
            // Sources are exact poses, so one does not stand in for another.
            if node.cost + node.to_go >= bound || (node.parent.is_some() && self.closed.contains(&node.key()))
            {
                self.open.settle(0.0, None);
                continue;
            }
            if let Some(parent) = node.parent {
                let Some((at, penalty)) = self.model.roll_out(self.nodes[parent as usize].at, [node.last])
                else {
                    self.open.settle(BLOCKED_CROWDING * length, None);
                    if node.level > FINEST {
                        self.offer(parent, node.last.part(0.5), node.level - 1);
                    }
                    continue;
                };
                self.nodes[index as usize] = Node { at, cost: node.cost + penalty, ..node };
            }
            self.open.settle(CROWDING * length, Some(index));
            self.closed.insert(node.key());
            return Some(index);
        }
    }

    /// Puts the primitive `last`, of `level`, from the node `parent` on the open list.
    fn offer(&mut self, parent: u32, last: Primitive, level: i8) {
        let from = self.nodes[parent as usize];
        let (pose, clearance_level) =
            (last.after(from.at.pose), self.lattice.level_for(from.at.clearance - self.model.needed));
        let (at, bin) = (
            PoseProbe { pose, clearance: from.at.clearance },
            self.lattice.bin(pose, level.min(clearance_level)),
        );
        let cost = from.cost + self.model.cost(from.last, last);
        let node = Node { at, cost, last, parent: Some(parent), level, bin, ..from };
        if !self.closed.contains(&node.key()) {
            let to_go = self.heuristic.at(self.model.map.body().incentre(pose));
            self.push(Node { to_go: to_go.unwrap_or(from.to_go + last.length.abs()), ..node });
        }
    }

    fn push(&mut self, node: Node) {
        let region = self.lattice.bin(node.at.pose, COARSEST);
        self.open.push(region, node.cost + HEURISTIC_WEIGHT * node.to_go, self.nodes.len() as u32);
        self.nodes.push(node);
    }

    /// Tries to reach a target or the `opposite` search from a node in one go, for less than `bound`.
    fn expand_analytically(&mut self, index: u32, opposite: &Self, mut bound: f64) {
        let (model, node, mut paths) = (&self.model, &self.nodes[index as usize], Vec::new());
        let pose = node.at.pose;
        let mut connect = |joint, point: GridPoint, heading, next, beyond: f64| {
            let (gap, so_far) = (point.distance(pose.point), node.cost + beyond);
            if gap < ANALYTIC_RANGE * model.manoeuvre_length() && so_far + gap < bound {
                for path in model.connections(pose, point, heading, model.radius) {
                    let cost = so_far + model.dubins_cost(node.last, path, next);
                    paths.extend((cost < bound).then_some((cost, path, joint)));
                }
            }
        };
        if node.parent.is_none() || self.expansions.is_multiple_of(ANALYTIC_INTERVAL) {
            for (target, to) in self.targets.iter().enumerate() {
                connect(Joint::Target(target), to.point, to.heading, model.motion(to.is_passed), to.cost);
            }
        }
        for ahead in MEETING_DISTANCES.into_iter().flat_map(|radii| model.straights(radii * model.radius)) {
            if let Some(to @ &Node { at: PoseProbe { pose, .. }, .. }) = opposite.node_near(ahead.after(pose))
            {
                connect(Joint::Opposite(to), pose.point, Some(pose.heading), to.last.reversed(), to.cost);
            }
        }

        paths.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
        for (cost, path, joint) in paths.into_iter().take(ANALYTIC_CHECKS) {
            if cost < bound
                && !model.is_plainly_blocked(pose, path.primitives())
                && let Some((_, penalty)) = model.roll_out(node.at, path.primitives())
                && cost + penalty < bound
            {
                bound = cost + penalty;
                self.best = Some(self.manoeuvre(node, path, joint, opposite, bound));
            }
        }
    }

    /// The expanded node in the region of `pose` that is most nearly in line with it.
    fn node_near(&self, pose: GridPose) -> Option<&Node> {
        let expanded = self.open.expanded_in(&self.lattice.bin(pose, COARSEST));
        let off_line = |node: &Node| {
            let cross_track = pose.facing().perp(&(node.at.pose.point - pose.point));
            cross_track.abs() + self.model.radius * pose.turn_to(node.at.pose).abs()
        };
        let newest = expanded.iter().rev().take(MEETING_CHOICES).map(|&index| &self.nodes[index as usize]);
        newest.min_by_key(|node| OrderedFloat(off_line(node)))
    }

    fn manoeuvre(
        &self,
        node: &Node,
        path: DubinsPath,
        joint: Joint,
        opposite: &Self,
        cost: f64,
    ) -> Manoeuvre {
        let (start, mut primitives) = self.way_to(node);
        primitives.extend(path.primitives());
        let target = match joint {
            Joint::Target(target) => target,
            Joint::Opposite(met) => {
                primitives.extend(opposite.way_to(met).1.iter().rev().map(|step| step.reversed()));
                met.source as usize
            }
        };
        Manoeuvre { source: node.source as usize, start, primitives, target, cost }
    }

    /// The source's pose, and the primitives from there to `node`.
    fn way_to(&self, node: &Node) -> (GridPose, Vec<Primitive>) {
        let back = std::iter::successors(Some(node), |node| Some(&self.nodes[node.parent? as usize]));
        let mut trail: Vec<&Node> = back.collect();
        let start = trail.pop().unwrap_or(node).at.pose;
        (start, trail.iter().rev().map(|node| node.last).collect())
    }
}
