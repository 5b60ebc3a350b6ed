//! Whom an order is for, and which version of the standard they speak.

/// A version of the standard.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[allow(missing_docs)]
pub enum Version {
    #[strum(to_string = "2.1.0")]
    #[cfg_attr(feature = "cli", value(name = "2.1.0", alias = "2"))]
    V2,
    #[strum(to_string = "3.0.0")]
    #[cfg_attr(feature = "cli", value(name = "3.0.0", alias = "3"))]
    V3,
}

/// The fields of an order that a plan cannot know.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "With --format vda5050"))]
pub struct Address {
    /// The vehicle's manufacturer
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", default_value = "clearway"))]
    pub manufacturer: String,
    /// Its serial number
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", default_value = "1"))]
    pub serial_number: String,
    /// The order's id; a batch adds each query's number [default: made from the time]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub order_id: Option<String>,
    /// What the vehicle calls the map
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", default_value = "map"))]
    pub map_id: String,
    /// The version of the standard that it speaks
    #[cfg_attr(feature = "cli", arg(long, value_name = "VERSION", default_value = "2.1.0"))]
    pub vda_version: Version,
}

impl Version {
    /// The name that a field has in this version.
    pub(super) fn name(self, in_2: &'static str, in_3: &'static str) -> &'static str {
        if self == Self::V2 { in_2 } else { in_3 }
    }
}
