//! The ROS 2 node that plans.

fn main() -> std::process::ExitCode {
    clearway::ros::planner_main()
}
