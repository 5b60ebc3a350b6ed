//! How far beside the path to steer, to pass something that the plan does not know of.
//!
//! A dynamic window sees only a second ahead, and by itself would drive up to an obstacle and stop.

use crate::control::leg::Station;
use crate::control::local_planner::Situation;
use crate::control::yielding;

/// The path is looked at every this many metres, and offsets are tried at half that.
const STEP: f64 = 0.1;
/// It is searched for obstacles this many metres beyond the braking distance.
const FORESIGHT: f64 = 1.5;
/// An offset must be clear for this many times the clearance wanted, from where the path is first blocked.
const PASSING_LENGTH: f64 = 3.0;
/// What a metre from the last offset costs, against one from the path, so that the side once chosen is kept.
const STEADINESS: f64 = 2.0;

/// Metres to the left of the path; 0 when the path is clear, or when there is no way past.
pub fn offset(situation: &Situation, current: f64) -> f64 {
    let config = situation.config;
    let (touching, needed) = (config.robot.radius + config.follow.stop_margin, config.required_clearance());
    let wanted = needed.max(touching + STEP / 2.0);
    let braking = situation.velocity.linear.powi(2) / (2.0 * config.robot.max_decel);
    let encounters = yielding::encounters(situation);
    let farthest =
        encounters.iter().map(|disc| disc.centre.coords.norm()).fold(FORESIGHT + braking, f64::max);
    let ahead = farthest.min(situation.run.remaining());
    let stations: Vec<Station> =
        (0..=(ahead / STEP) as u32).map(|step| situation.station(f64::from(step) * STEP)).collect();
    let is_clear = |station: &Station, offset: f64, clearance: f64| {
        let beside = station.beside(offset);
        situation.hits.iter().all(|hit| hit.distance_squared(beside) >= clearance * clearance)
            && encounters.iter().all(|disc| disc.centre.distance(beside) >= disc.radius + clearance)
    };
    // Mapped walls are never this near the path, even with some error of localisation.
    let alarm = if current == 0.0 { touching } else { touching.midpoint(wanted) };
    let Some(first) = stations.iter().position(|station| !is_clear(station, 0.0, alarm)) else { return 0.0 };
    let passing = &stations[first..stations.len().min(first + (PASSING_LENGTH * wanted / STEP) as usize + 1)];

    let steps = (config.path.max_free_width / STEP * 2.0) as i32;
    let offsets = (-steps..=steps).map(|step| f64::from(step) * STEP / 2.0);
    let fits = |station: &Station, offset| {
        station.within_free_width(offset) == offset && is_clear(station, offset, wanted)
    };
    let fitting = offsets.filter(|&offset| passing.iter().all(|station| fits(station, offset)));
    let effort = |offset: f64| offset.abs() + STEADINESS * (offset - current).abs();
    fitting.min_by(|&a, &b| effort(a).total_cmp(&effort(b))).unwrap_or(0.0)
}
