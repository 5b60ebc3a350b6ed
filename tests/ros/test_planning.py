"""Goals in, plans out."""

import json
import math
import signal
import subprocess

import numpy as np
import pytest
from harness import LATCHED, PATIENCE, REQUIRED, ROOT, clearance, grid, pose, position, room, transform
from nav_msgs.msg import Path
from rosgraph_msgs.msg import Clock


def test_a_goal_gives_a_safe_plan_on_both_latched_topics(ready):
    plan = ready.go(9, 1, yaw=1.0)
    assert plan.status == "ok"
    assert (position(plan.waypoints[0]), position(plan.waypoints[-1])) == ((1, 1), (9, 1))
    assert plan.waypoints[-1].yaw == pytest.approx(1.0)
    assert clearance(room(), plan) >= plan.min_clearance - 1e-9 >= REQUIRED - 1e-6
    assert all(0.05 <= waypoint.speed_limit <= 1.5 for waypoint in plan.waypoints)

    late = []
    ready.node.create_subscription(Path, "plan", late.append, LATCHED)
    ready.wait(lambda: late)
    assert late[0].header == plan.header and plan.header.frame_id == "map"
    assert [position(at.pose.position) for at in late[0].poses] == [position(at) for at in plan.waypoints]


def test_the_node_and_the_command_line_give_the_same_plan(robot):
    warehouse = ROOT / "maps/warehouse.yaml"
    robot.start("-p", f"map.file:={warehouse}")
    robot.tf_static.publish(transform("map", "base_link", 2, 2))
    plan = robot.go(27, 10, yaw=0.0)
    command = ["clearway", "plan", warehouse, "--start", "2,2,0", "--goal", "27,10,0", "--format", "json"]
    expected = json.loads(subprocess.check_output(command))["waypoints"]
    assert [{field: getattr(at, field) for field in expected[0]} for at in plan.waypoints] == expected


def test_a_failure_replaces_the_plan_with_an_empty_one(ready):
    assert ready.go(9, 1).status == "ok"
    for goal, cause in [
        ((50, 1), "outside the map"),
        ((math.nan, 1), "finite"),
        ((9, 1, math.nan), "finite"),
    ]:
        plan = ready.go(*goal)
        assert plan.status == "goal_outside_map" and cause in plan.message
        assert not plan.waypoints and not ready.paths[-1].poses
    ready.wait_for_health("planning", "goal_outside_map")


def test_an_all_zero_quaternion_means_any_heading(ready):
    assert ready.go(1, 4, yaw=None).waypoints[-1].yaw == pytest.approx(math.pi / 2, abs=0.1)
    assert ready.go(1, 4, yaw=0.0).waypoints[-1].yaw == 0.0


def test_make_plan_needs_no_transform_and_does_not_move_the_robot(robot):
    robot.start()
    robot.maps.publish(grid(room()))
    poses = robot.make_plan(pose(2, 1), pose(8, 2)).poses
    assert (position(poses[0].pose.position), position(poses[-1].pose.position)) == ((2, 1), (8, 2))
    in_wall = pose(5.02, 1)
    for tolerance in (0.1, -1.0, math.nan):
        assert not robot.make_plan(pose(2, 1), in_wall, tolerance).poses
    assert robot.make_plan(pose(2, 1), in_wall).poses
    assert not robot.plans and not robot.paths


def test_a_goal_waits_for_the_map_and_the_robot(robot):
    robot.start("-p", "node.wait:=60")
    robot.goals.publish(pose(9, 1))
    assert robot.get("node.wait") == 60
    assert robot.next_plan(robot.give_room).status == "ok"


def test_a_goal_that_waits_in_vain_says_what_is_missing(robot):
    robot.start("-p", "node.wait:=0.2")
    assert robot.go(9, 1).status == "no_map"
    robot.maps.publish(grid(room()))
    robot.wait_for_log("200 × 120")
    plan = robot.go(9, 1)
    assert plan.status == "no_transform" and "base_link" in plan.message

    robot.tf.publish(transform("map", "base_link", 1, 1, stamp=Clock().clock))
    robot.wait_for_health("transforms", "use_sim_time")
    assert "node.tf_max_age" in robot.go(9, 1).message


def test_poses_come_through_the_transform_tree(robot):
    robot.start("-p", "node.tf_max_age:=600")
    robot.maps.publish(grid(room()))
    robot.tf_static.publish(transform("map", "odom", 2, 1, math.pi / 2))
    robot.tf.publish(transform("odom", "base_link", math.nan, 0))
    robot.tf.publish(transform("odom", "base_link", 1, 0, stamp=robot.node.get_clock().now().to_msg()))
    plan = robot.go(2, -1, yaw=0.5, frame="/base_link")
    assert position(plan.waypoints[0]) == pytest.approx((2, 2))
    assert position(plan.waypoints[-1]) == pytest.approx((3, 4))
    assert plan.waypoints[-1].yaw == pytest.approx(0.5 + math.pi / 2)
    assert "nowhere" in robot.go(1, 1, frame="nowhere").message


def test_the_newest_goal_cancels_the_one_in_progress(robot):
    robot.start("-p", "search.algorithm:=dijkstra", "-p", "search.time_limit:=600", "-p", "node.wait:=60")
    cells = np.zeros((3000, 3000), np.int8)
    cells[:-100, 1500] = 100
    robot.give_room(cells)
    assert robot.go(2, 1).status == "ok"
    # Nine million cells take Dijkstra seconds, during which the node must answer.
    robot.goals.publish(pose(149, 1))
    assert robot.get("search.algorithm") == "dijkstra"
    assert position(robot.go(3, 1).waypoints[-1]) == (3, 1)
    assert position(robot.go(4, 1).waypoints[-1]) == (4, 1)


def test_sim_time_stamps_the_plan_and_may_rewind(robot):
    robot.start("-p", "use_sim_time:=true")
    robot.maps.publish(grid(room()))
    clocks = robot.node.create_publisher(Clock, "clock", 1)
    now = Clock()

    def tick():
        clocks.publish(now)
        robot.tf.publish(transform("map", "base_link", x, 1, stamp=now.clock))

    robot.node.create_timer(0.05, tick)
    for seconds, x in [(500, 1), (3, 2)]:
        now.clock.sec = seconds
        robot.wait_for_health("transforms", f"({x}.00, 1.00)")
        plan = robot.go(9, 1)
        assert plan.header.stamp.sec == seconds and position(plan.waypoints[0]) == (x, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_node_cleanly(ready, stop):
    ready.go(9, 1)
    ready.process.send_signal(stop)
    assert ready.process.wait(PATIENCE) == 0
