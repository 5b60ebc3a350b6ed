//! The robot's goal, from its arrival to its end.

use std::time::Duration;

use clearway::Cancel;
use clearway::map::{Closure, Frame, OccupancyGrid};
use clearway::runtime::{Change, GoalState, PlanError, Purpose, Tour};

use crate::host::{Node, closure, hall};

fn driving() -> Node {
    let mut node = Node::new();
    assert_eq!(node.go(9.0), ["plan ok"]);
    node
}

#[test]
fn a_goal_is_planned_tracked_and_reached() {
    let mut node = driving();
    assert_eq!(node.status().state, GoalState::Active);
    assert!(node.move_to(8.7).is_empty());
    assert_eq!(node.limits.last(), Some(&Some(0.2)));
    node.runtime.heartbeat();
    node.settle();
    assert!((node.status().remaining_distance - 0.3).abs() < 0.01);
    assert_eq!(node.move_to(9.0), ["plan arrived"]);
    assert_eq!((node.status().state, node.limits.last()), (GoalState::Arrived, Some(&None)));
}

#[test]
fn a_newer_goal_preempts_and_the_old_plan_holds_until_it_has_one() {
    let mut node = driving();
    node.statuses.clear();
    assert_eq!(node.go(4.0), ["plan ok"]);
    let states: Vec<_> = node.statuses.iter().map(|status| (status.id, status.state)).collect();
    assert_eq!(states, [(1, GoalState::Cancelled), (2, GoalState::Active), (2, GoalState::Active)]);
    assert_eq!(node.runtime.fail_goal(1, "stuck".into()), Err("the active goal is 2, not 1".into()));
    assert_eq!(node.runtime.fail_goal(2, "stuck".into()), Ok(()));
    assert_eq!(node.settle(), ["plan abandoned"]);
}

#[test]
fn a_goal_is_cancelled_by_a_call_by_its_client_or_by_a_stop() {
    let ways: [fn(&mut Node, Cancel); 3] = [
        |node, _| node.runtime.cancel_goal().unwrap(),
        |node, flag| {
            flag.cancel();
            node.runtime.drop_cancelled();
        },
        |node, _| node.runtime.stop(&node.world),
    ];
    for cancel in ways {
        let (mut node, flag) = (Node::new(), Cancel::default());
        node.runtime.on_goal(Ok(node.request(9.0, Purpose::Goal, flag.clone())), 1, &node.world);
        node.settle();
        cancel(&mut node, flag);
        assert_eq!(node.settle(), ["plan cancelled"]);
        assert_eq!(node.limits.last(), Some(&None));
        assert!(node.runtime.replan().is_err());
    }
}

#[test]
fn a_closure_withdraws_the_plan_before_it_is_confirmed_and_the_goal_resumes_when_it_opens() {
    let mut node = driving();
    assert_eq!(node.change(closure(4.0))[..2], ["plan withdrawn", "confirmed"]);
    assert_eq!((node.status().state, node.status().times_blocked), (GoalState::Blocked, 1));
    assert!(node.wait(20.0).is_empty());
    assert_eq!(node.change(Change::Edit(Vec::new())), ["confirmed", "plan ok"]);
    assert_eq!(node.status().state, GoalState::Active);
}

#[test]
fn a_goal_that_stays_blocked_fails() {
    let mut node = driving();
    node.change(closure(4.0));
    assert_eq!(node.wait(31.0), ["plan no_path"]);
    assert_eq!(node.status().state, GoalState::Failed);
}

#[test]
fn a_plan_that_a_change_overtakes_is_never_published() {
    let mut node = Node::new();
    node.meanwhile = Some(closure(2.5));
    assert_eq!(node.go(9.0), ["confirmed", "plan ok"]);
    assert!(node.highest_y() > 2.8);
}

