//! Which route finder to recommend, and why.

use super::figures::Figures;
use crate::config::{Algorithm, Config};

/// Trips that take this share longer than the quickest finder's, with this share less clearance than the most, are as good.
const SLOWER: f64 = 0.05;
const TIGHTER: f64 = 0.15;
/// Planning times within this factor, or this many seconds, are a tie, which the one that is set wins.
const TIE: f64 = 1.5;
const NOISE: f64 = 2e-3;

/// Of those that solve most trips, and of those the ones whose trips are as good as any, the one that plans soonest at worst.
pub fn recommend<'a>(all: &'a [Figures], config: &Config) -> (Option<&'a Figures>, String) {
    let named = |algorithm: Algorithm| all.iter().find(|it| it.algorithm == algorithm.to_string());
    if let Some(roads) = named(Algorithm::Roadmap).filter(|_| !config.roadmap.file.is_empty()) {
        return (
            Some(roads),
            "Use search.algorithm: roadmap. Only that keeps to the lanes of your graph.".into(),
        );
    }
    let most = all.iter().map(|it| it.solved).max().unwrap_or(0);
    let reliable = Vec::from_iter(all.iter().filter(|it| most > 0 && it.solved == most));
    let roomiest = reliable.iter().map(|it| it.min_clearance).fold(0.0, f64::max);
    let roomy = Vec::from_iter(
        reliable
            .iter()
            .filter(|it| it.min_clearance.is_nan() || it.min_clearance >= (1.0 - TIGHTER) * roomiest),
    );
    let quickest = roomy.iter().map(|it| it.duration).fold(f64::INFINITY, f64::min);
    let good = Vec::from_iter(
        roomy
            .into_iter()
            .copied()
            .filter(|it| it.duration.is_nan() || it.duration <= (1.0 + SLOWER) * quickest),
    );
    let Some(&soonest) = good.iter().min_by(|a, b| a.worst_planning_time.total_cmp(&b.worst_planning_time))
    else {
        return (None, "No route finder has a plan. `clearway plan` gives the cause.".into());
    };
    let is_tie = |it: &&Figures| it.worst_planning_time <= TIE * soonest.worst_planning_time + NOISE;
    let current =
        good.iter().copied().find(|it| it.algorithm == config.search.algorithm.to_string()).filter(is_tie);
    let best = current.unwrap_or(soonest);
    let why = format!(
        "{} search.algorithm: {}. None solves more trips, its trips are within {:.0}% of the quickest that keep as much room, \
         and of those that are so, none plans much sooner than its {:.1} ms at worst.",
        if current.is_some() { "Keep" } else { "Use" },
        best.algorithm,
        100.0 * SLOWER,
        1e3 * best.worst_planning_time,
    );
    (Some(best), why)
}
