"""Starts the planner, and RViz to send it goals."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

CONFIG = Path(get_package_share_directory("clearway")) / "config"
ARGUMENTS = {
    "params_file": (str(CONFIG / "clearway.yaml"), "The planner's parameter file"),
    "map": ("", "A map_server YAML file; empty leaves the choice to the parameter file"),
    "namespace": ("", "The robot's namespace"),
    "use_sim_time": ("", "true or false; empty leaves the choice to the parameter file"),
    "rviz": (str("rviz2" in get_packages_with_prefixes()), "Whether to start RViz"),
}
# As in Nav2, each robot's transforms are in its namespace.
REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    clock = ["-p", f"use_sim_time:={given['use_sim_time']}"] if given["use_sim_time"] else []
    # `parameters` would skip a missing file with a warning, and plan for the default robot.
    parameters = ["--params-file", str(Path(given["params_file"]).expanduser()), *clock]
    if given["map"]:
        quoted = str(Path(given["map"]).expanduser()).replace("'", "''")
        parameters += ["-p", f"map.file:='{quoted}'"]
    common = {"namespace": given["namespace"], "remappings": REMAPPINGS, "output": "screen"}
    return [
        Node(package="clearway", executable="planner", ros_arguments=parameters, **common),
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=["-d", str(CONFIG / "clearway.rviz")],
            ros_arguments=clock,
            condition=IfCondition(given["rviz"]),
            **common,
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=nodes)])
