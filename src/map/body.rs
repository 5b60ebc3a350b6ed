//! The robot's body on the grid, and its distance from obstacles as it stands and as it moves.

use super::obstacles::{MOST_SHORTFALL, Obstacles};
use super::{Area, BitGrid, Cell, Frame, Probe};
use crate::geometry::{Aabb, GridPoint, GridPose, Point, Segment, Vector, polygon};
use crate::model::Footprint;

/// Exact distances are measured to parts of the outline of at most this many cells.
const LONGEST_PART: f64 = 4.0;
/// A bound on clearance may be this many cells short,
const LOOSENESS: f64 = 0.25;
/// or this share of the clearance.
const RELATIVE_LOOSENESS: f64 = 0.04;
/// A rough bound may be short by this share of the room that it shows to be spare.
const ROUGHNESS: f64 = 0.3;
/// Within this many cells of the clearance that is needed, clearance is measured exactly.
const NEAR: f64 = 0.3;
/// A motion is halved until no part of the body moves farther than this many metres.
pub const FINEST_SWEEP: f64 = 2e-4;

/// A pose, and a lower bound on the body's clearance there.
#[derive(Clone, Copy, Debug)]
pub struct PoseProbe {
    pub pose: GridPose,
    pub clearance: f64,
}

impl PoseProbe {
    pub fn new(pose: GridPose, measure: impl Fn(GridPose) -> f64) -> Self {
        Self { pose, clearance: measure(pose) }
    }
}

/// The clearance that a bound must settle, and the share of the room beyond it that may go unseen.
#[derive(Clone, Copy)]
struct Wanted {
    needed: f64,
    roughness: f64,
}

/// A polygon, or for a round robot its centre alone. Distances are in cells.
#[derive(Clone, Debug)]
pub struct Body {
    /// The outline in the base frame.
    corners: Vec<GridPoint>,
    /// 1 if it runs counter-clockwise, and otherwise -1.
    winding: f64,
    /// A circle that holds the outline.
    cover_centre: GridPoint,
    cover_radius: f64,
    incentre: GridPoint,
    inner_radius: f64,
    /// From the base to the farthest corner.
    pub reach: f64,
    finest: f64,
}

impl Body {
    pub fn new(frame: &Frame, footprint: Option<&Footprint>) -> Self {
        let to_cells = |point: &Point| GridPoint::from(**point * frame.resolution().recip());
        let corners: Vec<_> =
            footprint.map_or(&[Point::ORIGIN][..], Footprint::corners).iter().map(to_cells).collect();
        let farthest =
            |from: GridPoint| corners.iter().map(|corner| corner.distance(from)).fold(0.0, f64::max);
        let cover_centre = Aabb::bounding(&corners).centre();
        let twice_area: f64 = polygon::edges(&corners).map(|edge| edge.side(GridPoint::ORIGIN)).sum();
        Self {
            winding: twice_area.signum(),
            cover_centre,
            cover_radius: farthest(cover_centre),
            incentre: to_cells(&footprint.map(Footprint::incentre).unwrap_or_default()),
            inner_radius: footprint.map_or(0.0, Footprint::inner_radius) / frame.resolution(),
            reach: farthest(GridPoint::ORIGIN),
            finest: FINEST_SWEEP / frame.resolution(),
            corners,
        }
    }

    /// The centre of the body's inscribed circle, for which the map is inflated.
    pub fn incentre(&self, pose: GridPose) -> GridPoint {
        if self.incentre == GridPoint::ORIGIN { pose.point } else { pose.isometry() * self.incentre }
    }

    /// A lower bound on the outline's clearance. It is under `needed` only if the clearance is, and
    /// beyond `plenty` it may be loose.
    ///
    /// It misses an obstacle that is wholly inside, which no motion from a free pose can bring about.
    pub fn outline_clearance(&self, obstacles: &Obstacles, pose: GridPose, needed: f64, plenty: f64) -> f64 {
        self.outline_bound(obstacles, pose, Wanted { needed, roughness: 0.0 }, plenty)
    }

