//! Levenberg-Marquardt on the band.

use nalgebra::{Matrix2, SMatrix, Vector2};

use super::band::{Band, Node};
use super::banded_matrix::Pentadiagonal;
use super::cost::{Problem, RESIDUALS, window};

/// Derivatives are taken over this many metres or seconds.
const NUDGE: f64 = 1e-6;
const FIRST_DAMPING: f64 = 0.3;
/// A step that saves less than this many seconds is the last.
const CONVERGED: f64 = 2e-4;
/// A step that makes matters worse is tried again this often, each time with this much more damping.
const RETRIES: usize = 3;
const STIFFENING: f64 = 6.0;
/// One that helps leaves this share of the damping.
const RELAXING: f64 = 0.4;

/// A band that costs no more than `band`, and its cost.
pub fn minimise(problem: &Problem, mut band: Band, iterations: usize) -> (Band, f64) {
    let (mut cost, mut damping) = (problem.cost(&band), FIRST_DAMPING);
    for _ in 0..iterations {
        let (hessian, gradient) = linearise(problem, &band);
        let better = (0..=RETRIES).find_map(|_| {
            let step = damped(&hessian, &band, damping).solve(&gradient)?;
            let next = moved(problem, &band, &step);
            let next_cost = problem.cost(&next);
            damping *= if next_cost < cost { RELAXING } else { STIFFENING };
            (next_cost < cost).then_some((next, next_cost))
        });
        let Some((next, next_cost)) = better else { break };
        band = next;
        if std::mem::replace(&mut cost, next_cost) - next_cost < CONVERGED {
            break;
        }
    }
    (band, cost)
}

/// Half of the cost's Gauss-Newton Hessian and of its gradient, for every node but the first.
fn linearise(problem: &Problem, band: &Band) -> (Pentadiagonal, Vec<Vector2<f64>>) {
    let count = band.0.len() - 1;
    let (mut hessian, mut gradient, mut movers) =
        (Pentadiagonal::zeros(count), vec![Vector2::zeros(); count], Vec::new());
    gradient[count - 1].y = 0.5;
    for index in 0..count {
        let nodes = window(band, index);
        movers.clear();
        movers.extend(problem.movers_near(index, nodes));
        let residuals = problem.residuals(index, nodes, &movers);
        let mut jacobians = [SMatrix::<f64, RESIDUALS, 2>::zeros(); 3];
        // The node in `slot` is the unknown `index + slot - 2`.
        for slot in 2_usize.saturating_sub(index)..3 {
            for axis in 0..2 {
                let mut nudged = nodes;
                nudged[slot][axis] += NUDGE;
                jacobians[slot]
                    .set_column(axis, &((problem.residuals(index, nudged, &movers) - residuals) / NUDGE));
            }
            gradient[index + slot - 2] += jacobians[slot].tr_mul(&residuals);
            for other in 2_usize.saturating_sub(index)..=slot {
                hessian.rows[index + slot - 2][slot - other] += jacobians[slot].tr_mul(&jacobians[other]);
            }
        }
    }
    (hessian, gradient)
}

/// Damps each segment's duration and not its time, since a delay shifts all that follows.
fn damped(hessian: &Pentadiagonal, band: &Band, damping: f64) -> Pentadiagonal {
    let mut damped = hessian.clone();
    for (index, pair) in band.0.windows(2).enumerate() {
        let of_duration = Matrix2::new(0.0, 0.0, 0.0, damping / (pair[1].y - pair[0].y));
        damped.rows[index][0] += of_duration + Matrix2::new(damping, 0.0, 0.0, 0.0);
        if index > 0 {
            damped.rows[index - 1][0] += of_duration;
            damped.rows[index][1] -= of_duration;
        }
    }
    damped
}

fn moved(problem: &Problem, band: &Band, step: &[Node]) -> Band {
    let node = |index: usize| if index == 0 { band.0[0] } else { band.0[index] - step[index - 1] };
    Band::build(problem.corridor, |index, _| (node(index).x, node(index).y - node(index - 1).y))
}
