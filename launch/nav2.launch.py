"""Starts Nav2's own bringup, with Clearway as its planner."""

import sys
import tempfile
from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.events.process import ProcessExited
from launch.frontend.parse_substitution import parse_substitution
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration
from launch.utilities import perform_substitutions
from launch_ros.actions import Node

sys.path.insert(0, str(Path(__file__).resolve().parent))
from nav2_setup import SetupError
from nav2_setup.parameter_file import ParameterFile
from nav2_setup.prepare import prepare

BRINGUP = get_package_share_path("nav2_bringup")
# The bringup's other arguments, such as autostart and log_level, reach it without being declared here.
ARGUMENTS = {
    "params_file": (str(BRINGUP / "params/nav2_params.yaml"), "Nav2's parameters, and any of Clearway's"),
    "map": ("", "A map_server YAML file"),
    "namespace": ("", "The robot's namespace"),
    "bringup": (str(BRINGUP / "launch/bringup_launch.py"), "The launch file that starts Nav2"),
}
SWITCHES = {
    "use_sim_time": ("False", "Whether to take the time from /clock"),
    "slam": ("False", "Whether to make the map with slam_toolbox"),
    "use_localization": ("True", "Whether to start SLAM, or map_server and AMCL"),
    "use_composition": ("True", "Whether Nav2's nodes share a process"),
}
BAD_SETTINGS = 2


def stop_if_refused(event: ProcessExited, _: LaunchContext) -> Action | None:
    """Respawning does not mend a bad parameter, and would bury the message that names it."""
    return Shutdown(reason="Clearway could not start") if event.returncode == BAD_SETTINGS else None


def stack(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    switches = {name: IfCondition(LaunchConfiguration(name)).evaluate(context) for name in SWITCHES}
    namespace = given["namespace"].strip("/")
    params_file = Path(given["params_file"]).expanduser()

    def expand(text: str) -> str:
        text = text.replace("<robot_namespace>", f"/{namespace}") if namespace else text
        return perform_substitutions(context, parse_substitution(text)) if "$(" in text else text

    # Beside the logs, where the files outlive a respawn and can be read afterwards.
    folder = Path(tempfile.mkdtemp(prefix="clearway_", dir=launch_config.log_dir))
    try:
        file = ParameterFile(params_file, expand)
        prepared = prepare(file, namespace, switches["use_sim_time"], get_package_share_path, folder)
    except SetupError as error:
        raise SetupError(f"{params_file}: {error}") from None

    planner = Node(
        package="clearway",
        executable="planner",
        namespace=namespace,
        ros_arguments=["--params-file", str(prepared.clearway_file)],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static"), ("speed_limit", prepared.speed_limit_topic)],
        output="screen",
        respawn=True,
        respawn_delay=1.0,
        on_exit=stop_if_refused,
    )
    arguments = {
        "params_file": str(prepared.nav2_file),
        "map": given["map"] and str(Path(given["map"]).expanduser()),
        "namespace": namespace,
        "use_namespace": str(bool(namespace)),
        # The bringup evaluates these as Python, where `true` is an error.
        **{name: str(value) for name, value in switches.items()},
    }
    nav2 = IncludeLaunchDescription(
        str(Path(given["bringup"]).expanduser()), launch_arguments=arguments.items()
    )
    # The group keeps the rewritten params_file from a launch file that includes this one for each robot.
    return [*(LogInfo(msg=note) for note in prepared.notes), planner, GroupAction([nav2])]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in (ARGUMENTS | SWITCHES).items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=stack)])
