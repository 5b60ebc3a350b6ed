"""The simulation's scoring must see what it is there to see."""

import math
import random
from pathlib import Path

import numpy as np
import pytest
from clearway.msg import Waypoint, WaypointPath
from harness import grid, room, turn
from sim.gazebo import Reading
from sim.geometry import Body, Pose, outline
from sim.lidar import Lidar, Sweep
from sim.obstacles import Walls
from sim.places import Places
from sim.processes import SimulationError
from sim.score import Sample, Trip, limits_along, summary
from sim.walkers import Walker, random_walker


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


def test_a_plan_that_doubles_back_is_scored_on_the_leg_that_is_driven():
    out, back = np.arange(0, 2, 0.05), np.arange(2, -2, -0.05)
    waypoints = [Waypoint(x=x, distance=x, speed_limit=0.5) for x in out]
    waypoints += [Waypoint(x=x, y=0.002, distance=4 - x, speed_limit=1.0) for x in back]
    track = [np.array([x, 0.0]) for x in (*out, *back)]
    limits = list(limits_along(WaypointPath(waypoints=waypoints), track, [False] * len(track)))
    assert set(limits[:38]) == {0.5} and set(limits[44:]) == {1.0}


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


def test_the_gap_is_between_bodies_and_counts_only_while_moving():
    trip, person = Trip(Pose(9, 0)), Body.round(0.25)
    for speed, y in [(1.0, 2.0), (1.0, 1.0), (0.0, 0.7)]:
        trip.samples.append(
            Sample(0, Pose(2, 1), Pose(2, 1), speed, False, None, [person.at(Pose(2, 1 + y))])
        )
    trip.measure(
        Body.polygon([[0.6, 0.4], [-0.6, 0.4], [-0.6, -0.4], [0.6, -0.4]]), [Walls(grid(room()), 65)]
    )
    assert trip.gap == pytest.approx(0.35, abs=1e-3)


def test_a_walker_waits_for_a_robot_and_then_goes_on_and_back():
    walker, robot = Walker([(0, 0), (4, 0)], speed=1.0), Body.round(0.3).at(Pose(2, 0))
    for _ in range(100):
        walker.walk(0.05, [robot])
    waited_at = walker.body()
    assert 0.1 <= waited_at.gap(robot) <= 0.15
    walker.walk(4, [])
    assert walker.body().pose == pytest.approx((4 - waited_at.pose.x, 0, math.pi))


def test_random_walkers_keep_to_the_floor_of_a_turned_map():
    message = grid(room())
    turn(message.info.origin.orientation, 0.5)
    walls, numbers = Walls(message, 65), random.Random(1)
    walkers = list(filter(None, (random_walker(walls, numbers, lambda _: True) for _ in range(10))))
    assert len(walkers) >= 3
    for walker in walkers:
        track = np.array([walker.body(ahead).pose[:2] for ahead in np.arange(0, walker.distances[-1], 0.1)])
        assert walls.distance(track) > 0.33 and 0.6 <= walker.speed <= 1.4


@pytest.mark.parametrize("lidar", [Lidar(sweeps=True), Lidar(50, 720, 1.5 * math.pi, True)])
def test_a_sweep_fires_each_beam_from_where_the_robot_then_is(lidar):
    def pose(time):
        return Pose(1.5 * time, 0.3 * time, 3 + time)

    def ranges(eye, bearings):
        """In a corridor 1.2 m wide."""
        sines = np.sin(eye.yaw + bearings)
        exact = (0.6 * np.sign(sines) - eye.y) / sines
        return np.where(exact < 8, exact, math.inf)

    sweep, rendered = Sweep(lidar), lidar.rendered()
    for milliseconds in range(0, 201, 50):
        at, bearings = pose(milliseconds / 1000), rendered.bearings()
        frame = {"angle_min": bearings[0], "angle_increment": rendered.increment, "range_min": 0.05}
        frame |= {"range_max": 8, "ranges": ranges(at, bearings)}
        reading = sweep.sense(Reading(milliseconds, at, at, (0, 0), frame))
    fired = 0.2 - reading.scan_age + np.arange(lidar.beams) * reading.scan["time_increment"]
    expected = ranges(pose(fired), lidar.bearings())
    assert fired[-1] == pytest.approx(0.2)
    assert np.array(reading.scan["ranges"])[expected < 6] == pytest.approx(expected[expected < 6], abs=1e-3)
    assert np.isinf(np.array(reading.scan["ranges"])[np.isinf(expected)]).mean() > 0.8


def test_there_is_no_time_ratio_when_nothing_arrives():
    trip = Trip(Pose(9, 0), [Sample(0, Pose(0, 0), Pose(0, 0), 0, False, None)])
    assert summary([trip], decel=0.5, reaction=0.2)["max_time_ratio"] is None


@pytest.mark.parametrize(
    ("goal", "options", "message"),
    [
        ("100,100", [], r"^--goal 100,100: the place .* is outside the map"),
        ("11,2,90", [], r"^--goal 11,2,90: .*write 90deg$"),
        ("11,2", ["--set=robot.radius=-1"], r"^(?!--goal).*robot\.radius"),
    ],
)
def test_a_refusal_blames_what_is_at_fault(goal, options, message):
    places = Places(Path(__file__).parents[2] / "maps/warehouse.yaml", None, options)
    with pytest.raises(SimulationError, match=message) as refusal:
        places.locate(goal, "--goal")
    assert "start" not in str(refusal.value)
