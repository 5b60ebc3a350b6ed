//! The stretch of path that the band lies along: its stations, its limits, and what stands in it.

use nalgebra::Isometry2;

use crate::config::Config;
use crate::control::leg::Station;
use crate::control::limits::accelerated;
use crate::control::local_planner::Situation;
use crate::geometry::{Planar, Point, Vector, polygon};
use crate::shape::passage_speed;

/// It reaches as far as the robot drives in this many seconds, within these many metres.
const HORIZON: f64 = 3.8;
const SHORTEST: f64 = 2.0;
const LONGEST: f64 = 6.0;
/// Stations begin this many metres or seconds apart, and each gap is this much longer, up to the widest.
const FIRST_GAP: f64 = 0.12;
const FIRST_GAP_TIME: f64 = 0.1;
const GROWTH: f64 = 1.1;
const WIDEST_GAP: f64 = 0.3;
/// The robot is planned for as it will be after this share of `follow.reaction_time`, which is an upper bound.
const LATENCY_SHARE: f64 = 0.6;
/// Hits farther than this many metres beyond the free width do not matter.
const OF_INTEREST: f64 = 0.4;
/// Towards the end of a run the free width shrinks by this many metres a metre.
const FUNNEL: f64 = 0.6;
/// The robot follows the band to within this many metres.
const TRACKING_ERROR: f64 = 0.03;
/// The inside of a bend ends at its centre, so the band keeps within this share of the way there.
const INSIDE_SHARE: f64 = 0.7;
/// Stations go this many metres past the end of a run, so that the robot arrives in line.
const OVERRUN: f64 = 2.5 * FIRST_GAP;
/// A hit is unplanned if it is nearer than the plan says by the margin, and by at least this many metres.
const LEAST_SURPRISE: f64 = 0.1;

/// A line across the path. Offsets count to the left.
pub struct Section {
    pub station: Station,
    /// Metres along the path from the first section.
    pub along: f64,
    /// Of the path, from the section before to the one after.
    pub curvature: f64,
    /// The least and the greatest offset allowed.
    pub bounds: [f64; 2],
    /// Ranges of offsets at which the body would touch a hit, in order.
    pub blocked: Vec<[f64; 2]>,
    /// The most speed that the robot may have here, and can reach.
    pub speed: f64,
    pub is_past_the_end: bool,
}

/// The robot as a command made now begins to act.
pub struct Start {
    pub offset: f64,
    /// Radians from the path to its way of travel.
    pub heading: f64,
    pub speed: f64,
    pub yaw_rate: f64,
    /// Seconds from now.
    pub delay: f64,
}

/// In the map frame.
pub struct Corridor {
    pub sections: Vec<Section>,
    pub start: Start,
}

impl Corridor {
    pub fn new(situation: &Situation) -> Self {
        let Situation { run, config, velocity, command, .. } = *situation;
        let delay = LATENCY_SHARE * config.follow.reaction_time;
        let pose = situation.pose * velocity.lerp(command, 0.5).displacement(delay);
        let (robot, here) = (pose * Point::ORIGIN, run.station(0.0));
        let first = (robot - here.position).dot(&here.tangent).clamp(0.0, 1.0);
        let station = run.station(first);
        let heading = station.tangent.turn_to(pose * Vector::x() * run.sign());
        let start = Start {
            offset: station.offset_of(robot),
            heading,
            speed: command.linear.abs(),
            yaw_rate: command.angular,
            delay,
        };

        let alongs = spacing(start.speed, run.remaining() - first, config);
        let hits: Vec<Point> = situation.hits.iter().map(|&hit| situation.pose * hit).collect();
        let sections = alongs.iter().enumerate().map(|(index, &along)| {
            let [before, after] =
                [index.saturating_sub(1), (index + 1).min(alongs.len() - 1)].map(|other| alongs[other]);
            Section::new(situation, &start, &hits, first, [before, along, after])
        });
        let mut corridor = Self { sections: sections.collect(), start };
        corridor.limit_by_acceleration(config);
        corridor
    }

    /// Leaves only the speeds that the robot can reach, and brake from.
    fn limit_by_acceleration(&mut self, config: &Config) {
        let (robot, sections) = (&config.robot, &mut self.sections);
        for index in (1..sections.len()).rev() {
            let gap = sections[index].along - sections[index - 1].along;
            sections[index - 1].speed =
                sections[index - 1].speed.min(accelerated(sections[index].speed, robot.max_decel, gap));
        }
        sections[0].speed = self.start.speed;
        for index in 1..sections.len() {
            let (gap, before) =
                (sections[index].along - sections[index - 1].along, sections[index - 1].speed);
            let (least, most) =
                (accelerated(before, -robot.max_decel, gap), accelerated(before, robot.max_accel, gap));
            sections[index].speed = sections[index].speed.min(most).max(least).max(robot.min_speed);
        }
    }

