import itertools
import os

import loopback
import pytest
import rclpy
from harness import Robot

NUMBERS = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def ros(tmp_path_factory):
    loopback.isolate()
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("log"))
    rclpy.init()
    yield
    rclpy.shutdown()


@pytest.fixture
def namespace():
    return f"/robot_{os.getpid()}_{next(NUMBERS)}"


@pytest.fixture
def robot(tmp_path, namespace):
    """A client in a namespace of its own, whose planner is not started yet."""
    robot = Robot(namespace, tmp_path / "planner.log")
    yield robot
    robot.close()


@pytest.fixture
def ready(robot):
    """A running planner that has the room's map and knows that the robot is at (1, 1)."""
    robot.start()
    robot.give_room()
    return robot
