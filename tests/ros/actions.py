"""rclpy clients for the planner's actions."""

from types import SimpleNamespace

from action_msgs.msg import GoalStatus
from harness import pose
from nav2_msgs.action import (
    ComputePathThroughPoses,
    ComputePathToPose,
    FollowWaypoints,
    NavigateThroughPoses,
    NavigateToPose,
)
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile

SUCCEEDED, CANCELED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_CANCELED
ABORTED, EXECUTING = GoalStatus.STATUS_ABORTED, GoalStatus.STATUS_EXECUTING
# By default rclpy keeps ten unread results, and the planner can answer a full queue before one is read.
RESULTS = QoSProfile(depth=256)


class Client:
    def __init__(self, robot, kind, name):
        self.robot, self.kind, self.feedback = robot, kind, []
        self.client = ActionClient(robot.node, kind, f"clearway/{name}", result_service_qos_profile=RESULTS)
        robot.action_clients.append(self.client)
        robot.connect(self.client.server_is_ready)

    def settle(self, future):
        self.robot.wait(future.done)
        return future.result()

    def send(self, **fields):
        """The handle of a goal that has been accepted."""
        goal = self.kind.Goal(**fields)
        handle = self.settle(self.client.send_goal_async(goal, lambda m: self.feedback.append(m.feedback)))
        assert handle.accepted
        return handle

    def outcome(self, handle):
        """The result's fields, with `status`, and with `waypoints` as the harness's geometry wants them."""
        response = self.settle(handle.get_result_async())
        fields = {
            name: getattr(response.result, name) for name in response.result.get_fields_and_field_types()
        }
        waypoints = [at.pose.position for at in fields["path"].poses] if "path" in fields else []
        return SimpleNamespace(status=response.status, waypoints=waypoints, **fields)

    def ask(self, **fields):
        return self.outcome(self.send(**fields))

    def cancel(self, handle):
        return self.settle(handle.cancel_goal_async())


def to_pose(robot):
    return Client(robot, ComputePathToPose, "compute_path_to_pose")


def through_poses(robot):
    return Client(robot, ComputePathThroughPoses, "compute_path_through_poses")


def navigate(robot):
    return Client(robot, NavigateToPose, "navigate_to_pose")


def navigate_through(robot):
    return Client(robot, NavigateThroughPoses, "navigate_through_poses")


def follow_waypoints(robot):
    return Client(robot, FollowWaypoints, "follow_waypoints")


def starting(x, y):
    return {"start": pose(x, y), "use_start": True}
