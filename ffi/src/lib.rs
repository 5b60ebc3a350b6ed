//! The C interface over [`clearway::nav2`]. It only converts: every decision is made there.
//!
//! Every `unsafe` here rests on one contract, which the header states: a pointer is null, which is refused
//! unless it is said to be allowed, or else valid for its type and count for the length of the call.

#![allow(clippy::missing_safety_doc, reason = "the contract is the same for every function")]

mod callbacks;
mod controller;
mod parameters;
mod plan;
mod planner;
mod result;
mod values;
