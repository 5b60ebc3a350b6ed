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


def outline(corners: list[list[float]]) -> np.ndarray:
    """Points along a polygon's sides, its corners among them."""
    sides = zip(corners, [*corners[1:], corners[0]], strict=True)
    return np.concatenate(
        [np.linspace(a, b, math.ceil(math.dist(a, b) / OUTLINE_STEP) + 1) for a, b in sides]
    )
