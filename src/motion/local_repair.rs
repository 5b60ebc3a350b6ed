//! Local repair: a manoeuvre past an infeasible segment, searched from both ends.
//!
//! A tight place is far easier to leave than to hit, so each search works its way out of its own end, and they
//! meet where there is room. The end that is trapped runs out of nodes first, so an impossible request is
//! refused without a search of the whole map. If the passage at which they are stuck has a way round, a second
//! pair of searches heads for that, and the pairs take turns.

use super::end_pose::EndPose;
use super::heuristic::Heuristic;
use super::hybrid_a_star::{HybridAStar, Manoeuvre};
use super::motion_model::MotionModel;
use super::refine::{self, shorten};
use crate::geometry::GridPoint;
use crate::model::{Budget, Failure};

/// The most nodes of a pair of searches: about 500 MB.
const MAX_NODES: usize = 4_000_000;
/// Once a manoeuvre is found, a pair gets this many more expansions to find a cheaper one, times the
/// square of the manoeuvre lengths by which it costs more than expected.
const EXTRA_EXPANSIONS: f64 = 40.0;
const MOST_EXTRA_EXPANSIONS: usize = 600;
/// A pair's turn lasts this many expansions.
const TURN: usize = 2000;
/// The budget is checked once in this many expansions.
const CHECK_EVERY: usize = 64;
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
    Stuck(GridPoint),
    Undecided,
}

pub fn repair(
    model: &MotionModel,
    sources: &[EndPose],
    targets: &[EndPose],
    infeasible: GridPoint,
    coarsest: i8,
    budget: &Budget,
) -> Result<Result<Manoeuvre, Trapped>, Failure> {
    let towards = |ends, shut: &[GridPoint]| Heuristic::new(model, ends, infeasible, shut);
    let pair = |to_targets, shut: &[GridPoint]| Pair {
        forward: HybridAStar::new(*model, sources, targets, to_targets, coarsest),
        backward: HybridAStar::new(model.time_reversed(), targets, sources, towards(sources, shut), coarsest),
    };
    let (mut direct, mut detour, mut shut) = (pair(towards(targets, &[]), &[]), None, Vec::new());
    let mut is_detours_turn = false;
    loop {
        let searches = detour.as_mut().filter(|_| is_detours_turn).unwrap_or(&mut direct);
        match searches.take_turn(model, budget)? {
            Outcome::Found(best) => {
                let ends =
                    [&sources[best.source], &targets[best.target]].map(|end| model.motion(end.is_passed));
                let primitives = shorten(model, best.start, &best.primitives, ends);
                return Ok(Ok(Manoeuvre { primitives, ..best }));
            }
            Outcome::Trapped(_) if is_detours_turn => (detour, is_detours_turn) = (None, false),
            Outcome::Trapped(trapped) => return Ok(Err(trapped)),
            Outcome::Stuck(at) => {
                let is_new = shut.iter().all(|&known| at.distance(known) > model.manoeuvre_length());
                if is_new && shut.len() < MOST_SHUT {
                    let mut round = towards(targets, &[&shut[..], &[at]].concat());
                    if sources.iter().rev().any(|from| round.has_open_way(from.incentre)) {
                        shut.push(at);
                        (detour, is_detours_turn) = (Some(pair(round, &shut)), true);
                    }
                }
            }
            Outcome::Undecided => is_detours_turn = detour.is_some() && !is_detours_turn,
        }
    }
}

/// A search from each end.
struct Pair<'a> {
    forward: HybridAStar<'a>,
    backward: HybridAStar<'a>,
}

impl Pair<'_> {
    fn take_turn(&mut self, model: &MotionModel, budget: &Budget) -> Result<Outcome, Failure> {
        for round in 0..TURN {
            self.check_limits(round, budget)?;
            let trapped = self.expand_next(round).err();
            if self.least_cost().is_finite() {
                self.improve(model, budget)?;
            }
            if let Some(found) = self.take_best() {
                return Ok(Outcome::Found(found));
            } else if let Some(trapped) = trapped {
                return Ok(Outcome::Trapped(trapped));
            } else if let Some(at) = self.forward.stuck_at() {
                return Ok(Outcome::Stuck(at));
            }
        }
        Ok(Outcome::Undecided)
    }

    /// Searches on for a cheaper manoeuvre, the longer the more the best one costs beyond what was expected.
    fn improve(&mut self, model: &MotionModel, budget: &Budget) -> Result<(), Failure> {
        for round in 0..MOST_EXTRA_EXPANSIONS {
            self.check_limits(round, budget)?;
            let excess = (self.least_cost() - self.forward.expected) / model.manoeuvre_length();
            if round as f64 > EXTRA_EXPANSIONS * excess.max(1.0).powi(2) || self.expand_next(round).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn check_limits(&self, round: usize, budget: &Budget) -> Result<(), Failure> {
        if self.forward.size() + self.backward.size() > MAX_NODES {
            return Err(Failure::SearchTooLarge { limit: MAX_NODES });
        }
        if round.is_multiple_of(CHECK_EVERY) { budget.check() } else { Ok(()) }
    }

    fn expand_next(&mut self, round: usize) -> Result<(), Trapped> {
        // The search that has covered less ground is the more likely to be shut in, so it gets the spare rounds.
        let is_forward = match round % 4 {
            0 => true,
            1 => false,
            _ => self.forward.spread() <= self.backward.spread(),
        };
        let bound = self.least_cost();
        if is_forward {
            self.forward.expand_next(&self.backward, bound).ok_or(Trapped::Sources)
        } else {
            self.backward.expand_next(&self.forward, bound).ok_or(Trapped::Targets)
        }
    }

    fn least_cost(&self) -> f64 {
        let found = self.forward.best.iter().chain(&self.backward.best);
        found.map(|found| found.cost).fold(f64::INFINITY, f64::min)
    }

    fn take_best(&mut self) -> Option<Manoeuvre> {
        let found = self.forward.best.take().into_iter().chain(self.backward.best.take().map(reversed));
        found.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

fn reversed(Manoeuvre { source, start, primitives, target, cost }: Manoeuvre) -> Manoeuvre {
    let (start, primitives) = refine::reversed(start, &primitives);
    Manoeuvre { source: target, start, primitives, target: source, cost }
}
