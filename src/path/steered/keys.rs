//! The key points of a steered path: some of its waypoints, between which the body is just as safe.

use std::f64::consts::PI;

use super::SPIN_GAP;
use crate::map::{Stance, World, point_to_segment_squared};
use crate::path::wrapped;
use crate::{Config, KeyPoint, Source, Waypoint};

/// Between two key points, the body faces at most this many radians off the line that joins them.
const OFF_LINE: f64 = 0.12;

/// The waypoints that give the path its shape: `protected` ones, every stop, and enough others that
/// the body keeps its room from one to the next.
pub fn key_points(
    world: &World,
    stances: &[Stance],
    waypoints: &[Waypoint],
    protected: &[(usize, Source)],
    config: &Config,
) -> Vec<KeyPoint> {
    let (body, last) = (&world.body, stances.len() - 1);
    let needed = world.cells(config.required_clearance() + 5e-4);
    let mut sources: Vec<Option<Source>> = vec![None; stances.len()];
    let way_out = stances.iter().take_while(|&&stance| !body.fits(world, stance, needed)).count();
    for (index, pair) in waypoints.windows(2).enumerate() {
        if pair[1].turn_in_place || (index == 0 && pair[1].distance < 2.0 * SPIN_GAP) {
            sources[index..=index + 1].fill(Some(Source::Turn));
        } else if pair[0].direction != pair[1].direction {
            sources[index + 1] = Some(Source::Cusp);
        }
    }
    sources[..=way_out.min(last)].fill(Some(Source::Escape));
    for &(index, source) in protected.iter().chain(&[(last, Source::Goal), (0, Source::Start)]) {
        sources[index] = Some(source);
    }

    let room = |stance| body.rim_room(world, stance, needed, needed + 8.0);
    let (mut from, mut ahead) =
        (0, Vec::from_iter((1..=last).rev().filter(|&index| sources[index].is_some())));
    while let Some(&to) = ahead.last() {
        let (a, b) = (stances[from], stances[to]);
        let line = (b.point - a.point).angle();
        let aside = |index: usize| point_to_segment_squared(stances[index].point, a.point, b.point);
        let is_along = |stance: &Stance| wrapped(2.0 * (stance.heading - line)).abs() / 2.0 <= OFF_LINE;
        let split = (from + 1..to).max_by_key(|&index| aside(index).to_bits()).and_then(|farthest| {
            let source = if !stances[from..=to].iter().all(is_along) || a.turn_to(b).abs() > PI / 2.0 {
                Source::Bend
            } else if aside(farthest).sqrt() > world.cells(config.path.tolerance) {
                Source::Tolerance
            } else if body.sweep_between([(a, room(a)), (b, room(b))], needed, room) < needed {
                Source::Clearance
            } else {
                return None;
            };
            Some((farthest, source))
        });
        match split {
            Some((index, source)) => {
                sources[index] = Some(source);
                ahead.push(index);
            }
            None => from = ahead.pop().unwrap_or(last),
        }
    }
    let key_point = |(at, source): (&Waypoint, Option<Source>)| {
        Some(KeyPoint {
            position: at.position,
            source: source?,
            yaw: Some(at.yaw),
            direction: Some(at.direction),
        })
    };
    waypoints.iter().zip(sources).filter_map(key_point).collect()
}
