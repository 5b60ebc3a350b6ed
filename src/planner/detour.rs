//! Whether one tight door, closure or obstacle makes a plan much longer.

use super::Planner;
use crate::certify::Plan;
use crate::geometry::GridPose;
use crate::map::{Area, Cell, Mask};
use crate::model::{Blocker, Budget, Detour, Failure};
use crate::search::shortest_route;

/// A detour adds at least this many metres, and this share to the shorter way.
const LEAST_EXTRA: f64 = 5.0;
const LEAST_SHARE: f64 = 0.4;
/// A gap is a door if it has this share of the width that the robot needs.
const DOOR: f64 = 0.65;
/// The question may take this many checks of the budget.
const MOST_WORK: u64 = 200;

impl Planner {
    /// `plan`, with its [`detour`](crate::Path::detour) if it takes one. For a long plan this costs about as
    /// much as planning did, so it is left to callers that show the notes.
    pub fn note_detour(&self, plan: Plan) -> Plan {
        let budget = Budget::unlimited().at_most(MOST_WORK);
        let is_plain =
            plan.via_distances.is_empty() && plan.stops.is_empty() && self.map.layers().lanes.list.is_empty();
        let detour = is_plain.then(|| self.detour(&plan, &budget).ok()).flatten().flatten();
        plan.with_detour(detour)
    }

    fn detour(&self, plan: &Plan, budget: &Budget) -> Result<Option<Detour>, Failure> {
        let (map, radius) = (&self.map, self.map.inflation().radius);
        let is_much_longer = |than: f64| plan.length - than > LEAST_EXTRA.max(LEAST_SHARE * than);
        if !is_much_longer(
            plan.waypoints[0].position.distance(plan.waypoints[plan.waypoints.len() - 1].position),
        ) {
            return Ok(None);
        }
        let cells = plan.waypoints.iter().map(|at| Cell::containing(map.frame().to_grid(at.position)));
        let passable: Vec<_> = cells.filter(|&cell| map.is_passable(cell)).collect();
        let Some(area) = Area::bounding(passable.iter().copied()) else { return Ok(None) };

        // The shortest way for a slimmer robot, with nothing passing in its way.
        let lifted = Vec::from_iter(
            map.liftable_blockers().into_iter().filter(|blocker| *blocker != Blocker::Keepout),
        );
        let plain = map.for_connectivity(radius);
        let (open, tiles) = (plain.clone().without(&lifted), map.walls().tiling().near(&[area], 64));
        let slim = Mask::of_tiles(map.walls(), tiles, |tile| {
            open.obstacles().field.nearer_than(tile, DOOR * radius)
        });
        let route = shortest_route(&slim, [passable[0], passable[passable.len() - 1]], budget)?;
        let Some(route) = route.filter(|route| is_much_longer(map.metres(route.length()))) else {
            return Ok(None);
        };

        // It also cuts corners, but the robot has a short way round those.
        let (cells, mut blocked): (Vec<_>, _) = (route.cells().collect(), Vec::new());
        let free = Vec::from_iter((0..cells.len()).filter(|&index| map.connects(cells[index], cells[0])));
        for stretch in
            free.windows(2).map(|pair| &cells[pair[0]..=pair[1]]).filter(|stretch| stretch.len() > 2)
        {
            let round = shortest_route(map.mask(), [stretch[0], stretch[stretch.len() - 1]], budget)?;
            if round.is_none_or(|round| map.metres(round.length() - stretch.len() as f64) > LEAST_EXTRA) {
                blocked.push(stretch);
            }
        }
        let [stretch] = blocked[..] else { return Ok(None) };
        let poses = stretch.iter().map(|cell| GridPose { point: cell.centre(), heading: 0.0 });
        let is_lifted = |cell| !open.obstacles().blocked.has(cell);
        let (by, at, width) =
            match poses.into_iter().find_map(|pose| plain.nearest_blocked(pose, radius, is_lifted)) {
                Some(cell) => (map.blocker_at(cell), cell.centre(), None),
                None => {
                    // The route may pass to one side of the gap's middle.
                    let tightest = stretch
                        .iter()
                        .min_by_key(|&&cell| map.obstacles().field.raw(cell))
                        .into_iter()
                        .chain(&stretch[stretch.len() / 2..][..1]);
                    let about = tightest
                        .flat_map(|&cell| Area::around(cell, ((1.0 - DOOR) * radius) as i32 + 2).cells());
                    let wide_enough = about.filter(|&cell| map.obstacles().field.at(cell) >= DOOR * radius);
                    let gaps = wide_enough.filter_map(|cell| map.fit().gap_at(cell));
                    let Some(gap) = gaps.min_by(|a, b| a.width.total_cmp(&b.width)) else { return Ok(None) };
                    (Blocker::Wall, gap.middle(), Some(map.metres(gap.width)))
                }
            };
        Ok(Some(Detour {
            by,
            at: map.frame().to_world(at),
            width,
            extra: plan.length - map.metres(route.length()),
        }))
    }
}
