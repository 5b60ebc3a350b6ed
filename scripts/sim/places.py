"""Poses and names of places, read as the command line reads them."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import yaml

from .geometry import Pose, Position
from .processes import SimulationError, clearway


class Places:
    def __init__(self, site: Path, file: Path | None, options: Sequence[str]) -> None:
        places = f"--places={file}" if file else "--set=map.places_file="
        self.plan = ["plan", str(site), places, "--format=json", *options]
        # Whether each place has a heading, in the file's order.
        self.has_yaw: dict[str, bool] = {}
        if file:
            clearway("roadmap", site, places)  # It says what is wrong with a file.
            entries = yaml.load(file.read_bytes(), yaml.BaseLoader).get("places") or []
            self.has_yaw = {normal(entry["name"]): bool(entry.get("yaw")) for entry in entries}

    def names(self) -> list[str]:
        return list(self.has_yaw)

    def locate(self, text: str, option: str) -> Pose:
        """X,Y[,YAW] or a name, by way of a plan that stays there."""
        try:
            plan = json.loads(clearway(*self.plan, f"--start={text}", f"--goal={text}"))
        except SimulationError as error:
            # Otherwise the map or the parameters are at fault.
            is_at_fault = any(quote + text + quote in str(error) for quote in "'\"")
            raise blame(option, text, str(error)) if is_at_fault else error from None
        if plan["status"] != "ok":
            raise blame(option, text, plan["message"])
        x, y = (plan["waypoints"][0][axis] for axis in "xy")
        has_yaw = self.has_yaw.get(normal(text), text.count(",") == 2)
        return Pose(x, y, plan["waypoints"][-1]["yaw"]) if has_yaw else Position(x, y)


def blame(option: str, text: str, message: str) -> SimulationError:
    """The command line calls every place that it is asked about the start."""
    reason = re.sub(r"^error: (invalid value .* for '--start[^']*': )?", "", message.splitlines()[0])
    return SimulationError(f"{option} {text}: {re.sub(r'^the (start|goal)', 'the place', reason)}")


def normal(name: str) -> str:
    return unicodedata.normalize("NFKC", name.strip())
