"""What the robot can hit: the map's walls, and things that the map lacks."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from nav_msgs.msg import OccupancyGrid

from .geometry import Pose


def model(name: str, x: float, y: float, z: float, shape: str) -> str:
    geometry = f"<geometry>{shape}</geometry>"
    return (
        f'<sdf version="1.11"><model name="{name}"><static>true</static>'
        f'<pose>{x} {y} {z} 0 0 0</pose><link name="body"><collision name="body">{geometry}</collision>'
        f'<visual name="body">{geometry}</visual></link></model></sdf>'
    )


def cylinder(radius: float, height: float) -> str:
    return f"<cylinder><radius>{radius}</radius><length>{height}</length></cylinder>"


def to_boxes(points: np.ndarray, centres: np.ndarray, half_size: np.ndarray | float) -> float:
    """The least distance from any point to any of some upright boxes of one size."""
    gaps = np.maximum(np.abs(points[:, None] - centres) - half_size, 0)
    return math.sqrt((gaps**2).sum(axis=2).min(initial=math.inf))


@dataclass
class Crate:
    left: float
    bottom: float
    right: float
    top: float

    def sdf(self, name: str) -> str:
        box = f"<box><size>{self.right - self.left} {self.top - self.bottom} 1</size></box>"
        return model(name, (self.left + self.right) / 2, (self.bottom + self.top) / 2, 0.5, box)

    def outline(self) -> list[tuple[float, float]]:
        return [
            (self.left, self.bottom),
            (self.right, self.bottom),
            (self.right, self.top),
            (self.left, self.top),
        ]

    def distance(self, points: np.ndarray) -> float:
        corners = np.array(self.outline())
        return to_boxes(points, corners.mean(axis=0, keepdims=True), np.ptp(corners, axis=0) / 2)


@dataclass
class Cone:
    """A traffic cone. The lidar sees it narrower than its foot, from which distances count."""

    x: float
    y: float
    radius: float = 0.14
    height: float = 0.75

    def sdf(self, name: str) -> str:
        cone = f"<cone><radius>{self.radius}</radius><length>{self.height}</length></cone>"
        return model(name, self.x, self.y, self.height / 2, cone)

    def outline(self) -> list[tuple[float, float]]:
        angles = np.linspace(0, math.tau, 24)
        return [(self.x + self.radius * math.cos(at), self.y + self.radius * math.sin(at)) for at in angles]

    def distance(self, points: np.ndarray) -> float:
        return float(np.linalg.norm(points - (self.x, self.y), axis=1).min()) - self.radius


class Obstacle(Protocol):
    """Something that stands still, and that the map lacks."""

    def sdf(self, name: str) -> str: ...

    def outline(self) -> list[tuple[float, float]]: ...

    def distance(self, points: np.ndarray) -> float: ...


class Walls:
    """The occupied squares of a map."""

    def __init__(self, grid: OccupancyGrid, threshold: int) -> None:
        info, turn = grid.info, grid.info.origin.orientation
        self.origin = Pose(info.origin.position.x, info.origin.position.y, 2 * math.atan2(turn.z, turn.w))
        self.resolution = info.resolution
        cells = np.array(grid.data, np.int8).reshape(info.height, info.width)
        self.is_free = (cells >= 0) & (cells < threshold)
        self.free = np.flatnonzero(self.is_free)
        self.width = info.width
        self.centres = (np.argwhere(cells >= threshold)[:, ::-1] + 0.5) * self.resolution

    def free_place(self, share: float) -> Pose:
        """The centre of the free cell that lies this share of the way through all of them."""
        row, column = divmod(int(self.free[int(share * len(self.free))]), self.width)
        return self.origin.then(Pose((column + 0.5) * self.resolution, (row + 0.5) * self.resolution))

    def is_free_ahead(self, start: Pose, length: float, room: float) -> bool:
        """Whether there is only free floor within `room` of a straight line."""
        ends = ((-room, length + room), (-room, room))
        along, across = (np.linspace(a, b, math.ceil(2 * (b - a) / self.resolution) + 1) for a, b in ends)
        swath = np.stack(np.meshgrid(along, across), axis=-1).reshape(-1, 2)
        cells = np.floor(self.origin.inverse().then(start).place(swath) / self.resolution).astype(int)[
            :, ::-1
        ]
        return bool(
            ((cells >= 0) & (cells < self.is_free.shape)).all() and self.is_free[tuple(cells.T)].all()
        )

    def distance(self, points: np.ndarray) -> float:
        local, least = self.origin.inverse().place(points), math.inf
        for batch in [local[:1], *np.array_split(local, len(local) // 50 + 1)]:
            reach = least + self.resolution
            is_near = (self.centres > batch.min(axis=0) - reach) & (self.centres < batch.max(axis=0) + reach)
            least = min(least, to_boxes(batch, self.centres[is_near.all(axis=1)], self.resolution / 2))
        return least
