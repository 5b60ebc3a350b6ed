//! Robots whose heading matters: polygon bodies, and those that cannot turn on the spot.
//!
//! The ordinary pipeline plans for a round robot as wide as the body. Its path is kept wherever the
//! body can follow it, and a heading-aware search bridges the rest.

mod arrival;
mod bridge;
mod driver;
mod guidance;
mod guide;
mod hybrid;
mod moves;
mod polish;
mod port;
mod way_out;

use crate::config::Config;
use crate::geometry::GridPose;
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, End, Failure, Pose, Request};
use crate::search::endpoints::{Stop, attachments, targets};
use crate::shape::{Sample, Steered};
use arrival::Arrival;
use bridge::{Trapped, bridge};
use driver::Driver;
use guide::{Guide, ports_back_along};
use port::Port;
use way_out::{Departure, departures};

/// A goal that the body fits at but cannot get to moves to where it has these many metres to spare.
const SPARE_ROOMS: [f64; 2] = [0.08, 0.3];

/// A request with ends at which the body fits.
pub struct Steering<'a> {
    driver: Driver<'a>,
    budget: &'a Budget,
    departures: Vec<Departure>,
    /// A free cell near the first departure.
    origin: Cell,
    arrivals: Vec<(Arrival, Port)>,
    round: Request,
}

impl<'a> Steering<'a> {
    /// Finds the ends for the body.
    pub fn new(
        map: &'a PreparedMap,
        request: &Request,
        config: &'a Config,
        budget: &'a Budget,
    ) -> Result<Self, Failure> {
        let (driver, targets) = (Driver::new(map, config), targets(map, request)?);
        let mut departures = departures(&driver, request, budget)?;
        // A way out may lead only to a pocket, so each gets a try.
        loop {
            let attempt = Self::from_first(driver, budget, departures.clone(), &targets, request);
            if departures.len() == 1 || attempt.as_ref().is_ok_and(Self::is_joined) {
                return attempt;
            }
            departures.remove(0);
        }
    }

    fn from_first(
        driver: Driver<'a>,
        budget: &'a Budget,
        departures: Vec<Departure>,
        targets: &[(End, Pose)],
        request: &Request,
    ) -> Result<Self, Failure> {
        let (map, config, first) = (driver.map, driver.config, departures[0].port);
        let origin =
            attachments(map, first.hub).next().map_or(Cell::containing(first.hub), |found| found.0.cell);
        let arrivals = targets.iter().map(|&(end, asked)| {
            budget.check()?;
            let arrival =
                Arrival { end, asked, tolerance: request.tolerance(asked.position, config.goal.tolerance) };
            let port = arrival.port(&driver, 0.0, origin).ok_or_else(|| arrival.failure(&driver))?;
            Ok((arrival, port))
        });
        let arrivals: Vec<_> = arrivals.collect::<Result<_, Failure>>()?;

        // Where the base has too little room for the round robot, the hub stands in for it.
        let stand_in = |port: &Port| {
            let is_in_sight = map.is_clear(port.point, port.hub);
            let position = map.frame().to_world(if is_in_sight { port.point } else { port.hub });
            Pose { position, yaw: port.heading.map(|heading| heading + map.frame().yaw()) }
        };
        let mut stops: Vec<Pose> = arrivals.iter().map(|(_, port)| stand_in(port)).collect();
        let mut round = Request::new(stand_in(&first), stops.pop().unwrap_or_default());
        round.tolerance = request.tolerance;
        round.via = stops.iter().map(|stop| stop.position).collect();
        Ok(Self { driver, budget, departures, origin, arrivals, round })
    }

    fn is_joined(&self) -> bool {
        self.arrivals
            .iter()
            .all(|(_, port)| Stop::joined_to(self.driver.map, port.hub, self.origin).is_some())
    }

    /// The request for a round robot as wide as the body.
    pub fn as_round(&self) -> &Request {
        &self.round
    }

