//! The options that set parameters.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::config::{Config, Table, Value};
use crate::io::{NoSection, NodeSettings};

#[derive(clap::Args)]
#[command(next_help_heading = "Parameters")]
pub struct Settings {
    /// A ROS parameter file; later files win
    #[arg(long, value_name = "FILE")]
    params: Vec<PathBuf>,
    /// The node whose sections of that file apply, such as /robot1/clearway
    #[arg(long, value_name = "NAME", default_value = "/clearway", requires = "params")]
    node: String,
    /// One parameter, such as robot.radius=0.3; repeatable, and wins over files
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, Value)>,
}

impl Settings {
    pub fn files(&self) -> &[PathBuf] {
        &self.params
    }

    pub fn config(&self) -> Result<Config> {
        self.config_with(|_| ())
    }

    /// `last_word` wins over every setting.
    pub fn config_with(&self, last_word: impl FnOnce(&mut Config)) -> Result<Config> {
        let mut settings = NodeSettings::default();
        for file in &self.params {
            match settings.apply_file(file, &self.node) {
                Err(error) if error.problem.is::<NoSection>() => {
                    bail!("{error}; --node picks the node")
                }
                other => drop(other?),
            }
        }
        for (name, value) in &self.set {
            settings.set(name, value)?;
        }
        last_word(&mut settings.config);
        Ok(settings.checked()?.config)
    }
}

/// `NAME=VALUE`, or `NAME:=VALUE` as ROS spells it.
pub fn assignment(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as robot.radius=0.3")?;
    Ok((name.trim_end_matches(':').trim().to_owned(), Value::Text(value.to_owned())))
}
