"""The world from `clearway world`, fitted with several robots and their lidars."""

import copy
from collections.abc import Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .lidar import Lidar

ALL_FLAGS = 2**32 - 1


def merge(worlds: Mapping[str, str], lidar: Lidar) -> str:
    """One world with the robots of all these, which differ in nothing else. The keys name the robots."""
    roots = [ElementTree.fromstring(text) for text in worlds.values()]
    robots = [part(root, "world/model[@name='robot']") for root in roots]
    world = part(roots[0], "world")
    world.extend(robots[1:])
    # Only a window needs the scene to be broadcast, which takes a fifth of Gazebo's time.
    world.remove(part(world, "plugin[@name='gz::sim::systems::SceneBroadcaster']"))
    for index, (name, robot) in enumerate(zip(worlds, robots, strict=True)):
        robot.set("name", name)
        for element in robot.iter():
            if element.tag.endswith("topic"):
                element.text = f"/{name}{element.text}"
        fit_lidar(part(robot, ".//sensor[@name='lidar']"), lidar.rendered())
        if len(robots) > 1:
            show_to_others(part(robot, "link[@name='base_link']"), flag=1 << index)
    return ElementTree.tostring(roots[0], encoding="unicode")


def part(parent: Element, path: str) -> Element:
    found = parent.find(path)
    assert found is not None, f"the world has no {path}"
    return found


def fit_lidar(sensor: Element, lidar: Lidar) -> None:
    first, *_, last = lidar.bearings()
    values = {
        "update_rate": 1000 / lidar.period,
        "samples": lidar.beams,
        "min_angle": first,
        "max_angle": last,
    }
    for tag, value in values.items():
        part(sensor, f".//{tag}").text = str(value)


def show_to_others(base: Element, flag: int) -> None:
    """A body ends just below the lidars, so it gets an upper half that all but its own lidar see."""
    body = part(base, "visual[@name='body']")
    part(body, "visibility_flags").text = str(flag)
    part(base, ".//visibility_mask").text = str(ALL_FLAGS - flag)
    upper = copy.deepcopy(body)
    upper.set("name", "upper_body")
    body_z, lidar_z = (float(base.findtext(path, "").split()[2]) for path in ("visual/pose", "sensor/pose"))
    part(upper, "pose").text = f"0 0 {body_z + lidar_z / 2} 0 0 0"
    base.append(upper)
