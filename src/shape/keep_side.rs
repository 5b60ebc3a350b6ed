//! Moves a reference path to its own side, wherever there is room for a robot that comes the other way.
//!
//! In a passage it keeps to its side of the middle. In a hall it only leaves room for the other, so that it
//! hugs no wall. Offsets count towards its own side, in cells.

use super::clearance::ClearancePolicy;
use super::free_width::free_widths;
use super::portals::{Portal, Section, sections};
use super::reference_path::ReferencePath;
use super::relax::shortest_through;
use crate::config::KeepSide;
use crate::geometry::{Planar, Polyline, SAME_POINT};
use crate::map::Rules;

/// The room is measured every this many metres, and what lies within this many sections counts.
const SPACING: f64 = 0.4;
const WINDOW: usize = 3;
/// A passage leaves a robot's centre at most this many metres from side to side. Anything wider is a hall.
const WIDEST_PASSAGE: f64 = 4.0;
/// Two lanes are this many metres farther apart than the robots need, in a hall and at most in a passage.
const GAP_IN_HALL: f64 = 0.1;
const GAP_IN_PASSAGE: f64 = 0.5;
/// The path moves sideways by at most this many metres a metre.
const SLOPE: f64 = 0.3;

/// How far the robot can move from a section's origin.
#[derive(Clone, Copy, Default)]
struct Room {
    own: f64,
    other: f64,
    /// To its own side, without giving up comfort.
    comfortable: f64,
}

/// `path`, kept to `side`. One that `is_continued` from an earlier plan begins in its lane already.
pub fn keep_side(rules: Rules, path: ReferencePath, side: KeepSide, is_continued: bool) -> ReferencePath {
    let line = Polyline::new(path.line.clone());
    if side == KeepSide::None || line.length() < SAME_POINT {
        return path;
    }
    let (policy, own) = (&ClearancePolicy::new(rules), -side.oncoming());
    let sections = sections(policy, &line, WIDEST_PASSAGE, |_| policy.map.cells(SPACING));
    let rooms: Vec<_> = sections.iter().map(|section| Room::at(policy, section, own)).collect();
    let mut spans: Vec<[f64; 2]> = (0..sections.len())
        .map(|index| {
            let about = &rooms[index.saturating_sub(WINDOW)..rooms.len().min(index + WINDOW + 1)];
            // Otherwise each new plan would set off a little more to that side.
            let is_in_lane = is_continued && sections[index].along < line.distances[1];
            span(policy, &sections[index], rooms[index], Room::least(about), is_in_lane, own)
        })
        .collect();
    limit_slope(&sections, &mut spans);

    let portal = |(section, &[least, most]): (&Section, &[f64; 2])| {
        // A user's lanes are not shortened.
        let most = if rules.bounds.is_some() { least } else { most };
        let [inner, outer] = [least, most].map(|offset| section.point(own * offset));
        let [left, right] = if own > 0.0 { [outer, inner] } else { [inner, outer] };
        Portal { along: section.along, left, right, ridge: section.origin }
    };
    let portals: Vec<_> = sections.iter().zip(&spans).map(portal).collect();
    match shortest_through(policy, &line, &portals).filter(|line| rules.tolerates(line)) {
        Some(line) => ReferencePath { line, ..path },
        None => path,
    }
}

impl Room {
    fn at(policy: &ClearancePolicy, section: &Section, own: f64) -> Self {
        let (map, probe) = (policy.map, policy.map.obstacles().probe(section.origin));
        let widths = |radius| {
            free_widths(map, &[probe], &[section.normal * own], map.cells(WIDEST_PASSAGE), radius)[0]
        };
        let comfort = policy.floor(section.peak.min(policy.target)).max(policy.radius);
        let ([own, other], [comfortable, _]) = (widths(policy.radius), widths(comfort));
        Self { own, other, comfortable }
    }

    fn least(rooms: &[Self]) -> Self {
        let both = |a: Self, b: Self| Self { own: a.own.min(b.own), other: a.other.min(b.other), ..a };
        rooms.iter().copied().reduce(both).unwrap_or_default()
    }
}

/// The least and the greatest offset at a section, from its own room and the least `nearby`.
fn span(
    policy: &ClearancePolicy,
    section: &Section,
    room: Room,
    nearby: Room,
    is_in_lane: bool,
    own: f64,
) -> [f64; 2] {
    let (cells, radius) = (|metres| policy.map.cells(metres), policy.radius);
    let spare = room.own + room.other - 2.0 * radius;
    let is_two_way = policy.rules.within(None).allows_at(section.origin, section.normal.left());
    let half_in_hall = radius + cells(GAP_IN_HALL / 2.0);
    let least = if spare < 0.0 || !is_two_way {
        0.0
    } else if policy.rules.bounds.is_some() {
        half_in_hall.min(nearby.own - policy.slack(policy.target))
    } else if nearby.own + nearby.other < cells(WIDEST_PASSAGE) {
        // Only the gap that the robots need is worth comfort.
        let beside = |room: Room, gap: f64| {
            (room.own - room.other) / 2.0 + radius + (spare / 4.0).min(cells(gap / 2.0))
        };
        let needed = beside(room, GAP_IN_HALL).min(beside(nearby, GAP_IN_HALL));
        beside(nearby, GAP_IN_PASSAGE).min(room.comfortable).max(needed)
    } else {
        let left_for_other = (nearby.other - (policy.target - radius)).max(0.0);
        let aside = if is_in_lane { 0.0 } else { half_in_hall };
        (2.0 * half_in_hall - left_for_other).max(aside).min(room.comfortable)
    };
    let reach = if own > 0.0 { section.leftmost } else { -section.rightmost };
    let most = if is_two_way { room.comfortable.max(least) } else { 0.0 };
    [least, most].map(|offset| offset.min(reach).max(0.0))
}

/// Lowers each least offset until the robot can get there gently from the sections on either side.
fn limit_slope(sections: &[Section], spans: &mut [[f64; 2]]) {
    let mut sweep = |indices: &mut dyn Iterator<Item = usize>| {
        let (mut reachable, mut along) = (0.0, None);
        for index in indices {
            let step = along
                .replace(sections[index].along)
                .map_or(0.0, |last: f64| (sections[index].along - last).abs());
            reachable = spans[index][1].min(reachable + SLOPE * step);
            spans[index][0] = spans[index][0].min(reachable);
        }
    };
    sweep(&mut (0..sections.len()));
    sweep(&mut (0..sections.len()).rev());
}
