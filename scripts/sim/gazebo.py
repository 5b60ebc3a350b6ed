"""Gazebo, advanced a few steps at a time through the program that gazebo.cc builds."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from typing import Any

from .geometry import Pose
from .processes import Child, child

STEPS_PER_TICK = 5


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


class Gazebo:
    def __init__(self, stepper: Child) -> None:
        assert stepper.process.stdin and stepper.process.stdout
        self.stepper, self.commands, self.answers = stepper, stepper.process.stdin, stepper.process.stdout

    def drive(self, linear: float, angular: float) -> Reading:
        self.send(f"drive {linear:.6f} {angular:.6f} {STEPS_PER_TICK}")
        if not (line := self.answers.readline()):
            raise self.stepper.death()
        fields = json.loads(line)
        return Reading(**fields | {name: Pose(*fields[name]) for name in ("truth", "odometry")})

    def spawn(self, sdf: str) -> None:
        self.send(f"spawn {sdf}")

    def send(self, command: str) -> None:
        try:
            print(command, file=self.commands, flush=True)
        except BrokenPipeError:
            raise self.stepper.death() from None


@contextmanager
def gazebo(world: Path, seed: int) -> Iterator[Gazebo]:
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
    command = [str(stepper), str(world), str(seed)]
    with child(command, world.with_name("gazebo.log"), stdin=PIPE, stdout=PIPE, env=environment) as running:
        yield Gazebo(running)
