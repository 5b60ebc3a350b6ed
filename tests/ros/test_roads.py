"""Named places and the road network."""

import json
import math
import subprocess

import pytest
from clearway.srv import CloseRoad, RemoveClosure
from harness import LATCHED, ROOT, door_of, pose, position, two_doors
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

PLACES = "version: 1\nplaces:\n  - {name: 充电桩, x: 9, y: 1, yaw: 90deg}\n  - {name: wall, x: 9.8, y: 1}\n"


def go_to(robot, name):
    names = robot.node.create_publisher(String, "goal_place", 10)
    robot.connect(names.get_subscription_count)
    last = max((plan.goal_id for plan in robot.plans), default=0)
    names.publish(String(data=name))
    robot.wait(lambda: robot.plans and robot.plans[-1].goal_id > last)
    return next(plan for plan in robot.plans if plan.goal_id > last)


def shown(robot, namespace):
    """The markers in `namespace`, once there are any."""
    arrays = []
    robot.node.create_subscription(MarkerArray, "clearway/roads", arrays.append, LATCHED)

    def found():
        return [marker for array in arrays[-1:] for marker in array.markers if marker.ns == namespace]

    robot.wait(found)
    return found()


def graph(*edges):
    """A lane through each of the two doors, and one through the wall between them."""
    points = [(1, 1), (9, 1), (9, 4.6), (1, 4.6)]
    nodes = [({"id": at}, {"type": "Point", "coordinates": point}) for at, point in enumerate(points)]
    lanes = [({"id": 10 * a + b, "startid": a, "endid": b}, {"type": "LineString"}) for a, b in edges]
    return json.dumps({"features": [{"properties": p, "geometry": g} for p, g in nodes + lanes]})


def test_a_name_serves_as_a_goal_and_is_never_moved(robot, tmp_path):
    places = tmp_path / "places.yaml"
    assert "places.yaml" in robot.refusal("-p", f"map.places_file:={places}")
    places.write_text(PLACES)
    robot.start("-p", f"map.places_file:={places}")
    robot.give_room()
    last = go_to(robot, "充电桩").waypoints[-1]
    assert position(last) == (9, 1) and last.yaw == pytest.approx(math.pi / 2)
    assert go_to(robot, "wall").status == "goal_occupied" and robot.go(9.8, 1.1).goal_offset > 0.1
    unknown = go_to(robot, "Wall")
    assert unknown.status == "unknown_place" and '"wall"' in unknown.message

    path = robot.make_plan(pose(1, 1), pose(0, 0, frame="充电桩"))
    assert position(path.poses[-1].pose.position) == (9, 1)
    assert not robot.make_plan(pose(1, 1), pose(0, 0, frame="wall")).poses
    assert [marker.text for marker in shown(robot, "place_names")] == ["充电桩", "wall"]

    places.write_text(PLACES.replace("x: 9,", "x: nine,"))
    assert "nine" in robot.set("map.places_file", str(places)).reason
    assert position(go_to(robot, "充电桩").waypoints[-1]) == (9, 1)
    places.write_text(PLACES.replace("x: 9,", "x: 8,"))
    assert robot.set("map.places_file", str(places)).successful
    assert position(go_to(robot, "充电桩").waypoints[-1]) == (8, 1)


def test_steps_are_the_command_lines_and_a_closed_road_reroutes_and_reopens(robot):
    warehouse = ROOT / "maps/warehouse.yaml"
    robot.start("-p", f"map.file:={warehouse}", "-p", "search.algorithm:=roadmap")
    robot.move(2, 2)
    first = robot.go(27, 10)
    ends = ["--start", "2,2,0", "--goal", "27,10", "--set", "search.algorithm=roadmap", "--format", "json"]
    printed = json.loads(subprocess.check_output(["clearway", "plan", warehouse, *ends]))["steps"]
    assert [(step.text, step.then) for step in first.steps] == [(at["text"], at["then"]) for at in printed]
    assert (first.steps[0].junction, first.steps[-1].junction) == (printed[0]["junction"], -1)
    road = max(first.steps[1:-2], key=lambda step: step.length).road
    assert str(road) in [marker.text for marker in shown(robot, "road_names")]

    def close(road):
        return robot.call(CloseRoad, "clearway/close_road", id=road)

    assert "no road 9999" in close(9999).message
    detour = robot.next_plan(lambda: close(road))
    assert detour.status == "ok" and road not in [step.road for step in detour.steps]
    assert robot.call(RemoveClosure, "clearway/remove_closure", name=f"road {road}").success
    assert robot.go(27, 10).steps == first.steps


def test_a_graph_file_binds_the_robot_and_can_be_read_again(robot, tmp_path):
    file = tmp_path / "graph.geojson"
    file.write_text(graph((1, 0), (0, 3), (3, 2), (2, 1), (0, 2)))
    robot.start("-p", f"roadmap.file:={file}", "-p", "search.algorithm:=roadmap")
    robot.give_room(two_doors())
    assert door_of(robot.go(9, 1)) == "far"
    robot.wait_for_log("edge 2 from (1.00, 1.00) to (9.00, 4.60) has 0.000 m of room")
    assert [position(at) for at in shown(robot, "left_out")[0].points] == [(1, 1), (9, 4.6)]
    assert len(shown(robot, "one_way")[0].points) == 4 * 6

    file.write_text(graph((0, 1), (1, 2), (2, 3), (3, 0)))
    assert door_of(robot.next_plan(lambda: robot.set("roadmap.file", str(file)))) == "near"
    assert not robot.set("search.algorithm", "jps").successful