    /// The mean speed allowed from the section at `index` to the next.
    pub fn speed_after(&self, index: usize) -> f64 {
        self.sections[index].speed.midpoint(self.sections[index + 1].speed)
    }

    pub fn gap_after(&self, index: usize) -> f64 {
        self.sections[index + 1].along - self.sections[index].along
    }

    /// Metres along the path from the middle of the segment before the section at `index` to that of the one after.
    pub fn stride(&self, index: usize) -> f64 {
        (self.sections[index + 1].along - self.sections[index.saturating_sub(1)].along) / 2.0
    }

    /// Seconds from end to end with nothing in the way.
    pub fn least_time(&self) -> f64 {
        (0..self.sections.len() - 1).map(|index| self.gap_after(index) / self.speed_after(index)).sum()
    }
}

/// Metres from the first station to each.
fn spacing(speed: f64, remaining: f64, config: &Config) -> Vec<f64> {
    let length =
        (HORIZON * config.robot.max_speed).clamp(SHORTEST, LONGEST).min(remaining.max(0.0) + OVERRUN);
    let (mut alongs, mut gap) = (vec![0.0], FIRST_GAP.max(FIRST_GAP_TIME * speed));
    while alongs.len() < 3 || alongs[alongs.len() - 1] < length {
        alongs.push(alongs[alongs.len() - 1] + gap);
        gap = (gap * GROWTH).min(WIDEST_GAP.max(gap));
    }
    alongs
}

impl Section {
    /// The middle one of three neighbours, in a corridor that begins `first` metres ahead of the robot.
    fn new(
        situation: &Situation,
        start: &Start,
        hits: &[Point],
        first: f64,
        [before, along, after]: [f64; 3],
    ) -> Self {
        let Situation { run, config, .. } = *situation;
        let (station, left) = (run.station(first + along), run.remaining() - first - along);
        let [from, to] =
            [before.midpoint(along), along.midpoint(after)].map(|at| run.station(first + at).tangent);
        let curvature = 2.0 * from.turn_to(to) / (after - before);

        let width = |free: f64, side: f64| {
            let inside = INSIDE_SHARE / (side * curvature).max(1e-9);
            let way_back = side * start.offset - along / 2.0;
            (free - TRACKING_ERROR).max(0.0).min(inside).min(FUNNEL * left.max(0.0)).max(way_back)
        };
        let bounds = [-width(station.free_right, -1.0), width(station.free_left, 1.0)];
        let blocked =
            if left < 0.0 { Vec::new() } else { blocked(&station, run.sign(), bounds, hits, config) };

        // What the plan does not know of slows the robot as a narrow passage would.
        let gap = blocked.iter().map(|&[low, high]| low.max(-high)).fold(f64::INFINITY, f64::min);
        let planned_gap = station.clearance - config.required_clearance() + config.robot.safety_margin;
        let is_unplanned = gap + config.robot.safety_margin.max(LEAST_SURPRISE) < planned_gap;
        let passing = if is_unplanned {
            passage_speed(gap - config.robot.safety_margin, config)
        } else {
            f64::INFINITY
        };
        let speed = station.speed_limit.min(passing).min(config.robot.max_speed);
        Self { station, along, curvature, bounds, blocked, speed, is_past_the_end: left < 0.0 }
    }
}

/// The offsets at which the body, lined up with the path at `station`, would touch one of `hits`.
fn blocked(station: &Station, sign: f64, bounds: [f64; 2], hits: &[Point], config: &Config) -> Vec<[f64; 2]> {
    let (robot, reach) = (&config.robot, config.robot.outer_radius());
    let frame = Isometry2::new(station.position.coords, station.tangent.heading());
    let near = hits.iter().map(|hit| hit.relative_to(&frame)).filter(|hit| {
        hit.x.abs() < reach
            && (bounds[0] - reach - OF_INTEREST..bounds[1] + reach + OF_INTEREST).contains(&hit.y)
    });
    // How far the body reaches to the right and to the left, abreast of a hit.
    let abreast = |x: f64| match &robot.footprint {
        None => Some((robot.radius.powi(2) - x * x).sqrt()).map(|half| [-half, half]),
        Some(footprint) => (polygon::edges(footprint.corners()).filter_map(|edge| edge.y_at(sign * x)))
            .map(|y| [sign * y; 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]),
    };
    let mut ranges: Vec<_> =
        near.filter_map(|hit| abreast(hit.x).map(|[right, left]| [hit.y - left, hit.y - right])).collect();
    ranges.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    ranges.dedup_by(|next, kept| {
        let overlaps = next[0] <= kept[1];
        kept[1] = if overlaps { kept[1].max(next[1]) } else { kept[1] };
        overlaps
    });
    ranges
}
