//! Which primitives this robot can drive on this map, and what each costs. Costs are in cells of open floor.

use super::dubins::DubinsPath;
use super::primitive::Primitive;
use super::reeds_shepp::three_arcs;
use super::sweep::keeps_clear;
use crate::certify::keeps_turning_radius;
use crate::config::Config;
use crate::geometry::{GridPoint, GridPose, Planar, Vector};
use crate::map::{Cell, PoseProbe, PreparedMap, Rules, TraversalCost};

/// Metres kept beyond the promise, for what sampling and smoothing may cut off.
const GUARD: f64 = 2e-3;
/// Arcs are this many times the least turning radius, which leaves smoothing some slack.
const RADIUS_GUARD: f64 = 1.03;
/// A robot that turns on the spot has arcs of this many metres,
const ARC_RADIUS: f64 = 0.6;
/// or on a fine map of this many times its size.
const ARC_RADIUS_IN_SIZES: f64 = 3.0;
/// No arc has a radius under this many cells.
const LEAST_RADIUS: f64 = 2.0;
/// What a radian of the tightest arc costs, in radii; a gentler one costs less in proportion.
const BEND_COST: f64 = 0.3;
/// What stopping to turn on the spot costs, in metres.
const STOP_COST: f64 = 1.0;
/// What each radian of that turn costs, in metres.
const SPIN_COST: f64 = 0.6;
/// Within this many metres of the margin, travel has a penalty.
const PROXIMITY_RANGE: f64 = 0.25;
/// That penalty at the margin itself.
const PROXIMITY_PENALTY: f64 = 2.0;
/// The penalty for travel that is not near a user's lanes.
const OFF_LANE_PENALTY: f64 = 2.0;
/// The penalty is sampled at least every this many metres,
const STRIDE: f64 = 0.3;
/// or for a large body at this share of its reach.
const STRIDE_IN_REACHES: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct MotionModel<'a> {
    pub map: &'a PreparedMap,
    pub config: &'a Config,
    pub rules: Rules<'a>,
    traversal_cost: TraversalCost<'a>,
    /// The clearance that every pose must have.
    pub needed: f64,
    /// Of the tightest arc.
    pub radius: f64,
    /// 1, or -1 in a search from the far end, where each primitive is the reverse of the real one.
    forwards: f64,
}

impl<'a> MotionModel<'a> {
    pub fn new(map: &'a PreparedMap, config: &'a Config) -> Self {
        let needed = map.cells(config.required_clearance() + GUARD);
        let radius = match map.cells(config.robot.min_turning_radius) {
            0.0 => map.cells(ARC_RADIUS).min(ARC_RADIUS_IN_SIZES * (map.body().reach + needed).max(4.0)),
            least => RADIUS_GUARD * least,
        };
        let radius = radius.max(LEAST_RADIUS);
        Self {
            map,
            config,
            rules: map.into(),
            traversal_cost: map.traversal_cost(),
            needed,
            radius,
            forwards: 1.0,
        }
    }

    /// The model for a search from the far end.
    pub fn time_reversed(self) -> Self {
        Self { forwards: -self.forwards, ..self }
    }

    /// How a robot is moving that `is_driving` forwards, or else stands.
    pub fn motion(&self, is_driving: bool) -> Primitive {
        Primitive::straight(if is_driving { self.forwards } else { 0.0 })
    }

    /// Arcs of `length` with each of `turns`, and turns on the spot by `spin`, as far as the robot can.
    pub fn primitives<Turns: Iterator<Item = f64> + Clone>(
        &self,
        length: f64,
        turns: Turns,
        spin: f64,
    ) -> impl Iterator<Item = Primitive> + use<Turns> {
        let arcs = move |sign: f64| turns.clone().map(move |turn| Primitive { length: sign * length, turn });
        let spins = self.can_spin().then_some([spin, -spin].map(Primitive::spin));
        self.signs().flat_map(arcs).chain(spins.into_iter().flatten())
    }

    /// A straight of `length` in each direction that the robot may drive.
    pub fn straights(&self, length: f64) -> impl Iterator<Item = Primitive> + use<> {
        self.signs().map(move |sign| Primitive::straight(sign * length))
    }

    pub fn is_reversing(&self, primitive: Primitive) -> bool {
        primitive.length * self.forwards < 0.0
    }

