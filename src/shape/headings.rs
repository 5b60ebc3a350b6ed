//! Extra key points that make a leg start or end along a heading: for docking and for via points.

use std::f64::consts::PI;

use super::clearance::ClearancePolicy;
use super::key::Key;
use crate::geometry::{Planar, Polyline, Vector, total_turning, turn};
use crate::map::PreparedMap;
use crate::model::Source;

/// Headings this many radians apart are the same.
const ALIGNED: f64 = 1e-3;
/// The metres that a corner is given to round off in, ahead of a straight.
const CORNER_SPACE: f64 = 0.7;
/// Where that does not fit, these shares of it are tried.
const SIZES: [f64; 3] = [1.0, 0.6, 0.35];
/// A docking straight is a multiple of this many metres, so that asking for more never gives less.
const DOCKING_STEP: f64 = 0.1;
/// Docking may add this many metres,
const DOCKING_DETOUR: f64 = 1.5;
/// or this many on a user's lanes, whose ways on and off are bounded,
const DOCKING_DETOUR_ON_LANES: f64 = 0.9;
/// this share of the leg's length,
const DOCKING_SHARE: f64 = 0.35;
/// and this many radians of turning.
const DOCKING_TURN: f64 = PI / 3.0;
/// No added corner is sharper than this.
const SHARPEST: f64 = 0.68 * PI;

/// The key points from one pinned end to the next, both included.
pub type Leg = Vec<Key>;

/// Bends the ends of legs. Distances are in cells.
pub struct Aligner<'a> {
    pub policy: &'a ClearancePolicy<'a>,
    /// The robot's least turning radius; 0 if it turns on the spot.
    pub turning_radius: f64,
    /// Whether a leg lies in its lane, and so is left as late as can be.
    pub is_in_lane: bool,
}

impl Aligner<'_> {
    /// `leg`, ending with as much of a `straight` along `heading` as takes little extra length and turning.
    ///
    /// A robot that is nearly there would have to go round, so it never gets one.
    pub fn dock(&self, leg: &Leg, heading: Vector, straight: f64) -> Option<Leg> {
        let length_and_turning = |leg: &Leg| {
            let mut line = Polyline::through(leg);
            line.points.push(leg[leg.len() - 1].point + heading);
            (line.length(), total_turning(&line.points))
        };
        let (length, turning) = length_and_turning(leg);

        let detour =
            if self.policy.rules.bounds.is_some() { DOCKING_DETOUR_ON_LANES } else { DOCKING_DETOUR };
        let spare = self.policy.map.cells(detour).min(DOCKING_SHARE * length);
        let is_cheap = |docked: &Leg| {
            let (new_length, new_turning) = length_and_turning(docked);
            self.turning_radius > 0.0
                || (new_length <= length + spare && new_turning <= turning + DOCKING_TURN)
        };
        let (map, goal) = (self.policy.map, leg[leg.len() - 1].point);
        docking_straights(map, straight)
            .filter(|&straight| self.turning_radius > 0.0 || straight <= length + spare)
            .filter(|&straight| straight == 0.0 || map.is_clear(goal - heading * straight, goal))
            .find_map(|straight| self.arrivals(leg, heading, straight, Source::Docking).find(is_cheap))
    }

    /// Gives two legs one heading at the via point they share, where that fits.
    pub fn pass_through(&self, before: &mut Leg, after: &mut Leg) {
        let (arriving, leaving) = (last_heading(before), (after[1].point - after[0].point).normalize());
        let halfway = Vector::from_heading(arriving.heading() + arriving.turn_to(leaving) / 2.0);
        let arrival = |heading| self.arrivals(before, heading, 0.0, Source::Heading).next();
        let both = |heading| Some((arrival(heading)?, self.departure(after, heading)?));
        if let Some(bent) = [halfway, arriving, leaving].into_iter().find_map(both) {
            (*before, *after) = bent;
        }
    }

    /// `leg`, starting along `heading`, where that fits.
    pub fn departure(&self, leg: &Leg, heading: Vector) -> Option<Leg> {
        let reversed = |leg: &Leg| leg.iter().rev().copied().collect::<Leg>();
        self.arrivals(&reversed(leg), -heading, 0.0, Source::Heading).next().as_ref().map(reversed)
    }

    /// Safe versions of `leg` that end with `straight` along `heading`, the most generous first.
    fn arrivals(
        &self,
        leg: &Leg,
        heading: Vector,
        straight: f64,
        source: Source,
    ) -> impl Iterator<Item = Leg> {
        let line = Polyline::through(leg);
        let angle = last_heading(leg).turn_to(heading).abs();
        let is_aligned = angle < ALIGNED && (leg[leg.len() - 2].pinned || straight == 0.0);
        let space = self.policy.map.cells(CORNER_SPACE).max(self.turning_radius * (0.5 + 1.5 * angle));
        // A long straight is not worth a sharp corner.
        let least_size = self.policy.map.metres(straight).min(1.0) - 1e-6;
        let earliness = if self.is_in_lane { [1.5, 2.5, 5.0] } else { [5.0, 2.5, 1.5] };
        let sizes = SIZES.into_iter().filter(move |&size| size >= least_size);
        let shapes = sizes.flat_map(move |size| earliness.map(|early| (size, early)));
        let bent = shapes.filter_map(move |(size, early)| {
            let reach = straight + space * size;
            self.bent(leg, &line, early * reach, [-heading * reach, -heading * straight], source)
        });
        is_aligned.then(|| leg.clone()).into_iter().chain(bent)
    }

    /// `leg`, left `early` before its end for a corner and then a straight at these offsets from it.
    fn bent(
        &self,
        leg: &Leg,
        line: &Polyline,
        early: f64,
        offsets: [Vector; 2],
        source: Source,
    ) -> Option<Leg> {
        let (policy, end) = (self.policy, leg[leg.len() - 1]);
        let fixed =
            leg[..leg.len() - 1].iter().rposition(|key| key.pinned || key.source == Source::Heading)?;
        let fork = (line.length() - early).max(line.distances[fixed]);
        let mut bent = leg[..=line.index_at(fork).min(leg.len() - 2)].to_vec();
        // A key point a little farther back serves as the fork, and saves a corner.
        if fork - line.distances[bent.len() - 1] > early {
            bent.push(Key::corner(line.at(fork), source, policy.worth_keeping(line.at(fork))));
        }
        let (from, corner) = (bent[bent.len() - 1].point, end.point + offsets[0]);

        let replaced: Vec<_> =
            [from].into_iter().chain(line.between(fork, line.length())).chain([end.point]).collect();
        let least = policy.least(&replaced);
        let fits = turn(from, corner, end.point).abs() <= SHARPEST
            && from.distance(corner) >= (offsets[0] - offsets[1]).norm() / 2.0
            && !policy.is_costlier(&[from, corner, end.point], &replaced)
            && policy.allows(&[from, corner, end.point], policy.floor(policy.floor(least)));
        bent.push(Key::corner(corner, source, least));
        bent.extend((offsets[1] != Vector::zeros()).then(|| Key::pin(end.point + offsets[1], source)));
        bent.push(end);
        fits.then_some(bent)
    }
}

/// The straights to try for one of `wanted` cells, the longest first.
pub fn docking_straights(map: &PreparedMap, wanted: f64) -> impl Iterator<Item = f64> {
    let step = map.cells(DOCKING_STEP);
    (0..=(wanted / step - 1e-6).ceil() as u32).rev().map(move |steps| f64::from(steps) * step)
}

fn last_heading(leg: &Leg) -> Vector {
    (leg[leg.len() - 1].point - leg[leg.len() - 2].point).normalize()
}
