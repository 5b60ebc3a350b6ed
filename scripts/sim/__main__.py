"""Drives seeded missions in Gazebo, draws them, and prints their score as a line of JSON."""

import argparse
import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import loopback
import rclpy
from rclpy.signals import SignalHandlerOptions

from .processes import SimulationError
from .score import Trip
from .simulation import DEFAULT_PARAMETERS, Scene, simulate

ROOT = Path(__file__).parents[2]
MOST_MISSIONS = 1000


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
    add("--missions", type=int, default=3, metavar="N", help="how many goals to drive to; default: 3")
    add(
        "--seed", type=int, default=1, metavar="S", help="decides the goals and the lidar's noise; default: 1"
    )
    add("--start", default="", metavar="X,Y[,YAW]", help="as --start=-1,2; default: the middle of the map")
    add("--params", type=Path, default=DEFAULT_PARAMETERS, metavar="FILE", help="the robot's parameter file")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="one parameter; repeatable")
    add("--image", type=Path, default=ROOT / "target/sim.png", metavar="FILE", help="default: target/sim.png")
    given = parser.parse_args()
    if not 1 <= given.missions <= MOST_MISSIONS:
        parser.error(f"--missions must be from 1 to {MOST_MISSIONS}")
    if not 0 <= given.seed < 2**32:
        parser.error(f"--seed must be from 0 to {2**32 - 1}")
    if given.image.suffix.lower() not in (".png", ".svg"):
        parser.error("--image must end in .png or .svg")
    return given


def describe(trip: Trip) -> str:
    goal, end = trip.goal, trip.samples[-1].believed
    planned = f" ({trip.plans[0].duration:.1f} s planned)" if trip.plans else ""
    why = "" if trip.status.state == "arrived" else f": {trip.status.message or 'out of time'}"
    return (
        f"to ({goal.x:.2f}, {goal.y:.2f}): {trip.status.state} after {trip.seconds:.1f} s{planned}, "
        f"{end.distance(goal):.3f} m off, clearance {trip.clearance:.2f} m, contacts {trip.contacts}, "
        f"plans {len(trip.plans)}{why}"
    )


def run(given: argparse.Namespace, folder: Path) -> bool:
    scene = Scene(given.map, given.start, given.params, given.set, seed=given.seed)
    given.image.parent.mkdir(parents=True, exist_ok=True)
    with simulate(scene, folder) as simulation:
        for number, goal in enumerate(simulation.random_goals(given.missions), 1):
            print(f"Mission {number} {describe(simulation.drive(goal))}", file=sys.stderr)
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
