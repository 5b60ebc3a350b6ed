//! Changing parameters while the node runs.

use std::sync::Arc;

use super::{Engine, Report, attempt, blank, load, text};
use crate::config::Config;
use crate::io::{RoadFiles, SetupError};
use crate::model::Footprint;
use crate::planner::Planner;
use crate::ros::common::footprint_memory::NewBody;
use crate::ros::common::parameters::{Assignments, Change, Verdict};

impl Engine {
    pub(super) fn configure_all(&mut self, change: Change) -> Report {
        let before = self.planner.config().clone();
        let verdicts = change.apply(|assignments| self.configure(assignments));
        let config = self.planner.config();
        self.rules += u64::from(*config != before);
        let unsaved = self.footprints.keep(NewBody::Parameter(config.robot.footprint.clone())).err();
        Report::Configured { change, verdicts, unsaved }
    }

    pub(super) fn set_footprint(&mut self, footprint: Footprint) -> Report {
        let mut config = self.planner.config().clone();
        let is_known = config.robot.footprint.replace(footprint.clone()).as_ref() == Some(&footprint);
        let verdict = if is_known { Ok(()) } else { self.set_config(config) };
        let unsaved = verdict.is_ok().then(|| self.footprints.keep(NewBody::Published(footprint)).err());
        Report::FootprintSet { verdict, unsaved: unsaved.flatten() }
    }

    /// Applies all of `assignments`, or none.
    fn configure(&mut self, assignments: &Assignments) -> Verdict {
        let config = assignments.applied_to(self.planner.config())?;
        // A graph's limits may be shares of the top speed.
        let is_stale = ["map.places_file", "roadmap.file"].iter().any(|name| assignments.has(name))
            || config.robot.max_speed != self.planner.config().robot.max_speed;
        let files = is_stale.then(|| RoadFiles::load(&config)).transpose().map_err(text)?;
        self.set_config(config)?;
        if let Some(files) = files.filter(|files| *files != *self.road_files) {
            self.planner.set_road_files(&files);
            self.road_files = Arc::new(files);
            self.rules += 1;
        }
        Ok(())
    }

    fn set_config(&mut self, config: Config) -> Verdict {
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
