//! A drawing as a list of shapes, which PNG and SVG both render. x runs right and y down.

use std::sync::LazyLock;

use image::RgbImage;
use kurbo::{BezPath, Point, Shape, Size};
use ttf_parser::{Face, GlyphId};

/// Pixels for each unit of the scene, so that pictures stay sharp on dense screens.
pub const PIXEL_RATIO: f64 = 2.0;
/// How far a path may stray from a true circle, in units of the scene.
const CURVE_TOLERANCE: f64 = 0.05;
/// As a share of the font's size.
const HALF_CAP_HEIGHT: f64 = 0.365;

pub static FONT: LazyLock<Face> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is valid"));

/// Red, green and blue.
pub type Colour = [u8; 3];

#[derive(Default)]
pub struct Scene {
    pub size: Size,
    /// From back to front.
    pub items: Vec<Item>,
}

pub enum Item {
    /// Has [`PIXEL_RATIO`] pixels to the unit.
    Raster {
        corner: Point,
        pixels: RgbImage,
    },
    Fill {
        path: BezPath,
        colour: Colour,
    },
    Stroke {
        path: BezPath,
        pen: Pen,
    },
    Text(Text),
    /// The items up to the next layer belong together, under this name.
    Layer(&'static str),
}

/// Draws with round ends and joins.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// The length of each dash and of each gap.
    pub dash: Option<f64>,
}

impl Pen {
    pub const fn new(colour: Colour, width: f64) -> Self {
        Self { colour, width, dash: None }
    }

    pub const fn dashed(self, length: f64) -> Self {
        Self { dash: Some(length), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: Colour,
}

impl Font {
    /// Each glyph of `text` with how far it moves the pen.
    pub fn glyphs(self, text: &str) -> impl Iterator<Item = (GlyphId, f64)> {
        text.chars().map(move |character| {
            let glyph = FONT.glyph_index(character).unwrap_or_default();
            (glyph, f64::from(FONT.glyph_hor_advance(glyph).unwrap_or(0)) * self.scale())
        })
    }

    /// From the font's units to the scene's.
    pub fn scale(self) -> f64 {
        self.size / f64::from(FONT.units_per_em())
    }

    pub fn width(self, text: &str) -> f64 {
        self.glyphs(text).map(|(_, advance)| advance).sum()
    }
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Text {
    pub words: String,
    /// On the baseline.
    pub at: Point,
    pub anchor: Anchor,
    pub font: Font,
}

impl Scene {
    pub fn layer(&mut self, name: &'static str) {
        self.items.push(Item::Layer(name));
    }

    pub fn raster(&mut self, area: kurbo::Rect, pixels: RgbImage) {
        self.items.push(Item::Raster { corner: area.origin(), pixels });
    }

    pub fn fill(&mut self, shape: impl Shape, colour: Colour) {
        self.items.push(Item::Fill { path: shape.into_path(CURVE_TOLERANCE), colour });
    }

    pub fn stroke(&mut self, shape: impl Shape, pen: Pen) {
        self.items.push(Item::Stroke { path: shape.into_path(CURVE_TOLERANCE), pen });
    }

    /// Writes `words` with the middle of their capitals level with `at`.
    pub fn text(&mut self, words: impl Into<String>, at: impl Into<Point>, anchor: Anchor, font: Font) {
        let at = at.into() + (0.0, HALF_CAP_HEIGHT * font.size);
        self.items.push(Item::Text(Text { words: words.into(), at, anchor, font }));
    }
}

pub fn polyline(points: impl IntoIterator<Item = Point>) -> BezPath {
    let mut points = points.into_iter();
    let first = points.next().map(kurbo::PathEl::MoveTo);
    first.into_iter().chain(points.map(kurbo::PathEl::LineTo)).collect()
}
