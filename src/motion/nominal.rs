//! A leg of the round robot's path, as the poses of a body that follows it, and which of its
//! steps the body can take.

use super::end_pose::EndPose;
use super::lattice::COARSEST;
use super::motion_model::MotionModel;
use super::refine::spin;
use crate::geometry::{GridPose, Planar, SAME_POINT, without_repeats, wrapped};
use crate::shape::{SPOT_TURN, Sample};

/// A heading that is off by less than this many radians is put right while driving.
const NEARLY: f64 = 0.02;
/// A rounded corner that turns by more than this many radians at one sample is a turn on the spot too.
const KINK: f64 = 0.5;
/// A turn on the spot of under this many radians is not worth a stop.
const SLIGHT: f64 = 0.25;
/// One of over this many is a part of turning round.
const TURNING_ROUND: f64 = 1.3;
/// On a leg of under this many manoeuvre lengths, backing up may be quicker than turning round.
const SHORT_LEG: f64 = 2.0;
/// The first two end poses on a path are this many manoeuvre lengths apart.
const FIRST_GAP: f64 = 0.3;
/// Each later gap is this many times the one before.
const GAP_GROWTH: f64 = 1.4;
/// Within this many manoeuvre lengths, an end pose costs the drive to it; farther ones are all alike.
const PRICED_RANGE: f64 = 2.5;

/// Where a repair may leave or join a path, ever farther apart.
pub struct Candidates {
    /// Those on the path, and then those at its far end.
    pub poses: Vec<EndPose>,
    /// The index in the path of each that is on it.
    pub indices: Vec<usize>,
}

#[derive(Clone)]
pub struct NominalLeg {
    pub poses: Vec<GridPose>,
    /// For each pose but the last, whether the step from it is safe and not too sharp.
    pub is_feasible: Vec<bool>,
    /// The coarsest level of steps that a search beside it may take.
    pub coarsest: i8,
}

impl NominalLeg {
    pub fn new(model: &MotionModel, samples: &[Sample], from: &EndPose, to: &EndPose) -> Self {
        let poses = Self::poses(samples, from, to);
        Self { is_feasible: model.feasibility(&poses).collect(), poses, coarsest: COARSEST }
    }

    /// Only the ends of a leg, so that all of it is searched, and in fine steps.
    pub fn between(from: &EndPose, to: &EndPose) -> Self {
        let ends = without_repeats(vec![from.point, to.point]).into_iter();
        let poses = Self::poses(&ends.map(|end| Sample::corner(end, 0.0)).collect::<Vec<_>>(), from, to);
        Self { is_feasible: vec![false; poses.len() - 1], poses, coarsest: COARSEST - 1 }
    }

    /// The same, with the turns on the spot that a driver would do without left to the search; `None` if it
    /// has none. Those are the slight ones on the way, and all on a leg so short that backing up may be quicker.
    pub fn without_needless_turns(&self, model: &MotionModel) -> Option<Self> {
        let length = length_of(&self.poses);
        let may_back_up = model.config.robot.allow_reverse && length < SHORT_LEG * model.manoeuvre_length();
        let mut leg = self.clone();
        for (index, step) in self.poses.windows(2).enumerate() {
            let (turn, is_spin) = (step[0].turn_to(step[1]).abs(), step[0].point == step[1].point);
            let is_needless = if turn < SLIGHT {
                index > 0 && length > model.manoeuvre_length()
            } else {
                may_back_up && turn > TURNING_ROUND
            };
            leg.is_feasible[index] &= !(is_spin && is_needless);
        }
        (leg.is_feasible != self.is_feasible).then_some(leg)
    }

