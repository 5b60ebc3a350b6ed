"""The node beside a Nav2 stack, whose costmap, navigator and speed filter the test stands in for."""

import array
import math

import numpy as np
import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from actions import ABORTED, CANCELED, EXECUTING, SUCCEEDED, starting, to_pose
from builtin_interfaces.msg import Time
from clearway.msg import Closure
from clearway.srv import AddClosure, RemoveClosure
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point, Polygon, PolygonStamped
from harness import LATCHED, REQUIRED, clearance, grid, polygon, pose, position, room, transform, two_doors
from map_msgs.msg import OccupancyGridUpdate
from nav2_msgs.msg import CostmapFilterInfo, SpeedLimit
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.qos import qos_profile_sensor_data

TOP, LEAST = 0.5, 0.15
ENABLED = ["-p", "nav2.enabled:=true"]
SETTINGS = [*ENABLED, "-p", f"nav2.controller_max_speed:={TOP}", "-p", f"nav2.least_speed_limit:={LEAST}"]


class Stack:
    def __init__(self, robot, *arguments):
        self.robot, node = robot, robot.node
        self.costmaps = node.create_publisher(OccupancyGrid, "global_costmap/costmap", LATCHED)
        self.patches = node.create_publisher(OccupancyGridUpdate, "global_costmap/costmap_updates", LATCHED)
        self.filter = node.create_publisher(SpeedLimit, "speed_limit", 10)
        self.actions = {
            name: node.create_publisher(GoalStatusArray, f"{name}/_action/status", LATCHED)
            for name in ("navigate_to_pose", "navigate_through_poses", "follow_path")
        }
        self.publish(room())
        robot.move(1, 1)
        patient = ["-p", "nav2.costmap_wait:=600", "-p", "nav2.costmap_timeout:=600", "-p", "node.wait:=30"]
        robot.start(*SETTINGS, *patient, *arguments)
        self.client = to_pose(robot)

    def publish(self, cells, age=0):
        message = grid(cells)
        message.header.stamp = self.robot.node.get_clock().now().to_msg()
        message.header.stamp.sec -= age
        self.costmaps.publish(message)

    def give_mask(self, cells, **info):
        node = self.robot.node
        node.create_publisher(CostmapFilterInfo, "info", LATCHED).publish(
            CostmapFilterInfo(filter_mask_topic="mask", **info)
        )
        node.create_publisher(OccupancyGrid, "mask", LATCHED).publish(grid(cells))

    def door(self):
        """Which of the two doors the path takes."""
        answer = self.client.ask(goal=pose(9, 1))
        return answer.waypoints and ("far" if max(at.y for at in answer.waypoints) > 3 else "near")

    def shut_door(self):
        self.publish(room(door=False))
        self.robot.wait(lambda: not self.robot.make_plan(pose(1, 1), pose(9, 1)).poses)

    def say(self, action, status):
        self.actions[action].publish(GoalStatusArray(status_list=[GoalStatus(status=status)]))

    def navigate(self, action="navigate_to_pose", yaw=None):
        """The waypoints of the path that the controller is given."""
        self.say(action, EXECUTING)
        count = len(self.robot.plans)
        self.client.ask(goal=pose(9, 1, yaw))
        self.robot.wait(lambda: len(self.robot.plans) > count and self.robot.plans[-1].waypoints)
        return self.robot.plans[-1].waypoints

    def drive_to(self, waypoint):
        self.robot.move(*position(waypoint), waypoint.yaw)

    def expect_limit(self, limit):
        """Waits until Clearway is the last writer, and has sent `limit`."""
        limits, count = self.robot.limits, len(self.robot.limits)
        self.robot.wait(
            lambda: (
                len(limits) > count
                and limits[-1].header.frame_id == "clearway"
                and limits[-1].speed_limit == pytest.approx(limit)
            )
        )


@pytest.fixture
def stack(robot):
    return Stack(robot)


def test_what_nav2_needs_is_never_guessed(robot):
    assert "nav2.controller_max_speed" in robot.refusal(*ENABLED)
    assert "global costmap" in robot.refusal(*SETTINGS, "-p", "map.file:=site.yaml")
    robot.start(*SETTINGS)
    for name, value in (
        ("map.occupied_threshold", 65),
        ("nav2.controller_max_speed", 0.0),
        ("nav2.enabled", False),
    ):
        assert name in robot.set(name, value).reason
    robot.wait_for_health("map", "global_costmap/costmap")


def test_only_lethal_cells_are_obstacles_and_patches_count(stack):
    cells = room()
    cells[:, 95:107][cells[:, 95:107] == 0] = 99
    cells[0, 0] = 100
    stack.publish(cells[:, :199].copy())
    stack.robot.wait_for_health("map", "199 × 120")
    answer = stack.client.ask(goal=pose(9, 1))
    assert answer.status == SUCCEEDED and clearance(cells, answer) >= REQUIRED - 1e-9
    stack.patches.publish(
        OccupancyGridUpdate(x=100, y=8, width=2, height=24, data=array.array("b", [99] * 48))
    )
    stack.robot.wait(lambda: max(at.y for at in stack.client.ask(goal=pose(9, 1)).waypoints) < 2)


