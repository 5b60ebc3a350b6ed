//! What stands in the way of a plan, and where.

use std::fmt;

use crate::geometry::Point;

/// What makes a place impassable.
#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Blocker {
    /// An occupied cell of the map, or its edge.
    Wall,
    /// Unknown space.
    Unknown,
    /// The keep-out mask.
    Keepout,
    /// The closure with this name.
    Closure(String),
    /// Something that a scan has shown.
    Obstacle,
    /// The lanes of a route graph.
    Lane,
}

impl Blocker {
    /// The fixed name that outputs give its kind.
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// The name of the closure, if it is one.
    pub fn name(&self) -> Option<&str> {
        if let Self::Closure(name) = self { Some(name) } else { None }
    }
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Wall => "a wall",
            Self::Unknown => "unknown space",
            Self::Keepout => "the keep-out mask",
            Self::Closure(name) => return write!(f, "the closure {name:?}"),
            Self::Obstacle => "a scanned obstacle",
            Self::Lane => "a lane",
        })
    }
}

/// The cause of a failure, and its place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blockage {
    /// What it is.
    pub by: Blocker,
    /// Where.
    pub at: Point,
    /// There if the gap at that place is the narrowest on the widest way.
    pub pinch: Option<Pinch>,
    /// Taking it away would not be enough.
    pub has_more_beyond: bool,
    /// A line from the start that the robot can drive, as far as it gets; empty if that is not known.
    pub reachable: Vec<Point>,
    /// A change that has been tried, and would help.
    pub advice: Option<Advice>,
}

/// A gap that is too narrow. Both figures are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pinch {
    /// From one side to the other.
    pub width: f64,
    /// The widest body that would be taken through it, with the same margin.
    pub widest_robot: f64,
}

/// A setting to change.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[allow(missing_docs, reason = "each message explains its variant")]
#[non_exhaustive]
pub enum Advice {
    #[strum(to_string = "if that floor is free, map.allow_unknown would let the robot use it")]
    AllowUnknown,
    #[strum(to_string = "with robot.allow_reverse there would be a plan")]
    AllowReverse,
    #[strum(to_string = "with roadmap.allow_free_driving there would be a plan")]
    AllowFreeDriving,
    #[strum(to_string = "if the lidar sees the robot's own body there, raise scan.min_range")]
    RaiseMinRange,
}

impl Blockage {
    pub(crate) fn new(by: Blocker, at: Point) -> Self {
        Self { by, at, pinch: None, has_more_beyond: false, reachable: Vec::new(), advice: None }
    }

    /// How it cuts off a robot that needs a gap of this `width`.
    pub(crate) fn cutting_off(&self, width: f64) -> String {
        let Self { by, at, .. } = self;
        let Some(pinch) = self.pinch else {
            return format!(
                "{by} blocks the way at {at}{}",
                if self.has_more_beyond { ", and more does beyond it" } else { "" }
            );
        };
        let beside = if *by == Blocker::Wall { String::new() } else { format!(", beside {by}") };
        let widest = (pinch.widest_robot * 100.0).floor() / 100.0;
        let passes = if widest > 0.0 {
            format!("; a robot up to {widest:.2} m wide would pass")
        } else {
            String::new()
        };
        let over = if format!("{:.3}", pinch.width) == format!("{width:.3}") { "just over " } else { "" };
        format!(
            "no way is wide enough. The widest is {:.3} m wide at {at}{beside}, and the robot needs {over}{width:.3} m \
             (its width, and robot.safety_margin on each side){passes}",
            pinch.width
        )
    }
}

/// A failure's blockage, once that has been looked for. Shown, it is the advice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cause(pub Option<Box<Blockage>>);

impl Cause {
    /// ", because of a wall at (1, 2)", or nothing.
    pub(super) fn because(&self) -> String {
        self.0.as_ref().map(|it| format!(", because of {} at {}", it.by, it.at)).unwrap_or_default()
    }

    /// The same, unless that would only repeat the `usual` cause.
    pub(super) fn because_unless(&self, usual: &Blocker) -> String {
        if self.0.as_ref().is_some_and(|it| it.by == *usual) { String::new() } else { self.because() }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.as_ref().and_then(|it| it.advice).map_or(Ok(()), |advice| write!(f, "; {advice}"))
    }
}

/// A long way round, which one place on a much shorter way forces.
#[derive(Clone, Debug, PartialEq)]
pub struct Detour {
    /// What shuts the shorter way.
    pub by: Blocker,
    /// Where.
    pub at: Point,
    /// The width of the gap there in metres, if that is too narrow.
    pub width: Option<f64>,
    /// About how many metres it adds.
    pub extra: f64,
}

impl fmt::Display for Detour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { by, at, extra, .. } = self;
        write!(f, "the path is about {extra:.0} m longer because ")?;
        match self.width {
            Some(width) => write!(f, "the gap at {at} is only {width:.2} m wide"),
            None => write!(f, "{by} blocks the way at {at}"),
        }
    }
}