    /// The poses along `samples`, from and to the end poses if the samples are.
    fn poses(samples: &[Sample], from: &EndPose, to: &EndPose) -> Vec<GridPose> {
        let chord = |index: usize| samples[index + 1].point - samples[index].point;
        let (last, mut poses) = (samples.len() - 1, Vec::with_capacity(samples.len() + 4));
        let mut heading =
            if last > 0 { chord(0).heading() } else { from.heading.or(to.heading).unwrap_or(0.0) };
        poses.push(GridPose { point: samples[0].point, heading });
        for (index, sample) in samples.iter().enumerate().skip(1) {
            let (before, after) = (chord(index - 1), chord(index.min(last - 1)));
            let turn = before.turn_to(after);
            let arriving = GridPose { point: sample.point, heading };
            if turn.abs() > if sample.is_corner { SPOT_TURN } else { KINK } {
                poses.extend([arriving].into_iter().chain(spin(arriving, turn)));
            } else {
                let share = before.norm() / (before.norm() + after.norm());
                poses.push(GridPose { heading: heading + share * turn, ..arriving });
            }
            heading += turn;
        }
        for end in [to, from] {
            end_at(&mut poses, end);
            poses.reverse();
        }
        poses
    }

    /// Where to join the leg after the pose at `first`, and then its `goal`.
    pub fn candidates_after(&self, model: &MotionModel, first: usize, goal: EndPose) -> Candidates {
        // Both sides must be feasible, or the search would stop in the middle of what it repairs.
        let side =
            (FIRST_GAP * model.manoeuvre_length() / model.map.cells(model.config.spacing())) as usize + 1;
        let is_usable = |index: usize| {
            let about = index.saturating_sub(side).max(first)..(index + side).min(self.is_feasible.len());
            index > first + 1 && self.is_feasible.get(about).is_some_and(|steps| !steps.contains(&false))
        };
        candidates(model, &self.poses, first..self.poses.len(), is_usable, &[goal])
    }
}

pub fn length_of(poses: &[GridPose]) -> f64 {
    poses.windows(2).map(|step| step[0].point.distance(step[1].point)).sum()
}

/// Where to leave a safe `path`, and then the `starts` from which it could have begun.
pub fn candidates_back_along(model: &MotionModel, path: &[GridPose], starts: &[EndPose]) -> Candidates {
    candidates(model, path, (0..path.len()).rev(), |_| true, starts)
}

fn candidates(
    model: &MotionModel,
    poses: &[GridPose],
    indices: impl Iterator<Item = usize>,
    is_usable: impl Fn(usize) -> bool,
    far_ends: &[EndPose],
) -> Candidates {
    let mut found = Candidates { poses: Vec::new(), indices: Vec::new() };
    let [mut gap, mut cost] = [FIRST_GAP, PRICED_RANGE].map(|times| times * model.manoeuvre_length());
    let (mut distance, mut due, mut last) = (0.0, 0.0, None::<GridPose>);
    for index in indices {
        let pose = poses[index];
        let step = last.replace(pose).map_or(0.0, |last| last.point.distance(pose.point));
        distance += step;
        if !found.poses.is_empty() && cost > 0.0 {
            cost = (cost - step * model.traversal_cost(pose)).max(0.0);
        }
        let is_driven_forwards =
            |pair: &[GridPose]| (pair[1].point - pair[0].point).dot(&pose.facing()) > 0.0;
        let about = poses.get(index.wrapping_sub(1)..=index + 1).unwrap_or_default();
        let is_passed = || !about.is_empty() && about.windows(2).all(is_driven_forwards);
        if due <= distance && is_usable(index) && is_passed() && model.fits(pose) {
            found.poses.push(EndPose { cost, distance, ..EndPose::passed(model, pose) });
            found.indices.push(index);
            (due, gap) = (distance + gap, gap * GAP_GROWTH);
        }
    }
    found.poses.extend(far_ends.iter().map(|&end| EndPose { cost: end.cost + cost, distance, ..end }));
    found
}

/// Makes `poses` end in the heading of `end`, if they end at its point.
fn end_at(poses: &mut Vec<GridPose>, end: &EndPose) {
    let is_alone = poses.len() == 1;
    let Some(last) = poses.last_mut().filter(|last| last.point.distance(end.point) < 2.0 * SAME_POINT) else {
        return;
    };
    let turn = end.heading.map_or(0.0, |heading| wrapped(heading - last.heading));
    last.point = end.point;
    if turn.abs() < NEARLY && !is_alone {
        last.heading += turn;
    } else {
        let last = *last;
        poses.extend(spin(last, turn));
    }
}
