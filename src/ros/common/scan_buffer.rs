//! Scans and clouds, each held until TF can say where its sensor was from its first beam to its last.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use nalgebra::{Isometry2, Isometry3, Point3};
use r2r::std_msgs::msg::Header;

use super::convert::since_epoch;
use super::log::Health;
use super::range_sensors::{self, Reading, StampedReading};
use super::tf::{TfBuffer, TfError};
use crate::config::ScanConfig;
use crate::control::{Hazard, MissingInput};
use crate::io::{NodeConfig, NodeSettings};
use crate::perceive::{Cloud, FloorFinder, Scan, Sweep};

/// Scans that may wait for their transforms; beyond that the oldest is dropped.
const CAPACITY: usize = 100;
/// TF may end at the very time of the last beam, which must not be overshot.
const ROUNDING: Duration = Duration::from_micros(10);
/// By REP 120, this frame lies on the floor under the base.
const FOOTPRINT_FRAME: &str = "base_footprint";

#[derive(Default)]
pub struct ScanBuffer {
    waiting: VecDeque<StampedReading>,
    floor: FloorFinder,
    /// When the last usable scan on each topic was taken.
    newest: HashMap<String, Duration>,
    /// What kept a scan from being used since then.
    fault: Option<String>,
    /// The lidar of the newest scan, if that had no valid reading of what lies ahead of the robot.
    blind_ahead: Option<String>,
}

/// What TF says about one reading.
struct Placement {
    /// The sensor at its first beam and at its last.
    sensor: [Isometry3<f64>; 2],
    /// The floor's height, if the robot has a frame there.
    floor: Option<f64>,
    /// On the map, if it is localised.
    robot: Option<Isometry2<f64>>,
    /// The reading is placed on the map too, and not in the base frame.
    is_on_map: bool,
}

impl Placement {
    /// The robot in the reading's frame, if that is the map's.
    fn base(&self) -> Option<Isometry2<f64>> {
        self.robot.filter(|_| self.is_on_map)
    }
}

impl ScanBuffer {
    pub fn push(&mut self, scan: StampedReading) {
        if self.waiting.len() == CAPACITY {
            self.waiting.pop_front();
        }
        self.waiting.push_back(scan);
    }

    /// Takes out those that TF can put into `frame` by now, deskewed.
    pub fn take_sweeps(
        &mut self,
        frames: &TfBuffer,
        frame: &str,
        settings: &NodeSettings,
        now: Duration,
    ) -> Vec<Sweep> {
        let (node, mut placed) = (&settings.node, Vec::new());
        for (header, reading) in std::mem::take(&mut self.waiting) {
            let stamp = Some(since_epoch(&header.stamp)).filter(|stamp| !stamp.is_zero());
            let age = now.abs_diff(stamp.unwrap_or(now)).as_secs_f64();
            if age > node.scan_max_age {
                self.fault.get_or_insert_with(|| {
                    format!(
                        "a scan's stamp is {age:.1} s off this node's clock, beyond node.scan_max_age; \
                     check that all nodes agree on use_sim_time"
                    )
                });
                continue;
            } else if header.frame_id.is_empty() {
                self.fault = Some("a scan has no header.frame_id".into());
                continue;
            }
            match sensor_poses(&header, &reading, frames, frame, node, now) {
                Ok(sensor) => {
                    let robot = frames.robot(node, now).ok();
                    let placement = Placement {
                        sensor,
                        floor: floor_height(frames, frame, node, now),
                        robot: robot.and_then(|it| Some(Isometry2::new(it.position.coords, it.yaw?))),
                        is_on_map: frame == node.map_frame,
                    };
                    placed.extend(self.sweep(
                        &header.frame_id,
                        stamp.unwrap_or(now),
                        reading,
                        placement,
                        settings,
                    ));
                }
                Err(error) => {
                    self.fault = Some(error.to_string());
                    self.waiting.extend(stamp.map(|_| (header, reading)));
                }
            }
        }
        placed
    }

