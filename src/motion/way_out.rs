//! The ways out for a body that stands too close, on which no part of it comes closer.
//!
//! Most take a few plain moves. A long body beside a wall must edge out instead: steering away swings its
//! tail in, so it can steer only as hard as the room that it has gained allows, and that starts at nothing.
//! With no room to drive on, it shunts to and fro.

use std::f64::consts::TAU;

use rustc_hash::FxHashSet;

use super::end_pose::{Departure, EndPose};
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use super::refine::along;
use crate::certify::{WayOut, leads_out_safely};
use crate::geometry::{GridPoint, GridPose};
use crate::model::{Budget, Failure};
use crate::search::OpenList;

/// A whole primitive is this many metres long,
const STEP: f64 = 0.15;
/// or turns on the spot by this many radians.
const SPIN: f64 = TAU / 24.0;
/// The shares of full lock with which plain moves steer,
const PLAIN_STEERING: [f64; 2] = [1.0, 0.25];
/// and those for edging out.
const EDGING_STEERING: [f64; 7] = [1.0, 0.4, 0.16, 0.06, 0.025, 0.01, 0.004];
/// In edging out, a primitive that does not fit is halved up to this many times.
const MOST_HALVINGS: u8 = 4;
/// Edging out first tells apart this many metres to the side and radians of turn, and ever less farther off.
const FINEST_OFFSET: f64 = 1e-3;
/// It counts this many metres to go for each factor of e by which its gain in clearance falls short.
const EDGING_TO_GO: f64 = 8.0;
/// It gives up after this many expansions.
const MOST_EDGING: usize = 1500;
/// It is also tried if the plain ways cost over this many metres.
const AWKWARD: f64 = 4.0;
/// Shunting takes the same steps. It counts this many metres to go while it has gained nothing,
const SHUNTING_TO_GO: f64 = 12.0;
/// and gives up after this many expansions.
const MOST_SHUNTING: usize = 4000;
/// The search ends with this many ways.
const ENOUGH_WAYS: usize = 6;
/// It also ends at ways that cost this many metres more than the first.
const MOST_EXTRA_COST: f64 = 1.0;
/// A primitive that ends this many metres off the robot's trail costs this many times as much.
const OFF_TRAIL: f64 = 0.3;
const OFF_TRAIL_FACTOR: f64 = 4.0;

/// The ways out from `start`, which keep to the robot's `trail` where they can.
pub fn ways_out(
    model: &MotionModel,
    start: GridPose,
    trail: &[GridPoint],
    budget: &Budget,
) -> Result<Vec<Departure>, Failure> {
    let mut found = Search::new(model, start, trail, Style::Plain).run(budget)?;
    let edging = Search::new(model, start, trail, Style::Edging);
    // Inside a zone there is no clearance to gain.
    let will_do = |way: &Departure| way.pose.cost < model.map.cells(AWKWARD) || edging.rule.from_all == 0.0;
    if !found.iter().any(will_do) {
        found.extend(edging.run(budget)?);
    }
    let shunting = Search::new(model, start, trail, Style::Shunting);
    if found.is_empty() && shunting.is_hemmed_in() { shunting.run(budget) } else { Ok(found) }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    Edging,
    Shunting,
}

#[derive(Clone, Copy)]
struct Node {
    pose: GridPose,
    /// The primitive that led here, and from which node; `None` at the start.
    last: Primitive,
    parent: Option<usize>,
    halvings: u8,
    travel: f64,
    cost: f64,
}

/// A best-first search over the primitives that bring the body no closer than it stands.
struct Search<'a> {
    model: &'a MotionModel<'a>,
    rule: WayOut<'a>,
    style: Style,
    trail: &'a [GridPoint],
    nodes: Vec<Node>,
    open: OpenList<usize>,
    closed: FxHashSet<[i32; 4]>,
}

