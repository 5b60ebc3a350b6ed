<?xml version="1.0"?>
<package format="3">
  <name>clearway</name>
  <version>0.1.0</version>
  <description>A global planner whose paths are certified to keep clear of obstacles</description>
  <maintainer email="clearway@example.org">The Clearway project</maintainer>
  <license>Apache-2.0</license>

  <!-- Cargo is needed too, and rosdep's is too old: install Ubuntu's cargo-1.89, or use rustup. -->
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <build_depend condition="$ROS_DISTRO == jazzy">libclang-dev</build_depend>

  <depend>nav2_core</depend>
  <depend>nav2_costmap_2d</depend>
  <depend>pluginlib</depend>
  <depend>rclcpp</depend>
  <depend>rclcpp_lifecycle</depend>
  <depend>tf2_ros</depend>
  <depend>rcl</depend>
  <depend>rcl_action</depend>

  <!-- scripts/message-packages.txt names the same message packages to r2r. -->
  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>diagnostic_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>map_msgs</depend>
  <depend>nav2_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rcl_interfaces</depend>
  <depend>rosgraph_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>std_srvs</depend>
  <depend>tf2_msgs</depend>
  <depend>visualization_msgs</depend>

  <!-- Some launch files also use rviz2, ros_gz or nav2_bringup, which would put Gazebo on every robot. -->
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
