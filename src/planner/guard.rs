//! Outliving a bug, so that it costs one request and not the process.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Planner;
use crate::map::{Inflation, PreparedMap};
use crate::model::Failure;
use crate::route::Router;

/// What a panic said.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the planner has a bug, and gave this request up: {0}")]
pub struct Panic(pub String);

impl From<Box<dyn Any + Send>> for Panic {
    fn from(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Self(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default().into())
    }
}

impl Planner {
    /// Runs `work`. If that panics, the map is prepared afresh, since it may have been left half changed.
    ///
    /// A mask or closures that `work` had begun to set are then in force. If preparing panics too, nothing
    /// is planned or certified until it succeeds; it is tried again after each guarded call.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, Panic> {
        let outcome = self.catching(work);
        if outcome.is_err() || self.fault.is_some() {
            self.recover(Self::start_afresh);
        }
        outcome
    }

    fn recover(&mut self, prepare: impl FnOnce(&mut Self)) {
        self.fault = self.catching(prepare).err().map(|Panic(cause)| Failure::Unprepared { cause });
    }

    fn catching<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, Panic> {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(Panic::from)
    }

    /// Keeps only what the planner was given, and nothing that it made of that.
    fn start_afresh(&mut self) {
        let mut layers = self.map.layers().clone();
        layers.cleared_by_body.clear();
        layers.draw_zones();
        let inflation =
            Inflation::new(&self.config, layers.frame().resolution()).unwrap_or(*self.map.inflation());
        self.map = PreparedMap::new(layers, inflation, self.config.robot.footprint.clone());
        self.router = Router::default();
    }
}

#[cfg(test)]
mod tests {
    use crate::map::{Frame, OccupancyGrid};
    use crate::{Cancel, Config, Failure, Mission, Path, Planner, Point, Pose, Request, Update};

    #[test]
    fn after_a_panic_in_the_recovery_nothing_is_trusted_until_one_succeeds() {
        let frame = Frame::new(60, 60, 0.05, Point::default(), 0.0).unwrap();
        let grid = OccupancyGrid::new(frame, vec![0; 3600]).unwrap();
        let mut planner = Planner::new(grid.into(), Config::default()).unwrap();
        let request = Request::new(Pose::at(1.0, 1.0), Pose::at(2.0, 2.0));
        let plan = planner.plan(&request).unwrap();
        let mut mission = Mission::new(request.goal, Vec::new());
        let mut update =
            |planner: &mut Planner| mission.update(planner, request.start, 0.0, &Cancel::default());
        assert!(matches!(update(&mut planner), Update::Planned(_)));

        planner.recover(|_| panic!("again"));
        let refusal = Err(Failure::Unprepared { cause: "again".into() });
        assert_eq!(planner.plan(&request), refusal);
        assert_eq!(planner.certify(Path::clone(&plan)), refusal);
        assert!(!planner.still_safe(&plan));
        assert_eq!(update(&mut planner), Update::Withdrawn);

        planner.guarded(Planner::clear_obstacles).unwrap();
        assert_eq!(planner.plan(&request), Ok(plan));
    }
}
