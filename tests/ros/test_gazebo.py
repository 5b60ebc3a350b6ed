"""Scenarios in Gazebo, judged by its ground truth."""

import contextlib
import json
import math
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from harness import PATIENCE, REQUIRED, RESOLUTION, ROOT
from sim.geometry import Pose
from sim.lidar import Lidar
from sim.obstacles import Cone, Crate
from sim.robot import Hardware
from sim.simulation import Scene, simulate
from sim.walkers import Walker

RADIUS = 0.22


@pytest.fixture(autouse=True)
def needs_gazebo():
    if "CLEARWAY_STEPPER" not in os.environ:
        notice = "GAZEBO IS MISSING, so nothing was driven; see docs/simulation.md"
        if os.environ.get("CI"):
            pytest.fail(notice)
        warnings.warn(notice, stacklevel=1)
        pytest.skip(notice)


def save_map(file, size, boxes, shade=0, mode="trinary", resolution=RESOLUTION):
    """A white map of `size` metres, with each (left, bottom, right, top) shaded."""
    pixels = np.full([round(side / resolution) for side in size[::-1]], 255, np.uint8)
    for box in boxes:
        left, bottom, right, top = (round(side / resolution) for side in box)
        pixels[bottom:top, left:right] = shade
    file.with_suffix(".pgm").write_bytes(b"P5 %d %d 255\n" % pixels.shape[::-1] + pixels[::-1].tobytes())
    free, occupied = (0.0, 1.0) if mode == "scale" else (0.2, 0.65)
    place = f"image: {file.stem}.pgm\nresolution: {resolution}\norigin: [0, 0, 0]\n"
    file.write_text(f"{place}mode: {mode}\nnegate: 0\nfree_thresh: {free}\noccupied_thresh: {occupied}\n")
    return file


def save_hall(folder, width, height, boxes=(), **options):
    walls = [
        (0, 0, width, 0.1),
        (0, height - 0.1, width, height),
        (0, 0, 0.1, height),
        (width - 0.1, 0, width, height),
    ]
    return save_map(folder / "hall.yaml", (width, height), [*walls, *boxes], **options)


@pytest.fixture
def hall(tmp_path, namespace):
    """Starts a simulation in a walled hall."""
    with contextlib.ExitStack() as running:

        def start(width, height, boxes=(), *, start, resolution=RESOLUTION, **options):
            scene = Scene(save_hall(tmp_path, width, height, boxes, resolution=resolution), start, **options)
            return running.enter_context(simulate(scene, tmp_path, namespace))

        yield start
    for log in tmp_path.rglob("*.log"):
        print(log.read_text())


def assert_driven_well(simulation, clearance=RADIUS):
    figures = simulation.summary()
    print(json.dumps(figures))
    assert figures["arrived"] == figures["missions"] > 0, [trip.status for trip in simulation.trips]
    assert figures["contacts"] == 0 and figures["min_clearance"] > clearance
    assert figures["max_final_error"] <= 0.05 and figures["max_heading_error"] <= 0.1
    assert figures["max_overspeed"] <= 0.05
    assert simulation.unmapped or figures["max_time_ratio"] <= 1.25


def test_tight_corners_and_a_narrow_door(hall):
    door = 2 * REQUIRED + 0.15
    shelves = [(0, 1.1, 4, 1.7), (1, 2.7, 5, 3.3), (5, 0, 5.2, 3.6), (5, 3.6 + door, 5.2, 5)]
    simulation = hall(8, 5, shelves, start="0.6,0.6", resolution=0.01)
    trip = simulation.drive(Pose(7, 2, -math.pi / 2))
    assert_driven_well(simulation)
    in_door = [at for at in trip.samples if abs(at.truth.x - 5.1) < 0.4 and at.truth.y > 3.3]
    assert min(at.speed for at in in_door) > 0.2, "it dithers"


def test_a_u_shaped_trap(hall):
    simulation = hall(9, 7, [(3, 2, 6, 2.2), (3, 4.8, 6, 5), (5.8, 2, 6, 5)], start="4.8,3.5")
    simulation.drive(Pose(7.5, 3.5))
    assert_driven_well(simulation)


@pytest.mark.parametrize("planner_settings", [[], ["node.scan_topic=''"]], ids=["replanned", "swerved"])
def test_an_unmapped_cone_is_passed(hall, planner_settings):
    simulation = hall(12, 3.2, start="1,1.6", planner_settings=planner_settings)
    simulation.place(Cone(8, 1.6))
    trip = simulation.drive(Pose(11, 1.6))
    assert_driven_well(simulation)
    assert all(abs(at.y - 1.6) < 0.05 for at in trip.plans[0].waypoints), "the cone was not on the path"
    assert (len(trip.plans) == 1) == bool(planner_settings)


def test_an_aisle_blocked_in_mid_mission(hall):
    simulation = hall(11, 5, [(2, 2, 9, 3)], start="1,1")

    def block(at):
        if at.truth.x > 2.5 and not simulation.unmapped:
            simulation.place(Crate(7, 0.1, 7.5, 2))

    trip = simulation.drive(Pose(10, 1), block)
    assert_driven_well(simulation)
    assert max(at.y for at in trip.plans[0].waypoints) < 2 and max(at.truth.y for at in trip.samples) > 3


