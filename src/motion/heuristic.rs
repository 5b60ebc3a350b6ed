//! The heuristic of Hybrid A*: a round robot's cost to the nearest target, worked out on demand.

use super::end_pose::EndPose;
use super::motion_model::MotionModel;
use crate::geometry::GridPoint;
use crate::map::abstract_graph::{NodeId, Numbering};
use crate::map::{Cell, PreparedMap};
use crate::search::OpenList;
use crate::search::endpoints::attachments;

/// What a step through a shut passage costs: more than any way round.
const SHUT_COST: f64 = 1e8;

#[derive(Clone, Copy)]
struct Entry {
    node: NodeId,
    cost: f64,
    /// The next point on the way, and the cost from there.
    next: GridPoint,
    next_cost: f64,
    is_closed: bool,
}

/// A* backwards over the abstract graph, which resumes whenever a node is not closed yet.
pub struct Heuristic<'a> {
    map: &'a PreparedMap,
    /// The search heads for this point, near which most questions come.
    focus: GridPoint,
    /// Passages that seem shut to the body, and how far about each point that holds.
    shut: Vec<GridPoint>,
    shut_radius: f64,
    open: OpenList<u32>,
    /// For each node by its number, one more than the index of its entry; 0 while it has none.
    slots: Vec<u32>,
    numbering: Numbering,
    entries: Vec<Entry>,
}

impl<'a> Heuristic<'a> {
    pub fn new(model: &MotionModel<'a>, targets: &[EndPose], focus: GridPoint, shut: &[GridPoint]) -> Self {
        let (map, numbering) = (model.map, model.map.abstract_graph().numbering());
        let mut heuristic = Self {
            map,
            focus,
            shut: shut.to_vec(),
            shut_radius: model.manoeuvre_length(),
            open: OpenList::default(),
            slots: vec![0; numbering.count()],
            numbering,
            entries: Vec::new(),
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
    pub fn at(&mut self, point: GridPoint) -> Option<f64> {
        let node = self.map.abstract_graph().node_of(Cell::containing(point))?;
        let number = self.numbering.of(node);
        loop {
            let entry = self.slots[number].checked_sub(1).map(|index| self.entries[index as usize]);
            if let Some(Entry { cost, next, next_cost, is_closed: true, .. }) = entry {
                let rate = ((cost - next_cost) / next.distance(node.cell.centre()).max(1e-9)).max(1.0);
                return Some(next_cost + rate * next.distance(point));
            }
            self.expand_next()?;
        }
    }

    /// Whether a way leads from `point` to a target through no shut passage.
    pub fn has_open_way(&mut self, point: GridPoint) -> bool {
        self.at(point).is_some_and(|to_go| to_go < SHUT_COST)
    }

    fn expand_next(&mut self) -> Option<()> {
        let (graph, (_, index)) = (self.map.abstract_graph(), self.open.pop()?);
        let entry = &mut self.entries[index as usize];
        let node = entry.node;
        if !std::mem::replace(&mut entry.is_closed, true) {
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
        let entry = Entry { node, cost: next_cost + step, next, next_cost, is_closed: false };
        let slot = &mut self.slots[self.numbering.of(node)];
        match slot.checked_sub(1).map(|index| &mut self.entries[index as usize]) {
            Some(known) if known.is_closed || known.cost <= entry.cost => return,
            Some(known) => *known = entry,
            None => {
                self.entries.push(entry);
                *slot = self.entries.len() as u32;
            }
        }
        self.open.push(entry.cost + node.cell.centre().distance(self.focus), *slot - 1);
    }
}
