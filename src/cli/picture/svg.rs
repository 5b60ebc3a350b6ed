//! Renders a scene as SVG, with a group for each layer.

use std::io::Write;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use kurbo::{BezPath, PathEl, Point, Size};

use super::scene::{Anchor, Colour, Item, PIXEL_RATIO, Scene, Text};
use crate::cli::xml;

pub fn render(scene: &Scene) -> Result<Vec<u8>> {
    let mut svg = Vec::new();
    let Size { width, height } = scene.size;
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
  width="{width}" height="{height}" viewBox="0 0 {width} {height}"
  font-family="DejaVu Sans, Verdana, sans-serif" stroke-linecap="round" stroke-linejoin="round">
<g id="paper">
<rect width="{width}" height="{height}" fill="white"/>"#
    )?;
    for item in &scene.items {
        writeln!(svg, "{}", element(item)?)?;
    }
    writeln!(svg, "</g>\n</svg>")?;
    Ok(svg)
}

fn element(item: &Item) -> Result<String> {
    Ok(match item {
        Item::Layer(name) => format!("</g>\n<g id=\"{name}\">"),
        Item::Raster { corner: Point { x, y }, pixels } => format!(
            r#"<image x="{x}" y="{y}" width="{}" height="{}" xlink:href="data:image/png;base64,{}"/>"#,
            f64::from(pixels.width()) / PIXEL_RATIO,
            f64::from(pixels.height()) / PIXEL_RATIO,
            BASE64_STANDARD.encode(super::png::encode(pixels)?),
        ),
        Item::Fill { path, colour } => format!(r#"<path d="{}" fill="{}"/>"#, outline(path), hex(*colour)),
        Item::Stroke { path, pen } => format!(
            r#"<path d="{}" fill="none" stroke="{}" stroke-width="{}"{}/>"#,
            outline(path),
            hex(pen.colour),
            pen.width,
            pen.dash.map(|length| format!(r#" stroke-dasharray="{length}""#)).unwrap_or_default(),
        ),
        Item::Text(Text { words, at, anchor, font }) => format!(
            r#"<text x="{:.2}" y="{:.2}" text-anchor="{}" font-size="{}" fill="{}">{}</text>"#,
            at.x,
            at.y,
            match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            },
            font.size,
            hex(font.colour),
            xml::escaped(words),
        ),
    })
}

/// The path's data, to a hundredth of a unit.
fn outline(path: &BezPath) -> String {
    let at = |point: Point| format!("{:.2} {:.2}", point.x, point.y);
    path.iter()
        .map(|element| match element {
            PathEl::MoveTo(to) => format!("M{}", at(to)),
            PathEl::LineTo(to) => format!("L{}", at(to)),
            PathEl::QuadTo(control, to) => format!("Q{} {}", at(control), at(to)),
            PathEl::CurveTo(first, second, to) => format!("C{} {} {}", at(first), at(second), at(to)),
            PathEl::ClosePath => "Z".into(),
        })
        .collect()
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
