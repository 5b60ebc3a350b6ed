//! Driving a plan. The [`Follower`] cuts it into legs, a local planner proposes velocities along each,
//! and the [`SafetyFilter`] makes the command. Each local planner is a module that `local_planners!` lists.

mod follower;
mod leg;
mod limits;
mod local_planner;
mod path_tracker;
mod retreat;
mod safety_filter;
mod sidestep;
mod stall;
mod stand_off;
mod stopping;
mod yielding;

pub use crate::perceive::Velocity;
pub use follower::{Follower, Outcome};
pub(crate) use limits::approach_speed;
pub use safety_filter::{Command, MissingInput, SafetyFilter};
pub use stopping::Hazard;

macro_rules! modules {
    ($($(#[$doc:meta])* $variant:ident = $word:literal => $file:ident::$planner:ident,)*) => {
        $(mod $file;)*
    };
}
crate::config::local_planners!(modules);
