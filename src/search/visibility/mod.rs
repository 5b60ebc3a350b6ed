//! The shortest path of a disc: A* over tangents, which are found and checked only as the search gets to them.

mod corners;
mod tangents;
mod zone_corners;

use corners::Corner;
use rustc_hash::FxHashMap;
pub use tangents::TangentCache;
use tangents::{Disc, Pivot, Tangent};
use zone_corners::zone_corners;

use super::{FreeSpace, OpenList};
use crate::geometry::{GridPoint, without_repeats};
use crate::model::{Budget, Failure};

/// The budget is checked once in this many tangents.
const CHECK_EVERY: usize = 256;
/// About 1 GB.
const MOST_ARRIVALS: usize = 8_000_000;
/// Costs that differ by fewer cells are equal.
const ROUNDING: f64 = 1e-6;

/// The cheapest line between `ends` that keeps `radius`, with its cost, if that is at most `most`.
pub fn shortest_path(
    space: FreeSpace,
    radius: f64,
    cache: &mut TangentCache,
    ends @ [from, goal]: [GridPoint; 2],
    most: f64,
    budget: &Budget,
) -> Result<Option<(Vec<GridPoint>, f64)>, Failure> {
    let disc = Disc { obstacles: space.map.obstacles(), radius };
    let start = Arrival {
        tangent: Tangent { ends: [from; 2], onto: Pivot::free(from) },
        before: 0,
        cost: 0.0,
        is_checked: true,
    };
    let mut search = TangentSearch {
        space,
        disc,
        goal,
        most,
        free_points: zone_corners(space, ends, budget)?.into_iter().chain([goal]).collect(),
        arrivals: vec![start],
        open: OpenList::default(),
        at_corners: FxHashMap::default(),
        at_points: Vec::new(),
    };
    search.open.push(0.0, 0);
    for round in 0.. {
        let Some((_, index)) = search.open.pop() else { break };
        if round % CHECK_EVERY == 0 {
            budget.check()?;
        }
        if search.arrivals.len() > MOST_ARRIVALS {
            return Err(Failure::SearchTooLarge { limit: MOST_ARRIVALS });
        } else if search.is_outdone(&search.arrivals[index]) || !search.check(index) {
            continue;
        } else if search.arrivals[index].tangent.ends[1] == goal {
            return Ok(Some((search.line_to(index), search.arrivals[index].cost)));
        }
        search.expand(index, cache);
    }
    Ok(None)
}

/// A way to the end of a tangent.
#[derive(Clone, Copy)]
struct Arrival {
    tangent: Tangent,
    before: usize,
    /// Until it is checked, without what zones add to the tangent.
    cost: f64,
    is_checked: bool,
}

struct TangentSearch<'a> {
    space: FreeSpace<'a>,
    disc: Disc<'a>,
    goal: GridPoint,
    most: f64,
    /// The goal, and the corners of zones.
    free_points: Vec<GridPoint>,
    arrivals: Vec<Arrival>,
    open: OpenList<usize>,
    /// Those that have been expanded.
    at_corners: FxHashMap<Corner, Vec<usize>>,
    at_points: Vec<GridPoint>,
}

impl TangentSearch<'_> {
    /// Whether an earlier arrival gets to the same point more cheaply, by rolling either way round the corner.
    fn is_outdone(
        &self,
        &Arrival { tangent: Tangent { ends: [_, point], onto }, cost, .. }: &Arrival,
    ) -> bool {
        let Some(corner) = onto.corner else { return self.at_points.contains(&point) };
        self.at_corners.get(&corner).into_iter().flatten().map(|&index| &self.arrivals[index]).any(
            |earlier| {
                let Tangent { ends: [_, there], onto: its } = earlier.tangent;
                let rolling = self.disc.arc_length(onto, there, point);
                // At an equal cost it must be able to go on wherever this one can.
                let doubt = if its.side == onto.side && rolling >= 0.0 { -ROUNDING } else { ROUNDING };
                earlier.cost + rolling.abs() + doubt < cost && self.disc.arc(onto, there, point).is_some()
            },
        )
    }

    /// Whether the arrival is clear, respects the rules and is priced in full. If only its price was missing, it goes back on the list.
    fn check(&mut self, index: usize) -> bool {
        let Arrival { tangent: Tangent { ends: ends @ [from, to], .. }, before, cost, is_checked } =
            self.arrivals[index];
        let Tangent { ends: [_, rolled_from], onto: pivot } = self.arrivals[before].tangent;
        if is_checked {
            return true;
        } else if !(self.disc.is_clear(ends)
            && self.space.rules.allows(from, to)
            && self.disc.arc(pivot, rolled_from, from).is_some())
        {
            return false;
        }
        let extra = self.space.in_zones(from, to);
        if extra > 0.0 {
            self.offer(Arrival { cost: cost + extra, is_checked: true, ..self.arrivals[index] });
        }
        extra == 0.0
    }

    fn expand(&mut self, index: usize, cache: &mut TangentCache) {
        let (Arrival { tangent: Tangent { ends: [_, here], onto: pivot }, cost, .. }, disc) =
            (self.arrivals[index], self.disc);
        let from_point;
        let to_corners = match pivot.corner {
            Some(corner) => {
                self.at_corners.entry(corner).or_default().push(index);
                cache.leaving(disc, corner, pivot.side)
            }
            None => {
                self.at_points.push(here);
                from_point = disc.tangents([pivot]);
                &from_point[0]
            }
        };
        let to_points = Vec::from_iter(
            self.free_points.iter().filter_map(|&point| disc.tangent(pivot, Pivot::free(point))),
        );
        for &tangent @ Tangent { ends: [from, to], .. } in to_corners.iter().chain(&to_points) {
            if pivot.side * (here - pivot.centre).perp(&(from - pivot.centre))
                >= -ROUNDING * disc.radius.powi(2)
            {
                let cost = cost + disc.arc_length(pivot, here, from).abs() + from.distance(to);
                self.offer(Arrival { tangent, before: index, cost, is_checked: false });
            }
        }
    }

    fn offer(&mut self, arrival: Arrival) {
        let estimate = arrival.cost + arrival.tangent.ends[1].distance(self.goal);
        if estimate <= self.most && !self.is_outdone(&arrival) {
            self.open.push(estimate, self.arrivals.len());
            self.arrivals.push(arrival);
        }
    }

    fn line_to(&self, last: usize) -> Vec<GridPoint> {
        let back =
            std::iter::successors(Some(last), |&index| (index > 0).then(|| self.arrivals[index].before));
        let tangents = Vec::from_iter(back.map(|index| self.arrivals[index].tangent));
        // Each tangent lies on the line between the corners of its two arcs.
        let arcs = tangents.windows(2).rev().flat_map(|pair| {
            let (pivot, from, to) = (pair[1].onto, pair[1].ends[1], pair[0].ends[0]);
            self.disc.arc(pivot, from, to).filter(|corners| !corners.is_empty()).unwrap_or(vec![to])
        });
        without_repeats(arcs.chain([self.goal]).collect())
    }
}