    pub fn can_spin(&self) -> bool {
        self.config.robot.min_turning_radius == 0.0
    }

    /// The signs that a primitive's length may have.
    fn signs(&self) -> impl Iterator<Item = f64> + use<> {
        [self.forwards].into_iter().chain(self.config.robot.allow_reverse.then_some(-self.forwards))
    }

    /// The least length of a manoeuvre, by which the rest of the steering is scaled.
    pub fn manoeuvre_length(&self) -> f64 {
        (self.map.body().reach + self.radius).max(self.map.cells(1.0))
    }

    pub fn fits(&self, pose: GridPose) -> bool {
        self.map.body_fits(pose, self.needed)
    }

    pub fn probe(&self, pose: GridPose) -> PoseProbe {
        let plenty = self.needed + self.map.cells(PROXIMITY_RANGE);
        PoseProbe {
            pose,
            clearance: self.map.body().rough_clearance(self.map.obstacles(), pose, self.needed, plenty),
        }
    }

    /// Every Dubins path with arcs of `radius` that the robot could drive if nothing stood in it.
    pub fn dubins_paths(
        &self,
        from: GridPose,
        to: GridPoint,
        heading: Option<f64>,
        radius: f64,
    ) -> impl Iterator<Item = DubinsPath> {
        let can_spin = self.can_spin();
        self.signs().flat_map(move |sign| {
            let with_spins = can_spin.then(|| DubinsPath::with_spins(from, to, heading, sign));
            DubinsPath::with_arcs(from, to, heading, radius, sign).chain(with_spins)
        })
    }

    /// Those, and for a car that may reverse the Reeds-Shepp paths of three arcs.
    pub fn connections(
        &self,
        from: GridPose,
        to: GridPoint,
        heading: Option<f64>,
        radius: f64,
    ) -> impl Iterator<Item = DubinsPath> {
        let shunts = heading.filter(|_| self.config.robot.allow_reverse && !self.can_spin());
        let shunts = shunts.map(|heading| three_arcs(from, GridPose { point: to, heading }, radius));
        self.dubins_paths(from, to, heading, radius).chain(shunts.into_iter().flatten())
    }

    /// What it costs to go over from `last` to `next`. A robot that stands counts as spinning.
    pub fn transition_cost(&self, last: Primitive, next: Primitive) -> f64 {
        self.map.cells(match next.is_spin() {
            true if !last.is_spin() && next.turn != 0.0 => STOP_COST,
            // A turn where the robot then stands took no stop of its own.
            true if last.is_spin() && last.turn != 0.0 && next.turn == 0.0 => -STOP_COST,
            false if last.length * next.length < 0.0 => self.config.search.direction_change_cost,
            _ => 0.0,
        })
    }

    /// What `next` costs after `last` on open floor.
    pub fn cost(&self, last: Primitive, next: Primitive) -> f64 {
        let rate = if self.is_reversing(next) { 1.0 + self.config.search.reverse_cost } else { 1.0 };
        let turning = if next.is_spin() {
            self.map.cells(SPIN_COST) * next.turn.abs()
        } else {
            BEND_COST * (self.radius * next.turn).powi(2) / next.length.abs()
        };
        self.transition_cost(last, next) + rate * next.length.abs() + turning
    }

    /// The same for `path` between `last` and `next`.
    pub fn dubins_cost(&self, last: Primitive, path: DubinsPath, next: Primitive) -> f64 {
        let add = |(last, sum), this| (this, sum + self.cost(last, this));
        let (last, sum) = path.primitives().fold((last, 0.0), add);
        sum + self.transition_cost(last, next)
    }

    /// What it costs to drive `poses` on open floor, their bends aside.
    pub fn cost_of(&self, poses: &[GridPose]) -> f64 {
        let steps = poses.windows(2).map(|step| match step[1].point - step[0].point {
            chord if chord == Vector::zeros() => Primitive::spin(step[0].turn_to(step[1])),
            chord => Primitive::straight(chord.norm().copysign(chord.dot(&step[0].facing()))),
        });
        steps.fold((Primitive::default(), 0.0), |(last, sum), next| (next, sum + self.cost(last, next))).1
    }