impl<'a> Search<'a> {
    fn new(model: &'a MotionModel, pose: GridPose, trail: &'a [GridPoint], style: Style) -> Self {
        let rule = WayOut::from(model.map, pose, model.needed);
        let start =
            Node { pose, last: Primitive::default(), parent: None, halvings: 0, travel: 0.0, cost: 0.0 };
        let mut open = OpenList::default();
        open.push(0.0, 0);
        Self { model, rule, style, trail, nodes: vec![start], open, closed: FxHashSet::default() }
    }

    fn run(mut self, budget: &Budget) -> Result<Vec<Departure>, Failure> {
        let (mut found, mut bound) = (Vec::new(), f64::INFINITY);
        while let Some((priority, index)) = self.open.pop() {
            budget.check()?;
            if found.len() == ENOUGH_WAYS || priority > bound || self.is_spent() {
                break;
            }
            // Proving a sweep with no room to spare is slow, so it is put off until now.
            let node = self.nodes[index];
            if self.closed.contains(&self.bin(&node)) || !self.is_reached_safely(&node) {
                continue;
            }
            self.closed.insert(self.bin(&node));
            if !self.model.fits(node.pose) {
                self.expand(index);
            } else if let Some(departure) = self.departure(&node) {
                bound = bound.min(node.cost + self.model.map.cells(MOST_EXTRA_COST));
                found.push(departure);
            }
        }
        Ok(found)
    }

    fn expand(&mut self, index: usize) {
        let (model, map, from) = (self.model, self.model.map, self.nodes[index]);
        let (steering, most_halvings) = match self.style {
            Style::Plain => (&PLAIN_STEERING[..], 0),
            Style::Edging | Style::Shunting => (&EDGING_STEERING[..], MOST_HALVINGS),
        };
        let full_lock = map.cells(STEP) / model.radius;
        let turns = steering.iter().flat_map(|share| [share * full_lock, -share * full_lock]).chain([0.0]);
        for whole in model.primitives(map.cells(STEP), turns, SPIN) {
            // Short moves gain nothing unless they steer hard.
            let is_hard = whole.turn.abs() >= full_lock || whole.is_spin() || whole.turn == 0.0;
            let longest = (0..=if is_hard { most_halvings } else { 0 }).find_map(|halvings| {
                let last = whole.part(0.5_f64.powi(halvings.into()));
                let (pose, travel) = (last.after(from.pose), from.travel + last.length.abs());
                let cost = from.cost + self.trail_factor(pose.point) * model.cost(from.last, last);
                let node = Node { pose, last, parent: Some(index), halvings, travel, cost };
                let is_in_reach = travel <= map.cells(model.config.start.escape_distance);
                Some((node, is_in_reach.then(|| self.clearance(pose))??))
            });
            if let Some((node, clearance)) = longest {
                self.open.push(node.cost + self.to_go(&node, clearance), self.nodes.len());
                self.nodes.push(node);
            }
        }
    }

    fn is_spent(&self) -> bool {
        match self.style {
            Style::Plain => false,
            Style::Edging => self.closed.len() > MOST_EDGING,
            Style::Shunting => self.closed.len() > MOST_SHUNTING,
        }
    }

    /// Whether something stands in the way of a long straight from the start, in each gear.
    fn is_hemmed_in(&self) -> bool {
        let (model, start) = (self.model, self.nodes[0].pose);
        model.straights(model.map.cells(model.config.start.escape_distance)).all(|straight| {
            [0.25, 0.5, 1.0].iter().any(|&share| self.clearance(straight.part(share).after(start)).is_none())
        })
    }

    fn to_go(&self, node: &Node, clearance: f64) -> f64 {
        let needed = self.model.needed;
        match self.style {
            Style::Plain => 0.0,
            Style::Edging => self.edging_to_go(node, clearance),
            Style::Shunting => {
                self.model.map.cells(SHUNTING_TO_GO) * (needed - clearance)
                    / (needed - self.rule.from_all).max(1e-9)
            }
        }
    }

