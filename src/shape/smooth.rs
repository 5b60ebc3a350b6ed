//! Rounds each corner as widely as its clearance allows, and resamples the result.

use super::clearance::ClearancePolicy;
use super::curve::Curve;
use super::key::Key;
use super::resample::{Sample, resample};
use crate::config::{Config, KeepSide};
use crate::geometry::GridPoint;

/// A blend starts as wide as full speed needs, but between these metres.
const LEAST_FIRST_WIDTH: f64 = 1.0;
const MOST_FIRST_WIDTH: f64 = 3.0;
/// A blend that must get narrower than this many metres is dropped for a turn on the spot.
const NARROWEST: f64 = 0.02;
/// A blend that does not fit shrinks to this share of its width.
const SHRINK: f64 = 0.85;
/// The same for one that is tight already, where every centimetre of radius counts.
const SHRINK_WHEN_TIGHT: f64 = 0.95;
/// A bend may spend comfort to stay wider than this radius, in metres.
const TIGHT_RADIUS: f64 = 0.4;
/// The share of comfort that it still keeps.
const TIGHT_COMFORT: f64 = 0.7;
/// A blend may cut this many metres off the corner of a costly zone.
const ZONE_CUT: f64 = 0.15;
/// It may cut this many metres into the other side of a passage.
const SIDE_CUT: f64 = 0.15;
/// Past this jump in direction, about 150°, a corner is a reversal that no blend can round.
const REVERSAL: f64 = 1.93;
/// Each round narrows every blend that is unsafe, so this many leave none.
const MOST_ROUNDS: usize = 24;

/// Samples of a safe, curvature-continuous curve along two or more distinct `keys`.
pub fn smooth(
    policy: &ClearancePolicy,
    keys: &[Key],
    is_on_centre_lines: bool,
    config: &Config,
) -> Vec<Sample> {
    let mut smoother = Smoother::new(policy, keys, is_on_centre_lines, config);
    (0..keys.len()).for_each(|index| smoother.fit(index, &[0.0]));
    (0..keys.len()).for_each(|index| smoother.fit(index, &[0.0, -0.2, 0.2, -0.4, 0.4, -0.6, 0.6]));

    let spacing = policy.map.cells(config.spacing());
    let mut samples = resample(&smoother.curve, spacing);
    for _ in 0..MOST_ROUNDS {
        let offenders = smoother.mend(&mut samples, spacing);
        if offenders.is_empty() {
            break;
        }
        offenders.into_iter().for_each(|index| smoother.narrow(index, 0.7));
        samples = resample(&smoother.curve, spacing);
    }
    samples
}

/// Samples of the chain through `keys` as it is, with a turn on the spot at each corner.
pub fn unsmoothed(keys: &[Key], spacing: f64) -> Vec<Sample> {
    resample(&Curve::sharp(keys), spacing)
}

struct Smoother<'a> {
    policy: &'a ClearancePolicy<'a>,
    keys: &'a [Key],
    curve: Curve,
    /// Sharper than this, in 1/cell, a bend may spend comfort.
    tight: f64,
    /// The share of comfort that it must then still keep.
    kept_when_tight: f64,
    side: KeepSide,
}

impl<'a> Smoother<'a> {
    fn new(
        policy: &'a ClearancePolicy<'a>,
        keys: &'a [Key],
        is_on_centre_lines: bool,
        config: &Config,
    ) -> Self {
        let (robot, cells) = (&config.robot, |metres| policy.map.cells(metres));
        let at_full_speed =
            (robot.max_speed.powi(2) / robot.max_lateral_accel).max(robot.max_speed / robot.max_yaw_rate);
        // A route along centre lines meets its corners squarely, where a grid route has already swung wide.
        let (least_radius, kept) = if is_on_centre_lines {
            (config.roadmap.bend_radius, config.roadmap.bend_comfort)
        } else {
            (TIGHT_RADIUS, TIGHT_COMFORT)
        };
        let tight = 1.0 / cells(least_radius.max(1.3 * robot.min_turning_radius));
        let mut curve = Curve::sharp(keys);
        for (blend, key) in curve.blends.iter_mut().zip(keys) {
            if !key.pinned && blend.jump.norm() < REVERSAL {
                let fast = blend.width_for(1.0 / cells(at_full_speed));
                let fast = fast.clamp(cells(LEAST_FIRST_WIDTH), cells(MOST_FIRST_WIDTH));
                blend.width = fast.max(blend.width_for(tight)).max(2.0 * cells(robot.min_turning_radius));
            }
        }
        curve.widest = curve.blends.iter().map(|blend| blend.width).fold(0.0, f64::max);
        let kept_when_tight = if robot.min_turning_radius > 0.0 { 0.0 } else { kept };
        let mut smoother = Self { policy, keys, curve, tight, kept_when_tight, side: config.path.keep_side };
        (0..keys.len()).for_each(|index| smoother.keep_blends_off(index));
        smoother
    }

    /// If the key point at `index` is sharp, the curve must pass through it, so no blend may reach it.
    fn keep_blends_off(&mut self, index: usize) {
        let (blends, widest) = (&mut self.curve.blends, self.curve.widest);
        let sharp = blends[index];
        if sharp.width == 0.0 {
            let first = blends.partition_point(|blend| blend.at < sharp.at - widest);
            for blend in blends[first..].iter_mut().take_while(|blend| blend.at <= sharp.at + widest) {
                blend.width = blend.width.min((blend.at - sharp.at).abs());
            }
        }
    }

