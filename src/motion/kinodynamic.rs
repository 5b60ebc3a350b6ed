//! Kinodynamic RRT*: a state is a pose with a speed, a branch is a Dubins or Reeds-Shepp path driven as fast
//! as the robot can, and the cost is time.
//!
//! A first path comes from trees of states at rest that grow from both ends. RRT* then improves on it.

use std::f64::consts::TAU;

use super::dubins::DubinsPath;
use super::end_pose::EndPose;
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use super::refine::{reversed, shorten};
use super::timing::drive;
use crate::geometry::{GridPoint, GridPose, Polyline};
use crate::map::{Cell, PoseProbe};
use crate::model::{Budget, Failure};
use crate::search::FreeSpace;
use crate::search::sampling::{CHECK_EVERY, Sampler, Tree, side_to_grow};

/// Branches have arcs of these many times the tightest.
const RADII: [f64; 2] = [1.0, 4.0];
/// This many neighbours are tried while the trees look for each other, and this many afterwards.
const FIRST_NEIGHBOURS: usize = 4;
const NEIGHBOURS: usize = 10;
/// A new state is also offered to this many of the next nodes of the best path.
const AHEAD: usize = 4;
/// Of the paths between two states, this many of the quickest are checked against the map.
const CHECKED: usize = 3;
/// The share of draws that look for a manoeuvre about a node, and the share of states that are at rest.
const LOCAL: f64 = 0.5;
const AT_REST: f64 = 0.15;
/// A body may have no way at all, so the trees give up after this many draws, and this many for each tile of floor.
const FIRST_DRAWS: usize = 20_000;
const DRAWS_PER_TILE: usize = 2000;
/// Rewiring must save this many seconds.
const LEAST_SAVING: f64 = 1e-3;

#[derive(Clone, Copy)]
struct State {
    probe: PoseProbe,
    /// In m/s, and negative backwards.
    speed: f64,
    /// From its parent.
    path: DubinsPath,
}

/// Where a branch is to end: in any heading if it has none, and at this speed or below unless it `is_exact`.
#[derive(Clone, Copy)]
struct Target {
    point: GridPoint,
    heading: Option<f64>,
    speed: f64,
    is_exact: bool,
}

impl Target {
    fn at_rest(point: GridPoint, heading: Option<f64>) -> Self {
        Self { point, heading, speed: 0.0, is_exact: true }
    }

    fn of(state: &State) -> Self {
        Self { speed: state.speed, ..Self::at_rest(state.probe.pose.point, Some(state.probe.pose.heading)) }
    }
}

/// The way from one of `starts` to `goal`: which start, its pose, and what to drive from there.
pub fn quickest_way(
    model: &MotionModel,
    starts: &[EndPose],
    goal: &EndPose,
    origin: Cell,
    edges: &mut Vec<[GridPoint; 2]>,
    budget: &Budget,
) -> Result<Option<(usize, GridPose, Vec<Primitive>)>, Failure> {
    let roots = |ends: &[EndPose]| {
        let mut tree = Tree::default();
        for (end, pose) in ends.iter().flat_map(|end| end.poses(model).map(move |pose| (end, pose))) {
            let state = State { probe: model.probe(pose), speed: 0.0, path: DubinsPath(Default::default()) };
            tree.add(pose.point, state, None, seconds(model, end.cost))?;
        }
        Ok::<_, Failure>(tree)
    };
    let mut trees = [roots(starts)?, roots(&[*goal])?];
    if trees.iter().any(|tree| tree.nodes.is_empty()) {
        return Ok(None);
    }
    let mut search =
        Search { model, sampler: Sampler::new(model.map, origin, model.config.search.seed), budget };
    let arrived = search.connect(&mut trees)?;
    let [tree, _] = &mut trees;
    search.improve(tree, arrived, Target::at_rest(goal.point, goal.heading))?;

    let nodes = Vec::from_iter(tree.ancestry(arrived).map(|node| tree.nodes[node].state));
    let start = nodes[nodes.len() - 1].probe.pose;
    let found = Vec::from_iter(nodes.iter().rev().flat_map(|state| state.path.primitives()));
    let shortened = shorten(model, start, &found, [Primitive::default(); 2]);
    let time = |parts: &[Primitive]| drive(model, parts, 0.0, 0.0).map_or(0.0, |(seconds, _)| seconds);
    edges.extend(trees.iter().flat_map(Tree::edges));
    let source = starts.iter().position(|end| end.matches(start)).unwrap_or(0);
    Ok(Some((source, start, if time(&shortened) <= time(&found) { shortened } else { found })))
}

