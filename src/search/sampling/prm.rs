//! A lazy probabilistic roadmap, in levels of rising density.
//!
//! Each tile draws its nodes from a seed of its own, when a search first comes near. So what is kept is only a
//! cache: a change drops the tiles about it, and the answer never depends on earlier requests.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use fastrand::Rng;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::CHECK_EVERY;
use super::sampler::{cell_in, middle_of_passage};
use super::tree::QuickInsertion;
use crate::geometry::GridPoint;
use crate::map::tile::{TILE, Tile};
use crate::map::{Area, Cell, PreparedMap};
use crate::model::{Budget, Failure};
use crate::search::endpoints::Stop;
use crate::search::{FreeSpace, OpenList};

/// At each level a tile has one draw in each square of this many cells. The last has every cell.
const SPACINGS: [i32; 5] = [32, 16, 8, 4, 1];
/// For each of those, this many look for a narrow passage. Nodes there may lie four times as close.
const PASSAGE_DRAWS: i32 = 24;
/// A node is joined to this many of the nearest that it sees, of this many that are tried.
const NEIGHBOURS: usize = 10;
const TRIED: usize = 32;
/// A change this many cells away can move a node: as far as the distance field reaches.
const INFLUENCE: i32 = crate::map::MAX_REACH;

#[derive(Debug, Default)]
pub struct ProbabilisticRoadmap {
    /// The version of the map, and the seed.
    made_for: Option<(u64, i64)>,
    levels: [Level; SPACINGS.len()],
}

type Located = GeomWithData<[f64; 2], Cell>;

#[derive(Debug)]
struct Level {
    tiles: FxHashMap<Tile, Vec<Located>>,
    index: RTree<Located, QuickInsertion>,
    /// From the nodes that have been expanded.
    edges: FxHashMap<Cell, Vec<(Stop, f64)>>,
}

impl Default for Level {
    fn default() -> Self {
        Self { tiles: FxHashMap::default(), index: RTree::new_with_params(), edges: FxHashMap::default() }
    }
}

