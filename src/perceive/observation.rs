//! What one sweep has shown, once it is placed in a frame that does not move.

use std::f64::consts::TAU;

use super::column::Extent;
use super::sweep::{Echo, Sweep};
use crate::geometry::{Planar, Point, Vector, wrapped};

/// A gap between valid beams of up to this many radians is a few dropouts, and no blind sector.
const BRIDGED: f64 = 0.09;
/// Beams up to this many increments apart are neighbours, and up to this many have one dropout between them.
const ADJACENT: f64 = 1.5;
const ONE_MISSING: f64 = 2.5;
/// A beam shows the floor within this many metres of it.
const BEAM_REACH: f64 = 0.03;
/// Two sweeps agree on a place to within this many metres, plus this share of its range.
const AGREEMENT: f64 = 0.06;
const AGREEMENT_SHARE: f64 = 0.012;
/// A surface's direction is taken over this many metres to either side, along which it is straight to this many.
const CHORD: f64 = 0.12;
const STRAIGHT: f64 = 0.04;

#[derive(Clone, Copy, Debug)]
struct Ray {
    bearing: f64,
    range: f64,
    echo: Echo,
    /// Its index in the sweep.
    beam: usize,
}

/// Where a beam met an obstacle, and when.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub point: Point,
    pub time: f64,
    pub extent: Option<Extent>,
}

#[derive(Debug)]
pub struct Observation {
    pub sweep: Sweep,
    pub hits: Vec<Hit>,
    /// In order of bearing.
    rays: Vec<Ray>,
}

/// How a sweep covers a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coverage {
    /// Beams have passed over it.
    Free,
    /// They end short of it, or at it.
    Hidden,
    /// It lies among a few dropouts, or behind a post.
    Bridged,
    Unseen,
}

/// What was at a place, allowing for noise and for errors of pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sight {
    Floor,
    Surface,
    Unknown,
}

impl Observation {
    pub fn new(sweep: Sweep) -> Self {
        let mut rays: Vec<Ray> = sweep
            .beams
            .iter()
            .enumerate()
            .map(|(index, beam)| Ray { echo: beam.echo, beam: index, ..Ray::between(sweep.origin, beam.end) })
            .collect();
        rays.sort_by(|a, b| a.bearing.total_cmp(&b.bearing));
        let hits = sweep.beams.iter().filter(|beam| beam.echo == Echo::Obstacle);
        let hits = hits
            .map(|beam| Hit {
                point: beam.end,
                time: sweep.stamp + beam.phase * sweep.duration,
                extent: beam.extent,
            })
            .collect();
        Self { sweep, hits, rays }
    }

    pub fn time(&self) -> f64 {
        self.sweep.end()
    }

    /// Those of its hits whose heights are known.
    pub fn extents(&self) -> impl Iterator<Item = (Point, Extent)> {
        self.hits.iter().filter_map(|hit| Some((hit.point, hit.extent?)))
    }

    pub fn coverage(&self, point: Point) -> Coverage {
        let ray = Ray::between(self.sweep.origin, point);
        let Some([right, left]) = self.flanks(ray).map(|flanks| flanks.map(|index| self.rays[index])) else {
            return Coverage::Unseen;
        };
        let gap = (left.bearing - right.bearing).rem_euclid(TAU);
        let is_near = |flank: Ray| wrapped(flank.bearing - ray.bearing).abs() * ray.range <= BEAM_REACH;
        let reach = match (
            self.rays.len() > 1 && gap <= ADJACENT * self.sweep.increment,
            is_near(right),
            is_near(left),
        ) {
            (true, ..) | (_, true, true) => right.range.min(left.range),
            (_, true, false) => right.range,
            (_, false, true) => left.range,
            _ if self.is_bridged(gap) => return Coverage::Bridged,
            _ => return Coverage::Unseen,
        };
        let is_hidden = |flank: Ray| flank.echo != Echo::Body && flank.range <= ray.range;
        match ray.range < reach {
            true => Coverage::Free,
            false if is_hidden(right) || is_hidden(left) => Coverage::Hidden,
            false => Coverage::Bridged,
        }
    }

    /// Whether it would show again what `other`, a level lidar, hit at `point`. The last beam of a sector misses
    /// what lies just beyond.
    pub fn supersedes(&self, other: &Sweep, point: Point) -> bool {
        let ray = Ray::between(self.sweep.origin, point);
        // A lidar that has reported an echo too close to measure would do so again.
        let was_too_close = self.sweep.is_planar
            && other.sensor == self.sweep.sensor
            && point.distance(other.origin) < other.least_range;
        (ray.range >= self.sweep.least_range || was_too_close)
            && self.flanks(ray).is_some_and(|flanks| self.spans(flanks))
    }

    /// Whether the rays on both sides of `point` pass through the heights that an obstacle filled there.
    pub fn sees_through(&self, point: Point, extent: &Extent) -> bool {
        let ray = Ray::between(self.sweep.origin, point);
        self.close_flanks(ray).is_some_and(|flanks| {
            flanks.iter().all(|flank| self.sweep.column(flank.beam).sees_through(extent, ray.range))
        })
    }

