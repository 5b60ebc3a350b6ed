//! The stages from reference paths to a plan. Each falls back to its input if its output is not safe.

use super::body_limits::body_limits;
use super::chain::{align, chain, leg, merge_way_out, round_lead_in};
use super::clearance::ClearancePolicy;
use super::compress::compress;
use super::docking::Docking;
use super::key::Key;
use super::reference_path::ReferencePath;
use super::resample::Sample;
use super::smooth::{smooth, unsmoothed};
use super::speed::{Bend, limit_speeds, time};
use super::steered::{self, Steered};
use super::steps::{milestones, spans, steps};
use super::waypoints::waypoints;
use crate::certify::{Plan, certify};
use crate::config::{Config, KeepSide};
use crate::geometry::{GridPoint, Polyline, SAME_POINT};
use crate::map::Rules;
use crate::model::{Budget, Failure, KeyPoint, Path, Request, Source, Stage, Stopwatch, Waypoint};
use crate::search::endpoints::ResolvedRequest;

/// The most waypoints in a plan: 100 km at the default spacing, in about 350 MB.
const MAX_WAYPOINTS: usize = 2_000_000;

/// A path that keeps to a side is moved by at most this many metres in compression.
const TOLERANCE_ON_SIDE: f64 = 0.08;

/// A path that has its shape, but no speeds or times yet.
pub struct Draft {
    path: Path,
    /// One for each waypoint.
    bends: Vec<Bend>,
    samples: Vec<Sample>,
    /// The index of the waypoint at each via point.
    via: Vec<usize>,
}

pub struct Shaper<'a> {
    policy: ClearancePolicy<'a>,
    config: &'a Config,
    docking: &'a Docking,
    resolved: &'a ResolvedRequest,
    references: &'a [ReferencePath],
    fallbacks: Vec<Stage>,
    budget: &'a Budget,
    clock: &'a mut Stopwatch,
}

impl<'a> Shaper<'a> {
    pub fn new(
        rules: Rules<'a>,
        config: &'a Config,
        docking: &'a Docking,
        resolved: &'a ResolvedRequest,
        references: &'a [ReferencePath],
        budget: &'a Budget,
        clock: &'a mut Stopwatch,
    ) -> Self {
        let so_far = [
            references.iter().any(|leg| leg.is_off_road).then_some(Stage::Roadmap),
            references.iter().any(|leg| leg.fell_back).then_some(Stage::Relax),
        ];
        let fallbacks = so_far.into_iter().flatten().collect();
        Self {
            policy: ClearancePolicy::new(rules),
            config,
            docking,
            resolved,
            references,
            fallbacks,
            budget,
            clock,
        }
    }

    /// Reduces the legs to one chain of key points, lined up with the headings asked for.
    pub fn compress(&mut self) -> Vec<Key> {
        let (policy, resolved) = (&self.policy, self.resolved);
        let path = &self.config.path;
        let most = if path.keep_side == KeepSide::None { f64::INFINITY } else { TOLERANCE_ON_SIDE };
        let tolerance = policy.map.cells(path.tolerance.min(most));
        let legs = self.references.iter().map(|reference| {
            let (line, junctions) = reference.line_with_junctions(policy.map);
            leg(&line, compress(policy, &line, &junctions, if reference.is_taut { 0.0 } else { tolerance }))
        });
        let mut legs = legs.collect();
        align(policy, &mut legs, resolved, self.config);
        let (mut keys, exit) = (chain(resolved, legs), resolved.way_out.len());
        if policy.is_clear(&Polyline::through(&keys[exit..]).points) {
            if resolved.is_lead_in {
                round_lead_in(policy, &mut keys, exit);
            } else {
                merge_way_out(policy, &mut keys, exit);
            }
            return keys;
        }
        self.fallbacks.push(Stage::Compress);
        let as_found = |&point: &GridPoint| Key::corner(point, Source::Search, policy.worth_keeping(point));
        let legs = self.references.iter().map(|ReferencePath { line, .. }| {
            leg(line, line[1..line.len() - 1].iter().map(as_found).collect())
        });
        chain(resolved, legs.collect())
    }

    /// Rounds the corners, and samples the curve.
    pub fn smooth(&mut self, keys: &[Key]) -> Result<Vec<Sample>, Failure> {
        self.sample(keys, self.config.path.smooth || self.config.robot.min_turning_radius > 0.0)
    }

    /// Samples with every corner left sharp, in place of a curve that the certifier refused.
    pub fn fall_back_to_corners(&mut self, keys: &[Key]) -> Result<Vec<Sample>, Failure> {
        self.fallbacks.push(Stage::Smooth);
        self.sample(keys, false)
    }

