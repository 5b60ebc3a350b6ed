//! The nodes of a round robot's order.

use ordered_float::OrderedFloat;

use crate::certify::Plan;
use crate::geometry::{Point, Segment};
use crate::model::Waypoint;

/// An edge has the least limit along it. It is split where limits differ by more than this factor,
const SPLIT_FACTOR: f64 = 1.5;
/// but not into pieces that take less than this many seconds.
const SHORTEST_PIECE: f64 = 0.7;

pub struct Stop {
    pub at: Point,
    /// The least limit on the way to it.
    pub speed_limit: f64,
}

/// Points on the certified chain of key points.
pub fn along_key_points(plan: &Plan) -> Vec<Stop> {
    let mut stops = vec![Stop { at: plan.key_points[0].position, speed_limit: 0.0 }];
    let mut rest = &plan.waypoints[..];
    for (index, leg) in plan.key_points.windows(2).enumerate() {
        let (from, to) = (leg[0].position, leg[1].position);
        // The curve cuts corners, so it is never much longer than the leg.
        let within = rest[0].distance + rest[0].position.distance(to) * 1.2;
        let ahead = 0..rest.partition_point(|waypoint| waypoint.distance <= within);
        let nearest = ahead.min_by_key(|&index| OrderedFloat(rest[index].position.distance(to))).unwrap_or(0);
        let last = if index + 2 == plan.key_points.len() { rest.len() - 1 } else { nearest };

        let (mut first, mut least, mut most) = (0, rest[0].speed_limit, rest[0].speed_limit);
        for next in 1..last {
            let ahead = rest[next + 1].speed_limit;
            (least, most) = (least.min(rest[next].speed_limit), most.max(rest[next].speed_limit));
            let at = Segment::new(from, to).nearest(rest[next].position);
            let is_apart = at.distance(stops[stops.len() - 1].at).min(at.distance(to))
                >= SHORTEST_PIECE * rest[next].speed_limit;
            if is_apart && most.max(ahead) > SPLIT_FACTOR * least.min(ahead) {
                stops.push(Stop { at, speed_limit: least });
                (first, least, most) = (next, rest[next].speed_limit, rest[next].speed_limit);
            }
        }
        stops.push(Stop { at: to, speed_limit: least_limit(&rest[first..=last]) });
        rest = &rest[last..];
    }
    stops
}

fn least_limit(waypoints: &[Waypoint]) -> f64 {
    waypoints.iter().map(|waypoint| waypoint.speed_limit).fold(f64::INFINITY, f64::min)
}
