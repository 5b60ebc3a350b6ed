//! The snapshot file: a line with its version, and then a recording as gzipped CBOR.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::error::{FileError, Problem, in_file};
use super::text;
use crate::config::{Config, Table, Value};
use crate::geometry::Point;
use crate::map::{Cell, Closure, Closures, Frame, Layers, MAX_CELLS, OccupancyGrid, SpeedMask};
use crate::model::Request;
use crate::planner::{Attempt, Previous, Recording, Summary};
use crate::route::roads::{Place, Places, RoadNetwork, RoadState};

const HEADING: &str = "clearway snapshot ";
const VERSION: u32 = 1;
/// Room for the largest map, its costs and both masks.
const MOST_BYTES: u64 = 4 * MAX_CELLS + 100_000_000;

#[derive(Deserialize, Serialize)]
struct Contents {
    parameters: BTreeMap<String, Value>,
    map_frame: String,
    controller_speed: Option<f64>,
    map: Grid,
    /// There if the map is a costmap.
    layer_costs: Option<Grid>,
    keepout: Option<Grid>,
    speed_mask: Option<Speeds>,
    closures: Vec<Closure>,
    obstacles: Vec<[i32; 2]>,
    cleared: Vec<[i32; 2]>,
    places: Vec<Place>,
    graph: Option<RoadNetwork>,
    has_roads: bool,
    roads: Option<RoadState>,
    request: Request,
    previous: Option<Previous>,
    expired_at: Option<u64>,
    outcome: Summary,
}

#[derive(Deserialize, Serialize)]
struct Grid {
    size: [u64; 2],
    resolution: f64,
    origin: Point,
    yaw: f64,
    cells: ByteBuf,
}

#[derive(Deserialize, Serialize)]
struct Speeds {
    grid: Grid,
    base: f64,
    multiplier: f64,
    is_percent: bool,
}

impl Recording {
    /// Writes it as a snapshot.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        in_file(path, || Ok(text::write(path, self.to_bytes()?)?))
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, Problem> {
        let mut packed =
            BufWriter::new(GzEncoder::new(format!("{HEADING}{VERSION}\n").into_bytes(), Compression::new(3)));
        ciborium::into_writer(&Contents::of(self), &mut packed)?;
        packed.flush()?;
        Ok(packed.into_parts().0.finish()?)
    }

    /// Reads a snapshot.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        in_file(path, || {
            let (mut file, mut heading) = (BufReader::new(File::open(path)?), Vec::new());
            file.by_ref().take(64).read_until(b'\n', &mut heading)?;
            match String::from_utf8_lossy(&heading)
                .strip_prefix(HEADING)
                .map(|version| version.trim().parse())
            {
                Some(Ok(VERSION)) => {}
                Some(Ok(other)) => {
                    return Err(format!(
                        "the snapshot is of version {other}, but this Clearway reads version {VERSION}"
                    )
                    .into());
                }
                _ => return Err("this is no snapshot of Clearway's".into()),
            }
            let mut bytes = Vec::new();
            GzDecoder::new(file).take(MOST_BYTES).read_to_end(&mut bytes).map_err(damaged)?;
            ciborium::from_reader::<Contents, _>(&bytes[..]).map_err(damaged)?.recording()
        })
    }
}

fn damaged(why: impl std::fmt::Display) -> Problem {
    format!("the snapshot is damaged or cut short: {why}").into()
}

