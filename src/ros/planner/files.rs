//! The node's parameters and the files that they name. They change on the map updater's thread.

use std::fmt::Display;
use std::sync::Arc;

use super::closures;
use super::context::Context;
use super::edits::{Edit, Edited, InForce};
use crate::config::Config;
use crate::io::{ClosureFile, NodeSettings, RoadFiles, SetupError};
use crate::map::{Closure, OccupancyGrid};
use crate::nav2::Body;
use crate::planner::{Planner, Workspace};
use crate::ros::common::footprint_memory::{FootprintMemory, NewBody};
use crate::ros::common::parameters::{Assignments, ParameterWrite, Verdict};
use crate::runtime::{Files, MapUpdater};

pub struct NodeFiles {
    pub settings: NodeSettings,
    pub road_files: Arc<RoadFiles>,
    pub closures: ClosureFile,
    pub footprints: FootprintMemory,
    /// For looking up the road that a closure names.
    pub workspace: Workspace,
}

impl Files<Context> for NodeFiles {
    fn prepare(&self, grid: Arc<OccupancyGrid>) -> Result<Planner, String> {
        self.planner(grid, &self.settings.config).map_err(text)
    }

    fn closures(&mut self) -> &[Closure] {
        self.closures.drop_expired();
        self.closures.closures().list()
    }

    fn apply(&mut self, edit: Edit, updater: &mut MapUpdater) -> Edited {
        match edit {
            Edit::Body(body) => self.set_body(body, updater),
            Edit::ClearObstacles(call) => {
                updater.edit_layer(Planner::clear_obstacles);
                Edited::ObstaclesCleared(call)
            }
            Edit::Closures(call) => {
                let verdict = call.apply(&mut self.closures, updater.planner(), &mut self.workspace);
                Edited::Closures(call, verdict)
            }
            Edit::ReadClosures => {
                Edited::ClosuresRead(closures::reload(&mut self.closures, &self.settings.config))
            }
            Edit::Parameters(change) => self.set_parameters(change, updater),
        }
    }
}

impl NodeFiles {
    /// A planner on the `map.file` of `config`.
    pub fn load_map(&self, config: &Config) -> Result<Planner, String> {
        let grid = OccupancyGrid::load(config.map.file.as_ref()).map_err(text)?;
        self.planner(Arc::new(grid), config).map_err(|error| match error {
            SetupError::Grid(error) => format!("{}: {error}", config.map.file),
            other => text(other),
        })
    }

    fn planner(&self, grid: Arc<OccupancyGrid>, config: &Config) -> Result<Planner, SetupError> {
        Planner::with_files(grid, config.clone(), &self.road_files, self.closures.closures().list())
    }

    fn set_body(&mut self, body: Body, updater: &mut MapUpdater) -> Edited {
        let mut config = self.settings.config.clone();
        body.put_in(&mut config.robot);
        if config != self.settings.config {
            if let Err(fault) = updater.try_edit(|planner| planner.set_config(config.clone())) {
                return Edited::Body { outcome: Err(fault), unsaved: None };
            }
            self.settings.config = config;
        }
        let new =
            self.settings.config.robot.footprint.clone().map_or(NewBody::Parameter(None), NewBody::Published);
        Edited::Body { outcome: Ok(body), unsaved: self.footprints.keep(new).err() }
    }

    fn set_parameters(&mut self, change: ParameterWrite, updater: &mut MapUpdater) -> Edited {
        let before = self.settings.clone();
        let verdicts = change.apply(|assignments| self.assign(assignments, updater));
        let (settings, road_files) = (self.settings.clone(), self.road_files.clone());
        if settings != before {
            updater.outdate_plans();
        }
        let unsaved = self.footprints.keep(NewBody::Parameter(settings.config.robot.footprint.clone())).err();
        let has_new_map = settings.config.map.file != before.config.map.file;
        let new_map = updater.planner().filter(|_| has_new_map).map(|planner| planner.grid().clone());
        Edited::Parameters {
            change,
            verdicts,
            unsaved,
            in_force: Box::new(InForce { settings, road_files, new_map }),
        }
    }

    /// Applies all of `assignments`, or none.
    fn assign(&mut self, assignments: &Assignments, updater: &mut MapUpdater) -> Verdict {
        let settings = assignments.applied_to(&self.settings)?;
        let (old, new) = (&self.settings.config, &settings.config);
        let is_stale = ["map.places_file", "roadmap.file"].iter().any(|name| assignments.has(name));
        let files = is_stale.then(|| RoadFiles::load(new)).transpose().map_err(text)?;
        if new.map.file == old.map.file {
            updater.try_edit(|planner| planner.set_config(new.clone()))?;
        } else {
            // Afresh, since the old map need not suit the new parameters, nor the reverse.
            updater.set_planner(|| self.load_map(new))?;
        }
        if let Some(files) = files.filter(|files| *files != *self.road_files) {
            updater.edit_layer(|planner| planner.set_road_files(&files));
            updater.outdate_plans();
            self.road_files = Arc::new(files);
        }
        self.settings = settings;
        Ok(())
    }
}

fn text(error: impl Display) -> String {
    error.to_string()
}
