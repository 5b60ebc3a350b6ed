//! One leg on its way from the search to the key points, with the roads that it takes.

use ordered_float::OrderedFloat;

use crate::geometry::{GridPoint, SAME_POINT, Segment};
use crate::map::{LaneBounds, PreparedMap};
use crate::model::Operation;

/// A corner within this many metres of where the line passes a junction is that junction's key point.
const AT_JUNCTION: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct ReferencePath {
    /// As the search found it.
    pub route: Vec<GridPoint>,
    /// Moved out to comfort, and shortest there. It is safe, and has at least two points.
    pub line: Vec<GridPoint>,
    /// Relaxing failed, so the line is merely straightened.
    pub fell_back: bool,
    /// A user's network offered no route, so this one was planned on the grid.
    pub is_off_road: bool,
    /// It follows the centre lines of an extracted network.
    pub is_on_centre_lines: bool,
    /// No safe line is shorter, so none of its corners may move.
    pub is_taut: bool,
    pub passages: Vec<Passage>,
    /// There if it is bound to a user's lanes.
    pub lane_use: Option<LaneUse>,
}

/// What a leg on a user's lanes must keep near.
#[derive(Clone, Debug, Default)]
pub struct LaneUse {
    pub lanes: Vec<Segment>,
    /// Its ways on and off the lanes, and the most cells that those may take.
    pub ways: Vec<Segment>,
    pub off_lane: f64,
}

/// The bounds of a request whose `legs` all keep within `distance` cells of a user's lanes. A `lead_in` comes first.
pub fn lane_bounds(legs: &[ReferencePath], lead_in: &[GridPoint], distance: f64) -> Option<LaneBounds> {
    let mut ways: Vec<_> = lead_in.windows(2).map(|pair| Segment::new(pair[0], pair[1])).collect();
    let (mut lanes, mut off_lane) = (Vec::new(), ways.iter().map(|way| way.step().norm()).sum());
    for leg in legs {
        let leg = leg.lane_use.as_ref()?;
        lanes.extend(&leg.lanes);
        ways.extend(&leg.ways);
        off_lane += leg.off_lane;
    }
    Some(LaneBounds::new(&lanes, &ways, distance, off_lane))
}

/// One edge of the road network, as far as the leg uses it.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    pub from: GridPoint,
    pub to: GridPoint,
    pub edge: u32,
    pub road: u32,
    pub road_name: Option<String>,
    pub speed_limit: f64,
    /// The id of the junction at its end, if there is one.
    pub junction: Option<u32>,
    /// The name of that junction, or of the place at which the leg ends.
    pub end_name: Option<String>,
    /// The id of the node at its end, unless that only shapes a road.
    pub node: Option<u32>,
    /// What is due at either end.
    pub on_enter: Vec<Operation>,
    pub on_exit: Vec<Operation>,
}

impl ReferencePath {
    /// The line with a point for each junction that it passes, and the indices of those points.
    pub fn line_with_junctions(&self, map: &PreparedMap) -> (Vec<GridPoint>, Vec<usize>) {
        let (mut line, mut indices, mut first) = (self.line.clone(), Vec::new(), 0);
        for &Passage { to: junction, .. } in self.passages.iter().filter(|it| it.junction.is_some()) {
            let foot = |index: usize| Segment::new(line[index], line[index + 1]).nearest(junction);
            let gap = |&index: &usize| OrderedFloat(foot(index).distance_squared(junction));
            let Some(index) = (first..line.len() - 1).min_by_key(gap) else { break };
            let point = foot(index);
            if !passes(map, point, junction) {
                continue;
            }
            first = index + usize::from(point.distance(line[index]) > point.distance(line[index + 1]));
            let is_end = first == 0 || first + 1 == line.len();
            if point.distance(line[first]) > if is_end { SAME_POINT } else { map.cells(AT_JUNCTION) } {
                first = index + 1;
                line.insert(first, point);
            }
            indices.push(first);
        }
        (line, indices)
    }
}

/// Whether `point` is in the open space about `junction`.
pub fn passes(map: &PreparedMap, point: GridPoint, junction: GridPoint) -> bool {
    point.distance(junction) <= 1.5 * map.obstacles().probe(junction).bound()
}
