//! A road network, extracted from the map or drawn by a user, and routes along it.

mod assemble;
mod centre_line;
mod chains;
mod check;
mod graph;
mod network;
mod skeleton;
mod trip;

use std::collections::HashMap;

pub use check::Mismatch;
pub use graph::{Edge, Node, NodeKind, Place, Rejection, Roadmap};
pub(crate) use trip::Trip;

use crate::ends::{Stop, attachments};
use crate::map::{GridPoint, World, nearest_on};
use crate::path::{Room, relax};
use crate::search::{Options, Search};
use crate::{Config, Failure};
use assemble::Counters;
use network::Network;
use skeleton::Skeleton;

/// The planner's network, and what it takes to keep that up to date.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roads {
    pub roadmap: Roadmap,
    pub places: Vec<Place>,
    /// A user's own network, with the edges that do not fit too.
    pub drawn: Option<Roadmap>,
    pub rejections: Vec<Rejection>,
    /// The version of the static map that the network is for; 0 to have it made afresh.
    pub made_for: u64,
    network: Network,
    skeleton: Skeleton,
    counters: Counters,
}

impl Roads {
    fn is_drawn(&self) -> bool {
        self.drawn.is_some()
    }

    /// Brings the network up to date with the static map, and its costs with everything else.
    pub fn catch_up(&mut self, world: &World, search: &mut Search, config: &Config) -> Result<(), Failure> {
        let options = &Options::unhurried();
        if self.made_for != world.static_version() {
            let bare = world.without_passing_obstacles();
            match self.drawn.clone() {
                Some(drawn) => self.adopt(&bare, drawn, config),
                None => self.extract(&bare, search, options, config)?,
            }
            (self.network, self.made_for) = (Network::new(world, &self.roadmap), world.static_version());
        }
        self.network.catch_up(world, &self.roadmap, search, options, config)
    }

    /// Whether the network joins exactly what the static map joins.
    pub fn check(&self, world: &World) -> Result<(), Mismatch> {
        check::check(&world.without_passing_obstacles(), &self.roadmap)
    }

    fn extract(
        &mut self,
        world: &World,
        search: &mut Search,
        options: &Options,
        config: &Config,
    ) -> Result<(), Failure> {
        let before = std::mem::take(&mut self.roadmap);
        if let Some(areas) = world.static_changes_since(self.made_for) {
            self.skeleton.redraw(world, &skeleton::affected(world, areas));
            self.roadmap = self.trace(world, &before, search, options, config)?;
            // An edit can join two places whose centre lines are both far from it.
            if check::check(world, &self.roadmap).is_ok() {
                return Ok(());
            }
        }
        self.skeleton.redraw(world, &world.walls.tiling().tiles().collect::<Vec<_>>());
        self.roadmap = self.trace(world, &before, search, options, config)?;
        Ok(())
    }

    fn trace(
        &mut self,
        world: &World,
        before: &Roadmap,
        search: &mut Search,
        options: &Options,
        config: &Config,
    ) -> Result<Roadmap, Failure> {
        let (regions, mut lines) = (check::regions(world), Vec::new());
        for cells in chains::roads(world, &self.skeleton) {
            if world.component(cells[0]).is_some_and(|component| regions.contains_key(&component)) {
                let lone = || Ok(vec![Stop::on(world, cells[0]).point]);
                lines.push(if cells.len() == 1 {
                    lone()
                } else {
                    centre_line::fit(world, search, &cells, options)
                }?);
            }
        }
        for place in self.places.iter().map(|place| world.frame().to_grid(place.pose.position)) {
            let Some((stop, _)) =
                world.walls.covers(place).then(|| attachments(world, place).next()).flatten()
            else {
                continue;
            };
            let join = |point: GridPoint| Stop::joined_to(world, point, stop.cell);
            if let Some(branch) =
                assemble::branch_off(world, &mut lines, place, |point| join(point).is_some()).and_then(join)
            {
                lines.push(relax(&Room::new(world), search.leg(world, branch, stop, options)?).line);
            }
        }
        let mut roadmap = assemble::assemble(world, &lines, before, &mut self.counters, config);
        assemble::name_places(&mut roadmap, &self.places);
        Ok(roadmap)
    }

    /// Certifies and measures each edge of a user's network, and leaves out those that fail.
    fn adopt(&mut self, world: &World, Roadmap { nodes, edges }: Roadmap, config: &Config) {
        let positions: HashMap<u32, _> = nodes.iter().map(|node| (node.id, node.position)).collect();
        let certified = |edge: Edge| {
            let position =
                |node| positions.get(&node).copied().ok_or(Rejection::NoSuchNode { edge: edge.id, node });
            let (from, to, needed) = (position(edge.from)?, position(edge.to)?, config.inflation_radius());
            let [a, b] = [from, to].map(|end| world.frame().to_grid(end));
            let is_on_map = world.walls.covers(a) && world.walls.covers(b);
            let measured = if is_on_map { assemble::measure(world, a, b, config) } else { Edge::default() };
            let Edge { length, least_width, mean_width, .. } = measured;
            if least_width < 2.0 * needed || least_width == 0.0 {
                return Err(Rejection::TooClose { edge: edge.id, from, to, room: least_width / 2.0, needed });
            }
            let speed_limit = edge.speed_limit.min(config.robot.max_speed).max(config.robot.min_speed);
            Ok(Edge { length, least_width, mean_width, speed_limit, penalty: edge.penalty.max(0.0), ..edge })
        };
        let (mut kept, mut rejections) = (Vec::new(), Vec::new());
        for outcome in edges.into_iter().map(certified) {
            match outcome {
                Ok(edge) => kept.push(edge),
                Err(rejection) => rejections.push(rejection),
            }
        }
        (self.roadmap, self.rejections) = (Roadmap { nodes, edges: kept }, rejections);
        assemble::classify(&mut self.roadmap);
    }
}
