"""What the node says of a failure, and the replay of its snapshots."""

import json
import subprocess

import numpy as np
import pytest
from clearway.srv import GetWaypointPath
from harness import LATCHED, pose, position, two_doors
from rcl_interfaces.msg import Log, ParameterEvent
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from test_zones import add, remove
from visualization_msgs.msg import MarkerArray

FAR_DOOR = [(4.5, 3.5), (5.5, 3.5), (5.5, 6), (4.5, 6)]


def ask(robot, *goals, **fields):
    return robot.call(GetWaypointPath, "clearway/get_waypoint_path", goals=goals, **fields).plan


def listen(robot, kind, topic, qos):
    messages = []
    robot.node.create_subscription(kind, topic, messages.append, qos)
    return messages


def replay(file, *options):
    command = ["clearway", "replay", file, "--format", "json", *options]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ("bit for bit" in run.stderr) == (not options), run.stderr
    return json.loads(run.stdout)


def snapshots(robot):
    return sorted((robot.log.parent / "clearway/snapshots").glob("failure-*.snapshot"))


@pytest.fixture
def blocked(robot):
    """The far door is closed, and the lidar sees a crate in the near one."""
    robot.start()
    robot.give_room(two_doors())
    assert ask(robot, pose(8, 1)).status == "ok" and add(robot, corners=FAR_DOOR).success
    scan = LaserScan(angle_min=-1.0, angle_increment=0.01, range_max=3.8)
    scan.header.frame_id = "base_link"
    scan.ranges = np.where(np.abs(np.linspace(-1, 1, 201)) < 0.15, 3.7, np.inf).tolist()
    publisher = robot.node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
    robot.node.create_timer(0.1, lambda: publisher.publish(scan))
    robot.wait(lambda: ask(robot, pose(8, 1)).status == "no_path")
    return robot


def test_a_failure_that_depends_on_scans_and_a_closure_replays_and_so_does_a_plan(blocked):
    failure = ask(blocked, pose(8, 1))
    assert failure.blocked_by in ("closure", "obstacle") and abs(failure.blocked_at.x - 5) < 0.7
    blocked.wait(lambda: snapshots(blocked))
    again = replay(snapshots(blocked)[-1])
    assert (again["status"], again["message"]) == (failure.status, failure.message)
    assert replay(snapshots(blocked)[-1], "--without-obstacles")["status"] == "ok"

    assert remove(blocked, "spill").success
    plan, saved = ask(blocked, pose(8, 1)), blocked.trigger("save_snapshot")
    assert saved.success and plan.length > 9
    assert [(at["x"], at["y"]) for at in replay(saved.message)["waypoints"]] == list(
        map(position, plan.waypoints)
    )


def test_only_the_newest_failures_are_kept(ready):
    assert not ready.trigger("save_snapshot").success and ready.set("snapshots.keep", 2).successful
    for count, x in enumerate((20, 21, 22), 1):
        assert ask(ready, pose(x, 1)).status == "goal_outside_map"
        ready.wait(lambda count=count: ready.log.read_text().count("clearway replay") == count)
    assert ["(21." in replay(file)["message"] for file in snapshots(ready)] == [True, False]


def test_the_service_and_rviz_give_the_pinch(ready):
    markers = listen(ready, MarkerArray, "clearway/cause", LATCHED)
    assert ready.set("robot.radius", 0.6).successful
    failure = ask(ready, pose(8, 3), start=pose(2, 3), use_start=True)
    assert (failure.status, failure.blocked_by) == ("no_path", "wall")
    assert (failure.pinch_width, failure.blocked_at.y) == pytest.approx((1.2, 4.6), abs=0.03)
    ready.wait(lambda: markers and {marker.ns for marker in markers[-1].markers} >= {"cause", "reachable"})
    assert not ready.plans


def test_a_withdrawal_names_the_closure(ready):
    ready.go(8, 1)
    add(ready, corners=FAR_DOOR)
    ready.wait(lambda: any(plan.status == "withdrawn" for plan in ready.plans))
    withdrawal = next(plan for plan in ready.plans if plan.status == "withdrawn")
    assert withdrawal.blocker_name == "spill" and "spill" in withdrawal.message


def test_a_mistyped_place_is_no_matter_of_tf(robot, tmp_path):
    places = tmp_path / "places.yaml"
    places.write_text("version: 1\nplaces: [{name: charger, x: 2, y: 2}]")
    robot.start("-p", f"map.places_file:={places}", "-p", "node.wait:=0.5")
    robot.give_room()
    robot.wait(lambda: ask(robot, pose(0, 0, frame="charger")).status == "ok")
    failure = ask(robot, pose(0, 0, frame="chargre"))
    assert failure.status == "unknown_place" and '"charger"' in failure.message


def test_the_log_and_changed_parameters_are_published(ready):
    lines, events = (
        listen(ready, Log, "/rosout", LATCHED),
        listen(ready, ParameterEvent, "/parameter_events", 100),
    )
    ready.connect(lambda: lines)
    ready.go(20, 1)
    ready.wait(lambda: any(line.level == Log.WARN and "goal_outside_map" in line.msg for line in lines))
    assert ready.set("robot.radius", 0.3).successful
    own = f"{ready.namespace}/clearway"
    ready.wait(lambda: any(event.node == own and event.changed_parameters for event in events))
    (changed,) = next(event for event in reversed(events) if event.node == own).changed_parameters
    assert (changed.name, changed.value.double_value) == ("robot.radius", 0.3)
