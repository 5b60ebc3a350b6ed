//! The picture's colours, pens and type, and the numbering of its axes.

use super::scene::{Colour, Font, Pen};

pub const INK: Colour = [30, 41, 59];
pub const WHITE: Colour = [255, 255, 255];
pub const OBSTACLE: Colour = [51, 65, 85];
pub const UNKNOWN: Colour = [214, 220, 229];
pub const INFLATION: Colour = [254, 226, 200];
pub const OFF_MAP: Colour = [238, 241, 245];
pub const SHUT: Colour = [248, 150, 150];
pub const COSTLY: Colour = [250, 204, 21];
pub const SLOW: Colour = [96, 165, 250];
pub const ONE_WAY: Colour = [34, 197, 94];
pub const GOAL: Colour = [225, 29, 72];
pub const SWEPT: Colour = [178, 214, 240];
const MUTED: Colour = [100, 116, 139];

pub const BORDER: Pen = Pen::new([203, 213, 225], 1.0);
pub const RULE: Pen = Pen::new(MUTED, 1.0);
pub const OUTLINE: Pen = Pen::new(INK, 1.4);
pub const ROUTE: Pen = Pen::new([234, 88, 12], 1.4);
pub const REACHABLE: Pen = Pen::new([13, 148, 136], 3.0);
pub const CAUSE: Pen = Pen::new(GOAL, 3.0);
pub const RELAXED: Pen = Pen::new([192, 38, 211], 1.4);
pub const BODY: Pen = Pen::new([40, 100, 160], 0.8);
pub const KEY_LEGS: Pen = Pen::new(INK, 1.0).dashed(3.5);

pub const TITLE: Font = Font { size: 17.0, colour: INK };
pub const LABEL: Font = Font { size: 12.0, colour: INK };
pub const NOTE: Font = Font { size: 12.0, colour: MUTED };
pub const TICK: Font = Font { size: 10.0, colour: MUTED };

/// The steps of the speed scale. Few enough that neighbouring segments can share a stroke.
pub const SPEED_STEPS: usize = 48;

/// The colour of a speed, given as a share of the top speed.
pub fn speed_colour(share: f64) -> Colour {
    let step = (share * SPEED_STEPS as f64) as usize;
    colorous::VIRIDIS.eval_rational(step.min(SPEED_STEPS - 1), SPEED_STEPS).into_array()
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

/// Round values from `low` to `high`, at most `count` steps apart, with their labels.
pub fn ticks(low: f64, high: f64, count: f64) -> impl Iterator<Item = (f64, String)> {
    let step = round_step((high - low) / count);
    let decimals = (-step.log10()).ceil().max(0.0) as usize;
    ((low / step).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(move |index| {
        let value = index as f64 * step;
        (value, format!("{value:.decimals$}"))
    })
}
