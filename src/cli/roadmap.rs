//! `clearway roadmap`: the road network as a file and a picture.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::console::tell;
use super::picture::{self, ImageFile};
use super::settings::Settings;
use super::site::Site;
use crate::config::Algorithm;
use crate::io::{MAX_GRAPH_MEGABYTES, RoadFiles};
use crate::route::roads::NodeKind;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: Site,
    /// Write the GeoJSON to this file, and not to standard output
    #[arg(long, short, value_name = "FILE.geojson", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Draw the network in a .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = ImageFile::named, help_heading = "Output")]
    image: Option<ImageFile>,
    #[command(flatten)]
    settings: Settings,
}

/// Returns whether an extracted network passed its self-check, or a loaded one kept all its edges.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let mut config = args.site.config(&args.settings)?;
    config.search.algorithm = Algorithm::Roadmap;
    let image = args.image.as_ref().map(|image| image.path.as_path());
    args.site.spare_the_inputs(
        [("--output", args.output.as_deref()), ("--image", image)],
        &args.settings,
        &config,
    )?;
    let files = RoadFiles::load(&config)?;
    let mut planner = args.site.planner(config.clone(), &files)?;
    let (network, is_drawn) = (planner.prepare_roads().network().clone(), !config.roadmap.file.is_empty());

    let name = args.site.map.file_stem().unwrap_or_default().to_string_lossy();
    let text = match files.graph() {
        Some(source) => network.to_geojson_from(source, &name, planner.map().frame(), &config),
        None => network.to_geojson(&name, planner.map().frame(), &config),
    };
    ensure!(
        text.len() as u64 <= 1_000_000 * MAX_GRAPH_MEGABYTES,
        "the network's {} edges would take over the {MAX_GRAPH_MEGABYTES} MB that a graph file may have; remove the specks from the map, or crop it",
        network.edges.len()
    );
    match &args.output {
        Some(file) => crate::io::text::write(file, &text).with_context(|| file.display().to_string())?,
        None => out.write_all(text.as_bytes())?,
    }
    if let Some(image) = &args.image {
        image.save(&picture::draw_network(&mut planner))?;
    }

    tell(picture::summary(&network));
    if is_drawn {
        return Ok(planner.prepare_roads().rejections().is_empty());
    }
    let has_node = |at| {
        network.nodes.iter().any(|node| node.kind == NodeKind::Place && node.position.distance(at) < 1e-6)
    };
    for place in planner.places().list().iter().filter(|place| !has_node(place.pose.position)) {
        tell(format!(
            "place {:?} has no node: the robot does not fit there, or no road leads there",
            place.name
        ));
    }
    let check = planner.prepare_roads().check();
    tell(match &check {
        Ok(()) => "checked: the network joins exactly what the grid joins".into(),
        Err(mismatch) => format!("the self-check failed: {mismatch}"),
    });
    Ok(check.is_ok())
}
