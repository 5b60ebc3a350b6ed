//! Paint on a mask that would have no effect, so that a robot would drive through the zone that it marks.

use super::description::Shading;
use super::pixels::{Fidelity, Pixels, Rgba};
use crate::map::OccupancyGrid;

/// A pixel with less alpha than this is as good as blank.
const FAINT: u8 = 24;
/// A grey is paint where it is even for this many pixels all round. A SLAM map's own greys are mottled.
const EVEN: u32 = 2;

/// A pixel of such paint. Rows count from the top.
pub(super) struct Stray {
    pub column: u32,
    pub row: u32,
    pub colour: Rgba,
}

/// The first pixel of a mask that is painted but means nothing, blurred edges of real zones apart.
pub(super) fn find_stray(pixels: &Pixels, shading: &Shading, fidelity: Fidelity) -> Option<Stray> {
    let cell = |colour: Rgba| shading.cell(colour.luma(), colour.alpha);
    let is_blank_grey = |grey| shading.is_unexplored(grey) || pixels.corners().all(|at| at.luma() == grey);
    let paint = |colour: Rgba| match cell(colour) {
        1.. => None,
        _ if colour.alpha < FAINT => None,
        _ if colour.chroma() > fidelity.chroma_noise() => Some(Paint::Colour),
        _ if shading.cell(colour.luma(), u8::MAX) > 0 => Some(Paint::Translucent),
        OccupancyGrid::UNKNOWN if shading.is_trinary() && colour.alpha == u8::MAX => {
            (!is_blank_grey(colour.luma())).then_some(Paint::Grey)
        }
        _ => None,
    };

    // Most pixels repeat the one before.
    let mut last = None;
    pixels.all().find_map(|(column, row, colour)| {
        let known = last.filter(|&(before, _)| before == colour);
        let (_, kind) = *last.insert(known.unwrap_or_else(|| (colour, paint(colour))));
        let is_even = kind? != Paint::Grey || pixels.around(column, row, EVEN).all(|near| near == colour);
        let is_stray = is_even && pixels.around(column, row, fidelity.blur()).all(|near| cell(near) <= 0);
        is_stray.then_some(Stray { column, row, colour })
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Paint {
    Colour,
    /// It would count if it were opaque.
    Translucent,
    /// Between the thresholds of a trinary mask, and not the unknown of the map that it was painted on.
    Grey,
}
