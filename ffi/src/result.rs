//! Errors as values, and the guard that keeps panics in.

use std::ffi::c_char;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clearway::Failure;
use clearway::nav2::{ControlError, error_codes};
use clearway::runtime::PlanError;

/// The bytes of a message, with its NUL. A longer one is cut.
pub const CLEARWAY_MESSAGE_SIZE: usize = 1024;

/// What came of a call. A failure to plan or to drive has the name that Nav2 would give it.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ClearwayCode {
    Ok,
    /// A pointer is null, or a value is refused. Nothing has changed.
    BadArgument,
    /// A bug, which costs only this call.
    InternalError,
    Cancelled,
    StartOutsideMap,
    GoalOutsideMap,
    GoalOccupied,
    /// The time ran out, or the costmap or a mask is missing.
    Timeout,
    NoValidPath,
    InvalidPath,
    FailedToMakeProgress,
}

/// A code, and its cause in words; empty for `CLEARWAY_CODE_OK`.
#[repr(C)]
pub struct ClearwayResult {
    pub code: ClearwayCode,
    pub message: [c_char; CLEARWAY_MESSAGE_SIZE],
}

pub struct Error(ClearwayCode, String);

pub fn bad(why: impl Display) -> Error {
    Error(ClearwayCode::BadArgument, why.to_string())
}

impl From<PlanError> for Error {
    fn from(error: PlanError) -> Self {
        let code = match error_codes::code(&error) {
            _ if error == Failure::Cancelled.into() => ClearwayCode::Cancelled,
            error_codes::START_OUTSIDE_MAP => ClearwayCode::StartOutsideMap,
            error_codes::GOAL_OUTSIDE_MAP => ClearwayCode::GoalOutsideMap,
            error_codes::GOAL_OCCUPIED => ClearwayCode::GoalOccupied,
            error_codes::TIMEOUT => ClearwayCode::Timeout,
            error_codes::NO_VALID_PATH => ClearwayCode::NoValidPath,
            _ => ClearwayCode::InternalError,
        };
        Self(code, error_codes::describe(&error))
    }
}

impl From<ControlError> for Error {
    fn from(error: ControlError) -> Self {
        match error {
            ControlError::InvalidPath(why) => Self(ClearwayCode::InvalidPath, why),
            ControlError::NoProgress(why) => Self(ClearwayCode::FailedToMakeProgress, why),
            ControlError::InvalidBody(why) => bad(why),
        }
    }
}

/// Runs the body of an exported function.
pub fn guarded(call: impl FnOnce() -> Result<(), Error>) -> ClearwayResult {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| {
        let clearway::Panic(cause) = payload.into();
        Err(Error(ClearwayCode::InternalError, format!("Clearway has a bug, and gave this call up: {cause}")))
    });
    let Error(code, mut text) = outcome.err().unwrap_or(Error(ClearwayCode::Ok, String::new()));
    while text.len() >= CLEARWAY_MESSAGE_SIZE {
        text.pop();
    }
    let mut message = [0; CLEARWAY_MESSAGE_SIZE];
    message.iter_mut().zip(text.bytes()).for_each(|(letter, byte)| *letter = byte as c_char);
    ClearwayResult { code, message }
}
