//! Which layer blocks a cell, and the map as it would be without it.

use ordered_float::OrderedFloat;

use super::{Area, Cell, KEEP_OUT, PreparedMap};
use crate::geometry::{GridPose, polygon};
use crate::model::Blocker;

impl PreparedMap {
    /// What blocks a blocked `cell`: of several, the one that lasts longest.
    pub(crate) fn blocker_at(&self, cell: Cell) -> Blocker {
        let (layers, point) = (&self.layers, self.frame().to_world(cell.centre()));
        if layers.grid.get(cell).is_none_or(|value| value >= self.inflation.occupied_threshold) {
            Blocker::Wall
        } else if layers.obstacle_layer.marked.has(cell) {
            Blocker::Obstacle
        } else if self.walls.has(cell) {
            Blocker::Unknown
        } else if layers.zones.keepout.at(cell) == KEEP_OUT {
            Blocker::Keepout
        } else {
            let shut = layers.closures.iter().filter(|closure| closure.is_shut());
            let nearest =
                shut.min_by_key(|closure| OrderedFloat(polygon::signed_distance(&closure.polygon, point)));
            nearest.map_or(Blocker::Wall, |closure| Blocker::Closure(closure.name.clone()))
        }
    }

    /// The blocked cell that is nearest to the body at `pose`, of those `within` these cells that `count`.
    pub(crate) fn nearest_blocked(
        &self,
        pose: GridPose,
        within: f64,
        counts: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        let outline = self.body.placed(pose);
        let near = Area::around(Cell::containing(pose.point), (self.body.reach + within) as i32 + 1).cells();
        let blocked = near.filter(|&cell| self.obstacles.blocked.has(cell) && counts(cell));
        let gaps =
            blocked.map(|cell| (OrderedFloat(polygon::signed_distance(&outline, cell.centre())), cell));
        gaps.min().filter(|(gap, _)| gap.0 <= within + 1.0).map(|(_, cell)| cell)
    }

    /// Those that could be taken away: the scanned obstacles, each shut closure and the keep-out mask.
    pub(crate) fn liftable_blockers(&self) -> Vec<Blocker> {
        let layers = &self.layers;
        let closures =
            layers.closures.iter().filter(|it| it.is_shut()).map(|it| Blocker::Closure(it.name.clone()));
        let obstacles = layers.obstacle_layer.has_marks().then_some(Blocker::Obstacle);
        obstacles
            .into_iter()
            .chain(closures)
            .chain(layers.keepout.as_ref().map(|_| Blocker::Keepout))
            .collect()
    }

    /// The map without those of them that are `lifted`.
    pub(crate) fn without(mut self, lifted: &[Blocker]) -> Self {
        if lifted.contains(&Blocker::Obstacle) {
            self.edit_obstacle_layer(|layer, _| layer.take(|_| true));
        }
        if lifted.contains(&Blocker::Keepout) {
            self.set_keepout(None);
        }
        if lifted.iter().any(|blocker| blocker.name().is_some()) {
            let mut closures = self.layers.closures.clone();
            closures.retain(|closure| lifted.iter().all(|blocker| blocker.name() != Some(&closure.name)));
            self.set_closures(&closures);
        }
        self
    }
}
