"""Clearway's parameters, from what a Nav2 parameter file says."""

import json
import re
import subprocess
from pathlib import PurePosixPath
from typing import Any

from . import SetupError
from .parameter_file import Parameters, Values, as_number

# The parameter that takes the info topic of each of Nav2's filters.
FILTERS = {"KeepoutFilter": "node.keepout_info_topic", "SpeedFilter": "node.speed_info_topic"}
MASK_FILES = {"KeepoutFilter": "map.keepout_file", "SpeedFilter": "map.speed_mask_file"}


class Settings:
    """Gathers `values` for the node. `own` is the user's clearway section."""

    def __init__(self, own: Parameters) -> None:
        self.own = own
        self.values: Values = {}

    def require(self, name: str, value: Any) -> None:
        """For what Nav2 and Clearway must agree on."""
        if name in self.own and not same(self.own.get(name), value):
            raise SetupError(
                f"clearway sets {name} to {self.own.get(name)!r}, but Nav2's parameters make it {value!r}; "
                "delete it from the clearway section"
            )
        self.values[name] = value

    def suggest(self, name: str, value: Any) -> None:
        if name not in self.own:
            self.values[name] = value

    def take_costmap(self, costmap: Parameters, default_margin: float) -> None:
        outline = footprint(costmap)
        self.require("robot.footprint", outline)
        if not outline:
            if "robot_radius" not in costmap:
                raise SetupError(f"{costmap.node} sets neither robot_radius nor footprint")
            self.require("robot.radius", costmap.positive("robot_radius"))
        padding = max(costmap.number("footprint_padding", 0.01), 0.0)
        margin = self.own.number("robot.safety_margin", default_margin)
        if margin < 0:
            raise self.own.refusal("robot.safety_margin", "0 or more")
        self.values["robot.safety_margin"] = round(margin + padding, 9)
        self.suggest("nav2.footprint_padding", padding)
        self.require("node.map_frame", costmap.text("global_frame", "map"))
        self.require("node.base_frame", costmap.text("robot_base_frame", "base_link"))
        # At 0 the costmap is never published, and there would be nothing to plan on.
        costmap.positive("publish_frequency", 1.0)

    def take_servers(self, planner: Parameters, controller: Parameters) -> None:
        """The command line reads them, by the code that the plugins use."""
        nodes = {server.node: server.as_text() for server in (planner, controller)}
        nodes["clearway"] = self.own.as_text() | {name: str(value) for name, value in self.values.items()}
        answer = subprocess.check_output(["clearway", "nav2-settings"], input=json.dumps(nodes), text=True)
        for entry in json.loads(answer):
            if "name" not in entry:
                raise SetupError(entry["error"])
            name = entry["name"]
            if "value" in entry:
                use = self.require if name == "nav2.controller_max_speed" else self.suggest
                use(name, entry["value"])
            elif name not in self.own:
                raise SetupError(f"{entry['error']}. Correct that, or set {name} in a clearway section")

    def take_filter(self, costmap: Parameters, kind: str) -> bool:
        """Whether it took the mask of the costmap's first such filter. The user's own outranks that."""
        if FILTERS[kind] in self.own or self.own.text(MASK_FILES[kind], ""):
            return False
        for name in costmap.names("filters", []):
            if costmap.text(f"{name}.plugin", "").endswith(kind) and costmap.flag(f"{name}.enabled", True):
                # A relative topic lies in the costmap's own namespace.
                topic = PurePosixPath(costmap.node).parent / costmap.text(f"{name}.filter_info_topic")
                self.values[FILTERS[kind]] = str(topic)
                return True
        return False


def same(given: Any, derived: Any) -> bool:
    return as_number(str(given)) == derived if isinstance(derived, float) else given == derived


def footprint(costmap: Parameters) -> str:
    """Empty for a round robot. Nav2 passes over a bad footprint, and is left with a circle of any size."""
    text = costmap.text("footprint", "").strip()
    if re.fullmatch(r"(\[\s*\])?", text):
        return ""
    corner = r"\[[\s,]*([^\s,\[\]]+)[\s,]+([^\s,\[\]]+)[\s,]*\]"
    pairs = [[as_number(number) for number in pair] for pair in re.findall(corner, text)]
    corners = [[x, y] for x, y in pairs if x is not None and y is not None]
    if len(corners) < max(len(pairs), 3) or not re.fullmatch(r"\[[\s,]*\]", re.sub(corner, "", text)):
        raise costmap.refusal("footprint", 'three or more corners, as in "[[x, y], [x, y], [x, y]]"')
    return str(corners)
