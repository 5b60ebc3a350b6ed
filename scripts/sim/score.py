"""What a mission looked like from outside, and the figures that follow from it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from clearway.msg import GoalStatus, WaypointPath

from .geometry import Body, Pose
from .obstacles import Obstacle, Walls

# Between two ticks the robot is looked for this many metres back and ahead on its plan.
BEHIND, AHEAD = 0.1, 0.5
# At a cusp the plan runs over itself, so a step in the other gear counts as this many metres farther off.
OTHER_GEAR = 0.02
# So it does after a half turn on the spot. A step against the way of travel counts as this many.
OTHER_WAY = 0.05
# Gaps count while the robot is faster than this, in m/s: people may walk up to one that waits.
MOVING = 0.2


class Sample(NamedTuple):
    """The end of one tick."""

    time: float
    truth: Pose
    believed: Pose
    # Over the ground, during the tick.
    speed: float
    is_touching: bool
    # The newest that had been published when the tick began.
    plan: WaypointPath | None
    # The walkers and the other robot.
    others: Sequence[Body] = ()


@dataclass
class Trip:
    goal: Pose
    samples: list[Sample] = field(default_factory=list)
    # The planner's last word.
    status: GoalStatus = field(default_factory=GoalStatus)
    # Seconds from the goal to that word.
    seconds: float = 0.0
    clearance: float = math.inf
    gap: float = math.inf

    def measure(self, shape: Body, obstacles: Sequence[Walls | Obstacle]) -> None:
        track = np.concatenate([at.truth.place(shape.points) for at in self.samples])
        self.clearance = min(obstacle.distance(track) for obstacle in obstacles)
        moving = (at for at in self.samples if at.speed > MOVING)
        self.gap = min(
            (shape.at(at.truth).gap(other) for at in moving for other in at.others), default=math.inf
        )

    @property
    def plans(self) -> list[WaypointPath]:
        return list({id(at.plan): at.plan for at in self.samples if at.plan and at.plan.waypoints}.values())

    @property
    def contacts(self) -> int:
        return sum(touching for touching, _ in itertools.groupby(at.is_touching for at in self.samples))

    def overspeeds(self, decel: float, reaction: float) -> Iterator[tuple[float, float]]:
        """Each tick's speed beyond the limit, and how much of that braking could have avoided.

        A new plan may begin with a limit that a moving robot needs time to get down to.
        """
        steps = itertools.pairwise(self.samples)
        for _, group in itertools.groupby(steps, lambda step: id(step[1].plan)):
            ticks = list(group)
            arrival, plan = ticks[0][0], ticks[0][1].plan
            if not (plan and plan.waypoints):
                continue
            middles = [np.add(before.believed[:2], after.believed[:2]) / 2 for before, after in ticks]
            backing = [before.truth.inverse().then(after.truth).x < 0 for before, after in ticks]
            for (_, at), limit in zip(ticks, limits_along(plan, middles, backing), strict=True):
                braked = arrival.speed - decel * max(at.time - arrival.time - reaction, 0)
                yield at.speed - limit, at.speed - max(limit, braked)


def limits_along(plan: WaypointPath, track: list[np.ndarray], backing: list[bool]) -> Iterator[float]:
    """The limit at the place on the plan that is nearest to each point, interpolated between waypoints."""
    table = np.array([(at.x, at.y, at.distance, at.speed_limit) for at in plan.waypoints])
    starts, distances, limits = table[:, :2], table[:, 2], table[:, 3]
    steps = np.diff(starts, axis=0, append=starts[-1:])
    lengths, along = np.maximum(np.linalg.norm(steps, axis=1), 1e-9), 0.0
    is_reverse = np.array([at.direction < 0 for at in plan.waypoints])
    for before, point, is_backing in zip(track[:1] + track[:-1], track, backing, strict=True):
        shares = np.clip(((point - starts) * steps).sum(axis=1) / lengths**2, 0, 1)
        gaps = np.linalg.norm(starts + shares[:, None] * steps - point, axis=1)
        gaps[is_reverse != is_backing] += OTHER_GEAR
        gaps[steps @ (point - before) < 0] += OTHER_WAY
        gaps[(distances + lengths < along - BEHIND) | (distances > along + AHEAD)] = math.inf
        nearest = gaps.argmin()
        along = distances[nearest] + shares[nearest] * lengths[nearest]
        yield float(np.interp(along, distances, limits))


def summary(trips: list[Trip], decel: float, reaction: float) -> dict[str, Any]:
    arrived = [trip for trip in trips if trip.status.state == GoalStatus.ARRIVED]
    overspeeds = [(0.0, 0.0), *(tick for trip in trips for tick in trip.overspeeds(decel, reaction))]
    gaps = [trip.gap for trip in trips if math.isfinite(trip.gap)]
    figures = {
        "missions": len(trips),
        "arrived": len(arrived),
        "contacts": sum(trip.contacts for trip in trips),
        "max_final_error": max(trip.samples[-1].believed.distance(trip.goal) for trip in trips),
        "max_heading_error": max(trip.goal.angle(trip.samples[-1].believed) for trip in trips),
        "min_clearance": min(trip.clearance for trip in trips),
        "min_gap": min(gaps, default=math.inf),
        "mean_gap": sum(gaps) / len(gaps) if gaps else math.inf,
        "max_overspeed": max(over for over, _ in overspeeds),
        "max_avoidable_overspeed": max(avoidable for _, avoidable in overspeeds),
        "max_time_ratio": max(
            (trip.seconds / max(trip.plans[0].duration, 1e-3) for trip in arrived if trip.plans),
            default=math.inf,
        ),
        "plans": sum(len(trip.plans) for trip in trips),
        "replans": sum(len(trip.plans[1:]) for trip in trips),
        "seconds": sum(trip.seconds for trip in trips),
        "metres": sum(
            a.truth.distance(b.truth) for trip in trips for a, b in itertools.pairwise(trip.samples)
        ),
    }
    return {name: round(figure, 4) if math.isfinite(figure) else None for name, figure in figures.items()}
