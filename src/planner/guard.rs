//! Outliving a bug, so that it costs one request and not the process.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Planner;
use crate::map::{Needs, World};
use crate::search::Search;

/// What a panic said.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the planner has a bug, and gave this request up: {0}")]
pub struct Panic(pub String);

impl Planner {
    /// Runs `work`. If that panics, the map is prepared afresh, since it may have been left half changed.
    ///
    /// A mask or closures that `work` had begun to set are then in force.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, Panic> {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|payload| {
            self.start_afresh();
            let text = payload.downcast_ref::<String>().map(String::as_str);
            Panic(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default().into())
        })
    }

    /// Keeps only what the planner was given, and nothing that it made of that.
    fn start_afresh(&mut self) {
        let mut layers = self.world.layers.clone();
        layers.draw_zones();
        let needs = Needs::new(&self.config, layers.frame().resolution()).unwrap_or(self.world.needs);
        self.world = World::new(layers, needs, self.config.robot.footprint.clone());
        self.search = Search::default();
    }
}
