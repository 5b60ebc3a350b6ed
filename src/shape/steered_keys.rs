//! The key points of a steered path: some of its waypoints, between which the body is just as safe.

use std::f64::consts::PI;

use crate::config::Config;
use crate::geometry::{GridPose, Planar, Segment, douglas_peucker, wrapped};
use crate::map::{PoseProbe, PreparedMap};
use crate::model::{KeyPoint, Source, Waypoint};

/// Between two key points, the body faces at most this many radians off the line that joins them.
const OFF_LINE: f64 = 0.12;

/// The waypoints that give the path its shape: `protected` ones, every stop, and enough others that
/// the body keeps its clearance from one to the next.
pub fn key_points(
    map: &PreparedMap,
    poses: &[GridPose],
    is_spin: &[bool],
    waypoints: &[Waypoint],
    protected: &[(usize, Source)],
    [left_dock, at_entry]: [usize; 2],
    config: &Config,
) -> Vec<KeyPoint> {
    let (body, last) = (map.body(), poses.len() - 1);
    let needed = map.cells(config.required_clearance() + 5e-4);
    let mut sources: Vec<Option<Source>> = vec![None; poses.len()];
    let way_out =
        poses[left_dock..=at_entry].iter().take_while(|&&pose| !map.body_fits(pose, needed)).count();
    for (index, pair) in waypoints.windows(2).enumerate() {
        if is_spin[index] {
            sources[index..=index + 1].fill(Some(Source::Turn));
        } else if pair[1].is_stop_after(&pair[0]) {
            sources[index + 1] = Some(Source::Cusp);
        }
    }
    sources[left_dock..=at_entry.min(left_dock + way_out)].fill(Some(Source::Escape));
    for end in [left_dock, at_entry] {
        sources[end] = Some(Source::Docking);
    }
    for &(index, source) in protected.iter().chain(&[(last, Source::Goal), (0, Source::Start)]) {
        sources[index] = Some(source);
    }

    let clearance = |pose| map.outline_clearance(pose, needed, needed + 8.0);
    let offset = |[from, to]: [usize; 2], index: usize| {
        Segment::new(poses[from].point, poses[to].point).distance_squared(poses[index].point)
    };
    let objection = |chord @ [from, to]: [usize; 2], farthest| {
        let (a, b) = (poses[from], poses[to]);
        let line = (b.point - a.point).heading();
        let is_along = |pose: &GridPose| wrapped(2.0 * (pose.heading - line)).abs() / 2.0 <= OFF_LINE;
        if !poses[from..=to].iter().all(is_along) || a.turn_to(b).abs() > PI / 2.0 {
            Some(Source::Bend)
        } else if offset(chord, farthest).sqrt() > map.cells(config.path.tolerance) {
            Some(Source::Tolerance)
        } else {
            let [a, b] = [a, b].map(|pose| PoseProbe::new(pose, clearance));
            (body.sweep_between(a, b, needed, clearance) < needed).then_some(Source::Clearance)
        }
    };
    let fixed: Vec<usize> = (left_dock..=at_entry).filter(|&index| sources[index].is_some()).collect();
    let kept = fixed.windows(2).flat_map(|pair| douglas_peucker([pair[0], pair[1]], offset, objection));
    for (index, source) in kept {
        sources[index] = Some(source);
    }

    let key_point = |(at, source): (&Waypoint, Option<Source>)| {
        let (yaw, direction) = (Some(at.yaw), Some(at.direction));
        Some(KeyPoint { position: at.position, source: source?, yaw, direction })
    };
    waypoints.iter().zip(sources).filter_map(key_point).collect()
}