impl ProbabilisticRoadmap {
    /// The cheapest line between two stops on the sparsest level that joins them.
    pub fn find(
        &mut self,
        space: FreeSpace,
        ends: [Stop; 2],
        seed: i64,
        budget: &Budget,
    ) -> Result<Option<Vec<GridPoint>>, Failure> {
        self.catch_up(space.map, seed);
        for (level, spacing) in self.levels.iter_mut().zip(SPACINGS) {
            if let Some(line) = (LevelSearch { level, space, spacing, seed }).run(ends, budget)? {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    pub fn edges(&self, map: &PreparedMap) -> impl Iterator<Item = [GridPoint; 2]> {
        let nodes = self.levels.iter().flat_map(|level| &level.edges);
        nodes.flat_map(move |(&cell, edges)| {
            edges.iter().map(move |(to, _)| [Stop::on(map, cell).point, to.point])
        })
    }

    fn catch_up(&mut self, map: &PreparedMap, seed: i64) {
        let before = self.made_for.replace((map.version(), seed)).filter(|&(_, old)| old == seed);
        let Some(areas) = before.and_then(|(version, _)| map.changes_since(version)) else {
            return self.levels = Default::default();
        };
        let [redrawn, rejoined] =
            [INFLUENCE, INFLUENCE + TILE].map(|reach| map.walls().tiling().near(areas, reach));
        for Level { tiles, index, edges } in &mut self.levels {
            for node in rejoined.iter().filter_map(|tile| tiles.get(tile)).flatten() {
                edges.remove(&node.data);
            }
            for node in redrawn.iter().filter_map(|tile| tiles.remove(tile)).flatten() {
                index.remove(&node);
            }
        }
    }
}

/// The best way so far to a node.
#[derive(Clone, Copy, Default)]
struct Visit {
    cost: f64,
    point: GridPoint,
    parent: Option<Cell>,
    is_expanded: bool,
}

struct LevelSearch<'a> {
    level: &'a mut Level,
    space: FreeSpace<'a>,
    spacing: i32,
    seed: i64,
}

impl LevelSearch<'_> {
    /// A* on the roadmap. Each end is joined to the nodes near it.
    fn run(&mut self, [from, to]: [Stop; 2], budget: &Budget) -> Result<Option<Vec<GridPoint>>, Failure> {
        let (space, mut open) = (self.space, OpenList::default());
        let [first, last] = [from, to].map(|end| self.neighbours(end.point));
        let mut reached = FxHashMap::<Cell, Visit>::default();
        let mut best = if space.allows(from.point, to.point) {
            (space.cost(from.point, to.point), None)
        } else {
            (f64::INFINITY, None)
        };
        let (mut here, mut edges, mut expanded) = ((0.0, from.point, None), first, 0);
        loop {
            let (cost, point, cell) = here;
            for &(next, step) in edges.iter().filter(|(next, _)| space.rules.allows(point, next.point)) {
                if reached.get(&next.cell).is_none_or(|known| cost + step < known.cost && !known.is_expanded)
                {
                    reached.insert(
                        next.cell,
                        Visit { cost: cost + step, point: next.point, parent: cell, is_expanded: false },
                    );
                    open.push(cost + step + next.point.distance(to.point), next.cell);
                }
            }
            let mut unexpanded =
                std::iter::from_fn(|| open.pop()).take_while(|&(estimate, _)| estimate < best.0);
            let Some((_, cell)) = unexpanded.find(|(_, cell)| !reached[cell].is_expanded) else { break };
            let Visit { cost, point, .. } =
                *reached.entry(cell).and_modify(|known| known.is_expanded = true).or_default();
            let exit = last.iter().find(|(node, _)| node.cell == cell && space.rules.allows(point, to.point));
            if let Some((_, step)) = exit.filter(|(_, step)| cost + step < best.0) {
                best = (cost + step, Some(cell));
            }
            (here, edges, expanded) = ((cost, point, Some(cell)), self.edges(cell, point), expanded + 1);
            if expanded % CHECK_EVERY == 0 {
                budget.check()?;
            }
        }
        let back =
            std::iter::successors(best.1, |cell| reached[cell].parent).map(|cell| reached[&cell].point);
        let line = Vec::from_iter([to.point].into_iter().chain(back).chain([from.point]));
        Ok(best.0.is_finite().then(|| line.into_iter().rev().collect()))
    }

    fn edges(&mut self, cell: Cell, point: GridPoint) -> Vec<(Stop, f64)> {
        if let Some(edges) = self.level.edges.get(&cell) {
            return edges.clone();
        }
        let edges = self.neighbours(point);
        self.level.edges.insert(cell, edges.clone());
        edges
    }

    /// The nodes within a tile's length that `point` is joined to, with the cost to each.
    fn neighbours(&mut self, point: GridPoint) -> Vec<(Stop, f64)> {
        let (space, home) = (self.space, Tile::containing(Cell::containing(point)));
        Area::around(Cell::default(), 1).cells().for_each(|step| self.draw(home.offset(step.x, step.y)));
        let near = self.level.index.nearest_neighbor_iter_with_distance_2([point.x, point.y]);
        let (mut tried, mut reach) = (Vec::new(), f64::from(TILE - 1).powi(2));
        // All that are as near as the last, since the index's order among equals depends on its history.
        for (node, squared) in near {
            if squared > reach {
                break;
            }
            tried.push((
                squared,
                Stop { point: GridPoint::new(node.geom()[0], node.geom()[1]), cell: node.data },
            ));
            reach = if tried.len() == TRIED { squared } else { reach };
        }
        tried.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cell.cmp(&b.1.cell)));
        let seen =
            tried.into_iter().map(|(_, node)| node).filter(|node| space.map.is_clear(point, node.point));
        // One of them may be the point itself.
        seen.take(NEIGHBOURS + 1).map(|node| (node, space.cost(point, node.point))).collect()
    }

    fn draw(&mut self, tile: Tile) {
        let Entry::Vacant(entry) = self.level.tiles.entry(tile) else { return };
        let (map, spacing, across) = (self.space.map, self.spacing, TILE / self.spacing);
        let mut rng = Rng::with_seed(FxBuildHasher.hash_one((self.seed, tile, spacing)));
        let mut cells = Vec::new();
        for square in 0..across * across {
            let [x, y] = [square % across, square / across].map(|index| index * spacing);
            let mut draws = (0..spacing.min(4))
                .map(|_| tile.corner().offset(x + rng.i32(0..spacing), y + rng.i32(0..spacing)));
            cells.extend(draws.find(|&cell| map.is_passable(cell)));
        }
        let mut is_taken = vec![false; (16 * across * across) as usize];
        for _ in (0..PASSAGE_DRAWS * across * across).take_while(|_| spacing >= 4) {
            let middle = middle_of_passage(map, cell_in(tile, &mut rng));
            if let Some(cell) = middle.filter(|&cell| Tile::containing(cell) == tile && map.is_passable(cell))
            {
                let [x, y] = [cell.x, cell.y].map(|index| index % TILE / (spacing / 4));
                cells.extend(
                    (!std::mem::replace(&mut is_taken[(y * 4 * across + x) as usize], true)).then_some(cell),
                );
            }
        }
        cells.sort_unstable();
        cells.dedup();
        let located = |Stop { point, cell }| Located::new([point.x, point.y], cell);
        for &node in entry.insert(cells.into_iter().map(|cell| located(Stop::on(map, cell))).collect()).iter()
        {
            self.level.index.insert(node);
        }
    }
}
