//! The ways onto the network from a start, and off it to a goal.

use ordered_float::OrderedFloat;

use super::routing::{EntryPoint, RoutingGraph};
use crate::geometry::{GridPoint, Segment};

/// This many of the nearest edges are tried.
const TRIED: usize = 24;

/// An entry point on each of the open edges near `point`, nearest first.
pub fn near(graph: &RoutingGraph, point: GridPoint) -> impl Iterator<Item = EntryPoint> + Clone {
    let gap = |link: usize| {
        let (a, b) = graph.ends(link);
        OrderedFloat(Segment::new(a, b).distance_squared(point))
    };
    let open = (0..graph.links.len()).filter(|&link| graph.links[link].cost.is_finite());
    let mut nearest: Vec<_> = open.map(|link| (gap(link), link)).collect();
    if nearest.len() > TRIED {
        nearest.select_nth_unstable(TRIED);
        nearest.truncate(TRIED);
    }
    nearest.sort_unstable();
    nearest.into_iter().map(move |(_, link)| foot(link, &graph.links[link].line, point))
}

/// The entry point at the point of `line` that is nearest to `point`.
pub fn foot(link: usize, line: &[GridPoint], point: GridPoint) -> EntryPoint {
    let (mut foot, mut along, mut length) = (line[0], 0.0, 0.0);
    for pair in line.windows(2) {
        let nearest = Segment::new(pair[0], pair[1]).nearest(point);
        if nearest.distance_squared(point) < foot.distance_squared(point) {
            (foot, along) = (nearest, length + pair[0].distance(nearest));
        }
        length += pair[0].distance(pair[1]);
    }
    EntryPoint { link, point: foot, share: (along / length.max(1e-9)).min(1.0), cost: 0.0 }
}
