//! Reduces a relaxed line to key points: Douglas-Peucker, with guard rails.

use std::f64::consts::PI;

use super::clearance::Room;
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
const ROOMY_BEND: f64 = 0.6;

/// The key points strictly between the ends of the safe `line`. The chain through them is safe too.
pub fn compress(room: &Room, line: &[GridPoint], junctions: &[usize], tolerance: f64) -> Vec<Key> {
    let last = line.len() - 1;
    let mut stage = Compression::new(room, line, tolerance);
    junctions.iter().for_each(|&index| stage.sources[index] = Some(Source::Junction));
    let protected: Vec<usize> = (0..=last).filter(|&index| stage.sources[index].is_some()).collect();
    protected.windows(2).for_each(|pair| stage.keep_what_matters(pair[0], pair[1]));

    let kept = (0..=last).filter_map(|index| {
        let key = Key::corner(line[index], stage.sources[index]?, stage.won[index]);
        Some(Kept { key, stands_for: (index, index) })
    });
    let mut kept: Vec<Kept> = kept.collect();
    while stage.merge_corners(&mut kept) {}
    kept[1..kept.len() - 1].iter().map(|kept| kept.key).collect()
}

struct Compression<'a> {
    room: &'a Room<'a>,
    line: &'a [GridPoint],
    tolerance: f64,
    won: Vec<f64>,
    /// The heading after each point, counted from the first segment's.
    headings: Vec<f64>,
    /// Why each point is kept, if it is.
    sources: Vec<Option<Source>>,
}

/// A key point, and the first and last point of the line that it stands for.
#[derive(Clone, Copy)]
struct Kept {
    key: Key,
    stands_for: (usize, usize),
}

impl<'a> Compression<'a> {
    fn new(room: &'a Room<'a>, line: &'a [GridPoint], tolerance: f64) -> Self {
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
        let won = line.iter().map(|&point| room.won(point)).collect();
        Self { room, line, tolerance, won, headings, sources }
    }

    fn keep_what_matters(&mut self, first: usize, last: usize) {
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
        if self.room.is_chord_dearer(&self.line[from..=to]) {
            return Some(Source::Zone);
        }
        let (room, a, b) = (self.room, self.line[from], self.line[to]);
        let keeps_room = |index: usize| {
            let beside = a.lerp(b, (self.line[index] - a).dot(&(b - a)) / (b - a).norm_squared());
            room.at(beside) >= room.floor(self.won[index])
        };
        let is_harmless = (from + 1..to).all(keeps_room)
            && room.allows(&[a, b], room.floor(room.least(&self.line[from..=to])));
        (!is_harmless).then_some(Source::Clearance)
    }

    /// Replaces neighbouring corners of one bend with the point where their outer edges meet. That
    /// moves the line away from what it bends round. Says whether anything changed.
    fn merge_corners(&self, kept: &mut Vec<Kept>) -> bool {
        let before = kept.len();
        let mut first = 1;
        while first + 2 < kept.len() {
            if let Some(merged) =
                self.merged([kept[first - 1], kept[first], kept[first + 1], kept[first + 2]])
            {
                kept[first] = merged;
                kept.remove(first + 1);
            }
            first += 1;
        }
        kept.len() < before
    }

    fn merged(&self, four: [Kept; 4]) -> Option<Kept> {
        let (room, [a, b, c, d]) = (self.room, four.map(|kept| kept.key.point));
        let is_protected =
            |kept: Kept| matches!(kept.key.source, Source::Turn | Source::Approach | Source::Junction);
        let (first, second) = (turn(a, b, c), turn(b, c, d));
        let won = four[1].key.won.min(four[2].key.won);
        let widest = if room.map.metres(won) >= ROOMY_BEND { WIDEST_CORNER } else { BEND };
        if is_protected(four[1])
            || is_protected(four[2])
            || first * second <= 0.0
            || (first + second).abs() > widest
        {
            return None;
        }
        let apex = Segment::new(a, b).line_intersection(Segment::new(c, d))?;
        let stands_for = (four[1].stands_for.0, four[2].stands_for.1);
        let is_near = |pair: &[GridPoint]| {
            Segment::new(pair[0], pair[1]).distance_squared(apex) <= self.tolerance.powi(2)
        };
        let fits = b.distance(c) < 4.0 * won.max(self.tolerance)
            && self.line[stands_for.0..=stands_for.1].windows(2).any(is_near)
            && room.allows(&[b, apex, c], room.floor(won));
        fits.then_some(Kept { key: Key::corner(apex, Source::Bend, won), stands_for })
    }
}
