"""Gazebo, advanced a few steps at a time through the program that gazebo.cc builds."""

import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from typing import Any, NamedTuple

from .geometry import Pose
from .processes import Child, child

# Milliseconds for each step of the physics, and between the times that the nodes are told.
STEP, TICK = 10, 50


class Command(NamedTuple):
    linear: float = 0.0
    angular: float = 0.0


@dataclass
class Reading:
    milliseconds: int
    truth: Pose
    # By the wheels.
    odometry: Pose
    velocity: tuple[float, float]
    # The fields of a LaserScan, on the ticks that have one.
    scan: dict[str, Any] | None = None
    # How many steps of the physics so far have had the body touching something.
    touches: int = 0
    # Seconds since the scan's first beam.
    scan_age: float = 0.0


class Gazebo:
    def __init__(self, stepper: Child) -> None:
        assert stepper.process.stdin and stepper.process.stdout
        self.stepper, self.commands, self.answers = stepper, stepper.process.stdin, stepper.process.stdout

    def drive(self, commands: Sequence[Command], steps: int) -> list[Reading]:
        """Takes a command for each robot, and gives a reading for each."""
        self.send(f"drive {steps} " + " ".join(f"{linear:.6f} {angular:.6f}" for linear, angular in commands))
        return [self.read() for _ in commands]

    def read(self) -> Reading:
        if not (line := self.answers.readline()):
            raise self.stepper.death()
        fields = json.loads(line)
        return Reading(**fields | {name: Pose(*fields[name]) for name in ("truth", "odometry")})

    def spawn(self, sdf: str) -> None:
        self.send(f"spawn {sdf}")

    def move(self, model: str, x: float, y: float, z: float) -> None:
        self.send(f"move {model} {x:.6f} {y:.6f} {z:.6f}")

    def send(self, command: str) -> None:
        try:
            print(command, file=self.commands, flush=True)
        except BrokenPipeError:
            raise self.stepper.death() from None


@contextmanager
def gazebo(world: Path, seed: int, frame_period: int, robots: Sequence[str]) -> Iterator[Gazebo]:
    prefix, stepper = Path(os.environ["CLEARWAY_GAZEBO"]), Path(os.environ["CLEARWAY_STEPPER"])
    # Nothing is inherited: ROS's libraries would shadow Gazebo's, and its settings could name other hosts.
    environment = {
        "PATH": os.defpath,
        "PYTHONHOME": str(prefix),
        "HOME": str(world.parent),
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": secrets.token_hex(8),
        "OGRE2_RESOURCE_PATH": str(prefix / "lib/OGRE-Next"),
        "MESA_SHADER_CACHE_DIR": str(stepper.parent / "shaders"),
        # The lidar's pictures are too small to gain from threads.
        "LP_NUM_THREADS": "0",
    }
    command = [str(stepper), str(world), str(seed), str(frame_period), *robots]
    with child(command, world.with_name("gazebo.log"), stdin=PIPE, stdout=PIPE, env=environment) as running:
        try:
            yield Gazebo(running)
        finally:
            # Gazebo catches a polite signal, and would go on waiting for its input.
            running.process.kill()
