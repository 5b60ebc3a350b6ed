//! The folder where ROS keeps its logs.

use crate::io::home::{folder_in, ros_home};

/// Refuses a log folder that ROS could not write to, since ROS would stop without naming it.
pub fn check_log_folder() -> Result<(), String> {
    const ADVICE: &str = "set ROS_LOG_DIR to a folder that this user can write to";
    let folder = folder_in("ROS_LOG_DIR").or_else(|| Some(ros_home()?.join("log")));
    let folder = folder.ok_or_else(|| format!("there is no home folder for ROS's log; {ADVICE}"))?;
    let probe = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    probe.map(drop).map_err(|why| format!("ROS cannot keep its log in {}: {why}; {ADVICE}", folder.display()))
}
