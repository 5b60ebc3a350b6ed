//! Tells what moves from what stands, and follows what moves.
//!
//! A cluster's middle also shifts when the robot's view of it changes. So only free space counts as
//! evidence: a thing moves if it is where a sweep saw floor, or if a sweep sees floor where it was.

use std::collections::VecDeque;
use std::sync::Arc;

use nalgebra::Isometry2;
use petgraph::unionfind::UnionFind;

use super::observation::{Observation, Sight};
use super::scan_matching::alignment;
use super::track::{Estimate, Sighting, Track};
use crate::geometry::Point;

/// A hit is compared with the sweeps from this many seconds before.
const LAGS: [f64; 3] = [0.19, 0.5, 1.0];
/// Hits within this many metres are of one thing, as two legs are.
const LINK: f64 = 0.45;
/// Hits nearer each other than this many metres add nothing.
const THINNING: f64 = 0.03;
/// A hit may belong to a track if it is within this many metres of its disc, beyond its uncertainty.
const GATE: f64 = 0.25;
/// The same for a track that moves, at the first try and at the second. Whoever turns round is soon this far off.
const FOLLOWING_GATES: [f64; 2] = [0.35, 0.6];
/// A cluster is one that has yet to move if it is within this many metres of that one's disc.
const CANDIDATE_GATE: f64 = GATE + 0.1;
/// The side of a long cart seems to stand, for up to this many metres beyond its track.
const TAIL: f64 = 0.8;
/// Hits scatter by this many metres.
const NOISE: f64 = 0.04;
/// A thing moves once this many sweeps have shown evidence, and it has this many m/s.
const EVIDENCE: u32 = 2;
const LEAST_SPEED: f64 = 0.2;
/// Until then, it is taken to move at this many.
const WALKING: f64 = 1.4;
/// Evidence takes one in this many of a thing's hits, and two if it has them.
const EVIDENCE_ONE_IN: usize = 8;
/// Where it was first seen is cleared until it is this many metres from there.
const SETTING_OFF: f64 = 1.0;
/// It has stopped after this many seconds in sight without evidence.
const RESTING: f64 = 1.5;
/// Within this many metres of the sensor it may be waiting for the robot, and gets this many seconds.
const FACE_TO_FACE: f64 = 1.0;
const GIVING_WAY: f64 = 8.0;
/// A track is kept for this many seconds while it is hidden, and this many while its place is seen empty.
const COASTING: f64 = 1.5;
const MISSING: f64 = 0.35;
/// Someone who has stopped is forgotten after this many seconds without a hit on them.
const STANDING_MEMORY: f64 = 3.0;

/// What earlier sweeps say about a hit's place.
#[derive(Clone, Copy)]
struct Hit {
    point: Point,
    time: f64,
    /// One of them saw floor there.
    is_new: bool,
    /// None did, and the latest saw a surface there; and an older one did.
    was_there: bool,
    has_lasted: bool,
}

#[derive(Clone, Debug)]
struct Candidate {
    estimate: Estimate,
    /// How many sweeps have shown that it moves, and when the last was.
    evidence: u32,
    last_evidence: f64,
    is_moving: bool,
}

/// Follows what moves, in the frame of the newest sweep. That frame may turn a little, but must not move.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    /// Newest first, each with the pose of its frame.
    history: VecDeque<(Arc<Observation>, Isometry2<f64>)>,
    candidates: Vec<Candidate>,
    /// What moved and now stands, with when it was last seen.
    standing: Vec<(Track, f64)>,
    count: u64,
}

