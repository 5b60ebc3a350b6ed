//! The map itself, with its axes.

use image::RgbImage;
use rayon::prelude::*;

use super::scene::{Anchor, Colour, PIXEL_RATIO, Scene};
use super::style::{self, BORDER, RULE, TICK};
use super::view::{View, explored};
use super::zones;
use crate::config::MapConfig;
use crate::geometry::{Point, Vector};
use crate::map::Cell;
use crate::planner::Planner;
use kurbo::{Line, Rect, Size, Vec2};

/// Along a side of the map on a web page.
const MOST_PIXELS: f64 = 4096.0;

pub fn draw(scene: &mut Scene, view: &View, planner: &Planner, with_inflation: bool) {
    scene.layer("map");
    scene.raster(view.panel, pixels(view, planner, with_inflation));
    draw_axes(scene, view);
}

/// Hides all that has been drawn outside the panel.
pub fn trim(scene: &mut Scene, view: &View) {
    let (inner, outer) = (view.panel, view.panel.inflate(2000.0, 2000.0));
    scene.layer("trim");
    for side in [
        Rect { x1: inner.x0, ..outer },
        Rect { x0: inner.x1, ..outer },
        Rect { y1: inner.y0, ..outer },
        Rect { y0: inner.y1, ..outer },
    ] {
        scene.fill(side, style::WHITE);
    }
    draw_axes(scene, view);
}

/// The explored part of the map as a PNG, at a pixel to the cell unless it is large, and the area that this shows.
pub fn map_image(planner: &Planner) -> anyhow::Result<(Vec<u8>, Rect)> {
    let (area, resolution) = (explored(planner.grid()), planner.grid().frame().resolution());
    let pixel = resolution * (area.size().max_side() / resolution / MOST_PIXELS).ceil();
    let size = (area.size() / pixel).round() + Size::new(4.0, 4.0);
    let world = Rect::from_origin_size(area.origin() - Vec2::new(2.0, 2.0) * pixel, size * pixel);
    let view = View { panel: (size / PIXEL_RATIO).to_rect(), world, scale: 1.0 / pixel / PIXEL_RATIO };
    Ok((super::png::encode(&pixels(&view, planner, true))?, world))
}

pub fn pixels(view: &View, planner: &Planner, with_inflation: bool) -> RgbImage {
    let (grid, world) = (planner.grid(), planner.map());
    let MapConfig { occupied_threshold, allow_unknown, .. } = planner.config().map;
    let colour = |cell| match grid.get(cell) {
        // Beyond the edge differs from unknown only for a robot that may enter the unknown.
        None if allow_unknown => style::OFF_MAP,
        None => style::UNKNOWN,
        Some(..0) if !allow_unknown => style::UNKNOWN,
        Some(value) if i64::from(value) >= occupied_threshold => style::OBSTACLE,
        Some(_) if zones::is_shut(planner, cell) => style::SHUT,
        Some(..0) => zones::paint(planner, cell, style::UNKNOWN),
        Some(_) if with_inflation && !world.is_passable(cell) => style::INFLATION,
        Some(_) => zones::paint(planner, cell, style::WHITE),
    };
    let to_grid = |x: f64, y: f64| {
        grid.frame().to_grid(view.to_world(view.panel.origin() + Vec2::new(x, y) / PIXEL_RATIO))
    };
    let origin = to_grid(0.0, 0.0);
    let (right, down) = (to_grid(1.0, 0.0) - origin, to_grid(0.0, 1.0) - origin);

    let (cells_across, size) = (right.norm(), view.panel.size() * PIXEL_RATIO);
    // Enough samples along each side of a pixel to leave no cell out.
    let side = (cells_across as usize + 1).clamp(2, 32);
    let (right, down) = (right / side as f64, down / side as f64);
    let mut pixels = RgbImage::new(size.width as u32, size.height as u32);
    pixels.par_chunks_mut(3 * size.width as usize).enumerate().for_each(|(y, row)| {
        let mut sums = vec![Blend::default(); size.width as usize];
        for line in side * y..side * (y + 1) {
            let first = origin + right / 2.0 + down * (line as f64 + 0.5);
            let (mut at, step, mut last) =
                (fixed_point(first.coords), fixed_point(right), (None, Blend::default()));
            for sum in &mut sums {
                for _ in 0..side {
                    // Most cells span several samples.
                    let cell = Cell::new((at[0] >> 32) as i32, (at[1] >> 32) as i32);
                    if last.0 != Some(cell) {
                        last = (Some(cell), Blend::of(colour(cell)));
                    }
                    (*sum, at) =
                        (sum.plus(last.1), [at[0].wrapping_add(step[0]), at[1].wrapping_add(step[1])]);
                }
            }
        }
        for (pixel, sum) in row.as_chunks_mut().0.iter_mut().zip(sums) {
            *pixel = sum.colour(side * side, cells_across > 1.0);
        }
    });
    pixels
}

/// With 32 bits after the point, so that a sample's cell is only a shift away.
fn fixed_point(cells: Vector) -> [i64; 2] {
    [cells.x, cells.y].map(|value| (value.clamp(-1e9, 1e9) * 2_f64.powi(32)) as i64)
}

/// Sums of red, green and blue, and the count of obstacles.
#[derive(Clone, Copy, Default)]
struct Blend([u32; 4]);

impl Blend {
    fn of(colour @ [red, green, blue]: Colour) -> Self {
        Self([red.into(), green.into(), blue.into(), (colour == style::OBSTACLE).into()])
    }

    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }

    /// If it `spans_cells`, an obstacle has at least half the weight, so that thin walls stay visible.
    fn colour(self, samples: usize, spans_cells: bool) -> Colour {
        let share = (samples as f32).recip();
        std::array::from_fn(|channel| match (self.0[channel] as f32 * share + 0.5) as u8 {
            mean if spans_cells && self.0[3] > 0 => mean.midpoint(style::OBSTACLE[channel]),
            mean => mean,
        })
    }
}

fn draw_axes(scene: &mut Scene, view: &View) {
    const TICK_SPACING: f64 = 70.0;
    let world = view.world;
    scene.stroke(view.panel, BORDER);
    for (x, label) in style::ticks(world.x0, world.x1, view.panel.width() / TICK_SPACING) {
        let at = view.to_scene(Point::new(x, world.y0));
        scene.stroke(Line::new(at, at + (0.0, 4.0)), RULE);
        scene.text(label, at + (0.0, 13.0), Anchor::Middle, TICK);
    }
    for (y, label) in style::ticks(world.y0, world.y1, view.panel.height() / TICK_SPACING) {
        let at = view.to_scene(Point::new(world.x0, y));
        scene.stroke(Line::new(at, at - (4.0, 0.0)), RULE);
        scene.text(label, at - (7.0, 0.0), Anchor::End, TICK);
    }
}
