//! What there is to print.

use crate::certify::Plan;
use crate::model::{Blockage, Failure, Request, Status};
use crate::route::roads::Places;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Points {
    /// The few key points that give the path its shape
    Key,
    /// The waypoints, at most path.spacing apart
    Even,
}

/// What came of one request.
pub struct Outcome<'a> {
    /// Its place in a batch, from 1.
    pub query: Option<usize>,
    pub request: &'a Request,
    pub places: &'a Places,
    pub result: Result<Plan, Failure>,
    /// In seconds.
    pub planning_time: f64,
}

impl Outcome<'_> {
    pub fn status(&self) -> Status {
        self.result.as_ref().map_or_else(Failure::status, |_| Status::Ok)
    }

    /// In a batch, its number, and its ends if either is a named place.
    pub fn label(&self) -> Option<String> {
        let (number, ends) = (self.query?, [self.request.start, self.request.goal].map(|end| end.position));
        if ends.iter().all(|&end| self.places.at(end).is_none()) {
            return Some(number.to_string());
        }
        let [from, to] =
            ends.map(|end| self.places.at(end).map_or(end.to_string(), |place| format!("{:?}", place.name)));
        Some(format!("{number}, {from} to {to}"))
    }

    pub fn blockage(&self) -> Option<Blockage> {
        self.result.as_ref().err()?.blockage()
    }

    /// Why it failed, or what is unusual about the plan.
    pub fn remarks(&self) -> Vec<String> {
        self.result.as_ref().map_or_else(|failure| vec![failure.to_string()], |plan| plan.notes())
    }
}
