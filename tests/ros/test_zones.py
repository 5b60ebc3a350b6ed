"""Masks and closures."""

import math

import numpy as np
import pytest
from clearway.msg import Closure
from clearway.srv import AddClosure, ListClosures, RemoveClosure
from geometry_msgs.msg import Point
from harness import LATCHED, door_of, grid, pose, two_doors
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid

NEAR_DOOR = [(4.5, 0), (5.5, 0), (5.5, 2), (4.5, 2)]


def mask_on_near_door(value):
    message = grid(np.full((4, 2), value, np.int8))
    message.info.resolution, message.info.origin.position.x = 0.5, 4.5
    return message


def latch(robot, topic, message):
    robot.node.create_publisher(type(message), topic, LATCHED).publish(message)


def add(robot, name="spill", corners=NEAR_DOOR, **fields):
    polygon = [Point(x=float(x), y=float(y)) for x, y in corners]
    return robot.call(
        AddClosure, "clearway/add_closure", closure=Closure(name=name, polygon=polygon, **fields)
    )


def remove(robot, name):
    return robot.call(RemoveClosure, "clearway/remove_closure", name=name)


def listed(robot):
    return {closure.name: closure for closure in robot.call(ListClosures, "clearway/list_closures").closures}


def test_nothing_is_planned_until_every_mask_has_arrived(robot):
    robot.start(
        "-p", "node.keepout_info_topic:=keepout", "-p", "node.speed_info_topic:=slow", "-p", "node.wait:=0.2"
    )
    robot.give_room(two_doors())
    robot.wait_for_health("map", "200 × 120")
    assert robot.go(9, 1).status == "no_mask" and not robot.make_plan(pose(1, 1), pose(2, 1)).poses

    keepout = robot.node.create_publisher(OccupancyGrid, "keepout_mask", LATCHED)
    keepout.publish(mask_on_near_door(0))
    latch(robot, "keepout", CostmapFilterInfo(type=0, filter_mask_topic="keepout_mask", multiplier=1.0))
    robot.wait_for_health("masks", "topic slow")
    assert "speed mask" in robot.go(9, 1).message

    latch(robot, "slow_mask", mask_on_near_door(10))
    latch(robot, "slow", CostmapFilterInfo(type=2, filter_mask_topic="slow_mask", multiplier=0.01))
    robot.wait_for_health("masks", "no mask is missing")
    plan = robot.go(9, 1)
    assert door_of(plan) == "near"
    assert max(at.speed_limit for at in plan.waypoints if 4.5 < at.x < 5.5) == pytest.approx(0.1)
    assert door_of(robot.next_plan(lambda: keepout.publish(mask_on_near_door(100)))) == "far"

    elsewhere = mask_on_near_door(0)
    elsewhere.header.frame_id = "odom"
    keepout.publish(elsewhere)
    robot.wait_for_health("masks", "last good keep-out mask")
    assert door_of(robot.go(9, 1)) == "far"


def test_bad_filter_info_is_named(robot):
    robot.start("-p", "node.keepout_info_topic:=keepout")
    infos = robot.node.create_publisher(CostmapFilterInfo, "keepout", LATCHED)
    for kind, topic, cause in [(1, "mask", "type 1"), (0, "no such name", "filter_mask_topic")]:
        infos.publish(CostmapFilterInfo(type=kind, filter_mask_topic=topic))
        robot.wait_for_health("masks", cause)


def test_a_mask_file_holds_on_a_map_from_the_topic(robot, tmp_path):
    (tmp_path / "mask.pgm").write_bytes(b"P5 2 4 255\n" + bytes(8))
    (tmp_path / "mask.yaml").write_text(
        "{image: mask.pgm, resolution: 0.5, origin: [4.5, 0, 0], negate: 0, "
        "free_thresh: 0.2, occupied_thresh: 0.65}"
    )
    from_file = "-p", f"map.keepout_file:={tmp_path / 'mask.yaml'}"
    assert "missing.yaml" in robot.refusal("-p", "map.keepout_file:=missing.yaml")
    assert "one source" in robot.refusal(*from_file, "-p", "node.keepout_info_topic:=keepout")
    robot.start(*from_file)
    robot.give_room(two_doors())
    assert door_of(robot.go(9, 1)) == "far"


