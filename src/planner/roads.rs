//! The planner's road network. It is made when first needed, and kept up to date from then on.

use super::Planner;
use crate::config::Config;
use crate::map::{Inflation, MAX_REACH};
use crate::model::Budget;
use crate::route::roads::{Node, Place, Places, PreparedRoads, RoadNetwork};

impl Planner {
    /// Makes the road network, or brings it up to date, so that the next plan along it does not have to.
    ///
    /// If `search.algorithm` has no use for roads, the map is first prepared again for them.
    pub fn prepare_roads(&mut self) -> PreparedRoads<'_> {
        self.map.set_inflation(Inflation { has_roads: true, reach: MAX_REACH, ..*self.map.inflation() });
        // Only a search past its limit of nodes can fail, and the next plan then says so.
        drop(self.roads.catch_up(&self.map, &self.config, &Budget::unlimited()));
        PreparedRoads { map: &self.map, roads: &self.roads }
    }

    /// Plans on a user's own network, whose lanes are then kept to; `None` goes back to extraction.
    ///
    /// Each edge needs its ids, `speed_limit`, costs and operations; the rest is measured.
    pub fn set_road_network(&mut self, drawn: Option<RoadNetwork>) {
        if drawn != self.roads.drawn {
            let lanes = drawn.iter().flat_map(RoadNetwork::lines).map(|(edge, ends)| (edge.id, ends));
            self.map.set_lanes(lanes.collect());
            let places = std::mem::take(&mut self.roads.places);
            self.roads = Default::default();
            (self.roads.drawn, self.roads.places) = (drawn, places);
        }
    }

    /// Gives each of `places` that the robot fits in a node of the extracted network, and puts their
    /// approaches in force.
    pub fn set_places(&mut self, places: Places) {
        self.map.set_docks(places.list().iter().filter_map(Place::dock).collect());
        if self.roads.places != places {
            (self.roads.places, self.roads.made_for) = (places, None);
        }
    }

    pub(crate) fn road_nodes(&self) -> &[Node] {
        &self.roads.network.nodes
    }

    /// The named places.
    pub fn places(&self) -> &Places {
        &self.roads.places
    }

    pub(super) fn outdate_roads_unless_like(&mut self, other: &Config) {
        let own = &self.config;
        if (&other.robot, &other.path, &other.roadmap) != (&own.robot, &own.path, &own.roadmap)
            || other.full_speed() != own.full_speed()
        {
            self.roads.made_for = None;
        }
    }
}
