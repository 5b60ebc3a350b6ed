//! The heuristic of Hybrid A*: a round robot's cost to the nearest target, worked out on demand.

use rustc_hash::FxHashMap;

use super::end_pose::EndPose;
use super::motion_model::MotionModel;
use crate::geometry::GridPoint;
use crate::map::abstract_graph::NodeId;
use crate::map::{Cell, PreparedMap};
use crate::search::OpenList;
use crate::search::endpoints::attachments;

/// What a step through a shut passage costs: more than any way round.
const SHUT_COST: f64 = 1e8;

#[derive(Clone, Copy, Debug)]
pub struct CostToGo {
    pub cost: f64,
    /// The body cannot turn round anywhere nearby.
    pub is_narrow: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    cost: f64,
    /// The next point on the way, and the cost from there.
    next: GridPoint,
    next_cost: f64,
    /// Known once the node is closed.
    is_narrow: Option<bool>,
}

/// A* backwards over the abstract graph, which resumes whenever a node is not closed yet.
pub struct Heuristic<'a> {
    map: &'a PreparedMap,
    /// The search heads for this point, near which most questions come.
    focus: GridPoint,
    /// The clearance at which the body can turn round.
    wide: f64,
    /// Passages that seem shut to the body, and how far about each point that holds.
    shut: Vec<GridPoint>,
    shut_radius: f64,
    open: OpenList<NodeId>,
    entries: FxHashMap<Cell, Entry>,
}

impl<'a> Heuristic<'a> {
    pub fn new(model: &MotionModel<'a>, targets: &[EndPose], focus: GridPoint, shut: &[GridPoint]) -> Self {
        let (map, wide) = (model.map, model.map.body().reach + model.needed);
        let mut heuristic = Self {
            map,
            focus,
            wide,
            shut: shut.to_vec(),
            shut_radius: model.manoeuvre_length(),
            open: OpenList::default(),
            entries: FxHashMap::default(),
        };
        for &EndPose { incentre, cost, .. } in targets {
            let cell = attachments(map, incentre).next().map(|(stop, _)| stop.cell);
            if let Some(node) = cell.and_then(|cell| map.abstract_graph().node_of(cell)) {
                let rate = f64::from(map.traversal_cost().at(node.cell));
                heuristic.offer(node, rate * incentre.distance(node.cell.centre()), incentre, cost);
            }
        }
        heuristic
    }

    /// `None` at the very edge of where the robot fits, and where no target can be reached.
    pub fn at(&mut self, point: GridPoint) -> Option<CostToGo> {
        let cell = self.map.abstract_graph().node_of(Cell::containing(point))?.cell;
        loop {
            if let Some(&Entry { cost, next, next_cost, is_narrow: Some(is_narrow) }) =
                self.entries.get(&cell)
            {
                let rate = ((cost - next_cost) / next.distance(cell.centre()).max(1e-9)).max(1.0);
                return Some(CostToGo { cost: next_cost + rate * next.distance(point), is_narrow });
            }
            self.expand_next()?;
        }
    }

    /// Whether a way leads from `point` to a target through no shut passage.
    pub fn has_open_way(&mut self, point: GridPoint) -> bool {
        self.at(point).is_some_and(|to_go| to_go.cost < SHUT_COST)
    }

    fn expand_next(&mut self) -> Option<()> {
        let (graph, (_, node)) = (self.map.abstract_graph(), self.open.pop()?);
        let entry = self.entries.get_mut(&node.cell)?;
        if entry.is_narrow.is_none() {
            let is_tight = |node: NodeId| self.map.obstacles().field.at(node.cell) < self.wide;
            entry.is_narrow = Some(is_tight(node) && graph.neighbours(node).all(is_tight));
            let is_shut = self.shut.iter().any(|shut| shut.distance(node.cell.centre()) < self.shut_radius);
            let cost = entry.cost + if is_shut { SHUT_COST } else { 0.0 };
            for link in graph.links(node) {
                self.offer(link.target(node.cell), link.cost.into(), node.cell.centre(), cost);
            }
        }
        Some(())
    }

    /// Offers `node` a `step` to the point `next`.
    fn offer(&mut self, node: NodeId, step: f64, next: GridPoint, next_cost: f64) {
        let cost = next_cost + step;
        if self.entries.get(&node.cell).is_none_or(|known| cost < known.cost && known.is_narrow.is_none()) {
            self.entries.insert(node.cell, Entry { cost, next, next_cost, is_narrow: None });
            self.open.push(cost + node.cell.centre().distance(self.focus), node);
        }
    }
}
