//! What the [`Coordinator`](super::Coordinator) needs from the program that runs it.

use super::answer::PlanError;
use super::clock::Moment;
use crate::config::Config;
use crate::model::{Pose, Request};

/// A host's own types, which the runtime only carries, and what it knows. It acts through effects alone.
pub trait Host: Sized {
    /// A request for a plan as it arrived, with the way to answer it.
    type Request;
    /// A change that the host makes itself, in [`Files::apply`](super::Files::apply).
    type Edit;
    /// What came of one.
    type Edited;
    /// A call that is answered only once the robot's plan has dealt with all that came before it.
    type Call;

    /// The time.
    fn now(&self) -> Moment;
    /// The parameters in force.
    fn config(&self) -> &Config;
    /// What obeys the speed limits.
    fn controller(&self) -> Controller;
    /// Where the robot is on the map.
    fn robot(&self) -> Result<Pose, PlanError>;
    /// `request` in the map frame, or what it still waits for.
    fn resolve(&self, request: &Self::Request) -> Result<Request, PlanError>;
    /// Whether a map or a patch has been made since `moment`, and has arrived.
    fn has_map_since(&self, moment: Moment) -> bool;
    /// Whether the `newer` edit makes an `older` one that still waits needless.
    fn supersedes(newer: &Self::Edit, older: &Self::Edit) -> bool;
}

/// The controller that obeys the speed limits.
#[derive(Clone, Copy, Debug)]
pub struct Controller {
    /// The seconds that it takes to act on a limit.
    pub reaction_time: f64,
    /// Its own top speed in m/s, if that is known. Only the governor needs it.
    pub max_speed: Option<f64>,
    /// Whether it has the waypoints' limits already, as Clearway's own does.
    pub has_limits: bool,
    /// The governor asks for no fewer m/s than this.
    pub least_limit: f64,
    /// Within this many metres of the goal, it drives at a share of its limit that falls to nothing.
    pub scaling_distance: f64,
}
