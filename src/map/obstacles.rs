//! Distance questions, answered from the field where its bound settles them and exactly where not.

use multiversion::multiversion;

use super::bits::BitGrid;
use super::field::Field;
use crate::geometry::{GridPoint, greater};

/// Segments are halved down to this many cells before the bits are consulted.
const EXACT_SPAN: f64 = 2.0;
/// A segment's bound may be this many cells looser than the bounds at its points.
const TOLERATED_DIP: f64 = 0.05;

/// The bound at a point is never this many cells short. The worst, √2, is amid four specks.
pub const MOST_SHORTFALL: f64 = 1.5;

/// The blocked cells and their distance field. All distances are in cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacles {
    pub blocked: BitGrid,
    pub field: Field,
}

/// A point with the field's bound on its squared clearance.
#[derive(Clone, Copy)]
pub struct Probe {
    pub point: GridPoint,
    pub squared: f64,
}

impl Probe {
    /// A lower bound on the squared clearance of the segment to `other`, by the concavity that
    /// [`Field::bound_squared`] explains.
    #[inline]
    pub fn bound_to(self, other: Self) -> f64 {
        let (length_squared, rise) =
            ((other.point - self.point).norm_squared(), other.squared - self.squared);
        if rise.abs() >= length_squared {
            return self.squared.min(other.squared);
        }
        self.squared - (length_squared - rise).powi(2) / (4.0 * length_squared)
    }

    /// Whether that bound is at least `cells`, by a test that needs no division and settles most short segments.
    #[inline(always)]
    pub fn is_plainly_above(self, other: Self, cells: f64) -> bool {
        let least = cells * cells + (other.point - self.point).norm_squared() / 4.0;
        (self.squared >= least) & (other.squared >= least)
    }

    /// Also true for points that are not finite, so that halving always ends.
    fn is_within(self, other: Self, cells: f64) -> bool {
        let squared = (other.point - self.point).norm_squared();
        squared <= cells * cells || !squared.is_finite()
    }

    /// A lower bound on the clearance here.
    #[inline]
    pub fn bound(self) -> f64 {
        greater(self.squared, 0.0).sqrt()
    }
}

impl Obstacles {
    #[inline(always)]
    pub fn probe(&self, point: GridPoint) -> Probe {
        Probe { point, squared: self.field.bound_squared(point) }
    }

    /// The same for many points, and quicker.
    pub fn probe_all(&self, points: impl IntoIterator<Item = GridPoint>) -> Vec<Probe> {
        probe_all(&self.field, &Vec::from_iter(points))
    }

    /// A lower bound on the clearance at `point`, which is exact if it is under `exact_below`.
    #[inline]
    pub fn clearance(&self, point: GridPoint, exact_below: f64) -> f64 {
        let bound = self.probe(point).bound();
        if bound >= exact_below {
            bound
        } else {
            self.blocked.distance_to_point(point, bound + MOST_SHORTFALL)
        }
    }

    /// Whether the whole segment is at least `needed` from every blocked square.
    pub fn keeps(&self, a: GridPoint, b: GridPoint, needed: f64) -> bool {
        self.keeps_between(self.probe(a), self.probe(b), needed)
    }

    #[inline(always)]
    pub fn keeps_between(&self, a: Probe, b: Probe, needed: f64) -> bool {
        a.is_plainly_above(b, needed)
            || a.bound_to(b) >= needed * needed
            || self.keeps_in_halves(a, b, needed)
    }

    fn keeps_in_halves(&self, a: Probe, b: Probe, needed: f64) -> bool {
        if a.is_within(b, EXACT_SPAN) {
            return self.blocked.distance_to_segment(a.point, b.point, needed) >= needed;
        }
        let middle = self.probe(a.point.midpoint(b.point));
        let plainly_fails = middle.squared < needed * needed && self.clearance(middle.point, needed) < needed;
        !plainly_fails && self.keeps_between(a, middle, needed) && self.keeps_between(middle, b, needed)
    }

    /// The field's bound on the clearance of a segment, or `enough` if that is less.
    pub fn least_bound(&self, a: Probe, b: Probe, enough: f64) -> f64 {
        let squared = a.bound_to(b);
        if squared >= enough * enough {
            return enough;
        }
        let (bound, enough) = (squared.max(0.0).sqrt(), enough.min(a.bound()).min(b.bound()));
        if bound >= enough - TOLERATED_DIP || a.is_within(b, 1.0) {
            return bound.min(enough);
        }
        let middle = self.probe(a.point.midpoint(b.point));
        self.least_bound(middle, b, self.least_bound(a, middle, enough))
    }

    /// A lower bound on the clearance of a segment, up to `most`; exact if it is under `exact_below`.
    #[inline]
    pub fn least_clearance(&self, a: Probe, b: Probe, exact_below: f64, most: f64) -> f64 {
        if most >= exact_below && most > 0.0 && a.is_plainly_above(b, most) {
            return most;
        }
        self.least_in_halves(a, b, exact_below, most)
    }

    fn least_in_halves(&self, a: Probe, b: Probe, exact_below: f64, most: f64) -> f64 {
        if !self.blocked.covers(a.point) || !self.blocked.covers(b.point) {
            return 0.0;
        }
        let bound = self.least_bound(a, b, most);
        if bound >= exact_below {
            bound
        } else if a.is_within(b, EXACT_SPAN) {
            self.blocked.distance_to_segment(a.point, b.point, exact_below + 1.0)
        } else {
            let middle = self.probe(a.point.midpoint(b.point));
            let half = |from, to| self.least_clearance(from, to, exact_below, most);
            half(a, middle).min(half(middle, b))
        }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn probe_all(field: &Field, points: &[GridPoint]) -> Vec<Probe> {
    let mut squares = vec![0.0; points.len()];
    field.bounds_squared(points, &mut squares);
    points.iter().zip(squares).map(|(&point, squared)| Probe { point, squared }).collect()
}
