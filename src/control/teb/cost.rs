//! What a band costs, in seconds: the time at its end, and the squares of each segment's residuals.

use nalgebra::{SVector, UnitComplex};

use super::band::{Band, Node, Segment, least_radius};
use super::corridor::Corridor;
use crate::config::Config;
use crate::control::local_planner::Situation;
use crate::control::yielding::{is_leading, turned_back};
use crate::geometry::{self, Planar, Point, Vector};
use crate::model::Footprint;
use crate::perceive::Track;

/// Weights of the limits: what a metre or a second costs at twice the limit.
const OVERSPEED: f64 = 10.0;
const OVER_ACCELERATION: f64 = 30.0;
const OVER_TURNING: f64 = 20.0;
/// Turning costs only beyond this many times its limit. The yaw rate has at least this many seconds to change.
const TURNING_ALLOWANCE: f64 = 1.1;
const LEAST_TURNING_TIME: f64 = 0.15;
/// What a metre costs at 1 m/s² or a quicker robot's full acceleration, and at a curvature of 1/m beyond the path's, standing and for each (m/s)².
const ACCELERATION: f64 = 0.08;
const SWERVING: f64 = 0.02;
const SWERVING_AT_SPEED: f64 = 0.12;
/// What a metre costs for each metre of offset, and the offset under which that is a square instead.
const OFFSET: f64 = 0.1;
const ON_THE_PATH: f64 = 0.04;
/// What a metre costs for each square metre within `BOUND_GAP` of a bound, and `HIT_GAP` of a hit's stop margin.
const AT_THE_BOUND: f64 = 300.0;
const BOUND_GAP: f64 = 0.02;
const NEAR_A_HIT: f64 = 300.0;
const HIT_GAP: f64 = 0.08;
/// The same for this many metres inside the free width, so that the robot passes midway between a person and a wall.
const NEAR_THE_EDGE: f64 = 14.0;
const EDGE: f64 = 0.4;
/// The ends of a body swing out by this share of its reach for each radian from the path, up to this many.
const SWING: f64 = 0.7;
const MOST_SWING_ANGLE: f64 = 0.7;
/// The gap to keep from what moves, and the least. A segment pays these weights for each square metre short of them.
const COMFORTABLE_GAP: f64 = 0.6;
const UNCOMFORTABLE: f64 = 5.0;
const LEAST_GAP: f64 = 0.25;
const TOO_NEAR: f64 = 50.0;
/// Short segments are many, so each pays this share of that, and this much more for each metre of its length.
const SEGMENT_SHARE: f64 = 0.4;
const SHARE_PER_METRE: f64 = 2.0;
/// A mover matters to a segment's derivatives up to this many metres beyond the comfortable gap.
const OF_INTEREST: f64 = 0.3;
/// A track's uncertainty adds up to this many metres to its radius.
const MOST_UNCERTAINTY: f64 = 0.2;
/// A prediction's radius grows by this many metres a second for this many seconds, and after this many it counts half.
const DOUBT: f64 = 0.05;
const DOUBT_TIME: f64 = 2.0;
const HALF_LIFE: f64 = 3.0;
/// Beside someone, the robot keeps to this many m/s, plus this many for each metre of gap.
const CREEPING: f64 = 0.5;
const SPEED_PER_GAP: f64 = 1.5;
const HURRYING: f64 = 1.0;
/// Whoever moves also claims the place that they reach in this many seconds, so the robot passes behind.
const RIGHT_OF_WAY: f64 = 0.7;
/// Whoever comes towards the robot, by this cosine, also claims places these many metres to the side, so it keeps to its own.
const ONCOMING: f64 = 0.6;
const KEEP_SIDE: [f64; 3] = [0.65, 1.3, 1.95];
/// If they are set to pass this many metres to its own side, they claim that side instead.
const HEAD_ON: f64 = 0.45;
/// Up to this many m/s of theirs sideways count as none.
const DRIFT: f64 = 0.1;
/// Whoever walks ahead also claims the place that they left this many seconds ago, since they may turn round.
const HEADWAY: f64 = 1.2;
/// The gap to keep from a claim, and the weight of one that is more than a courtesy.
const CLAIMED_GAP: f64 = 0.35;
const FIRM_CLAIM: f64 = 25.0;

