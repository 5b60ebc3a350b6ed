//! How a planner or a controller speaks to its host.

use std::ffi::{c_char, c_void};

use clearway::Path;
use clearway::nav2::{Note, PlannerOutput};

use crate::plan::{ClearwayPlan, OwnedPlan};
use crate::values::c_text;

/// Any may be null. They are called one at a time, from any thread, while a call on their handle is under way.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClearwayCallbacks {
    /// Their first argument. It must outlive the handle.
    pub context: *mut c_void,
    pub log: Option<unsafe extern "C" fn(context: *mut c_void, is_warning: bool, text: *const c_char)>,
    /// From a planner: a limit for the controller in m/s, or 0 to lift it.
    pub limit_speed: Option<unsafe extern "C" fn(context: *mut c_void, limit: f64)>,
    /// From a planner: the robot's whole route, or no waypoints once it has none.
    pub publish_plan: Option<unsafe extern "C" fn(context: *mut c_void, plan: *const ClearwayPlan)>,
    /// From a controller, as it is created: a sensor whose readings it needs, and the number to give them with.
    pub subscribe: Option<
        unsafe extern "C" fn(context: *mut c_void, source: usize, topic: *const c_char, is_cloud: bool),
    >,
}

// The host has agreed to be called from any thread.
unsafe impl Send for ClearwayCallbacks {}

impl ClearwayCallbacks {
    pub fn note(&self, note: Note) {
        let (Note::Inform(text) | Note::Warn(text)) = &note;
        if let Some(log) = self.log {
            unsafe { log(self.context, matches!(note, Note::Warn(_)), c_text(text).as_ptr()) };
        }
    }

    pub fn output(&self, output: PlannerOutput) {
        let none = |status: &str, message: &str| OwnedPlan::new(&Path::default(), status, message);
        match output {
            PlannerOutput::Note(note) => self.note(note),
            PlannerOutput::SpeedLimit(limit) => {
                self.limit_speed.inspect(|send| unsafe { send(self.context, limit.unwrap_or(0.0)) });
            }
            PlannerOutput::Plan(answer) => self.publish(|| match &answer.outcome {
                Ok(plan) => OwnedPlan::of(plan),
                Err(error) => none(&error.status(), &error.to_string()),
            }),
            PlannerOutput::Ended { status, message } => self.publish(|| none(&status, &message)),
        }
    }

    fn publish(&self, plan: impl FnOnce() -> OwnedPlan) {
        if let Some(publish) = self.publish_plan {
            unsafe { publish(self.context, &plan().plan) };
        }
    }
}