    /// `samples` from each stop to the next.
    pub fn legs<'s>(&self, samples: &'s [Sample]) -> Vec<&'s [Sample]> {
        let ends = [vec![0], self.via_indices(samples), vec![samples.len() - 1]].concat();
        ends.windows(2).map(|leg| &samples[leg[0]..=leg[1]]).collect()
    }

    /// The waypoints along poses that are final. `keys` show where the junctions are.
    pub fn steered_waypoints(
        &mut self,
        steered: Steered,
        keys: &[Key],
        request: &Request,
    ) -> Result<Draft, Failure> {
        let map = self.policy.map;
        self.end_stage("steer")?;
        if steered.poses.len() > MAX_WAYPOINTS {
            return Err(Failure::TooManyWaypoints { limit: MAX_WAYPOINTS });
        }
        let (steered, between_docks) = self.docking.around_poses(map, steered);
        let request = Request { start: self.docking.start, goal: self.docking.goal, ..request.clone() };
        let (path, bends) = steered::path(map, &steered, between_docks, keys, &request, self.config);
        let on_grid =
            |at: &Waypoint| Sample::corner(map.frame().to_grid(at.position), map.cells(at.distance));
        Ok(Draft { samples: path.waypoints.iter().map(on_grid).collect(), path, bends, via: steered.via })
    }

    /// The waypoints of a round robot: one at each sample.
    pub fn waypoints(&self, keys: &[Key], samples: Vec<Sample>) -> Draft {
        let (map, resolved) = (self.policy.map, self.resolved);
        let samples = self.docking.around_samples(samples);
        let goal = if self.docking.is_entering() { self.docking.goal } else { resolved.goal };
        let (waypoints, bends) = waypoints(map, &samples, [self.docking.start, goal], self.config);
        let in_metres = |&Key { point, source, .. }: &Key| {
            let position = match source {
                Source::Start => resolved.start.position,
                Source::Goal => resolved.goal.position,
                _ => map.frame().to_world(point),
            };
            KeyPoint { position, source, yaw: None, direction: None }
        };
        let mut key_points = keys.iter().map(in_metres).collect();
        self.docking.around_key_points(&mut key_points);
        let path = Path {
            goal_offset: resolved.goal_offset,
            via_offset: resolved.via_offset,
            key_points,
            waypoints,
            ..Path::default()
        };
        Draft { path, bends, via: self.via_indices(&samples), samples }
    }

    /// Gives each waypoint its speed limit and its time, and the path its figures and steps.
    pub fn limit_speeds(&mut self, draft: Draft) -> Result<Path, Failure> {
        let Draft { mut path, ref bends, ref samples, via } = draft;
        let (map, config, waypoints) = (self.policy.map, self.config, &mut path.waypoints);
        let passages: Vec<_> = self.references.iter().flat_map(|reference| &reference.passages).collect();
        let spans = spans(map, &passages, samples);
        let mut posted = vec![f64::INFINITY; waypoints.len()];
        for (passage, span) in passages.iter().zip(&spans) {
            let along = &mut posted[span.start..=span.end];
            along.iter_mut().for_each(|limit| *limit = limit.min(passage.speed_limit));
        }
        self.docking.bind(map, waypoints, &mut posted);
        let limits = body_limits(map, waypoints, bends, &posted, config);
        limit_speeds(waypoints, bends, &limits, config);
        path.duration = time(waypoints, bends, &limits, config);
        (path.length, path.start_offset) = (waypoints[0].remaining, self.docking.start_offset);
        path.via_distances = via.iter().map(|&index| waypoints[index].distance).collect();
        if !self.fallbacks.contains(&Stage::Roadmap) {
            path.steps = steps(map, &passages, &spans, samples, waypoints);
            path.milestones = milestones(map, &passages, &spans, samples, waypoints);
        }
        path.fallbacks.clone_from(&self.fallbacks);
        self.end_stage("limits")?;
        Ok(path)
    }

    /// Gives the certifier the last word, and then the site's rules. They do not bind a way out, or a dock's straight.
    pub fn certify(&mut self, path: Path) -> Result<Plan, Failure> {
        let (map, rules) = (self.policy.map, self.policy.rules);
        let plan = certify(map, path, self.config)?;
        if !rules.is_empty() {
            let [leaving, entering] = self.docking.lengths(map);
            let is_bound =
                |at: &&Waypoint| at.distance >= leaving.max(plan.escape_length) && at.remaining >= entering;
            rules.check(&Vec::from_iter(
                plan.waypoints.iter().filter(is_bound).map(|at| map.frame().to_grid(at.position)),
            ))?;
        }
        self.clock.lap("certify");
        Ok(plan)
    }

    fn sample(&mut self, keys: &[Key], is_smooth: bool) -> Result<Vec<Sample>, Failure> {
        self.end_stage("compress")?;
        let spacing = self.policy.map.cells(self.config.spacing());
        if Polyline::through(keys).length() / spacing > MAX_WAYPOINTS as f64 {
            return Err(Failure::TooManyWaypoints { limit: MAX_WAYPOINTS });
        }
        let is_on_centre_lines = self.references.iter().any(|leg| leg.is_on_centre_lines);
        let samples = match keys {
            [only] => vec![Sample::corner(only.point, 0.0)],
            _ if is_smooth => smooth(&self.policy, keys, is_on_centre_lines, self.config),
            _ => unsmoothed(keys, spacing),
        };
        self.end_stage("smooth")?;
        Ok(samples)
    }

    /// Times a stage that has ended, and goes on to the next only within the budget.
    fn end_stage(&mut self, stage: &'static str) -> Result<(), Failure> {
        self.clock.lap(stage);
        self.budget.check()
    }

    fn via_indices(&self, samples: &[Sample]) -> Vec<usize> {
        let (stops, mut index) = (&self.resolved.stops, 0);
        let indices = stops[1..stops.len() - 1].iter().map(|via| {
            let is_at_via = |at: &Sample| at.point.distance(via.point) < 2.0 * SAME_POINT;
            index += samples[index..].iter().position(is_at_via).unwrap_or(0);
            index
        });
        indices.collect()
    }
}