    /// Whether it has a hit, at any height, on the obstacle at `point`. A level lidar's adds to its `extent`.
    pub fn confirms(&self, point: Point, extent: &mut Extent) -> bool {
        let ray = Ray::between(self.sweep.origin, point);
        let is_on_it =
            |flank: &Ray| flank.echo == Echo::Obstacle && flank.range >= ray.range - ray.tolerance();
        let hits = self.close_flanks(ray).into_iter().flatten().filter(is_on_it);
        let Some(hit) = hits.min_by(|a, b| a.range.total_cmp(&b.range)) else { return false };
        if self.sweep.beams[hit.beam].extent.is_none() {
            extent.extend_to(self.sweep.height, hit.range - ray.range);
        }
        hit.range <= ray.range + ray.tolerance()
    }

    /// Whether a hit of its own can stand for one at `point`. What is tall will show again if it is only hidden.
    pub fn renews(&self, point: Point, old: &Extent) -> bool {
        let ray = Ray::between(self.sweep.origin, point);
        let nearest = if old.is_tall() { 0.0 } else { ray.range - ray.tolerance() };
        let mut flanks = self.close_flanks(ray).filter(|_| !self.sweep.is_planar).into_iter().flatten();
        flanks.any(|Ray { range, beam, .. }| {
            let is_as_good = |new: Extent| self.sweep.column(beam).renews(old, &new, ray.range);
            (nearest..=ray.range + ray.tolerance()).contains(&range)
                && self.sweep.beams[beam].extent.is_some_and(is_as_good)
        })
    }

    /// The rays to the right and to the left of `ray`, if at most one is missing between them.
    fn close_flanks(&self, ray: Ray) -> Option<[Ray; 2]> {
        let [right, left] = self.flanks(ray).filter(|[right, left]| right != left)?.map(|at| self.rays[at]);
        ((left.bearing - right.bearing).rem_euclid(TAU) <= ONE_MISSING * self.sweep.increment)
            .then_some([right, left])
    }

    /// Whether no blind sector lies between the rays at these indices.
    fn spans(&self, [right, left]: [usize; 2]) -> bool {
        self.is_bridged((self.rays[left].bearing - self.rays[right].bearing).rem_euclid(TAU))
    }

    pub fn sight_of(&self, point: Point) -> Sight {
        let (ray, count) = (Ray::between(self.sweep.origin, point), self.rays.len());
        let Some([right, _]) = self.flanks(ray).filter(|&flanks| self.spans(flanks)) else {
            return Sight::Unknown;
        };
        let tolerance = ray.tolerance();
        let beside = ((tolerance / ray.range / self.sweep.increment) as usize).min(count / 4);
        let ranges =
            (0..2 * beside + 2).map(|index| self.rays[(right + count - beside + index) % count].range);
        if ranges.clone().any(|range| (range - ray.range).abs() <= tolerance) {
            Sight::Surface
        } else if ranges.clone().all(|range| range > ray.range) && ray.range >= self.sweep.least_range {
            Sight::Floor
        } else {
            Sight::Unknown
        }
    }

    /// Where its beams met obstacles, even those that a map explains.
    pub fn surface_points(&self) -> impl Iterator<Item = Point> {
        self.sweep.beams.iter().filter(|beam| beam.echo == Echo::Obstacle).map(|beam| beam.end)
    }

    /// A point on the straight surface that it saw at the bearing of `point`, and that surface's direction.
    pub fn surface_towards(&self, point: Point) -> Option<(Point, Vector)> {
        let (ray, count) = (Ray::between(self.sweep.origin, point), self.rays.len());
        let [right, _] = self.flanks(ray).filter(|&flanks| self.spans(flanks))?;
        let beside = ((CHORD / ray.range / self.sweep.increment) as usize).min(count / 4) + 1;
        let hit = |index: usize| {
            let Ray { bearing, range, echo, .. } = self.rays[index % count];
            (echo == Echo::Obstacle).then(|| self.sweep.origin + Vector::from_heading(bearing) * range)
        };
        let (first, middle, last) = (hit(right + count - beside)?, hit(right)?, hit(right + beside)?);
        let along = (last - first).try_normalize(CHORD)?;
        (along.perp(&(middle - first)).abs() < STRAIGHT).then_some((middle, along))
    }

    /// The indices of the rays to the right and to the left of `ray`.
    fn flanks(&self, ray: Ray) -> Option<[usize; 2]> {
        let count = self.rays.len();
        let left = self.rays.partition_point(|other| other.bearing <= ray.bearing).checked_rem(count)?;
        Some([(left + count - 1) % count, left])
    }

    fn is_bridged(&self, gap: f64) -> bool {
        self.rays.len() > 1 && gap <= (BRIDGED + self.sweep.increment).max(ONE_MISSING * self.sweep.increment)
    }
}

impl Ray {
    fn tolerance(&self) -> f64 {
        AGREEMENT + AGREEMENT_SHARE * self.range
    }

    fn between(origin: Point, end: Point) -> Self {
        Self { bearing: (end - origin).heading(), range: end.distance(origin), echo: Echo::None, beam: 0 }
    }
}