def test_goals_scans_and_the_plan_topic_are_left_to_nav2(stack):
    robot, shown = stack.robot, []
    robot.node.create_subscription(Path, "clearway/plan", shown.append, LATCHED)
    stack.navigate()
    robot.wait(lambda: shown and shown[-1].poses)
    for topic in "goal_pose", "map", "scan":
        assert not robot.node.count_subscribers(f"{robot.namespace}/{topic}")
    for topic in "plan", "clearway/navigate_to_pose/_action/status":
        assert not robot.node.count_publishers(f"{robot.namespace}/{topic}")
    stack.shut_door()
    robot.wait(lambda: not shown[-1].poses and robot.plans[-1].status == "withdrawn")


def test_a_retry_after_a_clear_waits_for_the_cleared_costmap(stack):
    stack.shut_door()
    retry = stack.client.send(goal=pose(9, 1))
    # This one was on its way before the clear.
    stack.publish(room(door=False), age=5)
    assert stack.client.ask(goal=pose(2, 2)).status == SUCCEEDED
    stack.robot.linger(0.3)
    stack.publish(room())
    assert stack.client.outcome(retry).status == SUCCEEDED


def test_a_way_that_stays_shut_fails_on_the_next_costmap_or_in_time(stack):
    stack.shut_door()
    cancelled, failed = stack.client.send(goal=pose(9, 1)), stack.client.send(goal=pose(9, 1))
    assert stack.client.ask(goal=pose(20, 1)).error_code == 204
    stack.client.cancel(cancelled)
    assert stack.client.outcome(cancelled).status == CANCELED
    stack.publish(room(door=False))
    assert stack.client.outcome(failed).error_code == 208
    assert stack.robot.set("nav2.costmap_wait", 0.2).successful
    assert stack.client.ask(goal=pose(9, 1)).error_code == 208


@pytest.mark.parametrize(
    ("action", "end"),
    [("navigate_to_pose", SUCCEEDED), ("navigate_through_poses", CANCELED), ("follow_path", ABORTED)],
)
def test_limits_stay_within_what_the_controller_can_take_and_end_with_navigation(robot, action, end):
    stack = Stack(robot, "-p", "goal.approach_speed:=0.06")
    waypoints = stack.navigate(action)
    fastest = max(waypoints, key=lambda at: at.speed_limit)
    assert fastest.speed_limit > 2 * TOP
    for at, limit in (waypoints[-5], LEAST), (fastest, 0), (waypoints[-5], LEAST):
        stack.drive_to(at)
        stack.expect_limit(limit)
    stack.say(action, end)
    stack.expect_limit(0)
    robot.wait(lambda: robot.plans[-1].status == "ended")
    said = len(robot.limits)
    robot.linger(0.5)
    assert len(robot.limits) == said
    assert all(
        not sent.percentage and (sent.speed_limit == 0 or LEAST <= sent.speed_limit < TOP)
        for sent in robot.limits
    )


def test_a_robot_that_turns_on_the_spot_is_not_held_back(stack):
    end = stack.navigate(yaw=0.0)[-1]
    stack.drive_to(end)
    stack.expect_limit(0.2)
    stack.robot.move(end.x, end.y, math.pi)
    stack.expect_limit(0)


def test_the_limit_is_held_while_the_robot_is_astray_or_lost(stack):
    robot = stack.robot
    stack.drive_to(stack.navigate(yaw=0.0)[-1])
    stack.expect_limit(0.2)
    count, long_ago = len(robot.limits), Time(sec=1)
    robot.move(9, 4)
    robot.wait_for_health("transforms", "4.0")
    robot.tf.publish(transform("map", "base_link", 1, 1, stamp=long_ago))
    robot.wait_for_health("transforms", "tf_max_age")
    stack.expect_limit(0.2)
    assert {sent.speed_limit for sent in robot.limits[count:]} == {0.2}


def test_a_limit_outlasts_a_recovery_but_not_a_path_that_nobody_drives(stack):
    robot = stack.robot
    stack.client.ask(goal=pose(1.25, 1), **starting(1, 1))
    robot.linger(0.3)
    assert not robot.limits
    stack.client.ask(goal=pose(1.25, 1))
    robot.wait(
        lambda: robot.limits and robot.limits[0].speed_limit == 0.2 and robot.limits[-1].speed_limit == 0
    )

    stack.drive_to(stack.navigate()[-5])
    stack.say("follow_path", EXECUTING)
    stack.say("follow_path", ABORTED)
    robot.linger(3.5)
    stack.expect_limit(0.2)


