"""Prints the node's tables for docs/benchmarks.md."""

import argparse
import sys

import loopback
import numpy as np
import rclpy

from .trials import soak, under_load

# The costmap's cells, the goals that keep the planner busy, and its algorithm.
LOADS = {
    "Long plans": ((3040, 3040), 200, "dijkstra"),
    "Rebuilds of 4000 × 4000": ((4000, 4000), 0, "jps"),
    "Rebuilds of 8000 × 6000": ((8000, 6000), 0, "jps"),
}


def row(name: str, seconds: list[float]) -> None:
    figures = [float(np.mean(seconds)), float(np.percentile(seconds, 99)), max(seconds)]
    print(f"| {name} |", " | ".join(f"{1e3 * figure:.2f}" for figure in figures), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench node", description=__doc__)
    parser.add_argument("--goals", type=int, default=10_000, help="the goals of the soak (%(default)s)")
    parser.add_argument("--minutes", type=float, default=0.0, help="spread them over this long")
    arguments = parser.parse_args()
    if arguments.goals < 10:
        parser.error("--goals must be at least 10")
    loopback.isolate()
    rclpy.init()

    figures = soak(arguments.goals, 60 * arguments.minutes, idle=10.0)
    print("## The node\n\n| Time | Mean ms | p99 ms | Most ms |\n|---|---|---|---|")
    row("Soak: goal to acceptance", figures.accepted)
    row("Soak: goal to path", figures.answered)
    peaks = {}
    for name, load in LOADS.items():
        accepted, cancelled, peaks[name] = under_load(*load)
        row(f"{name}: goal to acceptance", accepted)
        row(f"{name}: cancel to its answer", cancelled)

    tenths = [max(tenth) for tenth in np.array_split(figures.megabytes, 10)]
    print("\n| Measure | Figure |\n|---|---|")
    print(f"| Soak: goals that got a path | {arguments.goals - len(figures.failures)} of {arguments.goals} |")
    print("| Soak: most resident MB in each tenth |", ", ".join(f"{tenth:.1f}" for tenth in tenths), "|")
    print(f"| Soak: peak memory | {figures.peak_megabytes:.0f} MB |")
    print(f"| Idle CPU afterwards | {figures.idle_cpu:.1%} of a core |")
    for name, peak in peaks.items():
        print(f"| {name}: peak memory | {peak:.0f} MB |")
    if figures.failures:
        sys.exit(f"A goal failed: {figures.failures[0]}")


if __name__ == "__main__":
    main()
