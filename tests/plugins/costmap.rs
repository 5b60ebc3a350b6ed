//! Costmaps as Nav2 makes them, at 5 cm with their corner at zero.

use clearway::Point;
use clearway::map::{Cell, Frame, OccupancyGrid};
use clearway::nav2::{Parameters, costmap};

pub const LETHAL: u8 = 254;

#[derive(Clone)]
pub struct Costmap {
    pub frame: Frame,
    pub costs: Vec<u8>,
}

impl Costmap {
    pub fn hall(width: f64, height: f64) -> Self {
        let [width, height] = [width, height].map(|metres| (metres / 0.05).round() as u64);
        let frame = Frame::new(width, height, 0.05, Point::default(), 0.0).unwrap();
        Self { frame, costs: vec![0; (width * height) as usize] }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let (width, height) = (self.frame.width(), self.frame.height());
        (0..height).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
    }

    /// Raises each cell to what `cost` says of its centre.
    pub fn raised(mut self, cost: impl Fn(Point) -> u8) -> Self {
        for (index, cell) in self.cells().enumerate() {
            self.costs[index] = self.costs[index].max(cost(self.frame.to_world(cell.centre())));
        }
        self
    }

    pub fn rect(self, cost: u8, [x0, y0, x1, y1]: [f64; 4]) -> Self {
        self.raised(|at| if (x0..x1).contains(&at.x) && (y0..y1).contains(&at.y) { cost } else { 0 })
    }

    /// As the inflation layer does it for a robot of 0.22 m, by brute force.
    pub fn inflated(self, radius: f64, scaling: f64) -> Self {
        let lethal = self.cells().zip(&self.costs).filter(|(_, cost)| **cost == LETHAL);
        let lethal: Vec<_> = lethal.map(|(cell, _)| self.frame.to_world(cell.centre())).collect();
        self.raised(|at| {
            match lethal.iter().map(|wall| wall.distance_squared(at)).fold(f64::MAX, f64::min).sqrt() {
                ..=0.22 => 253,
                distance if distance <= radius => (252.0 * (-scaling * (distance - 0.22)).exp()) as u8,
                _ => 0,
            }
        })
    }

    pub fn grid(&self) -> OccupancyGrid {
        costmap::occupancy(self.frame, &self.costs).unwrap()
    }
}

/// From lines or commas of `name=value`.
pub fn parameters(settings: &str) -> Parameters {
    Parameters::new(
        "the server",
        settings.split([',', '\n']).filter_map(|setting| setting.trim().split_once('=')),
    )
}