def test_the_speed_filters_limit_is_never_lifted(stack):
    waypoints = stack.navigate()
    stack.drive_to(waypoints[-5])
    for percentage, theirs, limit in (True, 20.0, 0.1), (False, 0.0, 0.2), (False, 0.3, 0.2):
        stack.filter.publish(SpeedLimit(percentage=percentage, speed_limit=theirs))
        stack.expect_limit(limit)
    stack.drive_to(max(waypoints, key=lambda at: at.speed_limit))
    stack.expect_limit(0.3)
    stack.drive_to(waypoints[-5])
    stack.expect_limit(0.2)
    stack.say("navigate_to_pose", SUCCEEDED)
    stack.expect_limit(0.3)


def test_a_planner_started_in_mid_journey_takes_the_filters_limit_from_its_mask(robot):
    stack = Stack(robot, "-p", "node.speed_info_topic:=info")
    stack.give_mask(room() * 0 + 60, type=1, multiplier=1.0)
    stack.say("navigate_to_pose", EXECUTING)
    stack.expect_limit(0.6 * TOP)
    assert max(at.speed_limit for at in stack.navigate()) == pytest.approx(0.6 * TOP)


def test_a_stopped_planner_lifts_its_limit(stack):
    robot = stack.robot
    stack.drive_to(stack.navigate()[-5])
    stack.expect_limit(0.2)
    robot.restart(*SETTINGS)
    robot.wait(lambda: robot.limits[-1].speed_limit == 0)


def test_a_dead_costmap_is_not_planned_on(robot):
    stack = Stack(robot, "-p", "nav2.costmap_timeout:=0.5", "-p", "node.wait:=0")
    assert robot.wait_for_health("map", "has not been updated").level == DiagnosticStatus.ERROR
    assert stack.client.ask(goal=pose(9, 1)).error_code == 207
    robot.node.create_timer(0.1, lambda: stack.publish(room()))
    robot.wait(stack.door)


def test_the_costs_of_other_layers_count(stack):
    cells = two_doors()
    stack.publish(cells)
    stack.robot.wait(lambda: stack.door() == "near")
    cells[:50, 50:150] = np.maximum(cells[:50, 50:150], 60)
    stack.publish(cells)
    stack.robot.wait(lambda: stack.door() == "far")


def test_the_keepout_mask_outranks_an_overridden_cost_until_its_filter_is_toggled(robot):
    stack = Stack(robot, "-p", "node.keepout_info_topic:=info", "-p", "nav2.keepout_filter:=true")
    zone = room() * 0
    zone[8:32, 100:102] = 100
    costmap = [two_doors() + zone // 10]
    robot.node.create_timer(0.1, lambda: stack.publish(costmap[0]))
    stack.give_mask(zone, type=0, multiplier=1.0)
    robot.wait_for_health("masks", "no mask is missing")
    robot.linger(0.5)
    assert stack.door() == "far"
    for cells, door in (two_doors(), "near"), (costmap[0], "far"):
        costmap[0] = cells
        robot.wait(lambda door=door: stack.door() == door)


def test_a_body_is_followed_however_it_was_changed(stack):
    robot = stack.robot
    shown = robot.node.create_publisher(PolygonStamped, "global_costmap/published_footprint", 1)
    told = robot.node.create_publisher(Polygon, "global_costmap/footprint", qos_profile_sensor_data)

    def expect(publisher, message, name, value):
        robot.wait(lambda: publisher.publish(message) or robot.get(name) == value)

    def outline(corners):
        """Padded, and drawn about a robot at (2, 3) that faces north."""
        padded = np.array(corners) + 0.01 * np.sign(corners)
        return PolygonStamped(polygon=polygon([(2 - y, 3 + x) for x, y in padded]))

    robot.move(2, 3, math.pi / 2)
    robot.wait_for_health("transforms", "3.0")
    circle = [(0.4 * math.cos(turn), 0.4 * math.sin(turn)) for turn in np.arange(16) * math.tau / 16]
    expect(shown, outline(circle), "robot.radius", 0.4)
    triangle = [[0.5, 0.1], [-0.2, 0.3], [-0.2, -0.3]]
    expect(shown, outline(triangle), "robot.footprint", str(triangle))
    expect(shown, outline(circle), "robot.footprint", "")
    expect(told, polygon(triangle), "robot.footprint", str(triangle))


def test_a_new_closure_stops_a_robot_whose_tree_does_not_replan(stack):
    robot, waypoints = stack.robot, stack.navigate()
    spill = Closure(
        name="spill", polygon=[Point(x=x, y=y) for x, y in ((4.5, 3.0), (5.5, 3.0), (5.5, 6.0), (4.5, 6.0))]
    )
    assert robot.call(AddClosure, "clearway/add_closure", closure=spill).success
    stack.drive_to(next(at for at in waypoints if at.x > 4.1))
    stack.expect_limit(0.001)
    assert robot.call(RemoveClosure, "clearway/remove_closure", name="spill").success
    robot.wait(lambda: not 0 < robot.limits[-1].speed_limit < LEAST)
