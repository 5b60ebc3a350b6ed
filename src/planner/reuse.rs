//! Answering a repeated request from the last answer, where nothing has changed that bears on it.

use std::sync::Arc;

use super::Planner;
use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::Aabb;
use crate::map::{Area, Rules};
use crate::model::{Dock, Path, Request};
use crate::shape::rejoin;

/// What a plan was made from.
pub struct Basis {
    request: Request,
    config: Config,
    map_version: u64,
    traffic_version: u64,
    docks: Arc<[Dock]>,
}

impl Planner {
    pub(crate) fn basis(&self, request: &Request) -> Basis {
        let (layers, map_version) = (self.map.layers(), self.map.version());
        let (traffic_version, docks) = (layers.traffic_version, layers.docks.clone());
        Basis { request: request.clone(), config: self.config.clone(), map_version, traffic_version, docks }
    }

    /// `plan` again or, for a round robot that has driven along it, the rest of it. Both are certified anew.
    pub(crate) fn reuse(&self, plan: &Plan, basis: &Basis, request: &Request) -> Option<Plan> {
        let (map, config, old) = (&self.map, &self.config, &basis.request);
        let is_same_job = (request.goal, &request.via, &request.exact, request.tolerance)
            == (old.goal, &old.via, &old.exact, old.tolerance);
        let is_plain = [request, old].iter().all(|it| it.lead_in.is_empty() && it.run_out == 0.0)
            && !config.uses_roads();
        let is_same_site = (config, map.layers().traffic_version, &map.layers().docks)
            == (&basis.config, basis.traffic_version, &basis.docks);
        if !(is_same_job && is_plain && is_same_site)
            || plan.escape_length > 0.0
            || self.may_bear_on(plan, map.changes_since(basis.map_version)?)
        {
            return None;
        }
        let path = if request.start == old.start {
            Path::clone(plan)
        } else {
            let is_free = !config.is_steered()
                && request.via.is_empty()
                && basis.docks.is_empty()
                && Rules::from(map).is_empty();
            is_free.then(|| rejoin(map, plan, request.start, config))??
        };
        self.certify(path).ok().filter(|plan| plan.escape_length == 0.0)
    }

    /// Whether one of `changes` is within sight of the ellipse that holds `plan`, and every way that is as cheap.
    fn may_bear_on(&self, plan: &Plan, changes: &[Area]) -> bool {
        let map = &self.map;
        let sight = f64::from(map.inflation().reach).max(map.cells(self.config.path.max_free_width))
            + map.body().reach;
        let ends = [0, plan.waypoints.len() - 1].map(|end| map.frame().to_grid(plan.waypoints[end].position));
        let by_way_of = |area: &Area| {
            let bounds = Aabb::spanning(area.min.centre(), area.max.centre()).grown(sight + 1.0);
            ends.iter().map(|&end| bounds.distance_squared(end).sqrt()).sum::<f64>()
        };
        changes
            .iter()
            .map(by_way_of)
            .reduce(f64::min)
            .is_some_and(|least| map.metres(least) <= self.cost(&plan.waypoints))
    }
}
