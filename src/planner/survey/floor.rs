//! The stretches of floor that routes join, and those that are cut off.

use std::collections::BTreeMap;

use super::finding::{Finding, Kind};
use crate::map::bits::runs;
use crate::map::{Cell, Component, PreparedMap};
use crate::model::{Blocker, Budget, Cancel};
use crate::planner::Planner;
use crate::planner::cut_off;
use crate::search::endpoints::attachments;

/// Floor is worth a finding from this many square metres for the robot's centre. Only the largest get one.
const LEAST_AREA: f64 = 2.0;
const MOST_FINDINGS: usize = 20;

#[derive(Clone, Copy)]
pub struct Region {
    /// In square metres.
    pub area: f64,
    /// One of its cells with most clearance.
    pub inner_cell: Cell,
    pub places: usize,
}

/// Each component of `map`, with how many of the planner's places are in it.
pub fn regions(map: &PreparedMap, planner: &Planner) -> BTreeMap<Component, Region> {
    let mut regions = BTreeMap::new();
    for tile in map.walls().tiling().tiles() {
        for (y, word) in (0..).zip(map.mask().rows.tile(tile)) {
            for run in runs(!word) {
                let inner_cell = tile.corner().offset(run.start.midpoint(run.end), y);
                let Some(component) = map.component(inner_cell) else { continue };
                let region = regions.entry(component).or_insert(Region { area: 0.0, inner_cell, places: 0 });
                region.area += map.metres(map.metres(run.len() as f64));
                if map.cell_clearance(inner_cell) > map.cell_clearance(region.inner_cell) {
                    region.inner_cell = inner_cell;
                }
            }
        }
    }
    for place in planner.places().list() {
        let entry = place.dock().map_or(place.pose, |dock| dock.pose_at(dock.approach.length));
        let point = Some(map.frame().to_grid(entry.position)).filter(|&point| map.walls().covers(point));
        let region = point.and_then(|point| regions.get_mut(&attachments(map, point).next()?.1));
        region.into_iter().for_each(|region| region.places += 1);
    }
    regions
}

/// A cell of the largest region.
pub fn largest_floor(planner: &Planner) -> Option<Cell> {
    regions(planner.map(), planner)
        .into_values()
        .max_by(|a, b| a.area.total_cmp(&b.area))
        .map(|it| it.inner_cell)
}

/// The large regions that no route joins to the one with most places.
pub fn cut_off(planner: &Planner) -> Vec<Finding> {
    let (map, config) = (planner.map(), planner.config());
    let mut regions: Vec<_> = regions(map, planner).into_values().collect();
    regions.sort_by(|a, b| b.area.total_cmp(&a.area));
    let Some(main) = regions.iter().rev().max_by_key(|region| region.places) else { return Vec::new() };
    let others =
        regions.iter().filter(|region| region.inner_cell != main.inner_cell && region.area >= LEAST_AREA);
    let finding = |region: &Region| {
        let budget = Budget::new(config.search.time_limit, Cancel::default());
        let blockage =
            cut_off::cut_off(map, [main.inner_cell, region.inner_cell], config.robot.safety_margin, &budget)
                .ok()?;
        let (at, why) = (
            map.frame().to_world(region.inner_cell.centre()),
            blockage.cutting_off(2.0 * config.inflation_radius()),
        );
        let message = format!("about {:.0} m² of floor around {at} is cut off: {why}", region.area);
        let (kind, at) =
            if blockage.by == Blocker::Unknown { (Kind::Unknown, blockage.at) } else { (Kind::CutOff, at) };
        Some(Finding {
            blocked_by: Some(blockage.by.kind()),
            width: blockage.pinch.map(|pinch| pinch.width),
            ..Finding::new(kind, at, message)
        })
    };
    others.take(MOST_FINDINGS).filter_map(finding).collect()
}