    /// Edging out prefers the node that would gain most by driving straight on for as long as it may. Going by
    /// its `clearance` alone would never spend any on steering.
    fn edging_to_go(&self, node: &Node, clearance: f64) -> f64 {
        let (model, map) = (self.model, self.model.map);
        let left = map.cells(model.config.start.escape_distance) - node.travel;
        let ahead = Primitive::straight(left.copysign(node.last.length)).after(node.pose);
        let gain = |clearance: f64| (clearance - self.rule.from_all).max(0.0) + map.cells(FINEST_OFFSET);
        let shortfall = |clearance| (gain(model.needed) / gain(clearance)).ln();
        let prospect = self.clearance(ahead).map_or(clearance, |ahead| ahead.max(clearance));
        map.cells(EDGING_TO_GO) * shortfall(prospect) + map.cells(STEP) * shortfall(clearance)
    }

    fn trail_factor(&self, point: GridPoint) -> f64 {
        let is_far = |passed: &GridPoint| passed.distance(point) > self.model.map.cells(OFF_TRAIL);
        if !self.trail.is_empty() && self.trail.iter().all(is_far) { OFF_TRAIL_FACTOR } else { 1.0 }
    }

    /// The clearance at `pose`, up to what is needed, unless it is closer than the start.
    fn clearance(&self, pose: GridPose) -> Option<f64> {
        let body = self.model.map.body();
        self.rule.check(|bits, floor| {
            Some(body.exact_clearance(bits, pose, self.model.needed)).filter(|&found| found >= floor - 1e-9)
        })
    }

    /// The poses by which `node` is reached from its parent, as they will be published.
    fn step_to(&self, node: &Node) -> Vec<GridPose> {
        let Some(from) = node.parent.map(|parent| self.nodes[parent].pose) else { return Vec::new() };
        [from].into_iter().chain(along(self.model, from, node.last)).collect()
    }

    fn is_reached_safely(&self, node: &Node) -> bool {
        self.step_to(node).windows(2).all(|pair| self.rule.clearance_between(pair[0], pair[1]).is_some())
    }

    fn bin(&self, node: &Node) -> [i32; 4] {
        let (map, start) = (self.model.map, self.nodes[0].pose);
        let (offset, turn) = (node.pose.point - start.point, start.turn_to(node.pose));
        let [ahead, lateral] =
            [start.facing().dot(&offset), start.facing().perp(&offset)].map(|cells| map.metres(cells));
        let linear = [ahead / STEP * 1.5, lateral / STEP * 1.5, turn / SPIN];
        let [x, y, heading] = match self.style {
            Style::Plain => linear,
            Style::Edging | Style::Shunting => {
                let logarithmic = |value: f64| 2.0 * (value / FINEST_OFFSET).asinh();
                let scale = f64::from(1 << node.halvings);
                [linear[0], linear[1] + logarithmic(lateral), linear[2] + logarithmic(turn)]
                    .map(|at| at * scale)
            }
        }
        .map(|value| value.round() as i32);
        [x, y, heading, node.halvings.into()]
    }

    /// The way to `end`, if the certifier would pass it.
    fn departure(&self, end: &Node) -> Option<Departure> {
        let back: Vec<_> = std::iter::successors(Some(end), |node| Some(&self.nodes[node.parent?])).collect();
        let mut moves: Vec<Primitive> = Vec::new();
        for node in back.iter().rev().skip(1) {
            match moves.last_mut() {
                Some(last) if last.is_spin() && node.last.is_spin() => last.turn += node.last.turn,
                _ => moves.push(node.last),
            }
        }
        let mut way_out = vec![self.nodes[0].pose];
        for next in moves {
            way_out.extend(along(self.model, way_out[way_out.len() - 1], next));
        }
        let pose = leads_out_safely(self.model.map, &way_out, self.model.config).then(|| way_out.pop())??;
        Some(Departure {
            pose: EndPose { cost: end.cost, ..EndPose::standing(self.model, pose, true) },
            way_out,
        })
    }
}