/// A segment has this many residuals. The last few are for hits and for what moves.
pub const RESIDUALS: usize = 10;
const OF_OBSTACLES: usize = 3;

pub type Residuals = SVector<f64, RESIDUALS>;

/// A disc that moves evenly, in the map frame, as of the band's start.
#[derive(Clone, Copy)]
pub struct Mover {
    position: Point,
    velocity: Vector,
    radius: f64,
    /// Its weight, if it is no body but floor that one claims.
    claim: Option<f64>,
}

pub struct Problem<'a> {
    pub corridor: &'a Corridor,
    pub config: &'a Config,
    movers: Vec<Mover>,
    /// 1 forwards and −1 backwards.
    sign: f64,
    reach: f64,
}

impl<'a> Problem<'a> {
    pub fn new(corridor: &'a Corridor, situation: &Situation<'a>) -> Self {
        let movers = situation.tracks.iter().flat_map(|track| movers(track, situation, corridor)).collect();
        let config = situation.config;
        Self { corridor, config, movers, sign: situation.run.sign(), reach: config.robot.outer_radius() }
    }

    pub fn cost(&self, band: &Band) -> f64 {
        band.0[band.0.len() - 1].y + self.sum(band, |residuals| residuals.norm_squared())
    }

    /// The part of the cost that is for hits and for what moves.
    pub fn obstacle_cost(&self, band: &Band) -> f64 {
        self.sum(band, |residuals| {
            residuals.fixed_rows::<OF_OBSTACLES>(RESIDUALS - OF_OBSTACLES).norm_squared()
        })
    }

    fn sum(&self, band: &Band, of: impl Fn(Residuals) -> f64) -> f64 {
        (0..band.0.len() - 1).map(|index| of(self.residuals(index, window(band, index), &self.movers))).sum()
    }

    /// The movers that matter to the segment at `index`.
    pub fn movers_near(&self, index: usize, [_, from, to]: [Node; 3]) -> impl Iterator<Item = Mover> {
        let within = self.reach + COMFORTABLE_GAP + OF_INTEREST;
        let is_near =
            move |mover: &Mover| self.closest(index, from, to, mover).0.norm() < mover.radius + within;
        self.movers.iter().copied().filter(is_near)
    }

    /// The residuals of the segment at `index`, given the nodes before it, at its start and at its end.
    pub fn residuals(&self, index: usize, [earlier, from, to]: [Node; 3], movers: &[Mover]) -> Residuals {
        let (corridor, robot) = (self.corridor, &self.config.robot);
        let (segment, end) =
            (Segment::between(from, to, corridor.gap_after(index)), &corridor.sections[index + 1]);
        let (before, speed_before) = match index {
            0 => (
                Segment { length: 0.0, heading: corridor.start.heading, duration: 0.0 },
                corridor.start.speed,
            ),
            _ => {
                let before = Segment::between(earlier, from, corridor.gap_after(index - 1));
                (before, before.speed())
            }
        };
        let (speed, limit, span) =
            (segment.speed(), corridor.speed_after(index), before.length.midpoint(segment.length));
        let acceleration = (speed * speed - speed_before * speed_before) / (2.0 * span);
        // Along the path, or a long step sideways would pass for a gentle turn.
        let swerve = (segment.heading - before.heading) / corridor.stride(index);
        let (curvature, mean_speed) =
            (corridor.sections[index].curvature + swerve, speed.midpoint(speed_before));
        let mut turning = curvature.abs() * least_radius(mean_speed, robot);
        if index == 0 {
            // The yaw rate can change only so much. Later on, the cost of swerving sees to that.
            let reachable = robot.max_yaw_accel * segment.duration.max(LEAST_TURNING_TIME);
            turning = turning.max((curvature * mean_speed - corridor.start.yaw_rate).abs() / reachable);
        }
        let beyond = |inset: f64| {
            to.x - to.x.clamp((end.bounds[0] + inset).min(0.0), (end.bounds[1] - inset).max(0.0))
        };
        let least_time = segment.length / limit;
        let [crowding, hurry] = self.among_movers(index, from, to, segment, movers);
        let over = |weight: f64, excess: f64| weight.sqrt() * excess.max(0.0);
        Residuals::from([
            // The shift makes this balance the cost of time exactly at the limit.
            over(OVERSPEED * least_time, 1.0 + 0.5 / OVERSPEED - segment.duration / least_time),
            over(
                OVER_ACCELERATION * span,
                (acceleration / robot.max_accel).max(-acceleration / robot.max_decel) - 1.0,
            ),
            over(OVER_TURNING * span, turning - TURNING_ALLOWANCE),
            (ACCELERATION * span).sqrt() * acceleration / robot.max_accel.max(1.0),
            ((SWERVING + SWERVING_AT_SPEED * limit * limit) * span).sqrt() * swerve,
            (OFFSET * corridor.gap_after(index) / (Vector::new(to.x, ON_THE_PATH).norm() + ON_THE_PATH))
                .sqrt()
                * to.x,
            (segment.length
                * (AT_THE_BOUND * beyond(BOUND_GAP).powi(2) + NEAR_THE_EDGE * beyond(EDGE).powi(2)))
            .sqrt(),
            (NEAR_A_HIT * segment.length).sqrt() * self.among_hits(&end.blocked, to.x, segment.heading),
            crowding,
            hurry,
        ])
    }