/// The time that stands for a cost in `cells`.
fn seconds(model: &MotionModel, cells: f64) -> f64 {
    model.map.metres(cells) / model.config.robot.max_speed
}

/// The quickest safe branch from `from` to `target` that takes under `bound` seconds, and those seconds.
fn steer(model: &MotionModel, from: &State, target: Target, bound: f64) -> Option<(State, f64)> {
    if seconds(model, from.probe.pose.point.distance(target.point)) >= bound {
        return None;
    }
    let paths = RADII.into_iter().flat_map(|times| {
        model.connections(from.probe.pose, target.point, target.heading, times * model.radius)
    });
    let timed = paths.filter_map(|path| {
        let parts = Vec::from_iter(path.primitives());
        let (time, speed) = if parts.is_empty() {
            (0.0, from.speed)
        } else {
            drive(model, &parts, from.speed, target.speed)?
        };
        (time < bound && (!target.is_exact || (speed - target.speed).abs() < 1e-9))
            .then_some((time, speed, path))
    });
    let mut timed: Vec<_> = timed.collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    timed.dedup_by(|a, b| a.0 == b.0);
    // A turn on the spot is slow, but may be all that there is room for.
    let has_spin = |path: DubinsPath| path.0[0].is_spin();
    let mut tried =
        timed.into_iter().enumerate().filter(|&(rank, (.., path))| rank < CHECKED || has_spin(path));
    tried.find_map(|(_, (time, speed, path))| {
        let is_free = !model.is_plainly_blocked(from.probe.pose, path.primitives());
        let (probe, penalty) = is_free.then(|| model.roll_out(from.probe, path.primitives()))??;
        Some((State { probe, speed, path }, time + seconds(model, penalty))).filter(|&(_, time)| time < bound)
    })
}

struct Search<'a> {
    model: &'a MotionModel<'a>,
    sampler: Sampler<'a>,
    budget: &'a Budget,
}

