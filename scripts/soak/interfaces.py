"""Times the same trips through the library, the command line, the C interface and the node."""

import json
import random
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import loopback
import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped

from .planner import running
from .surroundings import RESOLUTION, Size, crossing, shelves

ROOT = Path(__file__).parents[2]
SIZES = [(640, 400), (3040, 3040)]
TRIPS = 50
LETHAL = 254


@dataclass
class Robot:
    settings: dict[str, str] = field(default_factory=dict)
    footprint: list[list[float]] = field(default_factory=list)

    def parameters(self) -> dict[str, str]:
        return self.settings | ({"robot.footprint": str(self.footprint)} if self.footprint else {})


ROBOTS = {
    "Default": Robot(),
    "Keeping right": Robot({"path.keep_side": "right"}),
    "AGV": Robot({"robot.allow_reverse": "true"}, [[0.6, 0.4], [-0.6, 0.4], [-0.6, -0.4], [0.6, -0.4]]),
    "Cart": Robot(
        {"robot.allow_reverse": "true", "robot.min_turning_radius": "1.2"},
        [[1.05, 0.35], [-0.25, 0.35], [-0.25, -0.35], [1.05, -0.35]],
    ),
    **{name: Robot({"search.algorithm": name}) for name in ["roadmap", "prm", "visibility", "rrt_star"]},
}


class Site:
    """A map of shelves with its trips, in `folder`. The first trip only warms each interface up."""

    def __init__(self, size: Size, folder: Path) -> None:
        self.size, self.folder, self.file = size, folder, folder / "site.yaml"
        self.is_shelf = np.array(shelves(size, 40).data, dtype=bool).reshape(size[::-1])
        pixels = np.where(self.is_shelf[::-1], 0, 254).astype(np.uint8)
        (folder / "site.pgm").write_bytes(b"P5 %d %d 255\n" % size + pixels.tobytes())
        description = {"image": "site.pgm", "resolution": RESOLUTION, "origin": [0, 0, 0], "negate": 0}
        self.file.write_text(json.dumps(description | {"occupied_thresh": 0.65, "free_thresh": 0.2}))
        chance = random.Random(4)
        self.trips = [(self.place(chance), self.place(chance)) for _ in range(TRIPS + 1)]

    def place(self, chance: random.Random) -> PoseStamped:
        """No two are the same, since a repeated goal costs less."""
        pose = crossing(self.size, chance)
        pose.pose.position.x += chance.uniform(-0.9, 0.9)
        return pose

    def rows(self, separator: str) -> list[str]:
        ends = [[end.pose.position for end in trip] for trip in self.trips]
        return [separator.join(str(value) for at in trip for value in (at.x, at.y)) for trip in ends]


def by_command(site: Site, robot: Robot) -> tuple[list[float], list[float]]:
    """The seconds of each `Planner::plan`, and from each line of JSON to the next."""
    queries = site.folder / "queries.csv"
    queries.write_text("\n".join(["sx,sy,gx,gy,syaw,gyaw", *(f"{row},0,0" for row in site.rows(","))]))
    command = ["clearway", "plan", str(site.file), "--queries", str(queries)]
    command += [f"--set={name}={value}" for name, value in robot.parameters().items()]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=1 << 20
    ) as process:
        lines = [(line, time.perf_counter()) for line in process.stdout or []]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return [json.loads(line)["planning_time"] for line, _ in lines[1:]], list(
        np.diff([at for _, at in lines])
    )


def by_c(program: Path, site: Site, robot: Robot) -> list[float]:
    header = [
        *site.size,
        RESOLUTION,
        len(robot.footprint),
        *(value for corner in robot.footprint for value in corner),
    ]
    cells = (site.is_shelf * np.uint8(LETHAL)).tobytes()
    feed = " ".join(map(str, header)).encode() + b"\n" + cells + "\n".join(site.rows(" ")).encode()
    settings = [word for name, value in robot.settings.items() for word in (f"bench.{name}", value)]
    return [float(line) for line in subprocess.check_output([program, *settings], input=feed).split()[1:]]


def by_node(site: Site, robot: Robot) -> list[float]:
    settings = [f"{name}:={value}" for name, value in robot.settings.items()]
    footprint = [f"robot.footprint:='{robot.footprint}'"] if robot.footprint else []
    seconds = []
    with running(f"map.file:={site.file}", *settings, *footprint) as planner:
        for trip in site.trips:
            goal_id, accepted = planner.send(*trip)
            result, fetched = planner.result(goal_id)
            if not result.path.poses:
                raise RuntimeError(result.error_msg)
            seconds.append(accepted + fetched)
    return seconds[1:]


def build_c(program: Path) -> None:
    build = ["cargo", "build", "--locked", "--release", "--package", "clearway-ffi", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(build, cwd=ROOT).splitlines())
    library = next(name for it in messages for name in it.get("filenames", []) if name.endswith("_ffi.a"))
    source = ROOT / "benches/interface.c"
    subprocess.check_call(
        ["cc", "-O2", f"-I{ROOT}/ffi", source, library, "-lm", "-lpthread", "-ldl", "-o", program]
    )


def main() -> None:
    loopback.isolate()
    rclpy.init()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "interface"
        build_c(program)
        print("## Interfaces\n\n| Mean / worst ms | Cells | Library | Command line | C | Node |")
        print("|---" * 6 + "|")
        for width, height in SIZES:
            site = Site((width, height), Path(folder))
            for name, robot in ROBOTS.items():
                columns = [*by_command(site, robot), by_c(program, site, robot), by_node(site, robot)]
                figures = " | ".join(
                    f"{1e3 * np.mean(times):.2f} / {1e3 * max(times):.1f}" for times in columns
                )
                print(f"| {name} | {width} × {height} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