    /// Where `primitives` lead, and the penalty for tight places and zones on the way, if they are safe.
    pub fn roll_out(
        &self,
        mut from: PoseProbe,
        primitives: impl IntoIterator<Item = Primitive>,
    ) -> Option<(PoseProbe, f64)> {
        let (map, body, needed, mut penalty) = (self.map, self.map.body(), self.needed, 0.0);
        for whole in primitives {
            let parts = self.strides(whole);
            let part = whole.part(1.0 / parts);
            let travel = body.travel(part.length, part.turn);
            for _ in 0..parts as u32 {
                let to = self.probe(part.after(from.pose));
                let is_roomy = (from.clearance + to.clearance - travel) / 2.0 >= needed;
                if to.clearance < needed || !(is_roomy || keeps_clear(map, from.pose, part, needed)) {
                    return None;
                }
                let missing = (1.0 - map.metres(to.clearance - needed) / PROXIMITY_RANGE).max(0.0);
                penalty += (self.traversal_cost(to.pose) - 1.0) * part.length.abs()
                    + PROXIMITY_PENALTY * missing * missing * travel;
                penalty += self.rule_penalty(from.pose.point, to.pose.point)?;
                from = to;
            }
        }
        Some((from, penalty))
    }

    /// What the site's rules add to a short step, if they allow it.
    fn rule_penalty(&self, from: GridPoint, to: GridPoint) -> Option<f64> {
        let is_allowed =
            if self.forwards > 0.0 { self.rules.allows(from, to) } else { self.rules.allows(to, from) };
        let is_off_lane = self.rules.bounds.is_some_and(|bounds| !bounds.is_on_lane(to, 0.0));
        is_allowed.then(|| if is_off_lane { OFF_LANE_PENALTY * from.distance(to) } else { 0.0 })
    }

    /// Into how many parts `whole` is cut for checking.
    fn strides(&self, whole: Primitive) -> f64 {
        let stride = self.map.cells(STRIDE).max(STRIDE_IN_REACHES * self.map.body().reach);
        (self.map.body().travel(whole.length, whole.turn) / stride).max(whole.turn.abs()).ceil().max(1.0)
    }

    /// Whether a glance at a few poses shows that `primitives` are not safe, which most long ones are not.
    pub fn is_plainly_blocked(
        &self,
        mut from: GridPose,
        primitives: impl IntoIterator<Item = Primitive>,
    ) -> bool {
        let (body, obstacles) = (self.map.body(), self.map.obstacles());
        primitives.into_iter().any(|whole| {
            let parts = self.strides(whole);
            (0..parts as u32).any(|_| {
                from = whole.part(1.0 / parts).after(from);
                body.plainly_lacks(obstacles, from, self.needed)
            })
        })
    }

    /// The least turn that sets the body parallel to the nearest obstacle; NaN where the field is level.
    pub fn turn_along_wall(&self, pose: GridPose) -> f64 {
        let (incentre, obstacles) = (self.map.body().incentre(pose), self.map.obstacles());
        let slope =
            |way: Vector| obstacles.probe(incentre + way).squared - obstacles.probe(incentre - way).squared;
        -(slope(pose.facing()) / slope(pose.facing().left())).atan()
    }

    pub fn traversal_cost(&self, pose: GridPose) -> f64 {
        self.traversal_cost.at(Cell::containing(self.map.body().incentre(pose))).into()
    }

    /// For each step of `poses`, whether the robot can take it as it will be published.
    pub fn feasibility(&self, poses: &[GridPose]) -> impl Iterator<Item = bool> {
        // Half the guard is for the sampling that has been done by now.
        let (map, needed) = (self.map, self.needed - self.map.cells(GUARD / 2.0));
        let clearance = move |pose| map.outline_clearance(pose, needed, needed + 2.0);
        let least_radius = map.cells(self.config.robot.min_turning_radius) * 1.002;
        let mut probes = poses.iter().map(move |&pose| PoseProbe::new(pose, clearance));
        let first = probes.next();
        probes.scan(first, move |last, to| {
            let from = last.replace(to)?;
            let is_steerable = keeps_turning_radius(from.pose, to.pose, least_radius);
            let respects_rules = self.rules.allows(from.pose.point, to.pose.point);
            Some(
                is_steerable
                    && respects_rules
                    && map.body().sweep_between(from, to, needed, clearance) >= needed,
            )
        })
    }
}
