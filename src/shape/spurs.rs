//! Cuts spurs and hooks off a relaxed line. A portal that reaches sideways for room can pull the line into a bay,
//! or past its goal.

use super::clearance::ClearancePolicy;
use crate::geometry::{GridPoint, Polyline, without_repeats};

/// A line that bends round an obstacle turns by less than this many radians at each corner.
const SHARP: f64 = 1.0;
/// A chord across a sharp corner begins and ends these many metres from it.
const REACHES: [f64; 5] = [1.5, 1.0, 0.6, 0.35, 0.15];
/// It must save this many cells.
const LEAST_SAVING: f64 = 0.25;

/// `line` with a chord across each sharp corner that gains no clearance.
pub fn without_spurs(policy: &ClearancePolicy, mut line: Polyline) -> Polyline {
    // A chord may end in a new sharp corner, so the search goes back to the first corner that it can affect.
    let mut first = 1;
    for _ in 0..line.points.len() {
        let is_sharp = |&at: &usize| {
            let (before, after) =
                (line.points[at] - line.points[at - 1], line.points[at + 1] - line.points[at]);
            before.dot(&after) < SHARP.cos() * before.norm() * after.norm()
        };
        let mut sharp = (first..line.points.len() - 1).filter(is_sharp).map(|corner| line.distances[corner]);
        let Some((along, points)) = sharp.find_map(|along| Some((along, cut(policy, &line, along)?))) else {
            break;
        };
        first = line.index_at(along - policy.map.cells(2.0 * REACHES[0])).max(1);
        line = Polyline::new(without_repeats(points));
    }
    line
}

/// The points of `line` with the chord that saves most across the corner that is `along` it.
fn cut(policy: &ClearancePolicy, line: &Polyline, along: f64) -> Option<Vec<GridPoint>> {
    let reaches = REACHES.map(|metres| policy.map.cells(metres));
    let span = |back: f64, on: f64| [(along - back).max(0.0), (along + on).min(line.length())];
    let saving = |&[from, to]: &[f64; 2]| to - from - line.at(from).distance(line.at(to));
    let mut spans = Vec::from_iter(reaches.into_iter().flat_map(|back| reaches.map(|on| span(back, on))));
    spans.sort_by(|a, b| saving(b).total_cmp(&saving(a)));
    spans.dedup();

    let part = |from: f64, to: f64| {
        Vec::from_iter([line.at(from)].into_iter().chain(line.between(from, to)).chain([line.at(to)]))
    };
    let [from, to] =
        spans.into_iter().take_while(|span| saving(span) > LEAST_SAVING).find(|&[from, to]| {
            let (replaced, chord) = (part(from, to), [line.at(from), line.at(to)]);
            policy.allows(&chord, policy.floor(policy.least(&replaced)))
                && !policy.is_chord_costlier(&replaced)
        })?;
    Some([part(0.0, from), part(to, line.length())].concat())
}
