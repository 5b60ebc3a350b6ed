//! Parameters from the command line. r2r reads them too, but skips namespaced sections silently.

use std::panic;
use std::path::{Path, PathBuf};

use super::home;
use super::log::Fatal;
use crate::config::{Table, Value};
use crate::io::{NoSection, NodeSettings};

pub const USE_SIM_TIME: &str = "use_sim_time";

const USAGE: &str = "--ros-args [--params-file FILE] [-p NAME:=VALUE] [-r FROM:=TO]";
/// The flags that ROS itself acts on, with an operand and without.
const ROS_OPTIONS: [&str; 7] =
    ["-r", "--remap", "-e", "--enclave", "--log-level", "--log-config-file", "--log-file-name"];
const ROS_SWITCHES: [&str; 6] = [
    "--enable-rosout-logs",
    "--disable-rosout-logs",
    "--enable-stdout-logs",
    "--disable-stdout-logs",
    "--enable-external-lib-logs",
    "--disable-external-lib-logs",
];

/// What the node starts with, not yet checked.
#[derive(Default)]
pub struct Arguments {
    pub settings: NodeSettings,
    /// The parameters that are not left at their defaults.
    pub given: Vec<String>,
}

/// One place that sets parameters. Later ones win.
pub enum Source {
    File(PathBuf),
    Assignment { node: Option<String>, name: String, value: Value },
}

/// The sources among `arguments`.
pub fn sources(mut arguments: impl Iterator<Item = String>) -> Result<Vec<Source>, Fatal> {
    let mut sources = Vec::new();
    let mut for_ros = false;
    while let Some(argument) = arguments.next() {
        let mut operand = || arguments.next().ok_or(format!("{argument} needs a value"));
        match argument.as_str() {
            "--ros-args" => for_ros = true,
            "--" => for_ros = false,
            "--params-file" if for_ros => sources.push(Source::File(operand()?.into())),
            "-p" | "--param" if for_ros => sources.push(assignment(&operand()?)?),
            flag if for_ros && ROS_OPTIONS.contains(&flag) => drop(operand()?),
            flag if for_ros && ROS_SWITCHES.contains(&flag) => {}
            // ROS would pass over a misspelt --params-file, and leave the default robot in force.
            _ => return Err(format!("{argument} is not understood; usage: {USAGE}").into()),
        }
    }
    Ok(sources)
}

/// Reads `[NODE:]NAME:=VALUE`, where the value is YAML.
fn assignment(text: &str) -> Result<Source, Fatal> {
    let (target, value) = text.split_once(":=").ok_or(format!("-p {text} must be NAME:=VALUE"))?;
    let (node, name) = target.split_once(':').map_or((None, target), |(node, name)| (Some(node), name));
    let value = Value::Text(serde_yaml::from_str(value).unwrap_or_else(|_| value.to_owned()));
    Ok(Source::Assignment { node: node.map(String::from), name: name.to_owned(), value })
}

/// What `sources` give any of `nodes`, which are fully qualified names. Later nodes win.
pub fn read(sources: &[Source], nodes: &[&str]) -> Result<Arguments, Fatal> {
    let is_ours = |name: &str| nodes.iter().any(|node| node.rsplit('/').next() == Some(name));
    let mut arguments = Arguments::default();
    for source in sources {
        match source {
            Source::File(path) => arguments.apply_file(path, nodes)?,
            Source::Assignment { node: Some(other), .. } if !is_ours(other) => {}
            Source::Assignment { name, value, .. } => arguments.set(name, value)?,
        }
    }
    Ok(arguments)
}

impl Arguments {
    fn apply_file(&mut self, path: &Path, nodes: &[&str]) -> Result<(), Fatal> {
        let mut unaddressed = Vec::new();
        for node in nodes {
            let use_sim_time = crate::io::use_sim_time(path, node)?;
            if let Some(value) = &use_sim_time {
                self.set(USE_SIM_TIME, value)?;
            }
            let applied = self.settings.apply_file(path, node).map(|names| self.given.extend(names));
            let Err(error) = applied else { continue };
            match error.problem.downcast_ref() {
                // `ros2 launch` passes use_sim_time to every node in a file of its own.
                Some(NoSection { found, .. }) if use_sim_time.is_some() && found == &["/**"] => {}
                Some(_) => unaddressed.push(error),
                None => return Err(error.into()),
            }
        }
        if unaddressed.len() == nodes.len() { Err(unaddressed.remove(0).into()) } else { Ok(()) }
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), Fatal> {
        if name == USE_SIM_TIME {
            self.settings.use_sim_time =
                value.as_bool().ok_or(format!("{name} must be true or false, not {value}"))?;
            return Ok(());
        }
        self.given.push(name.into());
        Ok(self.settings.set(name, value)?)
    }
}

/// Starts ROS on the process's arguments.
pub fn context(sources: &[Source]) -> Result<r2r::Context, Fatal> {
    for source in sources {
        if let Source::File(path) = source {
            // Our own reader names the line at fault, where ROS would only stop.
            crate::io::use_sim_time(path, "/")?;
        }
    }
    if !std::env::args().any(|argument| argument == "--disable-external-lib-logs") {
        home::check_log_folder()?;
    }
    // r2r panics with ROS's explanation when ROS rejects an argument.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let context = panic::catch_unwind(r2r::Context::create);
    panic::set_hook(hook);
    Ok(context.map_err(|why| why.downcast_ref::<String>().cloned().unwrap_or_default())??)
}