    /// The same for a search, which is content with most of the room that there is to spare.
    pub fn rough_clearance(&self, obstacles: &Obstacles, pose: GridPose, needed: f64, plenty: f64) -> f64 {
        self.outline_bound(obstacles, pose, Wanted { needed, roughness: ROUGHNESS }, plenty)
    }

    fn outline_bound(&self, obstacles: &Obstacles, pose: GridPose, wanted: Wanted, plenty: f64) -> f64 {
        let needed = wanted.needed;
        let (place, exact_below) = (pose.isometry(), needed + NEAR);
        let about_cover = obstacles.probe(place * self.cover_centre).bound() - self.cover_radius;
        if about_cover >= plenty.max(exact_below) {
            return about_cover;
        }
        let (first, mut least) = (obstacles.probe(place * self.corners[0]), plenty.max(exact_below));
        let mut from = first;
        for to in self.corners[1..].iter().map(|&corner| obstacles.probe(place * corner)).chain([first]) {
            least = edge_clearance(obstacles, from, to, least, wanted);
            if least < needed {
                break;
            }
            from = to;
        }
        least
    }

    /// Whether a corner, the middle of an edge or the inscribed circle is surely nearer than `needed`.
    pub fn plainly_lacks(&self, obstacles: &Obstacles, pose: GridPose, needed: f64) -> bool {
        let place = pose.isometry();
        let is_within = |point: GridPoint, cells: f64| {
            let point = place * point;
            let cell = Cell::containing(point);
            let left = cells - point.distance(cell.centre());
            let squared = f64::from(obstacles.field.raw(cell)) / 4.0;
            squared == 0.0 || (left > 0.0 && squared < left * left)
        };
        is_within(self.incentre, self.inner_radius + needed)
            || polygon::edges(&self.corners)
                .any(|edge| is_within(edge.start, needed) || is_within(edge.at(0.5), needed))
    }

    /// Whether the whole body keeps `needed` at `pose`.
    pub fn fits(&self, obstacles: &Obstacles, pose: GridPose, needed: f64) -> bool {
        // Anything inside would be nearer the outline than the cover's radius.
        let least = self.outline_clearance(obstacles, pose, needed, needed);
        least >= needed && (least > self.cover_radius || !self.holds(&obstacles.blocked, pose))
    }

    /// The distance from the whole body to the nearest square of `bits`, or `limit` if that is less.
    pub fn exact_clearance(&self, bits: &BitGrid, pose: GridPose, limit: f64) -> f64 {
        let corners = self.placed(pose);
        let parts = polygon::edges(&corners).flat_map(|edge| {
            let count = (edge.step().norm() / LONGEST_PART).ceil().max(1.0);
            let at = move |part: u32| edge.at(f64::from(part) / count);
            (0..count as u32).map(move |part| [at(part), at(part + 1)])
        });
        let clearance = parts.fold(limit, |least, [from, to]| bits.distance_to_segment(from, to, least));
        if clearance > 0.0 && self.holds(bits, pose) { 0.0 } else { clearance }
    }

    /// Whether the body is over any part of `cell`.
    pub fn covers(&self, pose: GridPose, cell: Cell) -> bool {
        cell.square().is_near_polygon(&self.placed(pose), 0.0)
    }

    /// The corners at `pose`.
    pub(super) fn placed(&self, pose: GridPose) -> Vec<GridPoint> {
        let place = pose.isometry();
        self.corners.iter().map(|&corner| place * corner).collect()
    }

    /// Whether the centre of any cell of `bits` is inside the outline.
    fn holds(&self, bits: &BitGrid, pose: GridPose) -> bool {
        let corners = self.placed(pose);
        let Some(area) = Area::bounding(corners.iter().copied().map(Cell::containing)) else {
            return false;
        };
        let mut columns = Vec::new();
        (area.min.y..=area.max.y).any(|y| {
            let xs = polygon::edges(&corners).filter_map(|edge| edge.x_at(f64::from(y) + 0.5));
            columns.clear();
            columns.extend(xs.map(|x| x.round() as i32));
            columns.sort_unstable();
            columns.as_chunks().0.iter().any(|&[from, to]| bits.next_set(from, y, to) < to)
        })
    }

