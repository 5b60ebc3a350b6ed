//! Dijkstra's algorithm, which is A* with no heuristic.

use super::finder::CellSearch;
use crate::map::Cell;
use crate::model::Failure;
use crate::search::{CellRoute, Options, Search, Terrain};

#[derive(Debug, Default)]
pub struct Dijkstra;

impl CellSearch for Dijkstra {
    fn cells(
        &mut self,
        search: &mut Search,
        terrain: Terrain,
        [from, to]: [Cell; 2],
        options: Options,
    ) -> Result<Option<CellRoute>, Failure> {
        search.astar(terrain, from, to, Options { weight: 0.0, ..options })
    }
}
