//! From a search's moves to poses: shortened, eased so that steering never jumps, and evenly spaced.

use super::driver::{Driver, Spot};
use super::moves::{Link, Move};
use crate::geometry::{GridPose, Vector};

/// Shortcuts are tried with arcs of these many times the tightest.
const RADII: [f64; 3] = [4.0, 2.0, 1.0];
/// A step's chord strays at most this many metres from its arc, and turns at most this many radians.
const CHORD: (f64, f64) = (6e-4, 0.1);
/// A turn on the spot is cut into parts of at most this many radians, so that its side is never in doubt.
const SPIN_PART: f64 = 2.8;
/// A change of steering is spread over the widest of these that is safe, in radii to either side.
const EASINGS: [f64; 2] = [0.4, 0.15];

/// `moves` with every run of them that one cheaper link can replace replaced. `ends` are the motions
/// before and after them.
pub fn shorten(driver: &Driver, start: GridPose, moves: &[Move], ends: [Move; 2]) -> Vec<Move> {
    // Each pose on the way, and the cost up to it.
    let mut stops = vec![(driver.spot(start), 0.0)];
    for (&next, &last) in moves.iter().zip([ends[0]].iter().chain(moves)) {
        let (from, cost) = stops[stops.len() - 1];
        let Some((to, surcharge)) = driver.drive(from, [next]) else { return moves.to_vec() };
        stops.push((to, cost + driver.effort(last, next) + surcharge));
    }
    let (mut shortened, mut first) = (Vec::new(), 0);
    while first < moves.len() {
        let last = shortened.last().copied().unwrap_or(ends[0]);
        let spans = std::iter::successors(Some((moves.len() - first).min(64)), |span| Some(span * 2 / 3));
        let shortcut = spans.take_while(|&span| span > 1).find_map(|span| {
            let (end, next) = (first + span, moves.get(first + span).copied().unwrap_or(ends[1]));
            let cost = stops[end].1 - stops[first].1 + driver.change(moves[end - 1], next);
            Some((end, cheapest_link(driver, stops[first].0, stops[end].0.pose, [last, next], cost)?))
        });
        match shortcut {
            Some((_, link)) => shortened.extend(link.moves()),
            None => shortened.push(moves[first]),
        }
        first = shortcut.map_or(first + 1, |(end, _)| end);
    }
    shortened
}

fn cheapest_link(
    driver: &Driver,
    from: Spot,
    to: GridPose,
    [last, next]: [Move; 2],
    mut bound: f64,
) -> Option<Link> {
    let mut best = None;
    for radius in RADII.map(|times| times * driver.radius) {
        let links = driver.links(from.pose, (to.point, Some(to.heading)), radius);
        let priced = links.map(|link| (driver.efforts(last, link.moves(), next), link));
        if let Some((effort, link)) = priced.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|link| link.0 < bound)
            && let Some((_, surcharge)) = driver.drive(from, link.moves())
            && effort + surcharge < bound
        {
            (bound, best) = (effort + surcharge, Some(link));
        }
    }
    best
}

/// `start` and the poses along `moves`, with one at every stop.
pub fn sample(driver: &Driver, start: GridPose, moves: &[Move]) -> Vec<GridPose> {
    let mut poses = vec![start];
    for run in moves.chunk_by(|last, next| last.runs_into(*next)) {
        let from = poses[poses.len() - 1];
        if run[0].is_spin() {
            poses.extend(spin(from, run.iter().map(|part| part.turn).sum()));
        } else {
            let (even, step) = evenly(driver, from, run);
            let widths = EASINGS.iter().map(|radii| (radii * driver.radius / step.abs()) as usize);
            let mut choices = widths.filter_map(|width| eased(&even, step, width)).chain([even.clone()]);
            if let Some(safe) = choices.find(|choice| driver.judge(choice).all(|is_sound| is_sound)) {
                poses.extend(&safe[1..]);
                continue;
            }
            // A step across a change of steering strays from the moves, and here there is no room for that.
            for &part in run {
                poses.extend(evenly(driver, poses[poses.len() - 1], &[part]).0.into_iter().skip(1));
            }
        }
    }
    poses
}

/// The poses after `from` of a turn on the spot.
pub fn spin(from: GridPose, turn: f64) -> impl Iterator<Item = GridPose> {
    let parts = ((turn.abs() - 1e-9) / SPIN_PART).ceil();
    (1..=parts as u32)
        .map(move |part| GridPose { heading: from.heading + turn * f64::from(part) / parts, ..from })
}

/// Evenly spaced poses along a run that has no stop, both ends included, and their signed spacing.
fn evenly(driver: &Driver, mut from: GridPose, run: &[Move]) -> (Vec<GridPose>, f64) {
    let map = driver.map;
    let tightest = run.iter().map(|part| (part.length / part.turn).abs()).fold(f64::INFINITY, f64::min);
    // A little under the spacing, since easing stretches a step by a hair.
    let longest = (0.98 * map.cells(driver.config.spacing()))
        .min((8.0 * map.cells(CHORD.0) * tightest).sqrt())
        .min(CHORD.1 * tightest);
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
        poses.push(
            Move { length: step, turn: weighted.sum::<f64>() / (width * width) as f64 - from.heading }
                .after(from),
        );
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
