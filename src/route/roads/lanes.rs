//! Which lanes of a user's network a line planned on the grid runs along, and in which direction.

use ordered_float::OrderedFloat;

use super::network::{Edge, RoadNetwork};
use crate::geometry::{Aabb, GridPoint, Polyline, Segment, Vector};
use crate::map::{Cell, PreparedMap};
use crate::model::Failure;
use crate::shape::Passage;

/// A point belongs to the nearest lane that it sees within this many metres.
const REACH: f64 = 5.0;
/// Lanes whose distances differ by less than this many metres are equally near.
const AS_NEAR: f64 = 0.05;
/// A line is judged every this many metres.
const STRIDE: f64 = 0.1;
/// It runs along a lane while the cosine between them is above this, and otherwise crosses it.
const ALONG: f64 = 0.5;
/// A robot may go this many metres against a lane, to reach a goal that it has just overshot.
pub const MANOEUVRE: f64 = 0.3;

/// Every edge that the user drew, since one that does not fit the robot still says which way is wrong.
#[derive(Clone, Debug, Default)]
pub struct Lanes(Vec<Lane>);

#[derive(Clone, Debug)]
struct Lane {
    from: GridPoint,
    to: GridPoint,
    edge: Edge,
}

impl Lanes {
    pub fn new(map: &PreparedMap, network: &RoadNetwork) -> Self {
        let lanes = network.lines().filter(|(_, [from, to])| from != to).map(|(edge, ends)| {
            let [from, to] = ends.map(|end| map.frame().to_grid(end));
            Lane { from, to, edge: edge.clone() }
        });
        Self(lanes.collect())
    }

    /// The lanes that `line` runs along, unless it would drive one the wrong way.
    pub fn along(&self, map: &PreparedMap, line: &[GridPoint]) -> Result<Vec<Passage>, Failure> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let (mut passages, mut last, mut against) = (Vec::<Passage>::new(), None, 0.0);
        let (line, stride, reach) = (Polyline::new(line.to_vec()), map.cells(STRIDE), map.cells(REACH));
        let mut near: Vec<&Lane> = Vec::new();
        for step in 0..(line.length() / stride).ceil() as u32 {
            let [from, to] = [step, step + 1].map(|step| line.at(f64::from(step) * stride));
            if step % (REACH / STRIDE) as u32 == 0 {
                let about = Aabb::spanning(from, from).grown(2.0 * reach);
                near =
                    self.0.iter().filter(|lane| about.overlaps(Aabb::spanning(lane.from, lane.to))).collect();
            }
            let lane = nearest(map, &near, from.midpoint(to), (to - from).normalize());
            match lane {
                Some((lane, cosine)) if cosine < -ALONG => {
                    against += map.metres(from.distance(to));
                    if against > MANOEUVRE + 1e-6 {
                        return Err(Failure::WrongWay { at: map.frame().to_world(to), edge: lane.edge.id });
                    }
                }
                Some((lane, _)) => match passages.last_mut().filter(|_| last == Some(lane.edge.id)) {
                    Some(passage) => passage.to = to,
                    None => passages.push(lane.edge.passage(from, to)),
                },
                None => {}
            }
            last = lane.filter(|(_, cosine)| *cosine > 0.0).map(|(lane, _)| lane.edge.id);
        }
        Ok(passages)
    }
}

/// The lane at `point` that best suits `heading`, with the cosine between them, unless that crosses it.
fn nearest<'a>(
    map: &PreparedMap,
    lanes: &[&'a Lane],
    point: GridPoint,
    heading: Vector,
) -> Option<(&'a Lane, f64)> {
    let mut feet: Vec<_> =
        lanes.iter().map(|&lane| (Segment::new(lane.from, lane.to).nearest(point), lane)).collect();
    feet.retain(|(foot, _)| foot.distance(point) <= map.cells(REACH));
    feet.sort_by_key(|(foot, _)| OrderedFloat(foot.distance_squared(point)));
    let mut in_sight = feet.into_iter().filter(|&(foot, _)| sees(map, point, foot)).peekable();
    let within = in_sight.peek()?.0.distance(point) + map.cells(AS_NEAR);
    let (foot, lane, cosine) = in_sight
        .take_while(|(foot, _)| foot.distance(point) <= within)
        .map(|(foot, lane)| (foot, lane, (lane.to - lane.from).normalize().dot(&heading)))
        .max_by(|a, b| a.2.total_cmp(&b.2))?;
    let is_beside = [lane.from, lane.to].iter().all(|end| end.distance(foot) > 1e-6);
    (is_beside && cosine.abs() > ALONG).then_some((lane, cosine))
}

/// Whether no wall of the map lies between. What scans show hides no lane.
fn sees(map: &PreparedMap, from: GridPoint, to: GridPoint) -> bool {
    let (parts, threshold) = ((2.0 * from.distance(to)).ceil(), map.inflation().occupied_threshold);
    let mut cells = (0..parts as u32).map(|part| Cell::containing(from.lerp(to, f64::from(part) / parts)));
    cells.all(|cell| map.layers().grid.get(cell).is_some_and(|value| value < threshold))
}
