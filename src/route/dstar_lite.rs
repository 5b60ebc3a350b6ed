//! D* Lite, which keeps its search from query to query.

use super::finder::CellSearch;
use crate::map::Cell;
use crate::model::Failure;
use crate::search::{CellRoute, IncrementalSearch, Options, Search, Terrain};

#[derive(Debug, Default)]
pub struct DStarLite(IncrementalSearch);

impl CellSearch for DStarLite {
    fn cells(
        &mut self,
        _: &mut Search,
        terrain: Terrain,
        [from, to]: [Cell; 2],
        options: Options,
    ) -> Result<Option<CellRoute>, Failure> {
        self.0.find(terrain, from, to, options.budget)
    }
}
