"""Scenarios in Gazebo on a site with docks and rules."""

import math

import test_gazebo
from harness import ROOT
from sim.geometry import Pose, Position
from sim.robot import Hardware

hall, needs_gazebo = test_gazebo.hall, test_gazebo.needs_gazebo

# Each is 15 cm from a wall.
DOCKS = {
    "nose-in": (Pose(5, 0.85, -math.pi / 2), "forwards"),
    "tail-in": (Pose(7.15, 3, math.pi), "backwards"),
    "side-on": (Pose(3.5, 5.35, math.pi), "forwards"),
}


def test_the_agv_tours_three_docks_with_a_jittery_pose(hall, tmp_path):
    lines = [
        f"- {{name: {name}, x: {at.x}, y: {at.y}, yaw: {at.yaw},"
        f" approach: {{length: 0.8, direction: {way}}}}}"
        for name, (at, way) in DOCKS.items()
    ]
    (places := tmp_path / "places.yaml").write_text("\n".join(["version: 2", "places:", *lines]))
    simulation = hall(
        8,
        6,
        start="2,2",
        parameters=ROOT / "config/agv.yaml",
        settings=[f"map.places_file={places}"],
        hardware=Hardware(pose_jitter=0.02),
    )
    for dock, _ in DOCKS.values():
        trip = simulation.drive(dock)
        assert (trip.status.state, trip.contacts) == ("arrived", 0), trip.status
        assert trip.samples[-1].truth.distance(dock) < 0.12 and len(trip.plans) <= 6


def test_two_robots_that_keep_right_pass_without_stopping(hall):
    settings = ["path.keep_side=right", "robot.max_speed=1.0"]
    simulation = hall(12, 3.4, start="1,1.7", second_start="11,1.7,180deg", settings=settings)
    for trip in simulation.drive_all([Position(10, 1.7), Position(2, 1.7)]):
        assert (trip.status.state, trip.contacts, len(trip.plans)) == ("arrived", 0, 1)
        assert trip.seconds < 1.2 * trip.plans[0].duration and trip.gap > 0.4
