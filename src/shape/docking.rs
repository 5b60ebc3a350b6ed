//! The straights by which a request leaves one dock and enters another. The other stages plan what lies between.

use std::f64::consts::PI;

use super::resample::Sample;
use super::steered::Steered;
use crate::config::Config;
use crate::geometry::{GridPose, Planar, SAME_POINT, wrapped};
use crate::map::PreparedMap;
use crate::model::{Dock, Failure, Gear, KeyPoint, Pose, Request, Source, Waypoint};

/// A robot within this many metres and radians of a straight is taken to be on it.
const ON_STRAIGHT: f64 = 0.1;
const ALONG_STRAIGHT: f64 = 0.15;
/// It drives on in if it is no farther off than this many metres, and this share of the way that is left.
const CENTRED: f64 = 0.04;
const CENTRING: f64 = 0.1;
/// A straight of fewer metres is left out.
const NEGLIGIBLE: f64 = 0.005;
/// An entry keeps this many metres beyond the promise, as the other stages need of their ends.
const ENTRY_GUARD: f64 = 2.5e-3;
/// The room on a straight is looked at every this many metres, for the refusal. The certifier proves it.
const CHECK_STEP: f64 = 0.02;

/// A part of a dock's straight, in the order in which it is driven.
#[derive(Clone, Debug)]
pub struct Straight {
    /// Both ends included.
    poses: Vec<GridPose>,
    speed: f64,
}

#[derive(Clone, Debug)]
pub struct Docking {
    /// The request's ends, with a start near a straight put on it.
    pub start: Pose,
    pub goal: Pose,
    /// The metres by which that has moved the start.
    pub start_offset: f64,
    leaving: Option<Straight>,
    entering: Option<Straight>,
    /// The request from one straight to the other; `None` for a robot that is already on its way in.
    pub between: Option<Request>,
}

impl Docking {
    pub fn new(map: &PreparedMap, request: &Request, config: &Config) -> Result<Self, Failure> {
        let (docks, mut between) = (&map.layers().docks, request.clone());
        let mut docking = Self {
            start: request.start,
            goal: request.goal,
            start_offset: 0.0,
            leaving: None,
            entering: None,
            between: None,
        };
        if let Some(dock) = docks.iter().find(|dock| dock.is_at(request.goal)) {
            if dock.approach.gear == Gear::Reverse && !config.may_reverse() {
                return Err(Failure::CannotBackIn { dock: dock.name.clone() });
            }
            docking.goal = dock.pose_at(0.0);
            let offset = dock.offset_of(request.start);
            let is_centred = offset.distance <= (CENTRED + CENTRING * offset.depth).min(ON_STRAIGHT);
            if request.via.is_empty()
                && is_centred
                && offset.angle <= ALONG_STRAIGHT
                && is_credible(map, dock, request.start, config)
            {
                let depth = if offset.depth < NEGLIGIBLE { 0.0 } else { offset.depth };
                docking.entering = Some(Straight::new(map, dock, [depth, 0.0], dock.yaw, config)?);
                return Ok(docking.starting_at(dock.pose_at(depth)));
            }
            docking.entering = Some(Straight::new(map, dock, [dock.approach.length, 0.0], dock.yaw, config)?);
            between.goal = dock.pose_at(dock.approach.length);
            between.exact.push(between.goal.position);
        }
        // With something in the way behind it, the robot gets an ordinary way out, if there is one.
        let ways_out =
            docks.iter().filter_map(|dock| Some((dock, way_out(map, dock, request.start, config)?)));
        let off = |dock: &Dock| dock.offset_of(request.start).distance;
        if let Some((dock, (straight, yaw))) = ways_out.min_by(|a, b| off(a.0).total_cmp(&off(b.0))) {
            let on_it = dock.pose_at(dock.offset_of(request.start).depth);
            docking = docking.starting_at(if config.heading_matters() {
                on_it
            } else {
                Pose { yaw: request.start.yaw, ..on_it }
            });
            docking.leaving = Some(straight);
            between.start = dock.pose_at(dock.approach.length).facing(yaw);
            (between.run_out, between.lead_in) = (0.0, Vec::new());
        }
        Ok(Self { between: Some(between), ..docking })
    }

