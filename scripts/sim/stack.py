"""The planner and the follower as processes, fed through ROS and kept in step with a simulated clock."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rclpy
from clearway.msg import GoalStatus, WaypointPath
from discovery import meet
from geometry_msgs.msg import PoseStamped, TransformStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from .gazebo import Reading
from .geometry import Pose, Position
from .processes import PATIENCE, Child, SimulationError, child

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
INPUTS = {"tf": TFMessage, "odom": Odometry, "scan": LaserScan, "clock": Clock, "goal_pose": PoseStamped}
# Milliseconds between the ticks on which each node has something to do.
PERIODS = {"planner": 100, "follower": 50}
NODE_NAMES = {"planner": "clearway", "follower": "follower"}
# What the follower logs once it has the planner's status, and its robot.
CONNECTED = ("found the planner", "the planner plans for")


def stamped(pose: Pose) -> PoseStamped:
    message = PoseStamped(header=Header(frame_id="map"))
    position, turn = message.pose.position, message.pose.orientation
    position.x, position.y = float(pose.x), float(pose.y)
    # An all-zero quaternion leaves the heading open.
    turn.z, turn.w = (
        (0.0, 0.0) if isinstance(pose, Position) else (math.sin(pose.yaw / 2), math.cos(pose.yaw / 2))
    )
    return message


def transform(header: Header, child_frame: str, pose: Pose) -> TransformStamped:
    message = TransformStamped(header=header, child_frame_id=child_frame)
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y = float(pose.x), float(pose.y)
    turn.z, turn.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message


class Stack(ExitStack):
    """Needs `rclpy.init`. Logs go to `folder`."""

    def __init__(self, folder: Path, namespace: str = "/") -> None:
        super().__init__()
        self.folder, self.namespace = folder, namespace
        self.running: dict[str, Child] = {}
        self.plans: list[WaypointPath] = []
        self.statuses: list[GoalStatus] = []
        self.commands: list[Twist] = []
        self.maps: list[OccupancyGrid] = []

        self.node = node = rclpy.create_node("simulator", namespace=namespace, start_parameter_services=False)
        self.callback(node.destroy_node)
        self.inputs = {topic: node.create_publisher(kind, topic, 10) for topic, kind in INPUTS.items()}
        node.create_subscription(WaypointPath, "plan_waypoints", self.plans.append, LATCHED)
        node.create_subscription(GoalStatus, "goal_status", self.statuses.append, LATCHED)
        node.create_subscription(OccupancyGrid, "map", self.maps.append, LATCHED)
        node.create_subscription(Twist, "cmd_vel", self.commands.append, 10)
        self.planning = node.create_client(GetPlan, "make_plan")
        # A node answers these only after all that reached it earlier, so they tell when it has caught up.
        self.barriers = {
            "planner": node.create_client(SetParameters, "clearway/set_parameters"),
            "follower": node.create_client(GetParameters, "follower/get_parameters"),
        }
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(node)
        self.callback(self.executor.shutdown)

    def start(self, program: str, arguments: Sequence[str]) -> None:
        """Starts the planner or the follower."""
        remaps = [f"__ns:={self.namespace}", "/tf:=tf", "/tf_static:=tf_static", "/clock:=clock"]
        command = [program, "--ros-args", *arguments, "-p", "use_sim_time:=true"]
        command += [word for remap in remaps for word in ("-r", remap)]
        # A ROS home of its own keeps the planner away from the closures of a real robot.
        environment = {**os.environ, "ROS_HOME": str(self.folder)}
        self.running[program] = self.enter_context(
            child(command, self.folder / f"{program}.log", env=environment)
        )
        meet(self.node, NODE_NAMES[program], self.wait)
        self.wait(self.barriers[program].service_is_ready)
        self.catch_up(program)
        if len(self.running) == 2:
            log = self.running["follower"].log
            self.wait(lambda: all(words in log.read_text() for words in CONNECTED))

    def signal(self, program: str, number: int) -> int:
        """Ends a program, and gives its exit status."""
        process = self.running.pop(program).process
        process.send_signal(number)
        return process.wait(PATIENCE)

    def tick(self, reading: Reading, believed: Pose, without: str = "") -> None:
        """Tells the nodes the time and what the robot senses, and waits until they have acted on it."""
        stamp, first_beam = (
            Time(nanoseconds=reading.milliseconds * 1_000_000 - round(age * 1e9)).to_msg()
            for age in (0, reading.scan_age)
        )
        in_odom = Header(stamp=stamp, frame_id="odom")
        odometry = Odometry(header=in_odom, child_frame_id="base_link")
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = reading.velocity
        correction = transform(
            Header(stamp=stamp, frame_id="map"), "odom", believed.then(reading.odometry.inverse())
        )
        messages = {
            "tf": TFMessage(transforms=[correction, transform(in_odom, "base_link", reading.odometry)]),
            "odom": odometry,
            "scan": reading.scan
            and LaserScan(header=Header(stamp=first_beam, frame_id="base_link"), **reading.scan),
            "clock": Clock(clock=stamp),
        }
        for topic, message in messages.items():
            if message and topic != without:
                self.inputs[topic].publish(message)
        self.catch_up(*(name for name in self.running if reading.milliseconds % PERIODS[name] == 0))

    def send_goal(self, goal: Pose) -> int:
        """Gives the goal's id, once the planner has taken it up."""
        self.wait(lambda: self.statuses and self.inputs["goal_pose"].get_subscription_count())
        last = self.statuses[-1].goal_id
        self.inputs["goal_pose"].publish(stamped(goal))
        self.wait(lambda: self.statuses[-1].goal_id != last)
        self.catch_up("planner")
        return self.statuses[-1].goal_id

    def can_reach(self, start: Pose, goal: Pose) -> bool:
        """Whether a plan leads to the very goal."""
        [answer] = self.call((self.planning, GetPlan.Request(start=stamped(start), goal=stamped(goal))))
        return any((end.pose.position.x, end.pose.position.y) == goal[:2] for end in answer.plan.poses[-1:])

    def parameter(self, name: str) -> Any:
        [answer] = self.call((self.barriers["follower"], GetParameters.Request(names=[name])))
        return parameter_value_to_python(answer.values[0])

    def catch_up(self, *programs: str) -> None:
        self.call(
            *((client, client.srv_type.Request()) for client in map(self.barriers.__getitem__, programs))
        )

    def call(self, *calls: tuple[Any, Any]) -> list[Any]:
        futures = [client.call_async(request) for client, request in calls]
        self.wait(lambda: all(future.done() for future in futures))
        return [future.result() for future in futures]

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            for running in self.running.values():
                if running.process.poll() is not None:
                    raise running.death()
            if time.monotonic() > deadline:
                raise SimulationError(f"the nodes have not answered for {PATIENCE:.0f} s")
            self.executor.spin_once(timeout_sec=0.05)
