//! The narrowest place on the widest way between two cells that no route joins.
//!
//! It is Prim's algorithm by falling clearance. A whole component is passable, so the flood covers only the
//! cells that are not, and it begins on the smaller side.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::octile::STEPS;
use crate::map::bits::ones;
use crate::map::{Cell, Component, Gap, PreparedMap};
use crate::model::{Budget, Failure};

/// It gives up after this many cells.
const MOST_CELLS: usize = 1_000_000;

pub struct Bottleneck {
    pub gap: Gap,
    /// The last passable cell on the way from the start that is joined to it.
    pub reached: Cell,
}

/// `from` must be passable. A way with under `least` cells of clearance counts as none.
pub fn bottleneck(
    map: &PreparedMap,
    [from, to]: [Cell; 2],
    least: f64,
    budget: &Budget,
) -> Result<Option<Bottleneck>, Failure> {
    let size = |cell| map.component(cell).map_or(0, |component| map.tiles_of(component).len());
    let is_backwards = size(to) <= size(from);
    let [source, target] = if is_backwards { [to, from] } else { [from, to] };
    let least = ((4.0 * least * least) as usize).max(1);
    let mut flood =
        Flood { map, least, open: Vec::new(), parents: FxHashMap::default(), entries: FxHashMap::default() };
    let Some(mut way) = flood.run(source, map.component(target), budget)? else { return Ok(None) };
    if !is_backwards {
        way.reverse();
    }
    let clearance = |&cell: &Cell| map.obstacles().field.at(cell);
    let tightest = way.iter().map(clearance).fold(f64::INFINITY, f64::min);
    // The centres of cells rank gaps only to within a cell.
    let gaps = way
        .iter()
        .filter(|cell| clearance(cell) <= tightest + 1.0)
        .filter_map(|&cell| map.fit().gap_at(cell));
    Ok(gaps.min_by(|a, b| a.width.total_cmp(&b.width)).map(|gap| Bottleneck { gap, reached: way[0] }))
}

struct Flood<'a> {
    map: &'a PreparedMap,
    /// In the field's raw units, by which the open cells are bucketed too.
    least: usize,
    open: Vec<Vec<Cell>>,
    parents: FxHashMap<Cell, Cell>,
    /// The cell from which each component was entered; `None` for the first.
    entries: FxHashMap<Component, Option<Cell>>,
}

impl Flood<'_> {
    /// The way from a cell of `target` back to `source` or its component, without what lies within components.
    fn run(
        &mut self,
        source: Cell,
        target: Option<Component>,
        budget: &Budget,
    ) -> Result<Option<Vec<Cell>>, Failure> {
        match self.map.component(source) {
            Some(component) => self.enter(component, None),
            None => self.offer(source, source),
        }
        for round in 0..MOST_CELLS {
            if round % 4096 == 0 {
                budget.check()?;
            }
            while self.open.pop_if(|bucket| bucket.is_empty()).is_some() {}
            let Some(cell) = self.open.last_mut().and_then(Vec::pop) else { break };
            let is_open = |dx, dy| !self.map.obstacles().blocked.has(cell.offset(dx, dy));
            for (dx, dy) in STEPS
                .map(|(dx, dy)| (is_open(dx, 0) && is_open(0, dy)).then_some((dx, dy)))
                .into_iter()
                .flatten()
            {
                let next = cell.offset(dx, dy);
                match self.map.component(next) {
                    None => self.offer(next, cell),
                    reached if reached == target => {
                        return Ok(Some([next].into_iter().chain(self.back_from(cell)).collect()));
                    }
                    Some(component) => self.enter(component, Some(cell)),
                }
            }
        }
        Ok(None)
    }

    fn back_from(&self, last: Cell) -> impl Iterator<Item = Cell> {
        std::iter::successors(Some(last), |cell| match self.map.component(*cell) {
            Some(component) => self.entries[&component],
            None => Some(self.parents[cell]).filter(|parent| parent != cell),
        })
    }

    /// Offers the cells all round `component`, unless it has been entered before.
    fn enter(&mut self, component: Component, from: Option<Cell>) {
        let Entry::Vacant(entry) = self.entries.entry(component) else { return };
        entry.insert(from);
        let (map, shut) = (self.map, &self.map.mask().rows);
        for tile in map.tiles_of(component) {
            for y in (tile.corner().y..map.frame().height()).take(64) {
                let [left, here, right] = [-1, 0, 1].map(|column| shut.word(tile.x + column, y));
                let beside = [
                    here >> 1 | right << 63,
                    shut.word(tile.x, y + 1),
                    here << 1 | left >> 63,
                    shut.word(tile.x, y - 1),
                ];
                for (neighbours, (dx, dy)) in beside.into_iter().zip(STEPS) {
                    let edge = ones(neighbours & !here).map(|x| Cell::new(tile.corner().x + x, y));
                    edge.filter(|&cell| map.component(cell) == Some(component))
                        .for_each(|cell| self.offer(cell.offset(dx, dy), cell));
                }
            }
        }
    }

    fn offer(&mut self, cell: Cell, parent: Cell) {
        if usize::from(self.map.obstacles().field.raw(cell)) >= self.least
            && let Entry::Vacant(entry) = self.parents.entry(cell)
        {
            entry.insert(parent);
            let level = level(self.map, cell);
            self.open.resize(self.open.len().max(level + 1), Vec::new());
            self.open[level].push(cell);
        }
    }
}

/// The field's raw value at `cell`, or on a ridge beside it. At their centres, gaps of 11 and 12 cells look alike.
fn level(map: &PreparedMap, cell: Cell) -> usize {
    let (field, own) = (&map.obstacles().field, map.obstacles().field.raw(cell));
    let peaks = STEPS[..4].iter().filter_map(|&(dx, dy)| {
        let raw = |steps: i32| field.raw(cell.offset(steps * dx, steps * dy));
        let is_ridge = raw(1) <= own && raw(-1) < own && raw(2) < raw(1);
        is_ridge.then(|| (field.at(cell) + field.at(cell.offset(dx, dy)) + 1.0).powi(2) as usize)
    });
    peaks.fold(own.into(), usize::max)
}