impl Tracker {
    /// Takes in what a sweep has `seen`, and gives those of its hits that have stood still.
    pub(crate) fn update(&mut self, seen: &Arc<Observation>) -> Vec<Point> {
        let now = seen.time();
        if self.history.front().is_some_and(|(newest, _)| newest.time() > now + LAGS[2]) {
            *self = Self { count: self.count, ..Self::default() };
        }
        self.align_with(seen);
        let hits = self.compare(seen);
        let (mut claimed, mut is_stirring) = (vec![false; hits.len()], vec![false; hits.len()]);
        let mut sightings = self.follow_moving(&hits, &mut claimed, now);
        sightings.extend(self.follow_others(&hits, &claimed, seen));
        for (index, members) in sightings {
            let candidate = &mut self.candidates[index];
            candidate.see(members.iter().map(|&member| hits[member]), seen);
            members.iter().for_each(|&member| {
                is_stirring[member] = candidate.is_moving || candidate.last_evidence == now
            });
        }
        self.retire(seen, &hits);
        self.history.push_front((seen.clone(), Isometry2::identity()));
        self.history.retain(|(earlier, _)| now - earlier.time() <= 2.0 * LAGS[2]);
        // Among people, what has only just come into sight is likely to be another.
        let is_busy = self.moving().next().is_some();
        let has_stood = |hit: &Hit| if is_busy { hit.has_lasted } else { hit.was_there };
        let still = hits.iter().zip(is_stirring).filter(|(hit, is_stirring)| has_stood(hit) && !is_stirring);
        still.map(|(hit, _)| hit.point).filter(|&point| !self.is_near_a_track(point, TAIL)).collect()
    }

    /// What moves, as predicted for `time`.
    pub fn tracks(&self, time: f64) -> impl Iterator<Item = Track> {
        self.moving().map(move |estimate| estimate.at(time))
    }

    /// Among people, what has just appeared on free floor and is no track yet. It may be someone whose track was lost.
    pub(crate) fn newcomers(&self, time: f64) -> impl Iterator<Item = Track> {
        let is_busy = self.moving().next().is_some();
        let is_new = move |it: &&Candidate| {
            is_busy && !it.is_moving && it.last_evidence >= it.estimate.last_seen() - LAGS[0]
        };
        self.candidates.iter().filter(is_new).map(move |it| Track { pace: WALKING, ..it.estimate.at(time) })
    }

    /// What was seen to move, and now stands.
    pub fn standing(&self) -> impl Iterator<Item = Track> {
        self.standing.iter().map(|(track, _)| *track)
    }

    /// Whether a hit of the newest sweeps at `point` is on something that moves.
    pub(crate) fn is_moving(&self, point: Point) -> bool {
        self.is_near_a_track(point, GATE / 2.0)
    }

    fn is_near_a_track(&self, point: Point, gap: f64) -> bool {
        self.moving().any(|Estimate { track, .. }| track.position.distance(point) < track.radius + gap)
    }

    /// The discs that what moves has covered since it was first seen, if that was not long ago.
    pub(crate) fn vacated(&self) -> impl Iterator<Item = (Point, f64)> {
        self.moving().flat_map(|Estimate { track, first_position, .. }| {
            let first = (track.position.distance(*first_position) < SETTING_OFF).then_some(*first_position);
            first.into_iter().chain([track.position]).map(|centre| (centre, track.radius + GATE / 2.0))
        })
    }

    fn moving(&self) -> impl Iterator<Item = &Estimate> {
        self.candidates.iter().filter(|candidate| candidate.is_moving).map(|candidate| &candidate.estimate)
    }

    /// Turns all that it remembers, so that what stands is where `seen` shows it.
    fn align_with(&mut self, seen: &Observation) {
        let last = self.history.iter().find(|(earlier, _)| earlier.sweep.sensor == seen.sweep.sensor);
        let may_stand = |hit| !self.is_near_a_track(hit, GATE);
        if let Some(turn) = last.and_then(|(earlier, frame)| alignment(seen, earlier, frame, may_stand)) {
            self.history.iter_mut().for_each(|(_, frame)| *frame = turn * *frame);
            self.candidates.iter_mut().for_each(|candidate| candidate.estimate.transform(&turn));
        }
    }

