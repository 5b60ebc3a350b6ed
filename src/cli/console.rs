//! What goes to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// A bar that shows only on a terminal, and leaves nothing behind.
pub fn progress_bar(count: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    ProgressBar::new(count as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}
