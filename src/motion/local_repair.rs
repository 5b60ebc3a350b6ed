//! Local repair: a manoeuvre past an infeasible segment, searched from both ends.
//!
//! A tight place is far easier to leave than to hit, and the end that is trapped runs out of nodes
//! first, so an impossible request is refused without a search of the whole map. Before that, the
//! trapped end is searched again in ever finer steps, so that the room decides and not the step size.
//! A search that is stuck at a passage begins again with a heuristic that leads round it, if there is such a way.

use super::end_pose::EndPose;
use super::heuristic::Heuristic;
use super::hybrid_a_star::{HybridAStar, Manoeuvre};
use super::motion_model::MotionModel;
use super::refine::shorten;
use crate::geometry::GridPoint;
use crate::model::{Budget, Failure};

/// The most nodes of both searches together: about 500 MB.
const MAX_NODES: usize = 4_000_000;
/// Once a manoeuvre is found, each search gets this many more expansions to find a cheaper one, times the
/// square of the manoeuvre lengths by which it costs more than expected.
const EXTRA_EXPANSIONS: f64 = 20.0;
const MOST_EXTRA_EXPANSIONS: f64 = 1500.0;
/// The steps at a trapped end are halved up to this many times, while its search has under this many nodes.
const MOST_HALVINGS: i8 = 4;
const MOST_NODES_TO_REFINE: usize = 40_000;
/// At most this many passages are taken to be shut.
const MOST_SHUT: usize = 8;

/// The end from which no way leads on.
#[derive(Clone, Copy, PartialEq)]
pub enum Trapped {
    Sources,
    Targets,
}

enum Outcome {
    Found(Manoeuvre),
    Trapped(Trapped),
    Shut(GridPoint),
}

pub fn repair(
    model: &MotionModel,
    sources: &[EndPose],
    targets: &[EndPose],
    infeasible: GridPoint,
    coarsest: i8,
    budget: &Budget,
) -> Result<Result<Manoeuvre, Trapped>, Failure> {
    let (mut finest, mut shut) = ([0, 0], Vec::new());
    loop {
        let mut searches = [
            HybridAStar::new(*model, sources, targets, infeasible, &shut, finest[0]..=coarsest),
            HybridAStar::new(
                model.time_reversed(),
                targets,
                sources,
                infeasible,
                &shut,
                finest[1]..=coarsest,
            ),
        ];
        let has_way_round = |at: GridPoint| {
            let mut round = Heuristic::new(model, targets, infeasible, &[&shut[..], &[at]].concat());
            shut.len() < MOST_SHUT && sources.iter().rev().any(|from| round.has_open_way(from.incentre))
        };
        match search(model, &mut searches, has_way_round, budget)? {
            Outcome::Found(best) => {
                let ends =
                    [&sources[best.source], &targets[best.target]].map(|end| model.motion(end.is_passed));
                let primitives = shorten(model, best.start, &best.primitives, ends);
                return Ok(Ok(Manoeuvre { primitives, ..best }));
            }
            Outcome::Trapped(trapped) => {
                let side = usize::from(trapped == Trapped::Targets);
                if finest[side] == -MOST_HALVINGS || searches[side].size() > MOST_NODES_TO_REFINE {
                    return Ok(Err(trapped));
                }
                finest[side] -= 1;
            }
            Outcome::Shut(at) => shut.push(at),
        }
    }
}

/// Expands both searches in turn.
fn search(
    model: &MotionModel,
    [forward, backward]: &mut [HybridAStar; 2],
    has_way_round: impl Fn(GridPoint) -> bool,
    budget: &Budget,
) -> Result<Outcome, Failure> {
    let bound = |forward: &HybridAStar, backward: &HybridAStar| {
        forward.best.iter().chain(&backward.best).map(|found| found.cost).fold(f64::INFINITY, f64::min)
    };
    let (mut extra, mut trapped) = (0.0, Trapped::Sources);
    for round in 0_usize.. {
        if round.is_multiple_of(64) {
            budget.check()?;
        }
        if forward.size() + backward.size() > MAX_NODES {
            return Err(Failure::SearchTooLarge { limit: MAX_NODES });
        }
        let excess = (bound(forward, backward) - forward.expected) / model.manoeuvre_length();
        if let Some(at) = forward.stuck_at().filter(|&at| !excess.is_finite() && has_way_round(at)) {
            return Ok(Outcome::Shut(at));
        }
        extra += f64::from(excess.is_finite());
        let is_enough = extra > (EXTRA_EXPANSIONS * excess.max(1.0).powi(2)).min(MOST_EXTRA_EXPANSIONS);
        if is_enough || forward.expand_next(bound(forward, backward)).is_none() {
            break;
        }
        if backward.expand_next(bound(forward, backward)).is_none() {
            trapped = Trapped::Targets;
            break;
        }
    }
    let found = forward.best.take().into_iter().chain(backward.best.take().map(reversed));
    Ok(found.min_by(|a, b| a.cost.total_cmp(&b.cost)).map_or(Outcome::Trapped(trapped), Outcome::Found))
}

fn reversed(Manoeuvre { source, start, primitives, target, cost }: Manoeuvre) -> Manoeuvre {
    let start = primitives.iter().fold(start, |pose, next| next.after(pose));
    let primitives = primitives.iter().rev().map(|primitive| primitive.reversed()).collect();
    Manoeuvre { source: target, start, primitives, target: source, cost }
}
