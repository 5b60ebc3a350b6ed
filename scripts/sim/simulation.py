"""Gazebo and the nodes in lockstep, so that a busy machine changes the wait and not the result."""

import itertools
import json
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import picture
from .gazebo import STEP, TICK, Command, Gazebo, Reading, gazebo
from .geometry import Body, Pose, Position
from .obstacles import Obstacle, Walls
from .processes import SimulationError, clearway
from .robot import Hardware, Mission, Robot
from .score import Sample, Trip, summary
from .stack import Stack
from .walkers import HEIGHT, Walker, random_walker
from .world import merge

DEFAULT_PARAMETERS = Path(__file__).parents[2] / "config/clearway.yaml"
# The simulated robot's wiring, whatever the real one's is.
WIRING = ["node.map_frame=map", "node.base_frame=base_link", "node.scan_topic=scan", "follow.stamped=false"]
WIRING += ["node.keepout_info_topic=''", "node.speed_info_topic=''"]
# A random goal is this many metres from the last, and has this many to spare around the robot.
GOAL_SPACING, GOAL_ROOM = 3.0, 0.1
# A random walker starts at least this many metres from each robot.
WALKER_GAP = 1.5
# Random goals and routes are tried this many times each.
TRIES = 1000


def ros_assignment(setting: str) -> str:
    name, _, value = setting.replace(":=", "=", 1).partition("=")
    # ROS would take a footprint for a list of lists, and refuse it.
    return f"{name}:='{value}'" if value.lstrip().startswith("[") else f"{name}:={value}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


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
    hardware: Hardware = Hardware()
    # X,Y[,YAW] of a second robot like the first; there is none if empty.
    second_start: str = ""

    def starts(self) -> dict[str, str]:
        """By the robots' names."""
        return {"first": self.start} | ({"second": self.second_start} if self.second_start else {})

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
    def __init__(self, scene: Scene, world: Gazebo, stacks: Sequence[Stack]) -> None:
        self.scene, self.world, self.stack = scene, world, stacks[0]
        self.stack.wait(lambda: self.stack.maps)
        self.walls = Walls(self.stack.maps[-1], self.stack.parameter("map.occupied_threshold"))
        self.unmapped: list[Obstacle] = []
        self.walkers: dict[str, Walker] = {}
        # For each mission, the trip of each robot.
        self.missions: list[list[Trip]] = []
        readings = world.drive([Command()] * len(stacks), TICK // STEP)
        self.robots = [
            Robot(stack, scene.hardware, reading, random.Random(f"{scene.seed} {name}"))
            for name, stack, reading in zip(scene.starts(), stacks, readings, strict=True)
        ]
        if any(a.body.gap(b.body) <= 0 for a, b in itertools.combinations(self.robots, 2)):
            raise SimulationError("the robots touch where they start; move --second-start")
        # The robots settle on their wheels, and the nodes learn the time.
        for _ in range(10):
            self.tick()

    @property
    def reading(self) -> Reading:
        return self.robots[0].reading

    @property
    def trips(self) -> list[Trip]:
        return [trip for mission in self.missions for trip in mission]

    def tick(self, command: tuple[float, float] | None = None) -> Sample:
        """Advances by 50 ms, and gives the first robot's sample. A command replaces its follower's."""
        return self.advance(Command(*command) if command else None)[0]

    def advance(self, override: Command | None = None) -> list[Sample]:
        for name, walker in self.walkers.items():
            walker.walk(TICK / 1000, [robot.body for robot in self.robots])
            self.world.move(name, *walker.body().pose[:2], HEIGHT / 2)
        schedules = [robot.commands(None if index else override) for index, robot in enumerate(self.robots)]
        for commands, steps in itertools.groupby(zip(*schedules, strict=True)):
            readings = self.world.drive(commands, len(list(steps)))
        bodies = [robot.shape.at(now.truth) for robot, now in zip(self.robots, readings, strict=True)]
        bodies += [walker.body() for walker in self.walkers.values()]
        return [
            robot.sense(readings[index], bodies[:index] + bodies[index + 1 :])
            for index, robot in enumerate(self.robots)
        ]

    def place(self, obstacle: Obstacle) -> None:
        self.world.spawn(obstacle.sdf(f"unmapped_{len(self.unmapped)}"))
        self.unmapped.append(obstacle)

    def admit(self, walker: Walker) -> None:
        name = f"walker_{len(self.walkers)}"
        self.world.spawn(walker.sdf(name))
        self.walkers[name] = walker

    def drive(self, goal: Pose, meanwhile: Callable[[Sample], object] = lambda _: None) -> Trip:
        """The mission of a robot that is alone."""
        return self.drive_all([goal], meanwhile)[0]

    def drive_all(
        self, goals: Sequence[Pose], meanwhile: Callable[[Sample], object] = lambda _: None
    ) -> list[Trip]:
        """Gives each robot its goal, and runs until all are done and stand. `meanwhile` follows each tick."""
        missions = [Mission(*each) for each in zip(self.robots, goals, self.advance(), strict=True)]
        while not all(mission.is_over() for mission in missions):
            samples = self.advance()
            for mission, sample in zip(missions, samples, strict=True):
                mission.record(sample)
            meanwhile(samples[0])
        for mission in missions:
            mission.trip.measure(mission.robot.shape, [self.walls, *self.unmapped])
        self.missions.append([mission.trip for mission in missions])
        return self.missions[-1]

    def random_goals(self, count: int, robot: Robot, taken: Sequence[Pose] = ()) -> list[Pose]:
        """A chain of reachable goals, which the seed decides. Each avoids that mission's goal in `taken`."""
        room = robot.shape.radius + self.stack.parameter("robot.safety_margin") + GOAL_ROOM
        numbers, chain = random.Random(self.scene.seed + self.robots.index(robot)), [robot.reading.truth]
        for _ in range(TRIES * count):
            goal = self.walls.free_place(numbers.random())._replace(yaw=numbers.uniform(-math.pi, math.pi))
            avoided = [chain[-1], *taken[len(chain) - 1 : len(chain)]]
            is_apt = (
                min(map(goal.distance, avoided)) >= GOAL_SPACING
                and self.walls.distance(goal.place(robot.shape.points)) >= room
            )
            if is_apt and robot.stack.can_reach(chain[-1], goal):
                chain.append(goal)
            if len(chain) > count:
                return chain[1:]
        raise SimulationError(f"the robot can reach no place {GOAL_SPACING:g} m away; try another --start")

    def random_walkers(self, count: int) -> list[Walker]:
        """People on the floor that the robot can reach, whom the scene's seed decides."""

        def may_start(place: Pose) -> bool:
            is_clear = all(robot.body.gap(Body.round(0).at(place)) >= WALKER_GAP for robot in self.robots)
            return is_clear and self.stack.can_reach(self.reading.truth, Position(place.x, place.y))

        numbers = random.Random(f"{self.scene.seed} walkers")
        tries = (random_walker(self.walls, numbers, may_start) for _ in range(TRIES * count))
        walkers = list(itertools.islice(filter(None, tries), count))
        if len(walkers) < count:
            raise SimulationError("the floor that the robot can reach has no room for --walkers")
        return walkers

    def summary(self) -> dict[str, Any]:
        return summary(self.trips, *map(self.stack.parameter, ("robot.max_decel", "follow.reaction_time")))

    def draw(self, image: Path) -> None:
        figures = self.summary()
        missions, contacts = (counted(figures[f"{noun}s"], noun) for noun in ("mission", "contact"))
        record = picture.record(
            f"Driven in Gazebo: {figures['arrived']} of {missions} arrived, {contacts}",
            [mission[0] for mission in self.missions],
            self.robots[0].shape,
            [obstacle.outline() for obstacle in self.unmapped],
        )
        file = self.stack.folder / "tracks.json"
        file.write_text(json.dumps(record))
        clearway("tracks", self.scene.map, file, "--image", image, *self.scene.options())


@contextmanager
def simulate(scene: Scene, folder: Path, namespace: str = "/") -> Iterator[Simulation]:
    """Starts Gazebo and each robot's nodes, with their files and logs in `folder`. Needs `rclpy.init`."""
    world, lidar, starts = folder / "world.sdf", scene.hardware.lidar, scene.starts()
    command: list[str | Path] = ["world", scene.map, "--mesh", folder / "walls.obj", *scene.options()]
    worlds = {name: clearway(*command, *[f"--start={at}"] * bool(at)) for name, at in starts.items()}
    world.write_text(merge(worlds, lidar))
    quoted = str(scene.map).replace("'", "''")
    with ExitStack() as running:
        physics = running.enter_context(gazebo(world, scene.seed, lidar.rendered().period, list(starts)))
        stacks = [running.enter_context(Stack(folder, namespace))]
        for name in list(starts)[1:]:
            (folder / name).mkdir()
            stacks.append(running.enter_context(Stack(folder / name, f"{namespace.rstrip('/')}/{name}")))
        for stack in stacks:
            stack.start("follower", scene.ros_arguments())
            stack.start("planner", scene.ros_arguments(f"map.file='{quoted}'", *scene.planner_settings))
        yield Simulation(scene, physics, stacks)
