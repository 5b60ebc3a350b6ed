"""An rclpy client for the built planner, and the maps and geometry that the tests share."""

import array
import math
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import rclpy
from clearway.msg import GoalStatus, WaypointPath
from diagnostic_msgs.msg import DiagnosticArray
from discovery import meet
from geometry_msgs.msg import Point32, Polygon, PoseStamped, TransformStamped
from nav2_msgs.msg import SpeedLimit
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import GetParameters, SetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

ROOT = Path(__file__).parents[2]
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PATIENCE = 30.0
RESOLUTION = 0.05
REQUIRED = 0.32


def grid(cells):
    message = OccupancyGrid(data=array.array("b", cells.tobytes()))
    message.header.frame_id = "map"
    message.info.height, message.info.width = cells.shape
    message.info.resolution = RESOLUTION
    return message


def room(wall=100, door=True):
    """10 m × 6 m, split at x = 5 by a wall with a door from y = 4 to 5.2."""
    cells = np.zeros((120, 200), np.int8)
    cells[:, 100:102] = wall
    if door:
        cells[80:104, 100:102] = 0
    return cells


def two_doors():
    """The room with a second door, from y = 0.4 to 1.6, straight ahead of the robot."""
    cells = room()
    cells[8:32, 100:102] = 0
    return cells


def door_of(plan):
    """Which of the two doors the plan takes."""
    assert plan.status == "ok", plan.message
    return "near" if min(plan.waypoints, key=lambda waypoint: abs(waypoint.x - 5.05)).y < 3 else "far"


def clearance(cells, plan):
    """The least distance from the plan, sampled densely, to an occupied square or the map's edge."""
    corners = np.array([(waypoint.x, waypoint.y) for waypoint in plan.waypoints])
    points = np.linspace(corners[:-1], corners[1:], 10).reshape(-1, 1, 2)
    centres = (np.argwhere(np.pad(cells, 1, constant_values=100) == 100)[:, ::-1] - 0.5) * RESOLUTION
    return np.linalg.norm(np.maximum(np.abs(points - centres) - RESOLUTION / 2, 0), axis=2).min()


def turn(quaternion, yaw):
    quaternion.z, quaternion.w = (0.0, 0.0) if yaw is None else (math.sin(yaw / 2), math.cos(yaw / 2))


def pose(x, y, yaw=None, frame="map"):
    message = PoseStamped()
    message.header.frame_id = frame
    message.pose.position.x, message.pose.position.y = float(x), float(y)
    turn(message.pose.orientation, yaw)
    return message


def transform(parent, child, x, y, yaw=0.0, stamp=None):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    if stamp:
        message.header.stamp = stamp
    message.transform.translation.x, message.transform.translation.y = float(x), float(y)
    turn(message.transform.rotation, yaw)
    return TFMessage(transforms=[message])


def polygon(corners):
    return Polygon(points=[Point32(x=float(x), y=float(y)) for x, y in corners])


def rectangle(x, y):
    """About the base, with a corner at (x, y)."""
    return polygon([(x, y), (-x, y), (-x, -y), (x, -y)])


def position(waypoint):
    return waypoint.x, waypoint.y