def test_a_closure_reroutes_the_robot_and_survives_a_restart(robot):
    robot.start()
    robot.give_room(two_doors())
    assert door_of(robot.go(9, 1)) == "near"
    assert door_of(robot.next_plan(lambda: add(robot, lifetime=3600.0))) == "far"
    assert add(robot, "gravel", [(0, 5), (1, 5), (1, 6)], cost=40.0).success

    robot.restart()
    closures = listed(robot)
    assert 3000 < closures["spill"].lifetime < 3600 and closures["spill"].cost == 0
    assert (closures["gravel"].lifetime, closures["gravel"].cost) == (0, 40)
    assert [(corner.x, corner.y) for corner in closures["spill"].polygon] == NEAR_DOOR
    assert door_of(robot.go(9, 1)) == "far"
    assert door_of(robot.next_plan(lambda: remove(robot, "spill"))) == "near"
    robot.restart()
    assert list(listed(robot)) == ["gravel"]


def test_a_goal_resumes_when_its_closure_expires(ready):
    ready.go(9, 1)
    assert ready.next_plan(lambda: add(ready, corners=[(4, 3), (6, 3), (6, 6), (4, 6)], lifetime=1.0)).message
    ready.wait(lambda: len(ready.plans) == 4)
    assert [plan.status for plan in ready.plans] == ["ok", "withdrawn", "no_path", "ok"] and not listed(ready)


def test_a_bad_closure_is_refused_with_its_reason(ready):
    for fields, cause in [
        ({"name": ""}, "name"),
        ({"corners": NEAR_DOOR[:2]}, "2 vertices"),
        ({"corners": [(math.nan, 0), *NEAR_DOOR]}, "NaN"),
        ({"cost": -1.0}, "cost"),
        ({"lifetime": -1.0}, "lifetime"),
        ({"lifetime": math.inf}, "lifetime"),
    ]:
        answer = add(ready, **fields)
        assert not answer.success and cause in answer.message
    assert "spill" in remove(ready, "spill").message and not listed(ready)


def test_the_closures_file_is_never_overwritten_unread(robot, tmp_path):
    file = tmp_path / "closures.yaml"
    arguments = "-p", f"map.closures_file:={file}"
    robot.start(*arguments)
    file.write_text("{version: 1, closures: [{name: typed, polygon: [[0, 0], [1, 0], [1, 1]]}]}")
    assert add(robot).success and list(listed(robot)) == ["typed", "spill"]

    file.write_text("version: 9")
    assert "version 9" in add(robot, "other").message and "other" not in listed(robot)
    robot.process.terminate()
    robot.process.wait(30)
    assert "closures.yaml" in robot.refusal(*arguments)
    assert file.read_text() == "version: 9"


def test_a_misspelt_closures_file_is_refused_and_a_new_one_is_reported(robot, tmp_path):
    (tmp_path / "closures.yaml").write_text("version: 1")
    assert "closures.yaml" in robot.refusal("-p", f"map.closures_file:={tmp_path}/closurs.yaml")
    robot.start("-p", f"map.closures_file:={tmp_path}/annex.yaml")
    robot.wait_for_health("closures", "annex.yaml yet")
    assert add(robot).success
    robot.wait_for_health("closures", "1 in force")


def test_a_slow_or_one_way_zone_comes_by_service_and_changes_the_plan(robot):
    robot.start()
    robot.give_room(two_doors())
    assert door_of(robot.go(9, 1)) == "near"
    slow = robot.next_plan(lambda: add(robot, speed_limit=0.1))
    assert all(at.speed_limit <= 0.1 for at in slow.waypoints if 4.5 < at.x < 5.5)
    assert door_of(robot.next_plan(lambda: add(robot, is_one_way=True, direction=math.pi))) == "far"
    assert "is_one_way" in add(robot, direction=1.0).message
    robot.restart()
    zone = listed(robot)["spill"]
    assert zone.is_one_way and abs(zone.direction) == pytest.approx(math.pi) and not zone.speed_limit
