//! The promise for a polygon: its position and yaw change evenly from one pose to the next, the
//! shorter way round, and all that it sweeps keeps the margin.

use super::ROUNDING;
use crate::geometry::{GridPose, Point};
use crate::map::{BitGrid, FINEST_SWEEP, PreparedMap};
use crate::model::Failure;

/// The least room is found to within this many cells.
const PRECISION: f64 = 0.2;

/// The least room of the body along `poses`, if it is to be `measured`, and the length of their way out.
/// A way out is bound as a round robot's is.
pub fn check(
    map: &PreparedMap,
    poses: impl Iterator<Item = (Point, f64)>,
    margin: f64,
    measured: bool,
) -> Result<(f64, f64), Failure> {
    let (body, needed) = (map.body(), map.cells(margin + ROUNDING));
    // Room at the very limit cannot be proved between samples, so being out takes a hair more.
    let out = needed + map.cells(FINEST_SWEEP);
    let refuse = |at, room: f64| Failure::Uncertified { at, room: map.metres(room.max(0.0)), needed: margin };
    let on_grid = |(at, yaw): (Point, f64)| {
        let pose = map.frame().to_grid_pose(at, yaw);
        let is_near = pose.point.coords.norm() < 1e7 && pose.heading.is_finite();
        if is_near { Ok((at, pose)) } else { Err(refuse(at, 0.0)) }
    };
    let mut grid_poses = poses.map(on_grid);
    let (start, first) = grid_poses.next().ok_or(refuse(Point::default(), 0.0))??;

    let (mut from, mut least, mut escape_length) = (first, f64::INFINITY, 0.0);
    if !map.body_fits(first, out) {
        let way_out = WayOut::from(map, first, out);
        least = way_out.floors[1];
        while !map.body_fits(from, out) {
            let (at, to) = grid_poses.next().ok_or(refuse(start, least))??;
            least = least.min(way_out.room_between(from, to).ok_or(refuse(at, 0.0))?);
            escape_length += map.metres(from.point.distance(to.point)).max(ROUNDING);
            from = to;
        }
    }

    // Room beyond the least so far changes nothing, so it is not measured.
    let of_interest = |least: f64| if measured { least.max(needed) + 1.0 } else { needed + 1.0 };
    let mut from = (from, map.outline_clearance(from, needed, of_interest(least)));
    least = least.min(from.1);
    for pose in grid_poses {
        let ((at, to), plenty) = (pose?, of_interest(least));
        let room = |pose| map.outline_clearance(pose, needed, plenty);
        let to = (to, room(to));
        let mut bound = body.sweep_between([from, to], needed, room);
        if bound < needed {
            return Err(refuse(at, bound));
        }
        let sharper = least.min(from.1.min(to.1) - PRECISION);
        if measured && bound < sharper && body.sweep_between([from, to], sharper, room) >= sharper {
            bound = sharper;
        }
        (least, from) = (least.min(bound), to);
    }
    Ok((map.metres(least), escape_length))
}

/// The rule for a body that stands too close: it never gets closer than it stands.
pub struct WayOut<'a> {
    map: &'a PreparedMap,
    /// Its room from the walls alone, and from all that is blocked, up to what it needs.
    floors: [f64; 2],
}

impl<'a> WayOut<'a> {
    pub fn from(map: &'a PreparedMap, start: GridPose, needed: f64) -> Self {
        Self { map, floors: Self::layers(map).map(|bits| map.body().exact_clearance(bits, start, needed)) }
    }

    fn layers(map: &PreparedMap) -> [&BitGrid; 2] {
        [map.walls(), &map.obstacles().blocked]
    }

    /// The body's room from the walls and then from all that is blocked, by which starts are ranked.
    pub fn floors(&self) -> [f64; 2] {
        self.floors
    }

    /// A lower bound on the room from `a` to `b`, or `None` if the body gets closer on the way.
    ///
    /// No sample is closer than the start, and they lie so close that nothing between them can be
    /// more than a tenth of a millimetre closer.
    pub fn room_between(&self, a: GridPose, b: GridPose) -> Option<f64> {
        let (map, body) = (self.map, self.map.body());
        let (rounding, unproved) = (map.cells(ROUNDING), map.cells(FINEST_SWEEP));
        let travel = body.travel(a.point.distance(b.point), a.turn_to(b));
        let least = |bits: &BitGrid, floor: f64| {
            let exact = |pose| body.exact_clearance(bits, pose, floor + travel.min(4.0));
            let room = |pose| Some(exact(pose)).filter(|&room| room >= floor - rounding).unwrap_or(f64::MIN);
            let wanted = floor - rounding - unproved / 2.0;
            let bound = body.sweep_between([(a, room(a)), (b, room(b))], wanted, room);
            (bound >= wanted && bound > 0.0).then_some(bound)
        };
        let ([walls, blocked], [from_walls, from_all]) = (Self::layers(map), self.floors);
        least(walls, from_walls)?;
        // Inside a zone there is no room to lose.
        if from_all == 0.0 { Some(0.0) } else { least(blocked, from_all) }
    }
}
