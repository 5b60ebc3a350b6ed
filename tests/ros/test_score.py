"""The simulation's scoring must see what it is there to see."""

import math

import numpy as np
import pytest
from clearway.msg import Waypoint, WaypointPath
from harness import grid, room, turn
from sim.geometry import Pose, outline
from sim.obstacles import Walls
from sim.score import Sample, Trip


def straight(limit):
    return WaypointPath(
        waypoints=[Waypoint(x=x, distance=x, speed_limit=limit(x)) for x in np.arange(0, 9, 0.05)]
    )


def overspeeds(plan, speed):
    """The worst of a two-second drive along the x axis, in all and avoidable."""
    trip, x = Trip(Pose(9, 0)), 0.0
    for time in np.arange(0, 2, 0.05):
        x += 0.05 * speed(time)
        trip.samples.append(Sample(time, Pose(x, 0), Pose(x, 0), speed(time), False, plan))
    return np.max(list(trip.overspeeds(decel=0.5, reaction=0.2)), axis=0)


def test_speeding_through_a_slow_stretch_counts_in_full():
    plan = straight(lambda x: 0.1 if 0.6 < x < 0.7 else 1.0)
    assert overspeeds(plan, lambda _: 0.4) == pytest.approx((0.3, 0.3))


def test_a_limit_that_falls_at_once_is_forgiven_only_while_the_robot_brakes():
    plan = straight(lambda _: 0.5)
    assert overspeeds(plan, lambda time: 1 - 0.5 * time) == pytest.approx((0.475, -0.025))
    assert overspeeds(plan, lambda _: 1.0) == pytest.approx((0.5, 0.5))


def test_clearance_is_to_the_squares_of_a_turned_map():
    message = grid(room())
    turn(message.info.origin.orientation, math.pi / 2)
    track = np.linspace((-1, 1), (-1, 4.6), 200)
    assert Walls(message, 65).distance(track) == pytest.approx(0.4)


def test_a_body_is_measured_from_its_corners_and_its_sides():
    walls, body = Walls(grid(room()), 65), outline([[0.6, 0.4], [-0.6, 0.4], [-0.6, -0.4], [0.6, -0.4]])
    assert walls.distance(Pose(4, 2, math.atan2(0.4, 0.6)).place(body)) == pytest.approx(
        1 - math.hypot(0.6, 0.4)
    )
    assert walls.distance(Pose(5.05, 4.5).place(body)) == pytest.approx(0.1)
