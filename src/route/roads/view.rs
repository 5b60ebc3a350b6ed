//! What users may ask of the road network.

use super::barrier::barrier;
use super::check::{Mismatch, check};
use super::network::{Rejection, RoadNetwork};
use super::prepared::Roads;
use crate::map::{Closure, PreparedMap};

/// A planner's roads, up to date with its map.
#[derive(Clone, Copy, Debug)]
pub struct PreparedRoads<'a> {
    pub(crate) map: &'a PreparedMap,
    pub(crate) roads: &'a Roads,
}

impl<'a> PreparedRoads<'a> {
    /// The network for the static map and the keep-out mask.
    pub fn network(self) -> &'a RoadNetwork {
        &self.roads.network
    }

    /// The edges of a user's network that are left out, since they do not keep the promise on this map.
    pub fn rejections(self) -> &'a [Rejection] {
        &self.roads.rejections
    }

    /// Proves that the network joins exactly what the static map joins, tiny regions apart.
    pub fn check(self) -> Result<(), Mismatch> {
        check(&self.map.without_passing_obstacles(), self.network())
    }

    /// A closure that shuts the road with this id, at the middle of its length.
    pub fn closure_of_road(self, road: u32) -> Option<Closure> {
        let middle = self.network().middles().get(&road)?.0.id;
        Some(Closure { name: format!("road {road}"), ..self.closure_of_edge(middle)? })
    }

    /// A closure that shuts the edge with this id, both ways.
    pub fn closure_of_edge(self, id: u32) -> Option<Closure> {
        let polygon = barrier(self.map, self.roads, id)?;
        Some(Closure { name: format!("edge {id}"), polygon, ..Closure::default() })
    }
}
