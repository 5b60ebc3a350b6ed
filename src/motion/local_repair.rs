//! Local repair: a manoeuvre past an infeasible segment, searched from both ends.
//!
//! A tight place is far easier to leave than to hit, and the end that is trapped runs out of nodes
//! first, so an impossible request is refused without a search of the whole map. Before that, the
//! trapped end is searched again in ever finer steps, so that the room decides and not the step size.

use super::end_pose::EndPose;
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

/// The end from which no way leads on.
#[derive(Clone, Copy, PartialEq)]
pub enum Trapped {
    Sources,
    Targets,
}

pub fn repair(
    model: &MotionModel,
    sources: &[EndPose],
    targets: &[EndPose],
    infeasible: GridPoint,
    coarsest: i8,
    budget: &Budget,
) -> Result<Result<Manoeuvre, Trapped>, Failure> {
    let mut finest = [0, 0];
    loop {
        let mut searches = [
            HybridAStar::new(*model, sources, targets, infeasible, finest[0]..=coarsest),
            HybridAStar::new(model.time_reversed(), targets, sources, infeasible, finest[1]..=coarsest),
        ];
        let trapped = match search(model, &mut searches, budget)? {
            Err(trapped) => trapped,
            Ok(best) => {
                let ends =
                    [&sources[best.source], &targets[best.target]].map(|end| model.motion(end.is_passed));
                return Ok(Ok(Manoeuvre {
                    primitives: shorten(model, best.start, &best.primitives, ends),
                    ..best
                }));
            }
        };
        let side = usize::from(trapped == Trapped::Targets);
        if finest[side] == -MOST_HALVINGS || searches[side].size() > MOST_NODES_TO_REFINE {
            return Ok(Err(trapped));
        }
        finest[side] -= 1;
    }
}

/// Expands both searches in turn.
fn search(
    model: &MotionModel,
    [forward, backward]: &mut [HybridAStar; 2],
    budget: &Budget,
) -> Result<Result<Manoeuvre, Trapped>, Failure> {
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
    Ok(found.min_by(|a, b| a.cost.total_cmp(&b.cost)).ok_or(trapped))
}

fn reversed(Manoeuvre { source, start, primitives, target, cost }: Manoeuvre) -> Manoeuvre {
    let start = primitives.iter().fold(start, |pose, next| next.after(pose));
    let primitives = primitives.iter().rev().map(|primitive| primitive.reversed()).collect();
    Manoeuvre { source: target, start, primitives, target: source, cost }
}
