//! Nav2's actions: their goals as events.

use r2r::nav2_msgs::action::{
    ComputePathThroughPoses as ThroughPoses, ComputePathToPose as ToPose, FollowWaypoints,
    NavigateThroughPoses, NavigateToPose,
};

use super::action_server::{self, Handler};
use super::events::Event;
use super::navigation::Navigator;
use super::requests::{Client, PlanRequest};
use super::waypoint_tour;
use crate::io::NodeSettings;
use crate::nav2::error_codes::{THROUGH_POSES, UNKNOWN};
use crate::ros::common::clock::NodeClock;
use crate::ros::common::subscriptions::{Events, Subscriptions};

/// Serves the actions under the name of `main`. They get a hidden node of their own, because r2r
/// spins a whole node on one thread, and reading a large map there takes longer than Nav2 waits.
pub fn listen(main: &r2r::Node, settings: &NodeSettings, clock: &NodeClock) -> r2r::Result<Events<Event>> {
    let hidden = format!("_{}_actions", main.name()?);
    let mut subscriptions =
        Subscriptions::new(r2r::Node::create(r2r::Context::create()?, &hidden, &main.namespace()?)?);
    let prefix = main.fully_qualified_name()?;
    let name = |action| format!("{prefix}/{action}");
    let (cancelled, stopped) = (|| Event::ActionCancelled, || "the planner was stopped".to_owned());

    let to_pose = Handler::<ToPose::Action, _> {
        accepted: |ToPose::Goal { goal, start, use_start, .. }, handle| {
            let (client, start) = (Client::ToPose(handle), use_start.then_some(start));
            Event::PlanQuery(PlanRequest { client, start, goals: vec![goal] })
        },
        cancelled,
        unanswered: ToPose::Result { error_code: UNKNOWN, error_msg: stopped(), ..Default::default() },
    };
    action_server::serve(&mut subscriptions, &name("compute_path_to_pose"), clock.clone(), to_pose)?;

    let error_code = UNKNOWN + THROUGH_POSES;
    let through_poses = Handler::<ThroughPoses::Action, _> {
        accepted: |ThroughPoses::Goal { goals, start, use_start, .. }, handle| {
            let (client, start) = (Client::ThroughPoses(handle), use_start.then_some(start));
            Event::PlanQuery(PlanRequest { client, start, goals })
        },
        cancelled,
        unanswered: ThroughPoses::Result { error_code, error_msg: stopped(), ..Default::default() },
    };
    action_server::serve(
        &mut subscriptions,
        &name("compute_path_through_poses"),
        clock.clone(),
        through_poses,
    )?;

    if !settings.nav2.enabled {
        let navigate = Handler::<NavigateToPose::Action, _> {
            accepted: |goal, handle| Event::Navigate(vec![goal.pose], Navigator::ToPose(handle)),
            cancelled,
            unanswered: NavigateToPose::Result { error_code: UNKNOWN, error_msg: stopped() },
        };
        action_server::serve(&mut subscriptions, &name("navigate_to_pose"), clock.clone(), navigate)?;

        let through = Handler::<NavigateThroughPoses::Action, _> {
            accepted: |goal, handle| Event::Navigate(goal.poses, Navigator::ThroughPoses(handle)),
            cancelled,
            unanswered: NavigateThroughPoses::Result { error_code, error_msg: stopped() },
        };
        action_server::serve(&mut subscriptions, &name("navigate_through_poses"), clock.clone(), through)?;

        let (error_code, error_msg) = (waypoint_tour::UNKNOWN, stopped());
        let tour = Handler::<FollowWaypoints::Action, _> {
            accepted: Event::FollowWaypoints,
            cancelled,
            unanswered: FollowWaypoints::Result { error_code, error_msg, missed_waypoints: Vec::new() },
        };
        action_server::serve(&mut subscriptions, &name("follow_waypoints"), clock.clone(), tour)?;
    }
    Ok(subscriptions.spin())
}