def test_a_slow_zone_and_then_docking(hall, tmp_path):
    # A cell of 80 leaves 20% of 1.5 m/s.
    mask = save_map(tmp_path / "slow.yaml", (11, 4), [(5, 0, 6.5, 4)], shade=51, mode="scale")
    simulation = hall(11, 4, start="1,1", settings=[f"map.speed_mask_file={mask}"])
    trip = simulation.drive(Pose(9.5, 3.4, math.pi / 2))
    assert_driven_well(simulation)
    assert 0.25 < max(at.speed for at in trip.samples if 5 < at.truth.x < 6.5) < 0.35
    assert max(at.speed for at in trip.samples) > 1.0
    assert all(at.truth.angle(trip.goal) < 0.1 for at in trip.samples if at.truth.distance(trip.goal) < 0.4)


def test_localisation_that_drifts_and_jumps(hall):
    simulation = hall(10, 4, [(3, 0, 3.2, 1.4), (3, 2.5, 3.2, 4), (6, 1.3, 6.5, 4)], start="1,2")

    def mislead(at):
        drift = Pose(0, min(0.05, 0.02 * at.time))
        simulation.robots[0].error = drift if at.truth.x < 5 else Pose(0.03, -0.04)

    trip = simulation.drive(Pose(9, 3, math.pi / 2), mislead)
    assert_driven_well(simulation)
    assert trip.samples[-1].truth.distance(trip.samples[-1].believed) == pytest.approx(0.05)


def test_the_agv_drives_an_aisle_and_reverses_out_of_a_dock(hall):
    aisle, dock = [(3.5, 0, 7.5, 1.4), (3.5, 2.6, 7.5, 6)], [(7.5, 4, 9, 6), (10.2, 4, 12, 6)]
    simulation = hall(12, 6, [*aisle, *dock], start="1.5,3.5", parameters=ROOT / "config/agv.yaml")
    inward = simulation.drive(Pose(9.6, 5.1, math.pi / 2))
    outward = simulation.drive(Pose(1.5, 2, math.pi))
    assert_driven_well(simulation, clearance=0.05)
    assert inward.clearance <= 0.2, "it is not measured from the body"
    in_dock = [at.truth for at in outward.samples if at.truth.y > 4]
    assert in_dock and all(at.angle(inward.goal) < 0.3 for at in in_dock)


def test_the_cart_turns_round_within_its_turning_radius(hall):
    simulation = hall(8, 3.2, start="2,1", parameters=ROOT / "config/cart.yaml")
    simulation.drive(Pose(3, 2.2, math.pi))
    assert_driven_well(simulation, clearance=0.05)
    commands = [(twist.linear.x, twist.angular.z) for twist in simulation.stack.commands]
    assert min(commands)[0] < -0.2 and all(1.2 * abs(turn) <= abs(speed) + 1e-9 for speed, turn in commands)


def test_a_concave_body_touches_with_its_own_shape_and_the_lidar_does_not_see_it(hall):
    fork = "[[1,0.5],[-0.3,0.5],[-0.3,-0.5],[1,-0.5],[1,-0.3],[0.3,-0.3],[0.3,0.3],[1,0.3]]"
    simulation = hall(6, 4, [(3, 1.9, 6, 2.1)], start="1.5,2", settings=[f"robot.footprint={fork}"])
    while not simulation.reading.scan:
        simulation.tick()
    assert min(simulation.reading.scan["ranges"]) > 1.3
    first = next(at for at in (simulation.tick((0.5, 0)) for _ in range(100)) if at.is_touching)
    assert first.truth.x == pytest.approx(2.7, abs=0.03)


def test_the_robot_stops_when_the_planner_is_killed(hall):
    simulation, killed = hall(16, 3, start="1,1.5"), []

    def kill(at):
        if at.speed > 1.4 and not killed:
            simulation.stack.signal("planner", signal.SIGKILL)
            killed.append(at)

    trip = simulation.drive(Pose(15, 1.5), kill)
    # At 1.5 m/s, follow.planner_timeout takes 1.5 m and braking 2.25 m.
    assert trip.samples[-1].truth.distance(killed[0].truth) < 4.0 and trip.contacts == 0
    assert max(simulation.tick().speed for _ in range(40)) < 0.005


@pytest.mark.parametrize("obstacle", [None, Cone(2, 1.5)], ids=["wall", "cone"])
def test_a_deliberate_crash_registers(hall, obstacle):
    simulation = hall(3, 3, start="1,1.5")
    if obstacle:
        simulation.place(obstacle)
    samples = [simulation.tick((0.5, 0)) for _ in range(100)]
    first = next(at for at in samples if at.is_touching)
    surface = obstacle.x - obstacle.radius if obstacle else 2.9
    assert first.truth.x == pytest.approx(surface - RADIUS, abs=0.03)


