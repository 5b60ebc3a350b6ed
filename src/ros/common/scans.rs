//! Laser scans, each held until TF can say where the sensor was at its stamp.

use std::collections::VecDeque;
use std::time::Duration;

use r2r::sensor_msgs::msg::LaserScan;

use super::convert::since_epoch;
use super::log::Health;
use super::tf::TfBuffer;
use crate::control::Hazard;
use crate::io::{NodeConfig, NodeSettings};
use crate::map::Scan;

/// Scans that may wait for their transforms; beyond that the oldest is dropped.
const CAPACITY: usize = 100;

#[derive(Default)]
pub struct Scans {
    waiting: VecDeque<LaserScan>,
    /// When the last usable scan was taken.
    newest: Option<Duration>,
    /// What kept a scan from being used since then.
    fault: Option<String>,
    /// The lidar of the newest scan, if that had no valid reading of what lies ahead of the robot.
    blind_ahead: Option<String>,
}

impl Scans {
    pub fn push(&mut self, scan: LaserScan) {
        if self.waiting.len() == CAPACITY {
            self.waiting.pop_front();
        }
        self.waiting.push_back(scan);
    }

    /// Takes out the scans that can be placed in `frame` by now, each with its sensor's frame and its stamp.
    pub fn placed(
        &mut self,
        frames: &TfBuffer,
        frame: &str,
        NodeSettings { config, node, .. }: &NodeSettings,
        now: Duration,
    ) -> Vec<(String, Duration, Scan)> {
        let mut placed = Vec::new();
        for message in std::mem::take(&mut self.waiting) {
            let stamp = Some(since_epoch(&message.header.stamp)).filter(|stamp| !stamp.is_zero());
            let age = now.abs_diff(stamp.unwrap_or(now)).as_secs_f64();
            if age > node.scan_max_age {
                self.fault.get_or_insert_with(|| {
                    format!(
                        "a scan's stamp is {age:.1} s off this node's clock, beyond node.scan_max_age; \
                         check that all nodes agree on use_sim_time"
                    )
                });
            } else if message.header.frame_id.is_empty() {
                self.fault = Some("a scan has no header.frame_id".into());
            } else {
                match frames.sensor(&message.header, frame, node, now) {
                    Err(error) => {
                        self.fault = Some(error.to_string());
                        self.waiting.extend(stamp.map(|_| message));
                    }
                    Ok(sensor) => {
                        let lidar = message.header.frame_id;
                        let scan = Scan {
                            sensor,
                            angle_min: message.angle_min.into(),
                            angle_increment: message.angle_increment.into(),
                            time_increment: message.time_increment.into(),
                            range_min: message.range_min.into(),
                            range_max: message.range_max.into(),
                            ranges: message.ranges,
                        };
                        match scan.check(&config.scan) {
                            Err(fault) => {
                                self.fault = Some(format!("a scan from {lidar} was refused: {fault}"))
                            }
                            Ok(()) => {
                                (self.newest, self.fault) = (stamp.or(Some(now)), None);
                                self.blind_ahead = frames
                                    .robot(node, now)
                                    .ok()
                                    .filter(|_| frame == node.map_frame)
                                    .and_then(|robot| robot.yaw)
                                    .is_some_and(|yaw| scan.is_blind_towards(yaw, &config.scan))
                                    .then(|| lidar.clone());
                                placed.push((lidar, stamp.unwrap_or(now), scan));
                            }
                        }
                    }
                }
            }
        }
        placed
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