    /// Safe poses along `legs`, which are the round robot's path from each stop to the next.
    pub fn follow<'s>(&self, legs: impl Iterator<Item = &'s [Sample]>) -> Result<Steered, Failure> {
        self.steer(legs, |samples, from, to| Guide::new(&self.driver, samples, from, to))
    }

    /// Safe poses that Hybrid A* finds with no path to follow.
    pub fn search(&self) -> Result<Steered, Failure> {
        self.steer(std::iter::repeat(()), |(), from, to| Guide::between(from, to))
    }

    fn steer<Leg>(
        &self,
        legs: impl Iterator<Item = Leg>,
        guide: impl Fn(Leg, &Port, &Port) -> Guide,
    ) -> Result<Steered, Failure> {
        let (mut steered, mut departures) =
            (Steered { poses: Vec::new(), via: Vec::new() }, self.departures.clone());
        for (leg, (arrival, port)) in legs.zip(&self.arrivals) {
            self.budget.check()?;
            let guide = guide(leg, &departures[0].port, port);
            let poses = self.mend(&guide, &departures, arrival, *port)?;
            let passed = Port::passed(&self.driver, poses[poses.len() - 1]);
            departures = vec![Departure { port: passed, way_out: Vec::new() }];
            steered.poses.pop();
            steered.poses.extend(poses);
            steered.via.push(steered.poses.len() - 1);
        }
        steered.via.pop();
        Ok(steered)
    }

    /// Follows `guide` as far as it is sound, bridges the trouble, and so on until the body arrives.
    fn mend(
        &self,
        guide: &Guide,
        departures: &[Departure],
        arrival: &Arrival,
        mut goal: Port,
    ) -> Result<Vec<GridPose>, Failure> {
        let (driver, first) = (&self.driver, guide.poses[0]);
        let mut moved = SPARE_ROOMS
            .iter()
            .filter_map(|&spare| arrival.port(driver, driver.map.cells(spare), self.origin));
        // The departure taken, the poses since, and the guide's pose with which those end.
        let (mut taken, mut path, mut reached) = (0, Vec::new(), 0);
        path.extend(Some(first).filter(|&first| departures[0].port.takes(first) && driver.fits(first)));
        loop {
            if !path.is_empty() {
                let sound = guide.is_sound[reached..].iter().take_while(|&&is_sound| is_sound).count();
                path.extend(&guide.poses[reached + 1..=reached + sound]);
                reached += sound;
                if reached == guide.is_sound.len() && goal.takes(guide.poses[reached]) {
                    break;
                }
            }
            let trouble = guide.poses[reached].point;
            let (behind, ahead) = (ports_back_along(driver, &path), guide.ports_after(driver, reached));
            let (sources, targets) =
                (behind.and(departures.iter().map(|start| start.port)), ahead.and([goal]));

            let way = match bridge(driver, &sources, &targets, trouble, guide.coarsest, self.budget)? {
                Ok(way) => way,
                Err(trapped) => {
                    let is_new = |port: &Port| port.point != goal.point;
                    let other = (trapped == Trapped::Targets).then(|| moved.find(is_new)).flatten();
                    goal = other.ok_or_else(|| self.refusal(arrival.end, guide.poses[reached]))?;
                    continue;
                }
            };
            let start = match behind.along.get(way.from) {
                Some(&(index, port)) => {
                    path.truncate(index);
                    port
                }
                None => {
                    (taken, path) = (way.from - behind.along.len(), Vec::new());
                    departures[taken].port
                }
            };
            path.extend(polish::sample(driver, start.exactly(way.start), &way.moves));
            targets[way.to].end(&mut path);
            match ahead.along.get(way.to) {
                Some(&(index, _)) => reached = index,
                None => break,
            }
        }
        Ok([&departures[taken].way_out[..], &path].concat())
    }

    fn refusal(&self, end: End, at: GridPose) -> Failure {
        let robot = &self.driver.config.robot;
        let at = self.driver.map.frame().to_world(at.point);
        Failure::NoRoomToSteer { end, at, radius: robot.min_turning_radius, can_reverse: robot.allow_reverse }
    }
}
