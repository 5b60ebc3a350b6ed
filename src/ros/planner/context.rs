//! What the node knows, as the runtime asks for it.

use std::sync::Arc;

use super::costmap::Costmap;
use super::edits::{Edit, Edited};
use super::maps::Maps;
use super::masks::Masks;
use super::requests::PlanRequest;
use crate::config::Config;
use crate::io::{NodeSettings, RoadFiles};
use crate::model::{Pose, Request};
use crate::ros::common::clock::NodeClock;
use crate::ros::common::parameters::Call;
use crate::ros::common::tf::TfBuffer;
use crate::runtime::{Controller, Host, Moment, PlanError};

pub struct Context {
    /// As the map updater last reported them.
    pub settings: NodeSettings,
    /// As the map updater last reported them.
    pub road_files: Arc<RoadFiles>,
    pub clock: NodeClock,
    pub frames: TfBuffer,
    pub maps: Maps,
    pub masks: Masks,
    pub costmap: Costmap,
}

impl Host for Context {
    type Request = PlanRequest;
    type Edit = Edit;
    type Edited = Edited;
    type Call = Call;

    fn now(&self) -> Moment {
        Moment { wall: std::time::Instant::now(), stamp: self.clock.now() }
    }

    fn config(&self) -> &Config {
        &self.settings.config
    }

    fn controller(&self) -> Controller {
        self.settings.controller()
    }

    fn robot(&self) -> Result<Pose, PlanError> {
        Ok(self.frames.robot(&self.settings.node, self.clock.now())?)
    }

    fn resolve(&self, request: &PlanRequest) -> Result<Request, PlanError> {
        self.costmap.check(&self.settings, self.clock.now())?;
        match self.maps.missing().or_else(|| self.masks.missing().map(PlanError::NoMask)) {
            Some(error) => Err(error),
            None => request.in_map_frame(
                &self.frames,
                &self.road_files.places,
                &self.settings.node,
                self.clock.now(),
            ),
        }
    }

    fn has_map_since(&self, moment: Moment) -> bool {
        self.maps.is_newer_than(moment)
    }

    fn supersedes(newer: &Edit, older: &Edit) -> bool {
        matches!((newer, older), (Edit::Body(_), Edit::Body(_)) | (Edit::ReadClosures, Edit::ReadClosures))
    }
}
