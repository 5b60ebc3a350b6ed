//! The inflation parameters: all that the prepared map depends on, besides the grid.

use super::field::MAX_REACH;
use super::grid_error::GridError;
use super::tile::TILE;
use crate::config::Config;
use crate::model::Footprint;

/// Planning keeps this many metres more than the promise, so that rounding can never break it.
const ROUNDING_GUARD: f64 = 2e-7;
/// Clearance is reported truly up to at least this many metres, where the field's reach allows.
const REPORTED_CLEARANCE: f64 = 2.0;

/// Distances are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inflation {
    /// The distance that planning keeps from every obstacle.
    pub radius: f64,
    /// The distance that it keeps where there is space.
    pub comfort: f64,
    /// What is added to the traversal cost at the bare radius.
    pub narrow_penalty: f64,
    /// The same in a zone just short of keep-out.
    pub zone_penalty: f64,
    /// How far the distance field measures.
    pub reach: i32,
    /// A road network is drawn from the abstract graph, so that is kept up even where travel has no price.
    pub has_roads: bool,
    /// So is the heuristic of Hybrid A*.
    pub is_steered: bool,
    pub is_costmap: bool,
    pub allow_unknown: bool,
    pub occupied_threshold: i8,
}

impl Inflation {
    pub fn new(config: &Config, resolution: f64) -> Result<Self, GridError> {
        let (needed, most) = (config.inflation_radius(), f64::from(MAX_REACH - 8));
        if needed > most * resolution {
            return Err(GridError::TooFine { needed, limit: most * resolution, resolution });
        }
        let radius = (needed + ROUNDING_GUARD) / resolution;
        let comfort = (needed + config.path.comfort_margin).max(swing(config)) + ROUNDING_GUARD;
        let comfort = (comfort / resolution).min(most).max(radius);
        let wanted = (comfort + 8.0).max(REPORTED_CLEARANCE / resolution);
        let has_roads = config.uses_roads();
        Ok(Self {
            has_roads,
            is_steered: config.is_steered(),
            radius,
            comfort,
            narrow_penalty: config.search.narrow_cost,
            zone_penalty: config.search.zone_cost,
            reach: if wanted <= TILE.into() && !has_roads { TILE } else { MAX_REACH },
            is_costmap: config.is_costmap,
            allow_unknown: config.map.allow_unknown,
            occupied_threshold: config.map.occupied_threshold as i8,
        })
    }

    pub fn wants_abstract_graph(&self) -> bool {
        self.has_roads || self.is_steered
    }
}

/// The clearance of its base at which a footprint clears any bend that it can take; 0 without one.
fn swing(config: &Config) -> f64 {
    const SPARE: f64 = 0.08;
    let (robot, radius) = (&config.robot, config.robot.min_turning_radius);
    let corners = robot.footprint.iter().flat_map(Footprint::corners);
    let outwards = corners.map(|corner| corner.x.hypot(radius + corner.y.abs()) - radius);
    outwards.map(|metres| metres + robot.safety_margin + SPARE).fold(0.0, f64::max)
}
