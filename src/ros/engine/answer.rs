//! Answering a question, which leaves the robot's goal alone.

use std::sync::Arc;
use std::time::Instant;

use super::{Engine, text};
use crate::config::Value;
use crate::map::Cell;
use crate::ros::order::{Answer, Client, Order, Refusal};
use crate::{Failure, Request};

impl Engine {
    pub(super) fn plan(&mut self, order: &Order, request: &Request) -> Answer {
        let Some(tolerance) = order.tolerance else { return self.timed_plan(order, request) };
        let usual = self.planner.config().clone();
        let mut config = usual.clone();
        let set = config.set("goal.tolerance", &Value::Number(tolerance)).map_err(text);
        let answer = set.and_then(|()| {
            self.set_config(config)?;
            let answer = self.timed_plan(order, request);
            self.set_config(usual)?;
            Ok(answer)
        });
        answer.unwrap_or_else(|why| Refusal::BadTolerance(why).into())
    }

    fn timed_plan(&mut self, order: &Order, request: &Request) -> Answer {
        let began = Instant::now();
        let outcome = self.planner.guarded(|planner| match order.client {
            Client::Action(_) => self.routes.plan(planner, request),
            _ => planner.plan(request).map(Arc::new),
        });
        let outcome =
            outcome.map_err(Refusal::from).and_then(|outcome| outcome.map_err(|why| self.refusal(why)));
        Answer { outcome, planning_time: began.elapsed() }
    }

    fn refusal(&self, failure: Failure) -> Refusal {
        let world = self.planner.world();
        let is_blocked = |at| world.cell_clearance(Cell::containing(world.frame().to_grid(at))) == 0.0;
        match failure {
            Failure::GoalOccupied { at, tolerance: 0.0, .. } if is_blocked(at) => {
                Refusal::GoalInWall(failure)
            }
            _ => failure.into(),
        }
    }
}
