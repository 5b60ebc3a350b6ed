"""From the user's Nav2 parameter file to the files that Nav2 and Clearway start with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import yaml

from . import SetupError
from .parameter_file import SECTION_KEY, ParameterFile, flatten
from .settings import Settings
from .trees import SERVERS, Trees

STOCK_TREES = {
    "default_nav_to_pose_bt_xml": "navigate_to_pose_w_replanning_and_recovery.xml",
    "default_nav_through_poses_bt_xml": "navigate_through_poses_w_replanning_and_recovery.xml",
}
WHOLE_COSTMAP = "always_send_full_costmap"
Share = Callable[[str], Path]


@dataclass
class Prepared:
    nav2_file: Path
    clearway_file: Path
    speed_limit_topic: str
    notes: list[str]


def prepare(file: ParameterFile, namespace: str, use_sim_time: bool, share: Share, folder: Path) -> Prepared:
    """Writes into `folder`. `share` gives an installed package's share folder."""
    names = ("clearway", f"{namespace}/clearway".lstrip("/"))
    defaults = ParameterFile(share("clearway") / "config/clearway.yaml").node("clearway")
    planner, controller = file.node("planner_server"), file.node("controller_server")
    costmap = file.node("global_costmap/global_costmap")

    settings = Settings(file.node(*names))
    settings.require("nav2.enabled", True)
    settings.take_costmap(costmap, defaults.number("robot.safety_margin"))
    settings.take_servers(planner, controller)
    # The speed filter speaks only at a change, so a respawned Clearway needs the mask to know its limit.
    settings.take_filter(file.node("local_costmap/local_costmap"), "SpeedFilter")
    settings.take_filter(costmap, "SpeedFilter")
    if settings.take_filter(costmap, "KeepoutFilter"):
        settings.suggest("nav2.keepout_filter", True)
    # For Nav2's nodes the file outranks the launch argument, and Clearway must keep their time.
    settings.values["use_sim_time"] = planner.flag("use_sim_time", use_sim_time)
    taken = ", ".join(f"{name}={value!r}" for name, value in settings.values.items())

    prepared = Prepared(
        nav2_file=folder / "nav2.yaml",
        clearway_file=folder / "clearway.yaml",
        speed_limit_topic=controller.text("speed_limit_topic", "speed_limit"),
        notes=[f"Clearway starts with {taken}", *redirect_trees(file, share, folder)],
    )
    if not costmap.flag(WHOLE_COSTMAP, False):
        file.set(costmap.node, {WHOLE_COSTMAP: True})
        prepared.notes.append(f"{WHOLE_COSTMAP} is turned on, or a respawned Clearway would miss obstacles")
    if namespace:
        file.fit_under_namespace()
    file.write(prepared.nav2_file)
    write_for_clearway(prepared.clearway_file, file, names, settings)
    return prepared


def redirect_trees(file: ParameterFile, share: Share, folder: Path) -> list[str]:
    """Points bt_navigator at copies of its trees, and returns notes for the log."""
    navigator, trees = file.node("bt_navigator"), Trees(folder, share)
    copies, notes, planning = {}, [], False
    for name, stock in STOCK_TREES.items():
        source = Path(navigator.text(name, "") or share("nav2_bt_navigator") / "behavior_trees" / stock)
        copy, kinds = trees.redirect(source.expanduser())
        copies[name] = str(copy)
        if kinds.isdisjoint(SERVERS):
            notes.append(f"{source} has no planning node, so it does not use Clearway")
        else:
            planning = True
            notes.append(f"{source} plans with Clearway, as {copy}")
        if "SmoothPath" in kinds:
            notes.append(f"{source} has a SmoothPath node; the path that it makes is no longer certified")
    if not planning:
        raise SetupError(f"neither of bt_navigator's behavior trees has a {' or '.join(SERVERS)} node")
    file.set("bt_navigator", copies)
    return notes


def write_for_clearway(path: Path, file: ParameterFile, names: tuple[str, ...], settings: Settings) -> None:
    # The node refuses a name that it does not know, except in a section shared with other nodes.
    sections = file.sections_for(*names)
    named = {name for nodes, values in sections if not nodes.endswith("*") for name, _ in flatten(values)}
    given = {name: settings.own.get(name) for name in settings.own.values}
    written = {
        "/**": {name: value for name, value in given.items() if name not in named},
        "/**/clearway": {name: value for name, value in given.items() if name in named} | settings.values,
    }
    path.write_text(yaml.safe_dump({nodes: {SECTION_KEY: own} for nodes, own in written.items() if own}))
