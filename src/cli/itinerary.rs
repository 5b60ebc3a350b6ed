//! The points and places that `plan` is to visit, in the order in which they were typed.

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};

use super::target::{self, Target};
use crate::certify::Plan;
use crate::model::{Failure, Request};
use crate::planner::{MOST_STOPS, Planner};
use crate::route::roads::Places;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Via,
    Stop,
}

/// `--via` and `--stop`, whose order among each other matters.
pub struct Itinerary(Vec<(Visit, Target)>);

impl clap::Args for Itinerary {
    fn augment_args(command: Command) -> Command {
        let option = |name: &'static str, help: &'static str| {
            let repeated = Arg::new(name).long(name).help(help).action(ArgAction::Append);
            repeated.value_name("X,Y[,YAW]").value_parser(Target::pose).allow_hyphen_values(true)
        };
        command
            .arg(option("via", "A point or place to pass through; repeatable, in order"))
            .arg(option("stop", "A place or pose to stop at on a tour; repeatable, in order"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Itinerary {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(name, visit)| {
            let targets =
                matches.get_many::<Target>(name).into_iter().flatten().map(move |at| (visit, at.clone()));
            matches.indices_of(name).into_iter().flatten().zip(targets)
        };
        let mut all: Vec<_> =
            [("via", Visit::Via), ("stop", Visit::Stop)].into_iter().flat_map(given).collect();
        all.sort_by_key(|(index, _)| *index);
        Ok(Self(all.into_iter().map(|(_, visit)| visit).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl Itinerary {
    pub fn is_tour(&self) -> bool {
        self.0.iter().any(|(visit, _)| *visit == Visit::Stop)
    }

    /// A request for each leg from `start` to the next stop, and at last to the `goal` if there is one.
    pub fn legs(&self, start: &Target, goal: Option<&Target>, places: &Places) -> Result<Vec<Request>> {
        let visits = [&self.0[..], goal.map(|goal| (Visit::Stop, goal.clone())).as_slice()].concat();
        let legs = visits.split_inclusive(|(visit, _)| *visit == Visit::Stop).map(|leg| {
            let ((_, end), via) = leg
                .split_last()
                .filter(|((visit, _), _)| *visit == Visit::Stop)
                .context("the last --via needs a --stop or a --goal after it")?;
            target::request(start, &Vec::from_iter(via.iter().map(|(_, via)| via.clone())), end, places)
        });
        legs.collect()
    }
}

/// The indices of `legs` in their quickest order. The last stays so if it `is_goal`.
pub fn quickest(planner: &mut Planner, legs: &[Request], is_goal: bool) -> Result<Vec<usize>> {
    let mut stops: Vec<_> = legs.iter().map(|leg| leg.goal).collect();
    let goal = stops.pop_if(|_| is_goal);
    ensure!(
        stops.len() <= MOST_STOPS,
        "--quickest-order takes up to {MOST_STOPS} stops, not {}",
        stops.len()
    );
    let order = planner.quickest_order(legs[0].start, &stops, goal);
    Ok(order.into_iter().chain(stops.len()..legs.len()).collect())
}

/// Plans `legs` in this `order`. A failure numbers its stop as it was typed.
pub fn plan_tour(planner: &mut Planner, legs: &[Request], order: &[usize]) -> Result<Plan, Failure> {
    let mut outcome = planner.plan_tour(&Vec::from_iter(order.iter().map(|&index| legs[index].clone())));
    if let Err(Failure::OnTour { number, .. }) = &mut outcome {
        *number = order[*number - 1] + 1;
    }
    outcome
}

/// One request that names all the points of `legs` in this `order`, for what is drawn and printed.
pub fn overall(legs: &[Request], order: &[usize]) -> Request {
    let points = |&index: &usize| legs[index].via.iter().copied().chain([legs[index].goal]);
    let mut via: Vec<_> = order.iter().flat_map(points).collect();
    let goal = via.pop().unwrap_or_default();
    Request { via, goal, ..legs[0].clone() }
}
