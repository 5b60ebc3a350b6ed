//! The changes that the node makes itself, on the map updater's thread, and what comes of them.

use std::sync::Arc;

use r2r::ServiceRequest;
use r2r::std_srvs::srv::Trigger;

use super::closures::ClosureCall;
use crate::io::{NodeSettings, RoadFiles};
use crate::map::OccupancyGrid;
use crate::nav2::Body;
use crate::ros::common::parameters::{ParameterWrite, Verdict};

pub enum Edit {
    Body(Body),
    ClearObstacles(ServiceRequest<Trigger::Service>),
    Closures(ClosureCall),
    ReadClosures,
    Parameters(ParameterWrite),
}

/// `unsaved` is why a new footprint will not outlive the node.
pub enum Edited {
    Body {
        outcome: Result<Body, String>,
        unsaved: Option<String>,
    },
    ObstaclesCleared(ServiceRequest<Trigger::Service>),
    Closures(ClosureCall, Verdict),
    ClosuresRead(Verdict),
    Parameters {
        change: ParameterWrite,
        verdicts: Vec<Verdict>,
        unsaved: Option<String>,
        in_force: Box<InForce>,
    },
}

/// The parameters, and what the files that they name hold.
pub struct InForce {
    pub settings: NodeSettings,
    pub road_files: Arc<RoadFiles>,
    /// Only if `map.file` has changed.
    pub new_map: Option<Arc<OccupancyGrid>>,
}
