//! A survey as one web page, which needs no other file.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::report::Report;
use crate::cli::picture::map_image;
use crate::geometry::Point;
use crate::model::Failure;
use crate::planner::Planner;
use crate::planner::survey::{Survey, Trip};

pub fn render(title: &str, report: &Report, survey: &Survey, planner: &Planner) -> Result<String> {
    let (image, area) = map_image(planner)?;
    let lines = Vec::from_iter(survey.trips.iter().map(|row| Vec::from_iter(row.iter().map(line))));
    let data = json!({
        "title": title, "report": report, "lines": lines,
        "image": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(image)),
        "area": { "x": area.x0, "y": -area.y1, "width": area.width(), "height": area.height() },
    });
    // With no `<` in it, no name can end the script. The page then sets names only as text.
    let data = data.to_string().replace('<', "\\u003c");
    Ok(include_str!("page.html").replace("SCRIPT", include_str!("page.js")).replace("DATA", &data))
}

/// The trip, or as much of it as can be driven, as SVG's points, in which y runs down.
fn line(outcome: &Result<Trip, Failure>) -> String {
    let reachable = |failure: &Failure| failure.blockage().map(|it| it.reachable).unwrap_or_default();
    let points = outcome.as_ref().map_or_else(reachable, |trip| trip.line.clone());
    points.iter().map(|at: &Point| format!("{:.2},{:.2} ", at.x, -at.y)).collect()
}