class Robot:
    """All that surrounds one planner."""

    def __init__(self, namespace, log):
        self.namespace, self.log, self.process, self.clients = namespace, log, None, {}
        self.node = node = rclpy.create_node("client", namespace=namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(node)
        self.plans, self.paths, self.health = [], [], {}
        self.statuses, self.limits, self.action_clients = [], [], []
        node.create_subscription(GoalStatus, "goal_status", self.statuses.append, LATCHED)
        node.create_subscription(SpeedLimit, "speed_limit", self.limits.append, 100)
        node.create_subscription(WaypointPath, "plan_waypoints", self.plans.append, LATCHED)
        node.create_subscription(PathMessage, "plan", self.paths.append, LATCHED)
        node.create_subscription(DiagnosticArray, "diagnostics", self.note_health, 10)
        self.maps = node.create_publisher(OccupancyGrid, "map", LATCHED)
        self.goals = node.create_publisher(PoseStamped, "goal_pose", 100)
        self.tf = node.create_publisher(TFMessage, "tf", 100)
        self.tf_static = node.create_publisher(TFMessage, "tf_static", LATCHED)

    def note_health(self, message):
        self.health.update({status.name.split(": ")[1]: status for status in message.status})

    def launch(self, *arguments):
        remaps = [f"__ns:={self.namespace}"]
        remaps += [f"/{topic}:={topic}" for topic in ("tf", "tf_static", "clock", "diagnostics")]
        command = ["planner", "--ros-args", *(word for remap in remaps for word in ("-r", remap)), *arguments]
        with self.log.open("w") as log:
            # A ROS home of its own keeps the test's closures apart from any others.
            environment = {**os.environ, "ROS_HOME": str(self.log.parent)}
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)

    def start(self, *arguments):
        self.launch(*arguments)
        self.wait(self.tf.get_subscription_count)
        if not self.get("nav2.enabled"):
            self.wait(self.goals.get_subscription_count)

    def restart(self, *arguments):
        self.process.terminate()
        self.process.wait(PATIENCE)
        for client in self.clients.values():
            self.node.destroy_client(client)
        self.clients.clear()
        self.start(*arguments)

    def refusal(self, *arguments):
        """What a planner that must not start says."""
        self.launch(*arguments)
        assert self.process.wait(PATIENCE) == 2
        assert "panicked" not in self.log.read_text()
        return self.log.read_text()

    def close(self):
        if self.process:
            self.process.terminate()
            try:
                self.process.wait(PATIENCE)
            finally:
                self.process.kill()
                print(self.log.read_text())
        self.executor.shutdown()
        for client in self.action_clients:
            client.destroy()
        self.node.destroy_node()

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert not self.process or self.process.poll() is None, "the planner has exited"
            assert time.monotonic() < deadline, "timed out"
            self.executor.spin_once(timeout_sec=0.02)

    def connect(self, has_found_planner):
        """Waits until a new client or publisher and the planner know each other."""
        meet(self.node, "clearway", self.wait)
        self.wait(has_found_planner)

    def wait_for_health(self, part, text):
        self.wait(lambda: part in self.health and text in self.health[part].message)
        return self.health[part]

    def linger(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end)

    def wait_for_state(self, state):
        self.wait(lambda: self.statuses and self.statuses[-1].state == state)
        return self.statuses[-1]

    def wait_for_log(self, text):
        self.wait(lambda: text in self.log.read_text())

    def give_room(self, cells=None):
        self.maps.publish(grid(room() if cells is None else cells))
        self.move(1, 1)

    def move(self, x, y, yaw=0.0):
        self.tf_static.publish(transform("map", "base_link", x, y, yaw))

    def next_plan(self, action):
        """The first answer after `action`, passing over the withdrawal of a plan that it makes unsafe."""
        count = len(self.plans)
        action()
        self.wait(lambda: len(self.plans) > count)
        count += self.plans[count].status == "withdrawn"
        self.wait(lambda: len(self.plans) > count and len(self.paths) > count)
        return self.plans[count]

    def go(self, *goal, **options):
        """The first answer to a new goal."""
        last = max((plan.goal_id for plan in self.plans), default=0)
        self.goals.publish(pose(*goal, **options))
        self.wait(lambda: self.plans and self.plans[-1].goal_id > last and len(self.paths) == len(self.plans))
        return next(plan for plan in self.plans if plan.goal_id > last)

    def call(self, kind, name, /, **fields):
        if name not in self.clients:
            self.clients[name] = self.node.create_client(kind, name)
            self.connect(self.clients[name].service_is_ready)
        future = self.clients[name].call_async(kind.Request(**fields))
        self.wait(future.done)
        return future.result()

    def trigger(self, name):
        return self.call(Trigger, f"clearway/{name}")

    def make_plan(self, start, goal, tolerance=0.0):
        return self.call(GetPlan, "make_plan", start=start, goal=goal, tolerance=tolerance).plan

    def get(self, name):
        return parameter_value_to_python(
            self.call(GetParameters, "clearway/get_parameters", names=[name]).values[0]
        )

    def set(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, "clearway/set_parameters", parameters=parameters).results[0]

    def set_atomically(self, values):
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call(
            SetParametersAtomically, "clearway/set_parameters_atomically", parameters=parameters
        ).result
