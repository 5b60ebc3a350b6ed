//! ROS's own folder, where the nodes keep what must outlive them, and ROS its logs.

use std::path::PathBuf;

/// `ROS_HOME`, or else `~/.ros`.
pub fn ros_home() -> Option<PathBuf> {
    folder_in("ROS_HOME").or_else(|| Some(std::env::home_dir()?.join(".ros")))
}

/// Refuses a log folder that ROS could not write to, since ROS would stop without naming it.
pub fn check_log_folder() -> Result<(), String> {
    const ADVICE: &str = "set ROS_LOG_DIR to a folder that this user can write to";
    let folder = folder_in("ROS_LOG_DIR").or_else(|| Some(ros_home()?.join("log")));
    let folder = folder.ok_or_else(|| format!("there is no home folder for ROS's log; {ADVICE}"))?;
    let probe = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    probe.map(drop).map_err(|why| format!("ROS cannot keep its log in {}: {why}; {ADVICE}", folder.display()))
}

/// The folder that an environment variable names. As in ROS, it may begin with `~`.
fn folder_in(variable: &str) -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os(variable).filter(|folder| !folder.is_empty())?);
    match folder.strip_prefix("~") {
        Ok(rest) => Some(std::env::home_dir()?.join(rest)),
        Err(_) => Some(folder),
    }
}
