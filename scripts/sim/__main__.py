"""Drives missions in Gazebo, draws them, and prints their score as a line of JSON."""

import argparse
import itertools
import json
import math
import os
import signal
import sys
import tempfile
from pathlib import Path

import loopback
import rclpy
from rclpy.signals import SignalHandlerOptions

from .lidar import Lidar
from .places import Places
from .processes import SimulationError
from .robot import Hardware
from .score import Trip
from .simulation import DEFAULT_PARAMETERS, Scene, simulate

ROOT = Path(__file__).parents[2]
RANDOM_MISSIONS = 3
# The least and the most of each number.
RANGES = {
    "missions": (1, 1000),
    "seed": (0, 2**32 - 1),
    "walkers": (0, 50),
    "latency": (0, 1),
    "pose_jitter": (0, 0.5),
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run sim", description=__doc__)
    add = parser.add_argument
    add(
        "--map",
        type=Path,
        default=ROOT / "maps/warehouse.yaml",
        metavar="MAP.yaml",
        help="default: the bundled map",
    )
    add("--places", type=Path, metavar="FILE.yaml", help="named places; without --goal, each is visited")
    add("--start", metavar="PLACE", help="X,Y[,YAW] as in --start=-1,2, or a name; default: the map's middle")
    add("--goal", action="append", default=[], metavar="PLACE", help="repeatable; default: random goals")
    add(
        "--missions", type=int, metavar="N", help=f"default: each goal once, or {RANDOM_MISSIONS} random ones"
    )
    add("--seed", type=int, default=1, metavar="S", help="decides all that is random; default: 1")
    add("--walkers", type=int, default=0, metavar="N", help="people who walk about; default: 0")
    add("--second-start", metavar="PLACE", help="adds a second robot there")
    add(
        "--second-goal",
        action="append",
        default=[],
        metavar="PLACE",
        help="repeatable; default: random goals",
    )
    add("--latency", type=float, default=0.0, metavar="SECONDS", help="from command to wheels; default: 0")
    add("--pose-jitter", type=float, default=0.0, metavar="METRES", help="of localisation; default: 0")
    add("--lidar-rate", type=int, default=5, choices=(5, 10, 20), help="scans a second; default: 5")
    add("--sweep", action="store_true", help="the lidar fires its beams one by one, as a spinning one does")
    add("--params", type=Path, default=DEFAULT_PARAMETERS, metavar="FILE", help="the robot's parameter file")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="one parameter; repeatable")
    add("--image", type=Path, default=ROOT / "target/sim.png", metavar="FILE", help="default: target/sim.png")
    given = parser.parse_args()
    for name, (least, most) in RANGES.items():
        if (value := getattr(given, name)) is not None and not least <= value <= most:
            parser.error(f"--{name.replace('_', '-')} must be from {least} to {most}")
    if given.second_goal and not given.second_start:
        parser.error("--second-goal needs --second-start")
    if given.image.suffix.lower() not in (".png", ".svg"):
        parser.error("--image must end in .png or .svg")
    return given


def describe(trip: Trip) -> str:
    goal, end = trip.goal, trip.samples[-1].believed
    planned = f" ({trip.plans[0].duration:.1f} s planned)" if trip.plans else ""
    gap = f", gap {trip.gap:.2f} m" if math.isfinite(trip.gap) else ""
    why = "" if trip.status.state == "arrived" else f": {trip.status.message or 'out of time'}"
    return (
        f"to ({goal.x:.2f}, {goal.y:.2f}): {trip.status.state} after {trip.seconds:.1f} s{planned}, "
        f"{end.distance(goal):.3f} m off, clearance {trip.clearance:.2f} m{gap}, contacts {trip.contacts}, "
        f"plans {len(trip.plans)}{why}"
    )


def run(given: argparse.Namespace, folder: Path) -> bool:
    hardware = Hardware(given.latency, given.pose_jitter, Lidar(1000 // given.lidar_rate, sweeps=given.sweep))
    scene = Scene(given.map, parameters=given.params, settings=given.set, seed=given.seed, hardware=hardware)
    places = Places(given.map, given.places, scene.options())
    if given.places:
        scene.settings = [*scene.settings, f"map.places_file={given.places.resolve()}"]
    scene.start, scene.second_start = (
        ",".join(map(str, places.locate(text, option))) if text else ""
        for option, text in (("--start", given.start), ("--second-start", given.second_start))
    )
    goals = [places.locate(text, "--goal") for text in given.goal or places.names()]
    second_goals = [places.locate(text, "--second-goal") for text in given.second_goal]
    count = given.missions or max(len(goals), len(second_goals)) or RANDOM_MISSIONS
    given.image.parent.mkdir(parents=True, exist_ok=True)
    with simulate(scene, folder) as simulation:
        chains = [list(itertools.islice(itertools.cycle(each), count)) for each in (goals, second_goals)]
        for index, robot in enumerate(simulation.robots):
            chains[index] = chains[index] or simulation.random_goals(count, robot, taken=chains[1 - index])
        for walker in simulation.random_walkers(given.walkers):
            simulation.admit(walker)
        for number, mission in enumerate(zip(*filter(None, chains), strict=True), 1):
            for whose, trip in zip(("", " of the second robot"), simulation.drive_all(mission), strict=False):
                print(f"Mission {number}{whose} {describe(trip)}", file=sys.stderr)
        try:
            simulation.draw(given.image)
            print(f"The picture is {given.image}", file=sys.stderr)
        finally:
            print(json.dumps(figures := simulation.summary()))
    return figures["arrived"] == figures["missions"] and not figures["contacts"]


def main() -> int:
    given = arguments()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    loopback.isolate()
    with tempfile.TemporaryDirectory(prefix="clearway-sim-") as folder:
        os.environ["ROS_LOG_DIR"] = folder
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        try:
            return 0 if run(given, Path(folder)) else 1
        except (SimulationError, OSError) as error:
            print(f"sim: {error}", file=sys.stderr)
            return 2
        finally:
            rclpy.shutdown()


sys.exit(main())
