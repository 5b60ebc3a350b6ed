//! The stages that shape one journey, each falling back to its input if its output is not safe.

use super::certify::{Plan, certify};
use super::compress::compress;
use super::course::{Course, spans, steps};
use super::keys::{align, chain, leg, merge_way_out};
use super::polyline::{Key, Polyline, SAME_POINT};
use super::resample::Sample;
use super::room::Room;
use super::smooth::{smooth, unsmoothed};
use super::speed::{Bend, limit_speeds, time};
use super::waypoints::{SPOT_TURN, turn_in, waypoints, wrapped};
use crate::ends::Journey;
use crate::map::{GridPoint, World};
use crate::{Config, Failure, KeyPoint, Path, Source, Stage, Waypoint};

/// The most waypoints in a plan: 100 km at the default spacing, in about 350 MB.
const MAX_WAYPOINTS: usize = 2_000_000;

pub struct Shaper<'a> {
    room: Room<'a>,
    config: &'a Config,
    journey: &'a Journey,
    courses: &'a [Course],
    fallbacks: Vec<Stage>,
}

impl<'a> Shaper<'a> {
    pub fn new(world: &'a World, config: &'a Config, journey: &'a Journey, courses: &'a [Course]) -> Self {
        let so_far = [
            courses.iter().any(|course| course.is_off_road).then_some(Stage::Roadmap),
            courses.iter().any(|course| course.fell_back).then_some(Stage::Relax),
        ];
        Self {
            room: Room::new(world),
            config,
            journey,
            courses,
            fallbacks: so_far.into_iter().flatten().collect(),
        }
    }

    /// Reduces the legs to one chain of key points, lined up with the headings asked for.
    pub fn compress(&mut self) -> Vec<Key> {
        let (room, journey) = (&self.room, self.journey);
        let tolerance = room.world.cells(self.config.path.tolerance);
        let legs = self.courses.iter().map(|course| {
            let (line, junctions) = course.line_with_junctions(room.world);
            leg(&line, compress(room, &line, &junctions, tolerance))
        });
        let mut legs = legs.collect();
        align(room, &mut legs, journey, self.config);
        let (mut keys, exit) = (chain(journey, legs), journey.way_out.len());
        if room.is_clear(&Polyline::through(&keys[exit..]).points) {
            merge_way_out(room, &mut keys, exit);
            return keys;
        }
        self.fallbacks.push(Stage::Compress);
        let as_found = |&point: &GridPoint| Key::corner(point, Source::Search, room.won(point));
        let legs = self
            .courses
            .iter()
            .map(|Course { line, .. }| leg(line, line[1..line.len() - 1].iter().map(as_found).collect()));
        chain(journey, legs.collect())
    }

    /// Rounds the corners, sets the limits, and gives the certifier the last word.
    pub fn smooth_and_certify(&mut self, keys: &[Key]) -> Result<Plan, Failure> {
        let spacing = self.room.world.cells(self.config.path.spacing);
        if Polyline::through(keys).length() / spacing > MAX_WAYPOINTS as f64 {
            return Err(Failure::TooManyWaypoints { limit: MAX_WAYPOINTS });
        }
        if let [only] = keys {
            return self.certified(keys, &[Sample::corner(only.point, 0.0)]);
        }
        if !self.config.path.smooth {
            return self.certified(keys, &unsmoothed(keys, spacing));
        }
        match self.certified(keys, &smooth(&self.room, keys, self.config)) {
            Err(Failure::Uncertified { .. }) => {
                self.fallbacks.push(Stage::Smooth);
                self.certified(keys, &unsmoothed(keys, spacing))
            }
            outcome => outcome,
        }
    }

    fn certified(&self, keys: &[Key], samples: &[Sample]) -> Result<Plan, Failure> {
        let (world, config, journey) = (self.room.world, self.config, self.journey);
        let (mut waypoints, mut bends) = waypoints(world, samples, [journey.start, journey.goal], config);
        self.check_turning_radius(&waypoints, &bends)?;
        if let Some(yaw) = journey.start.yaw {
            turn_in(&mut waypoints, &mut bends, yaw);
        }
        let passages: Vec<_> = self.courses.iter().flat_map(|course| &course.passages).collect();
        let spans = spans(world, &passages, samples);
        let mut posted = match &world.layers.speed_mask {
            Some(mask) => mask.limits_along(&waypoints, config.robot.max_speed),
            None => vec![f64::INFINITY; waypoints.len()],
        };
        for (passage, span) in passages.iter().zip(&spans) {
            posted[span.start..=span.end]
                .iter_mut()
                .for_each(|limit| *limit = limit.min(passage.speed_limit));
        }
        limit_speeds(&mut waypoints, &bends, &posted, config);
        let duration = time(&mut waypoints, &bends, config);

        let to_world = |key: &Key| match key.source {
            Source::Start => KeyPoint { position: journey.start.position, source: key.source },
            Source::Goal => KeyPoint { position: journey.goal.position, source: key.source },
            source => KeyPoint { position: world.frame().to_world(key.point), source },
        };
        let mut index = 0;
        let via_distances = journey.stops[1..journey.stops.len() - 1].iter().map(|via| {
            index += samples[index..]
                .iter()
                .position(|at| at.point.distance(via.point) < 2.0 * SAME_POINT)
                .unwrap_or(0);
            waypoints[index].distance
        });
        let path = Path {
            via_distances: via_distances.collect(),
            length: waypoints[0].remaining,
            duration,
            steps: steps(world, &passages, &spans, samples, &waypoints),
            goal_offset: journey.goal_offset,
            via_offset: journey.via_offset,
            fallbacks: self.fallbacks.clone(),
            key_points: keys.iter().map(to_world).collect(),
            waypoints,
            ..Path::default()
        };
        certify(world, path, config.required_clearance())
    }

    fn check_turning_radius(&self, waypoints: &[Waypoint], bends: &[Bend]) -> Result<(), Failure> {
        let needed = self.config.robot.min_turning_radius;
        if needed == 0.0 {
            return Ok(());
        }
        let first = waypoints[0];
        if self.journey.start.yaw.is_some_and(|yaw| wrapped(first.yaw - yaw).abs() > SPOT_TURN) {
            return Err(Failure::TooSharp { at: first.position, radius: 0.0, needed });
        }
        let radii = bends.iter().map(|bend| if bend.spin > 0.0 { 0.0 } else { 1.0 / bend.curvature });
        match radii.zip(waypoints).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((radius, at)) if radius < needed => {
                Err(Failure::TooSharp { at: at.position, radius, needed })
            }
            _ => Ok(()),
        }
    }
}
