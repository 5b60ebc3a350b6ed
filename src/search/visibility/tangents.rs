//! The tangents and arcs of a disc that rolls round corners.

use rustc_hash::FxHashMap;

use super::corners::{Corner, visible};
use crate::geometry::{GridPoint, Planar, Vector};
use crate::map::{Cell, Obstacles};

/// Circles are this many cells larger than the disc, so that rounding cannot spoil a tangent.
const SLACK: f64 = 1e-6;
/// An arc is drawn by straights that stay within the first of these cells of it with which they are clear.
const BULGES: [f64; 2] = [0.01, 2e-4];
/// They turn by at most this many radians, which is no turn on the spot, unless that makes them under this many cells long.
const MOST_TURN: f64 = 0.09;
const LEAST_STRAIGHT: f64 = 0.05;
/// The cache is emptied at this many tangents, which is about 100 MB.
const MOST_KEPT: usize = 1_000_000;

/// Where a path bends: round a corner, or at a free point such as an end.
#[derive(Clone, Copy, Debug)]
pub struct Pivot {
    pub centre: GridPoint,
    pub corner: Option<Corner>,
    /// 1 if the path turns left round the corner, -1 if right, and 0 without one.
    pub side: f64,
}

/// A straight that touches two pivots.
#[derive(Clone, Copy, Debug)]
pub struct Tangent {
    pub ends: [GridPoint; 2],
    pub onto: Pivot,
}

/// The tangents from each corner that a search has reached, for one radius on one map.
#[derive(Debug, Default)]
pub struct TangentCache {
    by_corner: FxHashMap<Corner, [Vec<Tangent>; 2]>,
    count: usize,
}

#[derive(Clone, Copy)]
pub struct Disc<'a> {
    pub obstacles: &'a Obstacles,
    pub radius: f64,
}

impl Pivot {
    pub fn free(centre: GridPoint) -> Self {
        Self { centre, corner: None, side: 0.0 }
    }

    fn round(corner: Corner) -> [Self; 2] {
        [1.0, -1.0].map(|side| Self { centre: corner.point(), corner: Some(corner), side })
    }
}

impl TangentCache {
    /// The tangents from `pivot` to the corners in sight, whose clearance is yet to be checked.
    pub fn leaving(&mut self, disc: Disc, corner: Corner, side: f64) -> &[Tangent] {
        if self.count > MOST_KEPT {
            *self = Self::default();
        }
        let sides = self.by_corner.entry(corner).or_insert_with(|| {
            let sides = disc.tangents(Pivot::round(corner));
            self.count += sides[0].len() + sides[1].len();
            sides
        });
        &sides[usize::from(side < 0.0)]
    }

    pub fn edges(&self) -> impl Iterator<Item = [GridPoint; 2]> {
        self.by_corner.values().flatten().flatten().map(|tangent| tangent.ends)
    }
}

impl Disc<'_> {
    /// From each of `pivots`, which share a centre. A tangent can be clear only if the two centres see each other.
    pub fn tangents<const N: usize>(&self, pivots: [Pivot; N]) -> [Vec<Tangent>; N] {
        let mut all = pivots.map(|_| Vec::new());
        visible(&self.obstacles.blocked, pivots[0].centre, |corner| {
            // A tangent is turned from the line of centres by at most the angle whose sine is two radii over their distance.
            let step = corner.point() - pivots[0].centre;
            let is_beside = |it: Corner| it.is_grazed(step, 2.0 * (self.radius + SLACK));
            if !is_beside(corner) || !pivots[0].corner.is_none_or(is_beside) {
                return;
            }
            for (from, tangents) in pivots.iter().zip(&mut all) {
                tangents
                    .extend(Pivot::round(corner).into_iter().filter_map(|onto| self.tangent(*from, onto)));
            }
        });
        all
    }

    /// The tangent between two pivots, unless it plainly touches one where the disc has no room.
    pub fn tangent(&self, from: Pivot, onto: Pivot) -> Option<Tangent> {
        let (step, radius) = (onto.centre - from.centre, self.radius + SLACK);
        let (squared, across) = (step.norm_squared(), (onto.side - from.side) * radius);
        // An end may lie on a circle, or within its slack.
        let length = Some(squared - across * across)
            .filter(|&left| squared > 0.0 && left > -4.0 * SLACK * radius)?
            .max(0.0)
            .sqrt();
        let left = (step * length - step.left() * across).left() / squared;
        let outwards = |pivot: Pivot| -left * pivot.side;
        let touch = |pivot: Pivot| pivot.centre + outwards(pivot) * radius;
        let faces = |pivot: Pivot| pivot.corner.is_none_or(|corner| corner.faces(outwards(pivot)));
        let has_room = |pivot: Pivot| {
            pivot.corner.is_none()
                || self.obstacles.field.at(Cell::containing(touch(pivot))) + 0.75 >= self.radius
        };
        (faces(from) && faces(onto) && has_room(from) && has_room(onto))
            .then(|| Tangent { ends: [touch(from), touch(onto)], onto })
    }

    /// The length of the arc round `pivot` between two of its points; negative if that runs backwards.
    pub fn arc_length(&self, pivot: Pivot, from: GridPoint, to: GridPoint) -> f64 {
        self.radius * pivot.side * (from - pivot.centre).turn_to(to - pivot.centre)
    }

    /// The corners of a clear line that hugs that arc, if there is one.
    pub fn arc(&self, pivot: Pivot, from: GridPoint, to: GridPoint) -> Option<Vec<GridPoint>> {
        if pivot.corner.is_none() || from == to {
            return Some(Vec::new());
        }
        let (first, radius) = ((from - pivot.centre).heading(), self.radius + SLACK);
        let turn = (from - pivot.centre).turn_to(to - pivot.centre);
        BULGES.into_iter().find_map(|bulge| {
            let each = (2.0 * (radius / (radius + bulge)).acos()).min(MOST_TURN.max(LEAST_STRAIGHT / radius));
            let parts = (turn.abs() / each).ceil().max(1.0);
            let reach = radius / (turn / parts / 2.0).cos();
            let corner = |part| {
                pivot.centre + Vector::from_heading(first + turn * (f64::from(part) + 0.5) / parts) * reach
            };
            let corners: Vec<_> = (0..parts as u32).map(corner).collect();
            let line = [&[from], &corners[..], &[to]].concat();
            line.windows(2).all(|step| self.is_clear([step[0], step[1]])).then_some(corners)
        })
    }

    pub fn is_clear(&self, [from, to]: [GridPoint; 2]) -> bool {
        self.obstacles.keeps(from, to, self.radius)
    }
}
