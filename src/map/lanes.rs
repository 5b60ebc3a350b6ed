//! The lanes that a user drew, and which of them each point belongs to.

use std::collections::HashSet;
use std::sync::Arc;

use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

use super::Frame;
use crate::geometry::{GridPoint, Point, Segment, Vector};

/// A point belongs to the nearest lane that it sees within this many metres.
const REACH: f64 = 5.0;
/// Lanes whose distances differ by less than this many metres are equally near.
const AS_NEAR: f64 = 0.05;
/// Of those, the nearest wins unless another's cosine is this much higher.
const AS_PARALLEL: f64 = 0.01;
/// A lane with an end this many cells away is on no map.
const FARTHEST: f64 = 1e7;

/// An edge's id and its ends.
pub type Lane = (u32, [Point; 2]);

/// Every edge that the user drew, since one that does not fit the robot still says which way is wrong.
#[derive(Clone, Debug, Default)]
pub struct Lanes {
    pub list: Arc<[Lane]>,
    index: Arc<RTree<GeomWithData<Line<[f64; 2]>, u32>>>,
    pub has_one_way: bool,
    resolution: f64,
}

impl Lanes {
    pub fn new(list: Arc<[Lane]>, frame: &Frame) -> Self {
        let on_grid = list.iter().map(|&(edge, ends)| (edge, ends.map(|end| frame.to_grid(end))));
        let lines: Vec<_> = on_grid
            .filter(|(_, [from, to])| from != to && from.coords.amax().max(to.coords.amax()) < FARTHEST)
            .map(|(edge, [from, to])| GeomWithData::new(Line::new([from.x, from.y], [to.x, to.y]), edge))
            .collect();
        let ends = |line: &Line<[f64; 2]>| [line.from, line.to].map(|end| end.map(f64::to_bits));
        let ways: HashSet<_> = lines.iter().map(|line| ends(line.geom())).collect();
        let has_one_way = ways.iter().any(|&[from, to]| !ways.contains(&[to, from]));
        Self { list, index: Arc::new(RTree::bulk_load(lines)), has_one_way, resolution: frame.resolution() }
    }

    /// The edge beside `point` that best suits `heading`, with the cosine between them.
    pub fn at(
        &self,
        point: GridPoint,
        heading: Vector,
        sees: impl Fn(GridPoint) -> bool,
    ) -> Option<(u32, f64)> {
        let (mut within, mut best) = (REACH / self.resolution, None::<(u32, f64, bool)>);
        for (lane, squared) in self.index.nearest_neighbor_iter_with_distance_2([point.x, point.y]) {
            if squared > within * within {
                break;
            }
            let [from, to] = [lane.geom().from, lane.geom().to].map(|[x, y]| GridPoint::new(x, y));
            let (share, cosine) =
                (Segment::new(from, to).project(point), (to - from).normalize().dot(&heading));
            if best.is_none_or(|best| cosine > best.1 + AS_PARALLEL) && sees(from.lerp(to, share)) {
                best = Some((lane.data, cosine, share > 0.0 && share < 1.0));
                within = within.min(squared.sqrt() + AS_NEAR / self.resolution);
            }
        }
        best.filter(|&(.., is_beside)| is_beside).map(|(edge, cosine, _)| (edge, cosine))
    }
}