impl Contents {
    fn of(Recording { attempt, config, has_roads, places, drawn, roads }: &Recording) -> Self {
        let (layers, names) =
            (&attempt.layers, Config::parameters().into_iter().map(|parameter| parameter.name));
        let sorted = |cells: &mut dyn Iterator<Item = Cell>| {
            let mut pairs: Vec<_> = cells.map(|cell| [cell.x, cell.y]).collect();
            pairs.sort_unstable();
            pairs
        };
        let of = |grid: &Arc<OccupancyGrid>| Grid::of(grid.frame(), grid.data());
        Self {
            parameters: names.filter_map(|name| Some((name.to_owned(), config.get(name)?))).collect(),
            map_frame: config.map_frame.clone(),
            controller_speed: config.controller_speed,
            map: of(&layers.grid),
            layer_costs: config.is_costmap.then(|| Grid::of(layers.frame(), &layers.layer_costs())),
            keepout: layers.keepout.as_ref().map(of),
            speed_mask: layers.speed_mask.as_ref().map(
                |&SpeedMask { ref grid, base, multiplier, is_percent }| Speeds {
                    grid: of(grid),
                    base,
                    multiplier,
                    is_percent,
                },
            ),
            closures: layers.closures.clone(),
            obstacles: sorted(&mut layers.obstacle_layer.marks()),
            cleared: sorted(&mut layers.obstacle_layer.cleared_cells()),
            places: places.list().to_vec(),
            graph: drawn.clone(),
            has_roads: *has_roads,
            roads: roads.clone(),
            request: attempt.request.clone(),
            previous: attempt.previous.clone(),
            expired_at: attempt.expired_at,
            outcome: attempt.outcome.clone(),
        }
    }

    fn recording(self) -> Result<Recording, Problem> {
        let mut config = Config::default();
        (config.map_frame, config.controller_speed) = (self.map_frame, self.controller_speed);
        config.is_costmap = self.layer_costs.is_some();
        self.parameters.iter().try_for_each(|(name, value)| config.set(name, value))?;
        config.validate()?;

        let mut layers = Layers::new(self.map.grid()?);
        let frame = *layers.frame();
        let cells = |pairs: Vec<[i32; 2]>| {
            let cells =
                pairs.into_iter().map(|[x, y]| Some(Cell::new(x, y)).filter(|&cell| frame.contains(cell)));
            cells.collect::<Option<Vec<_>>>().ok_or_else(|| damaged("a cell is off the map"))
        };
        layers
            .obstacle_layer
            .restore(&Vec::from_iter(cells(self.obstacles)?.into_iter().map(|cell| (cell, 0.0))));
        layers.obstacle_layer.restore_cleared(&cells(self.cleared)?);
        layers.keepout = self.keepout.map(Grid::grid).transpose()?;
        if let Some(costs) = self.layer_costs {
            layers.set_layer_costs(&*costs.grid()?);
        }
        if let Some(Speeds { grid, base, multiplier, is_percent }) = self.speed_mask {
            layers.speed_mask = Some(SpeedMask { grid: grid.grid()?, base, multiplier, is_percent });
        }
        self.closures.iter().try_for_each(|closure| Closures::default().add(closure.clone()))?;
        layers.closures = self.closures;
        if self
            .roads
            .as_ref()
            .is_some_and(|roads| !roads.is_sound(frame.width().into(), frame.height().into()))
        {
            return Err(damaged("its roads do not fit its map"));
        }
        let Self { request, previous, expired_at, outcome, has_roads, roads, graph, .. } = self;
        let attempt = Attempt { layers, request, previous, expired_at, outcome };
        Ok(Recording { attempt, config, has_roads, places: Places::new(self.places)?, drawn: graph, roads })
    }
}

impl Grid {
    fn of(frame: &Frame, cells: &[i8]) -> Self {
        let (size, cells) =
            ([frame.width() as u64, frame.height() as u64], ByteBuf::from(bytemuck::cast_slice(cells)));
        Self { size, resolution: frame.resolution(), origin: frame.origin(), yaw: frame.yaw(), cells }
    }

    fn grid(self) -> Result<Arc<OccupancyGrid>, Problem> {
        let frame = Frame::new(self.size[0], self.size[1], self.resolution, self.origin, self.yaw)?;
        Ok(OccupancyGrid::new(frame, bytemuck::cast_vec(self.cells.into_vec()))?.into())
    }
}