#[test]
fn a_lost_robot_is_blocked_and_then_resumes_or_fails() {
    for (is_found, outcome, state) in
        [(true, "plan ok", GoalState::Active), (false, "plan no_transform", GoalState::Failed)]
    {
        let mut node = driving();
        let robot = node.world.robot.take();
        assert_eq!(node.wait(0.1), ["plan no_transform"]);
        assert_eq!(node.status().state, GoalState::Blocked);
        node.world.robot = robot.filter(|_| is_found);
        assert_eq!(node.wait(31.0), [outcome]);
        assert_eq!(node.status().state, state);
    }
}

#[test]
fn a_goal_waits_for_a_map_until_its_deadline() {
    let mut node = Node::without_map();
    assert!(node.go(9.0).is_empty());
    assert_eq!(node.runtime.deadline(), Some(node.world.now.wall + Duration::from_secs(2)));
    assert_eq!(node.wait(2.0), ["plan no_map"]);
    node.go(9.0);
    assert_eq!(node.change(Change::Map(hall(0.0))), ["plan ok"]);
}

#[test]
fn what_arrives_before_the_map_is_in_force_on_it() {
    let mut keepout = Node::without_map();
    keepout.change(Change::Mask(clearway::runtime::Mask::Keepout(Some(hall(2.5).into()))));
    let mut closed = Node::without_map();
    closed.change(closure(2.5));
    for mut node in [keepout, closed] {
        node.runtime.on_call(());
        assert_eq!(node.settle(), ["released"]);
        node.change(Change::Map(hall(0.0)));
        assert_eq!(node.go(9.0), ["plan ok"]);
        assert!(node.highest_y() > 2.8);
    }
}

#[test]
fn a_call_is_released_only_after_the_replanning_that_came_before_it() {
    let mut node = driving();
    node.runtime.on_change(closure(2.5));
    node.runtime.on_call(());
    assert_eq!(node.settle(), ["plan withdrawn", "confirmed", "plan ok", "released"]);
}

#[test]
fn nothing_passes_for_a_heartbeat_while_a_change_is_unchecked() {
    let mut node = driving();
    node.statuses.clear();
    node.is_updater_stuck = true;
    node.change(closure(1.0));
    node.runtime.heartbeat();
    node.wait(1.5);
    assert!(node.statuses.is_empty());
    assert_eq!(node.go(4.0), ["plan withdrawn"]);
}

#[test]
fn a_clock_that_jumps_back_brings_a_plan_stamped_after_it() {
    let mut node = driving();
    node.world.now.stamp = Duration::ZERO;
    assert_eq!(node.settle(), ["plan withdrawn", "plan ok"]);
    assert_eq!(node.wait(0.1), ["plan ok"]);
    assert!(node.wait(0.1).is_empty());
}

#[test]
fn a_tour_has_the_same_limit_as_a_request() {
    assert!(Tour::new(10_000, 0, 0).is_ok());
    assert!(Tour::new(10_001, 0, 0).is_err_and(|why| why.to_string().contains("10001 stops")));
}

#[test]
fn a_closure_is_off_the_map_until_the_map_grows_to_it() {
    let mut node = Node::new();
    let polygon = [(30.0, 1.0), (31.0, 1.0), (31.0, 2.0)].map(|(x, y)| clearway::Point::new(x, y)).into();
    node.change(Change::Edit(vec![Closure { name: "yard".into(), polygon, ..Closure::default() }]));
    assert!(node.runtime.zones_off_map().first().unwrap().contains("yard"));
    let frame = Frame::new(400, 40, 0.1, clearway::Point::default(), 0.0).unwrap();
    node.change(Change::Map(OccupancyGrid::new(frame, vec![0; 16_000]).unwrap()));
    assert!(node.runtime.zones_off_map().is_empty());
}

#[test]
fn the_log_says_withdrawn_once() {
    for error in [PlanError::Withdrawn(None), PlanError::Rewound, PlanError::Unchecked] {
        assert_eq!(clearway::nav2::error_codes::describe(&error).matches("withdrawn").count(), 1);
    }
}
