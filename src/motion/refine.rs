//! From a search's primitives to poses: shortened, eased so that steering never jumps, and evenly spaced.

use super::dubins::DubinsPath;
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use crate::geometry::{GridPose, Vector};
use crate::map::PoseProbe;

/// Shortcuts are tried with arcs of these many times the tightest.
const RADII: [f64; 3] = [4.0, 2.0, 1.0];
/// In place of a turn on the spot this tighter arc is tried too, which spares the stop.
const TIGHT_RADIUS: f64 = 0.4;
/// A shortcut replaces at most this many primitives.
const LONGEST_SHORTCUT: usize = 64;
/// A step's chord strays at most this many metres from its arc.
const CHORD_ERROR: f64 = 6e-4;
/// A step turns at most this many radians.
const CHORD_TURN: f64 = 0.1;
/// A turn on the spot is cut into parts of at most this many radians, so that its side is never in doubt.
const SPIN_PART: f64 = 2.8;
/// A change of steering is spread over the widest of these that is safe, in radii to either side.
const EASINGS: [f64; 2] = [0.4, 0.15];

/// `primitives`, with a Dubins path in place of every run that costs more. `ends` are the motions before
/// and after them.
pub fn shorten(
    model: &MotionModel,
    start: GridPose,
    primitives: &[Primitive],
    ends: [Primitive; 2],
) -> Vec<Primitive> {
    let once = shorten_onwards(model, start, primitives, ends);
    // Greedy shortcuts leave kinks where they meet, which a pass from the other end cuts across.
    let halves = once.iter().flat_map(|&whole| {
        let count = if whole.length.abs() > model.radius / 2.0 { 2 } else { 1 };
        std::iter::repeat_n(whole.part(1.0 / count as f64), count)
    });
    let (end, back) = reversed(start, &Vec::from_iter(halves));
    let ends = [ends[1].reversed(), ends[0].reversed()];
    reversed(end, &shorten_onwards(&model.time_reversed(), end, &back, ends)).1
}

/// Where `primitives` end, and those that lead back from there.
pub fn reversed(start: GridPose, primitives: &[Primitive]) -> (GridPose, Vec<Primitive>) {
    let end = primitives.iter().fold(start, |pose, next| next.after(pose));
    (end, primitives.iter().rev().map(|primitive| primitive.reversed()).collect())
}

fn shorten_onwards(
    model: &MotionModel,
    start: GridPose,
    primitives: &[Primitive],
    ends: [Primitive; 2],
) -> Vec<Primitive> {
    // Each pose on the way, and the cost up to it.
    let (mut probes, mut costs, [before, after]) = (vec![model.probe(start)], vec![0.0], ends);
    for (index, (&next, &last)) in primitives.iter().zip([before].iter().chain(primitives)).enumerate() {
        let Some((to, penalty)) = model.roll_out(probes[index], [next]) else { return primitives.to_vec() };
        probes.push(to);
        costs.push(costs[index] + model.cost(last, next) + penalty);
    }
    let (mut shortened, mut first) = (Vec::new(), 0);
    while first < primitives.len() {
        let (last, longest) =
            (shortened.last().copied().unwrap_or(before), (primitives.len() - first).min(LONGEST_SHORTCUT));
        let spans = std::iter::successors(Some(longest), |span| Some(span * 2 / 3));
        let shortcut = spans.take_while(|&span| span > 1).find_map(|span| {
            let (end, next) = (first + span, primitives.get(first + span).copied().unwrap_or(after));
            let cost = costs[end] - costs[first] + model.transition_cost(primitives[end - 1], next);
            let tight = primitives[first..end].iter().any(|part| part.is_spin()).then_some(TIGHT_RADIUS);
            let radii = RADII.into_iter().chain(tight);
            Some((end, cheapest_shortcut(model, probes[first], probes[end].pose, [last, next], radii, cost)?))
        });
        match shortcut {
            Some((_, path)) => shortened.extend(path.primitives()),
            None => shortened.push(primitives[first]),
        }
        first = shortcut.map_or(first + 1, |(end, _)| end);
    }
    shortened
}

fn cheapest_shortcut(
    model: &MotionModel,
    from: PoseProbe,
    to: GridPose,
    [last, next]: [Primitive; 2],
    radii: impl Iterator<Item = f64>,
    mut bound: f64,
) -> Option<DubinsPath> {
    let mut best = None;
    for radius in radii.map(|times| times * model.radius) {
        let paths = model.connections(from.pose, to.point, Some(to.heading), radius);
        let priced = paths.map(|path| (model.dubins_cost(last, path, next), path));
        if let Some((cost, path)) = priced.min_by(|(a, _), (b, _)| a.total_cmp(b))
            && cost < bound
            && !model.is_plainly_blocked(from.pose, path.primitives())
            && let Some((_, penalty)) = model.roll_out(from, path.primitives())
            && cost + penalty < bound
        {
            (bound, best) = (cost + penalty, Some(path));
        }
    }
    best
}

