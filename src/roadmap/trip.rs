//! One leg of a journey along the roads, with its first and last metres on the grid.

use super::network::Ramp;
use super::{NodeKind, Roads, nearest_on};
use crate::ends::Stop;
use crate::map::{Cell, GridPoint, World, point_to_segment_squared};
use crate::path::{Course, Passage, Polyline, Room, relax, straighten, without_repeats};
use crate::search::{Options, Search};
use crate::{Config, Failure};

/// This many of the nearest edges are tried as ways onto and off the network.
const RAMPS: usize = 24;
/// On a network that a user drew, a metre off the roads costs this many on them.
const OFF_ROAD: f64 = 5.0;
/// Such a network is joined at a slant, this many metres along.
const RUN_IN: f64 = 1.0;

pub struct Trip<'a> {
    pub world: &'a World,
    pub roads: &'a Roads,
    pub search: &'a mut Search,
    pub options: &'a Options,
    pub config: &'a Config,
}

impl Trip<'_> {
    /// The way between two stops of one component: on the grid alone where the roads offer none.
    pub fn course(&mut self, from: Stop, to: Stop) -> Result<Course, Failure> {
        let (world, network) = (self.world, &self.roads.network);
        let (entries, exits) = (self.ramps(from)?, self.ramps(to)?);
        let Some((entry, links, exit)) = network.route(&entries, &exits, to.point) else {
            return Ok(Course { is_off_road: self.roads.is_drawn(), ..self.on_grid(from, to)? });
        };
        let (centre, passages) = self.centre_line(entry, &links, exit);
        let direct = from.point.distance(to.point);
        let local =
            world.cells(if self.roads.is_drawn() { RUN_IN } else { self.config.roadmap.local_distance });
        let is_next_door = if self.roads.is_drawn() {
            OFF_ROAD * direct <= entry.cost + exit.cost
        } else {
            centre.length() <= 2.0 * local
        };
        let stop_at = |along: f64| {
            Some(Cell::containing(centre.at(along))).filter(|&cell| world.connects(cell, from.cell))
        };
        let local = local.min(centre.length() / 2.0);
        let (false, Some(on), Some(off)) = (is_next_door, stop_at(local), stop_at(centre.length() - local))
        else {
            return Ok(Course { passages, ..self.on_grid(from, to)? });
        };

        let (on, off) = (Stop::on(world, on), Stop::on(world, off));
        let (first, last) = (self.on_grid(from, on)?, self.on_grid(off, to)?);
        let mut middle = vec![on.point];
        for next in centre.between(local, centre.length() - local).chain([off.point]) {
            self.extend_safely(&mut middle, next, from.cell)?;
        }
        let route = without_repeats([&first.route[..], &middle, &last.route].concat());
        let line = without_repeats([first.line, middle, last.line].concat());
        // The middle of a hall is no place to go, but the lanes that a user drew are to be kept.
        let line = if self.roads.is_drawn() { line } else { straighten(&Room::new(world), &line) };
        Ok(Course { route, line, passages, fell_back: first.fell_back || last.fell_back, is_off_road: false })
    }

    fn on_grid(&mut self, from: Stop, to: Stop) -> Result<Course, Failure> {
        Ok(relax(&Room::new(self.world), self.search.leg(self.world, from, to, self.options)?))
    }

    /// Adds `next` to `line`: by a search if something is in the way, and not at all if it stands on it.
    fn extend_safely(
        &mut self,
        line: &mut Vec<GridPoint>,
        next: GridPoint,
        within: Cell,
    ) -> Result<(), Failure> {
        let (world, last) = (self.world, line[line.len() - 1]);
        if world.is_clear(last, next) {
            line.push(next);
        } else if let [Some(from), Some(to)] = [last, next].map(|point| Stop::joined_to(world, point, within))
        {
            line.extend(self.on_grid(from, to)?.line);
        }
        Ok(())
    }

    /// The open edges near `stop` that it sees or, if it sees none, the nearest that it can reach.
    fn ramps(&mut self, stop: Stop) -> Result<Vec<Ramp>, Failure> {
        let (world, network) = (self.world, &self.roads.network);
        let gap = |link: usize| {
            point_to_segment_squared(stop.point, network.ends(link).0, network.ends(link).1).to_bits()
        };
        let open = (0..network.links.len()).filter(|&link| network.links[link].cost.is_finite());
        let mut nearest: Vec<(u64, usize)> = open.map(|link| (gap(link), link)).collect();
        if nearest.len() > RAMPS {
            nearest.select_nth_unstable(RAMPS);
            nearest.truncate(RAMPS);
        }
        nearest.sort_unstable();

        let price = if self.roads.is_drawn() { OFF_ROAD } else { 1.0 + self.config.roadmap.narrow_cost };
        let ramps = nearest.iter().map(|&(_, link)| {
            let (a, b) = network.ends(link);
            let point = nearest_on(a, b, stop.point);
            let share = (a.distance(point) / a.distance(b).max(1e-9)).min(1.0);
            Ramp { link, point, share, cost: price * point.distance(stop.point) }
        });
        let in_sight: Vec<Ramp> =
            ramps.clone().filter(|ramp| world.is_clear(stop.point, ramp.point)).collect();
        if !in_sight.is_empty() {
            return Ok(in_sight);
        }
        let mut reachable = Vec::new();
        for (ramp, on_edge) in
            ramps.filter_map(|ramp| Some((ramp, Stop::joined_to(world, ramp.point, stop.cell)?))).take(8)
        {
            let length = Polyline::new(self.search.leg(world, stop, on_edge, self.options)?).length();
            reachable.push(Ramp { cost: price * length, ..ramp });
        }
        Ok(reachable)
    }

    /// The line along `links` from `entry` to `exit`, and what it passes.
    fn centre_line(&self, entry: Ramp, links: &[usize], exit: Ramp) -> (Polyline, Vec<Passage>) {
        let (network, roadmap) = (&self.roads.network, &self.roads.roadmap);
        let (mut points, mut passages) = (vec![entry.point], Vec::new());
        for (place, &link) in links.iter().enumerate() {
            let (edge, node, is_last) =
                (&roadmap.edges[link], &roadmap.nodes[network.links[link].to], place + 1 == links.len());
            let (from, to) =
                (points[points.len() - 1], if is_last { exit.point } else { network.ends(link).1 });
            if place > 0 && !is_last {
                points.extend(network.links[link].way_round.iter().flatten());
            }
            points.push(to);
            passages.push(Passage {
                from,
                to,
                road: edge.road,
                road_name: edge.name.clone(),
                speed_limit: if self.roads.is_drawn() { edge.speed_limit } else { f64::INFINITY },
                junction: (!is_last && node.kind == NodeKind::Junction).then(|| (node.id, node.name.clone())),
            });
        }
        (Polyline::new(without_repeats(points)), passages)
    }
}
