//! Where frames are, from `tf` and `tf_static`.

use std::collections::HashMap;
use std::time::Duration;

use nalgebra::{Isometry3, Point3, UnitQuaternion};
use r2r::QosProfile;
use r2r::geometry_msgs::msg::{self as geometry, PoseStamped, TransformStamped};
use r2r::tf2_msgs::msg::TFMessage;
use transforms::errors::RegistryError;
use transforms::geometry::{Quaternion, Vector3};
use transforms::time::{Stamp, Timestamp};
use transforms::{Registry, Transform};

use super::convert::{self, frame_name, since_epoch};
use super::subscriptions::{LATCHED, Subscriptions};
use crate::geometry::Point;
use crate::io::NodeConfig;
use crate::model::Pose;
use crate::runtime::PlanError;

const HISTORY: Duration = Duration::from_secs(10);
/// A stamp this much before the newest means that the clock was reset, as by a restarted simulator.
const REWIND: Duration = Duration::from_secs(2);

/// Why a pose could not be placed in the map frame.
#[derive(Debug, thiserror::Error)]
pub enum TfError {
    #[error("there is no transform from {from} to {to}: {cause}")]
    Missing { from: String, to: String, cause: Box<RegistryError<Timestamp>> },
    #[error(
        "the newest transform from {from} to {to} is {age:.1} s off this node's clock, beyond \
         node.tf_max_age; check localisation, and that all nodes agree on use_sim_time"
    )]
    Stale { from: String, to: String, age: f64 },
}

impl From<TfError> for PlanError {
    fn from(error: TfError) -> Self {
        Self::NoTransform(error.to_string())
    }
}

/// `event` is told whether a message is static.
pub fn subscribe<Event: Send + 'static>(
    subscriptions: &mut Subscriptions<Event>,
    event: fn(TFMessage, bool) -> Event,
) -> r2r::Result<()> {
    subscriptions.subscribe("/tf", QosProfile::default().keep_last(100), move |tf| event(tf, false))?;
    subscriptions.subscribe("/tf_static", LATCHED.keep_last(100), move |tf| event(tf, true))
}

pub struct TfBuffer {
    registry: Registry,
    newest: HashMap<String, Duration>,
}

impl TfBuffer {
    pub fn new() -> Self {
        Self { registry: Registry::with_max_age(HISTORY), newest: HashMap::new() }
    }

    /// Records a transform, or says what is wrong with it.
    pub fn insert(&mut self, message: &TransformStamped, is_static: bool) -> Result<(), String> {
        let (parent, child) = (frame_name(&message.header.frame_id), frame_name(&message.child_frame_id));
        let ignored = |cause: &dyn std::error::Error| format!("ignored the transform of {child}: {cause}");
        let geometry::Transform { translation: shift, rotation: turn } = &message.transform;
        let rotation = Quaternion::from_wxyz(turn.w, turn.x, turn.y, turn.z)
            .normalize()
            .map_err(|error| ignored(&error))?;
        let time = since_epoch(&message.header.stamp);
        let stamp = if is_static { Stamp::Static } else { Stamp::At(timestamp(time)) };
        let transform =
            Transform::new(parent, child, Vector3::new(shift.x, shift.y, shift.z), rotation, stamp)
                .map_err(|error| ignored(&error))?;

        if is_static {
            self.newest.remove(child);
        } else if self.newest.insert(child.to_owned(), time).is_some_and(|newest| time + REWIND < newest) {
            self.registry.remove_frame(child);
        }
        match self.registry.add_transform(transform.clone()) {
            Err(RegistryError::ReparentingNotSupported { .. } | RegistryError::StaticDynamicConflict) => {
                self.registry.remove_frame(child);
                self.registry.add_transform(transform)
            }
            result => result,
        }
        .map_err(|error| ignored(&error))
    }

    /// Forgets all but the static transforms, after the clock has jumped back.
    pub fn rewind(&mut self) {
        for (child, _) in self.newest.drain() {
            self.registry.remove_frame(&child);
        }
    }

    /// Where the robot is now.
    pub fn robot(&self, node: &NodeConfig, now: Duration) -> Result<Pose, TfError> {
        let mut origin = PoseStamped::default();
        origin.header.frame_id.clone_from(&node.base_frame);
        origin.pose.orientation.w = 1.0;
        self.place(&origin, node, now)
    }

    /// Where a sensor was at `time`, in the frame `to`.
    pub fn sensor(
        &self,
        from: &str,
        time: Duration,
        to: &str,
        node: &NodeConfig,
        now: Duration,
    ) -> Result<Isometry3<f64>, TfError> {
        if frame_name(from) == frame_name(to) {
            return Ok(Isometry3::identity());
        }
        self.lookup(from, time, to, node, now)
    }

    /// `pose` in the map frame, as of its stamp. A zero stamp means now, and no frame the map's.
    pub fn place(&self, pose: &PoseStamped, node: &NodeConfig, now: Duration) -> Result<Pose, TfError> {
        let (from, to) = (frame_name(&pose.header.frame_id), frame_name(&node.map_frame));
        let geometry::Pose { position, orientation } = &pose.pose;
        let (at, rotation) =
            (Point3::new(position.x, position.y, position.z), convert::rotation(orientation));
        let (at, rotation) = if from.is_empty() || from == to {
            (at, rotation)
        } else {
            let transform = self.lookup(from, since_epoch(&pose.header.stamp), to, node, now)?;
            (transform * at, rotation.map(|rotation| transform.rotation * rotation))
        };
        Ok(Pose { position: Point::new(at.x, at.y), yaw: rotation.map(convert::yaw) })
    }

    fn lookup(
        &self,
        from: &str,
        mut time: Duration,
        to: &str,
        node: &NodeConfig,
        now: Duration,
    ) -> Result<Isometry3<f64>, TfError> {
        let (from, to) = (frame_name(from), frame_name(to));
        let missing = |cause| TfError::Missing { from: from.into(), to: to.into(), cause: Box::new(cause) };
        if time.is_zero()
            && let Stamp::At(newest) = self.registry.latest_common_time(to, from).map_err(missing)?
        {
            time = Duration::from_nanos(newest.as_nanos());
            let age = now.abs_diff(time).as_secs_f64();
            if age > node.tf_max_age {
                return Err(TfError::Stale { from: from.into(), to: to.into(), age });
            }
        }
        let transform = self.registry.get_transform(to, from, timestamp(time)).map_err(missing)?;
        let (at, Quaternion { x, y, z, w }) = (transform.translation(), transform.rotation());
        let rotation = UnitQuaternion::from_quaternion(nalgebra::Quaternion::new(w, x, y, z));
        Ok(Isometry3::from_parts([at.x, at.y, at.z].into(), rotation))
    }
}

fn timestamp(time: Duration) -> Timestamp {
    Timestamp::from_nanos(time.as_nanos() as u64)
}
