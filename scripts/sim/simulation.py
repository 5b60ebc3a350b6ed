"""Gazebo and the nodes in lockstep, so that a busy machine changes the wait and not the result."""

import json
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from clearway.msg import GoalStatus

from .gazebo import Gazebo, gazebo
from .geometry import Pose, outline
from .obstacles import Cone, Crate, Walls
from .processes import SimulationError, clearway
from .score import Sample, Trip, summary
from .stack import Stack

DEFAULT_PARAMETERS = Path(__file__).parents[2] / "config/clearway.yaml"
# The simulated robot's wiring, whatever the real one's is.
WIRING = ["node.map_frame=map", "node.base_frame=base_link", "node.scan_topic=scan", "follow.stamped=false"]
WIRING += ["node.keepout_info_topic=''", "node.speed_info_topic=''"]
# A mission is cut short after this many seconds, plus this many times its first plan's duration.
TIME_LIMIT = (60.0, 3.0)
# The robot stands when it is slower than this, in m/s and rad/s.
STANDING = 0.002
# A random goal is this many metres from the last, and has this many to spare around the robot.
GOAL_SPACING, GOAL_ROOM = 3.0, 0.1


def ros_assignment(setting: str) -> str:
    name, _, value = setting.replace(":=", "=", 1).partition("=")
    # ROS would take a footprint for a list of lists, and refuse it.
    return f"{name}:='{value}'" if value.lstrip().startswith("[") else f"{name}:={value}"


@dataclass
class Scene:
    map: Path
    # X,Y[,YAW]; the middle of the map if empty.
    start: str = ""
    parameters: Path = DEFAULT_PARAMETERS
    # NAME=VALUE for both nodes.
    settings: Sequence[str] = ()
    # For the planner alone.
    planner_settings: Sequence[str] = ()
    seed: int = 1

    def options(self) -> list[str]:
        return [f"--params={self.parameters}", *(f"--set={setting}" for setting in self.settings)]

    def ros_arguments(self, *more: str) -> list[str]:
        assignments = map(ros_assignment, (*self.settings, *WIRING, *more))
        return [
            "--params-file",
            str(self.parameters),
            *(word for text in assignments for word in ("-p", text)),
        ]