    /// The farthest that any part of the body moves while the base goes `length` and turns by `turn`.
    pub fn travel(&self, length: f64, turn: f64) -> f64 {
        length.abs() + self.reach * turn.abs()
    }

    /// The parts of the outline that move outwards meanwhile, in the base frame.
    pub fn leading_edges(&self, length: f64, turn: f64) -> impl Iterator<Item = Segment> {
        polygon::edges(&self.corners).filter_map(move |edge| {
            let outwards = |at: GridPoint| {
                self.winding * Vector::new(length - turn * at.y, turn * at.x).perp(&edge.step())
            };
            let (first, last) = (outwards(edge.start), outwards(edge.end));
            let pivot = || edge.at(first / (first - last));
            match (first > 0.0, last > 0.0) {
                (true, true) => Some(edge),
                (true, false) => Some(Segment::new(edge.start, pivot())),
                (false, true) => Some(Segment::new(pivot(), edge.end)),
                // A round robot's outline is one point.
                (false, false) => (self.corners.len() == 1).then_some(edge),
            }
        })
    }

    /// [`travel`](Self::travel) from `a` to `b`.
    pub fn travel_between(&self, a: GridPose, b: GridPose) -> f64 {
        self.travel(a.point.distance(b.point), a.turn_to(b))
    }

    /// [`sweep`](Self::sweep) for a body whose position and heading change evenly from `a` to `b`.
    pub fn sweep_between(
        &self,
        a: PoseProbe,
        b: PoseProbe,
        wanted: f64,
        measure: impl Fn(GridPose) -> f64,
    ) -> f64 {
        let (along, travel) =
            (|share| measure(a.pose.lerp(b.pose, share)), self.travel_between(a.pose, b.pose));
        self.sweep(&along, [0.0, 1.0], [a.clearance, b.clearance], travel, wanted)
    }

    /// A lower bound on `clearance` between two shares of a motion, given its values there, if the result
    /// is at least `wanted`. Clearance changes no faster than the body travels, so the motion is halved
    /// until that proves `wanted`, or one part falls short of it.
    pub fn sweep(
        &self,
        clearance: &impl Fn(f64) -> f64,
        [from, to]: [f64; 2],
        [at_from, at_to]: [f64; 2],
        travel: f64,
        wanted: f64,
    ) -> f64 {
        let bound = ((at_from + at_to - travel) / 2.0).min(at_from).min(at_to);
        if bound >= wanted || at_from.min(at_to) < wanted || travel <= self.finest {
            return bound;
        }
        let (middle, at_middle) = (from.midpoint(to), clearance(from.midpoint(to)));
        let half = |shares, values| self.sweep(clearance, shares, values, travel / 2.0, wanted);
        let first = half([from, middle], [at_from, at_middle]);
        if first < wanted { first } else { first.min(half([middle, to], [at_middle, at_to])) }
    }
}

/// A lower bound on an edge's clearance, or `least` if that is less. It is under `needed` only if the
/// clearance is. The edge is halved only where the field's bound is both loose and low.
fn edge_clearance(obstacles: &Obstacles, a: Probe, b: Probe, least: f64, wanted: Wanted) -> f64 {
    let Wanted { needed, roughness } = wanted;
    let (squared, exact_below) = (a.bound_to(b), needed + NEAR);
    if squared >= least * least && squared >= exact_below * exact_below {
        return least;
    }
    let (bound, at_ends) = (squared.max(0.0).sqrt(), a.bound().min(b.bound()));
    let looseness = LOOSENESS.max(RELATIVE_LOOSENESS * bound).max(roughness * (bound - needed));
    if bound >= exact_below && bound >= least.min(at_ends) - looseness {
        return bound.min(least);
    }
    if at_ends + MOST_SHORTFALL < needed {
        return 0.0;
    }
    if a.point.distance_squared(b.point) <= 4.0 {
        return obstacles.least_clearance(a, b, exact_below, least.max(exact_below)).min(least);
    }
    let middle = obstacles.probe(a.point.midpoint(b.point));
    let first = edge_clearance(obstacles, a, middle, least, wanted);
    if first < needed { first } else { edge_clearance(obstacles, middle, b, first, wanted) }
}