impl Search<'_> {
    /// Grows both trees until they meet, grafts the way to the goal on the first, and gives the goal's node.
    fn connect(&mut self, trees: &mut [Tree<State>; 2]) -> Result<usize, Failure> {
        let (models, mut newest) = ([*self.model, self.model.time_reversed()], Some((1, 0)));
        for draw in 0..FIRST_DRAWS + DRAWS_PER_TILE * self.sampler.tile_count() {
            if draw % CHECK_EVERY == 0 {
                self.budget.check()?;
            }
            if let Some((side, node)) = newest {
                let target = Target::of(&trees[side].nodes[node].state);
                if let Some(met) = reach(&models[1 - side], &mut trees[1 - side], target)? {
                    return self.graft(trees, if side == 0 { [node, met] } else { [met, node] });
                }
            }
            let side = side_to_grow(trees, draw);
            newest = self.extend(&models[side], &mut trees[side])?.map(|node| (side, node));
        }
        Err(Failure::NotFound { to: self.model.map.frame().to_world(trees[1].nodes[0].point) })
    }

    /// Adds a state towards a random point or, so that a body finds its way out of a tight place, a short move from a node.
    fn extend(&mut self, model: &MotionModel, tree: &mut Tree<State>) -> Result<Option<usize>, Failure> {
        let Some(point) = self.sampler.anywhere() else { return Ok(None) };
        let (rng, nearest) = (&mut self.sampler.rng, tree.nearest(point));
        if rng.f64() >= LOCAL || !model.config.heading_matters() {
            let from = model.map.body().incentre(tree.nodes[nearest].state.probe.pose);
            let reached = FreeSpace::new(model.map).advance(from, point);
            // A body that drove right up to a wall could not go on.
            let short = if reached == point { 0.0 } else { model.map.body().reach + 0.01 * model.radius };
            let point = reached + (from - reached).try_normalize(0.0).unwrap_or_default() * short;
            let is_progress = reached.distance(from) > short + 1.0;
            return if is_progress { reach(model, tree, Target::at_rest(point, None)) } else { Ok(None) };
        }
        let parent = if rng.bool() { nearest } else { rng.usize(..tree.nodes.len()) };
        let length = model.manoeuvre_length() * (0.02 + rng.f64().powi(2));
        let turns = [-1.0, 0.0, 1.0, 2.0 * rng.f64() - 1.0].map(|share| share * length / model.radius);
        let moves = Vec::from_iter(model.primitives(length, turns.into_iter(), TAU / 4.0 * rng.f64()));
        let part = moves[rng.usize(..moves.len())];
        let Some((probe, penalty)) = model.roll_out(tree.nodes[parent].state.probe, [part]) else {
            return Ok(None);
        };
        let state =
            State { probe, speed: 0.0, path: DubinsPath([part, Primitive::default(), Primitive::default()]) };
        let time = drive(model, &[part], 0.0, 0.0).map_or(0.0, |(time, _)| time) + seconds(model, penalty);
        tree.add(probe.pose.point, state, Some(parent), time).map(Some)
    }

    fn graft(
        &self,
        [ours, theirs]: &mut [Tree<State>; 2],
        [mut last, rest]: [usize; 2],
    ) -> Result<usize, Failure> {
        for node in theirs.ancestry(rest).map(|node| &theirs.nodes[node]) {
            let Some(parent) = node.parent.map(|parent| &theirs.nodes[parent]) else { break };
            let back = reversed(parent.state.probe.pose, &node.state.path.0).1;
            let state = State { path: DubinsPath([back[0], back[1], back[2]]), ..parent.state };
            last = ours.add(parent.point, state, Some(last), node.cost - parent.cost)?;
        }
        Ok(last)
    }

    /// Lowers the time of the node that has `arrived` at `goal`, over `search.iterations`.
    fn improve(&mut self, tree: &mut Tree<State>, arrived: usize, goal: Target) -> Result<(), Failure> {
        let (model, robot) = (self.model, &self.model.config.robot);
        for iteration in 0..model.config.search.iterations as usize {
            if iteration % CHECK_EVERY == 0 {
                self.budget.check()?;
            }
            let (best, line) = (tree.nodes[arrived].cost, Polyline::new(tree.line_to(arrived)));
            let (ends, longest) = ([line.points[0], goal.point], model.map.cells(best * robot.max_speed));
            let Some(point) =
                self.sampler.informed(|| line.clone(), ends, longest.min(1.5 * line.length() + model.radius))
            else {
                continue;
            };
            let rng = &mut self.sampler.rng;
            let speed = if rng.f64() < AT_REST { 0.0 } else { robot.max_speed * (0.2 + rng.f64()).min(1.0) };
            let speed = if robot.allow_reverse && rng.f64() < AT_REST { -speed } else { speed };
            let near: Vec<_> = tree.near(point).take(NEIGHBOURS).collect();
            let most = best - seconds(model, point.distance(goal.point));
            let Some(new) =
                attach(model, tree, &near, Target { point, heading: None, speed, is_exact: false }, most)?
            else {
                continue;
            };
            // The next nodes of the best path may lie far off, where it is straight.
            let ahead =
                tree.ancestry(arrived).take_while(|&node| tree.nodes[node].cost > tree.nodes[new].cost);
            let ahead = Vec::from_iter(ahead).into_iter().rev().take(AHEAD);
            for node in near.into_iter().chain(ahead) {
                let target = if node == arrived { goal } else { Target::of(&tree.nodes[node].state) };
                let bound = tree.nodes[node].cost - tree.nodes[new].cost - LEAST_SAVING;
                if let Some((state, time)) = steer(model, &tree.nodes[new].state, target, bound) {
                    tree.nodes[node].state.path = state.path;
                    tree.rewire(node, new, tree.nodes[new].cost + time);
                }
            }
        }
        Ok(())
    }
}

/// Adds a state at `target`, from the first of the nearest nodes that has a branch there.
fn reach(model: &MotionModel, tree: &mut Tree<State>, target: Target) -> Result<Option<usize>, Failure> {
    let mut near = tree.near(target.point).take(FIRST_NEIGHBOURS);
    let found =
        near.find_map(|node| Some((node, steer(model, &tree.nodes[node].state, target, f64::INFINITY)?)));
    drop(near);
    found.map(|(parent, (state, time))| tree.add(target.point, state, Some(parent), time)).transpose()
}

/// Adds a state at `target` from whichever of the nodes `near`, and of their parents, gets there soonest and before `most`.
fn attach(
    model: &MotionModel,
    tree: &mut Tree<State>,
    near: &[usize],
    target: Target,
    mut most: f64,
) -> Result<Option<usize>, Failure> {
    let at_least =
        |node: usize| tree.nodes[node].cost + seconds(model, (target.point - tree.nodes[node].point).norm());
    let mut candidates = Vec::from_iter(near.iter().flat_map(|&node| tree.ancestry(node).take(2)));
    candidates.sort_by(|&a, &b| at_least(a).total_cmp(&at_least(b)));
    candidates.dedup();
    let mut best = None;
    for node in candidates {
        if let Some((state, time)) =
            steer(model, &tree.nodes[node].state, target, most - tree.nodes[node].cost)
        {
            (best, most) = (Some((node, state, time)), tree.nodes[node].cost + time);
        }
    }
    best.map(|(parent, state, time)| tree.add(target.point, state, Some(parent), time)).transpose()
}
