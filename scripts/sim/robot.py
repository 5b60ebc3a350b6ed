"""One robot: its nodes, and the flaws that lie between them and Gazebo's truth."""

import json
import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from clearway.msg import GoalStatus

from .gazebo import STEP, TICK, Command, Reading
from .geometry import Body, Pose
from .lidar import Lidar, Sweep
from .score import Sample, Trip
from .stack import Stack

# A mission is cut short after this many seconds, plus this many times its first plan's duration.
TIME_LIMIT, TIME_LIMIT_FACTOR = 60.0, 3.0
# The robot stands when it is slower than this, in m/s and rad/s.
STANDING = 0.002
# Localisation jumps to a new error after this many milliseconds, with this many radians to the metre.
JITTER_PERIOD, JITTER_TURN = 500, 1 / 3


@dataclass(frozen=True)
class Hardware:
    # Seconds from a command to the wheels.
    latency: float = 0.0
    # The standard deviation of localisation along each axis, in metres.
    pose_jitter: float = 0.0
    lidar: Lidar = Lidar()


class Robot:
    def __init__(self, stack: Stack, hardware: Hardware, reading: Reading, numbers: random.Random) -> None:
        self.stack, self.hardware, self.reading, self.numbers = stack, hardware, reading, numbers
        footprint = stack.parameter("robot.footprint")
        self.shape = (
            Body.polygon(json.loads(footprint)) if footprint else Body.round(stack.parameter("robot.radius"))
        )
        self.sweep = Sweep(hardware.lidar) if hardware.lidar.sweeps else None
        # A command for each step of the physics.
        self.under_way = deque([Command()] * round(1000 * hardware.latency / STEP))
        # What localisation adds to the true pose.
        self.error = Pose(0, 0)

    @property
    def body(self) -> Body:
        return self.shape.at(self.reading.truth)

    def commands(self, override: Command | None) -> list[Command]:
        """What reaches the wheels in each step of the next tick. They keep their last command."""
        sent = [Command(twist.linear.x, twist.angular.z) for twist in self.stack.commands[-1:]] or [Command()]
        self.under_way += [override or sent[0]] * (TICK // STEP)
        return [self.under_way.popleft() for _ in range(TICK // STEP)]

    def sense(self, now: Reading, others: Sequence[Body]) -> Sample:
        """Gives the nodes the end of a tick."""
        before, plan = self.reading, self.stack.plans[-1] if self.stack.plans else None
        self.reading = self.sweep.sense(now) if self.sweep else now
        if (jitter := self.hardware.pose_jitter) and now.milliseconds % JITTER_PERIOD == 0:
            self.error = Pose(*(self.numbers.gauss(0, jitter * scale) for scale in (1, 1, JITTER_TURN)))
        believed = Pose(*(true + error for true, error in zip(now.truth, self.error, strict=True)))
        self.stack.tick(self.reading, believed)
        speed = 1000 * now.truth.distance(before.truth) / TICK
        is_touching = now.touches > before.touches
        return Sample(now.milliseconds / 1000, now.truth, believed, speed, is_touching, plan, others)


class Mission:
    """Sends a robot a goal, and records its trip."""

    def __init__(self, robot: Robot, goal: Pose, first: Sample) -> None:
        self.robot, self.trip, stack = robot, Trip(goal, [first._replace(plan=None)]), robot.stack
        goal_id = stack.send_goal(goal)
        stack.wait(lambda: stack.plans and stack.plans[-1].goal_id == goal_id)
        self.trip.status = stack.statuses[-1]
        self.first_duration: float | None = None

    def is_open(self) -> bool:
        is_wanted = self.trip.status.state in (GoalStatus.ACTIVE, GoalStatus.BLOCKED)
        return is_wanted and "planner" in self.robot.stack.running

    def is_over(self) -> bool:
        stands = max(map(abs, self.robot.reading.velocity)) < STANDING
        planned = self.first_duration or 0.0
        return self.elapsed() >= TIME_LIMIT + TIME_LIMIT_FACTOR * planned or (stands and not self.is_open())

    def elapsed(self) -> float:
        return self.trip.samples[-1].time - self.trip.samples[0].time

    def record(self, sample: Sample) -> None:
        self.trip.samples.append(sample)
        if self.is_open():
            self.trip.seconds = self.elapsed()
        if self.first_duration is None and sample.plan and sample.plan.waypoints:
            self.first_duration = sample.plan.duration
        self.trip.status = self.robot.stack.statuses[-1]
