//! The robot's body on the grid, and its distance from obstacles as it stands and as it moves.

use kurbo::{Affine, Circle, Line, Rect, Vec2};

use super::exact::segment_to_box_squared;
use super::obstacles::{MOST_SHORTFALL, Obstacles};
use super::{Area, BitGrid, Cell, Frame, GridPoint, Probe, World};
use crate::footprint::crossing;
use crate::path::wrapped;
use crate::{Footprint, Point};

/// Exact distances are measured to pieces of the outline of at most this many cells.
const PIECE: f64 = 4.0;
/// A bound on room may be this many cells short, or this share of the room.
const LOOSENESS: (f64, f64) = (0.25, 0.04);
/// Within this many cells of the room that is needed, room is measured exactly.
const NEAR: f64 = 0.3;
/// A motion is halved until no part of the body moves farther than this many metres.
pub const FINEST_SWEEP: f64 = 2e-4;

/// Where the base is and which way it faces, in the grid's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    pub point: GridPoint,
    pub heading: f64,
}

impl Stance {
    pub fn of(frame: &Frame, position: Point, yaw: f64) -> Self {
        Self { point: frame.to_grid(position), heading: yaw - frame.yaw() }
    }

    pub fn facing(self) -> Vec2 {
        Vec2::from_angle(self.heading)
    }

    /// The turn to `other`, the shorter way round.
    pub fn turn_to(self, other: Self) -> f64 {
        wrapped(other.heading - self.heading)
    }

    fn placement(self) -> Affine {
        Affine::rotate(self.heading).then_translate(self.point.to_vec2())
    }
}

/// A polygon, or for a round robot its centre alone. Distances are in cells.
#[derive(Clone, Debug)]
pub struct Body {
    /// The outline in the base frame.
    edges: Vec<Line>,
    /// A circle that holds the outline.
    cover: Circle,
    hub: GridPoint,
    /// From the base to the farthest corner.
    pub reach: f64,
    finest: f64,
}

impl Body {
    pub fn new(frame: &Frame, footprint: Option<&Footprint>) -> Self {
        let to_cells = Affine::scale(1.0 / frame.resolution());
        let edges: Vec<Line> = match footprint {
            Some(footprint) => footprint.edges().map(|edge| to_cells * edge).collect(),
            None => vec![Line::new(GridPoint::ZERO, GridPoint::ZERO)],
        };
        let farthest = |from: GridPoint| edges.iter().map(|edge| edge.p0.distance(from)).fold(0.0, f64::max);
        let first = Rect::from_points(edges[0].p0, edges[0].p0);
        let middle = edges.iter().fold(first, |bounds, edge| bounds.union_pt(edge.p0)).center();
        let hub = footprint.map(Footprint::hub).unwrap_or_default();
        Self {
            cover: Circle::new(middle, farthest(middle)),
            hub: to_cells * GridPoint::new(hub.x, hub.y),
            reach: farthest(GridPoint::ZERO),
            finest: FINEST_SWEEP / frame.resolution(),
            edges,
        }
    }

    /// The point of the body that needs the room for which the map is inflated.
    pub fn hub(&self, stance: Stance) -> GridPoint {
        if self.hub == GridPoint::ZERO { stance.point } else { stance.placement() * self.hub }
    }

    /// A lower bound on the room about the outline. It is under `needed` only if the room is, and
    /// beyond `plenty` it may be loose.
    ///
    /// It misses an obstacle that is wholly inside, which no motion from a free stance can bring about.
    pub fn rim_room(&self, world: &World, stance: Stance, needed: f64, plenty: f64) -> f64 {
        let (obstacles, place, exact_below) = (&world.obstacles, stance.placement(), needed + NEAR);
        let about_cover = obstacles.probe(place * self.cover.center).bound() - self.cover.radius;
        if about_cover >= plenty.max(exact_below) {
            return about_cover;
        }
        let (first, mut least) = (obstacles.probe(place * self.edges[0].p0), plenty.max(exact_below));
        let mut from = first;
        for (index, edge) in self.edges.iter().enumerate() {
            let to = if index + 1 == self.edges.len() { first } else { obstacles.probe(place * edge.p1) };
            least = edge_room(obstacles, from, to, least, needed);
            if least < needed {
                break;
            }
            from = to;
        }
        least
    }

    /// Whether the whole body keeps `needed` at `stance`.
    pub fn fits(&self, world: &World, stance: Stance, needed: f64) -> bool {
        // Anything inside would be nearer the outline than the cover's radius.
        let room = self.rim_room(world, stance, needed, needed);
        room >= needed && (room > self.cover.radius || !self.holds(&world.obstacles.blocked, stance))
    }

