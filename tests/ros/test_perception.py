"""What the planner makes of sweeps and clouds, and what it shows of them."""

import math

import numpy as np
import pytest
from harness import door_of, pose, transform, two_doors
from nav_msgs.msg import GridCells
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from visualization_msgs.msg import MarkerArray


class Watcher:
    """A planner with a sensor, and an RViz that listens to it."""

    def __init__(self, robot, kind, topic, *arguments):
        robot.start(*arguments)
        robot.give_room(two_doors())
        robot.make_plan(pose(1, 1), pose(4, 1))
        self.robot, self.layers, self.tracks = robot, [], []
        self.sensor = robot.node.create_publisher(kind, topic, qos_profile_sensor_data)
        robot.node.create_subscription(GridCells, "clearway/obstacles", self.layers.append, 10)
        robot.node.create_subscription(MarkerArray, "clearway/tracks", self.tracks.append, 10)
        robot.connect(self.sensor.get_subscription_count)

    def keep_sending(self, make):
        self.robot.node.create_timer(0.1, lambda: self.sensor.publish(make()))

    def marks(self):
        self.robot.wait(lambda: self.layers and self.layers[-1].cells)
        return np.array([(cell.x, cell.y) for cell in self.layers[-1].cells])


def cloud(points, kind="<f4", names="xyz"):
    """With a leading field that is of no use, as drivers have."""
    data = np.pad(points, ((0, 0), (1, 0))).astype(kind)
    size, datatype = data.itemsize, PointField.FLOAT32 if data.itemsize == 4 else PointField.FLOAT64
    fields = [
        PointField(name=name, offset=size * at, datatype=datatype, count=1)
        for at, name in enumerate(names, 1)
    ]
    message = PointCloud2(width=len(data), height=1, fields=fields, point_step=4 * size, data=data.tobytes())
    message.header.frame_id, message.is_bigendian = "base_link", kind[0] == ">"
    return message


@pytest.mark.parametrize("kind", ["<f4", ">f4", "<f8"])
def test_a_cloud_shows_a_shelf_but_not_the_floor_or_the_ceiling(robot, kind):
    watcher, across = (
        Watcher(robot, PointCloud2, "points", "-p", "node.cloud_topic:=points"),
        np.linspace(-0.7, 0.7, 80),
    )
    heights = {2.0: -0.3, 2.5: 3.0, 3.8: 0.9, math.nan: math.nan}
    watcher.keep_sending(lambda: cloud([(x, y, z) for x, z in heights.items() for y in across], kind))
    assert watcher.marks()[:, 0] == pytest.approx(4.8, abs=0.05)
    assert door_of(robot.go(9, 1)) == "far"


@pytest.mark.parametrize("shown_by", ["points", "base_footprint"])
def test_a_base_frame_on_the_axle_hides_no_low_box(robot, shown_by):
    watcher = Watcher(robot, PointCloud2, "points", "-p", "node.cloud_topic:=points")
    heights, across = {2.0: 0.04}, np.linspace(-0.3, 0.3, 40)
    if shown_by == "points":
        heights[1.0] = -0.1
    else:
        footprint = transform("base_link", "base_footprint", 0, 0)
        footprint.transforms[0].transform.translation.z = -0.1
        robot.tf_static.publish(footprint)
    mount = transform("base_link", "camera", 0, 0)
    mount.transforms[0].transform.translation.z = 0.4
    robot.tf_static.publish(mount)
    message = cloud([(x, y, z - 0.4) for x, z in heights.items() for y in across])
    message.header.frame_id = "camera"
    watcher.keep_sending(lambda: message)
    assert watcher.marks()[:, 0] == pytest.approx(3.0, abs=0.05)


def test_diagnostics_name_a_silent_sensor_beside_one_that_works(robot):
    scan = LaserScan(angle_min=-1.0, angle_increment=0.01, range_max=10.0, ranges=[math.inf] * 201)
    scan.header.frame_id = "base_link"
    Watcher(robot, LaserScan, "scan", "-p", "node.cloud_topic:=points").keep_sending(lambda: scan)
    robot.wait_for_health("scan", "no usable scan has arrived on points")


@pytest.mark.parametrize(
    ("names", "change", "cause"),
    [
        ("xyw", {}, "no field z"),
        ("xyz", {"width": 9}, "too few"),
        ("xyz", {"point_step": 8}, "beyond point_step"),
    ],
)
def test_diagnostics_name_what_is_wrong_with_a_cloud(robot, names, change, cause):
    message = cloud([(2, 0, 1)], names=names)
    for name, value in change.items():
        setattr(message, name, value)
    Watcher(robot, PointCloud2, "points", "-p", "node.cloud_topic:=points").keep_sending(lambda: message)
    assert "refused" in robot.wait_for_health("scan", cause).message


def test_a_sweep_from_a_turning_robot_is_deskewed(robot):
    watcher, clock = Watcher(robot, LaserScan, "scan"), robot.node.get_clock()

    def sweep():
        """In 0.2 s the robot turns by 0.4 rad, and its last beams meet a post 2 m along the x axis."""
        start = clock.now() - Duration(seconds=0.2)
        robot.tf.publish(transform("map", "laser", 1, 1, -0.4, start.to_msg()))
        robot.tf.publish(transform("map", "laser", 1, 1, 0, (start + Duration(seconds=0.2)).to_msg()))
        scan = LaserScan(angle_min=-1.0, angle_increment=0.01, time_increment=0.002, range_max=10.0)
        scan.header.stamp, scan.header.frame_id, scan.ranges = (
            start.to_msg(),
            "laser",
            [math.inf] * 99 + [2.0] * 2,
        )
        return scan

    robot.node.create_timer(0.3, lambda: watcher.sensor.publish(sweep()))
    assert np.abs(watcher.marks() - (3, 1)).max() < 0.08


def test_a_walker_is_shown_as_a_track_and_not_as_an_obstacle(robot):
    watcher, clock, bearings = (
        Watcher(robot, LaserScan, "scan"),
        robot.node.get_clock(),
        np.linspace(-0.5, 1.5, 201),
    )

    def sweep():
        now = clock.now()
        seen = complex(2.5, abs(now.nanoseconds / 1e9 % 8 - 4) * 0.8) / np.exp(1j * bearings)
        depth = 0.25**2 - seen.imag**2
        ranges = np.where(depth > 0, seen.real - np.sqrt(np.abs(depth)), np.inf)
        scan = LaserScan(angle_min=-0.5, angle_increment=0.01, range_max=10.0, ranges=ranges.tolist())
        scan.header.stamp, scan.header.frame_id = now.to_msg(), "base_link"
        return scan

    def is_shown():
        markers = {marker.ns: marker for marker in watcher.tracks[-1].markers} if watcher.tracks else {}
        if "tracks" not in markers or not watcher.layers or watcher.layers[-1].cells:
            return False
        tail, tip = markers["velocities"].points
        return abs(tail.x - 3.5) < 0.15 and abs(abs(tip.y - tail.y) - 0.8) < 0.15

    watcher.keep_sending(sweep)
    robot.wait(is_shown)
    assert len(watcher.tracks[-1].markers) == 3
