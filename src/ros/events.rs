//! All that the node listens to.

use r2r::action_msgs::msg::GoalStatusArray;
use r2r::clearway::srv::{AddClosure, CloseRoad, FailGoal, ListClosures, RemoveClosure};
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::nav_msgs::msg as nav;
use r2r::nav_msgs::srv::GetPlan;
use r2r::nav2_msgs::action::NavigateToPose;
use r2r::nav2_msgs::msg::{CostmapFilterInfo, SpeedLimit};
use r2r::rosgraph_msgs::msg::Clock;
use r2r::sensor_msgs::msg::LaserScan;
use r2r::std_srvs::srv::Trigger;
use r2r::tf2_msgs::msg::TFMessage;
use r2r::{QosProfile, ServiceRequest, std_msgs};

use super::action::Ticket;
use super::actions::Question;
use super::closures::Amendment;
use super::maps::Channel;
use super::masks::{Filter, Mask};
use super::nav2;
use crate::ros::common::arguments::Settings;
use crate::ros::common::footprints::{self, Offer};
use crate::ros::common::parameters::{self, Change, Query};
use crate::ros::common::subscriptions::LATCHED;
use crate::ros::common::subscriptions::{Events, Subscriptions};

pub enum Event {
    Clock(Clock),
    Transforms {
        message: TFMessage,
        is_static: bool,
    },
    Map(nav::OccupancyGrid, Channel),
    Patch(OccupancyGridUpdate),
    Scan(LaserScan),
    Footprint(Offer),
    ClearObstacles(ServiceRequest<Trigger::Service>),
    FilterInfo(Filter, CostmapFilterInfo),
    Mask(Filter, Result<Mask, String>),
    Amend(Amendment),
    ListClosures(ServiceRequest<ListClosures::Service>),
    Goal(PoseStamped, Option<Ticket<NavigateToPose::Action>>),
    GoalPlace(String),
    Cancel(ServiceRequest<Trigger::Service>),
    Replan(ServiceRequest<Trigger::Service>),
    FailGoal(ServiceRequest<FailGoal::Service>),
    MakePlan(ServiceRequest<GetPlan::Service>),
    ComputePath(Question),
    /// The client of some action's goal has set its flag.
    ActionCancelled,
    /// The status of Nav2's action at this index of [`nav2::NAVIGATION`].
    Navigation(usize, GoalStatusArray),
    SpeedLimit(SpeedLimit),
    Query(Query),
    Change(Change),
}

pub fn listen(node: r2r::Node, Settings { config, use_sim_time }: &Settings) -> r2r::Result<Events<Event>> {
    let volatile = QosProfile::default;
    let mut subscriptions = Subscriptions::new(node);
    // r2r's own sim time is compiled out whenever its build script finds cached bindings.
    if *use_sim_time {
        subscriptions.subscribe("/clock", QosProfile::sensor_data().keep_last(1), Event::Clock)?;
    }
    for (topic, qos, is_static) in [("/tf", volatile(), false), ("/tf_static", LATCHED, true)] {
        subscriptions
            .subscribe(topic, qos.keep_last(100), move |message| Event::Transforms { message, is_static })?;
    }

    let map = nav2::map_topic(config);
    if config.map.file.is_empty() {
        subscriptions.subscribe(map, LATCHED, |map| Event::Map(map, Channel::Latched))?;
        // A costmap is always latched.
        if !config.nav2.enabled {
            subscriptions.subscribe(map, LATCHED.volatile(), |map| Event::Map(map, Channel::Volatile))?;
        }
    }
    // Unlike a lost map or scan, a lost patch is not made good by the next.
    subscriptions.subscribe(&format!("{map}_updates"), volatile().keep_last(1000), Event::Patch)?;
    if !config.node.scan_topic.is_empty() {
        subscriptions.subscribe(&config.node.scan_topic, QosProfile::sensor_data(), Event::Scan)?;
    }
    footprints::subscribe(&mut subscriptions, config, Event::Footprint)?;
    for (filter, topic) in Filter::configured(&config.node) {
        subscriptions.subscribe(topic, LATCHED, move |info| Event::FilterInfo(filter, info))?;
    }
    subscriptions.serve("~/clear_obstacles", Event::ClearObstacles)?;
    subscriptions.serve::<AddClosure::Service>("~/add_closure", |call| Event::Amend(Amendment::Add(call)))?;
    subscriptions
        .serve::<RemoveClosure::Service>("~/remove_closure", |call| Event::Amend(Amendment::Remove(call)))?;
    subscriptions
        .serve::<CloseRoad::Service>("~/close_road", |call| Event::Amend(Amendment::CloseRoad(call)))?;
    subscriptions.serve("~/list_closures", Event::ListClosures)?;

    if config.nav2.enabled {
        for (index, action) in nav2::NAVIGATION.iter().enumerate() {
            let (topic, qos) = (format!("{action}/_action/status"), LATCHED.keep_last(10));
            subscriptions.subscribe(&topic, qos, move |status| Event::Navigation(index, status))?;
        }
        subscriptions.subscribe("speed_limit", volatile().keep_last(100), Event::SpeedLimit)?;
    } else {
        subscriptions.subscribe("goal_pose", volatile(), |goal| Event::Goal(goal, None))?;
        subscriptions
            .subscribe("goal_place", volatile(), |name: std_msgs::msg::String| Event::GoalPlace(name.data))?;
    }
    subscriptions.serve("~/cancel", Event::Cancel)?;
    subscriptions.serve("~/replan", Event::Replan)?;
    subscriptions.serve("~/fail_goal", Event::FailGoal)?;
    subscriptions.serve("make_plan", Event::MakePlan)?;
    parameters::serve(&mut subscriptions, *use_sim_time, Event::Query, Event::Change)?;
    Ok(subscriptions.spin())
}