def test_each_lidar_sees_the_other_robot_and_a_walker_where_they_are(hall):
    simulation = hall(6, 6, start="1,1", second_start="3,1,180deg")
    simulation.admit(Walker([(1, 5), (1, 1)], speed=1.0))
    for _ in range(21):
        simulation.tick()
    first, second = (robot.reading.scan["ranges"] for robot in simulation.robots)
    assert (first[180], second[180]) == pytest.approx((2 - RADIUS, 2 - RADIUS), abs=0.05)
    assert first[270] == pytest.approx(4 - 21 * 0.05 - 0.25, abs=0.05)
    assert min(first + second) > 0.8, "a lidar sees its own robot"


def test_commands_are_late_the_pose_jitters_and_the_lidar_sweeps(hall):
    hardware = Hardware(latency=0.13, pose_jitter=0.02, lidar=Lidar(sweeps=True))
    simulation = hall(4, 4, start="2,2", hardware=hardware)
    samples = [simulation.tick((0, 1.5)) for _ in range(29)]
    # After half a second of accelerating at 2.5 rad/s², less the latency.
    assert samples[9].truth.yaw == pytest.approx(2.5 / 2 * (0.5 - 0.13) ** 2, abs=0.02)
    errors = {round(at.believed.distance(at.truth), 6) for at in samples}
    assert len(errors) == 4 and 0.01 < max(errors) < 0.1

    reading, beams = simulation.reading, np.arange(360)
    scan, times = reading.scan, [at.time for at in samples]
    assert reading.scan_age == pytest.approx(0.2 * 359 / 360)
    fired = times[-1] - reading.scan_age + beams * scan["time_increment"]
    yaws = np.interp(fired, times, np.unwrap([at.truth.yaw for at in samples]))

    def worst_miss(yaw):
        angles = yaw + scan["angle_min"] + beams * scan["angle_increment"]
        return np.abs(np.abs([np.cos(angles), np.sin(angles)]).max(axis=0) * scan["ranges"] - 1.9).max()

    assert worst_miss(yaws) < 0.06 and worst_miss(yaws[-1]) > 0.25


def start_command(tmp_path, *arguments):
    """As `./run sim` does, in a session by which its processes can be found."""
    hall = save_hall(tmp_path, 5, 4)
    command = [sys.executable, "-m", "sim", "--map", hall, "--image", tmp_path / "sim.png", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        command,
        cwd=ROOT / "scripts",
        env={**os.environ, "TMPDIR": str(tmp_path)},
        start_new_session=True,
        **pipes,
    )


def survivors(session):
    alive = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session, *_ = file.read_text().rpartition(")")[2].split()
            alive += [file.parent.name] * (int(its_session) == session and state != "Z")
    return alive


def test_the_command_ends_with_its_score_and_a_picture(tmp_path):
    process = start_command(tmp_path, "--missions", "1", "--start", "1,1")
    output, errors = process.communicate(timeout=10 * PATIENCE)
    assert process.returncode == 0, errors
    figures = json.loads(output)
    assert (figures["missions"], figures["arrived"], figures["contacts"]) == (1, 1, 0)
    assert figures["metres"] > 2.9 and figures["min_clearance"] > RADIUS
    assert (tmp_path / "sim.png").read_bytes().startswith(b"\x89PNG")
    assert not survivors(process.pid)


def test_the_command_drives_to_places_and_poses_with_a_second_robot(tmp_path):
    places = tmp_path / "places.yaml"
    places.write_text("version: 1\nplaces: [{name: home, x: 1, y: 1, yaw: 90deg}, {name: Tür, x: 1, y: 2}]")
    first = ["--places", places, "--start", "home", "--goal", "Tür"]
    process = start_command(tmp_path, *first, "--second-start", "4,3,-90deg", "--second-goal", "4,2,-90deg")
    output, errors = process.communicate(timeout=10 * PATIENCE)
    assert process.returncode == 0, errors
    figures = json.loads(output)
    assert (figures["missions"], figures["plans"]) == (2, 2) and figures["max_heading_error"] < 0.1
    assert figures["metres"] == pytest.approx(2, abs=0.1)
    assert not survivors(process.pid)


def test_a_killed_command_leaves_no_process(tmp_path):
    with start_command(tmp_path, "--missions", "50", "--start", "1,1") as process:
        first_line = process.stderr.readline()
        running = survivors(process.pid)
        process.kill()
    assert first_line.startswith("Mission 1") and len(running) == 4
    deadline = time.monotonic() + PATIENCE
    while survivors(process.pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--missions", "0"], "--missions"),
        (["--set", "robot.radios=1"], "robot.radius"),
        (["--start", "0.1,1"], "--start"),
        (["--goal", "9,1"], "--goal 9,1"),
        (["--goal", "dock"], "--places"),
        (["--latency", "100"], "--latency"),
        (["--second-goal", "1,1"], "--second-start"),
    ],
)
def test_the_command_names_bad_input(tmp_path, arguments, cause):
    process = start_command(tmp_path, *arguments)
    output, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, output) == (2, "") and cause in errors and "Traceback" not in errors
