//! The promise for a polygon: its position and yaw change evenly from one pose to the next, the
//! shorter way round, and all that it sweeps keeps the margin.

use super::round::{Findings, ROUNDING};
use crate::geometry::{GridPose, Point};
use crate::map::{BitGrid, FINEST_SWEEP, PoseProbe, PreparedMap};
use crate::model::{Failure, Pose};

/// The least clearance is found to within this many cells.
const PRECISION: f64 = 0.2;

/// The least clearance of the body along `poses`, if it is to be `measured`, and the length of their way out.
/// A way out is bound as a round robot's is.
pub fn check(
    map: &PreparedMap,
    poses: impl Iterator<Item = Pose>,
    margin: f64,
    measured: bool,
) -> Result<Findings, Failure> {
    let (body, needed) = (map.body(), map.cells(margin + ROUNDING));
    // Clearance at the very limit cannot be proved between samples, so being out takes a hair more.
    let out = needed + map.cells(FINEST_SWEEP);
    let refuse =
        |at, cells: f64| Failure::Uncertified { at, clearance: map.metres(cells.max(0.0)), needed: margin };
    let on_grid = |Pose { position: at, yaw }| {
        let is_near = |pose: &GridPose| pose.point.coords.norm() < 1e7 && pose.heading.is_finite();
        let pose = yaw.map(|yaw| map.frame().to_grid_pose(at, yaw)).filter(is_near);
        pose.map(|pose| (at, pose)).ok_or(refuse(at, 0.0))
    };
    let mut grid_poses = poses.map(on_grid);
    let (start, first) = grid_poses.next().ok_or(refuse(Point::default(), 0.0))??;

    let (mut from, mut least, mut escape_length) = (first, f64::INFINITY, 0.0);
    if !map.body_fits(first, out) {
        let way_out = WayOut::from(map, first, out);
        least = way_out.from_all;
        while !map.body_fits(from, out) {
            let (at, to) = grid_poses.next().ok_or(refuse(start, least))??;
            least = least.min(way_out.clearance_between(from, to).ok_or(refuse(at, 0.0))?);
            escape_length += map.metres(from.point.distance(to.point)).max(ROUNDING);
            from = to;
        }
    }

    // Clearance beyond the least so far changes nothing, so it is not measured.
    let of_interest = |least: f64| if measured { least.max(needed) + 1.0 } else { needed + 1.0 };
    let mut from = PoseProbe::new(from, |pose| map.outline_clearance(pose, needed, of_interest(least)));
    least = least.min(from.clearance);
    for pose in grid_poses {
        let ((at, to), plenty) = (pose?, of_interest(least));
        let clearance = |pose| map.outline_clearance(pose, needed, plenty);
        let to = PoseProbe::new(to, clearance);
        let mut bound = body.sweep_between(from, to, needed, clearance);
        if bound < needed {
            return Err(refuse(at, bound));
        }
        let sharper = least.min(from.clearance.min(to.clearance) - PRECISION);
        if measured && bound < sharper && body.sweep_between(from, to, sharper, clearance) >= sharper {
            bound = sharper;
        }
        (least, from) = (least.min(bound), to);
    }
    Ok(Findings { min_clearance: map.metres(least), escape_length })
}

/// The rule for a body that stands too close: it never gets closer than it stands.
pub struct WayOut<'a> {
    map: &'a PreparedMap,
    /// Its clearance from the walls alone, and from all that is blocked, up to what it needs.
    pub from_walls: f64,
    pub from_all: f64,
}

impl<'a> WayOut<'a> {
    pub fn from(map: &'a PreparedMap, start: GridPose, needed: f64) -> Self {
        let clearance = |bits| map.body().exact_clearance(bits, start, needed);
        Self { map, from_walls: clearance(map.walls()), from_all: clearance(&map.obstacles().blocked) }
    }

    /// The clearance that a motion keeps, if it obeys the rule. `keeps` is given some cells and the start's
    /// clearance from them, and finds the motion's unless that is less.
    pub fn check(&self, keeps: impl Fn(&BitGrid, f64) -> Option<f64>) -> Option<f64> {
        keeps(self.map.walls(), self.from_walls)?;
        // Inside a zone there is no clearance to lose.
        if self.from_all == 0.0 { Some(0.0) } else { keeps(&self.map.obstacles().blocked, self.from_all) }
    }

    /// A lower bound on the clearance from `a` to `b`, or `None` if the body gets closer on the way.
    ///
    /// No sample is closer than the start, and they lie so close that nothing between them can be
    /// more than a tenth of a millimetre closer.
    pub fn clearance_between(&self, a: GridPose, b: GridPose) -> Option<f64> {
        let (map, body) = (self.map, self.map.body());
        let (rounding, unproved) = (map.cells(ROUNDING), map.cells(FINEST_SWEEP));
        let travel = body.travel_between(a, b);
        self.check(|bits, floor| {
            let exact = |pose| body.exact_clearance(bits, pose, floor + travel.min(4.0));
            let measure =
                |pose| Some(exact(pose)).filter(|&found| found >= floor - rounding).unwrap_or(f64::MIN);
            let wanted = floor - rounding - unproved / 2.0;
            let [a, b] = [a, b].map(|pose| PoseProbe::new(pose, measure));
            let bound = body.sweep_between(a, b, wanted, measure);
            (bound >= wanted && bound > 0.0).then_some(bound)
        })
    }
}
