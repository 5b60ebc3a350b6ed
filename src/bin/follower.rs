//! The ROS 2 node that drives a plan.

fn main() -> std::process::ExitCode {
    clearway::ros::follower_main()
}
