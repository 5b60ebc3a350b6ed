//! Scans and clouds, each held until TF can say where its sensor was from its first beam to its last.

use std::collections::VecDeque;
use std::time::Duration;

use nalgebra::{Isometry2, Isometry3};
use r2r::std_msgs::msg::Header;

use super::convert::since_epoch;
use super::log::Health;
use super::range_sensors::{Reading, StampedReading};
use super::tf::{TfBuffer, TfError};
use crate::control::Hazard;
use crate::io::{NodeConfig, NodeSettings};
use crate::perceive::{Cloud, Scan, Sweep};

/// Scans that may wait for their transforms; beyond that the oldest is dropped.
const CAPACITY: usize = 100;
/// TF may end at the very time of the last beam, which must not be overshot.
const ROUNDING: Duration = Duration::from_micros(10);

#[derive(Default)]
pub struct ScanBuffer {
    waiting: VecDeque<StampedReading>,
    /// When the last usable scan was taken.
    newest: Option<Duration>,
    /// What kept a scan from being used since then.
    fault: Option<String>,
    /// The lidar of the newest scan, if that had no valid reading of what lies ahead of the robot.
    blind_ahead: Option<String>,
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
                Ok(poses) => {
                    let ahead = frames
                        .robot(node, now)
                        .ok()
                        .and_then(|it| it.yaw)
                        .filter(|_| frame == node.map_frame);
                    placed.extend(self.sweep(
                        &header.frame_id,
                        stamp.unwrap_or(now),
                        reading,
                        poses,
                        ahead,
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

    /// The deskewed sweep, unless it is refused. `ahead` is the robot's heading in its frame, if that is known.
    fn sweep(
        &mut self,
        name: &str,
        stamp: Duration,
        reading: Reading,
        [sensor, last]: [Isometry3<f64>; 2],
        ahead: Option<f64>,
        NodeSettings { config, .. }: &NodeSettings,
    ) -> Option<Sweep> {
        let (seconds, config) = (stamp.as_secs_f64(), &config.scan);
        let sweep = match reading {
            Reading::Scan(scan) => {
                let scan = Scan { sensor, ..scan };
                self.blind_ahead =
                    ahead.filter(|&yaw| scan.is_blind_towards(yaw, config)).map(|_| name.into());
                scan.sweep(name, seconds, config).map_err(|fault| fault.to_string())
            }
            Reading::Cloud(cloud) => cloud.and_then(|cloud| {
                // A 3D lidar's scan and its cloud may come in one frame.
                let name = format!("{name} (cloud)");
                Cloud { sensor, ..cloud }.sweep(&name, seconds, config).map_err(|fault| fault.to_string())
            }),
        };
        self.fault = sweep.as_ref().err().map(|fault| format!("a scan from {name} was refused: {fault}"));
        let sweep = sweep.ok()?;
        self.newest = Some(stamp);
        let (from, to) = (sensor.translation.vector.xy(), last.translation.vector.xy());
        let (_, _, turn) = (last.rotation * sensor.rotation.inverse()).euler_angles();
        Some(sweep.deskewed(Isometry2::new(from, 0.0), Isometry2::new(to, turn)))
    }

    /// Why the newest scan was not used, if it was not.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    pub fn health(&self, node: &NodeConfig, now: Duration) -> Health {
        match (self.newest.map(|newest| now.abs_diff(newest).as_secs_f64()), &self.fault) {
            (Some(age), _) if age <= node.scan_max_age => match &self.blind_ahead {
                Some(lidar) => Health::Warn(format!("{lidar}: {}", Hazard::UnseenAhead)),
                None => Health::Ok("scans are arriving".into()),
            },
            (_, Some(fault)) => Health::Warn(format!("scans are not being used: {fault}")),
            (Some(age), None) => {
                Health::Warn(format!("the newest scan is {age:.1} s old, beyond node.scan_max_age"))
            }
            (None, None) => Health::Ok("no scan has arrived".into()),
        }
    }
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
