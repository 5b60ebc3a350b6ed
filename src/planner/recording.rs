//! All that one plan depended on, so that it can be made again elsewhere.

use super::Planner;
use super::attempt::{Attempt, Previous, Summary};
use crate::certify::Plan;
use crate::config::Config;
use crate::map::{Inflation, Layers, OccupancyGrid};
use crate::model::{Budget, Failure, Path, Request, Step, Waypoint};
use crate::route::roads::{Places, RoadNetwork, RoadState};

/// A request with the planner's whole state, as a host saves it in a snapshot.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) attempt: Attempt,
    pub(crate) config: Config,
    /// Whether the map had been prepared for roads.
    pub(crate) has_roads: bool,
    pub(crate) places: Places,
    pub(crate) drawn: Option<RoadNetwork>,
    pub(crate) roads: Option<RoadState>,
}

impl Planner {
    /// Does `work`, and gives the recording of the plan or failure that `answer` picks out of its result.
    pub fn recording<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> T,
        answer: impl FnOnce(&T) -> Option<Result<&Plan, &Failure>>,
    ) -> (T, Option<Recording>) {
        self.attempts = Some(Vec::new());
        let result = work(self);
        let mut attempts = self.attempts.take().unwrap_or_default();
        let attempt = answer(&result).map(Summary::of).and_then(|summary| {
            // Legs that were joined came from no one attempt, and the last stands for them.
            let same = attempts.iter().rposition(|attempt| attempt.outcome == summary);
            let alike = || attempts.iter().rposition(|attempt| attempt.outcome.status == summary.status);
            Some(attempts.swap_remove(same.or_else(alike)?))
        });
        let recording = attempt.map(|attempt| Recording {
            attempt,
            config: self.config.clone(),
            has_roads: self.map.inflation().has_roads,
            places: self.places().clone(),
            drawn: self.roads.drawn.clone(),
            roads: self.config.uses_roads().then(|| self.roads.state()),
        });
        (result, recording)
    }

    pub(super) fn note_attempt(
        &mut self,
        request: &Request,
        previous: Option<&Path>,
        budget: &Budget,
        outcome: &Result<Plan, Failure>,
    ) {
        let Some(attempts) = &mut self.attempts else { return };
        attempts.push(Attempt {
            layers: self.map.layers().clone(),
            request: request.clone(),
            previous: previous.map(|path| Previous {
                points: path.waypoints.iter().map(|at| at.position).collect(),
                roads: path.steps.iter().map(|step| step.road).collect(),
            }),
            expired_at: budget.expired_at(),
            outcome: Summary::of(outcome.as_ref()),
        });
    }
}

impl Recording {
    /// What was asked.
    pub fn request(&self) -> &Request {
        &self.attempt.request
    }

    /// The status that it was answered with.
    pub fn status(&self) -> &str {
        &self.attempt.outcome.status
    }

    /// Whether `outcome` is what it was answered with, bit for bit.
    pub fn matches(&self, outcome: &Result<Plan, Failure>) -> bool {
        Summary::of(outcome.as_ref()) == self.attempt.outcome
    }

    /// The planner as it was.
    pub fn planner(&self) -> Result<Planner, crate::map::GridError> {
        let mut layers = Layers { cleared_by_body: Vec::new(), ..self.attempt.layers.clone() };
        let frame = *layers.frame();
        layers.draw_zones();
        let mut planner =
            Planner::prepare(layers, Inflation::new(&self.config, frame.resolution())?, self.config.clone());
        planner.set_places(self.places.clone());
        planner.set_road_network(self.drawn.clone());
        if self.config.is_costmap {
            planner.map.set_layer_costs(&OccupancyGrid::new(frame, self.attempt.layers.layer_costs())?);
        }
        if self.has_roads {
            planner.prepare_roads();
        }
        if let Some(state) = &self.roads {
            planner.roads.restore(&planner.map, state);
        }
        Ok(planner)
    }

    /// Answers the request again. With the parameters as they were, a timeout comes after the same work.
    pub fn replay(&self, planner: &mut Planner) -> Result<Plan, Failure> {
        let Attempt { request, previous, expired_at, .. } = &self.attempt;
        let budget = match planner.config == self.config {
            true => Budget::replaying(self.config.search.time_limit, *expired_at),
            false => planner.budget(&request.cancel),
        };
        let previous = previous.as_ref().map(|Previous { points, roads }| Path {
            waypoints: points.iter().map(|&position| Waypoint { position, ..Waypoint::default() }).collect(),
            steps: roads.iter().map(|&road| Step { road, ..Step::default() }).collect(),
            ..Path::default()
        });
        planner.standing_at(request.start, |planner| {
            planner.run_stages(request, previous.as_ref(), &budget, None)
        })
    }
}
