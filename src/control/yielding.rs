//! Giving way to what moves: where a track will be met, how fast to go meanwhile, and when to brake for it.

use std::iter::successors;

use nalgebra::Isometry2;

use super::limits::{approach_speed, braked};
use super::local_planner::Situation;
use crate::config::Config;
use crate::geometry::{Planar, Point, Vector};
use crate::model::Footprint;
use crate::perceive::{Track, Velocity};

/// Tracks are predicted for this many seconds, in this many steps.
const HORIZON: f64 = 3.0;
const STEPS: u32 = 15;
/// Metres to keep from them.
pub const GAP: f64 = 0.35;
/// These shares of the speed allowed are tried in turn.
const PACES: [f64; 5] = [1.0, 0.75, 0.5, 0.25, 0.0];
/// None is given up for a gap that is short by up to this many metres.
const GAP_TOLERANCE: f64 = 0.05;
/// The way of travel is that of the path this many metres ahead.
const PREVIEW: f64 = 0.5;
/// A track crosses that way if it has this many m/s across it. By these cosines it is oncoming, or goes the same way.
const CROSSING: f64 = 0.3;
const ONCOMING: f64 = 0.9;
const SAME_WAY: f64 = 0.6;
/// A meeting is put this many metres to the side on which they should go by, and counts for this many seconds after.
const SIDE_BIAS: f64 = 0.1;
const AFTERMATH: f64 = 0.3;

/// The robot must be able to stop this many metres short of them. Its braking is followed in steps of this many seconds.
const LAST_GAP: f64 = 0.15;
const BRAKING_STEP: f64 = 0.05;
/// These shares of the way to full braking are tried in turn.
const EASINGS: [f64; 4] = [0.0, 0.25, 0.5, 0.75];
/// What is less than this many metres ahead for each metre aside is being passed.
const ABEAM: f64 = 0.3;
/// A track that turns at the robot stops this many metres short of it. The robot may still roll this many.
const SEPARATION: f64 = 0.1;
const ROLLING: f64 = 0.08;
/// It may have turned as soon as it was last seen, which counts for up to this many seconds.
const MOST_UNSEEN: f64 = 0.5;
/// The front of a robot reaches this many radians to either side.
const FRONT: f64 = 0.6;
/// What moves at under this many m/s has no course.
const CREEPING: f64 = 0.3;

/// A disc to steer round, in the base frame.
#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: Point,
    pub radius: f64,
}

impl Disc {
    /// What stands and what moves, where it is now.
    pub fn all(hits: &[Point], tracks: &[Track]) -> impl Iterator<Item = Self> {
        let hits = hits.iter().map(|&centre| Self { centre, radius: 0.0 });
        hits.chain(tracks.iter().map(|track| Self { centre: track.position, radius: track.radius }))
    }
}

/// Where each track that moves along the path will be met. Those that cross are better waited for.
pub fn encounters(situation: &Situation) -> Vec<Disc> {
    let travel = situation.station(PREVIEW).tangent;
    let meet = |track: &Track| {
        let closing = travel * situation.top_speed() - track.velocity;
        let time = track.position.coords.dot(&closing) / closing.norm_squared();
        let is_crossing = track.velocity.perp(&travel).abs() > CROSSING;
        let bias = Vector::y() * SIDE_BIAS * situation.config.path.keep_side.oncoming();
        let centre = track.position + track.velocity * time.max(0.0) + bias;
        (!is_crossing && (-AFTERMATH..HORIZON).contains(&time))
            .then_some(Disc { centre, radius: track.radius + GAP })
    };
    situation.tracks.iter().filter_map(meet).collect()
}

/// The highest speed at which a robot that moves over to `offset` keeps its gap, or else comes least near.
pub fn speed(situation: &Situation, offset: f64) -> f64 {
    let (robot, top) = (&situation.config.robot, situation.top_speed());
    let (now, step) = (situation.command.linear, HORIZON / f64::from(STEPS));
    let present = situation.station(0.0).offset_of(Point::ORIGIN);
    // To slow down for these would only put off the meeting.
    let is_oncoming = |track: &Track| {
        track.velocity.dot(&situation.station(PREVIEW).tangent) < -ONCOMING * track.velocity.norm()
    };
    let gap_at = |wanted: f64| {
        let (mut speed, mut along, mut least) = (now, 0.0, GAP);
        for time in (1..=STEPS).map(|count| f64::from(count) * step) {
            speed = wanted.min(speed + robot.max_accel * step).max(speed - robot.max_decel * step);
            along = situation.run.remaining().min(along + speed * step);
            let place = situation
                .station(along)
                .beside(present + (offset - present).clamp(-along / 2.0, along / 2.0));
            let gaps = (situation.tracks.iter().filter(|track| !is_oncoming(track)))
                .map(|track| place.distance(track.position + track.velocity * time) - track.radius);
            least = gaps.fold(least, |least, gap| least.min(gap - robot.radius + GAP_TOLERANCE));
        }
        least
    };
    let speeds = PACES.iter().map(|pace| (gap_at(pace * top), pace * top));
    speeds.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map_or(0.0, |(_, speed)| speed)
}