    /// How far the body is within the gaps that it should keep to either side.
    fn among_hits(&self, blocked: &[[f64; 2]], offset: f64, heading: f64) -> f64 {
        let swing = self
            .config
            .robot
            .footprint
            .as_ref()
            .map_or(0.0, |_| SWING * self.reach * heading.abs().min(MOST_SWING_ANGLE));
        let wanted = self.config.follow.stop_margin + HIT_GAP + swing;
        let depths =
            blocked.iter().map(|[low, high]| (wanted - (low - offset).max(offset - high)).max(0.0).powi(2));
        depths.sum::<f64>().sqrt()
    }

    /// The residuals for passing movers too near, and too fast.
    fn among_movers(
        &self,
        index: usize,
        from: Node,
        to: Node,
        segment: Segment,
        movers: &[Mover],
    ) -> [f64; 2] {
        let (section, mut crowding, mut hurry) = (&self.corridor.sections[index], 0.0, 0.0_f64);
        for mover in movers.iter().filter(|_| !section.is_past_the_end) {
            let (apart, time) = self.closest(index, from, to, mover);
            if apart.norm() > self.reach + mover.radius + COMFORTABLE_GAP + DOUBT * DOUBT_TIME {
                continue;
            }
            let facing =
                || UnitComplex::new((section.station.tangent * self.sign).heading() + segment.heading);
            let local =
                if self.config.robot.footprint.is_some() { facing().inverse() * apart } else { apart };
            let gap = self.config.robot.distance_to(Point::ORIGIN + local) - mover.radius;
            // What stands gets no less certain with time, or it would pay to wait for ever.
            let age = time * mover.velocity.norm().min(1.0);
            let short_of = |wanted: f64| (wanted - gap + DOUBT * age.min(DOUBT_TIME)).max(0.0).powi(2);
            let discomfort = match mover.claim {
                Some(weight) => weight * short_of(CLAIMED_GAP),
                None => UNCOMFORTABLE * short_of(COMFORTABLE_GAP) + TOO_NEAR * short_of(LEAST_GAP),
            };
            crowding += discomfort / (1.0 + age / HALF_LIFE);
            if mover.claim.is_none() {
                hurry = hurry.max(segment.speed() - CREEPING - SPEED_PER_GAP * gap.max(0.0));
            }
        }
        [
            (crowding * (SEGMENT_SHARE + SHARE_PER_METRE * self.corridor.gap_after(index))).sqrt(),
            (HURRYING * segment.length).sqrt() * hurry,
        ]
    }

