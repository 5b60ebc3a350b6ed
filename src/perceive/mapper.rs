//! From sweeps to the planner's obstacle layer: what the map explains is left out, and so is what moves.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::observation::{Observation, Sight};
use super::scan::Scan;
use super::sweep::{Echo, Sweep};
use super::track::Track;
use super::tracker::Tracker;
use super::volume::Volume;
use crate::config::Config;
use crate::geometry::Point;
use crate::map::{Cell, Explanation, Frame, Ray};
use crate::planner::Planner;

/// A heading is off by what moves a hit by the margin at this many metres, and by at most this many radians.
const HEADING_RANGE: f64 = 5.0;
const MOST_HEADING_ERROR: f64 = 0.02;
/// For this many seconds a new mark goes if there is floor about it. Far off, no single ray may cross its cell.
const PROBATION: f64 = 3.0;
/// Every point of a cell is within this many of its sides of its centre.
const CELL_REACH: f64 = 0.75;

/// Keeps a planner's obstacle layer up to date, and tracks what moves.
#[derive(Clone, Debug, Default)]
pub struct Mapper {
    tracker: Tracker,
    /// The newest marks, by the sweep that made them.
    provisional: Vec<(Arc<Observation>, Vec<Point>)>,
    /// The marks whose heights are known, by their cells.
    volumes: FxHashMap<Cell, Volume>,
}

/// What has been seen to move, in the map frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Traffic {
    /// What moves now.
    pub moving: Vec<Track>,
    /// What has stopped, and so may well move on.
    pub standing: Vec<Track>,
}

impl Mapper {
    /// Takes in a `sweep` that is placed in the map frame. Marks age from `now`.
    pub fn observe(&mut self, planner: &mut Planner, mut sweep: Sweep, now: f64) {
        let (config, origin) = (planner.config().clone(), sweep.origin);
        // What is too close to measure has no place on the map. The safety filter stops for it.
        sweep.beams.retain(|beam| !matches!(beam.echo, Echo::TooClose | Echo::Body));
        let (layers, max_range) = (planner.map.layers(), config.scan.max_range);
        let explanations: Vec<_> = (sweep.beams.iter())
            .map(|beam| {
                (beam.echo == Echo::Obstacle)
                    .then(|| layers.explain(beam.end, tolerance(beam.end.distance(origin), &config), &config))
            })
            .collect();
        let rays: Vec<_> = (sweep.beams.iter().zip(&explanations))
            .map(|(beam, explanation)| Ray {
                start: origin + (beam.end - origin).cap_magnitude(sweep.least_range),
                end: origin + (beam.end - origin).cap_magnitude(max_range),
                has_echo: beam.echo != Echo::None,
                ends_on_unknown_wall: *explanation == Some(Explanation::UnknownWall),
            })
            .collect();

        let is_planar = sweep.is_planar;
        let mut observation = Observation::new(sweep);
        let mut explanations = explanations.into_iter().flatten();
        observation.hits.retain(|_| explanations.next() == Some(Explanation::None));
        let observation = Arc::new(observation);
        let (mut still, mistaken) = (self.tracker.update(&observation), self.take_mistaken(&observation));
        still.retain(|hit: &Point| hit.distance(origin) <= max_range);
        planner.map.edit_obstacle_layer(|layer, grid| {
            // Clearing comes first, so that no beam erases another's hit.
            rays.iter().for_each(|ray| layer.clear_along(grid, ray, is_planar, now, &config));
            let gone = mistaken.into_iter().map(|point| (point, CELL_REACH * grid.frame().resolution()));
            gone.chain(self.tracker.vacated())
                .for_each(|(centre, radius)| layer.clear_within(grid.frame(), centre, radius));
            for point in self.take_seen_through(&observation, max_range) {
                let centre = grid.frame().to_world(cell_of(grid.frame(), point).centre());
                layer.clear_within(grid.frame(), centre, grid.frame().resolution() / 2.0);
            }
            let marks = layer.mark(grid.frame(), &still, is_planar, now);
            self.note_volumes(&observation, &marks, grid.frame());
            self.provisional.push((observation, marks));
        });
    }

    fn note_volumes(&mut self, seen: &Observation, marks: &[Point], frame: &Frame) {
        let extents = Vec::from_iter(seen.extents());
        for &mark in marks {
            match extents.iter().find(|(point, _)| *point == mark) {
                Some(&(_, extent)) => {
                    self.volumes.insert(cell_of(frame, mark), Volume::new(mark, extent, &extents))
                }
                None => self.volumes.remove(&cell_of(frame, mark)),
            };
        }
    }

    /// Takes out the marks through whose heights `seen` looks, as it can where it sees no floor.
    fn take_seen_through(&mut self, seen: &Observation, max_range: f64) -> Vec<Point> {
        self.volumes.retain(|_, volume| volume.point().distance(seen.sweep.origin) <= max_range);
        self.volumes.extract_if(|_, volume| volume.is_gone(seen)).map(|(_, volume)| volume.point()).collect()
    }

    /// Takes out the provisional marks in whose place `seen` shows floor.
    fn take_mistaken(&mut self, seen: &Observation) -> Vec<Point> {
        self.provisional
            .retain(|(made, marks)| !marks.is_empty() && (seen.time() - made.time()).abs() < PROBATION);
        let own = self.provisional.iter_mut().filter(|(made, _)| made.sweep.sensor == seen.sweep.sensor);
        own.flat_map(|(_, marks)| marks.extract_if(.., |mark| seen.sight_of(*mark) == Sight::Floor)).collect()
    }

    /// The people and vehicles about the robot, as predicted for `time`.
    pub fn traffic(&self, time: f64) -> Traffic {
        Traffic { moving: self.tracker.tracks(time).collect(), standing: self.tracker.standing().collect() }
    }
}

impl Planner {
    /// Marks all that one `scan` in the map frame hits, and clears what it sees through. `now` is in seconds, on
    /// any clock. A stream of scans needs a [`Mapper`], which leaves out what moves.
    pub fn observe(&mut self, scan: &Scan, now: f64) {
        if let Ok(sweep) = scan.sweep("", now, &self.config().scan) {
            Mapper::default().observe(self, sweep, now);
        }
    }
}

fn cell_of(frame: &Frame, point: Point) -> Cell {
    Cell::containing(frame.to_grid(point))
}

/// How far from a wall a hit on it may seem to be. A hit has no error of localisation until it is placed on the
/// map, and the margin has paid for that error already.
fn tolerance(range: f64, config: &Config) -> f64 {
    let margin = config.robot.safety_margin;
    config.scan.wall_tolerance.max(margin + range * (margin / HEADING_RANGE).min(MOST_HEADING_ERROR))
}
