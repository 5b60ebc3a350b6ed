//! What parts two stretches of floor.

use crate::geometry::{GridPoint, GridPose};
use crate::map::{Cell, ConnectivityThroughUnknown, DOOR_SLACK, PreparedMap};
use crate::model::{Advice, Blockage, Blocker, Budget, Failure, Pinch};
use crate::search::shortest_route;
use crate::search::widest_way::{Bottleneck, bottleneck};

/// At most this many blockers are lifted one at a time.
const MOST_LIFTS: usize = 12;
/// A gap of under this share of the width needed is a crack, and no door.
const CRACK: f64 = 0.5;
/// A gap within this many metres of a blocker is the one that it leaves.
const SAME_PLACE: f64 = 1.5;

/// Something that a way runs into.
pub struct Suspect {
    by: Blocker,
    at: Cell,
    /// How many cells that is from the way.
    gap: f64,
}

impl Suspect {
    /// Each blocker that `map` has within `needed` cells of the body at any of `poses`, and that `lifted` lacks.
    pub fn along(
        map: &PreparedMap,
        lifted: &PreparedMap,
        poses: impl Iterator<Item = GridPose>,
        needed: f64,
    ) -> Vec<Self> {
        let mut suspects = Vec::<Self>::new();
        for pose in poses.step_by(3) {
            let Some(at) = map.nearest_blocked(pose, needed, |cell| !lifted.obstacles().blocked.has(cell))
            else {
                continue;
            };
            let new = Self { by: map.blocker_at(at), at, gap: at.centre().distance(pose.point) };
            // A way may brush past a thing long before it has to cross it.
            match suspects.iter_mut().find(|known| known.by == new.by) {
                Some(known) if new.gap < known.gap - 1.0 => *known = new,
                Some(_) => {}
                None => suspects.push(new),
            }
        }
        suspects
    }
}

/// The one closure, mask or kind of obstacle without which there is a way, or else the first of several.
/// `suspects_without` finds a way with some lifted, and says what that runs into.
pub fn sole_blocker(
    map: &PreparedMap,
    suspects_without: impl Fn(&[Blocker]) -> Result<Option<Vec<Suspect>>, Failure>,
) -> Result<Option<Blockage>, Failure> {
    let blockage =
        |Suspect { by, at, .. }: &Suspect| Blockage::new(by.clone(), map.frame().to_world(at.centre()));
    let mut liftable = map.liftable_blockers();
    let suspects = if liftable.is_empty() { None } else { suspects_without(&liftable)? }.unwrap_or_default();
    if suspects.len() < 2 {
        return Ok(suspects.first().map(blockage));
    }
    liftable.sort_by_key(|blocker| suspects.iter().all(|suspect| suspect.by != *blocker));
    for blocker in liftable.chunks(1).take(MOST_LIFTS) {
        if let Some(sole) = suspects_without(blocker)?.unwrap_or_default().first() {
            return Ok(Some(blockage(sole)));
        }
    }
    Ok(Some(Blockage { has_more_beyond: true, ..blockage(&suspects[0]) }))
}

