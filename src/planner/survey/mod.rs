//! Commissioning a site: what keeps one robot from its places, and how long each trip takes.

mod doors;
mod finding;
mod floor;
mod off_map;
mod traps;

pub use finding::{Finding, Kind};
pub(super) use floor::largest_floor;
use rayon::prelude::*;

use super::Planner;
use crate::geometry::{Point, Segment, simplified_indices};
use crate::model::{Failure, Path, Request};
use crate::route::roads::Place;

/// The most places that a survey should be given: it plans between each two.
pub const MOST_PLACES: usize = 200;
/// A trip's line is within this many metres of its path.
const LINE_TOLERANCE: f64 = 0.02;

/// What [`Planner::survey`] found.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// From each place to each, in the order of the places.
    pub trips: Vec<Vec<Result<Trip, Failure>>>,
}

/// The figures of a plan between two places.
#[derive(Clone, Debug)]
pub struct Trip {
    /// In metres.
    pub length: f64,
    /// In seconds.
    pub duration: f64,
    /// Enough of its points to draw it.
    pub line: Vec<Point>,
}

impl Survey {
    /// Whether every place can be reached from every other.
    pub fn is_connected(&self) -> bool {
        self.trips.iter().flatten().all(Result::is_ok)
    }
}

impl Planner {
    /// Plans between each two of its places, and looks the map over. `on_trip` is called after each plan.
    pub fn survey(&mut self, on_trip: impl Fn() + Sync) -> Survey {
        if self.config.uses_roads() {
            self.prepare_roads();
        }
        let places = self.places().list().to_vec();
        let trip = |planner: &mut Self, from: &Place, to: &Place| {
            let request = Request { exact: vec![to.pose.position], ..Request::new(from.pose, to.pose) };
            planner.plan(&request).map(|plan| Trip::of(&plan))
        };
        let standing: Vec<_> = places.iter().map(|place| trip(self, place, place)).collect();
        let from = |planner: &mut Self, (from, standing): (&Place, &Result<Trip, Failure>)| {
            let trips = places.iter().map(|to| standing.clone().and_then(|_| trip(planner, from, to)));
            trips.inspect(|_| on_trip()).collect()
        };
        let all_trips =
            || places.par_iter().zip(&standing).with_max_len(1).map_init(|| self.clone(), from).collect();
        let (trips, of_map): (Vec<Vec<_>>, _) =
            rayon::join(all_trips, || [doors::find(self), floor::cut_off(self), traps::find(self)].concat());
        let mut findings = [self.zones_off_map(), about_places(&places, &trips), of_map].concat();
        findings.sort_by_key(|finding| finding.kind);
        Survey { findings, trips }
    }
}

impl Trip {
    fn of(path: &Path) -> Self {
        let (last, at) = (path.waypoints.len() - 1, |index: usize| path.waypoints[index].position);
        let offset =
            |[from, to]: [usize; 2], index| Segment::new(at(from), at(to)).distance_squared(at(index));
        let kept =
            simplified_indices(last, offset, |chord, index| offset(chord, index) > LINE_TOLERANCE.powi(2));
        let line = kept.into_iter().map(at).collect();
        Self { length: path.length, duration: path.duration, line }
    }
}

/// A place is judged against the best joined one, so that one fault is not reported for every pair.
fn about_places(places: &[Place], trips: &[Vec<Result<Trip, Failure>>]) -> Vec<Finding> {
    let is_joined = |a: usize, b: usize| trips[a][b].is_ok() && trips[b][a].is_ok();
    let all = || 0..places.len();
    let Some(hub) = all().rev().max_by_key(|&a| all().filter(|&b| is_joined(a, b)).count()) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for (index, place @ Place { name, .. }) in places.iter().enumerate() {
        if let Err(failure) = &trips[index][index] {
            findings.push(Finding::of_place(
                Kind::CannotStand,
                place,
                format!("the robot cannot stand at {name:?}"),
                failure,
            ));
            continue;
        }
        // Between two places that are both joined to the hub, a body may still find no way.
        let others = all().filter(|&other| is_joined(index, hub) && is_joined(other, hub));
        let unreached =
            [hub].into_iter().chain(others).find_map(|from| Some((from, trips[from][index].as_ref().err()?)));
        if let Some((from, failure)) = unreached {
            findings.push(Finding::of_place(
                Kind::CannotReach,
                place,
                format!("{name:?} cannot be reached from {:?}", places[from].name),
                failure,
            ));
        }
        // Floor that is cut off is so both ways.
        if let Some(failure) = trips[index][hub]
            .as_ref()
            .err()
            .filter(|it| unreached.is_none() || !matches!(it, Failure::NoPath { .. }))
        {
            findings.push(Finding::of_place(
                Kind::CannotLeave,
                place,
                format!("{name:?} cannot be left for {:?}", places[hub].name),
                failure,
            ));
        }
    }
    findings
}
