//! The band itself: an offset and a time at each section of the corridor.

use nalgebra::Vector2;

use super::corridor::Corridor;
use crate::config::RobotConfig;
use crate::control::limits::accelerated;
use crate::geometry::{Planar, Point};

/// Metres to the left of the path, and seconds from the start.
pub type Node = Vector2<f64>;

/// A seed moves aside by up to this many metres a metre, and closes this share of what is left in each.
const SEED_SLOPE: f64 = 0.7;
const SEED_GAIN: f64 = 1.2;
/// It turns on no less than this many metres, and begins within this many radians of the path.
const SEED_RADIUS: f64 = 0.5;
const SEED_HEADING: f64 = 1.0;
/// A slow seed is slow for this many seconds.
const SEED_YIELD: f64 = 2.0;
/// No segment takes longer than this many seconds.
const LONGEST_WAIT: f64 = 5.0;
/// Turns are this many times as wide as `robot.min_turning_radius`, to leave some steering for errors.
const RADIUS_RESERVE: f64 = 1.1;

/// The first node is the robot.
#[derive(Clone, Debug)]
pub struct Band(pub Vec<Node>);

/// From one node to the next.
#[derive(Clone, Copy)]
pub struct Segment {
    pub length: f64,
    /// Radians to the left of the path.
    pub heading: f64,
    pub duration: f64,
}

impl Segment {
    pub fn between(from: Node, to: Node, gap: f64) -> Self {
        let slope = (to.x - from.x) / gap;
        Self { length: gap * (1.0 + slope * slope).sqrt(), heading: slope.atan(), duration: to.y - from.y }
    }

    pub fn speed(self) -> f64 {
        self.length / self.duration
    }
}

impl Band {
    /// The band that has, at each section after the first, the offset and the duration that `next` gives.
    /// It is told the section's index and the node before. It keeps within the bounds and the speed limits.
    pub fn build(corridor: &Corridor, mut next: impl FnMut(usize, Node) -> (f64, f64)) -> Self {
        let mut nodes = Vec::with_capacity(corridor.sections.len());
        nodes.push(Node::new(corridor.start.offset, 0.0));
        for index in 1..corridor.sections.len() {
            let before = nodes[index - 1];
            let ((offset, duration), [right, left]) = (next(index, before), corridor.sections[index].bounds);
            let offset = offset.max(right).min(left);
            let least = Node::new(corridor.gap_after(index - 1), offset - before.x).norm()
                / corridor.speed_after(index - 1);
            nodes.push(Node::new(offset, before.y + duration.min(LONGEST_WAIT).max(least)));
        }
        Self(nodes)
    }

    /// A first guess that moves over to `offset`, and for a while drives at this share of the speed allowed.
    pub fn seed(corridor: &Corridor, offset: f64, pace: f64, robot: &RobotConfig) -> Self {
        let (mut speed, mut heading) =
            (corridor.start.speed, corridor.start.heading.clamp(-SEED_HEADING, SEED_HEADING));
        Self::build(corridor, |index, before| {
            let (gap, stride) = (corridor.gap_after(index - 1), corridor.stride(index - 1));
            let wanted = corridor.speed_after(index - 1) * if before.y < SEED_YIELD { pace } else { 1.0 };
            let after = |accel: f64| accelerated(speed, accel, stride);
            speed = wanted.min(after(robot.max_accel)).max(after(-robot.max_decel));

            let [right, left] = corridor.sections[index].bounds;
            let slope = (SEED_GAIN * (offset.max(right).min(left) - before.x)).clamp(-SEED_SLOPE, SEED_SLOPE);
            let most = stride / least_radius(speed, robot).max(SEED_RADIUS);
            heading += (slope.atan() - heading).clamp(-most, most);
            (before.x + gap * heading.tan(), gap / heading.cos() / speed)
        })
    }

    /// The band along an earlier one's `points`, as far as they go.
    pub fn through(corridor: &Corridor, points: &[(Point, f64)]) -> Self {
        let mut rest = points;
        let mut crossing = |index: usize| {
            let station = &corridor.sections[index].station;
            let ahead = |point: Point| (point - station.position).dot(&station.tangent);
            rest = &rest[rest.windows(2).position(|pair| ahead(pair[1].0) > 0.0)?..];
            let [(from, left), (to, reached)] = [rest[0], rest[1]];
            let share = (ahead(from) / (ahead(from) - ahead(to))).clamp(-1.0, 1.0);
            Some(Node::new(station.offset_of(from.lerp(to, share)), left + share * (reached - left)))
        };
        let mut earlier = crossing(0);
        Self::build(corridor, |index, before| {
            let now = crossing(index);
            let found = std::mem::replace(&mut earlier, now).zip(now).filter(|(_, to)| to.x.is_finite());
            found.map_or((before.x, 0.0), |(from, to)| (to.x, to.y - from.y))
        })
    }

    /// Where each node is in the map frame, and when.
    pub fn points(&self, corridor: &Corridor) -> Vec<(Point, f64)> {
        self.0
            .iter()
            .zip(&corridor.sections)
            .map(|(node, section)| (section.station.beside(node.x), node.y))
            .collect()
    }

    pub fn segment(&self, corridor: &Corridor, index: usize) -> Segment {
        Segment::between(self.0[index], self.0[index + 1], corridor.gap_after(index))
    }

    /// The mean curvature from the robot to the middle of the segment that is this many metres `ahead`.
    pub fn curvature(&self, corridor: &Corridor, ahead: f64) -> f64 {
        let (last, sections) = (self.index_at(corridor, ahead), &corridor.sections);
        let of_path = sections[0]
            .station
            .tangent
            .turn_to(sections[last].station.tangent + sections[last + 1].station.tangent);
        let along = sections[last].along.midpoint(sections[last + 1].along);
        // The inside of a bend is shorter.
        let length = (along - of_path * corridor.start.offset).max(along / 3.0)
            / corridor.start.heading.cos().max(0.5);
        (of_path + self.segment(corridor, last).heading - corridor.start.heading) / length
    }

    /// Radians from the robot's way of travel to the node that is this many metres `ahead`, had the path no bend.
    pub fn bearing(&self, corridor: &Corridor, ahead: f64) -> f64 {
        let index = self.index_at(corridor, ahead) + 1;
        (self.0[index].x - self.0[0].x).atan2(corridor.sections[index].along) - corridor.start.heading
    }

    fn index_at(&self, corridor: &Corridor, ahead: f64) -> usize {
        corridor.sections.partition_point(|section| section.along <= ahead).clamp(1, self.0.len() - 1) - 1
    }
}

/// The radius of the tightest turn that the robot can make at `speed`.
pub fn least_radius(speed: f64, robot: &RobotConfig) -> f64 {
    (speed / robot.max_yaw_rate)
        .max(speed * speed / robot.max_lateral_accel)
        .max(RADIUS_RESERVE * robot.min_turning_radius)
}