    /// The deskewed sweep, unless it is refused.
    fn sweep(
        &mut self,
        name: &str,
        stamp: Duration,
        reading: Reading,
        placement: Placement,
        NodeSettings { config, node, .. }: &NodeSettings,
    ) -> Option<Sweep> {
        let (seconds, config, topic) = (stamp.as_secs_f64(), &config.scan, reading.topic(node));
        let [sensor, last] = placement.sensor;
        let sweep = match reading {
            Reading::Scan(scan) => {
                let scan = Scan { sensor, ..scan };
                let ahead = placement.base().map(|base| base.rotation.angle());
                self.blind_ahead =
                    ahead.filter(|&yaw| scan.is_blind_towards(yaw, config)).map(|_| name.into());
                let floor = self.floor(name, scan.points_below(config), &placement, config);
                scan.sweep_above(floor, name, seconds, config).map_err(|fault| fault.to_string())
            }
            Reading::Cloud(cloud) => cloud.and_then(|cloud| {
                // A 3D lidar's scan and its cloud may come in one frame.
                let (name, cloud) = (format!("{name} (cloud)"), Cloud { sensor, ..cloud });
                let floor = self.floor(&name, cloud.points_below(config), &placement, config);
                cloud.sweep_above(floor, &name, seconds, config).map_err(|fault| fault.to_string())
            }),
        };
        self.fault = sweep.as_ref().err().map(|fault| format!("a scan from {name} was refused: {fault}"));
        let sweep = sweep.ok()?.on_topic(topic);
        self.newest.insert(topic.into(), stamp);
        let (from, to) = (sensor.translation.vector.xy(), last.translation.vector.xy());
        let (_, _, turn) = (last.rotation * sensor.rotation.inverse()).euler_angles();
        Some(sweep.deskewed(Isometry2::new(from, 0.0), Isometry2::new(to, turn)))
    }

    /// The floor's height by TF, or else by the `points` that the sensor called `name` sees below it.
    fn floor(
        &mut self,
        name: &str,
        points: impl Iterator<Item = Point3<f64>>,
        placement: &Placement,
        config: &ScanConfig,
    ) -> f64 {
        let [base, robot] = [placement.base(), placement.robot].map(Option::unwrap_or_default);
        let points =
            points.map(|point| base.inverse_transform_point(&point.xy()).coords.push(point.z).into());
        placement.floor.unwrap_or_else(|| self.floor.update(name, points, robot, config))
    }

    /// Why the newest scan was not used, if it was not.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    pub fn health(&self, node: &NodeConfig, now: Duration) -> Health {
        let age = |topic: &str| self.newest.get(topic).map(|&newest| now.abs_diff(newest).as_secs_f64());
        let is_silent = |topic: &&str| age(topic).is_none_or(|age| age > node.scan_max_age);
        let Some(topic) = range_sensors::topics(node).find(is_silent) else {
            return match &self.blind_ahead {
                _ if self.newest.is_empty() => Health::Ok("no scan has arrived".into()),
                Some(lidar) => Health::Warn(format!("{lidar}: {}", Hazard::UnseenAhead)),
                None => Health::Ok("scans are arriving".into()),
            };
        };
        match (age(topic), &self.fault) {
            (_, Some(fault)) if range_sensors::topics(node).all(|topic| is_silent(&topic)) => {
                Health::Warn(format!("scans are not being used: {fault}"))
            }
            (Some(age), _) => Health::Warn(format!(
                "the newest scan on {topic} is {age:.1} s old, beyond node.scan_max_age"
            )),
            // A planner needs no sensor.
            (None, _) if self.newest.is_empty() => Health::Ok("no scan has arrived".into()),
            (None, fault) => {
                let cause = fault.as_ref().map(|fault| format!("; {fault}")).unwrap_or_default();
                Health::Warn(format!("{}{cause}", MissingInput::Topic { topic: topic.into() }))
            }
        }
    }
}

/// The height in `frame` of the robot's footprint frame, which has the same prefix as its base frame.
fn floor_height(frames: &TfBuffer, frame: &str, node: &NodeConfig, now: Duration) -> Option<f64> {
    let prefix = node.base_frame.trim_end_matches(|letter| letter != '/');
    let footprint = frames.sensor(&format!("{prefix}{FOOTPRINT_FRAME}"), Duration::ZERO, frame, node, now);
    Some(footprint.ok()?.translation.z)
}

/// Where the sensor was in `frame` at its first beam and at its last.
fn sensor_poses(
    header: &Header,
    reading: &Reading,
    frames: &TfBuffer,
    frame: &str,
    node: &NodeConfig,
    now: Duration,
) -> Result<[Isometry3<f64>; 2], TfError> {
    let start = since_epoch(&header.stamp);
    let duration = match reading {
        Reading::Scan(scan) if !start.is_zero() => scan.duration(),
        _ => 0.0,
    };
    let span = Duration::from_secs_f64(duration.abs()).saturating_sub(ROUNDING);
    let end = if duration < 0.0 { start.saturating_sub(span) } else { start + span };
    let at = |time| frames.sensor(&header.frame_id, time, frame, node, now);
    Ok([at(start)?, at(end)?])
}
