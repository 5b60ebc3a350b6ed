//! The options that ask for a picture.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kurbo::Rect;

use super::scene::Scene;
use super::{png, svg};
use crate::cli::target::Target;
use crate::io::text;
use crate::route::roads::Places;

/// `--zoom` shows this many metres from left to right, and this many from top to bottom.
const ZOOMED: (f64, f64) = (8.0, 6.0);
/// The metres along each side of a window.
const SIDES: std::ops::RangeInclusive<f64> = 0.1..=1e5;
/// No map lies this many metres from zero, and far beyond that a window's sides are lost in rounding.
const FARTHEST: f64 = 1e9;

#[derive(clap::Args)]
pub struct Drawing {
    /// Draw the plan in a .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = ImageFile::named, help_heading = "Output")]
    image: Option<ImageFile>,
    /// What to draw besides the map
    #[arg(long, value_delimiter = ',', default_value = "inflation,path,profile", requires = "image")]
    #[arg(ignore_case = true, help_heading = "Output")]
    layers: Vec<Layer>,
    /// Draw only the 8 by 6 m round a point or a named place
    #[arg(long, value_name = "X,Y", value_parser = Target::pose, allow_hyphen_values = true)]
    #[arg(requires = "image", conflicts_with = "window", help_heading = "Output")]
    zoom: Option<Target>,
    /// Draw only the area between two corners
    #[arg(long, value_name = "X,Y,X,Y", value_parser = window, allow_hyphen_values = true)]
    #[arg(requires = "image", help_heading = "Output")]
    window: Option<Rect>,
}

impl Drawing {
    pub fn file(&self) -> Option<&Path> {
        self.image.as_ref().map(|image| image.path.as_path())
    }

    /// The file and the layers, if a picture was asked for.
    pub(super) fn image(&self) -> Option<(&ImageFile, &[Layer])> {
        Some((self.image.as_ref()?, &self.layers))
    }

    /// The part of the world that was asked for, if any was.
    pub(super) fn window(&self, places: &Places) -> Result<Option<Rect>> {
        let centre = self.zoom.as_ref().map(|target| target.resolve(places)).transpose()?;
        let window =
            centre.map(|at| Rect::from_center_size((at.position.x, at.position.y), ZOOMED)).or(self.window);
        if let Some(kurbo::Point { x, y }) = window.map(|window| window.center()) {
            ensure!(
                x.abs().max(y.abs()) <= FARTHEST,
                "--zoom or --window is at {x:e},{y:e}, but must be within {FARTHEST:e} m of zero"
            );
        }
        Ok(window)
    }
}

fn window(corners: &str) -> Result<Rect, &'static str> {
    let numbers: Option<Vec<_>> = corners.split(',').map(|number| text::number(number.trim())).collect();
    let Some(&[x0, y0, x1, y1]) = numbers.as_deref() else {
        return Err("expected two corners, such as 1,2,9,8");
    };
    let window = Rect::new(x0, y0, x1, y1).abs();
    let is_sound = SIDES.contains(&window.width()) && SIDES.contains(&window.height());
    is_sound.then_some(window).ok_or("each side must be 0.1 m to 100 km long")
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Layer {
    /// Where the robot's centre may not go
    Inflation,
    /// The search's route
    Route,
    /// That route once it has moved away from obstacles
    Relaxed,
    /// What compression kept of it
    KeyPoints,
    /// The certified path, coloured by speed limit
    Path,
    /// Plots of speed limit and clearance against distance
    Profile,
    /// All of these
    All,
}

/// Where a picture goes, and so in which format.
#[derive(Clone)]
pub struct ImageFile {
    pub path: PathBuf,
    render: fn(&Scene) -> Result<Vec<u8>>,
}

impl ImageFile {
    pub fn named(name: &str) -> Result<Self, &'static str> {
        let path = PathBuf::from(name);
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self { path, render: png::render }),
            Some("svg") => Ok(Self { path, render: svg::render }),
            _ => Err("the name must end in .png or .svg"),
        }
    }

    pub fn save(&self, scene: &Scene) -> Result<()> {
        let save = || anyhow::Ok(std::fs::write(&self.path, (self.render)(scene)?)?);
        save().with_context(|| self.path.display().to_string())
    }
}
