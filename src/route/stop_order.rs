//! The quickest order of a tour's stops: an asymmetric travelling salesman's path.

use fastrand::Rng;

/// Up to this many stops, the order is exact.
pub const MOST_EXACT: usize = 12;
/// A leg that has no plan counts as this many seconds, so that orders with fewer of those win.
const IMPOSSIBLE: f64 = 1e7;
/// Local search starts again this many times, from the best order with two stretches swapped.
const RESTARTS: usize = 200;
/// It moves stretches of up to this many stops.
const LONGEST_MOVED: usize = 3;

/// Seconds from each stop to each. A last row is from the start, and a last column to the goal.
struct Times<'a>(&'a [Vec<f64>]);

/// The stops in their quickest order by `times`, which has a last row for the start and a last column for the goal.
pub fn quickest(times: &[Vec<f64>]) -> Vec<usize> {
    let times = Times(times);
    if times.stops() <= MOST_EXACT { times.held_karp() } else { times.iterated_local_search() }
}

impl Times<'_> {
    /// Also the index of the start and the goal.
    fn stops(&self) -> usize {
        self.0.len() - 1
    }

    fn between(&self, from: usize, to: usize) -> f64 {
        self.0[from][to].min(IMPOSSIBLE)
    }

    fn along(&self, path: &[usize]) -> f64 {
        path.windows(2).map(|leg| self.between(leg[0], leg[1])).sum()
    }

    fn held_karp(&self) -> Vec<usize> {
        let (count, end) = (self.stops(), self.stops());
        // For each set of stops left and each place: the least time to the goal, and where to go next.
        let mut best = vec![vec![(0.0, end); count + 1]; 1 << count];
        for left in 0..1_usize << count {
            for here in 0..=count {
                let onwards = (0..count)
                    .filter(|next| left & 1 << next != 0)
                    .map(|next| (self.between(here, next) + best[left & !(1 << next)][next].0, next));
                best[left][here] =
                    onwards.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((self.between(here, end), end));
            }
        }
        let (mut left, mut here) = ((1 << count) - 1, end);
        let next = |_| {
            here = best[left][here].1;
            left &= !(1 << here);
            here
        };
        (0..count).map(next).collect()
    }

    fn iterated_local_search(&self) -> Vec<usize> {
        let (count, mut rng) = (self.stops(), Rng::with_seed(0));
        let mut best = self.improved([count].into_iter().chain(0..=count).collect());
        for _ in 0..RESTARTS {
            let mut cuts = [(); 3].map(|()| rng.usize(1..=count + 1));
            cuts.sort_unstable();
            let mut path = best.clone();
            path[cuts[0]..cuts[2]].rotate_left(cuts[1] - cuts[0]);
            best =
                Some(self.improved(path)).filter(|path| self.along(path) < self.along(&best)).unwrap_or(best);
        }
        best[1..=count].to_vec()
    }

    /// `path`, from the start to the goal, after every 2-opt and Or-opt move that gains.
    fn improved(&self, mut path: Vec<usize>) -> Vec<usize> {
        while (1..path.len() - 1)
            .filter(|&first| self.reverse_from(&mut path, first) || self.move_from(&mut path, first))
            .count()
            > 0
        {}
        path
    }

    fn reverse_from(&self, path: &mut [usize], first: usize) -> bool {
        let (before, mut inside) = (path[first - 1], 0.0);
        for last in first + 1..path.len() - 1 {
            inside += self.between(path[last], path[last - 1]) - self.between(path[last - 1], path[last]);
            let ends = |a, b| self.between(before, a) + self.between(b, path[last + 1]);
            if inside + ends(path[last], path[first]) < ends(path[first], path[last]) - 1e-6 {
                path[first..=last].reverse();
                return true;
            }
        }
        false
    }

    fn move_from(&self, path: &mut [usize], first: usize) -> bool {
        for last in first..(first + LONGEST_MOVED).min(path.len() - 1) {
            let detour =
                |a, b| self.between(a, path[first]) + self.between(path[last], b) - self.between(a, b);
            let now = detour(path[first - 1], path[last + 1]);
            let gains = |&gap: &usize| detour(path[gap - 1], path[gap]) < now - 1e-6;
            match (1..first).chain(last + 2..path.len()).find(gains) {
                Some(gap) if gap < first => path[gap..=last].rotate_right(last + 1 - first),
                Some(gap) => path[first..gap].rotate_left(last + 1 - first),
                None => continue,
            }
            return true;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_times(rng: &mut Rng, stops: usize) -> Vec<Vec<f64>> {
        let places: Vec<_> = (0..=stops).map(|_| (rng.f64(), rng.f64())).collect();
        let mut time = |a: &(f64, f64), b: &(f64, f64)| (a.0 - b.0).hypot(a.1 - b.1) + 0.1 * rng.f64();
        places.iter().map(|from| places.iter().map(|to| time(from, to)).collect()).collect()
    }

    fn total(times: &Times, order: &[usize]) -> f64 {
        times.along(&[&[times.stops()], order, &[times.stops()]].concat())
    }

    fn brute_force(times: &Times, order: &mut [usize], fixed: usize) -> f64 {
        let mut least = total(times, order);
        for next in fixed..order.len() {
            order.swap(fixed, next);
            least = least.min(brute_force(times, order, fixed + 1));
            order.swap(fixed, next);
        }
        least
    }

    #[test]
    fn the_order_of_up_to_eight_stops_is_the_best_by_brute_force() {
        for stops in 0..=8 {
            let times = random_times(&mut Rng::with_seed(stops as u64), stops);
            let best = brute_force(&Times(&times), &mut Vec::from_iter(0..stops), 0);
            assert!((total(&Times(&times), &quickest(&times)) - best).abs() < 1e-9);
        }
    }

    #[test]
    fn local_search_comes_within_a_percent_of_the_exact_order() {
        for seed in 0..10 {
            let times = random_times(&mut Rng::with_seed(seed), 13);
            let (mut order, exact) = (quickest(&times), Times(&times).held_karp());
            assert!(total(&Times(&times), &order) <= 1.01 * total(&Times(&times), &exact));
            order.sort_unstable();
            assert_eq!(order, Vec::from_iter(0..13));
        }
    }
}
