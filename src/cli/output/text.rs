//! The summary that a person reads.

use std::io::{self, Write};

use super::outcome::{Outcome, Points};
use crate::certify::Plan;

/// The outcome in one line.
pub fn headline(outcome: &Outcome) -> String {
    match &outcome.result {
        Ok(plan) => format!(
            "{:.2} m in {:.1} s, at least {:.3} m from every obstacle",
            plan.length,
            plan.duration,
            round_down(plan.min_clearance)
        ),
        Err(failure) => format!("No plan: {}", failure.status()),
    }
}

/// In a batch, a plan's key points are listed only on request.
pub fn write(out: &mut impl Write, outcome: &Outcome, points: Option<Points>) -> io::Result<()> {
    if let Some(label) = outcome.label() {
        write!(out, "Query {label}: ")?;
    }
    writeln!(out, "{}", headline(outcome))?;
    for remark in outcome.remarks() {
        writeln!(out, "  {remark}")?;
    }
    let Ok(plan) = &outcome.result else { return Ok(()) };
    if outcome.query.is_none() {
        let limits = || plan.waypoints.iter().map(|waypoint| waypoint.speed_limit);
        writeln!(
            out,
            "Planned in {:.2} ms: {} waypoints, with speed limits from {:.2} to {:.2} m/s",
            outcome.planning_time * 1e3,
            plan.waypoints.len(),
            limits().fold(f64::INFINITY, f64::min),
            limits().fold(0.0, f64::max),
        )?;
    }
    if !plan.stops.is_empty() {
        writeln!(out)?;
    }
    for (number, stop) in (1..).zip(&plan.stops) {
        let place = stop.name.clone().unwrap_or_else(|| plan.waypoints[stop.waypoint].position.to_string());
        writeln!(out, "Stop {number}: {place}, after {:.1} m and {:.1} s", stop.distance, stop.time)?;
    }
    if !plan.steps.is_empty() && outcome.query.is_none() {
        writeln!(out)?;
    }
    (1..).zip(&plan.steps).try_for_each(|(number, step)| writeln!(out, "{number:4}. {step}"))?;
    match (points, outcome.query) {
        (Some(Points::Even), _) => write_waypoints(out, plan),
        (Some(Points::Key), _) | (None, None) => write_key_points(out, plan),
        (None, Some(_)) => Ok(()),
    }
}

fn write_key_points(out: &mut impl Write, plan: &Plan) -> io::Result<()> {
    writeln!(out, "\n{:>10} {:>10}  key point", "x", "y")?;
    plan.key_points.iter().try_for_each(|point| {
        writeln!(out, "{:10.3} {:10.3}  {}", point.position.x, point.position.y, point.source)
    })
}

fn write_waypoints(out: &mut impl Write, plan: &Plan) -> io::Result<()> {
    let line = |cells: [String; 6]| cells.map(|cell| format!("{cell:>10}")).join(" ");
    writeln!(out, "\n{}", line(["x", "y", "yaw", "distance", "clearance", "limit"].map(Into::into)))?;
    plan.waypoints.iter().try_for_each(|at| {
        let cells =
            [at.position.x, at.position.y, at.yaw, at.distance, round_down(at.clearance), at.speed_limit];
        writeln!(out, "{}", line(cells.map(|value| format!("{value:.3}"))))
    })
}

/// To the millimetre, so that a lower bound stays one when printed.
fn round_down(metres: f64) -> f64 {
    (metres * 1e3 + 1e-9).floor() / 1e3
}
