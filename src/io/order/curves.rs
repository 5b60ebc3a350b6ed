//! Edges that carry their curve. What is checked is the curve that is exported, and not the plan's.

use super::edges::{Edge, Edges, Orientation, deviation_for, tangential_angle};
use super::spline::{Piece, is_straight};
use crate::geometry::wrapped;
use crate::model::Waypoint;
use crate::shape::passage_speed;

/// A piece is checked in parts of this many metres, each of which is halved up to this many times.
const STRIDE: f64 = 0.05;
const HALVINGS: u32 = 4;
/// Metres kept for the rounding of control points and knots.
const GUARD: f64 = 3e-4;
/// A corridor takes this share of the room in which the robot could face any way, within these metres.
const CORRIDOR_SHARE: f64 = 0.5;
const NARROWEST_CORRIDOR: f64 = 0.02;
const WIDEST_CORRIDOR: f64 = 0.5;

impl Edges<'_> {
    /// Adds `waypoints`, which are driven in one gear at up to `speed`, as one curve. A step that no safe
    /// curve can stand for is added by itself.
    pub fn add_curve(&mut self, waypoints: &[Waypoint], speed: f64) {
        let (mut pieces, mut least, mut first, mut next) = (Vec::new(), f64::INFINITY, 0, 0);
        while next + 1 < waypoints.len() {
            match self.longest_piece(&waypoints[next..]) {
                Some((piece, steps, spare)) => {
                    pieces.push(piece);
                    (least, next) = (least.min(spare), next + steps);
                }
                None => {
                    self.add_pieces(std::mem::take(&mut pieces), &waypoints[first..=next], least, speed);
                    self.add_step(waypoints[next], waypoints[next + 1]);
                    (least, first, next) = (f64::INFINITY, next + 1, next + 1);
                }
            }
        }
        self.add_pieces(pieces, &waypoints[first..], least, speed);
    }

    /// A safe piece from the first of `waypoints`, the steps that it stands for, and the metres that it has to spare.
    fn longest_piece(&self, waypoints: &[Waypoint]) -> Option<(Piece, usize, f64)> {
        let piece = |steps: usize| Piece::between(waypoints[0], waypoints[steps]);
        let is_drivable = |steps| piece(steps).peak_curvature() * self.config.robot.min_turning_radius <= 1.0;
        let (mut fitting, mut too_many) = (1, waypoints.len());
        while too_many - fitting > 1 {
            let steps = (4 * fitting).min(fitting.midpoint(too_many));
            let fits = piece(steps).fits(&waypoints[..=steps]) && is_drivable(steps);
            *(if fits { &mut fitting } else { &mut too_many }) = steps;
        }
        std::iter::successors(Some(fitting), |&steps| (steps > 1).then_some(steps / 2)).find_map(|steps| {
            let spare = if is_straight(&waypoints[..=steps]) {
                self.spare(waypoints[0], waypoints[steps], 0.0)
            } else {
                let piece = is_drivable(steps).then(|| piece(steps))?;
                parts(&piece).try_fold(f64::INFINITY, |least, part| {
                    Some(self.spare_on(&piece, part, HALVINGS)?.min(least))
                })?
            };
            Some((piece(steps), steps, spare))
        })
    }

    /// The metres beyond the promise on a part of `piece`, if there are any.
    fn spare_on(&self, piece: &Piece, [from, to]: [f64; 2], halvings: u32) -> Option<f64> {
        let half = from.midpoint(to);
        let [first, middle, last] = [from, half, to].map(|share| piece.at(share));
        let turn = wrapped(last.yaw - first.yaw);
        let beyond = 1.5 * wrapped(middle.yaw - first.yaw - turn / 2.0).abs();
        let bulge = first.position.distance(last.position) * (turn.abs() + 2.0 * beyond) / 4.0;
        match self.spare(first, last, beyond) - bulge - GUARD {
            spare if spare > 0.0 => Some(spare),
            _ => {
                let halved = |part| self.spare_on(piece, part, halvings.checked_sub(1)?);
                Some(halved([from, half])?.min(halved([half, to])?))
            }
        }
    }

    fn add_pieces(&mut self, pieces: Vec<Piece>, waypoints: &[Waypoint], spare: f64, planned: f64) {
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else { return };
        let (robot, deviation) = (&self.config.robot, deviation_for(spare));
        let radius = pieces.iter().map(Piece::peak_curvature).fold(0.0, f64::max).recip();
        let allowed = passage_speed(spare - deviation, self.config)
            .min(self.in_zones(&pieces, deviation))
            .max(robot.min_speed);
        let in_bends =
            (robot.max_lateral_accel * radius).sqrt().min(robot.max_yaw_rate * radius).max(robot.min_speed);
        let max_speed = planned.min(allowed).min(in_bends);
        let corridor = self
            .corridor(waypoints)
            .filter(|width| self.in_zones(&pieces, width + 2.0 * self.reach) >= max_speed);
        let backwards = tangential_angle(first.from.direction);
        self.list.push(Edge {
            from: first.from,
            to: last.to,
            orientation: self.config.is_steered().then_some(Orientation::Tangential(backwards)),
            max_speed,
            max_rotation_speed: robot.max_yaw_rate.min(allowed / self.reach),
            deviation,
            corridor,
            pieces,
        });
    }

    /// The lowest limit of a slow zone within `slack` metres of the body.
    fn in_zones(&self, pieces: &[Piece], slack: f64) -> f64 {
        let Some(mut zones) = self.zones.clone() else { return f64::INFINITY };
        let steps =
            pieces.iter().flat_map(|piece| parts(piece).map(|part| part.map(|share| piece.at(share))));
        steps
            .map(|[from, to]| zones.lowest_limit(&from, &to, slack + STRIDE / 10.0))
            .fold(f64::INFINITY, f64::min)
    }

    /// How far the base may leave the curve to either side, whichever way the body then faces.
    fn corridor(&self, waypoints: &[Waypoint]) -> Option<f64> {
        let needed = self.reach + self.config.required_clearance();
        let width_at = |step: &[Waypoint]| {
            let probes = [step[0], step[1]]
                .map(|at| self.map.obstacles().probe(self.map.frame().to_grid(at.position)));
            let clearance = self.map.metres(self.map.obstacles().least_bound(
                probes[0],
                probes[1],
                self.map.cells(needed + 2.0 * WIDEST_CORRIDOR),
            ));
            (CORRIDOR_SHARE * (clearance - needed)).min(step[0].free_left).min(step[0].free_right)
        };
        let width = waypoints.windows(2).map(width_at).fold(WIDEST_CORRIDOR, f64::min);
        (width >= NARROWEST_CORRIDOR).then_some((width * 100.0).floor() / 100.0)
    }
}

/// The shares of `piece` at which each of its parts begins and ends.
fn parts(piece: &Piece) -> impl Iterator<Item = [f64; 2]> + use<> {
    let count = (piece.length() / STRIDE).ceil().max(4.0);
    (0..count as u32).map(move |part| [part, part + 1].map(|end| f64::from(end) / count))
}