    fn starting_at(self, start: Pose) -> Self {
        let moved = start.position.distance(self.start.position);
        Self { start, start_offset: if moved < NEGLIGIBLE { 0.0 } else { moved }, ..self }
    }

    /// `steered` with the straights before and after it. Also gives the indices at which it then begins and ends.
    pub fn around_poses(&self, map: &PreparedMap, mut steered: Steered) -> (Steered, [usize; 2]) {
        let mut poses = Vec::new();
        if let Some(Straight { poses: straight, .. }) = &self.leaving {
            // A round robot turns to face the way out.
            let start = map.frame().to_grid_pose(self.start.position, self.start.yaw.unwrap_or_default());
            let standing = GridPose { point: straight[0].point, ..start };
            let turn = self.start.yaw.map_or(0.0, |_| standing.turn_to(straight[0]));
            poses.push(if turn.abs() > 1e-6 { standing } else { straight[0] });
            // In two halves, so that its side is never in doubt.
            let halves =
                [0.5, 1.0].map(|share| GridPose { heading: standing.heading + share * turn, ..standing });
            poses.extend(halves.into_iter().filter(|_| turn.abs() > 1e-6));
            poses.extend(&straight[1..straight.len() - 1]);
        }
        let first = poses.len();
        steered.via.iter_mut().for_each(|index| *index += first);
        poses.append(&mut steered.poses);
        let last = poses.len().saturating_sub(1);
        let skipped = usize::from(!poses.is_empty());
        poses.extend(self.entering.iter().flat_map(|straight| &straight.poses[skipped..]));
        (Steered { poses, ..steered }, [first, last])
    }

    /// The same for a round robot's samples.
    pub fn around_samples(&self, samples: Vec<Sample>) -> Vec<Sample> {
        if self.leaving.is_none() && self.entering.is_none() {
            return samples;
        }
        let [before, after] = [&self.leaving, &self.entering]
            .map(|straight| straight.as_ref().map_or(&[][..], |straight| &straight.poses));
        let along = |end: &Sample| {
            let along = end.along;
            move |pose: &GridPose| Sample::corner(pose.point, along)
        };
        let before = before[..before.len().saturating_sub(1)].iter().map(along(&samples[0]));
        let after = after.iter().skip(1).map(along(&samples[samples.len() - 1]));
        before.chain(samples).chain(after).collect()
    }

    /// The same for its key points.
    pub fn around_key_points(&self, keys: &mut Vec<KeyPoint>) {
        let end =
            |pose: Pose, source| KeyPoint { position: pose.position, source, yaw: None, direction: None };
        if self.leaving.is_some() {
            keys[0].source = Source::Docking;
            keys.insert(0, end(self.start, Source::Start));
        }
        if let (Some(_), Some(last)) = (&self.entering, keys.last_mut()) {
            last.source = Source::Docking;
            keys.push(end(self.goal, Source::Goal));
        }
    }

    /// Holds the waypoints on the straights to them: to their speeds in `posted`, and with no room to swerve.
    pub fn bind(&self, map: &PreparedMap, waypoints: &mut [Waypoint], posted: &mut [f64]) {
        let [leaving, entering] = self.lengths(map).map(|length| length + NEGLIGIBLE / 2.0);
        for (at, limit) in waypoints.iter_mut().zip(posted) {
            for (straight, is_on_it) in
                [(&self.leaving, at.distance <= leaving), (&self.entering, at.remaining <= entering)]
            {
                if let Some(straight) = straight.as_ref().filter(|_| is_on_it) {
                    (*limit, at.free_left, at.free_right) = (limit.min(straight.speed), 0.0, 0.0);
                }
            }
        }
    }