/// `wanted`, slowed on its arc so that the robot is not still driving at a track, or one of the `newcomers`, as they meet.
///
/// The safety filter takes everything to stand still, so someone can step into the room that it has kept.
pub fn yield_to_tracks(situation: &Situation, newcomers: &[Track], wanted: Velocity) -> Velocity {
    if situation.tracks.is_empty() || wanted.linear == 0.0 {
        return wanted;
    }
    let slowest = situation.on_arc(0.0, wanted.angular / wanted.linear.abs());
    // A close pass that braking would not widen may go ahead, and the robot may always leave.
    let present = |track: &Track| situation.config.robot.distance_to(track.position) - track.radius;
    let enough = |track: &Track| {
        (stopping_gap(situation, slowest, track) - 1e-3).clamp(LAST_GAP / 2.0, LAST_GAP).min(present(track))
    };
    let enough: Vec<_> = situation.tracks.iter().map(|track| (track, enough(track))).collect();
    let is_careful = |velocity: &Velocity| {
        enough.iter().all(|&(track, gap)| stopping_gap(situation, *velocity, track) >= gap)
            && situation
                .tracks
                .iter()
                .chain(newcomers)
                .all(|track| is_out_of_reach(situation, *velocity, track))
    };
    EASINGS.into_iter().map(|share| wanted.lerp(slowest, share)).find(is_careful).unwrap_or(slowest)
}

/// Whether a body that turns on the spot at `rate` rad/s could stop before it swings at one of `tracks`.
pub fn may_swing(rate: f64, tracks: &[Track], config: &Config) -> bool {
    let Config { robot, follow, .. } = config;
    let seconds = follow.reaction_time + BRAKING_STEP + rate.abs() / robot.max_yaw_accel;
    let steps = (seconds / BRAKING_STEP).ceil();
    let turns = (1..=steps as u32).map(|step| Isometry2::rotation(rate * seconds * f64::from(step) / steps));
    tracks.iter().all(|track| {
        let gap = |place: Point| robot.distance_to(place) - track.radius;
        let places = [track.position, track.position + track.velocity * seconds];
        places.into_iter().all(|place| {
            turns.clone().all(|turned| gap(place.relative_to(&turned)) >= gap(place).min(LAST_GAP) - 1e-9)
        })
    })
}

/// Whether `track` goes ahead of a robot that travels in this `direction`, and the same way.
pub fn is_leading(track: &Track, direction: Vector) -> bool {
    track.velocity.dot(&direction) > SAME_WAY * track.velocity.norm()
        && track.position.coords.dot(&direction) > 0.0
}

/// Whoever walks at a wall will not go on. This is `track` as it would come back, if that is soon.
pub fn turned_back(track: &Track, hits: &[Point]) -> Option<Track> {
    let (speed, course) = (track.velocity.norm(), track.velocity.try_normalize(CREEPING)?);
    let towards =
        hits.iter().map(|&hit| hit - track.position).filter(|to| course.perp(to).abs() < track.radius);
    let free = towards.map(|to| to.dot(&course)).filter(|&ahead| ahead > 0.0).reduce(f64::min)?;
    let until = (free - 2.0 * track.radius).max(0.0) / speed;
    let position = track.position + track.velocity * 2.0 * until;
    (until < HORIZON / 2.0).then_some(Track { position, velocity: -track.velocity, ..*track })
}

/// The times and poses of a robot that takes up `velocity` and then brakes, until it is down to `speed`.
fn braking(
    situation: &Situation,
    velocity: Velocity,
    speed: f64,
) -> impl Iterator<Item = (f64, Isometry2<f64>)> {
    let Config { robot, follow, .. } = situation.config;
    let advance = move |&(time, pose, velocity): &(f64, Isometry2<f64>, Velocity)| {
        let now = if time < follow.reaction_time { velocity } else { braked(velocity, BRAKING_STEP, robot) };
        (now.linear.abs() > speed).then(|| (time + BRAKING_STEP, pose * now.displacement(BRAKING_STEP), now))
    };
    successors(Some((0.0, Isometry2::identity(), velocity)), advance)
        .skip(1)
        .map(|(time, pose, _)| (time, pose))
}

/// The least gap to a `track` that keeps its course, while it is ahead of a robot that brakes from `velocity`.
fn stopping_gap(situation: &Situation, velocity: Velocity, track: &Track) -> f64 {
    braking(situation, velocity, 0.0)
        .map(|(time, pose)| (track.position + track.velocity * time).relative_to(&pose))
        .filter(|place| place.x * velocity.linear.signum() > ABEAM * place.y.abs())
        .map(|place| situation.config.robot.distance_to(place) - track.radius)
        .fold(f64::INFINITY, f64::min)
}

/// Speed and separation monitoring, as in ISO/TS 15066: wherever `track` turns, it cannot get in front of a
/// robot that brakes from `velocity` before that has all but stopped.
fn is_out_of_reach(situation: &Situation, velocity: Velocity, track: &Track) -> bool {
    let (robot, sign, speed) = (&situation.config.robot, velocity.linear.signum(), velocity.linear.abs());
    if speed <= approach_speed(ROLLING, robot.max_decel, situation.config.follow.reaction_time) {
        return true;
    }
    let nose =
        |footprint: &Footprint| footprint.corners().iter().map(|corner| sign * corner.x).fold(0.0, f64::max);
    let nose = robot.footprint.as_ref().map_or(robot.radius, nose);
    let front =
        [0.0, FRONT, -FRONT].map(|bearing| Point::ORIGIN + Vector::from_heading(bearing) * sign * nose);
    // Two may swerve the same way, so a swerve counts only once it has been made.
    let ways = [velocity, Velocity { angular: 0.0, ..velocity }];
    // Even from a creep, it must have begun to brake.
    let creeping =
        (2.0 * robot.max_decel * ROLLING).sqrt().min(speed - 2.0 * robot.max_decel * BRAKING_STEP).max(0.0);
    let unseen = track.unseen.min(MOST_UNSEEN);
    let last_seen = track.position - track.velocity * unseen;
    ways.into_iter().flat_map(|way| braking(situation, way, creeping)).all(|(time, pose)| {
        let (place, reach) =
            (last_seen.relative_to(&pose), track.radius + track.residual + track.pace * (unseen + time));
        front.iter().all(|&point| place.distance(point) > reach + SEPARATION)
    })
}
