//! Evenly spaced points along a curve.

use super::curve::{Blend, Curve, CurvePoint};
use crate::geometry::{GridPoint, greater, lesser};

/// A point of the curve that becomes a waypoint. Curvature is in 1/cell.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub point: GridPoint,
    /// The curve's parameter here.
    pub along: f64,
    pub curvature: f64,
    /// The greatest curvature, either way, since the sample before.
    pub peak_curvature: f64,
    /// A key point that was left sharp.
    pub is_corner: bool,
}

/// A row of the table from the curve's parameter to its length.
#[derive(Clone, Copy)]
struct Row {
    segment: usize,
    along: f64,
    length: f64,
    speed: f64,
    curvature: f64,
}

impl Sample {
    pub fn new(here: CurvePoint, along: f64) -> Self {
        let curvature = here.curvature();
        Self { point: here.point, along, curvature, peak_curvature: curvature.abs(), is_corner: false }
    }

    pub fn corner(point: GridPoint, along: f64) -> Self {
        Self { point, along, curvature: 0.0, peak_curvature: 0.0, is_corner: true }
    }
}

/// Samples at most `spacing` apart: one on each sharp key point, and evenly spaced between those.
pub fn resample(curve: &Curve, spacing: f64) -> Vec<Sample> {
    let mut samples =
        Vec::with_capacity((1.01 * curve.chain.length() / spacing) as usize + curve.blends.len() + 1);
    samples.push(Sample::corner(curve.chain.points[0], 0.0));
    let mut first = 0;
    for last in (1..curve.blends.len()).filter(|&index| curve.blends[index].width == 0.0) {
        let rows = measure(curve, first..last);
        let peak_curvature = place_evenly(curve, &rows, spacing, &mut samples);
        let corner = Sample::corner(curve.chain.points[last], curve.blends[last].at);
        samples.push(Sample { peak_curvature, ..corner });
        first = last;
    }
    samples
}

/// Tabulates the length along `segments`: closely where a blend acts, and in one stride where none does.
fn measure(curve: &Curve, segments: std::ops::Range<usize>) -> Vec<Row> {
    const ROWS_PER_WIDTH: f64 = 5.0;
    let along = curve.blends[segments.start].at;
    let mut rows = vec![Row { segment: segments.start, along, length: 0.0, speed: 1.0, curvature: 0.0 }];
    for segment in segments {
        let (blends, end) = (&curve.blends[curve.near_segment(segment)], curve.blends[segment + 1].at);
        let mut last = rows[rows.len() - 1];
        while last.along < end {
            let ahead =
                blends.iter().filter(|blend| blend.width > 0.0 && blend.at + blend.width > last.along);
            let stops =
                ahead.map(|blend| (blend.at - blend.width).max(last.along + blend.width / ROWS_PER_WIDTH));
            let along = stops.fold(end, f64::min);
            let halfway = curve.on_segment(segment, blends, last.along.midpoint(along)).velocity.norm();
            let here = curve.on_segment(segment, blends, along);
            let speed = here.velocity.norm();
            let length = last.length + (along - last.along) * (last.speed + 4.0 * halfway + speed) / 6.0;
            last = Row { segment, along, length, speed, curvature: here.curvature().abs() };
            rows.push(last);
        }
    }
    rows
}

/// Adds the samples strictly between the first and last row, and gives the peak curvature after them.
fn place_evenly(curve: &Curve, rows: &[Row], spacing: f64, samples: &mut Vec<Sample>) -> f64 {
    let length = rows[rows.len() - 1].length;
    // A little under the spacing, so that the table's small error cannot take a step over it.
    let count = (length / (spacing * 0.995)).ceil();
    let (step, mut placed, mut peak) = (length / count, 1.0, 0.0_f64);
    for pair in rows.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let (blends, span) = (&curve.blends[curve.near_segment(to.segment)], to.length - from.length);
        let acts = |blend: &Blend| blend.at + blend.width > from.along && blend.at - blend.width < to.along;
        if !blends.iter().any(acts) {
            let start = curve.on_segment(to.segment, &[], from.along);
            while placed < count && step * placed <= to.length {
                let onward = lesser(step * placed - from.length, to.along - from.along);
                let point = start.point + start.velocity * onward;
                samples.push(Sample {
                    point,
                    along: lesser(from.along + onward, to.along),
                    curvature: 0.0,
                    peak_curvature: peak,
                    is_corner: false,
                });
                (placed, peak) = (placed + 1.0, 0.0);
            }
        }
        let (rise, slopes) = (to.along - from.along, [span / from.speed, span / to.speed]);
        while placed < count && step * placed <= to.length {
            // Cubic Hermite interpolation of the parameter against length.
            let t = (step * placed - from.length) / span;
            let bulge = t * (1.0 - t) * ((slopes[0] - rise) * (1.0 - t) - (slopes[1] - rise) * t);
            let along = lesser(greater(from.along + t * rise + bulge, from.along), to.along);
            let sample = Sample::new(curve.on_segment(to.segment, blends, along), along);
            samples.push(Sample { peak_curvature: greater(sample.peak_curvature, peak), ..sample });
            (placed, peak) = (placed + 1.0, sample.peak_curvature);
        }
        peak = peak.max(to.curvature);
    }
    peak
}
