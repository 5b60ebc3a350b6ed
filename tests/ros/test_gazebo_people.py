"""Scenarios in Gazebo among things that move, with a sweeping lidar and late commands."""

import math

import pytest
import test_gazebo
from sim import walkers
from sim.geometry import Pose
from sim.lidar import Lidar
from sim.robot import Hardware
from sim.walkers import Walker

hall, needs_gazebo = test_gazebo.hall, test_gazebo.needs_gazebo

HARDWARE = Hardware(latency=0.1, lidar=Lidar(period=100, sweeps=True))
# Brisk, so that the trips are short.
SETTINGS = ["robot.max_speed=1.2", "robot.max_accel=1.0", "robot.max_decel=1.0"]
ROBOT = {"hardware": HARDWARE, "settings": SETTINGS}


def assert_passed(simulation):
    figures = simulation.summary()
    print(figures)
    assert figures["arrived"] == figures["missions"], [trip.status for trip in simulation.trips]
    assert figures["contacts"] == 0
    assert 0.2 < figures["min_gap"] < 2, "too near, or they never met"


def test_a_crossing_walker(hall):
    simulation = hall(8, 11, start="1,4", **ROBOT)
    simulation.admit(Walker([(4.2, 0.6), (4.2, 10.4)], speed=1.0))
    simulation.drive(Pose(7, 4))
    assert_passed(simulation)


def test_a_walker_who_comes_head_on(hall):
    simulation = hall(15, 4, start="7,2", **ROBOT)
    simulation.admit(Walker([(14.4, 2), (0.6, 2)], speed=1.0))
    simulation.drive(Pose(13.5, 2))
    assert_passed(simulation)


def test_two_robots_in_an_aisle_keep_to_the_right(hall):
    simulation = hall(10, 2.8, start="1,1.4", second_start="9,1.4,180deg", **ROBOT)
    eastward, westward = simulation.drive_all([Pose(8, 1.4), Pose(2, 1.4, math.pi)])
    assert_passed(simulation)
    abreast = zip(eastward.samples, westward.samples, strict=True)
    east, west = next((a.truth, b.truth) for a, b in abreast if a.truth.x > b.truth.x)
    assert east.y < west.y


def test_a_deliberate_crash_into_a_walker_registers(hall):
    simulation = hall(5, 3, start="1,1.5")
    simulation.admit(walker := Walker([(3, 1.5), (0.5, 1.5)], speed=1.0))
    first = next(at for at in (simulation.tick((0.5, 0)) for _ in range(60)) if at.is_touching)
    assert walker.walked > 0.5
    assert first.truth.distance(walker.body().pose) == pytest.approx(
        test_gazebo.RADIUS + walkers.RADIUS, abs=0.03
    )
