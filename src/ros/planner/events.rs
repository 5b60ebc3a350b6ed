//! All that the node listens to.

use r2r::action_msgs::msg::GoalStatusArray;
use r2r::clearway::srv::{AddClosure, CloseRoad, FailGoal, ListClosures, RemoveClosure};
use r2r::geometry_msgs::msg::{PolygonStamped, PoseStamped};
use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::nav_msgs::msg as nav;
use r2r::nav2_msgs::action::FollowWaypoints;
use r2r::nav2_msgs::msg::{CostmapFilterInfo, SpeedLimit};
use r2r::rosgraph_msgs::msg::Clock;
use r2r::std_srvs::srv::Trigger;
use r2r::tf2_msgs::msg::TFMessage;
use r2r::{QosProfile, ServiceRequest, std_msgs};
use strum::VariantArray;

use super::action_server::GoalHandle;
use super::closures::ClosureCall;
use super::maps::Channel;
use super::masks;
use super::navigation::Navigator;
use super::requests::PlanRequest;
use crate::io::NodeSettings;
use crate::ros::common::footprints::{self, PublishedFootprint};
use crate::ros::common::parameters::{self, ParameterRead, ParameterWrite};
use crate::ros::common::range_sensors::{self, StampedReading};
use crate::ros::common::subscriptions::{Events, LATCHED, Subscriptions};
use crate::ros::common::tf;
use crate::runtime::{Mask, MaskKind, Nav2Action};

pub enum Event {
    Clock(Clock),
    Transforms {
        message: TFMessage,
        is_static: bool,
    },
    Map(nav::OccupancyGrid, Channel),
    Patch(OccupancyGridUpdate),
    Scan(StampedReading),
    Footprint(PublishedFootprint),
    CostmapOutline(PolygonStamped),
    ClearObstacles(ServiceRequest<Trigger::Service>),
    FilterInfo(MaskKind, CostmapFilterInfo),
    Mask(MaskKind, Result<Mask, String>),
    Closures(ClosureCall),
    ListClosures(ServiceRequest<ListClosures::Service>),
    Goal(PoseStamped),
    /// The via points, and then the goal.
    Navigate(Vec<PoseStamped>, Navigator),
    FollowWaypoints(FollowWaypoints::Goal, GoalHandle<FollowWaypoints::Action>),
    GoalPlace(String),
    Cancel(ServiceRequest<Trigger::Service>),
    Replan(ServiceRequest<Trigger::Service>),
    FailGoal(ServiceRequest<FailGoal::Service>),
    SaveSnapshot(ServiceRequest<Trigger::Service>),
    PlanQuery(PlanRequest),
    /// The client of some action's goal has set its flag.
    ActionCancelled,
    Nav2Status(Nav2Action, GoalStatusArray),
    SpeedLimit(SpeedLimit),
    ParameterRead(ParameterRead),
    ParameterWrite(ParameterWrite),
}

pub fn listen(node: r2r::Node, settings: &NodeSettings) -> r2r::Result<Events<Event>> {
    let volatile = QosProfile::default;
    let mut subscriptions = Subscriptions::new(node);
    // r2r's own sim time is compiled out whenever its build script finds cached bindings.
    if settings.use_sim_time {
        subscriptions.subscribe("/clock", QosProfile::sensor_data().keep_last(1), Event::Clock)?;
    }
    tf::subscribe(&mut subscriptions, |message, is_static| Event::Transforms { message, is_static })?;

    let map = if settings.nav2.enabled { "global_costmap/costmap" } else { "map" };
    if settings.config.map.file.is_empty() {
        subscriptions.subscribe(map, LATCHED, |map| Event::Map(map, Channel::Latched))?;
        // A costmap is always latched.
        if !settings.nav2.enabled {
            subscriptions.subscribe(map, LATCHED.volatile(), |map| Event::Map(map, Channel::Volatile))?;
        }
    }
    // Unlike a lost map or scan, a lost patch is not made good by the next.
    subscriptions.subscribe(&format!("{map}_updates"), volatile().keep_last(1000), Event::Patch)?;
    range_sensors::subscribe(&mut subscriptions, &settings.node, Event::Scan)?;
    footprints::subscribe(&mut subscriptions, settings, Event::Footprint)?;
    for (filter, topic) in masks::info_topics(&settings.node) {
        subscriptions.subscribe(topic, LATCHED, move |info| Event::FilterInfo(filter, info))?;
    }
    subscriptions.serve("~/clear_obstacles", Event::ClearObstacles)?;
    subscriptions
        .serve::<AddClosure::Service>("~/add_closure", |call| Event::Closures(ClosureCall::Add(call)))?;
    subscriptions.serve::<RemoveClosure::Service>("~/remove_closure", |call| {
        Event::Closures(ClosureCall::Remove(call))
    })?;
    subscriptions
        .serve::<CloseRoad::Service>("~/close_road", |call| Event::Closures(ClosureCall::CloseRoad(call)))?;
    subscriptions.serve("~/list_closures", Event::ListClosures)?;

    if settings.nav2.enabled {
        for &action in Nav2Action::VARIANTS {
            let (topic, qos) = (format!("{action}/_action/status"), LATCHED.keep_last(10));
            subscriptions.subscribe(&topic, qos, move |status| Event::Nav2Status(action, status))?;
        }
        subscriptions.subscribe("speed_limit", volatile().keep_last(100), Event::SpeedLimit)?;
        subscriptions.subscribe(
            "global_costmap/published_footprint",
            QosProfile::sensor_data(),
            Event::CostmapOutline,
        )?;
    } else {
        subscriptions.subscribe("goal_pose", volatile(), Event::Goal)?;
        subscriptions
            .subscribe("goal_place", volatile(), |name: std_msgs::msg::String| Event::GoalPlace(name.data))?;
    }
    subscriptions.serve("~/cancel", Event::Cancel)?;
    subscriptions.serve("~/replan", Event::Replan)?;
    subscriptions.serve("~/fail_goal", Event::FailGoal)?;
    subscriptions.serve("make_plan", |call| Event::PlanQuery(PlanRequest::from_call(call)))?;
    subscriptions.serve("~/get_waypoint_path", |call| Event::PlanQuery(PlanRequest::from_full_call(call)))?;
    subscriptions.serve("~/save_snapshot", Event::SaveSnapshot)?;
    parameters::serve(&mut subscriptions, Event::ParameterRead, Event::ParameterWrite)?;
    Ok(subscriptions.spin())
}
