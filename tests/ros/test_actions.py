"""Nav2's three actions, as their clients see them."""

import math

import numpy as np
import pytest
from actions import ABORTED, CANCELED, SUCCEEDED, navigate, starting, through_poses, to_pose
from clearway.srv import FailGoal
from harness import REQUIRED, Robot, clearance, grid, pose, position, room, two_doors


def test_a_path_is_safe_and_dense_and_does_not_move_the_robot(ready):
    answer = to_pose(ready).ask(goal=pose(9, 1, yaw=1.0), planner_id="GridBased")
    assert (answer.status, answer.error_code, answer.error_msg) == (SUCCEEDED, 0, "")
    points = [position(at) for at in answer.waypoints]
    assert (points[0], points[-1]) == ((1, 1), (9, 1)) and clearance(room(), answer) >= REQUIRED - 1e-9
    assert max(map(math.dist, points, points[1:])) <= 0.05 + 1e-9
    assert {at.header.frame_id for at in [answer.path, *answer.path.poses]} == {"map"}
    assert answer.path.poses[-1].pose.orientation.z == pytest.approx(math.sin(0.5))
    assert answer.planning_time.nanosec > 0
    ready.linger(0.3)
    assert not ready.plans and not ready.limits


@pytest.mark.parametrize(
    "goals",
    [[(3, 5), (8, 5), (7, 1)], [(2, 2), (3, 3), (3, 3), (2, 2)], [(2, 2)]],
    ids=["tour", "repeats", "here"],
)
def test_a_path_through_poses_passes_each_in_order(ready, goals):
    answer = through_poses(ready).ask(goals=[pose(*goal, yaw=0.0) for goal in goals], **starting(2, 2))
    points = [position(at) for at in answer.waypoints]
    assert answer.status == SUCCEEDED and (points[0], points[-1]) == ((2, 2), goals[-1])
    index = 0
    for goal in goals:
        index = next(at for at in range(index, len(points)) if math.dist(points[at], goal) < 0.03)


def test_each_failure_aborts_with_the_code_that_navfn_would_give(robot):
    robot.start("-p", "node.wait:=0.2", "-p", "start.escape_distance:=0.0")
    single, through = to_pose(robot), through_poses(robot)

    def fails(code, cause, goal, **fields):
        for answer, base in (single.ask(goal=goal, **fields), 0), (through.ask(goals=[goal], **fields), 100):
            assert (answer.status, answer.error_code, answer.waypoints) == (ABORTED, base + code, [])
            assert answer.error_msg.startswith(cause)
            robot.wait_for_log(answer.error_msg)

    fails(207, "no_map", pose(2, 2), **starting(1, 1))
    robot.maps.publish(grid(room(door=False)))
    robot.wait_for_health("map", "200 × 120")
    fails(202, "no_transform", pose(2, 2))
    fails(202, "no_transform", pose(2, 2, frame="nowhere"), **starting(1, 1))
    fails(203, "start_outside_map", pose(2, 2), **starting(-1, 1))
    fails(204, "goal_outside_map", pose(20, 2), **starting(1, 1))
    fails(204, "goal_outside_map", pose(math.nan, 2), **starting(1, 1))
    fails(208, "no_path", pose(9, 1), **starting(1, 1))
    fails(208, "start_occupied", pose(2, 2), **starting(5.05, 1))
    assert robot.set("goal.tolerance", 0.1).successful
    fails(208, "goal_occupied", pose(5.05, 1), **starting(1, 1))
    assert robot.set("goal.tolerance", 0.0).successful
    fails(206, "goal_occupied", pose(5.05, 1), **starting(1, 1))
    fails(208, "goal_occupied", pose(4.9, 1), **starting(1, 1))
    assert robot.set("robot.footprint", "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]").successful
    fails(208, "goal_occupied", pose(4.9, 1, yaw=0.0), **starting(1, 1))
    assert robot.set("search.time_limit", 1e-6).successful
    fails(207, "timeout", pose(4, 5), **starting(1, 1))
    assert through.ask(goals=[]).error_code == 309
    too_many = through.ask(goals=[pose(2, 2)] * 10_001)
    assert too_many.error_code == 300 and "10000" in too_many.error_msg


def test_goals_are_accepted_and_cancelled_during_a_long_plan(robot):
    robot.start("-p", "search.algorithm:=dijkstra", "-p", "search.time_limit:=600", "-p", "node.wait:=60")
    cells = np.zeros((3000, 3000), np.int8)
    cells[:-100, 1500] = 100
    robot.give_room(cells)
    single, through = to_pose(robot), through_poses(robot)
    assert single.ask(goal=pose(2, 1)).status == SUCCEEDED
    # Each leg takes Dijkstra seconds.
    endless = through.send(goals=[pose(149, 1), pose(2, 1)] * 100)
    dropped, kept = single.send(goal=pose(3, 1)), single.send(goal=pose(4, 1))
    assert single.cancel(dropped).goals_canceling and single.outcome(dropped).status == CANCELED
    assert through.cancel(endless).goals_canceling and through.outcome(endless).status == CANCELED
    assert position(single.outcome(kept).waypoints[-1]) == (4, 1)


