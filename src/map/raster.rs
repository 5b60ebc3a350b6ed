//! Zone values on the map's own cells. A cell that a zone touches at all takes its value.

use super::bits::pack;
use super::tile::{Area, TILE, Tile, TileBits, Tiled, Tiling};
use super::{Cell, Frame, OccupancyGrid};
use crate::geometry::{Aabb, GridPoint, polygon};

/// An outline within this many cells of a cell's side does not enter it, so aligned masks do not spill.
const ON_THE_LINE: f64 = 1e-6;
/// The value that forbids a cell. Those from 1 up to it are graded costs.
pub const KEEP_OUT: u8 = 100;

type Values = [[u8; TILE as usize]; TILE as usize];

/// A value from 0 to [`KEEP_OUT`] for each cell. Tiles of zeros take no memory.
#[derive(Clone, Debug)]
pub struct Raster {
    frame: Frame,
    tiles: Tiled<Option<Box<Values>>>,
    is_graded: bool,
}

impl Raster {
    pub fn empty(frame: Frame) -> Self {
        let tiles = Tiled::filled(Tiling::covering(frame.width(), frame.height()), None);
        Self { frame, tiles, is_graded: false }
    }

    /// A keep-out `mask` of any geometry, on the cells of `frame`.
    pub fn of_mask(frame: Frame, mask: &OccupancyGrid) -> Self {
        let mut raster = Self::empty(frame);
        for y in 0..mask.frame().height() {
            let mut x = 0;
            for run in mask.row(y).chunk_by(|a, b| a == b) {
                let end = x + run.len() as i32;
                if run[0] > 0 {
                    let corners = Aabb::of_cells(x..end, y..y + 1).corners();
                    let outline = corners.map(|corner| frame.to_grid(mask.frame().to_world(corner)));
                    raster.fill(&outline, run[0] as u8);
                }
                x = end;
            }
        }
        raster
    }

    /// Raises to `value` every cell that the polygon covers or that its outline enters.
    pub fn fill(&mut self, outline: &[GridPoint], value: u8) {
        let edges = || polygon::edges(outline).map(|edge| (edge.start, edge.end));
        let (low, high) =
            outline.iter().fold((f64::MAX, f64::MIN), |(low, high), p| (low.min(p.y), high.max(p.y)));
        let mut crossings = Vec::new();
        for y in entered(low, high, self.frame.height()) {
            let (bottom, middle, top) =
                (f64::from(y) + ON_THE_LINE, f64::from(y) + 0.5, f64::from(y + 1) - ON_THE_LINE);
            crossings.clear();
            for (a, b) in edges().filter(|(a, b)| a.y.max(b.y) >= bottom && a.y.min(b.y) <= top) {
                let x_at = |y: f64| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
                let [from, to] = [a, b].map(|end| {
                    if (bottom..=top).contains(&end.y) { end.x } else { x_at(end.y.clamp(bottom, top)) }
                });
                self.fill_span(y, from.min(to), from.max(to), value);
                if (a.y <= middle) != (b.y <= middle) {
                    crossings.push((x_at(middle), if a.y < b.y { 1 } else { -1 }));
                }
            }
            // By winding number, so that an outline that crosses itself leaves no hole.
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut winding = 0;
            for pair in crossings.windows(2) {
                winding += pair[0].1;
                if winding != 0 {
                    self.fill_span(y, pair[0].0, pair[1].0, value);
                }
            }
        }
    }

    fn fill_span(&mut self, y: i32, from: f64, to: f64, value: u8) {
        let (mut columns, value) = (entered(from, to, self.frame.width()), value.min(KEEP_OUT));
        while !columns.is_empty() {
            let count = (columns.end - columns.start).min(TILE - (columns.start & 63));
            let tile = &mut self.tiles[Tile::containing(Cell::new(columns.start, y))];
            let row = &mut tile.get_or_insert_with(|| Box::new([[0; 64]; 64]))[(y & 63) as usize];
            row[(columns.start & 63) as usize..][..count as usize]
                .iter_mut()
                .for_each(|old| *old = value.max(*old));
            self.is_graded |= value < KEEP_OUT;
            columns.start += count;
        }
    }

    /// Replaces a tile, in a raster that forbids nothing.
    pub fn set_graded_tile(&mut self, tile: Tile, values: Option<Values>) {
        let values = values.filter(|values| *values != [[0; 64]; 64]).map(Box::new);
        if self.tiles[tile] != values {
            self.tiles[tile] = values;
            self.is_graded = self.tiles.values().iter().any(Option::is_some);
        }
    }

    /// Whether any cell has a cost short of being forbidden.
    pub fn is_graded(&self) -> bool {
        self.is_graded
    }

    #[inline]
    pub fn at(&self, cell: Cell) -> u8 {
        let values = self.tiles.get(Tile::containing(cell)).and_then(Option::as_ref);
        values.map_or(0, |values| values[(cell.y & 63) as usize][(cell.x & 63) as usize])
    }

    /// Adds the forbidden cells of `tile` to `bits`.
    pub fn forbid(&self, tile: Tile, bits: &mut TileBits) {
        for (word, row) in bits.iter_mut().zip(self.tiles[tile].iter().flat_map(|values| values.iter())) {
            *word |= pack(row, |value| value == KEEP_OUT);
        }
    }

    /// The tiles in which `other` differs.
    pub fn differences(&self, other: &Self) -> Vec<Area> {
        let differs = |&tile: &Tile| self.tiles[tile] != other.tiles[tile];
        self.tiles.tiling().tiles().filter(differs).map(Tile::area).collect()
    }
}

/// The sources of zones. They are kept apart so that each can change by itself.
#[derive(Clone, Debug)]
pub struct Zones {
    pub keepout: Raster,
    pub closures: Raster,
    /// What the layers of a costmap add.
    pub layer_costs: Raster,
}

impl Zones {
    pub fn empty(frame: Frame) -> Self {
        let empty = Raster::empty(frame);
        Self { keepout: empty.clone(), closures: empty.clone(), layer_costs: empty }
    }

    /// The highest of their values.
    #[inline]
    pub fn at(&self, cell: Cell) -> u8 {
        self.keepout.at(cell).max(self.closures.at(cell)).max(self.layer_costs.at(cell))
    }

    /// Whether any of them has a value in `tile`.
    pub fn touches(&self, tile: Tile) -> bool {
        [&self.keepout, &self.closures, &self.layer_costs].iter().any(|raster| raster.tiles[tile].is_some())
    }

    pub fn is_graded(&self) -> bool {
        self.keepout.is_graded || self.closures.is_graded || self.layer_costs.is_graded
    }
}

/// The rows or columns, of `count`, that the stretch from `low` to `high` enters.
fn entered(low: f64, high: f64, count: i32) -> std::ops::Range<i32> {
    ((low + ON_THE_LINE).floor() as i32).max(0)..((high - ON_THE_LINE).ceil() as i32).min(count)
}
