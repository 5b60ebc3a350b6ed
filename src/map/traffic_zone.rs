//! A closure that is slow or one-way, on the map's grid.

use super::{Closure, Frame};
use crate::geometry::{Aabb, GridPoint, Planar, Vector, polygon};

#[derive(Clone, Debug, PartialEq)]
pub struct TrafficZone {
    pub name: String,
    pub outline: Vec<GridPoint>,
    pub bounds: Aabb,
    pub speed_limit: Option<f64>,
    pub direction: Option<Vector>,
}

impl TrafficZone {
    pub fn of(closure: &Closure, frame: &Frame) -> Option<Self> {
        let outline: Vec<_> = closure.polygon.iter().map(|&corner| frame.to_grid(corner)).collect();
        (closure.speed_limit.or(closure.direction).is_some() && !outline.is_empty()).then(|| Self {
            name: closure.name.clone(),
            bounds: Aabb::bounding(&outline),
            outline,
            speed_limit: closure.speed_limit,
            direction: closure.direction.map(|yaw| Vector::from_heading(yaw - frame.yaw())),
        })
    }

    pub fn contains(&self, point: GridPoint) -> bool {
        self.bounds.distance_squared(point) == 0.0 && polygon::contains(&self.outline, point)
    }
}
