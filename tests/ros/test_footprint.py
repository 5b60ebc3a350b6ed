"""A footprint that changes at run time."""

import math
import signal

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Polygon
from harness import LATCHED, door_of, polygon, rectangle, room
from sim.stack import Stack

SMALL = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"


@pytest.mark.parametrize("qos", [LATCHED, 10], ids=["latched", "volatile"])
def test_a_wide_load_withdraws_the_plan_and_takes_the_wider_door(robot, qos):
    cells = room()
    cells[12:28, 100:102] = 0
    robot.start("-p", f"robot.footprint:='{SMALL}'")
    robot.give_room(cells)
    assert door_of(robot.go(9, 1)) == "near"
    footprints = robot.node.create_publisher(Polygon, "footprint", qos)
    robot.connect(lambda: footprints.get_subscription_count() == (3 if qos is LATCHED else 2))
    assert door_of(robot.next_plan(lambda: footprints.publish(rectangle(0.4, 0.35)))) == "far"
    assert [plan.status for plan in robot.plans] == ["ok", "withdrawn", "ok"]
    assert robot.get("robot.footprint") == "[[0.4, 0.35], [-0.4, 0.35], [-0.4, -0.35], [0.4, -0.35]]"


def test_a_bad_polygon_is_refused_with_its_cause(robot):
    footprints = robot.node.create_publisher(Polygon, "footprint", LATCHED)
    footprints.publish(rectangle(0.3, 0.2))
    robot.start()
    robot.wait_for_health("footprint", SMALL)
    for bad, cause in [
        (Polygon(), "not 0"),
        (polygon([(1, 1), (-1, -1), (1, -1), (-1, 1)]), "crosses itself"),
        (rectangle(600, 400), "within 10 m"),
        (rectangle(math.nan, 1), "NaN"),
    ]:
        footprints.publish(bad)
        assert robot.wait_for_health("footprint", cause).level == DiagnosticStatus.ERROR
        robot.wait_for_log(cause)
        assert robot.get("robot.footprint") == SMALL
    footprints.publish(rectangle(0.3, 0.2))
    assert robot.wait_for_health("footprint", SMALL).level == DiagnosticStatus.OK


def test_beside_nav2_it_listens_with_the_global_costmap_and_keeps_the_margin(robot):
    robot.node.create_publisher(Polygon, "global_costmap/footprint", LATCHED).publish(rectangle(0.3, 0.2))
    settings = ["nav2.enabled:=true", "nav2.controller_max_speed:=0.5", "robot.safety_margin:=0.11"]
    robot.start(*(word for setting in settings for word in ("-p", setting)))
    robot.wait_for_health("footprint", SMALL)
    assert (robot.get("robot.footprint"), robot.get("robot.safety_margin")) == (SMALL, 0.11)


LOADED = "[[0.8, 0.5], [-0.8, 0.5], [-0.8, -0.5], [0.8, -0.5]]"


def publish_load(robot):
    footprints = robot.node.create_publisher(Polygon, "footprint", 10)
    robot.connect(footprints.get_subscription_count)
    footprints.publish(rectangle(0.8, 0.5))
    robot.wait(lambda: robot.get("robot.footprint") == LOADED)
    robot.node.destroy_publisher(footprints)


def test_an_unlatched_footprint_outlives_a_respawn_but_not_an_edit_of_the_body(robot):
    robot.start()
    publish_load(robot)
    robot.process.kill()
    robot.restart("-p", "robot.max_speed:=0.7")
    assert robot.get("robot.footprint") == LOADED and "restored the footprint" in robot.log.read_text()
    robot.give_room()
    assert robot.go(9, 3).status == "no_path"

    robot.restart("-p", "robot.radius:=0.3")
    assert robot.get("robot.footprint") == "" and "forgot" in robot.log.read_text()
    robot.restart()
    assert robot.get("robot.footprint") == ""


def test_a_parameter_is_remembered_only_in_place_of_a_published_footprint(robot):
    robot.start()
    for is_published, value, remembered in (False, SMALL, ""), (True, SMALL, SMALL), (True, "", ""):
        if is_published:
            publish_load(robot)
        assert robot.set("robot.footprint", value).successful
        robot.restart()
        assert robot.get("robot.footprint") == remembered


@pytest.mark.parametrize("witness", ["follower", "planner"])
def test_the_follower_recalls_what_either_node_heard(tmp_path, namespace, witness):
    arguments = ["-p", "robot.radius:=0.22", "-p", "robot.max_speed:=0.5"]
    with Stack(tmp_path, namespace) as first:
        first.start(witness, arguments)
        footprints = first.node.create_publisher(Polygon, "footprint", 10)
        first.wait(footprints.get_subscription_count)
        first.node.create_timer(0.1, lambda: footprints.publish(rectangle(0.8, 0.5)))
        first.wait(lambda: list(tmp_path.glob("clearway/footprints/*/*.yaml")))
        first.signal(witness, signal.SIGKILL)
    with Stack(tmp_path, namespace) as second:
        second.start("follower", arguments)
        assert second.parameter("robot.footprint") == LOADED
