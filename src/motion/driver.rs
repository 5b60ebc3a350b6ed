//! Which moves this robot can make on this map, and what each costs. Costs are in cells of open floor.

use super::moves::{Link, Move};
use crate::config::Config;
use crate::geometry::{GridPoint, GridPose};
use crate::map::{Cell, PreparedMap, TraversalCost};

/// Metres kept beyond the promise, for what sampling and smoothing may cut off.
const GUARD: f64 = 2e-3;
/// Arcs are this many times the least turning radius, which leaves smoothing some slack.
const RADIUS_GUARD: f64 = 1.03;
/// A robot that turns on the spot has arcs of this many metres, or on a fine map this many times its size.
const ARC_RADIUS: (f64, f64) = (0.6, 3.0);
/// No arc has a radius under this many cells.
const LEAST_RADIUS: f64 = 2.0;
/// What a radian of the tightest arc costs, in radii; a gentler one costs less in proportion.
const BENDING: f64 = 0.3;
/// What stopping to turn on the spot costs, and each radian of it, in metres.
const SPINNING: (f64, f64) = (1.0, 0.6);
/// Within this many metres of the margin a metre costs extra, and at the margin this much.
const CLOSENESS: (f64, f64) = (0.25, 2.0);
/// Room is priced at least every this many metres.
const STRIDE: f64 = 0.3;

/// A stance, and a lower bound on the body's room there.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub pose: GridPose,
    pub room: f64,
}

#[derive(Clone, Copy)]
pub struct Driver<'a> {
    pub map: &'a PreparedMap,
    pub config: &'a Config,
    pub traversal_cost: TraversalCost<'a>,
    /// The room that every pose must have.
    pub needed: f64,
    /// Of the tightest arc.
    pub radius: f64,
    /// 1, or -1 while a way is worked out from its end, so that each move is the reverse of the real one.
    pub sense: f64,
}

impl<'a> Driver<'a> {
    pub fn new(map: &'a PreparedMap, config: &'a Config) -> Self {
        let needed = map.cells(config.required_clearance() + GUARD);
        let radius = match map.cells(config.robot.min_turning_radius) {
            0.0 => map.cells(ARC_RADIUS.0).min(ARC_RADIUS.1 * (map.body().reach + needed).max(4.0)),
            least => RADIUS_GUARD * least,
        };
        Self {
            map,
            config,
            traversal_cost: map.traversal_cost(),
            needed,
            radius: radius.max(LEAST_RADIUS),
            sense: 1.0,
        }
    }

    pub fn can_spin(&self) -> bool {
        self.config.robot.min_turning_radius == 0.0
    }

    /// The signs that a move's length may have.
    pub fn signs(&self) -> impl Iterator<Item = f64> + use<> {
        [self.sense].into_iter().chain(self.config.robot.allow_reverse.then_some(-self.sense))
    }

    /// The least length of a manoeuvre, by which the rest of the steering is scaled.
    pub fn lead(&self) -> f64 {
        (self.map.body().reach + self.radius).max(self.map.cells(1.0))
    }

    pub fn fits(&self, pose: GridPose) -> bool {
        self.map.body_fits(pose, self.needed)
    }

    pub fn spot(&self, pose: GridPose) -> Spot {
        let plenty = self.needed + self.map.cells(CLOSENESS.0);
        Spot { pose, room: self.map.outline_clearance(pose, self.needed, plenty) }
    }

    /// Every exact way from `from` to a place, with arcs of `radius`, whatever may stand in it.
    pub fn links(
        &self,
        from: GridPose,
        to: (GridPoint, Option<f64>),
        radius: f64,
    ) -> impl Iterator<Item = Link> {
        let can_spin = self.can_spin();
        self.signs().flat_map(move |sign| {
            Link::curves(from, to, radius, sign).chain(can_spin.then(|| Link::spinning(from, to, sign)))
        })
    }

    /// What it costs to go over from `last` to `next`. A robot that stands counts as spinning.
    pub fn change(&self, last: Move, next: Move) -> f64 {
        self.map.cells(match next.is_spin() {
            true if !last.is_spin() && next.turn != 0.0 => SPINNING.0,
            false if last.length * next.length < 0.0 => self.config.search.direction_change_cost,
            _ => 0.0,
        })
    }

    /// What `next` costs after `last` on open floor.
    pub fn effort(&self, last: Move, next: Move) -> f64 {
        let is_reversing = next.length * self.sense < 0.0;
        let pace = if is_reversing { 1.0 + self.config.search.reverse_cost } else { 1.0 };
        let turning = if next.is_spin() {
            self.map.cells(SPINNING.1) * next.turn.abs()
        } else {
            BENDING * (self.radius * next.turn).powi(2) / next.length.abs()
        };
        self.change(last, next) + pace * next.length.abs() + turning
    }

    /// The same for `moves` between `last` and `next`.
    pub fn efforts(&self, last: Move, moves: impl Iterator<Item = Move>, next: Move) -> f64 {
        let (last, sum) = moves.fold((last, 0.0), |(last, sum), this| (this, sum + self.effort(last, this)));
        sum + self.change(last, next)
    }

    /// Where `moves` lead and what tight places and zones add to their cost, if they are safe.
    pub fn drive(&self, mut from: Spot, moves: impl IntoIterator<Item = Move>) -> Option<(Spot, f64)> {
        let (map, body, mut surcharge) = (self.map, self.map.body(), 0.0);
        for whole in moves {
            let parts = (body.travel(whole.length, whole.turn) / map.cells(STRIDE)).ceil().max(1.0);
            let part = whole.part(1.0 / parts);
            let travel = body.travel(part.length, part.turn);
            for _ in 0..parts as u32 {
                let to = self.spot(part.after(from.pose));
                let room = |share| self.spot(part.part(share).after(from.pose)).room;
                if body.sweep(&room, [(0.0, from.room), (1.0, to.room)], travel, self.needed) < self.needed {
                    return None;
                }
                let missing = (1.0 - map.metres(to.room - self.needed) / CLOSENESS.0).max(0.0);
                surcharge += (self.toll_at(to.pose) - 1.0) * part.length.abs()
                    + CLOSENESS.1 * missing * missing * travel;
                from = to;
            }
        }
        Some((from, surcharge))
    }

    pub fn toll_at(&self, pose: GridPose) -> f64 {
        self.traversal_cost.at(Cell::containing(self.map.body().hub(pose))).into()
    }

    /// For each step of `poses`, whether the robot can take it as it will be published.
    pub fn judge(&self, poses: &[GridPose]) -> impl Iterator<Item = bool> {
        let (map, body) = (self.map, self.map.body());
        // Half the guard is for the sampling that has been done by now.
        let needed = self.needed - map.cells(GUARD / 2.0);
        let room = move |pose| map.outline_clearance(pose, needed, needed + 2.0);
        let least_radius = map.cells(self.config.robot.min_turning_radius) * 1.002;
        let mut spots = poses.iter().map(move |&pose| (pose, room(pose)));
        let first = spots.next();
        spots.scan(first, move |last, to| {
            let from = last.replace(to)?;
            let is_steerable = crate::certify::keeps_turning_radius(from.0, to.0, least_radius);
            Some(is_steerable && body.sweep_between([from, to], needed, room) >= needed)
        })
    }
}
