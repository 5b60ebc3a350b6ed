//! Connected components of the free cells: labelled within each tile, then joined across tiles.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::Cell;
use super::bits::{BitGrid, ones, runs};
use super::tile::{TILE, Tile, Tiled};

/// Equal for two cells exactly when a route joins them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Component(u32);

/// The component of every cell that is not in a set of shut cells.
///
/// A diagonal step needs both flanks free, so it joins nothing that straight steps do not.
#[derive(Clone, Debug, PartialEq)]
pub struct Components {
    locals: Tiled<LocalComponents>,
    /// For each tile, the pairs of local components that touch across its right edge, and its upper one.
    seams: Tiled<[Vec<(u16, u16)>; 2]>,
    /// For each tile, the place of its first local component in `labels`.
    first_local: Tiled<u32>,
    labels: Vec<u32>,
}

/// The local components of one tile: those that it has by itself.
#[derive(Clone, Debug, Default, PartialEq)]
struct LocalComponents {
    count: u16,
    /// The local component of each run of free cells, row by row. Empty when there is one or none.
    of_run: Vec<u16>,
    first_run_of_row: Vec<u16>,
}

impl Components {
    /// Components of a grid in which everything is shut.
    pub fn none(shut: &BitGrid) -> Self {
        let tiling = shut.tiling();
        Self {
            locals: Tiled::filled(tiling, LocalComponents::default()),
            seams: Tiled::filled(tiling, Default::default()),
            first_local: Tiled::filled(tiling, 0),
            labels: Vec::new(),
        }
    }

    /// Catches up with a change of `shut` in `tiles`.
    pub fn refresh(&mut self, shut: &BitGrid, tiles: &[Tile]) {
        if tiles.is_empty() {
            return;
        }
        self.locals.store(
            tiles,
            tiles.par_iter().with_min_len(16).map(|&tile| LocalComponents::of(shut, tile)).collect(),
        );
        let mut owners: Vec<_> = tiles.iter().flat_map(|&t| [t, t.offset(-1, 0), t.offset(0, -1)]).collect();
        owners.retain(|tile| tile.x >= 0 && tile.y >= 0);
        owners.sort_unstable();
        owners.dedup();
        let seams = owners.par_iter().with_min_len(32).map(|&tile| self.seams_of(shut, tile)).collect();
        self.seams.store(&owners, seams);
        self.join_locals();
    }

    /// The component of `cell`, unless it is shut.
    pub fn of(&self, shut: &BitGrid, cell: Cell) -> Option<Component> {
        let index = |local| self.first_local[Tile::containing(cell)] as usize + usize::from(local);
        (!shut.has(cell)).then(|| Component(self.labels[index(self.local_of(shut, cell))]))
    }

    pub fn tiles_of(&self, Component(label): Component) -> Vec<Tile> {
        let holds = |&tile: &Tile| {
            let count = usize::from(self.locals[tile].count);
            count > 0 && self.labels[self.first_local[tile] as usize..][..count].contains(&label)
        };
        self.locals.tiling().tiles().filter(holds).collect()
    }

    fn local_of(&self, shut: &BitGrid, cell: Cell) -> u16 {
        let locals = &self.locals[Tile::containing(cell)];
        let Some(&first) = locals.first_run_of_row.get((cell.y & 63) as usize) else { return 0 };
        locals.of_run[usize::from(first) + run_index(!shut.word(cell.x >> 6, cell.y), cell.x & 63)]
    }

    fn seams_of(&self, shut: &BitGrid, tile: Tile) -> [Vec<(u16, u16)>; 2] {
        if self.locals[tile].count == 0 {
            return Default::default();
        }
        let (corner, last) = (tile.corner(), TILE - 1);
        let open_right = (0..TILE).fold(0, |word, row| {
            let y = corner.y + row;
            word | (!(shut.word(tile.x, y) >> last | shut.word(tile.x + 1, y)) & 1) << row
        });
        let open_above = !(shut.word(tile.x, corner.y + last) | shut.word(tile.x, corner.y + TILE));
        let pair = |cell: Cell, dx, dy| (self.local_of(shut, cell), self.local_of(shut, cell.offset(dx, dy)));
        [
            runs(open_right).map(|run| pair(corner.offset(last, run.start), 1, 0)).collect(),
            runs(open_above).map(|run| pair(corner.offset(run.start, last), 0, 1)).collect(),
        ]
    }

    fn join_locals(&mut self) {
        let tiling = self.locals.tiling();
        let mut total = 0;
        let mut in_use = Vec::new();
        for (tile, locals) in tiling.tiles().zip(self.locals.values()).filter(|(_, locals)| locals.count > 0)
        {
            self.first_local[tile] = total;
            total += u32::from(locals.count);
            in_use.push(tile);
        }
        let mut sets = UnionFind::new(total as usize);
        let index = |tile, local| self.first_local[tile] + u32::from(local);
        for tile in in_use {
            for (seam, next) in self.seams[tile].iter().zip([tile.offset(1, 0), tile.offset(0, 1)]) {
                for &(ours, theirs) in seam {
                    sets.union(index(tile, ours), index(next, theirs));
                }
            }
        }
        self.labels = sets.into_labeling();
    }
}

impl LocalComponents {
    fn of(shut: &BitGrid, tile: Tile) -> Self {
        let rows = shut.tile(tile).map(|word| !word);
        if rows.iter().all(|&row| row == 0) {
            return Self::default();
        }
        let mut first_run_of_row = Vec::with_capacity(rows.len());
        let mut total = 0;
        for row in rows {
            first_run_of_row.push(total);
            total += run_starts(row).count_ones() as u16;
        }
        let mut sets = UnionFind::<u16>::new(total.into());
        let run_at = |y: usize, x| first_run_of_row[y] + run_index(rows[y], x) as u16;
        for y in 1..rows.len() {
            for x in ones(run_starts(rows[y - 1] & rows[y])) {
                sets.union(run_at(y - 1, x), run_at(y, x));
            }
        }
        let roots = sets.into_labeling();
        let distinct: Vec<u16> = (0..total).filter(|&run| roots[usize::from(run)] == run).collect();
        if distinct.len() == 1 {
            return Self { count: 1, ..Self::default() };
        }
        let of_run = roots.iter().map(|root| distinct.partition_point(|other| other < root) as u16).collect();
        Self { count: distinct.len() as u16, of_run, first_run_of_row }
    }
}

fn run_starts(word: u64) -> u64 {
    word & !(word << 1)
}

/// Which of the runs of `word` holds bit `x`.
fn run_index(word: u64, x: i32) -> usize {
    (run_starts(word) << (63 - x)).count_ones() as usize - 1
}
