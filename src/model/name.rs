//! The names that people give to places and closures.

/// Whether `name` is fit to show: 1 to 100 characters on one line.
pub(crate) fn is_name(name: &str) -> bool {
    (1..=100).contains(&name.chars().count()) && !name.contains(char::is_control)
}
