"""Starts Gazebo on a map, with the planner, the follower, and RViz to send them goals."""

import subprocess
import tempfile
from pathlib import Path

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    SetEnvironmentVariable,
)
from launch.event_handlers import OnShutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

SHARE = Path(get_package_share_directory("clearway"))
ARGUMENTS = {
    "params_file": (str(SHARE / "config/clearway.yaml"), "The parameter file, which also sizes the robot"),
    "map": (str(SHARE / "maps/warehouse.yaml"), "A map_server YAML file"),
    "start": ("", "X,Y[,YAW]; empty puts the robot in the middle of the map"),
    "gui": ("false", "Whether to show Gazebo's window"),
    "rviz": ("true", "Whether to start RViz"),
}
# [ leads from Gazebo to ROS, and ] the other way.
BRIDGED = [
    "/clock@rosgraph_msgs/msg/Clock[gz.msgs.Clock",
    "/scan@sensor_msgs/msg/LaserScan[gz.msgs.LaserScan",
    "/odom@nav_msgs/msg/Odometry[gz.msgs.Odometry",
    "/ground_truth_tf@tf2_msgs/msg/TFMessage[gz.msgs.Pose_V",
    "/cmd_vel@geometry_msgs/msg/Twist]gz.msgs.Twist",
]


def include(file: Path, **arguments: str) -> IncludeLaunchDescription:
    return IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(file)), launch_arguments=arguments.items()
    )


def scene(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    parameters, map_file = (str(Path(given[name]).expanduser()) for name in ("params_file", "map"))
    folder = tempfile.TemporaryDirectory(prefix="clearway-sim-")
    world, mesh = Path(folder.name, "world.sdf"), Path(folder.name, "walls.obj")
    command = [f"{get_package_prefix('clearway')}/lib/clearway/clearway", "world", map_file]
    command += [f"--params={parameters}", f"--mesh={mesh}"]
    if given["start"]:
        command.append(f"--start={given['start']}")
    world.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    gazebo = Path(get_package_share_directory("ros_gz_sim"), "launch/gz_sim.launch.py")
    window = "" if given["gui"].lower() in ("true", "1") else "-s"
    follower = ["--params-file", parameters, "-p", "use_sim_time:=true", "-p", "follow.stamped:=false"]
    return [
        # The simulated robot's commands must not reach a real one on the same network.
        SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST"),
        SetEnvironmentVariable("GZ_IP", "127.0.0.1"),
        include(gazebo, gz_args=f"-r {window} {world}", on_exit_shutdown="true"),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            arguments=BRIDGED,
            remappings=[("/ground_truth_tf", "/tf")],
        ),
        include(Path(__file__).with_name("planner.launch.py"), use_sim_time="true"),
        Node(package="clearway", executable="follower", ros_arguments=follower, output="screen"),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup())),
    ]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=scene)])
