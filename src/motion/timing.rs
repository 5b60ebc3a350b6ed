//! The least time in which a robot can drive primitives, within its speeds and accelerations.

use super::motion_model::MotionModel;
use super::primitive::Primitive;

/// The highest speed on `part`, in m/s.
fn top_speed(model: &MotionModel, part: Primitive) -> f64 {
    let (robot, radius) = (&model.config.robot, model.map.metres((part.length / part.turn).abs()));
    let in_gear =
        if model.is_reversing(part) { robot.max_reverse_speed.min(robot.max_speed) } else { robot.max_speed };
    in_gear.min((robot.max_lateral_accel * radius).sqrt()).min(robot.max_yaw_rate * radius)
}

/// The seconds to drive `parts`, and the speed at their end. Speeds are in m/s, and negative backwards.
///
/// It begins at the speed `from`, and ends as near `to` as it can without going beyond that. It is `None` if the
/// robot cannot brake in time.
pub fn drive(model: &MotionModel, parts: &[Primitive], from: f64, to: f64) -> Option<(f64, f64)> {
    let (robot, last) = (&model.config.robot, *parts.last()?);
    let metres = |part: Primitive| model.map.metres(part.length.abs());
    // The limit before each part, and after the last: nothing where the robot must stop.
    let mut limits = vec![if from * parts[0].length > 0.0 { top_speed(model, parts[0]) } else { 0.0 }];
    let joint = |pair: &[Primitive]| top_speed(model, pair[0]).min(top_speed(model, pair[1]));
    limits.extend(parts.windows(2).map(|pair| if pair[0].runs_into(pair[1]) { joint(pair) } else { 0.0 }));
    limits.push(if to * last.length > 0.0 { to.abs().min(top_speed(model, last)) } else { 0.0 });
    for (index, &part) in parts.iter().enumerate().rev() {
        limits[index] =
            limits[index].min((limits[index + 1].powi(2) + 2.0 * robot.max_decel * metres(part)).sqrt());
    }
    let (mut speed, mut seconds) = (Some(from.abs()).filter(|&speed| speed <= limits[0] + 1e-9)?, 0.0);
    for (&part, &limit) in parts.iter().zip(&limits[1..]) {
        let leaving = limit.min((speed * speed + 2.0 * robot.max_accel * metres(part)).sqrt());
        seconds += match part.is_spin() {
            true => trapezoid(part.turn.abs(), [0.0; 2], robot.max_yaw_rate, [robot.max_yaw_accel; 2]),
            false => trapezoid(
                metres(part),
                [speed, leaving],
                top_speed(model, part),
                [robot.max_accel, robot.max_decel],
            ),
        };
        speed = leaving;
    }
    Some((seconds, speed.copysign(last.length)))
}

/// The time to cover `length` between two speeds, by speeding up to at most `top`, holding that, and braking.
fn trapezoid(length: f64, [first, last]: [f64; 2], top: f64, [accel, decel]: [f64; 2]) -> f64 {
    let peak = ((2.0 * accel * decel * length + decel * first * first + accel * last * last)
        / (accel + decel))
        .sqrt()
        .min(top);
    let ramps = (peak * peak - first * first) / (2.0 * accel) + (peak * peak - last * last) / (2.0 * decel);
    (peak - first) / accel + (peak - last) / decel + (length - ramps) / peak
}

#[cfg(test)]
mod tests {
    use super::trapezoid;

    #[test]
    fn a_trapezoid_takes_the_time_of_small_steps_at_the_highest_speed() {
        for (length, ends @ [first, last], top) in
            [(10.0, [0.0, 0.0], 1.5), (1.0, [0.3, 0.8], 1.5), (4.0, [1.0, 0.0], 1.0)]
        {
            let speed = |at: f64| {
                f64::min(first * first + 2.0 * 0.5 * at, last * last + 2.0 * 0.8 * (length - at))
                    .sqrt()
                    .min(top)
            };
            let step = length / 1e6;
            let slow: f64 = (0..1_000_000).map(|index| step / speed((f64::from(index) + 0.5) * step)).sum();
            assert!((trapezoid(length, ends, top, [0.5, 0.8]) - slow).abs() < 0.01);
        }
    }
}