/// `start` and the poses along `primitives`, with one at every stop.
pub fn sample(model: &MotionModel, start: GridPose, primitives: &[Primitive]) -> Vec<GridPose> {
    let mut poses = vec![start];
    for run in primitives.chunk_by(|last, next| last.runs_into(*next)) {
        let from = poses[poses.len() - 1];
        if run[0].is_spin() {
            poses.extend(spin(from, run.iter().map(|part| part.turn).sum()));
        } else {
            let (even, step) = evenly(model, from, run);
            let widths = EASINGS.iter().map(|radii| (radii * model.radius / step.abs()) as usize);
            let mut choices = widths.filter_map(|width| eased(&even, step, width)).chain([even.clone()]);
            if let Some(safe) =
                choices.find(|choice| model.feasibility(choice).all(|is_feasible| is_feasible))
            {
                poses.extend(&safe[1..]);
                continue;
            }
            // A step across a change of steering strays from the arcs, and here that is not safe.
            for &part in run {
                poses.extend(along(model, poses[poses.len() - 1], part));
            }
        }
    }
    poses
}

/// The poses after `from` of one primitive.
pub fn along(model: &MotionModel, from: GridPose, primitive: Primitive) -> Vec<GridPose> {
    if primitive.is_spin() {
        spin(from, primitive.turn).collect()
    } else {
        evenly(model, from, &[primitive]).0.split_off(1)
    }
}

/// The poses after `from` of a turn on the spot.
pub fn spin(from: GridPose, turn: f64) -> impl Iterator<Item = GridPose> {
    let parts = ((turn.abs() - 1e-9) / SPIN_PART).ceil();
    (1..=parts as u32)
        .map(move |part| GridPose { heading: from.heading + turn * f64::from(part) / parts, ..from })
}

/// Evenly spaced poses along a run that has no stop, both ends included, and their signed spacing.
fn evenly(model: &MotionModel, mut from: GridPose, run: &[Primitive]) -> (Vec<GridPose>, f64) {
    let map = model.map;
    let tightest = run.iter().map(|part| (part.length / part.turn).abs()).fold(f64::INFINITY, f64::min);
    // A little under the spacing, since easing stretches a step by a hair.
    let longest = (0.98 * map.cells(model.config.spacing()))
        .min((8.0 * map.cells(CHORD_ERROR) * tightest).sqrt())
        .min(CHORD_TURN * tightest);
    let length: f64 = run.iter().map(|part| part.length.abs()).sum();
    let count = (length / longest).ceil().max(1.0);
    let (step, mut poses, mut passed) = (length / count, Vec::new(), 0.0);
    for part in run {
        while (poses.len() as f64) < count && step * poses.len() as f64 <= passed + part.length.abs() {
            poses.push(part.part((step * poses.len() as f64 - passed) / part.length.abs()).after(from));
        }
        (from, passed) = (part.after(from), passed + part.length.abs());
    }
    poses.push(from);
    (poses, step.copysign(run[0].length))
}

/// The same run with its headings averaged over `width` steps to either side.
///
/// An average of curvatures is no sharper than the sharpest. It moves the far end by a few millimetres,
/// which are taken back along the whole run.
fn eased(exact: &[GridPose], step: f64, width: usize) -> Option<Vec<GridPose>> {
    let last = exact.len() - 1;
    let (width, end) = (Some(width.min(last / 2) as isize).filter(|&width| width > 1)?, last as isize);
    // Mirrored about each end, so that the ends keep their headings.
    let heading = |index: isize| match index {
        ..0 => 2.0 * exact[0].heading - exact[-index as usize].heading,
        _ if index > end => 2.0 * exact[last].heading - exact[(2 * end - index) as usize].heading,
        _ => exact[index as usize].heading,
    };
    let mut poses = vec![exact[0]];
    for index in 1..=end {
        let weighted = (-width..=width).map(|offset| (width - offset.abs()) as f64 * heading(index + offset));
        let from = poses[poses.len() - 1];
        let turn = weighted.sum::<f64>() / (width * width) as f64 - from.heading;
        poses.push(Primitive { length: step, turn }.after(from));
    }
    let miss: Vector = exact[last].point - poses[last].point;
    for (index, pose) in poses.iter_mut().enumerate() {
        let share = index as f64 / last as f64;
        pose.point += miss * share * share * (3.0 - 2.0 * share);
        pose.heading += pose.facing().perp(&miss) * 6.0 * share * (1.0 - share) / (step * last as f64);
    }
    poses[last] = exact[last];
    Some(poses)
}
