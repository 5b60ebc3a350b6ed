//! The time that it takes to check a site, and to explain a refusal.

use anyhow::Result;
use clearway::map::Closure;
use clearway::roads::{Place, Places};
use clearway::{Config, Planner, Point, Request, Status};

use crate::bodies::profile_config;
use crate::plans::quickest;
use crate::suite::{Case, Suite};
use crate::{mean, print_header, timed};

const PLACES: usize = 30;
/// A ring of closures shuts in the goal at this many metres.
const RING: f64 = 2.0;
/// The radius of a robot that is too wide for some trips.
const WIDE: f64 = 0.9;

pub fn print(suite: &Suite) -> Result<()> {
    let columns = ["Map", "Check, round robot, s", "Check, AGV, s", "Plan ms", "Closure ms", "Too wide ms"];
    print_header("Causes", &columns);
    for case in suite.cases()? {
        let [round, agv] = [Config::default(), profile_config("agv")?].map(|config| check(&case, config));
        let (mut planner, mut wide) =
            (Planner::new(case.grid.clone(), Config::default())?, Config::default());
        let plan = mean(case.requests.iter().map(|request| quickest(&mut planner, request).0));
        let shut_in = Vec::from_iter(case.requests.iter().filter_map(|request| {
            planner.set_closures(&ring(request.goal.position));
            refusal(&mut planner, request)
        }));
        wide.robot.radius = WIDE;
        let mut planner = Planner::new(case.grid.clone(), wide)?;
        let too_wide =
            Vec::from_iter(case.requests.iter().filter_map(|request| refusal(&mut planner, request)));
        let [shut_in, too_wide] = [shut_in, too_wide].map(|times| match times.len() {
            0 => "none refused".into(),
            count => format!("{:.2} ({count})", mean(times.into_iter())),
        });
        println!("| {} | {:.2} | {:.2} | {plan:.2} | {shut_in} | {too_wide} |", case.name, round?, agv?);
    }
    Ok(())
}

/// The seconds to prepare the map and check it, with the goals of the first requests for places.
fn check(case: &Case, config: Config) -> Result<f64> {
    let place = |(number, request): (usize, &Request)| Place {
        name: format!("p{number}"),
        pose: request.goal,
        approach: None,
    };
    let (places, mut times) =
        (Places::new(case.requests.iter().take(PLACES).enumerate().map(place).collect())?, Vec::new());
    timed(&mut times, || {
        let mut planner = Planner::new(case.grid.clone(), config)?;
        planner.set_places(places);
        anyhow::Ok(planner.survey(|| ()))
    })?;
    Ok(times[0] / 1e3)
}

/// The milliseconds to say that there is no path, if there is none.
fn refusal(planner: &mut Planner, request: &Request) -> Option<f64> {
    planner
        .plan(request)
        .is_err_and(|failure| failure.status() == Status::NoPath)
        .then(|| quickest(planner, request).0)
}

fn ring(centre: Point) -> Vec<Closure> {
    let corner = |side: u8, reach: f64| {
        let (sin, cos) = (f64::from(side) * std::f64::consts::FRAC_PI_2).sin_cos();
        Point::new(centre.x + reach * cos, centre.y + reach * sin)
    };
    let bar = |side| {
        let polygon = vec![
            corner(side, RING),
            corner(side + 1, RING),
            corner(side + 1, RING + 0.3),
            corner(side, RING + 0.3),
        ];
        Closure { name: format!("side {side}"), polygon, ..Closure::default() }
    };
    (0..4).map(bar).collect()
}
