//! The planner's road network. It is made when first needed, and kept up to date from then on.

use super::Planner;
use crate::map::{Closure, Inflation, MAX_REACH};
use crate::route::roads::{Mismatch, Places, Rejection, RoadNetwork, barrier};
use crate::search::Options;

impl Planner {
    /// The road network for the static map and the keep-out mask as they are now.
    pub fn roadmap(&mut self) -> &RoadNetwork {
        self.map.set_inflation(Inflation { has_roads: true, reach: MAX_REACH, ..*self.map.inflation() });
        // Only a search past its limit of nodes can fail, and the next plan then says so.
        drop(self.roads.catch_up(&self.map, &mut self.search, &self.config, &Options::unhurried()));
        &self.roads.roadmap
    }

    /// Makes the network now, if plans will use it, so that the next plan does not have to.
    pub fn prepare_roads(&mut self) {
        if self.config.uses_roads() {
            self.roadmap();
        }
    }

    /// Plans on a user's own network, whose lanes are then kept to; `None` goes back to extraction.
    ///
    /// Each edge needs its ids, `speed_limit` and `penalty`; the rest is measured.
    pub fn set_roadmap(&mut self, drawn: Option<RoadNetwork>) {
        if drawn != self.roads.drawn {
            let places = std::mem::take(&mut self.roads.places);
            self.roads = Default::default();
            (self.roads.drawn, self.roads.places) = (drawn, places);
        }
    }

    /// The edges of a user's network that are left out, since they do not keep the promise on this map.
    pub fn rejections(&mut self) -> &[Rejection] {
        if self.roads.is_drawn() {
            self.roadmap();
        }
        &self.roads.rejections
    }

    /// Gives each of `places` that the robot fits in a node of the extracted network.
    pub fn set_places(&mut self, places: Places) {
        if self.roads.places != places {
            (self.roads.places, self.roads.made_for) = (places, 0);
        }
    }

    /// The named places.
    pub fn places(&self) -> &Places {
        &self.roads.places
    }

    /// Proves that the network joins exactly what the grid joins, tiny regions apart.
    pub fn check_roadmap(&mut self) -> Result<(), Mismatch> {
        self.roadmap();
        self.roads.check(&self.map)
    }

    /// A closure that shuts the road with this id, at the middle of its length.
    pub fn closure_of_road(&mut self, road: u32) -> Option<Closure> {
        let middle = self.roadmap().middles().get(&road)?.0.id;
        Some(Closure { name: format!("road {road}"), ..self.closure_of_edge(middle)? })
    }

    /// A closure that shuts the edge with this id, both ways.
    pub fn closure_of_edge(&mut self, id: u32) -> Option<Closure> {
        self.roadmap();
        let polygon = barrier(&self.map, &self.roads, id)?;
        Some(Closure { name: format!("edge {id}"), polygon, cost: None, expires: None })
    }
}
