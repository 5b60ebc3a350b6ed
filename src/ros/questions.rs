//! Answering other clients' questions, which leave the robot's goal alone.

use std::sync::Arc;
use std::time::Instant;

use super::order::{Answer, Client, Order, Refusal};
use super::roads::RoadView;
use super::routes::Routes;
use super::snapshot::{Snapshot, Version};
use crate::config::Value;
use crate::map::Cell;
use crate::model::{Failure, Request};
use crate::planner::{Planner, Workspace};

pub enum Inquiry {
    Plan(Box<Order>, Request),
    /// Bring the road network up to date, ahead of the plans that need it.
    Roads,
}

pub enum Finding {
    Plan(Box<Draft>),
    Roads(RoadView),
}

/// An answer that has yet to be checked against the changes that came while it was made.
pub struct Draft {
    pub order: Order,
    pub answer: Answer,
    pub made_on: Version,
}

pub struct Answerer {
    workspace: Workspace,
    routes: Routes,
}

impl Answerer {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, routes: Routes::default() }
    }

    pub fn answer(
        &mut self,
        inquiry: Inquiry,
        Snapshot { planner, road_files, version }: Snapshot,
    ) -> Finding {
        match inquiry {
            Inquiry::Plan(order, request) => {
                let answer = self.plan(planner, &order, &request).unwrap_or_else(Answer::from);
                Finding::Plan(Box::new(Draft { order: *order, answer, made_on: version }))
            }
            Inquiry::Roads => {
                let view = self.workspace.run(planner, |planner| RoadView::new(planner, &road_files));
                let blank = |note| RoadView { notes: vec![note], ..RoadView::default() };
                Finding::Roads(view.unwrap_or_else(|panic| blank(panic.to_string())))
            }
        }
    }

    fn plan(&mut self, mut planner: Planner, order: &Order, request: &Request) -> Result<Answer, Refusal> {
        let (began, mut config) = (Instant::now(), planner.config().clone());
        let bad_tolerance = |why: &dyn std::error::Error| Refusal::BadTolerance(why.to_string());
        if let Some(tolerance) = order.tolerance {
            config.set("goal.tolerance", &Value::Number(tolerance)).map_err(|why| bad_tolerance(&why))?;
        }
        // Every attempt at one request counts towards its time limit.
        let limit = config.search.time_limit;
        let time_left = Value::Number(limit - order.time_spent.as_secs_f64());
        config.set("search.time_limit", &time_left).map_err(|_| Failure::Timeout { limit })?;
        if config != *planner.config() {
            planner.set_config(config).map_err(|why| bad_tolerance(&why))?;
        }

        let outcome = self.workspace.run(planner, |planner| {
            let outcome = match order.client {
                Client::Action(_) => self.routes.plan(planner, request),
                _ => planner.plan(request).map(Arc::new),
            };
            outcome.map_err(|failure| refusal(planner, failure, limit))
        })?;
        Ok(Answer { outcome, planning_time: order.time_spent + began.elapsed() })
    }
}

fn refusal(planner: &Planner, failure: Failure, limit: f64) -> Refusal {
    let map = planner.map();
    let is_blocked = |at| map.cell_clearance(Cell::containing(map.frame().to_grid(at))) == 0.0;
    match failure {
        Failure::GoalOccupied { at, tolerance: 0.0, .. } if is_blocked(at) => Refusal::GoalInWall(failure),
        Failure::Timeout { .. } => Failure::Timeout { limit }.into(),
        _ => failure.into(),
    }
}
