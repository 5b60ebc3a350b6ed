"""A planner process, and a stopwatch on its ComputePathToPose action."""

import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import rclpy
from action_msgs.msg import GoalInfo
from action_msgs.srv import CancelGoal
from discovery import meet
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathToPose
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from std_srvs.srv import Trigger
from unique_identifier_msgs.msg import UUID

PATIENCE = 120.0
ACTION = "clearway/compute_path_to_pose/_action"
SERVICES = {
    f"{ACTION}/send_goal": ComputePathToPose.Impl.SendGoalService,
    f"{ACTION}/get_result": ComputePathToPose.Impl.GetResultService,
    f"{ACTION}/cancel_goal": CancelGoal,
    "clearway/cancel": Trigger,
}


class Planner:
    def __init__(self, process: subprocess.Popen[bytes], namespace: str) -> None:
        self.process, self.namespace = process, namespace
        self.node = rclpy.create_node("stopwatch", namespace=namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.clients = {name: self.node.create_client(kind, name) for name, kind in SERVICES.items()}
        meet(self.node, "clearway", self.wait)
        self.wait(lambda: all(client.service_is_ready() for client in self.clients.values()))

    def wait(self, has_started: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not has_started():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise TimeoutError("the planner did not start")
            self.executor.spin_once(timeout_sec=0.05)

    def call(self, name: str, **fields: Any) -> tuple[Any, float]:
        """The response, and the seconds until it arrived. Python's unpacking of it is left out."""
        request = SERVICES[name].Request(**fields)
        began = arrived = time.perf_counter()
        future = self.clients[name].call_async(request)
        while not future.done():
            if self.process.poll() is not None or time.perf_counter() > began + PATIENCE:
                raise TimeoutError(f"the planner did not answer {name}")
            with suppress(TimeoutException):
                handler, _, _ = self.executor.wait_for_ready_callbacks(timeout_sec=1.0)
                arrived = time.perf_counter()
                handler()
        return future.result(), arrived - began

    def send(self, start: PoseStamped, goal: PoseStamped) -> tuple[UUID, float]:
        goal_id = UUID(uuid=list(uuid.uuid4().bytes))
        fields = ComputePathToPose.Goal(start=start, goal=goal, use_start=True)
        return goal_id, self.call(f"{ACTION}/send_goal", goal_id=goal_id, goal=fields)[1]

    def result(self, goal_id: UUID) -> tuple[Any, float]:
        response, seconds = self.call(f"{ACTION}/get_result", goal_id=goal_id)
        return response.result, seconds

    def cancel(self, goal_id: UUID) -> float:
        return self.call(f"{ACTION}/cancel_goal", goal_info=GoalInfo(goal_id=goal_id))[1]

    def megabytes(self, field: str = "VmRSS") -> float:
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def running(*parameters: str) -> Iterator[Planner]:
    namespace = f"/soak_{uuid.uuid4().hex}"
    command = ["planner", "--ros-args", "-r", f"__ns:={namespace}", "-r", "/tf:=tf", "--log-level", "error"]
    command += [word for parameter in (f"node.wait:={PATIENCE}", *parameters) for word in ("-p", parameter)]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, env={**os.environ, "ROS_HOME": home}) as process,
    ):
        try:
            planner = Planner(process, namespace)
            yield planner
            planner.executor.shutdown()
            planner.node.destroy_node()
        finally:
            process.terminate()
