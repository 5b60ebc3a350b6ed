//! A* from cell to cell.

use super::finder::CellSearch;
use crate::map::Cell;
use crate::model::Failure;
use crate::search::{CellRoute, Options, Search, Terrain};

#[derive(Debug, Default)]
pub struct AStar;

impl CellSearch for AStar {
    fn cells(
        &mut self,
        search: &mut Search,
        terrain: Terrain,
        [from, to]: [Cell; 2],
        options: Options,
    ) -> Result<Option<CellRoute>, Failure> {
        search.astar(terrain, from, to, options)
    }
}
