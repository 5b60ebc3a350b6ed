"""Poses in the plane."""

import math
from typing import NamedTuple


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float = 0.0

    def then(self, local: "Pose") -> "Pose":
        """`local`, which is given in this pose's frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * local.x - sin * local.y, self.y + sin * local.x + cos * local.y
        return Pose(x, y, self.yaw + local.yaw)

    def inverse(self) -> "Pose":
        return Pose(0, 0, -self.yaw).then(Pose(-self.x, -self.y))

    def distance(self, other: "Pose") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def angle(self, other: "Pose") -> float:
        return abs(math.remainder(self.yaw - other.yaw, math.tau))
