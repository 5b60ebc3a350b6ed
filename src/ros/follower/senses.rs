//! What the robot knows of itself and its surroundings, and whether that is fresh enough to drive by.

use std::collections::HashMap;
use std::time::Duration;

use r2r::nav_msgs::msg::Odometry;
use r2r::sensor_msgs::msg::LaserScan;
use r2r::tf2_msgs::msg::TFMessage;

use crate::config::NodeConfig;
use crate::follow::{State, Velocity};
use crate::ros::convert::since_epoch;
use crate::ros::outbox::Health;
use crate::ros::scans::Scans;
use crate::ros::tf::{Frames, TfError};
use crate::{Config, Point};

pub struct Senses {
    frames: Frames,
    odometry: Option<(Duration, Velocity)>,
    scans: Scans,
    /// The stamp and the hits of each lidar's newest scan.
    lidars: HashMap<String, (Duration, Vec<Point>)>,
    obstacles: Vec<Point>,
}

impl Senses {
    pub fn new() -> Self {
        let (scans, lidars, obstacles) = Default::default();
        Self { frames: Frames::new(), odometry: None, scans, lidars, obstacles }
    }

    /// A bad transform is left out, so that the robot's pose goes stale.
    pub fn locate(&mut self, message: &TFMessage, is_static: bool) {
        for transform in &message.transforms {
            drop(self.frames.insert(transform, is_static));
        }
    }

    pub fn measure(&mut self, Odometry { header, twist, .. }: &Odometry) {
        let velocity = Velocity { linear: twist.twist.linear.x, angular: twist.twist.angular.z };
        if velocity.linear.is_finite() && velocity.angular.is_finite() {
            self.odometry = Some((since_epoch(&header.stamp), velocity));
        }
    }

    pub fn see(&mut self, scan: LaserScan) {
        self.scans.push(scan);
    }

    /// The robot's state, or which input is missing or stale.
    pub fn state(&mut self, now: Duration, config: &Config) -> Result<State<'_>, String> {
        let timeout = config.follow.input_timeout;
        let stale = |input: &str, age: f64| {
            format!("{input} is {age:.1} s off this node's clock, beyond follow.input_timeout")
        };
        let check = |input: &str, stamp: Duration| {
            let age = now.abs_diff(stamp).as_secs_f64();
            if age > timeout { Err(stale(input, age)) } else { Ok(()) }
        };
        self.place_scans(now, config);

        let node = NodeConfig { tf_max_age: timeout, ..config.node.clone() };
        let pose = self.frames.robot(&node, now).map_err(|error| match error {
            TfError::Stale { age, .. } => stale("the robot's transform", age),
            other => other.to_string(),
        })?;
        let (stamp, velocity) = self.odometry.ok_or("no usable odometry has arrived")?;
        check("odometry", stamp)?;
        if self.lidars.is_empty() && !node.scan_topic.is_empty() {
            return Err(match self.scans.health(&node, now) {
                Health::Ok(_) => "no usable scan has arrived".into(),
                Health::Warn(why) | Health::Error(why) => why,
            });
        }
        self.obstacles.clear();
        for (lidar, (stamp, hits)) in &self.lidars {
            check(&format!("the scan from {lidar}"), *stamp)?;
            self.obstacles.extend(hits);
        }
        let (position, yaw) = (pose.position, pose.yaw.unwrap_or_default());
        Ok(State { position, yaw, velocity, obstacles: &self.obstacles })
    }

    fn place_scans(&mut self, now: Duration, config: &Config) {
        for (lidar, stamp, scan) in self.scans.placed(&self.frames, &config.node, now) {
            let mut beams = scan.beams(&config.scan).peekable();
            // A lidar that reports nothing but errors is blind, which is not the same as seeing nothing.
            if beams.peek().is_some() {
                let hits = beams.filter(|beam| beam.is_hit).map(|beam| beam.end);
                self.lidars.insert(lidar, (stamp, hits.collect()));
            }
        }
    }
}
