//! Planning on a copy of a planner, while the original goes on taking changes.

use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use super::Planner;
use super::guard::Panic;
use crate::config::Config;
use crate::map::{Expired, Frame, History};
use crate::route::Router;
use crate::route::roads::Roads;

/// What one thread keeps from plan to plan, when each is made on a fresh clone of one [`Planner`]:
/// the searches' memory, D* Lite's tree and the road network.
///
/// Cloning a planner that has never planned copies no tile. The original copies those that it
/// changes while a clone is alive.
#[derive(Debug, Default)]
pub struct Workspace {
    router: Router,
    history: Option<History>,
    roads: KeptRoads,
    /// Ids depend on the edits that a network has been through, so siblings all start from this one.
    newest_roads: Arc<Mutex<KeptRoads>>,
}

/// A road network, and the parameters that it was made under.
#[derive(Clone, Debug, Default)]
struct KeptRoads {
    roads: Roads,
    config: Config,
}

/// The scanned obstacles that a [`Mission`](crate::Mission) let expire, or kept longer, on a clone.
#[derive(Clone, Debug)]
pub struct Expiry {
    frame: Frame,
    marks: Vec<Expired>,
}

impl Expiry {
    /// Whether the clone's obstacles are still the original's.
    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }
}

impl Workspace {
    /// A workspace for another thread, whose roads have the same ids as this one's.
    pub fn sibling(&self) -> Self {
        Self { newest_roads: self.newest_roads.clone(), ..Self::default() }
    }

    /// Does `work` on `clone`, and then gives the clone up.
    pub fn run<T>(&mut self, mut clone: Planner, work: impl FnOnce(&mut Planner) -> T) -> Result<T, Panic> {
        let fork = clone.map.continue_from(self.history.take());
        clone.router = take(&mut self.router);
        let outcome = clone.guarded(|planner| {
            planner.inherit(take(&mut self.roads));
            self.share_roads(planner);
            work(planner)
        });
        let Planner { map, router, roads, config, .. } = clone;
        (self.router, self.roads) = (router, KeptRoads { roads, config });
        self.history = Some(map.into_history(fork));
        outcome
    }

    fn share_roads(&self, planner: &mut Planner) {
        let version = Some(planner.map.static_version());
        if !planner.config.uses_roads() || planner.roads.made_for == version {
            return;
        }
        let mut newest = self.newest_roads.lock().unwrap_or_else(PoisonError::into_inner);
        planner.inherit(newest.clone());
        planner.prepare_roads();
        if version >= newest.roads.made_for {
            *newest = KeptRoads { roads: planner.roads.clone(), config: planner.config.clone() };
        }
    }
}

impl Planner {
    fn inherit(&mut self, KeptRoads { roads, config }: KeptRoads) {
        if roads.drawn == self.roads.drawn {
            let places = std::mem::replace(&mut self.roads, roads).places;
            self.set_places(places);
            self.outdate_roads_unless_like(&config);
        }
    }

    /// Does `work`, and says what it did to the scanned obstacles.
    pub(crate) fn noting_expiry<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Expiry) {
        let before = self.map.layers().obstacle_layer.clone();
        let outcome = work(self);
        (
            outcome,
            Expiry {
                frame: *self.map.frame(),
                marks: self.map.layers().obstacle_layer.expired_since(&before),
            },
        )
    }

    /// Does the same here, to the obstacles that no scan has touched since the clone was taken.
    pub(crate) fn apply_expiry(&mut self, expiry: &Expiry) {
        if expiry.frame == *self.map.frame() {
            self.map.edit_obstacle_layer(|obstacle_layer, _| obstacle_layer.expire(&expiry.marks));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;
    use crate::config::Algorithm;
    use crate::map::{Cell, OccupancyGrid};

    fn planner(algorithm: Algorithm) -> Planner {
        let frame = Frame::new(400, 200, 0.05, Point::default(), 0.0).unwrap();
        let mut config = Config::default();
        config.search.algorithm = algorithm;
        let mut planner =
            Planner::new(OccupancyGrid::new(frame, vec![0; 80_000]).unwrap().into(), config).unwrap();
        planner.patch_map(Cell::new(200, 0), 2, 150, &[100; 300]).unwrap();
        planner
    }

    fn mark(planner: &mut Planner, cell: Cell, seen: f64) {
        planner.map.edit_obstacle_layer(|obstacle_layer, _| obstacle_layer.restore(&[(cell, seen)]));
    }

    #[test]
    fn dstar_lite_repairs_its_tree_from_clone_to_clone() {
        let search = |Planner { router, map, config, .. }: &mut Planner| {
            let ends = [Cell::new(20, 20), Cell::new(380, 20)];
            router.find_cells(&*map, ends, &config.search, &Default::default()).unwrap().unwrap()
        };
        let (mut original, mut workspace) = (planner(Algorithm::DStarLite), Workspace::default());
        let edited_search = |clone: &mut Planner| {
            mark(clone, Cell::new(40, 30), 0.0);
            search(clone)
        };
        let first = workspace.run(original.clone(), edited_search).unwrap();
        mark(&mut original, Cell::new(30, 45), 0.0);
        let repaired = workspace.run(original.clone(), search).unwrap();
        assert_eq!(repaired.cost, search(&mut original).cost);
        assert!(repaired.expansions < first.expansions / 4);
    }

    #[test]
    fn siblings_have_one_road_network() {
        let (mut original, mut early) = (planner(Algorithm::Roadmap), Workspace::default());
        let roads = |planner: &mut Planner| planner.prepare_roads().network().clone();
        let before = early.run(original.clone(), roads).unwrap();
        original.patch_map(Cell::new(80, 80), 30, 30, &[100; 900]).unwrap();
        let after = early.run(original.clone(), roads).unwrap();
        assert_ne!(after, before);
        assert_eq!(early.sibling().run(original, roads).unwrap(), after);
    }

    #[test]
    fn an_obstacle_that_is_seen_again_outlives_its_expiry_on_a_clone() {
        let (mut original, cells) = (planner(Algorithm::Jps), [Cell::new(50, 50), Cell::new(100, 50)]);
        cells.iter().for_each(|&cell| mark(&mut original, cell, 0.0));
        let ((), expiry) = original.clone().noting_expiry(|clone| clone.expire_obstacles(1e4));
        assert_eq!(cells.map(|cell| original.map.is_passable(cell)), [false, false]);
        mark(&mut original, cells[0], 1e4);
        original.apply_expiry(&expiry);
        assert_eq!(cells.map(|cell| original.map.is_passable(cell)), [false, true]);
    }
}
