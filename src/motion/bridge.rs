//! A way from one set of ports to another, searched from both ends.
//!
//! A tight place is far easier to leave than to hit, and the end that is trapped runs out of moves
//! first, so an impossible request is refused without a search of the whole map.

use super::driver::Driver;
use super::hybrid::{Hybrid, Way};
use super::moves::Move;
use super::polish::shorten;
use super::port::Port;
use crate::geometry::GridPoint;
use crate::model::{Budget, Failure};

/// The most nodes of both searches together: about 500 MB.
const MAX_NODES: usize = 4_000_000;
/// After the first way is found, each search gets this many more turns to find a cheaper one, times the
/// square of the leads by which it is dearer than expected, and at most that many.
const AFTERTHOUGHT: (f64, f64) = (20.0, 1500.0);

/// The end from which no way leads on.
#[derive(Clone, Copy, PartialEq)]
pub enum Trapped {
    Sources,
    Targets,
}

pub fn bridge(
    driver: &Driver,
    sources: &[Port],
    targets: &[Port],
    trouble: GridPoint,
    coarsest: u8,
    budget: &Budget,
) -> Result<Result<Way, Trapped>, Failure> {
    let mut forward = Hybrid::new(*driver, sources, targets, trouble, coarsest);
    let mut backward = Hybrid::new(Driver { sense: -1.0, ..*driver }, targets, sources, trouble, coarsest);
    let (mut afterthought, mut trapped) = (0.0, Trapped::Sources);
    for turn in 0_usize.. {
        if turn.is_multiple_of(64) {
            budget.check()?;
        }
        if forward.size() + backward.size() > MAX_NODES {
            return Err(Failure::SearchTooLarge { limit: MAX_NODES });
        }
        let bound = |forward: &Hybrid, backward: &Hybrid| {
            forward.best.iter().chain(&backward.best).map(|way| way.cost).fold(f64::INFINITY, f64::min)
        };
        let excess = (bound(&forward, &backward) - forward.expected) / driver.lead();
        afterthought += f64::from(excess.is_finite());
        let is_enough = afterthought > (AFTERTHOUGHT.0 * excess.max(1.0).powi(2)).min(AFTERTHOUGHT.1);
        if is_enough || forward.advance(bound(&forward, &backward)).is_none() {
            break;
        }
        if backward.advance(bound(&forward, &backward)).is_none() {
            trapped = Trapped::Targets;
            break;
        }
    }
    let ways = forward.best.into_iter().chain(backward.best.map(reversed));
    Ok(ways.min_by(|a, b| a.cost.total_cmp(&b.cost)).ok_or(trapped).map(|mut way| {
        let ends = [&sources[way.from], &targets[way.to]].map(|port| port.motion(driver));
        way.moves = shorten(driver, way.start, &way.moves, ends);
        way
    }))
}

fn reversed(way: Way) -> Way {
    let start = way.moves.iter().fold(way.start, |pose, next| next.after(pose));
    let moves = way.moves.into_iter().rev().map(Move::undone).collect();
    Way { from: way.to, start, moves, to: way.from, cost: way.cost }
}
