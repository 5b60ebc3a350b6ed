//! What a metre of travel costs at each cell, against 1 in the open.

use super::Cell;
use super::field::{Field, raw_threshold};
use super::inflation::Inflation;
use super::raster::{KEEP_OUT, Zones};
use crate::geometry::GridPoint;

/// The traversal cost: 1, plus a penalty for missing comfort, plus one for a costly zone.
#[derive(Clone, Copy)]
pub struct TraversalCost<'a> {
    field: &'a Field,
    comfort: f32,
    comfortable: u16,
    /// The penalty for each squared cell of missing comfort.
    rate: f32,
    /// `None` when no zone is merely costly.
    zones: Option<&'a Zones>,
    /// The penalty for each unit of a zone's value.
    zone_rate: f32,
}

impl<'a> TraversalCost<'a> {
    pub fn new(field: &'a Field, zones: &'a Zones, inflation: &Inflation) -> Self {
        let Inflation { radius, comfort, narrow_penalty, zone_penalty, .. } = *inflation;
        let rate = if comfort > radius { narrow_penalty / (comfort - radius).max(1.0).powi(2) } else { 0.0 };
        Self {
            field,
            comfort: comfort as f32,
            comfortable: raw_threshold(comfort),
            rate: rate as f32,
            zones: (zone_penalty > 0.0 && zones.is_graded()).then_some(zones),
            zone_rate: zone_penalty as f32 / f32::from(KEEP_OUT),
        }
    }

    /// Whether travel costs the same everywhere, so that the shortest route is the best.
    pub fn is_flat(&self) -> bool {
        self.rate == 0.0 && !self.has_zones()
    }

    /// Whether any zone is costly.
    pub fn has_zones(&self) -> bool {
        self.zones.is_some()
    }

    /// The value of the costly zone at `cell`; 0 outside all.
    #[inline]
    pub fn grade(&self, cell: Cell) -> u8 {
        self.zones.map_or(0, |zones| zones.at(cell) % KEEP_OUT)
    }

    #[inline]
    pub fn at(&self, cell: Cell) -> f32 {
        1.0 + self.for_narrowness(cell) + self.zone_rate * f32::from(self.grade(cell))
    }

    #[inline]
    pub fn for_narrowness(&self, cell: Cell) -> f32 {
        let raw = self.field.raw(cell);
        if raw >= self.comfortable {
            0.0
        } else {
            self.rate * (self.comfort - f32::from(raw).sqrt() / 2.0).powi(2)
        }
    }

    /// Orders nearby cells by their zone and then by their clearance; 0 is the best possible.
    #[inline]
    pub fn rank(&self, cell: Cell) -> u32 {
        u32::from(self.grade(cell)) << 16 | u32::from(self.comfortable.saturating_sub(self.field.raw(cell)))
    }

    /// The cost of the straight line between two nearby cells, given what narrowness adds at each.
    #[inline]
    pub fn between(&self, a: Cell, penalty_a: f32, b: Cell, penalty_b: f32) -> f32 {
        let middle = self.for_narrowness(Cell::new((a.x + b.x) / 2, (a.y + b.y) / 2));
        let length = (((a.x - b.x).pow(2) + (a.y - b.y).pow(2)) as f32).sqrt();
        length * (1.0 + (penalty_a + 2.0 * middle + penalty_b) / 4.0)
            + self.for_zones(a.centre(), b.centre()) as f32
    }

    /// What costly zones add to the length of a segment, in cells.
    #[inline]
    pub fn for_zones(&self, a: GridPoint, b: GridPoint) -> f64 {
        if !self.has_zones() {
            return 0.0;
        }
        let parts = a.distance(b).ceil().max(1.0);
        let points = (0..parts as u32).map(|part| a.lerp(b, (f64::from(part) + 0.5) / parts));
        let grades: f64 = points.map(|point| f64::from(self.grade(Cell::containing(point)))).sum();
        grades * f64::from(self.zone_rate) * a.distance(b) / parts
    }
}
