//! Which route finder to recommend, and why.

use super::figures::Figures;
use crate::config::{Algorithm, Config};

/// Another finder is worth a change if its trips save this share of the time, with at most this share less clearance,
const QUICKER: f64 = 0.1;
const TIGHTER: f64 = 0.15;
/// or if it plans this many times sooner at worst, and by this many seconds, for trips that take at most this share longer.
const SOONER: f64 = 2.0;
const NOTICEABLE: f64 = 0.02;
const SLOWER: f64 = 0.03;
/// Fewer trips than this may be luck.
const FEW: usize = 10;

/// The finder that is set, or else the first, unless another is plainly better.
pub fn recommend<'a>(all: &'a [Figures], trips: usize, config: &Config) -> (Option<&'a Figures>, String) {
    let named = |algorithm: Algorithm| all.iter().find(|it| it.algorithm == algorithm.to_string());
    if let Some(roads) = named(Algorithm::Roadmap).filter(|_| !config.roadmap.file.is_empty()) {
        return (
            Some(roads),
            "Use search.algorithm: roadmap. Only that keeps to the lanes of your graph.".into(),
        );
    } else if all.iter().all(|it| it.solved == 0) {
        return (None, "No route finder has a plan. `clearway plan` gives the cause.".into());
    }
    let usual = named(config.search.algorithm).unwrap_or(&all[0]);
    let rivals = all.iter().filter_map(|it| Some((it, advantage(it, usual)?)));
    let (best, why) = rivals
        .min_by(|(a, _), (b, _)| b.solved.cmp(&a.solved).then(a.duration.total_cmp(&b.duration)))
        .unwrap_or_else(|| match all.len() {
            1 => (usual, "It is the only one that was tried".into()),
            _ => (
                usual,
                "No other solves more trips, or has much quicker trips or plans with as much clearance"
                    .into(),
            ),
        });
    let verb = if best.algorithm == config.search.algorithm.to_string() { "Keep" } else { "Use" };
    let doubt = if trips < FEW { " So few trips may mislead; try --trips 50." } else { "" };
    (Some(best), format!("{verb} search.algorithm: {}. {why}.{doubt}", best.algorithm))
}

/// In what `rival` is plainly better than `usual`, if it is.
fn advantage(rival: &Figures, usual: &Figures) -> Option<String> {
    let (name, share) = (&usual.algorithm, rival.duration / usual.duration);
    let (worst, usual_worst) = (rival.worst_planning_time, usual.worst_planning_time);
    if rival.solved > usual.solved {
        Some(format!("It solves {} trips, and {name} {}", rival.solved, usual.solved))
    } else if rival.solved < usual.solved || rival.min_clearance < (1.0 - TIGHTER) * usual.min_clearance {
        None
    } else if share <= 1.0 - QUICKER {
        Some(format!("Its trips take {:.0}% less time than those of {name}", 100.0 * (1.0 - share)))
    } else {
        let is_sooner = share <= 1.0 + SLOWER && usual_worst > (SOONER * worst).max(worst + NOTICEABLE);
        is_sooner.then(|| {
            format!(
                "Its trips are as good, and it plans in {:.0} ms at worst, where {name} takes {:.0}",
                1e3 * worst,
                1e3 * usual_worst
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_gain_changes_the_setting() {
        let figures = |name: &str, (solved, worst_planning_time, min_clearance, duration)| Figures {
            algorithm: name.into(),
            solved,
            worst_planning_time,
            min_clearance,
            duration,
            ..Figures::default()
        };
        for (rival, expected) in [
            ((9, 0.08, 0.5, 19.0), "jps"),
            ((9, 0.01, 0.5, 22.0), "jps"),
            ((9, 0.01, 0.3, 15.0), "jps"),
            ((8, 0.01, 0.5, 15.0), "jps"),
            ((9, 0.01, 0.5, 20.0), "prm"),
            ((9, 0.5, 0.5, 17.0), "prm"),
            ((10, 0.5, 0.3, 25.0), "prm"),
        ] {
            let all = [figures("prm", rival), figures("jps", (9, 0.1, 0.5, 20.0))];
            assert_eq!(recommend(&all, 10, &Config::default()).0.unwrap().algorithm, expected, "{rival:?}");
        }
    }
}
