//! Ends a stand-off: a round robot that stands face to face with someone takes a step aside, or back.

use std::f64::consts::TAU;

use super::local_planner::{Proposal, Situation};
use super::stand_off::{STILL, StandOff};
use super::yielding::Disc;
use crate::geometry::{Planar, Point, Segment, Vector};

/// The step is this many metres long, at this many m/s, and is given up after this many seconds.
const LENGTH: f64 = 0.55;
const SPEED: f64 = 0.5;
const LONGEST: f64 = 4.0;
const DIRECTIONS: u32 = 48;
/// It keeps this many metres from everything, and leads this many radians away from what is nearer.
const GAP: f64 = 0.12;
const AWAY: f64 = 0.15;
/// Turning takes time, so a metre the way that it faces gains this share of one along the path.
const FACING: f64 = 0.3;

#[derive(Debug, Default)]
pub struct Sidestep {
    stand_off: StandOff,
    /// The end of the step that it is taking, in the map frame, and the seconds that are left for it.
    step: Option<(Point, f64)>,
}

impl Sidestep {
    /// What to do in place of the local planner's proposal, if anything.
    pub fn propose(&mut self, situation: &Situation) -> Option<Proposal> {
        let Situation { pose, tracks, dt, config, .. } = *situation;
        if self.step.is_some() {
            self.stand_off.restart();
        }
        if self.stand_off.watch(pose, tracks, dt, config) {
            self.step = choose(situation).map(|end| (situation.pose * end, LONGEST));
        }
        self.step.take_if(|(end, left)| {
            *left -= situation.dt;
            *left < 0.0 || end.distance(pose * Point::ORIGIN) < STILL
        });
        let (end, _) = self.step?;
        Some(situation.pursue(end.relative_to(&situation.pose), SPEED.min(situation.top_speed())))
    }
}

/// The end of the step that gains most, of those that are free and within the free width.
fn choose(situation: &Situation) -> Option<Point> {
    let (here, radius) = (situation.station(0.0), situation.config.robot.radius);
    let near: Vec<Disc> = Disc::all(situation.hits, situation.tracks)
        .filter(|disc| disc.centre.coords.norm() < disc.radius + radius + 2.0 * LENGTH)
        .collect();
    let is_free = |end: &Point| {
        let (run, step) = (situation.run, Segment::new(Point::ORIGIN, *end));
        let along = (*end - here.position).dot(&here.tangent);
        let on_run = along.min(run.remaining()).max(-run.progress.distance());
        let there = situation.station(on_run);
        let offset = there.offset_of(*end);
        // Beyond the ends of the run only the plan's clearance tells what is free.
        let is_allowed = (on_run == along && there.within_free_width(offset) == offset)
            || there.position.distance(*end) < there.clearance - situation.config.required_clearance();
        let is_clear_of = |disc: &Disc| {
            step.at(step.project(disc.centre)).distance(disc.centre) > disc.radius + radius + GAP
                || end.coords.turn_to(disc.centre.coords).abs() > TAU / 4.0 + AWAY
        };
        is_allowed && near.iter().all(is_clear_of)
    };
    let gain = |end: &Point| end.coords.dot(&here.tangent) + FACING * end.x;
    let ends = (0..DIRECTIONS).map(|index| {
        Point::ORIGIN + Vector::from_heading(TAU * f64::from(index) / f64::from(DIRECTIONS)) * LENGTH
    });
    ends.filter(is_free).max_by(|a, b| gain(a).total_cmp(&gain(b)))
}
