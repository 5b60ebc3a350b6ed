//! The limits of a grid, and why one is refused.

/// The most cells a map may have.
pub const MAX_CELLS: u64 = 400_000_000;
/// The most cells along one side of a map.
pub const MAX_SIDE: u64 = 100_000;

/// Why a grid cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum GridError {
    #[error("width × height is {width} × {height}: the map is empty")]
    Empty { width: u64, height: u64 },
    #[error(
        "width × height is {width} × {height}, over the limit of {} million cells and {MAX_SIDE} a side",
        MAX_CELLS / 1_000_000
    )]
    TooLarge { width: u64, height: u64 },
    #[error("resolution is {0}, but must be from 0.001 to 100 m")]
    Resolution(f64),
    #[error("origin is [{x}, {y}, {yaw}], but must be finite and within 1e8 m of zero")]
    Origin { x: f64, y: f64, yaw: f64 },
    #[error("the patch of {width} × {height} cells at column {x}, row {y} does not lie within the map")]
    PatchOutside { x: i32, y: i32, width: u32, height: u32 },
    #[error("data holds {found} cells, but width × height is {expected}")]
    DataLength { found: usize, expected: usize },
    #[error(
        "half the robot's width plus robot.safety_margin is {needed} m, over the limit of {limit:.3} m for a \
         resolution of {resolution} m; use a coarser map"
    )]
    TooFine { needed: f64, limit: f64, resolution: f64 },
}