    fn narrow(&mut self, index: usize, share: f64) {
        let width = self.curve.blends[index].width * share;
        self.curve.blends[index].width = if width < self.policy.map.cells(NARROWEST) { 0.0 } else { width };
        self.keep_blends_off(index);
    }

    /// Narrows blends until the curve keeps its clearance at these shares of the width of the one at `index`.
    fn fit(&mut self, index: usize, shares: &[f64]) {
        for share in shares {
            while let Some(offender) = self.offender(index, *share) {
                let blend = self.curve.blends[offender];
                let is_tight = (0.5..1.0).contains(&(blend.width / blend.width_for(self.tight)));
                self.narrow(offender, if is_tight { SHRINK_WHEN_TIGHT } else { SHRINK });
            }
        }
    }

    fn offender(&self, index: usize, share: f64) -> Option<usize> {
        let (policy, blend) = (self.policy, self.curve.blends[index]);
        if blend.width == 0.0 {
            return None;
        }
        let along = blend.at + share * blend.width;
        let (point, on_chain) = (self.curve.at(along).point, self.curve.chain.at(along));
        let (clearance, wanted) = (policy.at(point), policy.floor(policy.floor(self.keys[index].clearance)));
        if self.cuts_too_far(along, point, on_chain) {
            return self.curve.strongest(along, along);
        }
        // Being clear of the far side of a wall is no good.
        let is_same_side = point.distance(on_chain) <= clearance || policy.map.is_clear(point, on_chain);
        if is_same_side && clearance >= wanted.max(policy.radius) {
            return None;
        }
        let offender = self.curve.strongest(along, along)?;
        let mut wanted = wanted.min(policy.floor(policy.at(on_chain)));
        let strongest = self.curve.blends[offender];
        if strongest.width * SHRINK < strongest.width_for(self.tight) {
            wanted = policy.radius + (wanted - policy.radius) * self.kept_when_tight;
        }
        let is_safe = || policy.map.obstacles().clearance(point, policy.radius) >= policy.radius;
        (!(is_same_side && (clearance >= wanted || wanted <= policy.radius) && is_safe())).then_some(offender)
    }

    /// Whether the curve's `point` is in a costlier zone, against the rules or on the wrong side, unlike the chain's.
    fn cuts_too_far(&self, along: f64, point: GridPoint, on_chain: GridPoint) -> bool {
        let (policy, cut) = (self.policy, self.policy.map.metres(point.distance(on_chain)));
        let heading = || (self.curve.at(along + 0.5).point - self.curve.at(along - 0.5).point).normalize();
        let breaks_rules = || {
            !policy.rules.allows_at(point, heading())
                && policy.rules.allows(self.curve.chain.at(along - 0.5), on_chain)
        };
        (cut > ZONE_CUT && policy.grade(point) > policy.grade(on_chain))
            || (!policy.rules.is_empty() && breaks_rules())
            || (self.side != KeepSide::None
                && policy.map.metres(self.side.oncoming() * heading().perp(&(point - on_chain))) > SIDE_CUT)
    }

    /// Halves each chord that is too long or unsafe only for its length, and names the unsafe blends.
    fn mend(&self, samples: &mut Vec<Sample>, spacing: f64) -> Vec<usize> {
        let obstacles = self.policy.map.obstacles();
        let probes = obstacles.probe_all(samples.iter().map(|sample| sample.point));
        let (mut offenders, mut middles) = (Vec::new(), Vec::new());
        for (chord, ends) in samples.windows(2).zip(probes.windows(2)) {
            let is_short = ends[0].point.distance_squared(ends[1].point) <= spacing * spacing;
            if !(is_short && obstacles.keeps_between(ends[0], ends[1], self.policy.radius)) {
                self.halve([chord[0], chord[1]], spacing, &mut middles, &mut offenders);
            }
        }
        if !middles.is_empty() {
            samples.append(&mut middles);
            samples.sort_by(|a, b| a.along.total_cmp(&b.along));
        }
        offenders.sort_unstable();
        offenders.dedup();
        offenders
    }

    fn halve(
        &self,
        [from, to]: [Sample; 2],
        spacing: f64,
        middles: &mut Vec<Sample>,
        offenders: &mut Vec<usize>,
    ) {
        const SHORT_CHORD: f64 = 3.0;
        let is_unsafe = !self.policy.map.is_clear(from.point, to.point);
        let offender = is_unsafe.then(|| self.curve.strongest(from.along, to.along)).flatten();
        let is_too_long = from.point.distance_squared(to.point) > spacing * spacing;
        if is_too_long || (offender.is_some() && to.along - from.along > SHORT_CHORD) {
            let along = from.along.midpoint(to.along);
            let middle =
                Sample { peak_curvature: to.peak_curvature, ..Sample::new(self.curve.at(along), along) };
            self.halve([from, middle], spacing, middles, offenders);
            middles.push(middle);
            self.halve([middle, to], spacing, middles, offenders);
        } else {
            offenders.extend(offender);
        }
    }
}
