"""Tours through Nav2's actions."""

import pytest
from actions import ABORTED, CANCELED, SUCCEEDED, follow_waypoints, navigate_through
from harness import pose, position

STOPS = [(3, 1), (3, 4), (1, 4)]
OFF_THE_MAP = (50, 1)


def poses(points):
    return [pose(*point) for point in points]


def arrive_at(robot, stop):
    def is_sent_there():
        return robot.plans and robot.plans[-1].waypoints and position(robot.plans[-1].waypoints[-1]) == stop

    robot.wait(is_sent_there)
    robot.move(*stop)


def test_each_stop_is_driven_to_in_turn_and_a_missed_one_is_reported(ready):
    client = follow_waypoints(ready)
    handle = client.send(poses=poses([STOPS[0], OFF_THE_MAP, *STOPS[1:]]))
    for stop in STOPS:
        arrive_at(ready, stop)
    result = client.outcome(handle)
    assert (result.status, result.error_code) == (
        SUCCEEDED,
        0,
    ) and "waypoint 1 was missed" in result.error_msg
    [missed] = result.missed_waypoints
    assert (missed.index, missed.error_code, missed.goal.pose.position.x) == (1, 204, 50)
    assert list(dict.fromkeys(feedback.current_waypoint for feedback in client.feedback))[-2:] == [2, 3]


def test_a_tour_begins_at_its_index_and_loops(ready):
    client = follow_waypoints(ready)
    handle = client.send(poses=poses(STOPS), goal_index=2, number_of_loops=1)
    for stop in [STOPS[2], *STOPS]:
        arrive_at(ready, stop)
    assert client.outcome(handle).status == SUCCEEDED


def test_a_tour_ends_when_it_is_cancelled_or_replaced(ready):
    client = follow_waypoints(ready)
    handle = client.send(poses=poses(STOPS))
    arrive_at(ready, STOPS[0])
    ready.wait(lambda: client.feedback and client.feedback[-1].current_waypoint == 1)
    client.cancel(handle)
    assert client.outcome(handle).status == CANCELED
    ready.wait_for_state("cancelled")

    handle = client.send(poses=poses(STOPS[1:]))
    ready.wait_for_state("active")
    ready.go(9, 1)
    result = client.outcome(handle)
    assert result.status == ABORTED and "newer goal" in result.error_msg


@pytest.mark.parametrize(
    "goal",
    [{}, {"poses": poses(STOPS), "goal_index": 3}, {"poses": poses([OFF_THE_MAP]), "number_of_loops": 10**9}],
)
def test_a_tour_that_can_get_nowhere_is_aborted(ready, goal):
    result = follow_waypoints(ready).ask(**goal)
    assert (result.status, result.error_code) == (ABORTED, 600)


def test_poses_are_passed_through_in_one_plan_and_counted_down(ready):
    client = navigate_through(ready)
    assert client.ask().error_code == 309
    handle = client.send(poses=poses(STOPS))
    ready.wait(lambda: ready.plans and ready.plans[-1].waypoints)
    for at in [*ready.plans[-1].waypoints[::6], ready.plans[-1].waypoints[-1]]:
        ready.move(*position(at), at.yaw)
        ready.linger(0.12)
    assert client.outcome(handle).status == SUCCEEDED
    assert list(dict.fromkeys(feedback.number_of_poses_remaining for feedback in client.feedback)) == [
        3,
        2,
        1,
    ]
