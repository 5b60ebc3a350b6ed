"""What RViz is given to draw."""

import json
import subprocess

import pytest
from harness import LATCHED, ROOT, grid, pose, position, room, transform
from visualization_msgs.msg import Marker, MarkerArray


def subscribe(robot):
    arrays = []
    robot.node.create_subscription(MarkerArray, "plan_markers", arrays.append, LATCHED)
    robot.wait(lambda: arrays)
    return arrays


def test_a_late_subscriber_sees_key_points_and_speeds(robot):
    warehouse = ROOT / "maps/warehouse.yaml"
    robot.start("-p", f"map.file:={warehouse}")
    robot.tf_static.publish(transform("map", "base_link", 2, 2))
    plan = robot.go(27, 10)
    command = ["clearway", "plan", warehouse, "--start", "2,2,0", "--goal", "27,10", "--format", "json"]
    keys = json.loads(subprocess.check_output(command))["key_points"]

    markers = subscribe(robot)[0].markers
    assert [marker.action for marker in markers] == [Marker.DELETEALL] + [Marker.ADD] * (len(markers) - 1)
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    assert {marker.header.frame_id for marker in markers} == {"map"}
    [line], [dots], sources, speeds = (
        [marker for marker in markers if marker.ns == name]
        for name in ("speed", "key_points", "sources", "speed_labels")
    )

    assert [position(at) for at in dots.points] == [(key["x"], key["y"]) for key in keys]
    assert [label.text for label in sources] == [key["source"] for key in keys]
    for label, dot in zip(sources, dots.points, strict=True):
        assert position(label.pose.position) == pytest.approx(position(dot), abs=0.3)

    limits = [at.speed_limit for at in plan.waypoints]
    assert [position(at) for at in line.points] == [position(at) for at in plan.waypoints]
    greens = [green for _, green in sorted(zip(limits, (colour.g for colour in line.colors), strict=True))]
    assert greens == sorted(greens) and greens[0] < 0.3 < 0.8 < greens[-1]
    assert len(speeds) == plan.length // 2 + 1
    assert min(label.text for label in speeds) == f"{min(limits):.2f}m/s"


def test_a_failure_or_a_blockage_clears_them_and_a_question_does_not(ready):
    ready.go(9, 1)
    arrays = subscribe(ready)
    assert not ready.make_plan(pose(1, 1), pose(50, 1)).poses
    assert ready.go(50, 1).status == "goal_outside_map"
    assert ready.go(9, 1).status == "ok"
    assert ready.next_plan(lambda: ready.maps.publish(grid(room(door=False)))).status == "no_path"
    ready.wait(lambda: len(arrays) >= 4)
    drawn, cleared = {Marker.DELETEALL, Marker.ADD}, {Marker.DELETEALL}
    assert [{marker.action for marker in array.markers} for array in arrays] == [drawn, cleared] * 2
