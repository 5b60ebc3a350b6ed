//! D* Lite's repairs against plans from nothing, as obstacles appear on a robot's way.

use anyhow::{Result, bail, ensure};
use clearway::config::Algorithm;
use clearway::{Failure, Plan, Planner, Point, Pose, Request};
use fastrand::Rng;

use crate::site::{Pallet, Site, open_place};
use crate::{mean, print_header, timed};

const TRIPS: usize = 10;
const ALGORITHMS: [Algorithm; 3] = [Algorithm::Jps, Algorithm::AStar, Algorithm::DStarLite];
/// The side of an obstacle, in metres.
const OBSTACLE: f64 = 0.5;
/// How far the robot drives between events, in metres.
const STRIDE: f64 = 1.0;

/// Where an obstacle appears along a trip, given the robot's place and the trip's length.
type Placing = fn(f64, f64) -> Option<f64>;

const EVENTS: [(&str, Placing); 5] = [
    ("First plan", |_, _| None),
    ("The robot has moved", |_, _| None),
    ("Obstacle 3 m ahead", |robot, _| Some(robot + 3.0)),
    ("Obstacle halfway", |robot, length| Some((robot + length) / 2.0)),
    ("Obstacle 3 m before the goal", |_, length| Some(length - 3.0)),
];

pub fn print(site: &Site) -> Result<()> {
    let mut planner = site.planner()?;
    let trips = trips(&mut planner)?;
    let mut columns = Vec::new();
    for algorithm in ALGORITHMS {
        let mut config = planner.config().clone();
        (config.search.algorithm, config.search.time_limit) = (algorithm, 600.0);
        planner.set_config(config)?;
        let mut times = EVENTS.map(|_| Vec::new());
        let found = trips.iter().map(|trip| drive(&mut planner, trip, &mut times));
        columns.push((found.collect::<Result<Vec<_>>>()?, times));
    }
    ensure!(
        columns.iter().all(|(found, _)| *found == columns[0].0),
        "the algorithms disagree on what has a way"
    );

    print_header("Replanning", &["Event", "JPS ms", "A* ms", "D* Lite ms"]);
    for (row, (name, _)) in EVENTS.iter().enumerate() {
        let cells = columns.iter().map(|(_, times)| format!("{:.2}", mean(times[row].iter().copied())));
        println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
    println!("\nThe trips are {:.0} m long on average.", mean(trips.iter().map(|trip| trip.length)));
    Ok(())
}

/// Plans between random places at least a third of the map's width apart.
fn trips(planner: &mut Planner) -> Result<Vec<Plan>> {
    let (frame, mut rng, mut trips) = (*planner.map().frame(), Rng::with_seed(1), Vec::new());
    let least = (f64::from(frame.width()) * frame.resolution() / 3.0).max(12.0);
    for _ in 0..1000 * TRIPS {
        let (start, goal) = (open_place(planner, &mut rng)?, open_place(planner, &mut rng)?);
        if start.distance(goal) >= least {
            trips.extend(planner.plan(&request(start, goal)));
        }
        if trips.len() == TRIPS {
            return Ok(trips);
        }
    }
    bail!("the map has too few trips of {least:.0} m")
}

/// Times a plan after each event, and says which found a way. The map is left as it was.
fn drive(planner: &mut Planner, trip: &Plan, times: &mut [Vec<f64>]) -> Result<Vec<bool>> {
    let at = |distance: f64| {
        let passed = trip.waypoints.partition_point(|waypoint| waypoint.distance < distance);
        trip.waypoints[passed.min(trip.waypoints.len() - 1)].position
    };
    let mut found = Vec::new();
    for (index, ((_, placing), times)) in EVENTS.iter().zip(times).enumerate() {
        let robot = STRIDE * index as f64;
        let request = request(at(robot), at(f64::INFINITY));
        let pallet =
            placing(robot, trip.length).map(|along| Pallet::new(planner.grid(), at(along), OBSTACLE));
        pallet.iter().try_for_each(|pallet| pallet.put(planner))?;
        found.push(match timed(times, || planner.plan(&request)) {
            Err(Failure::NoPath { .. }) => false,
            other => other.map(|_| true)?,
        });
        if let Some(pallet) = pallet {
            pallet.take(planner)?;
            // Otherwise D* Lite would pay for this removal in the next event's time.
            if planner.config().search.algorithm == Algorithm::DStarLite {
                planner.plan(&request)?;
            }
        }
    }
    Ok(found)
}

fn request(start: Point, goal: Point) -> Request {
    Request::new(Pose::at(start.x, start.y), Pose::at(goal.x, goal.y))
}
