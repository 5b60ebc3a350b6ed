//! Where on its path a robot is, and the limit that holds there.

use crate::geometry::{Point, Segment};
use crate::model::Path;

/// Between two updates the robot is looked for this many metres along the path, beyond what it moved.
const WINDOW: f64 = 0.5;
/// Farther than this many metres from that stretch, it may have jumped, and the whole path is searched.
const LOST: f64 = 0.3;
/// A place counts as this many metres farther off for each metre that it lies behind the last, or ahead of it.
const BEHIND_PENALTY: f64 = 0.1;
const AHEAD_PENALTY: f64 = 0.02;

/// A robot's place on one path. Pass the same path to every call.
///
/// It moves along continuously, so it does not skip ahead where the path passes near itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    index: usize,
    distance: f64,
    off_path: f64,
    robot: Point,
}

impl Progress {
    /// At the start of `path`.
    pub fn new(path: &Path) -> Self {
        let robot = path.waypoints.first().map(|first| first.position).unwrap_or_default();
        Self { index: 0, distance: 0.0, off_path: 0.0, robot }
    }

    /// Moves to where `robot` is now.
    pub fn advance(&mut self, path: &Path, robot: Point) {
        let (waypoints, moved) = (&path.waypoints, self.robot.distance(robot));
        let index_at = |distance| waypoints.partition_point(|at| at.distance <= distance).saturating_sub(1);
        // It falls back no farther than it moved, or it would never get round a reversal.
        let [first, last] = [self.distance - moved, self.distance + moved + WINDOW].map(index_at);
        let nearby = self.nearest(path, robot, first, last);
        let anywhere = || self.nearest(path, robot, 0, waypoints.len().saturating_sub(1));
        let has_jumped = moved > LOST && nearby.off_path > LOST;
        *self =
            has_jumped.then(anywhere).filter(|far| far.off_path < nearby.off_path / 2.0).unwrap_or(nearby);
    }

    /// The nearest place on the steps that begin at waypoints `first` to `last`.
    fn nearest(&self, path: &Path, robot: Point, first: usize, last: usize) -> Self {
        let places = path.waypoints.iter().enumerate().take(last + 1).skip(first).map(|(index, from)| {
            let to = path.waypoints.get(index + 1).unwrap_or(from);
            let step = Segment::new(from.position, to.position);
            let share = step.project(robot);
            let distance = from.distance + share * (to.distance - from.distance);
            Self { index, distance, off_path: step.at(share).distance(robot), robot }
        });
        // Where the path runs over itself, the place just ahead is the likelier.
        let doubt = |place: &Self| {
            let ahead = place.distance - self.distance;
            place.off_path
                + if ahead < 0.0 { -BEHIND_PENALTY * ahead } else { AHEAD_PENALTY * ahead }.min(LOST / 3.0)
        };
        places.min_by(|a, b| doubt(a).total_cmp(&doubt(b))).unwrap_or(*self)
    }

    /// The index of the last waypoint that the robot has reached.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Metres along the path.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Metres from the robot to the path.
    pub fn off_path(&self) -> f64 {
        self.off_path
    }

    /// Metres to the goal.
    pub fn remaining(&self, path: &Path) -> f64 {
        path.waypoints.last().map_or(0.0, |last| (last.distance - self.distance).max(0.0))
    }

    /// The lowest limit on the stretch that the robot covers in `reaction` seconds. Never 0 on a plan.
    pub fn speed_limit(&self, path: &Path, reaction: f64) -> f64 {
        let mut limit = f64::INFINITY;
        for waypoint in path.waypoints.iter().skip(self.index) {
            limit = limit.min(waypoint.speed_limit);
            if waypoint.distance - self.distance > limit * reaction {
                break;
            }
        }
        limit
    }
}
