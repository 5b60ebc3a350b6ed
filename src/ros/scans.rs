//! Laser scans, each held until TF can say where the sensor was at its stamp.

use std::collections::VecDeque;
use std::time::Duration;

use r2r::sensor_msgs::msg::LaserScan;

use super::convert::since_epoch;
use super::outbox::Health;
use super::tf::Frames;
use crate::config::NodeConfig;
use crate::map::Scan;

/// Scans that may wait for their transforms; beyond that the oldest is dropped.
const CAPACITY: usize = 100;
/// Beyond this many degrees from level, a scan says little about the floor plan.
const MAX_TILT: f64 = 20.0;

#[derive(Default)]
pub struct Scans {
    waiting: VecDeque<LaserScan>,
    /// When the last usable scan was taken.
    newest: Option<Duration>,
    /// What kept a scan from being used since then.
    fault: Option<String>,
}

impl Scans {
    pub fn push(&mut self, scan: LaserScan) {
        if self.waiting.len() == CAPACITY {
            self.waiting.pop_front();
        }
        self.waiting.push_back(scan);
    }

    /// Takes out the scans that can be placed by now, each with its sensor's frame and its stamp.
    pub fn placed(
        &mut self,
        frames: &Frames,
        node: &NodeConfig,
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
                match frames.sensor(&message.header, node, now) {
                    Err(error) => {
                        self.fault = Some(error.to_string());
                        self.waiting.extend(stamp.map(|_| message));
                    }
                    Ok((_, up)) if up.abs() < MAX_TILT.to_radians().cos() => {
                        let sensor = message.header.frame_id;
                        self.fault = Some(format!("{sensor} is more than {MAX_TILT}° from level"));
                    }
                    Ok((pose, up)) => {
                        (self.newest, self.fault) = (stamp.or(Some(now)), None);
                        // Seen from above, an upside-down lidar sweeps the other way.
                        let scan = Scan {
                            sensor: pose.position,
                            yaw: pose.yaw.unwrap_or_default(),
                            angle_min: up.signum() * f64::from(message.angle_min),
                            angle_increment: up.signum() * f64::from(message.angle_increment),
                            range_min: message.range_min.into(),
                            range_max: message.range_max.into(),
                            ranges: message.ranges,
                        };
                        placed.push((message.header.frame_id, stamp.unwrap_or(now), scan));
                    }
                }
            }
        }
        placed
    }

    pub fn health(&self, node: &NodeConfig, now: Duration) -> Health {
        match (self.newest.map(|newest| now.abs_diff(newest).as_secs_f64()), &self.fault) {
            (Some(age), _) if age <= node.scan_max_age => Health::Ok("scans are arriving".into()),
            (_, Some(fault)) => Health::Warn(format!("scans are not being used: {fault}")),
            (Some(age), None) => {
                Health::Warn(format!("the newest scan is {age:.1} s old, beyond node.scan_max_age"))
            }
            (None, None) => Health::Ok("no scan has arrived".into()),
        }
    }
}
