"""The action server's three services and its status topic, called directly."""

import numpy as np
import pytest
from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from actions import CANCELED, EXECUTING, SUCCEEDED
from builtin_interfaces.msg import Time
from harness import LATCHED, pose
from nav2_msgs.action import ComputePathToPose
from unique_identifier_msgs.msg import UUID

ACTION = "clearway/compute_path_to_pose/_action"
GetResult = ComputePathToPose.Impl.GetResultService


def uuid(number):
    return UUID(uuid=np.full(16, number, np.uint8))


class Wire:
    """A planner without a map, so that goals stay open until it gets one."""

    def __init__(self, robot):
        self.robot, self.statuses = robot, {}
        robot.start("-p", "node.wait:=600")
        robot.node.create_subscription(GoalStatusArray, f"{ACTION}/status", self.note, LATCHED)

    def note(self, message):
        self.statuses = {int(goal.goal_info.goal_id.uuid[0]): goal.status for goal in message.status_list}

    def send(self, number):
        kind, goal = ComputePathToPose.Impl.SendGoalService, ComputePathToPose.Goal(goal=pose(9, 1))
        return self.robot.call(kind, f"{ACTION}/send_goal", goal_id=uuid(number), goal=goal)

    def result(self, number):
        return self.robot.call(GetResult, f"{ACTION}/get_result", goal_id=uuid(number))

    def cancel(self, number, stamp=None):
        info = GoalInfo(goal_id=uuid(number), stamp=stamp or Time())
        response = self.robot.call(CancelGoal, f"{ACTION}/cancel_goal", goal_info=info)
        return response.return_code, [int(goal.goal_id.uuid[0]) for goal in response.goals_canceling]


@pytest.fixture
def wire(robot):
    return Wire(robot)


def test_a_result_may_be_asked_for_early_and_again_until_it_expires(wire):
    robot = wire.robot
    assert wire.result(1).status == GoalStatus.STATUS_UNKNOWN
    assert wire.send(1).accepted and not wire.send(1).accepted
    early = [
        robot.clients[f"{ACTION}/get_result"].call_async(GetResult.Request(goal_id=uuid(1))) for _ in "ab"
    ]
    robot.wait(lambda: wire.statuses == {1: EXECUTING})
    assert not any(future.done() for future in early)

    robot.give_room()
    robot.wait(lambda: all(future.done() for future in early) and wire.statuses == {1: SUCCEEDED})
    assert early[0].result() == early[1].result() == wire.result(1) and early[0].result().result.path.poses

    robot.wait(lambda: robot.linger(0.5) or wire.result(1).status == GoalStatus.STATUS_UNKNOWN)
    wire.send(2)
    robot.wait(lambda: wire.statuses == {2: SUCCEEDED})


def test_goals_are_cancelled_by_id_by_time_or_all_at_once(wire):
    stamps = {number: wire.send(number).stamp for number in range(1, 8)}
    assert wire.cancel(9) == (CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID, [])
    assert wire.cancel(2) == (0, [2]) and wire.result(2).status == CANCELED
    assert wire.cancel(2) == (CancelGoal.Response.ERROR_GOAL_TERMINATED, [])
    assert wire.cancel(0, stamps[1]) == (0, [1]) and wire.result(1).status == CANCELED
    assert wire.cancel(5, stamps[3]) == (0, [3, 5]) and wire.result(5).status == CANCELED
    assert wire.cancel(0) == (0, [4, 6, 7])
    wire.robot.wait(lambda: wire.statuses == dict.fromkeys(stamps, CANCELED))