    /// The metres on the straight that it leaves by, and on the one that it enters by.
    pub fn lengths(&self, map: &PreparedMap) -> [f64; 2] {
        let length = |Straight { poses, .. }: &Straight| {
            map.metres(poses[0].point.distance(poses[poses.len() - 1].point))
        };
        [&self.leaving, &self.entering].map(|straight| straight.as_ref().map_or(0.0, length))
    }

    /// Whether the plan ends at a dock.
    pub fn is_entering(&self) -> bool {
        self.entering.is_some()
    }
}

/// The way from `start` to the entry of `dock`, and the robot's yaw on it, if it is on that straight and can take it.
fn way_out(map: &PreparedMap, dock: &Dock, start: Pose, config: &Config) -> Option<(Straight, f64)> {
    let (offset, length) = (dock.offset_of(start), dock.approach.length);
    let (is_along, yaw) = if config.heading_matters() {
        let can_leave = dock.approach.gear == Gear::Reverse || config.may_reverse();
        (can_leave && offset.angle <= ALONG_STRAIGHT, dock.yaw)
    } else {
        let is_in_line = offset.angle.min(PI - offset.angle) <= ALONG_STRAIGHT;
        (is_in_line || offset.depth <= ON_STRAIGHT, wrapped(dock.outwards().heading()))
    };
    let is_on_it = is_along
        && offset.distance <= ON_STRAIGHT
        && offset.depth < length - NEGLIGIBLE
        && is_credible(map, dock, start, config);
    Some((is_on_it.then(|| Straight::new(map, dock, [offset.depth, length], yaw, config))?.ok()?, yaw))
}

/// Whether a robot at `start` may really be on the straight. One that is said to be in an obstacle is so
/// only if the margin covers that error.
fn is_credible(map: &PreparedMap, dock: &Dock, start: Pose, config: &Config) -> bool {
    let offset = dock.offset_of(start);
    let swing = map.metres(map.body().reach) * offset.angle.min(PI - offset.angle);
    let pose = map.frame().to_grid_pose(start.position, start.yaw.unwrap_or(dock.yaw));
    let touching = map.cells(config.required_clearance() - config.robot.safety_margin) + SAME_POINT;
    offset.distance + swing <= config.robot.safety_margin
        || (map.obstacles().blocked.covers(pose.point) && map.body_fits(pose, touching))
}

impl Straight {
    /// Between two depths, facing `yaw`, if the robot has room there.
    fn new(
        map: &PreparedMap,
        dock: &Dock,
        [from, to]: [f64; 2],
        yaw: f64,
        config: &Config,
    ) -> Result<Self, Failure> {
        let depths = |spacing: f64| {
            let steps = ((to - from).abs() / spacing).ceil();
            (0..=steps as u32).map(move |step| from + (to - from) * f64::from(step) / steps.max(1.0))
        };
        let pose = |depth| map.frame().to_grid_pose(dock.pose_at(depth).position, yaw);
        let along = depths(CHECK_STEP).map(|depth| (depth, config.required_clearance_at(dock), false));
        let entry = (from.max(to) == dock.approach.length).then_some((
            dock.approach.length,
            config.required_clearance() + ENTRY_GUARD,
            true,
        ));
        for (depth, needed, is_entry) in along.chain(entry) {
            let (at, limit) = (pose(depth), map.cells(needed) + SAME_POINT);
            if !map.obstacles().blocked.covers(at.point) || !map.body_fits(at, limit) {
                let is_on_map = map.obstacles().blocked.covers(at.point);
                let cells =
                    is_on_map.then(|| map.body().exact_clearance(&map.obstacles().blocked, at, limit));
                let (at, clearance) = (dock.pose_at(depth).position, map.metres(cells.unwrap_or_default()));
                return Err(Failure::ApproachOccupied {
                    dock: dock.name.clone(),
                    at,
                    clearance,
                    needed,
                    is_entry,
                    cause: Default::default(),
                });
            }
        }
        let speed = dock.approach.speed.unwrap_or(config.goal.approach_speed);
        Ok(Self { poses: depths(0.98 * config.spacing().min(0.1)).map(pose).collect(), speed })
    }
}
