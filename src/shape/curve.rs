//! A chain of key points with each corner rounded off, so that curvature is continuous.
//!
//! A corner is a jump in direction. Its blend spreads that jump over `width` to either side, at a
//! rate that rises from zero and falls back along a parabola. Blends simply add, so they may overlap
//! and each can be narrowed by itself.

use ordered_float::OrderedFloat;

use super::key::Key;
use crate::geometry::{GridPoint, Polyline, Vector};

/// The rounding of one key point.
#[derive(Clone, Copy, Debug)]
pub struct Blend {
    /// The key point's distance along the chain, which is also the curve's parameter.
    pub at: f64,
    /// The direction after the key point, less the one before.
    pub jump: Vector,
    /// How far the blend reaches to either side; 0 leaves the corner sharp.
    pub width: f64,
}

impl Blend {
    /// How far the blend moves the point at `along`, in multiples of `jump`.
    #[inline]
    pub fn displacement(&self, along: f64) -> f64 {
        let offset = (along - self.at).abs();
        if offset >= self.width {
            return 0.0;
        }
        let u = offset / self.width;
        self.width * (1.0 - u).powi(3) * (3.0 + u) / 16.0
    }

    /// The width at which this blend alone would peak at `curvature`.
    pub fn width_for(&self, curvature: f64) -> f64 {
        0.75 * self.jump.norm() / (1.0 - self.jump.norm_squared() / 4.0).max(1e-9) / curvature
    }
}

/// A point of the curve with its first two derivatives.
#[derive(Clone, Copy)]
pub struct CurvePoint {
    pub point: GridPoint,
    pub velocity: Vector,
    acceleration: Vector,
}

impl CurvePoint {
    /// In 1/cell; positive bends left.
    #[inline]
    pub fn curvature(&self) -> f64 {
        let speed_squared = self.velocity.norm_squared().max(1e-12);
        self.velocity.perp(&self.acceleration) / (speed_squared * speed_squared.sqrt())
    }
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub chain: Polyline,
    /// One for each key point.
    pub blends: Vec<Blend>,
    directions: Vec<Vector>,
    /// No blend is wider than this.
    pub widest: f64,
}

impl Curve {
    /// The chain through two or more distinct `keys`, with every corner still sharp.
    pub fn sharp(keys: &[Key]) -> Self {
        let chain = Polyline::through(keys);
        let directions: Vec<Vector> =
            keys.windows(2).map(|pair| (pair[1].point - pair[0].point).normalize()).collect();
        let jumps = directions.windows(2).map(|pair| pair[1] - pair[0]);
        let jumps = [Vector::zeros()].into_iter().chain(jumps).chain([Vector::zeros()]);
        let blends =
            chain.distances.iter().zip(jumps).map(|(&at, jump)| Blend { at, jump, width: 0.0 }).collect();
        Self { chain, blends, directions, widest: 0.0 }
    }

    /// The indices of the blends that may reach into the segment after key point `segment`.
    pub fn near_segment(&self, segment: usize) -> std::ops::Range<usize> {
        let (from, to) = (self.blends[segment].at, self.blends[segment + 1].at);
        let reaches = |&index: &usize| {
            let blend = &self.blends[index];
            blend.at + blend.width > from && blend.at - blend.width < to
        };
        let earlier = (0..segment).rev().take_while(|&index| self.blends[index].at + self.widest > from);
        let later =
            (segment + 2..self.blends.len()).take_while(|&index| self.blends[index].at - self.widest < to);
        earlier.filter(reaches).last().unwrap_or(segment)
            ..later.filter(reaches).last().unwrap_or(segment + 1) + 1
    }

    /// The segment that holds `along`.
    fn segment_at(&self, along: f64) -> usize {
        self.chain.index_at(along).min(self.directions.len() - 1)
    }

    pub fn at(&self, along: f64) -> CurvePoint {
        let segment = self.segment_at(along);
        self.on_segment(segment, &self.blends[self.near_segment(segment)], along)
    }

    /// The same, for callers that walk along and so know the segment and its `blends`.
    #[inline]
    pub fn on_segment(&self, segment: usize, blends: &[Blend], along: f64) -> CurvePoint {
        let (start, velocity) = (self.blends[segment].at, self.directions[segment]);
        let point = self.chain.points[segment] + velocity * (along - start);
        let mut here = CurvePoint { point, velocity, acceleration: Vector::zeros() };
        for blend in blends.iter().filter(|blend| (along - blend.at).abs() < blend.width) {
            let u = (along - blend.at).abs() / blend.width;
            let side = if blend.at <= start { -1.0 } else { 1.0 };
            here.point += blend.jump * blend.displacement(along);
            here.velocity += blend.jump * (side * (1.0 - u).powi(2) * (2.0 + u) / 4.0);
            here.acceleration += blend.jump * (0.75 * (1.0 - u * u) / blend.width);
        }
        here
    }

    /// The index of the blend that moves the curve most between `from` and `to`, if any moves it.
    pub fn strongest(&self, from: f64, to: f64) -> Option<usize> {
        let displacement =
            |index: usize| self.blends[index].displacement(self.blends[index].at.max(from).min(to));
        let near = self.near_segment(self.segment_at(from)).start..self.near_segment(self.segment_at(to)).end;
        near.filter(|&index| displacement(index) > 0.0)
            .max_by_key(|&index| OrderedFloat(displacement(index) * self.blends[index].jump.norm()))
    }
}
