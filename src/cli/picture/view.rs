//! Which part of the world the picture shows, with the map frame's x to the right and y up.

use kurbo::{Rect, Size};

use crate::geometry::{GridPoint, Point};
use crate::map::OccupancyGrid;

/// The panel's height lies between these, in the scene's units.
const LEAST_HEIGHT: f64 = 240.0;
const MOST_HEIGHT: f64 = 860.0;
/// A crop keeps at least this many cells along each side.
const CELLS_SHOWN: f64 = 1200.0;
/// A crop that would keep more than this share of a side is not worth losing the rest.
const CROP_BELOW: f64 = 0.65;

pub struct View {
    /// Where the map is drawn.
    pub panel: Rect,
    /// What it shows, in metres.
    pub world: Rect,
    /// Units of the scene for each metre.
    pub scale: f64,
}

impl View {
    /// Shows the explored part of `grid`, or on a large map as much of it as surrounds `subject`.
    pub fn new(grid: &OccupancyGrid, subject: &[Point], corner: kurbo::Point, width: f64) -> Self {
        let frame = grid.frame();
        let explored = explored(grid);
        // A point far off the map would shrink the map to nothing.
        let near = explored.inflate(explored.size().max_side(), explored.size().max_side());
        let subject = bounds(subject.iter().copied().filter(|point| near.contains((point.x, point.y))));
        let subject = subject.unwrap_or(explored);
        let all = explored.union(subject);
        let least = (CELLS_SHOWN * frame.resolution()).max(subject.size().max_side() / 2.0);
        let crop = |(low, high): (f64, f64), (from, to): (f64, f64)| {
            let span = (1.25 * (to - from)).max(least);
            if span > CROP_BELOW * (high - low) {
                return (low, high);
            }
            let start = ((from + to - span) / 2.0).min(high - span).max(low);
            (start, start + span)
        };
        let (x0, x1) = crop((all.x0, all.x1), (subject.x0, subject.x1));
        let (y0, y1) = crop((all.y0, all.y1), (subject.y0, subject.y1));
        let border = 0.025 * (x1 - x0).max(y1 - y0);
        Self::showing(Rect::new(x0, y0, x1, y1).inflate(border, border), corner, width)
    }

    /// Shows all that is `wanted`, and as little else as the panel's shape allows.
    pub fn showing(wanted: Rect, corner: kurbo::Point, width: f64) -> Self {
        let height = (width * wanted.height() / wanted.width())
            .clamp(LEAST_HEIGHT.min(width / 3.0), MOST_HEIGHT)
            .round();
        let scale = (width / wanted.width()).min(height / wanted.height());
        let size = Size::new(width, height);
        let world = Rect::from_center_size(wanted.center(), size / scale);
        Self { panel: Rect::from_origin_size(corner, size), world, scale }
    }

    pub fn to_scene(&self, point: Point) -> kurbo::Point {
        self.panel.origin() + ((point.x - self.world.x0) * self.scale, (self.world.y1 - point.y) * self.scale)
    }

    pub fn to_world(&self, point: kurbo::Point) -> Point {
        let offset = (point - self.panel.origin()) / self.scale;
        Point::new(self.world.x0 + offset.x, self.world.y1 - offset.y)
    }
}

/// The box round the cells that are not unknown, or round the whole grid when all are.
pub fn explored(grid: &OccupancyGrid) -> Rect {
    let frame = grid.frame();
    let corners = |x0: usize, x1: usize, y0: i32, y1: i32| {
        [(x0, y0), (x0, y1), (x1, y0), (x1, y1)]
            .map(|(x, y)| frame.to_world(GridPoint::new(x as f64, y.into())))
    };
    let known = (0..frame.height()).filter_map(|y| {
        let row = grid.row(y);
        let (first, last) =
            (row.iter().position(|&cell| cell >= 0)?, row.iter().rposition(|&cell| cell >= 0)?);
        Some(corners(first, last + 1, y, y + 1))
    });
    let whole = || bounds(corners(0, frame.width() as usize, 0, frame.height()));
    bounds(known.flatten()).or_else(whole).unwrap_or_default()
}

fn bounds(points: impl IntoIterator<Item = Point>) -> Option<Rect> {
    points.into_iter().map(|at| Rect::new(at.x, at.y, at.x, at.y)).reduce(|all, next| all.union(next))
}
