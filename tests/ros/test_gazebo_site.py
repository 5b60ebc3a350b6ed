"""Scenarios in Gazebo on a site with docks and rules."""

import math

import test_gazebo
from harness import ROOT
from sim.geometry import Pose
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
        f"- {{name: {name}, x: {at.x}, y: {at.y}, yaw: {at.yaw}, approach: {{length: 0.8, direction: {way}}}}}"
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