    /// From the base to a mover when they are closest during the segment at `index`, and when that is.
    fn closest(&self, index: usize, from: Node, to: Node, mover: &Mover) -> (Vector, f64) {
        let apart = |index: usize, node: Node| {
            let base = self.corridor.sections[index].station.beside(node.x);
            Point::ORIGIN + (mover.position + mover.velocity * node.y - base)
        };
        let relative = geometry::Segment::new(apart(index, from), apart(index + 1, to));
        let share = relative.project(Point::ORIGIN);
        (relative.at(share).coords, from.y + share * (to.y - from.y))
    }
}

/// The nodes that the residuals of the segment at `index` depend on.
pub fn window(band: &Band, index: usize) -> [Node; 3] {
    [band.0[index.saturating_sub(1)], band.0[index], band.0[index + 1]]
}

/// A track as a disc, with the places that it claims.
fn movers(track: &Track, situation: &Situation, corridor: &Corridor) -> impl Iterator<Item = Mover> + use<> {
    let robot = situation.pose;
    let (mut velocity, here) = (robot * track.velocity, corridor.sections[0].station);
    let is_oncoming = velocity.dot(&here.tangent) < -ONCOMING * velocity.norm();
    if is_oncoming {
        velocity = without_drift(velocity, here.tangent);
    }
    let position = robot * track.position + velocity * corridor.start.delay;
    let body = Mover {
        position,
        velocity,
        radius: track.radius + track.uncertainty.min(MOST_UNCERTAINTY),
        claim: None,
    };
    let claim =
        |shift: Vector, weight: f64| Mover { position: position + shift, claim: Some(weight), ..body };
    let is_ahead = is_leading(track, robot.inverse_transform_vector(&here.tangent));
    let claims = [
        Some(claim(velocity * RIGHT_OF_WAY, UNCOMFORTABLE)),
        is_ahead.then(|| claim(-velocity * HEADWAY, UNCOMFORTABLE)),
        turned_back(track, situation.hits).map(|back| Mover {
            velocity: -velocity,
            ..claim(robot * (back.position - track.position), FIRM_CLAIM)
        }),
    ];
    let beside = KEEP_SIDE
        .map(|metres| is_oncoming.then(|| claim(robot * wrong_side(track, situation) * metres, FIRM_CLAIM)));
    [body].into_iter().chain(claims.into_iter().chain(beside).flatten())
}

/// Noise in an oncoming track's `velocity` must shift neither the place where they meet, nor the side.
fn without_drift(velocity: Vector, tangent: Vector) -> Vector {
    velocity - tangent.left() * tangent.perp(&velocity).clamp(-DRIFT, DRIFT)
}

/// The side of an oncoming `track` that the robot must not pass, as a direction in the base frame.
///
/// It is judged by their relative motion, which is the same for both, so two robots agree.
fn wrong_side(track: &Track, situation: &Situation) -> Vector {
    let own = Vector::x() * situation.run.sign() * situation.velocity.linear.abs().max(DRIFT);
    let theirs = without_drift(track.velocity, situation.station(0.0).tangent);
    let closing = (own - theirs).try_normalize(1e-9).unwrap_or_else(Vector::x);
    let robot = &situation.config.robot;
    let half_width = robot.footprint.as_ref().map_or(robot.radius, Footprint::inner_radius);
    let halfway = situation.station(track.position.coords.norm() / 2.0);
    let (offset, needed) = (halfway.offset_of(track.position), track.radius + half_width + LEAST_GAP / 2.0);
    let side = situation.config.path.keep_side.oncoming();
    let [own_width, other_width] = if side > 0.0 {
        [halfway.free_right, halfway.free_left]
    } else {
        [halfway.free_left, halfway.free_right]
    };
    let only_other_is_open = side * offset - needed < -own_width && side * offset + needed < other_width;
    let keeps_side = side * closing.perp(&track.position.coords) > -HEAD_ON && !only_other_is_open;
    closing.left() * if keeps_side { side } else { -side }
}
