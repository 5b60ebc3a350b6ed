"""What a robot sends the planner all day, from a process of its own so that it delays no stopwatch."""

import array
import itertools
import math
import multiprocessing
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

RESOLUTION = 0.05
# Cells from one shelf to the next. Aisles cross at odd multiples of half of it.
PITCH = 80
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

Size = tuple[int, int]


def crossing(size: Size, chance: random.Random) -> PoseStamped:
    pose = PoseStamped()
    pose.header.frame_id = "map"
    x, y = ((chance.randrange(cells // PITCH) + 0.5) * PITCH * RESOLUTION for cells in size)
    pose.pose.position.x, pose.pose.position.y = x, y
    return pose


def shelves(size: Size, side: int) -> OccupancyGrid:
    """Square shelves, `side` cells across."""
    columns, rows = ((np.arange(cells) + side // 2) % PITCH < side for cells in size)
    message = OccupancyGrid(data=array.array("b", (np.outer(rows, columns) * np.int8(100)).tobytes()))
    message.header.frame_id, message.info.resolution = "map", RESOLUTION
    message.info.width, message.info.height = size
    return message


def publish(namespace: str, size: Size, is_nav2: bool) -> None:
    """Every shelf changes once a second. Without Nav2 the robot also scans, and gets new goals."""
    rclpy.init()
    node, chance = rclpy.create_node("surroundings", namespace=namespace), random.Random(1)
    maps = node.create_publisher(OccupancyGrid, "global_costmap/costmap" if is_nav2 else "map", LATCHED)
    layouts = itertools.cycle([shelves(size, 40), shelves(size, 44)])
    node.create_timer(1.0, lambda: maps.publish(next(layouts)))

    transforms = node.create_publisher(TFMessage, "tf", 100)
    robot = TransformStamped(child_frame_id="base_link")
    robot.header.frame_id = "map"
    robot.transform.translation.x = robot.transform.translation.y = 1.5 * PITCH * RESOLUTION

    def locate() -> None:
        robot.header.stamp = node.get_clock().now().to_msg()
        transforms.publish(TFMessage(transforms=[robot]))

    def scan() -> None:
        ranges = [math.inf] * 360
        ranges[chance.randrange(360)] = 1.5
        message = LaserScan(angle_increment=math.radians(1), range_max=10.0, ranges=ranges)
        message.header.frame_id = "base_link"
        scans.publish(message)

    node.create_timer(0.05, locate)
    if not is_nav2:
        scans = node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        goals = node.create_publisher(PoseStamped, "goal_pose", 1)
        node.create_timer(0.1, scan)
        node.create_timer(1.0, lambda: goals.publish(crossing(size, chance)))
    try:
        rclpy.spin(node)
    except (Exception, KeyboardInterrupt):
        # A signal shuts rclpy down under whichever call is running.
        if rclpy.ok():
            raise


@contextmanager
def surroundings(namespace: str, size: Size, is_nav2: bool) -> Iterator[None]:
    spawn = multiprocessing.get_context("spawn")
    process = spawn.Process(target=publish, args=(namespace, size, is_nav2), daemon=True)
    process.start()
    try:
        yield
    finally:
        process.terminate()
        process.join()
