//! Changing parameters while the node runs.

use std::sync::Arc;

use super::{Engine, Report, attempt, blank, load, text};
use crate::ros::parameters::{Assignments, Change, Verdict};
use crate::{Config, Footprint, Planner, RoadFiles, SetupError};

impl Engine {
    pub(super) fn configure_all(&mut self, change: Change) -> Report {
        let file = self.planner.config().map.file.clone();
        let verdicts = change.batches().iter().map(|batch| self.configure(batch)).collect();
        let config = Box::new(self.planner.config().clone());
        let new_map = (config.map.file != file).then(|| self.grid().clone());
        Report::Configured { change, verdicts, config, new_map, places: self.places().clone() }
    }

    pub(super) fn set_footprint(&mut self, footprint: Footprint) -> Report {
        let mut config = self.planner.config().clone();
        if config.robot.footprint.replace(footprint.clone()).as_ref() == Some(&footprint) {
            return Report::Nothing;
        }
        Report::FootprintSet(self.set_config(config).map(|()| footprint))
    }

    /// Applies all of `assignments`, or none.
    fn configure(&mut self, assignments: &Assignments) -> Verdict {
        let config = assignments.applied_to(self.planner.config())?;
        // A graph's limits may be shares of the top speed.
        let is_stale = ["map.places_file", "roadmap.file"].iter().any(|name| assignments.has(name))
            || config.robot.max_speed != self.planner.config().robot.max_speed;
        let files = is_stale.then(|| RoadFiles::load(&config)).transpose().map_err(text)?;
        self.set_config(config)?;
        if let Some(files) = files.filter(|files| *files != self.road_files) {
            self.planner.set_road_files(&files);
            self.road_files = files;
            self.mission.iter_mut().for_each(|(mission, _)| mission.ask_for_new_plan());
        }
        Ok(())
    }

    pub(super) fn set_config(&mut self, config: Config) -> Verdict {
        if config.map.file == self.planner.config().map.file {
            return attempt(&mut self.planner, |planner| planner.set_config(config));
        }
        // By way of a blank map, since the old map need not suit the new parameters, nor the reverse.
        let mut planner = self.planner.clone();
        let (blank, grid) = (Arc::new(blank().map_err(text)?), Arc::new(load(&config)?));
        let file = config.map.file.clone();
        let change = |planner: &mut Planner| {
            planner.set_map(blank)?;
            planner.set_config(config)?;
            planner.set_map(grid).map_err(SetupError::from)
        };
        attempt(&mut planner, change).map_err(|error| format!("{file}: {error}"))?;
        self.planner = planner;
        Ok(())
    }
}
