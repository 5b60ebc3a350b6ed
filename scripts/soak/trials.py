"""The measurements. Times are in seconds."""

import random
import time
from dataclasses import dataclass, field

from .planner import running
from .surroundings import Size, crossing, surroundings

WAREHOUSE = (640, 400)
NAV2 = ["nav2.enabled:=true", "nav2.controller_max_speed:=0.5"]


@dataclass
class Soak:
    accepted: list[float] = field(default_factory=list)
    answered: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    # Resident after each goal.
    megabytes: list[float] = field(default_factory=list)
    peak_megabytes: float = 0.0
    idle_cpu: float = 0.0


def soak(goals: int, seconds: float, idle: float) -> Soak:
    """Asks for `goals` paths, spread over at least `seconds`, and then leaves the node `idle` seconds."""
    figures, chance = Soak(), random.Random(2)
    with running() as planner:
        with surroundings(planner.namespace, WAREHOUSE, is_nav2=False):
            # This waits for the first map.
            planner.result(planner.send(crossing(WAREHOUSE, chance), crossing(WAREHOUSE, chance))[0])
            began = time.monotonic()
            for number in range(goals):
                time.sleep(max(0.0, began + seconds * number / goals - time.monotonic()))
                goal_id, accepted = planner.send(crossing(WAREHOUSE, chance), crossing(WAREHOUSE, chance))
                result, fetched = planner.result(goal_id)
                figures.accepted.append(accepted)
                figures.answered.append(accepted + fetched)
                figures.megabytes.append(planner.megabytes())
                if not result.path.poses:
                    figures.failures.append(result.error_msg)
        planner.call("clearway/cancel")
        before = planner.cpu_seconds()
        time.sleep(idle)
        figures.idle_cpu = (planner.cpu_seconds() - before) / idle
        figures.peak_megabytes = planner.megabytes("VmHWM")
    return figures


def under_load(size: Size, backlog: int, algorithm: str) -> tuple[list[float], list[float], float]:
    """The times to accept and to cancel 500 goals behind `backlog` others, and the peak megabytes."""
    accepted, cancelled, chance = [], [], random.Random(3)
    with (
        running(*NAV2, f"search.algorithm:={algorithm}") as planner,
        surroundings(planner.namespace, size, is_nav2=True),
    ):
        here = crossing(size, chance)
        planner.result(planner.send(here, here)[0])
        for _ in range(backlog):
            planner.send(crossing(size, chance), crossing(size, chance))
        for _ in range(500):
            time.sleep(chance.uniform(0.0, 0.04))
            goal_id, seconds = planner.send(here, crossing(size, chance))
            accepted.append(seconds)
            cancelled.append(planner.cancel(goal_id))
        return accepted, cancelled, planner.megabytes("VmHWM")