    fn compare(&self, seen: &Observation) -> Vec<Hit> {
        let own = || self.history.iter().filter(|(earlier, _)| earlier.sweep.sensor == seen.sweep.sensor);
        let [latest, older, oldest] =
            LAGS.map(|lag| own().find(|(earlier, _)| seen.time() - earlier.time() >= lag));
        let latest = latest.or(own().next_back());
        let mut hits: Vec<_> = seen.hits.iter().collect();
        hits.dedup_by(|next, kept| next.point.distance(kept.point) < THINNING);
        let compared = hits.into_iter().map(|hit| {
            let sights = [latest, older, oldest].map(|earlier| {
                earlier.map(|(earlier, frame)| earlier.sight_of(hit.point.relative_to(frame)))
            });
            // What was put down a moment ago has stood since.
            let is_new = sights.contains(&Some(Sight::Floor)) && sights[..2] != [Some(Sight::Surface); 2];
            // A sensor's first sweep has nothing to be compared with, and may be its only one.
            let was_there = !is_new && sights[0].is_none_or(|sight| sight == Sight::Surface);
            let has_lasted = !is_new && sights[1..].contains(&Some(Sight::Surface));
            Hit { point: hit.point, time: hit.time, is_new, was_there: was_there || has_lasted, has_lasted }
        });
        compared.collect()
    }

    /// Gives each moving track the hits nearest to it, so that tracks which meet stay apart. One that gets
    /// none may have turned round, and looks farther among those that are left.
    fn follow_moving(&self, hits: &[Hit], claimed: &mut [bool], now: f64) -> Vec<(usize, Vec<usize>)> {
        let moving = self.candidates.iter().enumerate().filter(|(_, candidate)| candidate.is_moving);
        let mut tracks: Vec<_> =
            moving.map(|(index, candidate)| (index, candidate.estimate.at(now))).collect();
        let mut sightings = Vec::new();
        for gate in FOLLOWING_GATES {
            let owner = |hit: &Hit| {
                let gap = |track: &Track| {
                    (track.position + track.velocity * (hit.time - now)).distance(hit.point) - track.radius
                };
                let (index, track) = tracks.iter().min_by(|a, b| gap(&a.1).total_cmp(&gap(&b.1)))?;
                // The side of a long cart looks like a wall, and a wall beside a walker is one.
                let gate = if hit.has_lasted { NOISE } else { gate + track.uncertainty.min(2.0 * GATE) };
                (gap(track) <= gate).then_some(*index)
            };
            let owners: Vec<_> =
                hits.iter().zip(&*claimed).map(|(hit, &is_taken)| owner(hit).filter(|_| !is_taken)).collect();
            tracks.retain(|(index, track)| {
                let own = clusters(hits, (0..hits.len()).filter(|&hit| owners[hit] == Some(*index)));
                let distance =
                    |cluster: &Vec<usize>| hits[cluster[cluster.len() / 2]].point.distance(track.position);
                let Some(nearest) = own.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
                    return true;
                };
                nearest.iter().for_each(|&hit| claimed[hit] = true);
                sightings.push((*index, nearest));
                false
            });
        }
        sightings
    }

    /// Matches the other clusters with the candidates nearest to them, and starts a candidate for the rest.
    fn follow_others(
        &mut self,
        hits: &[Hit],
        claimed: &[bool],
        seen: &Observation,
    ) -> Vec<(usize, Vec<usize>)> {
        let mut open: Vec<usize> =
            (0..self.candidates.len()).filter(|&index| !self.candidates[index].is_moving).collect();
        let clusters = clusters(hits, (0..hits.len()).filter(|&hit| !claimed[hit] && !hits[hit].has_lasted));
        let matched = clusters.into_iter().filter_map(|members| {
            let sighting = sighting(members.iter().map(|&member| hits[member]), seen);
            let distance = |index: usize| {
                self.candidates[index].estimate.at(seen.time()).position.distance(sighting.centroid())
            };
            let nearest = (0..open.len()).min_by(|&a, &b| distance(open[a]).total_cmp(&distance(open[b])));
            match nearest.filter(|&place| {
                distance(open[place]) < self.candidates[open[place]].estimate.track.radius + CANDIDATE_GATE
            }) {
                Some(place) => Some((open.swap_remove(place), members)),
                None => {
                    self.count += 1;
                    let is_new = 2 * members.iter().filter(|&&member| hits[member].is_new).count()
                        > members.len().max(3);
                    let last_evidence = if is_new { seen.time() } else { f64::NEG_INFINITY };
                    let estimate = Estimate::new(self.count, sighting);
                    self.candidates.push(Candidate {
                        estimate,
                        evidence: 0,
                        last_evidence,
                        is_moving: false,
                    });
                    None
                }
            }
        });
        matched.collect()
    }

    /// Drops the candidates that are gone, and notes those that have stopped.
    fn retire(&mut self, seen: &Observation, hits: &[Hit]) {
        let now = seen.time();
        self.candidates.retain(|Candidate { estimate, is_moving, last_evidence, .. }| {
            let (track, unseen) = (estimate.at(now), now - estimate.last_seen());
            let is_hidden = *is_moving && seen.sight_of(track.position) != Sight::Floor;
            let is_near = track.position.distance(seen.sweep.origin) < track.radius + FACE_TO_FACE;
            let rest = if is_near { GIVING_WAY } else { RESTING };
            let has_stopped = *is_moving && estimate.last_seen() - last_evidence > rest;
            let is_kept = !has_stopped && unseen <= if is_hidden { COASTING } else { MISSING };
            if *is_moving && !is_kept && track.velocity.norm() < LEAST_SPEED {
                self.standing.push((track, now));
            }
            is_kept
        });
        self.standing.retain_mut(|(track, seen)| {
            if hits.iter().any(|hit| hit.point.distance(track.position) < track.radius + GATE / 2.0) {
                *seen = now;
            }
            now - *seen <= STANDING_MEMORY
        });
    }
}

