//! The headings at all the via points, chosen together: the cheapest chain of Dubins paths through them.

use std::f64::consts::TAU;

use rustc_hash::FxHashSet;

use super::end_pose::EndPose;
use super::motion_model::MotionModel;
use super::nominal::length_of;
use super::primitive::Primitive;
use crate::geometry::{GridPose, Planar};
use crate::model::{Budget, Failure};
use crate::search::OpenList;

/// This many headings are tried at each.
const HEADINGS: u32 = 48;
/// A heading matters to this many manoeuvre lengths of the path on either side.
const REACH: f64 = 2.5;
/// A blocked Dubins path is taken to need a repair of this many manoeuvre lengths.
const REPAIR: f64 = 4.0;

/// A heading at one stop, and the way that it was reached.
#[derive(Clone, Copy)]
struct Choice {
    stop: usize,
    pose: EndPose,
    cost: f64,
    parent: Option<usize>,
    /// Its way here has been checked for obstacles, which is put off until it is the best.
    is_checked: bool,
}

/// A pose for each of `stops`. Each of `legs` is a round robot's way from one to the next.
pub fn choose(
    model: &MotionModel,
    stops: &[EndPose],
    legs: &[&[GridPose]],
    budget: &Budget,
) -> Result<Option<Vec<EndPose>>, Failure> {
    let mut choices = vec![Choice { stop: 0, pose: stops[0], cost: 0.0, parent: None, is_checked: true }];
    let (mut open, mut closed) = (OpenList::default(), FxHashSet::default());
    open.push(0.0, 0);
    while let Some((_, index)) = open.pop() {
        budget.check()?;
        let Choice { stop, pose, cost, parent, is_checked } = choices[index];
        let key = (stop, pose.heading.map(f64::to_bits));
        if closed.contains(&key) {
            continue;
        } else if let Some(parent) = parent.map(|parent| choices[parent]).filter(|_| !is_checked) {
            let cost = parent.cost + excess(model, &parent.pose, &pose, legs[stop - 1], true);
            choices[index] = Choice { cost, is_checked: true, ..choices[index] };
            open.push(cost, index);
            continue;
        } else if stop == legs.len() {
            let back = std::iter::successors(Some(&choices[index]), |at| Some(&choices[at.parent?]));
            return Ok(Some(Vec::from_iter(back.map(|at| at.pose)).into_iter().rev().collect()));
        }
        closed.insert(key);
        for next in candidates(model, stops, stop + 1) {
            let cost = cost + excess(model, &pose, &next, legs[stop], false);
            open.push(cost, choices.len());
            choices.push(Choice { stop: stop + 1, pose: next, cost, parent: Some(index), is_checked: false });
        }
    }
    Ok(None)
}

/// A stop whose heading is not open to choice, or a via point in each heading that fits. The first is along its neighbours' line.
fn candidates(model: &MotionModel, stops: &[EndPose], index: usize) -> Vec<EndPose> {
    let Some(after) = stops.get(index + 1).filter(|_| stops[index].heading.is_none()) else {
        return vec![stops[index]];
    };
    let (point, along) = (stops[index].point, (after.point - stops[index - 1].point).heading());
    let poses = (0..HEADINGS)
        .map(|turn| GridPose { point, heading: along + TAU * f64::from(turn) / f64::from(HEADINGS) });
    poses.filter(|&pose| model.fits(pose)).map(|pose| EndPose::passed(model, pose)).collect()
}

/// What it costs to go `from` one pose `to` the next, beyond the length of the `leg` between them.
fn excess(model: &MotionModel, from: &EndPose, to: &EndPose, leg: &[GridPose], is_checked: bool) -> f64 {
    let (length, reach) = (length_of(leg), REACH * model.manoeuvre_length());
    let start = GridPose { point: from.point, heading: from.heading.unwrap_or(leg[0].heading) };
    if length < 2.0 * reach {
        return (connection(model, start, to, is_checked) - from.point.distance(to.point)).max(0.0);
    }
    let steps = (leg.len() as f64 * reach / length) as usize;
    let (joined, left) = (leg[steps], leg[leg.len() - 1 - steps]);
    let joining = connection(model, start, &EndPose::passed(model, joined), is_checked);
    let leaving = connection(model, left, to, is_checked);
    (joining + leaving - from.point.distance(joined.point) - left.point.distance(to.point)).max(0.0)
}

fn connection(model: &MotionModel, from: GridPose, to: &EndPose, is_checked: bool) -> f64 {
    let (driving, blocked) = (Primitive::straight(1.0), REPAIR * model.manoeuvre_length());
    let paths = model.dubins_paths(from, to.point, to.heading, model.radius);
    let mut priced: Vec<_> =
        paths.map(|path| (model.dubins_cost(driving, path, model.motion(to.is_passed)), path)).collect();
    priced.sort_by(|a, b| a.0.total_cmp(&b.0));
    let least = priced.first().map_or(blocked, |cheapest| cheapest.0);
    let mut worthwhile = priced.into_iter().take_while(|(cost, _)| *cost < least + blocked);
    let free = worthwhile
        .find(|(_, path)| !is_checked || model.roll_out(model.probe(from), path.primitives()).is_some());
    free.map_or(least + blocked, |(cost, _)| cost)
}
