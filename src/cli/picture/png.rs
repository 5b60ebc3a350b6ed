//! Renders a scene as PNG.

use anyhow::{Context, Result};
use image::RgbImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::scene::{Anchor, Colour, FONT, Item, PIXEL_RATIO, Pen, Scene, Text};
use kurbo::{BezPath, PathEl, Point};

pub fn render(scene: &Scene) -> Result<Vec<u8>> {
    let size = (scene.size * PIXEL_RATIO).ceil();
    let (width, height) = (size.width as u32, size.height as u32);
    let mut canvas = Pixmap::new(width, height).context("the picture is empty")?;
    canvas.fill(tiny_skia::Color::WHITE);
    let zoom = Transform::from_scale(PIXEL_RATIO as f32, PIXEL_RATIO as f32);
    for item in &scene.items {
        match item {
            Item::Raster { corner, pixels } => paste(&mut canvas, *corner, pixels),
            Item::Fill { path, colour } => {
                if let Some(path) = convert(path) {
                    canvas.fill_path(&path, &paint(*colour), FillRule::Winding, zoom, None);
                }
            }
            Item::Stroke { path, pen } => {
                if let Some(path) = convert(path) {
                    canvas.stroke_path(&path, &paint(pen.colour), &stroke(pen), zoom, None);
                }
            }
            Item::Text(text) => write(&mut canvas, text, zoom),
            Item::Layer(_) => {}
        }
    }
    let opaque =
        Vec::from_iter(canvas.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]))
            .into_flattened();
    encode(&RgbImage::from_raw(width, height, opaque).context("the picture has the wrong size")?)
}

pub fn encode(pixels: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pixels.write_with_encoder(PngEncoder::new_with_quality(
        &mut bytes,
        CompressionType::Level(2),
        FilterType::Up,
    ))?;
    Ok(bytes)
}

fn paste(canvas: &mut Pixmap, corner: Point, pixels: &RgbImage) {
    let (left, top) = ((corner.x * PIXEL_RATIO) as usize, (corner.y * PIXEL_RATIO) as usize);
    let width = canvas.width() as usize;
    let rows = canvas.data_mut().as_chunks_mut::<4>().0.chunks_exact_mut(width).skip(top);
    for (row, source) in rows.zip(pixels.rows()) {
        for (target, pixel) in row.iter_mut().skip(left).zip(source) {
            target[..3].copy_from_slice(&pixel.0);
        }
    }
}

fn write(canvas: &mut Pixmap, text: &Text, zoom: Transform) {
    let share_before = match text.anchor {
        Anchor::Start => 0.0,
        Anchor::Middle => 0.5,
        Anchor::End => 1.0,
    };
    let mut x = text.at.x - share_before * text.font.width(&text.words);
    let scale = text.font.scale() as f32;
    for (glyph, advance) in text.font.glyphs(&text.words) {
        let mut outline = Outline(PathBuilder::new());
        FONT.outline_glyph(glyph, &mut outline);
        if let Some(path) = outline.0.finish() {
            let place = zoom.pre_translate(x as f32, text.at.y as f32).pre_scale(scale, -scale);
            canvas.fill_path(&path, &paint(text.font.colour), FillRule::Winding, place, None);
        }
        x += advance;
    }
}

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

fn stroke(pen: &Pen) -> Stroke {
    Stroke {
        width: pen.width as f32,
        line_cap: LineCap::Round,
        line_join: LineJoin::Round,
        dash: pen.dash.and_then(|length| StrokeDash::new(vec![length as f32; 2], 0.0)),
        ..Stroke::default()
    }
}

/// `None` for a path that draws nothing.
fn convert(path: &BezPath) -> Option<tiny_skia::Path> {
    let mut builder = PathBuilder::new();
    kurbo::flatten(path, 0.02, |element| match element {
        PathEl::MoveTo(to) => builder.move_to(to.x as f32, to.y as f32),
        PathEl::LineTo(to) => builder.line_to(to.x as f32, to.y as f32),
        _ => builder.close(),
    });
    builder.finish()
}

struct Outline(PathBuilder);

impl ttf_parser::OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
