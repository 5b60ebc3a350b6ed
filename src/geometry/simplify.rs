//! Douglas-Peucker simplification, with the caller's own test of a chord.

use ordered_float::OrderedFloat;

/// The indices from 0 to `last` that stay, both included, if a chord is split for as long as `must_split` says so.
pub fn simplified_indices(
    last: usize,
    deviation: impl Fn([usize; 2], usize) -> f64,
    must_split: impl Fn([usize; 2], usize) -> bool,
) -> Vec<usize> {
    let kept = douglas_peucker([0, last], deviation, |chord, index| must_split(chord, index).then_some(()));
    [0].into_iter().chain(kept.into_iter().map(|(index, ())| index)).chain([last]).collect()
}

/// The indices strictly between `first` and `last` that must stay, in order, each with its reason.
///
/// A chord is given by the indices of its ends. It is split at the point of greatest `deviation` for
/// as long as `objection`, which is told that point, has a reason.
pub fn douglas_peucker<Reason>(
    [first, last]: [usize; 2],
    deviation: impl Fn([usize; 2], usize) -> f64,
    objection: impl Fn([usize; 2], usize) -> Option<Reason>,
) -> Vec<(usize, Reason)> {
    let (mut kept, mut ahead) = (Vec::new(), Vec::new());
    loop {
        let end_of = |points: &[(usize, Reason)], default| points.last().map_or(default, |point| point.0);
        let chord @ [from, to] = [end_of(&kept, first), end_of(&ahead, last)];
        let farthest = (from + 1..to).max_by_key(|&index| OrderedFloat(deviation(chord, index)));
        match farthest.and_then(|index| Some((index, objection(chord, index)?))) {
            Some(split) => ahead.push(split),
            None if ahead.is_empty() => return kept,
            None => kept.extend(ahead.pop()),
        }
    }
}