/// Why no route joins the passable cell `from` to `to`, for a robot with this `margin` in metres.
pub fn cut_off(
    map: &PreparedMap,
    ends @ [from, to]: [Cell; 2],
    margin: f64,
    budget: &Budget,
) -> Result<Blockage, Failure> {
    let (radius, plain) = (map.inflation().radius, map.for_connectivity(map.inflation().radius));
    // What a way meets before it last leaves the start's side is not in the way.
    let beyond = |cells: Vec<Cell>| {
        let last = cells.iter().rposition(|&cell| map.connects(cell, from)).unwrap_or(0);
        let shut = cells.into_iter().skip(last).filter(|&cell| !map.is_passable(cell));
        shut.map(|cell| GridPose { point: cell.centre(), heading: 0.0 })
    };
    let lifting = sole_blocker(map, |blockers| {
        let lifted = plain.clone().without(blockers);
        let route =
            if lifted.connects(from, to) { shortest_route(lifted.mask(), ends, budget)? } else { None };
        Ok(route.map(|route| Suspect::along(&plain, &lifted, beyond(route.cells().collect()), radius)))
    })?;
    let least = if lifting.is_some() { CRACK * radius } else { 0.0 };
    let narrowest = bottleneck(map, ends, least, budget)?;
    let pinched = |by: Blocker, Bottleneck { gap, .. }: &Bottleneck| {
        let (width, at) = (map.metres(gap.width), map.frame().to_world(gap.middle()));
        let pinch = Pinch { width, widest_robot: width - map.metres(DOOR_SLACK) - 2.0 * margin };
        Blockage { pinch: Some(pinch), ..Blockage::new(by, at) }
    };
    let through_unknown = map
        .through_unknown()
        .filter(|it| it.component(from).is_some_and(|own| it.component(to) == Some(own)));
    let first_on = |way: &ConnectivityThroughUnknown, counts: &dyn Fn(Blocker) -> bool| {
        let cells = shortest_route(&way.mask(), ends, budget)?.map(|route| route.cells().collect());
        let counted = |pose| plain.nearest_blocked(pose, radius, |cell| counts(map.blocker_at(cell)));
        let first = beyond(cells.unwrap_or_default()).find_map(counted);
        let by = first.map_or(Blocker::Unknown, |cell| map.blocker_at(cell));
        Ok::<_, Failure>(Blockage::new(by, map.frame().to_world(first.unwrap_or(to).centre())))
    };
    let sides = |narrowest: &Bottleneck| narrowest.gap.sides.map(|side| map.blocker_at(side));
    let is_door = |it: &&Bottleneck| it.gap.width >= 2.0 * CRACK * radius || through_unknown.is_none();

    let mut blockage = match (lifting, narrowest.as_ref().filter(is_door), through_unknown) {
        (Some(lifted), Some(narrowest), _)
            if sides(narrowest).contains(&lifted.by)
                && map.frame().to_grid(lifted.at).distance(narrowest.gap.middle())
                    < map.cells(SAME_PLACE) =>
        {
            pinched(lifted.by, narrowest)
        }
        (Some(lifted), ..) => lifted,
        (None, Some(narrowest), _) => {
            let is_unknown = through_unknown.is_some() && sides(narrowest).contains(&Blocker::Unknown);
            pinched(if is_unknown { Blocker::Unknown } else { Blocker::Wall }, narrowest)
        }
        (None, None, Some(way)) => first_on(way, &|blocker| blocker == Blocker::Unknown)?,
        (None, None, None) => {
            let lifted = map.clone().without(&map.liftable_blockers());
            let way = lifted.through_unknown().filter(|it| it.component(from) == it.component(to));
            let first = way.map(|way| first_on(way, &|blocker| blocker != Blocker::Wall)).transpose()?;
            first.map_or_else(|| sealed(map, ends), |first| Blockage { has_more_beyond: true, ..first })
        }
    };
    if blockage.by == Blocker::Unknown && through_unknown.is_some() {
        blockage.advice = Some(Advice::AllowUnknown);
    }
    let reached = narrowest.filter(|_| blockage.pinch.is_some()).map(|it| it.reached);
    let reached = reached
        .filter(|&cell| map.connects(cell, from))
        .or_else(|| nearest_joined(map, map.frame().to_grid(blockage.at), from));
    let route = shortest_route(map.mask(), [from, reached.unwrap_or(from)], budget)?;
    blockage.reachable = route
        .iter()
        .flat_map(|route| &route.corners)
        .map(|cell| map.frame().to_world(cell.centre()))
        .collect();
    Ok(blockage)
}

/// The wall that the straight line from `from` first meets, once it has left that floor for good.
fn sealed(map: &PreparedMap, [from, to]: [Cell; 2]) -> Blockage {
    let parts = (2.0 * from.centre().distance(to.centre())).ceil().max(1.0);
    let line = (0..=parts as u32)
        .map(|part| Cell::containing(from.centre().lerp(to.centre(), f64::from(part) / parts)));
    let beyond = line.rev().take_while(|&cell| !map.connects(cell, from));
    let blocked = Vec::from_iter(beyond.filter(|&cell| map.obstacles().blocked.has(cell)));
    let cell = blocked.iter().rfind(|&&cell| map.blocker_at(cell) == Blocker::Wall).or(blocked.last());
    Blockage::new(Blocker::Wall, map.frame().to_world(cell.unwrap_or(&to).centre()))
}

/// The cell nearest to a blocked `point` that a route joins to `from`.
fn nearest_joined(map: &PreparedMap, point: GridPoint, from: Cell) -> Option<Cell> {
    let near =
        crate::map::Area::around(Cell::containing(point), 2 * map.inflation().radius as i32 + 4).cells();
    near.filter(|&cell| map.connects(cell, from))
        .min_by(|a, b| a.centre().distance(point).total_cmp(&b.centre().distance(point)))
}
