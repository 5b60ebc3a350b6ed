"""Clearway's parameters, from what a Nav2 parameter file says."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from . import SetupError, speeds
from .parameter_file import Parameters, Values, as_number

NAVFN = "nav2_navfn_planner::NavfnPlanner"
HYBRID = "nav2_smac_planner::SmacPlannerHybrid"
# The stock planners' default goal tolerances. All of them cross unknown space by default.
TOLERANCES = {
    NAVFN: 0.5,
    "nav2_smac_planner::SmacPlanner2D": 0.125,
    HYBRID: 0.25,
    "nav2_smac_planner::SmacPlannerLattice": 0.25,
    "nav2_theta_star_planner::ThetaStarPlanner": 0.0,
}
SPEED_FILTER = "nav2_costmap_2d::SpeedFilter"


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

    def derive(self, name: str, find: Callable[[], Any], use: Callable[[str, Any], None]) -> None:
        """The clearway section may supply what cannot be found."""
        try:
            value = find()
        except SetupError as error:
            if name not in self.own:
                raise SetupError(f"{error}. Correct that, or set {name} in a clearway section") from error
        else:
            use(name, value)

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
        self.require("node.map_frame", costmap.text("global_frame", "map"))
        self.require("node.base_frame", costmap.text("robot_base_frame", "base_link"))
        # At 0 the costmap is never published, and there would be nothing to plan on.
        costmap.positive("publish_frequency", 1.0)

    def take_planner(self, server: Parameters) -> None:
        names = server.names("planner_plugins", ["GridBased"])
        # The stock trees ask for GridBased.
        name = "GridBased" if "GridBased" in names or not names else names[0]
        plugin = server.text(f"{name}.plugin", NAVFN)
        unknown, tolerance = f"{name}.allow_unknown", f"{name}.tolerance"
        if plugin in TOLERANCES or unknown in server:
            self.suggest("map.allow_unknown", server.flag(unknown, True))
        if plugin in TOLERANCES or tolerance in server:
            self.suggest("goal.tolerance", server.number(tolerance, TOLERANCES.get(plugin)))
        if plugin == HYBRID:
            self.suggest("robot.min_turning_radius", server.number(f"{name}.minimum_turning_radius", 0.4))
            motion = server.text(f"{name}.motion_model_for_search", "DUBIN")
            self.suggest("robot.allow_reverse", motion == "REEDS_SHEPP")

    def take_speed_filter(self, costmap: Parameters) -> None:
        """The filter speaks only at a change, so a respawned Clearway needs the mask to know its limit."""
        for name in costmap.names("filters", []):
            if costmap.text(f"{name}.plugin", "") == SPEED_FILTER and costmap.flag(f"{name}.enabled", True):
                # A relative topic lies in the costmap's own namespace.
                topic = PurePosixPath(costmap.node).parent / costmap.text(f"{name}.filter_info_topic")
                self.suggest("node.speed_info_topic", str(topic))

    def take_controller(self, server: Parameters) -> None:
        self.derive("nav2.controller_max_speed", lambda: speeds.top_speed(server), self.require)
        self.derive("nav2.least_speed_limit", lambda: round(speeds.least_limit(server), 9), self.suggest)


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
