//! Whether the static map accounts for a hit.

use super::frame::Cell;
use super::layers::Layers;
use super::tile::Area;
use crate::config::Config;
use crate::geometry::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Explanation {
    Wall,
    /// Unknown space that borders on free floor, which is how SLAM often leaves a wall.
    UnknownWall,
    None,
}

impl Layers {
    /// What the map has within `tolerance` metres of `hit`.
    pub fn explain(&self, hit: Point, tolerance: f64, config: &Config) -> Explanation {
        let (point, tolerance) = (self.frame().to_grid(hit), tolerance / self.frame().resolution());
        let home = Cell::containing(point);
        let is_wall = |value: i8| i64::from(value) >= config.map.occupied_threshold;
        // Beyond the edge all is blocked.
        if self.grid.get(home).is_none_or(is_wall) {
            return Explanation::Wall;
        }
        let (mut has_floor, mut has_unknown) = (false, false);
        let nearby = Area::around(home, tolerance as i32 + 1).cells();
        for cell in nearby.filter(|cell| cell.square().distance_squared(point) <= tolerance * tolerance) {
            match self.grid.get(cell) {
                Some(value) if is_wall(value) => return Explanation::Wall,
                Some(..0) => {
                    has_unknown |= !config.map.allow_unknown && !self.obstacle_layer.cleared.has(cell)
                }
                Some(_) => has_floor = true,
                None => return Explanation::Wall,
            }
        }
        if has_floor && has_unknown { Explanation::UnknownWall } else { Explanation::None }
    }
}
