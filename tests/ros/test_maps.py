"""Maps from topics and files, good and bad."""

import math

from diagnostic_msgs.msg import DiagnosticStatus
from harness import LATCHED, REQUIRED, ROOT, clearance, grid, position, room, transform, turn
from nav_msgs.msg import OccupancyGrid


def test_a_map_latched_before_the_start_is_taken(robot):
    robot.give_room()
    robot.start()
    assert robot.go(9, 1).status == "ok"


def test_a_map_from_a_volatile_publisher_is_taken(robot):
    maps = robot.node.create_publisher(OccupancyGrid, "map", 1)
    robot.start()
    robot.wait(maps.get_subscription_count)
    maps.publish(grid(room()))
    robot.tf_static.publish(transform("map", "base_link", 1, 1))
    assert robot.go(9, 1).status == "ok"


def test_the_origin_and_its_yaw_place_the_map(robot):
    robot.start()
    message = grid(room())
    message.info.origin.position.x = 2.0
    turn(message.info.origin.orientation, math.pi / 2)
    robot.maps.publish(message)
    robot.tf_static.publish(transform("map", "base_link", 1, 1))
    through_door = min(robot.go(1, 9).waypoints, key=lambda waypoint: abs(waypoint.y - 5.05))
    assert -3.2 < position(through_door)[0] < -2.0


def test_the_threshold_says_which_cells_are_obstacles(robot):
    robot.start()
    robot.give_room(room(wall=99, door=False))
    assert robot.go(9, 1).status == "no_path"
    assert robot.set("map.occupied_threshold", 100).successful
    assert robot.go(9, 1).status == "ok"


def test_a_new_map_replaces_only_a_plan_that_it_makes_unsafe(ready):
    assert ready.go(9, 1).status == "ok"
    ready.maps.publish(grid(room()[:, :199].copy()))
    ready.wait_for_health("map", "199 × 120")
    assert len(ready.plans) == 1

    moved_door = room()[::-1].copy()
    plan = ready.next_plan(lambda: ready.maps.publish(grid(moved_door)))
    assert clearance(moved_door, plan) >= REQUIRED - 1e-9


def test_a_bad_map_is_named_and_the_last_good_one_kept(ready):
    assert ready.go(9, 1).status == "ok"
    for part, field, value, cause in [
        ("info", "resolution", 0.0, "resolution is 0"),
        ("info", "resolution", math.nan, "resolution is NaN"),
        ("info", "width", 201, "data holds 24000 cells"),
        ("info", "width", 0, "the map is empty"),
        ("info", "height", 4_000_000_000, "4000000000"),
        ("header", "frame_id", "odom", "node.map_frame"),
    ]:
        message = grid(room(door=False))
        setattr(getattr(message, part), field, value)
        ready.maps.publish(message)
        ready.wait_for_log(cause)
        assert ready.go(9, 1).status == "ok"
    assert ready.wait_for_health("map", "last good map").level == DiagnosticStatus.WARN


def test_a_map_file_is_published_and_kept_when_the_next_is_missing(robot):
    maps = []
    robot.node.create_subscription(OccupancyGrid, "map", maps.append, LATCHED)
    robot.start("-p", f"map.file:={ROOT / 'maps/warehouse.yaml'}")
    robot.wait(lambda: maps)
    assert maps[0].header.frame_id == "map" and maps[0].info.origin.position.x == -0.5
    assert len(maps[0].data) == maps[0].info.width * maps[0].info.height and 100 in maps[0].data

    assert "missing.yaml" in robot.set("map.file", "missing.yaml").reason
    robot.tf_static.publish(transform("map", "base_link", 2, 2))
    assert robot.go(27, 10).status == "ok"


def test_a_missing_map_file_stops_the_start(robot):
    assert "missing.yaml" in robot.refusal("-p", "map.file:=missing.yaml")
