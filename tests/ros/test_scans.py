"""What the planner makes of a tilted or failing lidar."""

import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from harness import pose, transform
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan


@pytest.fixture
def send(ready):
    ready.make_plan(pose(1, 1), pose(4, 1))
    publisher = ready.node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
    ready.connect(publisher.get_subscription_count)

    def keep_sending(ranges, frame="base_link", range_max=10.0):
        scan = LaserScan(angle_min=-1.0, angle_increment=0.01, range_max=range_max, ranges=ranges)
        scan.header.frame_id = frame
        ready.node.create_timer(0.1, lambda: publisher.publish(scan))

    return keep_sending


def test_the_floor_before_a_pitched_lidar_is_no_wall(ready, send):
    mount, pitch = transform("base_link", "laser", 0, 0), math.radians(10)
    place = mount.transforms[0].transform
    place.translation.z, place.rotation.y, place.rotation.w = 0.3, math.sin(pitch / 2), math.cos(pitch / 2)
    ready.tf_static.publish(mount)
    send((0.3 / math.sin(pitch) / np.cos(np.linspace(-1, 1, 201))).tolist(), "laser")
    ready.wait_for_health("scan", "scans are arriving")
    assert ready.go(4, 1).length < 3.05


@pytest.mark.parametrize(
    ("ahead", "range_max", "cause"),
    [
        (math.nan, 10.0, "scan.dropout_is_free"),
        (-math.inf, 10.0, "floor ahead"),
        (3.0, math.nan, "range_max"),
    ],
)
def test_diagnostics_name_a_lidar_that_cannot_see_ahead(ready, send, ahead, range_max, cause):
    send([math.inf] * 70 + [ahead] * 61 + [math.inf] * 70, range_max=range_max)
    assert ready.wait_for_health("scan", cause).level == DiagnosticStatus.WARN