def test_two_clients_at_once_each_get_their_own_path(robot):
    robot.start("-p", "node.wait:=60")
    asked = [
        (client, y, client.send(goal=pose(9, y)))
        for y, client in enumerate([to_pose(robot), to_pose(robot)] * 2, 1)
    ]
    robot.give_room()
    for client, y, handle in asked:
        assert position(client.outcome(handle).waypoints[-1]) == (9, y)


def test_two_namespaced_planners_keep_apart(ready, tmp_path):
    other = Robot(f"{ready.namespace}_other", tmp_path / "other.log")
    try:
        other.start()
        other.maps.publish(grid(room(door=False)))
        other.move(8, 3)
        ours, theirs = to_pose(ready), to_pose(other)
        assert position(ours.ask(goal=pose(9, 1)).waypoints[0]) == (1, 1)
        assert position(theirs.ask(goal=pose(9, 1)).waypoints[0]) == (8, 3)
        assert theirs.ask(goal=pose(2, 2)).error_code == 208
    finally:
        other.close()


def test_asking_again_keeps_the_route_until_another_is_clearly_better(robot):
    cells = np.zeros((160, 200), np.int8)
    cells[70:90, 90:110] = 100
    robot.start()
    robot.give_room(cells)
    client = to_pose(robot)

    def passes_above(points):
        return min(points, key=lambda at: abs(at.x - 5)).y > 4

    def fresh(y):
        return passes_above([at.pose.position for at in robot.make_plan(pose(1, y), pose(9, 4)).poses])

    assert fresh(4.3) and not fresh(3.7)
    for y in [4.3, 3.7] * 3:
        assert passes_above(client.ask(goal=pose(9, 4), **starting(1, y)).waypoints)
        assert client.ask(goal=pose(2, 7)).status == SUCCEEDED
    cells[90:140, 90:110] = 100
    robot.maps.publish(grid(cells))
    robot.wait(lambda: not passes_above(client.ask(goal=pose(9, 4), **starting(1, 4.3)).waypoints))


def test_a_dispatcher_follows_its_goal_to_arrival(ready):
    client = navigate(ready)
    handle = client.send(pose=pose(9, 1))
    ready.wait(lambda: ready.plans)
    halfway = ready.plans[0].waypoints[100]
    ready.move(*position(halfway))
    ready.wait(
        lambda: client.feedback and abs(client.feedback[-1].distance_remaining - halfway.remaining) < 0.01
    )
    feedback = client.feedback[-1]
    assert position(feedback.current_pose.pose.position) == position(halfway)
    assert feedback.estimated_time_remaining.sec > 1 and feedback.navigation_time.nanosec > 0

    ready.maps.publish(grid(room(door=False)))
    ready.move(1, 1)
    ready.wait(lambda: client.feedback[-1].number_of_recoveries == 1)
    ready.maps.publish(grid(two_doors()))
    ready.move(9, 1)
    outcome = client.outcome(handle)
    assert (outcome.status, outcome.error_code) == (SUCCEEDED, 0)


def test_a_newer_goal_preempts_and_a_cancel_stops_the_robot(ready):
    client = navigate(ready)
    first, second = client.send(pose=pose(9, 1)), client.send(pose=pose(9, 2))
    preempted = client.outcome(first)
    assert preempted.status == ABORTED and "newer goal" in preempted.error_msg
    ready.wait(lambda: ready.limits and ready.plans and position(ready.plans[-1].waypoints[-1]) == (9, 2))
    assert not client.cancel(first).goals_canceling and ready.wait_for_state("active")
    assert client.cancel(second).goals_canceling and client.outcome(second).status == CANCELED
    ready.wait(lambda: not ready.paths[-1].poses and ready.limits[-1].speed_limit == 0)


def test_a_dispatcher_hears_why_its_goal_failed(ready):
    client = navigate(ready)
    outside = client.ask(pose=pose(20, 1))
    assert (outside.status, outside.error_code) == (ABORTED, 204)

    handle = client.send(pose=pose(9, 1))
    ready.wait(lambda: ready.plans and ready.plans[-1].status == "ok")
    ready.call(FailGoal, "clearway/fail_goal", goal_id=ready.plans[-1].goal_id, reason="wheels slip")
    abandoned = client.outcome(handle)
    assert (abandoned.status, abandoned.error_code) == (ABORTED, 200) and "wheels slip" in abandoned.error_msg
