"""People, who keep their course and never step into a robot."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .geometry import Body, Pose
from .obstacles import Walls, cylinder, model

RADIUS, HEIGHT = 0.25, 1.7
SPEEDS = (0.6, 1.4)
# A walker waits rather than step nearer than this many metres to a robot. Its route keeps as far from walls.
ROOM = 0.1
# A random route has this many straight legs, each between these many metres long.
LEGS, LEG_LENGTHS = 6, (2.0, 12.0)
# How many legs are tried from one place.
TRIES = 100


@dataclass
class Walker:
    """Walks from the first corner of its route to the last, and back, for ever."""

    route: Sequence[tuple[float, float]]
    speed: float
    walked: float = 0.0

    def __post_init__(self) -> None:
        self.corners = np.array([*self.route, *self.route[-2::-1]], float)
        self.legs = np.diff(self.corners, axis=0)
        self.distances = np.cumsum([0, *np.linalg.norm(self.legs, axis=1)])

    def sdf(self, name: str) -> str:
        pose = self.body().pose
        return model(name, pose.x, pose.y, HEIGHT / 2, cylinder(RADIUS, HEIGHT))

    def body(self, ahead: float = 0.0) -> Body:
        along = (self.walked + ahead) % self.distances[-1]
        x, y = (float(np.interp(along, self.distances, axis)) for axis in self.corners.T)
        dx, dy = self.legs[np.searchsorted(self.distances, along, side="right") - 1]
        return Body.round(RADIUS).at(Pose(x, y, math.atan2(dy, dx)))

    def walk(self, seconds: float, robots: Sequence[Body]) -> None:
        step = self.speed * seconds
        here, there = self.body(), self.body(step)
        if all(there.gap(robot) >= min(here.gap(robot), ROOM) for robot in robots):
            self.walked += step


def random_walker(walls: Walls, numbers: random.Random, may_start: Callable[[Pose], bool]) -> Walker | None:
    """One try at a route over free floor."""
    start = here = walls.free_place(numbers.random())
    route = [(here.x, here.y)]
    for _ in range(LEGS):
        for _ in range(TRIES):
            here, length = here._replace(yaw=numbers.uniform(0, math.tau)), numbers.uniform(*LEG_LENGTHS)
            if walls.is_free_ahead(here, length, RADIUS + ROOM):
                break
        else:
            return None
        here = here.then(Pose(length, 0))
        route.append((here.x, here.y))
    return Walker(route, numbers.uniform(*SPEEDS)) if may_start(start) else None
