"""The lidar, and a spinning one's sweep made from Gazebo's instantaneous frames."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .gazebo import TICK, Reading

# A beam that hit nothing stands for a point this many metres away.
FAR = 1e4
# Neighbouring hits lie on one surface if they are this many metres apart at most, or if the line between
# them continues the next to within this many radians, as along a wall that is seen at a grazing angle.
SURFACE_STEP, SURFACE_BEND = 0.1, 0.1
# A line that is longer than this many metres may as well span the aisle between two shelves.
LONGEST_STEP = 1.5


@dataclass(frozen=True)
class Lidar:
    # Milliseconds between scans, a multiple of the tick.
    period: int = 200
    beams: int = 360
    field_of_view: float = math.tau
    sweeps: bool = False

    @property
    def increment(self) -> float:
        return self.field_of_view / self.beams

    def bearings(self) -> np.ndarray:
        return (np.arange(self.beams) - (self.beams - 1) / 2) * self.increment

    def rendered(self) -> "Lidar":
        """What Gazebo must render for it."""
        return Lidar(TICK, round(math.tau / self.increment)) if self.sweeps else self


class Sweep:
    """Fires each beam from where the robot then was, at the surfaces in the frame nearest in time."""

    def __init__(self, lidar: Lidar) -> None:
        self.lidar = lidar
        self.frames: deque[Reading] = deque(maxlen=lidar.period // TICK + 1)

    def sense(self, frame: Reading) -> Reading:
        """Takes each tick's frame, and puts in its place the sweep that ends with it, if one does."""
        lidar, frames = self.lidar, self.frames
        frames.append(frame)
        if frame.milliseconds % lidar.period or len(frames) != frames.maxlen:
            return replace(frame, scan=None)
        bearings, between = lidar.bearings(), lidar.period / 1000 * lidar.increment / math.tau
        ages = np.arange(lidar.beams)[::-1] * between
        # When each beam is fired, in ticks since the oldest frame.
        fired, ticks = len(frames) - 1 - ages * 1000 / TICK, np.arange(len(frames))
        x, y, yaw = np.array([each.truth for each in frames]).T
        eyes = np.interp(fired, ticks, x + 1j * y)
        rays = np.exp(1j * (np.interp(fired, ticks, np.unwrap(yaw)) + bearings))
        ranges = np.empty(lidar.beams)
        for tick, each in enumerate(frames):
            is_nearest = fired.round() == tick
            ranges[is_nearest] = cast(eyes[is_nearest], rays[is_nearest], hits(each))
        assert frame.scan
        ranges[ranges > frame.scan["range_max"]] = math.inf
        scan: dict[str, Any] = {
            "angle_min": bearings[0],
            "angle_max": bearings[-1],
            "angle_increment": lidar.increment,
            "time_increment": between,
            "scan_time": lidar.period / 1000,
            "ranges": ranges.tolist(),
        }
        return replace(frame, scan=frame.scan | scan, scan_age=ages[0])


def hits(frame: Reading) -> np.ndarray:
    """Where the beams of a frame end in the world, as complex numbers."""
    assert frame.scan
    scan, eye = frame.scan, frame.truth
    ranges = np.clip(scan["ranges"], scan["range_min"], FAR)
    angles = eye.yaw + scan["angle_min"] + scan["angle_increment"] * np.arange(len(ranges))
    return complex(eye.x, eye.y) + ranges * np.exp(1j * angles)


def cast(eyes: np.ndarray, rays: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """How far each ray goes to a counter-clockwise ring of hits. At an edge the nearer beam counts."""
    sides = np.roll(ring, -1) - ring
    is_straight = np.abs(np.angle(sides * np.roll(sides, 1).conj())) < SURFACE_BEND
    is_surface = (np.abs(sides) < SURFACE_STEP) | is_straight | np.roll(is_straight, -1)
    is_surface &= np.abs(sides) < LONGEST_STEP
    # In each ray's own frame, where it runs along the real axis.
    seen = (ring - eyes[:, None]) * rays.conj()[:, None]
    is_left = seen.imag > 0
    ray, side = np.nonzero(~is_left & np.roll(is_left, -1, axis=1) & (seen.real > 0))
    right, left = seen[ray, side], seen[ray, (side + 1) % len(ring)]
    crossing = right.real + (left.real - right.real) * right.imag / (right.imag - left.imag)
    nearer_beam = np.abs(np.where(-np.angle(right) < np.angle(left), right, left))
    ranges = np.full(len(rays), math.inf)
    np.minimum.at(ranges, ray, np.where(is_surface[side], crossing, nearer_beam))
    return ranges
