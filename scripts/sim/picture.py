"""The record that `clearway tracks` draws."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .geometry import Body, Pose
from .score import Trip

# A track is a row of these, so many metres apart.
ARROWHEAD, SPACING = np.array([(0.08, 0), (-0.06, 0.055), (-0.03, 0), (-0.06, -0.055)]), 0.25
# A pass with a gap of less than this many metres shows both bodies.
NEAR = 1.5
# The share of the robot's outline that is left hollow there.
HOLLOW = 0.85


def record(title: str, trips: Sequence[Trip], shape: Body, unmapped: list[Any]) -> dict[str, Any]:
    missions = [
        {
            "planned": [(at.x, at.y) for plan in trip.plans[:1] for at in plan.waypoints],
            "driven": [(at.truth.x, at.truth.y, at.speed) for at in trip.samples],
        }
        for trip in trips
    ]
    marks = [mark.tolist() for trip in trips for mark in traffic(trip, shape)]
    return {"format_version": 1, "title": title, "missions": missions, "unmapped": unmapped + marks}


def traffic(trip: Trip, shape: Body) -> Iterator[np.ndarray]:
    """Where the others went, and how each stood to the robot when they were nearest."""
    for index in range(len(trip.samples[0].others)):
        track: list[Pose] = []
        for at in trip.samples:
            # The way back would blot out the way there.
            if all(at.others[index].pose.distance(mark) >= SPACING for mark in reversed(track)):
                track.append(at.others[index].pose)
        yield from (pose.place(ARROWHEAD) for pose in track)
        nearest = min(trip.samples, key=lambda at: at.truth.distance(at.others[index].pose))
        if shape.at(nearest.truth).gap(nearest.others[index]) < NEAR:
            yield nearest.others[index].outline()
            rim = shape.outline()
            yield nearest.truth.place(np.concatenate([rim, HOLLOW * rim[::-1]]))
