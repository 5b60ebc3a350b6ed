"""Changes that arrive while something slow is being planned.

Nothing here is timed: each slow plan would outlast the test's patience, or is seen to be unfinished.
"""

import fcntl

import numpy as np
import pytest
from actions import CANCELED, SUCCEEDED, starting, through_poses
from clearway.msg import Closure
from clearway.srv import AddClosure
from geometry_msgs.msg import Point
from harness import REQUIRED, pose, position
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from test_zones import add

AHEAD = [(4, 0.5), (5, 0.5), (5, 1.5), (4, 1.5)]
FAR = 99, 1


def gap_to_closure(points):
    points = np.array([position(at) for at in points])
    return np.linalg.norm(np.maximum(np.abs(points - (4.5, 1)) - 0.5, 0), axis=1).min()


def connected(robot, kind, name):
    robot.clients[name] = client = robot.node.create_client(kind, name)
    robot.connect(client.service_is_ready)
    return client


@pytest.fixture
def driving(robot):
    """On its way to (8, 1), in a hall where Dijkstra takes a second or more to reach `FAR`."""
    robot.start("-p", "search.algorithm:=dijkstra", "-p", "search.time_limit:=600", "-p", "node.wait:=60")
    cells = np.zeros((2000, 2000), np.int8)
    cells[:-100, 1000] = 100
    robot.give_room(cells)
    assert not add(robot, name="").success
    assert robot.go(8, 1).status == "ok"
    return robot


def test_the_robot_is_rerouted_behind_a_full_queue_of_endless_questions(driving):
    client = through_poses(driving)
    endless = client.send(goals=[pose(*FAR), pose(2, 1)] * 500)
    questions = connected(driving, GetPlan, "make_plan")
    calls = [questions.call_async(GetPlan.Request(start=pose(1, 1), goal=pose(*FAR))) for _ in range(257)]
    driving.wait_for_log("too many requests")

    assert gap_to_closure(driving.next_plan(lambda: add(driving, corners=AHEAD)).waypoints) >= REQUIRED - 1e-9
    assert [plan.status for plan in driving.plans] == ["ok", "withdrawn", "ok"]
    assert driving.set("robot.max_speed", 1.0).successful
    assert position(driving.go(8, 3).waypoints[-1]) == (8, 3)
    assert sum(call.done() for call in calls) == 1
    assert client.cancel(endless).goals_canceling and client.outcome(endless).status == CANCELED


def test_the_old_plan_is_checked_while_a_hard_goal_is_planned_and_the_new_one_afterwards(driving):
    old = driving.plans[-1].goal_id
    driving.goals.publish(pose(*FAR))
    driving.wait(lambda: driving.statuses[-1].goal_id > old)
    assert add(driving, corners=AHEAD).success
    # Across the straight way to the end of the wall, which the plan in progress takes.
    assert add(driving, "across", [(0, 20), (30, 20), (30, 21), (0, 21)]).success
    driving.wait(lambda: len(driving.plans) == 3)
    assert [plan.status for plan in driving.plans] == ["ok", "withdrawn", "ok"]
    assert min(at.x for at in driving.plans[-1].waypoints if 20 < at.y < 21) >= 30 + REQUIRED - 1e-9


def test_an_answer_that_a_change_overtakes_is_made_again(driving):
    client = through_poses(driving)
    handle = client.send(goals=[pose(8, 1), pose(*FAR)], **starting(1, 1))
    result = handle.get_result_async()
    assert add(driving, corners=AHEAD).success and not result.done()
    answer = client.outcome(handle)
    assert answer.status == SUCCEEDED and gap_to_closure(answer.waypoints) >= REQUIRED - 1e-9


@pytest.mark.parametrize(("kind", "name"), [(SetParameters, "set"), (GetParameters, "get")])
def test_a_parameter_call_waits_for_the_robots_own_planning(driving, kind, name):
    barrier = connected(driving, kind, f"clearway/{name}_parameters")
    old = driving.plans[-1].goal_id
    driving.goals.publish(pose(*FAR))
    driving.wait(lambda: driving.statuses[-1].goal_id > old)
    driving.wait(barrier.call_async(kind.Request()).done)
    assert driving.log.read_text().count("planned ") == 2


def test_a_plan_made_under_an_older_speed_limit_is_not_published(driving):
    connected(driving, SetParameters, "clearway/set_parameters")
    old = driving.plans[-1].goal_id
    driving.goals.publish(pose(*FAR))
    driving.wait(lambda: driving.statuses[-1].goal_id > old)
    assert driving.set("robot.max_speed", 0.4).successful
    driving.wait(lambda: len(driving.plans) > 1)
    assert max(at.speed_limit for at in driving.plans[1].waypoints) <= 0.4


def test_the_status_falls_silent_while_a_change_cannot_be_checked(robot, tmp_path):
    file = tmp_path / "closures.yaml"
    file.write_text("version: 1")
    robot.start("-p", f"map.closures_file:={file}")
    robot.give_room()
    assert robot.go(9, 1).status == "ok"
    closure = Closure(name="spill", polygon=[Point(x=9.0, y=5.0), Point(x=9.5, y=5.0), Point(x=9.5, y=5.5)])
    client = connected(robot, AddClosure, "clearway/add_closure")
    with file.open() as other_writer:
        fcntl.flock(other_writer, fcntl.LOCK_EX)
        call = client.call_async(AddClosure.Request(closure=closure))
        robot.linger(0.7)
        count = len(robot.statuses)
        robot.linger(0.7)
        assert len(robot.statuses) == count
        robot.goals.publish(pose(9, 2))
        robot.wait(lambda: "planner_timeout" in robot.plans[-1].message)
    robot.wait(lambda: call.done() and robot.plans[-1].status == "ok")
    count = len(robot.statuses)
    robot.wait(lambda: len(robot.statuses) > count + 2)
    assert call.result().success


def test_parameter_calls_are_refused_while_too_many_wait(robot, tmp_path):
    file = tmp_path / "closures.yaml"
    file.write_text("version: 1")
    robot.start("-p", f"map.closures_file:={file}")
    closure = Closure(name="spill", polygon=[Point(x=9.0, y=5.0), Point(x=9.5, y=5.0), Point(x=9.5, y=5.5)])
    adding = connected(robot, AddClosure, "clearway/add_closure")
    setting = connected(robot, SetParameters, "clearway/set_parameters")
    request = SetParameters.Request(parameters=[Parameter("robot.max_speed", value=1.0).to_parameter_msg()])
    with file.open() as other_writer:
        fcntl.flock(other_writer, fcntl.LOCK_EX)
        adding.call_async(AddClosure.Request(closure=closure))
        robot.linger(0.3)
        calls = []
        while not any(call.done() for call in calls):
            calls += [setting.call_async(request) for _ in range(8)]
            robot.linger(0.02)
    assert "too many" in next(call for call in calls if call.done()).result().results[0].reason
