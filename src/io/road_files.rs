//! The places file and the graph file that the parameters name.

use std::path::Path;

use super::error::FileError;
use super::graph::GraphFile;
use crate::config::Config;
use crate::planner::Planner;
use crate::route::roads::Places;

/// What `map.places_file` and `roadmap.file` hold; nothing where they are unset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoadFiles {
    /// The named places.
    pub places: Places,
    graph: Option<GraphFile>,
}

impl RoadFiles {
    /// The graph, if one is named.
    pub fn graph(&self) -> Option<&GraphFile> {
        self.graph.as_ref()
    }

    /// Reads both files.
    pub fn load(config: &Config) -> Result<Self, FileError> {
        Ok(Self { places: load_places(config)?, graph: load_graph(config)? })
    }
}

/// The file that a parameter names, unless it is unset.
pub(super) fn named(file: &str) -> Option<&Path> {
    (!file.is_empty()).then_some(file.as_ref())
}

pub(super) fn load_places(config: &Config) -> Result<Places, FileError> {
    named(&config.map.places_file).map_or_else(|| Ok(Places::default()), Places::load)
}

pub(super) fn load_graph(config: &Config) -> Result<Option<GraphFile>, FileError> {
    named(&config.roadmap.file).map(|file| GraphFile::load(file, config)).transpose()
}

impl Planner {
    /// Puts `files` in force.
    pub(crate) fn set_road_files(&mut self, files: &RoadFiles) {
        self.set_places(files.places.clone());
        self.set_road_network(files.graph.as_ref().map(|graph| graph.network.clone()));
    }

    /// What a person should know about the `files` in force, such as each edge that is left out.
    pub fn notes_on(&mut self, files: &RoadFiles) -> Vec<String> {
        let Some(graph) = &files.graph else { return Vec::new() };
        let mut notes = graph.notes(self.map().frame(), self.config());
        let rejections = self.prepare_roads().rejections();
        notes.extend(rejections.iter().map(|rejection| format!("{rejection}, so it is left out")));
        notes
    }
}
