//! Reduces a relaxed line to key points: Douglas-Peucker, with limits on what a chord may cost.

use std::f64::consts::PI;

use super::clearance::ClearancePolicy;
use super::key::Key;
use crate::geometry::{GridPoint, Segment, douglas_peucker, turn};
use crate::model::Source;

/// A corner of at least this many radians is a real turn, and is kept.
const REAL_TURN: f64 = PI / 6.0;
/// No chord stands for a stretch that turns more than this, so L and U bends are never cut across.
const BEND: f64 = PI / 4.0;
/// Corners merge into one that turns at most this much.
const WIDEST_CORNER: f64 = 0.56 * PI;
/// A bend with less clearance than this many metres keeps several corners: one would be too sharp.
const OPEN_BEND: f64 = 0.6;

/// The key points strictly between the ends of the safe `line`. The chain through them is safe too.
pub fn compress(
    policy: &ClearancePolicy,
    line: &[GridPoint],
    junctions: &[usize],
    tolerance: f64,
) -> Vec<Key> {
    let last = line.len() - 1;
    let mut stage = Compression::new(policy, line, tolerance);
    junctions.iter().for_each(|&index| stage.sources[index] = Some(Source::Junction));
    let protected: Vec<usize> = (0..=last).filter(|&index| stage.sources[index].is_some()).collect();
    protected.windows(2).for_each(|pair| stage.simplify_between(pair[0], pair[1]));

    let kept = (0..=last).filter_map(|index| {
        let key = Key::corner(line[index], stage.sources[index]?, stage.clearances[index]);
        Some(Kept { key, first: index, last: index })
    });
    let mut kept: Vec<Kept> = kept.collect();
    while stage.merge_corners(&mut kept) {}
    kept[1..kept.len() - 1].iter().map(|kept| kept.key).collect()
}

struct Compression<'a> {
    policy: &'a ClearancePolicy<'a>,
    line: &'a [GridPoint],
    tolerance: f64,
    clearances: Vec<f64>,
    /// The heading after each point, counted from the first segment's.
    headings: Vec<f64>,
    /// Why each point is kept, if it is.
    sources: Vec<Option<Source>>,
}

/// A key point, and the first and last point of the line that it stands for.
#[derive(Clone, Copy)]
struct Kept {
    key: Key,
    first: usize,
    last: usize,
}

impl<'a> Compression<'a> {
    fn new(policy: &'a ClearancePolicy<'a>, line: &'a [GridPoint], tolerance: f64) -> Self {
        let mut headings = vec![0.0];
        let mut sources = vec![Some(Source::Start)];
        for three in line.windows(3) {
            let angle = turn(three[0], three[1], three[2]);
            headings.push(headings[headings.len() - 1] + angle);
            sources.push((angle.abs() >= REAL_TURN).then_some(Source::Turn));
        }
        if let [_, .., before_goal] = &mut sources[..] {
            before_goal.get_or_insert(Source::Approach);
        }
        sources.push(Some(Source::Goal));
        let clearances = line.iter().map(|&point| policy.worth_keeping(point)).collect();
        Self { policy, line, tolerance, clearances, headings, sources }
    }

    fn simplify_between(&mut self, first: usize, last: usize) {
        let offset = |[from, to]: [usize; 2], index: usize| {
            Segment::new(self.line[from], self.line[to]).distance_squared(self.line[index])
        };
        let objection = |chord @ [from, to]: [usize; 2], farthest| {
            let is_too_far = offset(chord, farthest) > self.tolerance.powi(2);
            is_too_far.then_some(Source::Tolerance).or_else(|| self.objection_to_chord(from, to))
        };
        for (index, source) in douglas_peucker([first, last], offset, objection) {
            self.sources[index] = Some(source);
        }
    }

    fn objection_to_chord(&self, from: usize, to: usize) -> Option<Source> {
        if self.headings[from..to].iter().any(|heading| (heading - self.headings[from]).abs() > BEND) {
            return Some(Source::Bend);
        }
        if self.policy.is_chord_costlier(&self.line[from..=to]) {
            return Some(Source::Zone);
        }
        let (policy, a, b) = (self.policy, self.line[from], self.line[to]);
        let keeps_clearance = |index: usize| {
            let beside = a.lerp(b, (self.line[index] - a).dot(&(b - a)) / (b - a).norm_squared());
            policy.at(beside) >= policy.floor(self.clearances[index])
        };
        let is_harmless = (from + 1..to).all(keeps_clearance)
            && policy.allows(&[a, b], policy.floor(policy.least(&self.line[from..=to])));
        (!is_harmless).then_some(Source::Clearance)
    }

    /// Replaces neighbouring corners of one bend with the point where their outer edges meet. That
    /// moves the line away from what it bends round. Says whether anything changed.
    fn merge_corners(&self, kept: &mut Vec<Kept>) -> bool {
        let (before, mut ahead) = (kept.len(), &std::mem::take(kept)[..]);
        while let Some((&next, rest)) = ahead.split_first() {
            let merged = match (kept.last(), rest) {
                (Some(&previous), &[other, after, ..]) => self.merged([previous, next, other, after]),
                _ => None,
            };
            kept.push(merged.unwrap_or(next));
            ahead = &rest[usize::from(merged.is_some())..];
        }
        kept.len() < before
    }

    fn merged(&self, four: [Kept; 4]) -> Option<Kept> {
        let (policy, [a, b, c, d], [_, one, other, _]) = (self.policy, four.map(|kept| kept.key.point), four);
        let is_protected =
            |kept: Kept| matches!(kept.key.source, Source::Turn | Source::Approach | Source::Junction);
        let (at_b, at_c) = (turn(a, b, c), turn(b, c, d));
        let clearance = one.key.clearance.min(other.key.clearance);
        let widest = if policy.map.metres(clearance) >= OPEN_BEND { WIDEST_CORNER } else { BEND };
        if is_protected(one) || is_protected(other) || at_b * at_c <= 0.0 || (at_b + at_c).abs() > widest {
            return None;
        }
        let apex = Segment::new(a, b).line_intersection(Segment::new(c, d))?;
        let (first, last) = (one.first, other.last);
        let is_near = |pair: &[GridPoint]| {
            Segment::new(pair[0], pair[1]).distance_squared(apex) <= self.tolerance.powi(2)
        };
        let fits = b.distance(c) < 4.0 * clearance.max(self.tolerance)
            && self.line[first..=last].windows(2).any(is_near)
            && policy.allows(&[b, apex, c], policy.floor(clearance));
        fits.then_some(Kept { key: Key::corner(apex, Source::Bend, clearance), first, last })
    }
}
