//! A timed elastic band (Rösmann et al., 2012), in the frame of the path.
//!
//! The band has a pose at each of a row of stations, which can slide across the path, and a time for each.
//! Both are optimised together. Times are absolute, so that a predicted obstacle involves only
//! neighbouring poses, and the normal equations stay banded.

mod band;
mod banded_matrix;
mod corridor;
mod cost;
mod optimise;

use super::local_planner::{LocalPlanner, Proposal, Situation};
use crate::geometry::Point;
use band::Band;
use corridor::Corridor;
use cost::Problem;

/// Iterations for the band of the last step, and for each rival.
const ITERATIONS: usize = 5;
const RIVAL_ITERATIONS: usize = 7;
/// Rivals begin at these offsets, in metres, and with the robot at these shares of its speed.
const OFFSETS: [f64; 5] = [0.0, -0.7, 0.7, -1.3, 1.3];
const PACES: [f64; 3] = [1.0, 0.45, 0.04];
/// They are tried only while obstacles cost this many seconds, or all costs this many beyond the least time.
const NEGLIGIBLE_COST: f64 = 0.03;
const NEGLIGIBLE_DELAY: f64 = 0.5;
/// The best seed is optimised at every step, and this many after it in turn.
const RUNNERS_UP: usize = 4;
/// A rival must save this many seconds, and this share of the delay, so that the robot does not dither.
const SWITCHING_COST: f64 = 0.15;
const SWITCHING_SHARE: f64 = 0.15;

#[derive(Debug, Default)]
pub struct Teb {
    /// The last band in the map frame, with its times, so that it outlives a new plan.
    last: Vec<(Point, f64)>,
    steps: usize,
}

impl LocalPlanner for Teb {
    fn serves_bodies(&self) -> bool {
        true
    }

    fn propose(&mut self, situation: &Situation) -> Proposal {
        let corridor = Corridor::new(situation);
        let problem = Problem::new(&corridor, situation);
        let band = self.choose(&problem, Band::through(&corridor, &self.last));
        self.last = band.points(&corridor);
        self.steps += 1;
        steer(&band, &corridor, situation)
    }
}

impl Teb {
    /// The last band, improved, unless passing on another side or yielding has become clearly better.
    fn choose(&self, problem: &Problem, last: Band) -> Band {
        let (kept, cost) = optimise::minimise(problem, last, ITERATIONS);
        let delay = cost - problem.corridor.least_time();
        if problem.obstacle_cost(&kept) < NEGLIGIBLE_COST && delay < NEGLIGIBLE_DELAY {
            return kept;
        }
        let seeds = OFFSETS.iter().flat_map(|&offset| {
            PACES.map(|pace| Band::seed(problem.corridor, offset, pace, &problem.config.robot))
        });
        let mut seeds: Vec<_> = seeds.map(|seed| (problem.cost(&seed), seed)).collect();
        seeds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ranks = [0, 1 + self.steps % RUNNERS_UP].into_iter();
        let rivals = ranks.map(|rank| optimise::minimise(problem, seeds[rank].1.clone(), RIVAL_ITERATIONS));
        let to_beat = cost - SWITCHING_COST.max(SWITCHING_SHARE * delay);
        rivals
            .filter(|rival| rival.1 < to_beat)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(kept, |best| best.0)
    }
}

/// The velocities that begin `band`.
fn steer(band: &Band, corridor: &Corridor, situation: &Situation) -> Proposal {
    const LOOKAHEAD: f64 = 0.25;
    /// Above this share of the speed allowed for this many seconds, only the limits hold the band back.
    const FLAT_OUT: f64 = 0.96;
    const SOON: f64 = 1.5;
    let (first, now) = (band.segment(corridor, 0), corridor.start.speed);
    // At a constant acceleration the segment's mean speed is reached halfway through its time.
    let share = (2.0 * situation.dt / first.duration).clamp(0.5, 1.0);
    // The first segment is too short to show braking.
    let mut soon = (0..band.0.len() - 1).take_while(|&index| band.0[index].y < SOON);
    let is_flat_out =
        soon.all(|index| band.segment(corridor, index).speed() > FLAT_OUT * corridor.speed_after(index));
    let speed = if is_flat_out { corridor.sections[1].speed } else { now + (first.speed() - now) * share };
    let speed = speed.min(situation.top_speed());

    // The safety filter judges a command by its arc, which the band may soon leave.
    let to_stop = speed * speed / (2.0 * situation.config.robot.max_decel);
    let curvatures = [0.0, LOOKAHEAD + to_stop / 2.0].map(|ahead| band.curvature(corridor, ahead));
    let velocities =
        [speed, 0.0].into_iter().flat_map(|speed| curvatures.map(|each| situation.on_arc(speed, each)));
    Proposal { bearing: band.bearing(corridor, LOOKAHEAD), velocities: velocities.collect() }
}
