"""A footprint that changes at run time."""

import math

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Polygon
from harness import LATCHED, door_of, polygon, rectangle, room

SMALL = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"


@pytest.mark.parametrize("qos", [LATCHED, 10], ids=["latched", "volatile"])
def test_a_wide_load_withdraws_the_plan_and_takes_the_wider_door(robot, qos):
    cells = room()
    cells[12:28, 100:102] = 0
    robot.start("-p", f"robot.footprint:='{SMALL}'")
    robot.give_room(cells)
    assert door_of(robot.go(9, 1)) == "near"
    footprints = robot.node.create_publisher(Polygon, "footprint", qos)
    robot.connect(lambda: footprints.get_subscription_count() == (2 if qos is LATCHED else 1))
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
