//! The planner's road network. It is made when first needed, and kept up to date from then on.

use kurbo::Vec2;

use super::Planner;
use crate::Point;
use crate::config::Algorithm;
use crate::map::{Closure, Needs};
use crate::roadmap::{Mismatch, Place, Rejection, Roadmap};

impl Planner {
    /// The road network for the static map and the keep-out mask as they are now.
    pub fn roadmap(&mut self) -> &Roadmap {
        self.world.set_needs(Needs { has_roads: true, reach: crate::map::MAX_REACH, ..self.world.needs });
        // Only a search past its limit of nodes can fail, and the next plan then says so.
        drop(self.roads.catch_up(&self.world, &mut self.search, &self.config));
        &self.roads.roadmap
    }

    /// Makes the network now, if plans will use it, so that the next plan does not have to.
    pub fn prepare_roads(&mut self) {
        if self.config.search.algorithm == Algorithm::Roadmap {
            self.roadmap();
        }
    }

    /// Plans on a user's own network, whose lanes are then kept to; `None` goes back to extraction.
    ///
    /// Each edge needs its ids, `speed_limit` and `penalty`; the rest is measured. Edges that do not
    /// keep the promise are left out, now and after each change of the map, and those are returned.
    pub fn set_roadmap(&mut self, drawn: Option<Roadmap>) -> &[Rejection] {
        let places = std::mem::take(&mut self.roads.places);
        self.roads = Default::default();
        (self.roads.drawn, self.roads.places) = (drawn, places);
        self.roadmap();
        &self.roads.rejections
    }

    /// Gives each of `places` that the robot fits in a node of the extracted network.
    pub fn set_places(&mut self, places: &[Place]) {
        if self.roads.places != places {
            (self.roads.places, self.roads.made_for) = (places.to_vec(), 0);
        }
    }

    /// Proves that the network joins exactly what the grid joins, tiny regions apart.
    pub fn check_roadmap(&mut self) -> Result<(), Mismatch> {
        self.roadmap();
        self.roads.check(&self.world)
    }

    /// A closure that shuts the road with this id, across its whole width at the middle of its length.
    pub fn closure_of_road(&mut self, road: u32) -> Option<Closure> {
        let edges: Vec<_> = self.roadmap().edges.iter().filter(|edge| edge.road == road).cloned().collect();
        let mut to_go = edges.iter().map(|edge| edge.length).sum::<f64>() / 2.0;
        let middle = edges.iter().find(|edge| {
            to_go -= edge.length;
            to_go <= 1e-9
        });
        Some(Closure { name: format!("road {road}"), ..self.closure_of_edge(middle?.id)? })
    }

    /// A closure that shuts the edge with this id, both ways, across the road's whole width.
    pub fn closure_of_edge(&mut self, id: u32) -> Option<Closure> {
        let edge = self.roadmap().edges.iter().find(|edge| edge.id == id)?.clone();
        let (world, nodes) = (&self.world, &self.roads.roadmap.nodes);
        let point =
            |id| nodes.iter().find(|node| node.id == id).map(|node| world.frame().to_grid(node.position));
        let (a, b) = (point(edge.from)?, point(edge.to)?);
        let (middle, along) = (a.midpoint(b), Vec2::from_angle((b - a).angle()));
        // To the wall on each side, but in a hall no farther than the road is wide.
        let [left, right] = [along.turn_90(), -along.turn_90()].map(|side| {
            let mut steps =
                (1..world.cells(edge.mean_width) as u32).map(|cells| middle + side * f64::from(cells));
            let at_wall = steps.find(|&point| world.walls.distance_to_point(point, 1.0) == 0.0);
            at_wall.unwrap_or(middle + side * world.cells(edge.mean_width))
        });
        let corners = [left - along, left + along, right + along, right - along];
        let polygon: Vec<Point> = corners.map(|corner| world.frame().to_world(corner)).into();
        Some(Closure { name: format!("edge {id}"), polygon, cost: None, expires: None })
    }
}
