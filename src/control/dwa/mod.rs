//! The Dynamic Window Approach: the velocities that the robot can reach in one step, ranked by their arcs.

mod lane;

use std::f64::consts::TAU;

use super::leg::Station;
use super::local_planner::{LocalPlanner, Proposal, Situation};
use super::yielding;
use crate::geometry::{Planar, Point, Vector, chord_of_arc};
use crate::perceive::Velocity;

const LINEAR_SAMPLES: u32 = 4;
const ANGULAR_SAMPLES: u32 = 11;
/// An arc is judged over this many metres, plus the distance covered in this many seconds.
const LOOKAHEAD_DISTANCE: f64 = 0.2;
const LOOKAHEAD_TIME: f64 = 0.38;
/// Weights of the cost's terms. Distances count per metre, speed per width of the window.
const PATH_DISTANCE: f64 = 4.0;
const PROGRESS: f64 = 1.0;
const CLEARANCE: f64 = 6.0;
const SPEED: f64 = 0.03;
const SMOOTHNESS: f64 = 0.005;
const BEYOND_FREE_WIDTH: f64 = 10.0;

#[derive(Debug, Default)]
pub struct Dwa {
    /// How far to the left of the path it is steering, to pass something.
    offset: f64,
}

/// What the arcs of one step are judged by, in the base frame.
struct Objective<'a> {
    situation: &'a Situation<'a>,
    /// The path at the end of the lookahead, and the point beside it that the robot steers for.
    station: Station,
    lookahead_point: Point,
    /// The curvature and the length of the arc through that point.
    curvature: f64,
    length: f64,
    hits: Vec<Point>,
}

impl LocalPlanner for Dwa {
    fn propose(&mut self, situation: &Situation) -> Proposal {
        let Situation { command, dt, config, .. } = *situation;
        self.offset = lane::offset(situation, self.offset);
        let objective = Objective::new(situation, self.offset);
        let passing = if self.offset == 0.0 || !situation.tracks.is_empty() {
            f64::INFINITY
        } else {
            config.path.narrow_speed
        };
        let speeds = [0.0, yielding::speed(situation, self.offset).min(passing)]
            .map(|speed| situation.on_arc(speed, 0.0).linear);
        let (turn, most) = (config.robot.max_yaw_accel * dt, config.robot.max_yaw_rate);
        let rates = [(command.angular - turn).max(-most), (command.angular + turn).min(most)];

        let window = spread(speeds, LINEAR_SAMPLES).filter(|&linear| linear > 0.0).flat_map(|linear| {
            // Even samples are too coarse for a door, so the arc through the lookahead point is one more.
            let exact = (linear * objective.curvature).max(rates[0]).min(rates[1]);
            spread(rates, ANGULAR_SAMPLES).chain([exact]).map(move |angular| Velocity { linear, angular })
        });
        let mut ranked: Vec<_> = window.map(|velocity| (objective.cost(velocity), velocity)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let velocities = ranked.into_iter().map(|(_, velocity)| velocity).collect();
        Proposal { bearing: objective.lookahead_point.coords.heading(), velocities }
    }
}

impl<'a> Objective<'a> {
    fn new(situation: &'a Situation, offset: f64) -> Self {
        let sideways =
            offset.abs().max((offset - situation.station(0.0).offset_of(Point::ORIGIN)).abs() * 2.0);
        let ahead = LOOKAHEAD_DISTANCE + LOOKAHEAD_TIME * situation.velocity.linear.abs() + sideways / 2.0;
        let station = situation.station(ahead);
        let lookahead_point = station.beside(station.within_free_width(offset));
        let (chord, half_turn) = (lookahead_point.coords, lookahead_point.coords.heading().abs().max(1e-6));
        let length = chord.norm() * half_turn / half_turn.sin().max(0.5 * half_turn);
        let reach = length + situation.config.required_clearance();
        let hits = situation.hits.iter().copied().filter(|hit| hit.coords.norm() < reach).collect();
        Self {
            situation,
            station,
            lookahead_point,
            curvature: 2.0 * chord.y / chord.norm_squared().max(1e-9),
            length,
            hits,
        }
    }

    fn cost(&self, velocity: Velocity) -> f64 {
        let Situation { command, dt, config, .. } = *self.situation;
        let (curvature, needed) = (velocity.angular / velocity.linear, config.required_clearance());
        let end = Point::ORIGIN + chord_of_arc(0.0, self.length, curvature * self.length);
        let offset = self.station.offset_of(end);
        // To first order, so that an arc that curls up on the spot does not seem to stay on the path.
        let sideways = (curvature - self.curvature).abs() * self.length.powi(2) / 2.0;
        // Slowing down must pay when the window cannot turn sharply enough at this speed.
        let window_width = (config.robot.max_accel + config.robot.max_decel) * dt;
        PATH_DISTANCE * sideways
            + PROGRESS * self.station.tangent.dot(&(end - self.lookahead_point)).abs()
            + BEYOND_FREE_WIDTH * (offset - self.station.within_free_width(offset)).abs()
            + CLEARANCE * (needed - self.clearance(curvature, needed)).powi(2) / needed.max(0.1)
            - SPEED * velocity.linear / window_width
            + SMOOTHNESS * (velocity.angular - command.angular).abs()
    }

    /// The least distance to the hits that lie beside the arc, up to `enough`.
    fn clearance(&self, curvature: f64, enough: f64) -> f64 {
        // Never quite straight, so that one formula serves.
        let radius = curvature.abs().max(1e-5).recip();
        let beside = self.hits.iter().filter_map(|hit| {
            let from_centre = Vector::new(radius - hit.y * curvature.signum(), hit.x);
            let distance = (from_centre.norm() - radius).abs();
            (distance < enough && from_centre.heading().rem_euclid(TAU) * radius <= self.length)
                .then_some(distance)
        });
        beside.fold(enough, f64::min)
    }
}

/// `count` values from one end of a range to the other.
fn spread([low, high]: [f64; 2], count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| low + (high - low) * f64::from(index) / f64::from(count - 1))
}
