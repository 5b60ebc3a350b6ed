//! `clearway replay`: a snapshot's request, planned again.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::console::tell;
use super::output::{Outcome, Printing};
use super::picture::Drawing;
use super::settings::assignment;
use crate::config::Value;
use crate::planner::{Planner, Recording};

#[derive(clap::Args)]
pub struct Args {
    /// A snapshot from the node, the Nav2 plugin or `plan --snapshot`
    #[arg(value_name = "FILE")]
    snapshot: PathBuf,
    /// Change a parameter, such as robot.radius=0.3; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, help_heading = "To try a cure")]
    set: Vec<(String, Value)>,
    /// Leave out this closure; repeatable
    #[arg(long, value_name = "NAME", help_heading = "To try a cure")]
    without_closure: Vec<String>,
    /// Leave out all that the scans had shown
    #[arg(long, help_heading = "To try a cure")]
    without_obstacles: bool,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    drawing: Drawing,
}

/// Returns whether there is a plan.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let recording = Recording::load(&args.snapshot)?;
    let mut planner = recording.planner()?;
    args.change(&mut planner)?;

    let began = Instant::now();
    let result = recording.replay(&mut planner);
    let (planning_time, is_same) = (began.elapsed().as_secs_f64(), recording.matches(&result));
    let (result, places) = (result.map(|plan| planner.note_detour(plan)), planner.places().clone());
    let outcome =
        Outcome { query: None, request: recording.request(), places: &places, result, planning_time };
    args.drawing.save(&mut planner, &outcome)?;
    let mut printer = args.printing.printer(out, false);
    printer.print(&mut planner, &outcome)?.into_iter().for_each(tell);
    tell(match is_same {
        true => "this is the recorded answer, bit for bit".to_owned(),
        false => format!("this differs from the recorded answer, whose status was {}", recording.status()),
    });
    Ok(outcome.result.is_ok() && !printer.has_refused)
}

impl Args {
    fn change(&self, planner: &mut Planner) -> Result<()> {
        if !self.set.is_empty() {
            let mut config = planner.config().clone();
            self.set.iter().try_for_each(|(name, value)| config.set(name, value))?;
            planner.set_config(config)?;
        }
        for name in &self.without_closure {
            let mut closures = planner.map().layers().closures.clone();
            let names = Vec::from_iter(closures.iter().map(|closure| closure.name.clone()));
            ensure!(names.contains(name), "the snapshot has no closure {name:?}; it has {names:?}");
            closures.retain(|closure| closure.name != *name);
            planner.set_closures(&closures);
        }
        if self.without_obstacles {
            planner.clear_obstacles();
        }
        Ok(())
    }
}
