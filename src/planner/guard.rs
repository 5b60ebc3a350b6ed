//! Outliving a bug, so that it costs one request and not the process.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Planner;
use crate::map::World;
use crate::search::Search;

/// What a panic said.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the planner has a bug, and gave this request up: {0}")]
pub struct Panic(pub String);

impl Planner {
    /// Runs `work`. If that panics, the map is prepared afresh, since it may have been left half changed.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, Panic> {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|payload| {
            self.world =
                World::new(self.world.layers.clone(), self.world.needs, self.config.robot.footprint.clone());
            self.search = Search::default();
            let text = payload.downcast_ref::<String>().map(String::as_str);
            Panic(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default().into())
        })
    }
}