class Simulation:
    def __init__(self, scene: Scene, world: Gazebo, stack: Stack) -> None:
        self.scene, self.world, self.stack = scene, world, stack
        stack.wait(lambda: stack.maps)
        self.walls = Walls(stack.maps[-1], stack.parameter("map.occupied_threshold"))
        footprint = stack.parameter("robot.footprint")
        # Clearance counts from these points, which lie `radius` inside the body.
        self.body = outline(json.loads(footprint)) if footprint else np.zeros((1, 2))
        self.radius = 0.0 if footprint else stack.parameter("robot.radius")
        self.unmapped: list[Cone | Crate] = []
        self.trips: list[Trip] = []
        # What localisation adds to the true position.
        self.error = (0.0, 0.0)
        self.reading = world.drive(0, 0)
        # The robot settles on its wheels, and the nodes learn the time.
        for _ in range(10):
            self.tick()

    def tick(self, command: tuple[float, float] | None = None) -> Sample:
        """Advances by 50 ms. Like a real base without a watchdog, the wheels keep their last command."""
        before, stack = self.reading, self.stack
        last = next(((twist.linear.x, twist.angular.z) for twist in stack.commands[-1:]), (0.0, 0.0))
        plan = stack.plans[-1] if stack.plans else None
        self.reading = now = self.world.drive(*(command or last))
        believed = Pose(now.truth.x + self.error[0], now.truth.y + self.error[1], now.truth.yaw)
        stack.tick(now, believed)
        speed = 1000 * now.truth.distance(before.truth) / (now.milliseconds - before.milliseconds)
        return Sample(now.milliseconds / 1000, now.truth, believed, speed, now.touches > before.touches, plan)

    def place(self, obstacle: Cone | Crate) -> None:
        self.world.spawn(obstacle.sdf())
        self.unmapped.append(obstacle)

    def drive(self, goal: Pose, meanwhile: Callable[[Sample], object] = lambda _: None) -> Trip:
        """Runs a mission until it is over and the robot stands. `meanwhile` is called after each tick."""
        trip, stack = Trip(goal, [self.tick()._replace(plan=None)]), self.stack
        goal_id, began = stack.send_goal(goal), trip.samples[0].time
        stack.wait(lambda: stack.plans and stack.plans[-1].goal_id == goal_id)
        time_limit = TIME_LIMIT[0] + TIME_LIMIT[1] * stack.plans[-1].duration
        while trip.samples[-1].time - began < time_limit:
            trip.status = stack.statuses[-1]
            is_open = (
                trip.status.state in (GoalStatus.ACTIVE, GoalStatus.BLOCKED) and "planner" in stack.running
            )
            if not is_open and max(map(abs, self.reading.velocity)) < STANDING:
                break
            trip.samples.append(self.tick())
            if is_open:
                trip.seconds = trip.samples[-1].time - began
            meanwhile(trip.samples[-1])
        track = np.concatenate([at.truth.place(self.body) for at in trip.samples])
        trip.clearance = min(obstacle.distance(track) for obstacle in (self.walls, *self.unmapped))
        self.trips.append(trip)
        return trip

    def random_goals(self, count: int) -> list[Pose]:
        """A chain of reachable goals from where the robot is, which the scene's seed decides."""
        room = self.radius + self.stack.parameter("robot.safety_margin") + GOAL_ROOM
        numbers, chain = random.Random(self.scene.seed), [self.reading.truth]
        for _ in range(1000 * count):
            goal = self.walls.free_place(numbers.random())._replace(yaw=numbers.uniform(-math.pi, math.pi))
            is_apt = (
                goal.distance(chain[-1]) >= GOAL_SPACING
                and self.walls.distance(goal.place(self.body)) >= room
            )
            if is_apt and self.stack.can_reach(chain[-1], goal):
                chain.append(goal)
            if len(chain) > count:
                return chain[1:]
        raise SimulationError(f"the robot can reach no place {GOAL_SPACING:g} m away; try another --start")

    def summary(self) -> dict[str, Any]:
        return summary(self.trips, *map(self.stack.parameter, ("robot.max_decel", "follow.reaction_time")))

    def draw(self, image: Path) -> None:
        missions = [
            {
                "planned": [(at.x, at.y) for plan in trip.plans[:1] for at in plan.waypoints],
                "driven": [(at.truth.x, at.truth.y, at.speed) for at in trip.samples],
            }
            for trip in self.trips
        ]
        figures = self.summary()
        title = "Driven in Gazebo: {arrived} of {missions} missions arrived, {contacts} contacts".format(
            **figures
        )
        unmapped = [obstacle.outline() for obstacle in self.unmapped]
        record = self.stack.folder / "tracks.json"
        record.write_text(
            json.dumps({"format_version": 1, "title": title, "missions": missions, "unmapped": unmapped})
        )
        clearway("tracks", self.scene.map, record, "--image", image, *self.scene.options())


@contextmanager
def simulate(scene: Scene, folder: Path, namespace: str = "/") -> Iterator[Simulation]:
    """Starts Gazebo and both nodes, with their files and logs in `folder`. Needs `rclpy.init`."""
    world = folder / "world.sdf"
    start = [f"--start={scene.start}"] if scene.start else []
    sdf = clearway("world", scene.map, "--mesh", folder / "walls.obj", *start, *scene.options())
    # Only a window needs the scene to be broadcast, which takes a fifth of Gazebo's time.
    world.write_text("\n".join(line for line in sdf.splitlines() if "::SceneBroadcaster" not in line))
    with gazebo(world, scene.seed) as physics, Stack(folder, namespace) as stack:
        stack.start("follower", scene.ros_arguments())
        quoted = str(scene.map).replace("'", "''")
        stack.start("planner", scene.ros_arguments(f"map.file='{quoted}'", *scene.planner_settings))
        yield Simulation(scene, physics, stack)
