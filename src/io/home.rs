//! ROS's own folder, where the nodes and plugins keep what must outlive them.

use std::path::PathBuf;

/// `ROS_HOME`, or else `~/.ros`.
pub fn ros_home() -> Option<PathBuf> {
    folder_in("ROS_HOME").or_else(|| Some(std::env::home_dir()?.join(".ros")))
}

/// The folder that an environment variable names. As in ROS, it may begin with `~`.
pub fn folder_in(variable: &str) -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os(variable).filter(|folder| !folder.is_empty())?);
    match folder.strip_prefix("~") {
        Ok(rest) => Some(std::env::home_dir()?.join(rest)),
        Err(_) => Some(folder),
    }
}
