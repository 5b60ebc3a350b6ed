//! A leg of the ordinary pipeline's path, as the poses of a body that follows it, and which of its
//! steps the body can take.

use super::driver::Driver;
use super::polish::spin;
use super::port::Port;
use crate::geometry::{GridPose, Planar, SAME_POINT, without_repeats, wrapped};
use crate::shape::{SPOT_TURN, Sample};

/// A heading that is off by less than this many radians is put right while driving.
const NEARLY: f64 = 0.02;
/// A rounded corner that turns by more than this many radians at one sample is a turn on the spot too.
const KINK: f64 = 0.5;
/// The first port on a path is this many leads from the trouble, and each gap is this much longer.
const PORT_SPACING: (f64, f64) = (0.3, 1.4);
/// Within this many leads of the trouble, a port costs the drive to it; farther ones are all alike.
const PRICED: f64 = 2.5;

/// Ports along a path, ever farther apart.
pub struct Ports {
    /// Each with its index in the path.
    pub along: Vec<(usize, Port)>,
    /// What a port at the far end costs, and its distance.
    far_end: (f64, f64),
}

impl Ports {
    /// The ports along the path, and then `ends`, which lie at its far end.
    pub fn and(&self, ends: impl IntoIterator<Item = Port>) -> Vec<Port> {
        let (cost, distance) = self.far_end;
        let ends = ends.into_iter().map(|end| Port { cost: end.cost + cost, distance, ..end });
        self.along.iter().map(|&(_, port)| port).chain(ends).collect()
    }
}

pub struct Guide {
    pub poses: Vec<GridPose>,
    /// For each pose but the last, whether the step from it is safe and not too sharp.
    pub is_sound: Vec<bool>,
    /// The coarsest level of steps that a search beside it may take.
    pub coarsest: u8,
}

impl Guide {
    pub fn new(driver: &Driver, samples: &[Sample], from: &Port, to: &Port) -> Self {
        let poses = Self::poses(samples, from, to);
        Self { is_sound: driver.judge(&poses).collect(), poses, coarsest: 2 }
    }

    /// Only the ends of a leg, so that all of it is searched, and in fine steps.
    pub fn between(from: &Port, to: &Port) -> Self {
        let ends = without_repeats(vec![from.point, to.point]).into_iter();
        let poses = Self::poses(&ends.map(|end| Sample::corner(end, 0.0)).collect::<Vec<_>>(), from, to);
        Self { is_sound: vec![false; poses.len() - 1], poses, coarsest: 1 }
    }

    /// The poses along `samples`, from and to the ports if the samples are.
    fn poses(samples: &[Sample], from: &Port, to: &Port) -> Vec<GridPose> {
        let chord = |index: usize| samples[index + 1].point - samples[index].point;
        let (last, mut poses) = (samples.len() - 1, Vec::with_capacity(samples.len() + 4));
        let mut heading =
            if last > 0 { chord(0).heading() } else { from.heading.or(to.heading).unwrap_or(0.0) };
        poses.push(GridPose { point: samples[0].point, heading });
        for (index, sample) in samples.iter().enumerate().skip(1) {
            let (before, after) = (chord(index - 1), chord(index.min(last - 1)));
            let turn = before.perp(&after).atan2(before.dot(&after));
            let arriving = GridPose { point: sample.point, heading };
            if turn.abs() > if sample.is_corner { SPOT_TURN } else { KINK } {
                poses.extend([arriving].into_iter().chain(spin(arriving, turn)));
            } else {
                let share = before.norm() / (before.norm() + after.norm());
                poses.push(GridPose { heading: heading + share * turn, ..arriving });
            }
            heading += turn;
        }
        for port in [to, from] {
            end_at(&mut poses, port);
            poses.reverse();
        }
        poses
    }

    /// Ports at which to join the guide after the pose at `first`.
    pub fn ports_after(&self, driver: &Driver, first: usize) -> Ports {
        // A port needs sound guide on both sides, or the search would stop in the middle of the trouble.
        let settled =
            (PORT_SPACING.0 * driver.lead() / driver.map.cells(driver.config.spacing())) as usize + 1;
        let is_usable = |index: usize| {
            let about = self
                .is_sound
                .get(index.saturating_sub(settled).max(first)..(index + settled).min(self.is_sound.len()));
            index > first + 1 && about.is_some_and(|steps| steps.iter().all(|&is_sound| is_sound))
        };
        ports(driver, &self.poses, first..self.poses.len(), is_usable)
    }
}

/// Ports at which to leave a safe path.
pub fn ports_back_along(driver: &Driver, path: &[GridPose]) -> Ports {
    ports(driver, path, (0..path.len()).rev(), |_| true)
}

fn ports(
    driver: &Driver,
    poses: &[GridPose],
    indices: impl Iterator<Item = usize>,
    is_usable: impl Fn(usize) -> bool,
) -> Ports {
    let (mut ports, mut gap, mut cost) = (Vec::new(), PORT_SPACING.0 * driver.lead(), PRICED * driver.lead());
    let (mut distance, mut due, mut last) = (0.0, 0.0, None::<GridPose>);
    for index in indices {
        let pose = poses[index];
        let step = last.replace(pose).map_or(0.0, |last| last.point.distance(pose.point));
        distance += step;
        if !ports.is_empty() && cost > 0.0 {
            cost = (cost - step * driver.toll_at(pose)).max(0.0);
        }
        let is_driven_forwards =
            |pair: &[GridPose]| (pair[1].point - pair[0].point).dot(&pose.facing()) > 0.0;
        let about = poses.get(index.wrapping_sub(1)..=index + 1).unwrap_or_default();
        let is_passed = || !about.is_empty() && about.windows(2).all(is_driven_forwards);
        if due <= distance && is_usable(index) && is_passed() && driver.fits(pose) {
            ports.push((index, Port { cost, distance, ..Port::passed(driver, pose) }));
            (due, gap) = (distance + gap, gap * PORT_SPACING.1);
        }
    }
    Ports { along: ports, far_end: (cost, distance) }
}

/// Makes `poses` end in the port's heading, if they end at its point.
fn end_at(poses: &mut Vec<GridPose>, port: &Port) {
    let is_alone = poses.len() == 1;
    let Some(last) = poses.last_mut().filter(|last| last.point.distance(port.point) < 2.0 * SAME_POINT)
    else {
        return;
    };
    let turn = port.heading.map_or(0.0, |heading| wrapped(heading - last.heading));
    last.point = port.point;
    if turn.abs() < NEARLY && !is_alone {
        last.heading += turn;
    } else {
        let last = *last;
        poses.extend(spin(last, turn));
    }
}
