"""Starts the node on the bundled map, sends it a goal as RViz would, and shows the plan."""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import loopback
import rclpy
from clearway.msg import WaypointPath
from discovery import meet
from geometry_msgs.msg import PoseStamped, TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

ROOT = Path(__file__).resolve().parent.parent
MAP, PARAMETERS, PICTURE = "maps/warehouse.yaml", "config/clearway.yaml", "target/demo.png"
START, GOAL = (2.0, 2.0), (27.0, 10.0)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PATIENCE = 30.0
ROWS = 12


def wait(node: Node, planner: subprocess.Popen[bytes], done: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not done():
        if planner.poll() is not None or time.monotonic() > deadline:
            sys.exit("demo: the planner did not answer")
        rclpy.spin_once(node, timeout_sec=0.05)


def ask(planner: subprocess.Popen[bytes]) -> WaypointPath:
    node = rclpy.create_node("demo")
    plans: list[WaypointPath] = []
    node.create_subscription(WaypointPath, "plan_waypoints", plans.append, LATCHED)
    transforms = node.create_publisher(TFMessage, "/tf_static", LATCHED)
    goals = node.create_publisher(PoseStamped, "goal_pose", 1)

    robot = TransformStamped(child_frame_id="base_link")
    robot.header.frame_id = "map"
    robot.transform.translation.x, robot.transform.translation.y = START
    transforms.publish(TFMessage(transforms=[robot]))

    goal = PoseStamped()
    goal.header.frame_id = "map"
    goal.pose.position.x, goal.pose.position.y = GOAL
    meet(node, "clearway", lambda done: wait(node, planner, done))
    wait(node, planner, goals.get_subscription_count)
    goals.publish(goal)
    wait(node, planner, lambda: plans)
    return plans[0]


def show(plan: WaypointPath) -> None:
    least = math.floor(plan.min_clearance * 1e3) / 1e3
    print(f"\nFrom {START} to {GOAL} on {MAP}, planned in {plan.planning_time * 1e3:.2f} ms:")
    print(f"{plan.length:.2f} m in {plan.duration:.1f} s, at least {least:.3f} m from everything\n")
    print("waypoint     x (m)     y (m)  yaw (rad)  clearance (m)  speed limit (m/s)")
    last = len(plan.waypoints) - 1
    for index in sorted({row * last // (ROWS - 1) for row in range(ROWS)}):
        at = plan.waypoints[index]
        print(f"{index:8}{at.x:10.2f}{at.y:10.2f}{at.yaw:11.2f}{at.clearance:15.2f}{at.speed_limit:19.2f}")


def draw() -> None:
    """The command line plans as the node does, so this is the picture of the same plan."""
    (ROOT / PICTURE).parent.mkdir(exist_ok=True)
    ends = ["--start", "{},{},0".format(*START), "--goal", "{},{},0".format(*GOAL)]
    command = ["clearway", "plan", MAP, "--params", PARAMETERS, *ends, "--image", PICTURE]
    subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    print(f"\nIts picture is {ROOT / PICTURE}")


def main() -> None:
    loopback.isolate()
    rclpy.init()
    command = ["planner", "--ros-args", "--params-file", PARAMETERS, "-p", f"map.file:={MAP}"]
    # A ROS home of its own keeps the demo away from the closures of a real robot.
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, cwd=ROOT, env={**os.environ, "ROS_HOME": home}) as planner,
    ):
        try:
            plan = ask(planner)
        finally:
            planner.terminate()
    rclpy.shutdown()
    if plan.status != "ok":
        sys.exit(f"demo: {plan.status}: {plan.message}")
    show(plan)
    draw()


if __name__ == "__main__":
    main()
