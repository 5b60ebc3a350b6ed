//! The ways onto the network from a start, and off it to a goal.

use super::Trip;
use super::network::Ramp;
use crate::geometry::{GridPoint, Polyline, Segment};
use crate::model::Failure;
use crate::search::endpoints::Stop;

/// This many of the nearest edges are tried, and if none is in sight, this many by a search.
const TRIED: (usize, usize) = (24, 8);
/// On a network that a user drew, a metre off the roads costs this many on them.
const OFF_ROAD: f64 = 5.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    On,
    Off,
}

impl Trip<'_> {
    /// What a cell off the roads costs.
    pub(super) fn off_road_price(&self) -> f64 {
        if self.roads.is_drawn() { OFF_ROAD } else { 1.0 + self.config.roadmap.narrow_cost }
    }

    /// The open edges near `stop` that it sees or, if it sees none, the nearest that it can reach.
    pub(super) fn ramps(&mut self, stop: Stop, way: Way) -> Result<Vec<Ramp>, Failure> {
        let (map, roads, price) = (self.map, self.roads, self.off_road_price());
        let gap = |link: usize| {
            let (a, b) = roads.network.ends(link);
            Segment::new(a, b).distance_squared(stop.point).to_bits()
        };
        let links = &roads.network.links;
        let open = (0..links.len()).filter(|&link| links[link].cost.is_finite());
        let mut nearest: Vec<(u64, usize)> = open.map(|link| (gap(link), link)).collect();
        if nearest.len() > TRIED.0 {
            nearest.select_nth_unstable(TRIED.0);
            nearest.truncate(TRIED.0);
        }
        nearest.sort_unstable();

        let ramps = nearest.iter().map(|&(_, link)| foot(link, &links[link].line, stop.point));
        let lawful = |ramp: Ramp, line: &[GridPoint]| {
            let is_lawful = roads.lanes.along(map, line).is_ok();
            is_lawful.then(|| Ramp { cost: price * Polyline::new(line.to_vec()).length(), ..ramp })
        };
        let in_sight = ramps.clone().filter(|ramp| map.is_clear(stop.point, ramp.point));
        let mut found: Vec<Ramp> =
            in_sight.filter_map(|ramp| lawful(ramp, &way.order(stop.point, ramp.point))).collect();
        if found.is_empty() {
            let joined = ramps.filter_map(|ramp| Some((ramp, Stop::joined_to(map, ramp.point, stop.cell)?)));
            for (ramp, on_edge) in joined.take(TRIED.1) {
                let [from, to] = way.order(stop, on_edge);
                found.extend(lawful(ramp, &self.search.leg(map, from, to, self.options)?));
            }
        }
        Ok(found)
    }
}

impl Way {
    fn order<T>(self, stop: T, on_edge: T) -> [T; 2] {
        if self == Self::On { [stop, on_edge] } else { [on_edge, stop] }
    }
}

/// The ramp at the point of `line` that is nearest to `point`.
fn foot(link: usize, line: &[GridPoint], point: GridPoint) -> Ramp {
    let (mut foot, mut along, mut length) = (line[0], 0.0, 0.0);
    for pair in line.windows(2) {
        let nearest = Segment::new(pair[0], pair[1]).nearest(point);
        if nearest.distance_squared(point) < foot.distance_squared(point) {
            (foot, along) = (nearest, length + pair[0].distance(nearest));
        }
        length += pair[0].distance(pair[1]);
    }
    Ramp { link, point: foot, share: (along / length.max(1e-9)).min(1.0), cost: 0.0 }
}