    /// The distance from the whole body to the nearest square of `bits`, or `limit` if that is less.
    pub fn exact_room(&self, bits: &BitGrid, stance: Stance, limit: f64) -> f64 {
        let pieces = self.placed(stance).flat_map(|Line { p0, p1 }| {
            let parts = (p0.distance(p1) / PIECE).ceil().max(1.0);
            let at = move |part: u32| p0.lerp(p1, f64::from(part) / parts);
            (0..parts as u32).map(move |part| Line::new(at(part), at(part + 1)))
        });
        let room = pieces.fold(limit, |least, piece| bits.distance_to_segment(piece.p0, piece.p1, least));
        if room > 0.0 && self.holds(bits, stance) { 0.0 } else { room }
    }

    /// Whether the body is over any part of `cell`.
    pub fn covers(&self, stance: Stance, cell: Cell) -> bool {
        let (centre, square) = (cell.centre(), Rect::from_center_size(cell.centre(), (1.0, 1.0)));
        let to_the_right = self.placed(stance).filter_map(|edge| crossing(edge, centre.y));
        to_the_right.filter(|&x| x > centre.x).count() % 2 == 1
            || self.placed(stance).any(|edge| segment_to_box_squared(edge.p0, edge.p1, square) == 0.0)
    }

    /// The outline at `stance`.
    pub fn placed(&self, stance: Stance) -> impl Iterator<Item = Line> {
        let place = stance.placement();
        self.edges.iter().map(move |&edge| place * edge)
    }

    /// Whether the centre of any cell of `bits` is inside the outline.
    fn holds(&self, bits: &BitGrid, stance: Stance) -> bool {
        let edges: Vec<Line> = self.placed(stance).collect();
        let Some(area) = Area::bounding(edges.iter().map(|edge| Cell::containing(edge.p0))) else {
            return false;
        };
        let mut columns = Vec::new();
        (area.min.y..=area.max.y).any(|y| {
            let xs = edges.iter().filter_map(|&edge| crossing(edge, f64::from(y) + 0.5));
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

    /// [`sweep`](Self::sweep) for a body whose position and heading change evenly from `a` to `b`.
    pub fn sweep_between(
        &self,
        [(a, room_a), (b, room_b)]: [(Stance, f64); 2],
        wanted: f64,
        room: impl Fn(Stance) -> f64,
    ) -> f64 {
        let turn = a.turn_to(b);
        let at =
            |share| room(Stance { point: a.point.lerp(b.point, share), heading: a.heading + turn * share });
        self.sweep(&at, [(0.0, room_a), (1.0, room_b)], self.travel(a.point.distance(b.point), turn), wanted)
    }

    /// A lower bound on `room` between two shares of a motion, given its values there, if the result is
    /// at least `wanted`. Room changes no faster than the body travels, so the motion is halved until
    /// that proves `wanted`, or one part falls short of it.
    pub fn sweep(
        &self,
        room: &impl Fn(f64) -> f64,
        [from, to]: [(f64, f64); 2],
        travel: f64,
        wanted: f64,
    ) -> f64 {
        let bound = ((from.1 + to.1 - travel) / 2.0).min(from.1).min(to.1);
        if bound >= wanted || from.1.min(to.1) < wanted || travel <= self.finest {
            return bound;
        }
        let share = from.0.midpoint(to.0);
        let middle = (share, room(share));
        let first = self.sweep(room, [from, middle], travel / 2.0, wanted);
        if first < wanted { first } else { first.min(self.sweep(room, [middle, to], travel / 2.0, wanted)) }
    }
}

/// A lower bound on the room about an edge, or `least` if that is less. It is under `needed` only if the
/// room is. The edge is halved only where the field's bound is both loose and low.
fn edge_room(obstacles: &Obstacles, a: Probe, b: Probe, least: f64, needed: f64) -> f64 {
    let (squared, exact_below) = (a.bound_to(b), needed + NEAR);
    if squared >= least * least && squared >= exact_below * exact_below {
        return least;
    }
    let (bound, at_ends) = (squared.max(0.0).sqrt(), a.bound().min(b.bound()));
    if bound >= exact_below && bound >= least.min(at_ends) - LOOSENESS.0.max(LOOSENESS.1 * bound) {
        return bound.min(least);
    }
    if at_ends + MOST_SHORTFALL < needed {
        return 0.0;
    }
    if a.point.distance_squared(b.point) <= 4.0 {
        return obstacles.least_room(a, b, exact_below, least.max(exact_below)).min(least);
    }
    let middle = obstacles.probe(a.point.midpoint(b.point));
    let first = edge_room(obstacles, a, middle, least, needed);
    if first < needed { first } else { edge_room(obstacles, middle, b, first, needed) }
}
