//! The lesser and the greater of two numbers, in one instruction. `f64::min` and `max` take four, to look for NaN.

/// `b` if either is NaN.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `b` if either is NaN.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