impl Candidate {
    fn see(&mut self, hits: impl Iterator<Item = Hit> + Clone, seen: &Observation) {
        let is_enough = |count: usize, of: usize| count >= 2.max(of / EVIDENCE_ONE_IN).min(of);
        let earlier = &self.estimate.sightings[0].points;
        let vacated = earlier.iter().filter(|&&point| seen.sight_of(point) == Sight::Floor).count();
        if is_enough(hits.clone().filter(|hit| hit.is_new).count(), hits.clone().count())
            || is_enough(vacated, earlier.len())
        {
            (self.evidence, self.last_evidence) = (self.evidence + 1, seen.time());
        }
        self.estimate.update(sighting(hits, seen));
        self.is_moving |= self.evidence >= EVIDENCE
            && self.last_evidence == seen.time()
            && self.estimate.track.velocity.norm() >= LEAST_SPEED;
    }
}

fn sighting(hits: impl Iterator<Item = Hit> + Clone, seen: &Observation) -> Sighting {
    let points: Vec<Point> = hits.clone().map(|hit| hit.point).collect();
    // From the sweep's own time, since the sum of so many stamps would lose their fractions.
    let time = seen.time() + hits.map(|hit| hit.time - seen.time()).sum::<f64>() / points.len() as f64;
    Sighting { points, time, origin: seen.sweep.origin }
}

/// The `chosen` hits, in groups that steps of [`LINK`] join.
fn clusters(hits: &[Hit], chosen: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    // Hits come in order of bearing, so each need only be compared with a few before it, and across the seam.
    const NEIGHBOURS: usize = 16;
    let chosen: Vec<usize> = chosen.collect();
    let mut sets = UnionFind::new(chosen.len());
    for place in 0..chosen.len() {
        for other in
            (1..=NEIGHBOURS.min(chosen.len())).map(|back| (place + chosen.len() - back) % chosen.len())
        {
            if hits[chosen[place]].point.distance_squared(hits[chosen[other]].point) <= LINK * LINK {
                sets.union(place, other);
            }
        }
    }
    let mut labelled: Vec<_> = sets.into_labeling().into_iter().zip(chosen).collect();
    labelled.sort_unstable();
    labelled.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|member| member.1).collect()).collect()
}
