"""Poses and outlines in the plane."""

import math
from typing import NamedTuple

import numpy as np

# Metres between the points that stand for a body's outline.
OUTLINE_STEP = 0.02


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float = 0.0

    def then(self, local: "Pose") -> "Pose":
        """`local`, which is given in this pose's frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * local.x - sin * local.y, self.y + sin * local.x + cos * local.y
        return Pose(x, y, self.yaw + local.yaw)

    def place(self, points: np.ndarray) -> np.ndarray:
        """`points`, which are given in this pose's frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return points @ np.array([(cos, sin), (-sin, cos)]) + (self.x, self.y)

    def inverse(self) -> "Pose":
        return Pose(0, 0, -self.yaw).then(Pose(-self.x, -self.y))

    def distance(self, other: "Pose") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def angle(self, other: "Pose") -> float:
        return abs(math.remainder(self.yaw - other.yaw, math.tau))


class Position(Pose):
    """A goal at which any heading will do."""

    def angle(self, other: Pose) -> float:
        return 0.0


class Body(NamedTuple):
    """All within `radius` of some points: a round body's centre, or a polygon's outline."""

    points: np.ndarray
    radius: float
    pose: Pose = Pose(0, 0)

    @staticmethod
    def round(radius: float) -> "Body":
        return Body(np.zeros((1, 2)), radius)

    @staticmethod
    def polygon(corners: list[list[float]]) -> "Body":
        return Body(outline(corners), 0.0)

    def at(self, pose: Pose) -> "Body":
        return self._replace(pose=pose)

    def gap(self, other: "Body") -> float:
        between = self.pose.place(self.points)[:, None] - other.pose.place(other.points)
        return math.sqrt((between**2).sum(axis=2).min()) - self.radius - other.radius

    def outline(self) -> np.ndarray:
        angles = np.linspace(0, math.tau, 33)
        circle = self.radius * np.column_stack([np.cos(angles), np.sin(angles)])
        return self.pose.place(circle if self.radius else self.points)


def outline(corners: list[list[float]]) -> np.ndarray:
    """Points along a polygon's sides, its corners among them."""
    sides = zip(corners, [*corners[1:], corners[0]], strict=True)
    return np.concatenate(
        [np.linspace(a, b, math.ceil(math.dist(a, b) / OUTLINE_STEP) + 1) for a, b in sides]
    )
