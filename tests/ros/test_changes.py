"""Patches, scans and streams of maps."""

import array
import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from harness import REQUIRED, RESOLUTION, clearance, door_of, grid, pose, room, transform, two_doors
from map_msgs.msg import OccupancyGridUpdate
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan


def publisher(robot, kind, topic, qos):
    publisher = robot.node.create_publisher(kind, topic, qos)
    robot.connect(publisher.get_subscription_count)
    return publisher


def patch(x, y, width, height, value):
    data = array.array("b", [value] * (width * height))
    return OccupancyGridUpdate(x=x, y=y, width=width, height=height, data=data)


def scan_of_pallet(frame, side=1):
    """A pallet across the near door as seen from (1, 1), with some readings that mean nothing."""
    angles = np.arange(-0.15, 0.25, 0.005)
    ranges = (3.8 / np.cos(angles)).tolist()
    ranges[5:7] = math.nan, -math.inf
    message = LaserScan(angle_min=-0.15 * side, angle_increment=0.005 * side, range_max=10.0, ranges=ranges)
    message.header.frame_id = frame
    return message


def asked_door(robot):
    poses = robot.make_plan(pose(1, 1), pose(9, 1)).poses
    return "near" if max(at.pose.position.y for at in poses) < 3 else "far"


@pytest.fixture
def doors(robot):
    robot.start("-p", "scan.lifetime:=600", "-p", "node.scan_max_age:=5")
    robot.give_room(two_doors())
    assert asked_door(robot) == "near"
    return robot


def test_a_patch_reroutes_the_robot_and_a_bad_one_is_named(doors):
    patches = publisher(doors, OccupancyGridUpdate, "map_updates", 10)
    assert door_of(doors.go(9, 1)) == "near"
    assert door_of(doors.next_plan(lambda: patches.publish(patch(100, 8, 2, 24, 100)))) == "far"
    short = patch(100, 8, 2, 24, 0)
    short.data.pop()
    for bad, cause in [
        (short, "47 cells"),
        (patch(100, -1, 2, 40, 0), "(100, -1)"),
        (patch(199, 0, 2, 1, 0), "199"),
    ]:
        patches.publish(bad)
        assert doors.wait_for_health("map", cause).level == DiagnosticStatus.WARN
    assert asked_door(doors) == "far"


def test_no_patch_of_a_flood_is_lost(doors):
    patches = publisher(doors, OccupancyGridUpdate, "map_updates", 1000)
    doors.go(9, 1)
    cells = two_doors()
    for x, y in itertools.product(range(120, 136), range(50)):
        patches.publish(patch(x, y, 1, 1, 100))
        cells[y, x] = 100
    patches.publish(patch(0, 0, 201, 1, 0))
    doors.wait_for_health("map", "201 × 1")
    assert clearance(cells, doors.go(9, 1)) >= REQUIRED - 1e-9
    assert doors.set_atomically({"robot.radius": 0.0, "robot.safety_margin": 0.0}).successful
    for x, y in itertools.product(range(120, 136, 3), range(0, 50, 7)):
        centre = pose((x + 0.5) * RESOLUTION, (y + 0.5) * RESOLUTION)
        assert not doors.make_plan(pose(9, 1), centre, 0.001).poses


@pytest.mark.parametrize("side", [1, -1], ids=["upright", "upside down"])
def test_a_scan_reroutes_the_robot_until_it_is_cleared(doors, side):
    scans = publisher(doors, LaserScan, "scan", qos_profile_sensor_data)
    mount = transform("base_link", "laser", 0, 0)
    if side < 0:
        mount.transforms[0].transform.rotation.x, mount.transforms[0].transform.rotation.w = 1.0, 0.0
    doors.tf_static.publish(mount)
    assert door_of(doors.go(9, 1)) == "near"
    assert door_of(doors.next_plan(lambda: scans.publish(scan_of_pallet("laser", side)))) == "far"
    # The pallet reaches to y = 1.95 on the left, but only to y = 0.43 on the right.
    assert not doors.make_plan(pose(1, 1), pose(4.6, 2.1), 0.01).poses
    assert doors.trigger("clear_obstacles").success
    assert asked_door(doors) == "near"


def test_a_scan_waits_for_the_transform_at_its_stamp(doors):
    scans = publisher(doors, LaserScan, "scan", qos_profile_sensor_data)
    scan = scan_of_pallet("moving")
    scan.header.stamp = doors.node.get_clock().now().to_msg()
    scans.publish(scan)
    doors.wait_for_health("scan", "no transform from moving")
    history = transform("map", "moving", 1, 1, stamp=scan.header.stamp)
    history.transforms += transform(
        "map", "moving", 1, 5, stamp=doors.node.get_clock().now().to_msg()
    ).transforms
    doors.tf.publish(history)
    doors.wait(lambda: asked_door(doors) == "far")


def test_obstacles_expire_and_stale_scans_are_reported(doors):
    scans = publisher(doors, LaserScan, "scan", qos_profile_sensor_data)
    scan = scan_of_pallet("base_link")
    scan.header.stamp.sec = 5
    scans.publish(scan)
    doors.wait_for_health("scan", "use_sim_time")
    assert asked_door(doors) == "near"

    scans.publish(scan_of_pallet("base_link"))
    doors.wait(lambda: asked_door(doors) == "far")
    assert doors.set_atomically({"scan.lifetime": 0.2, "node.scan_max_age": 0.2}).successful
    assert doors.wait_for_health("scan", "s old").level == DiagnosticStatus.WARN
    assert asked_door(doors) == "near"


def resident_megabytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) / 256


def test_alternating_maps_among_goals_give_safe_plans_in_flat_memory(ready):
    small, large = room(), np.zeros((600, 800), np.int8)
    large[:, 200:202] = 100
    large[50:74, 200:202] = 0
    maps = [grid(small), grid(large)]
    maps[1].info.origin.position.x = maps[1].info.origin.position.y = -2.0
    turns = itertools.count()
    sent = []

    def tick():
        sent.append(turn := next(turns))
        ready.maps.publish(maps[turn % 2])
        if turn % 3 == 0:
            ready.goals.publish(pose(9, 1 + turn % 4))

    timer = ready.node.create_timer(0.1, tick)
    ready.wait(lambda: len(sent) >= 30)
    warm = resident_megabytes(ready.process)
    ready.wait(lambda: len(sent) >= 110)
    timer.cancel()
    # Keeping the 40 large maps would take 18 MB, before anything prepared from them.
    assert resident_megabytes(ready.process) < warm + 10

    plans = list(ready.plans)
    assert len(plans) > 10 and {plan.status for plan in plans} <= {"ok", "withdrawn"}
    distinct = {(plan.length, plan.min_clearance): plan for plan in plans if plan.status == "ok"}
    for plan in distinct.values():
        if clearance(small, plan) < REQUIRED - 1e-9:
            for waypoint in plan.waypoints:
                waypoint.x, waypoint.y = waypoint.x + 2, waypoint.y + 2
            assert clearance(large, plan) >= REQUIRED - 1e-9
