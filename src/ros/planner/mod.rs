//! The `planner` node: the host of a [`Coordinator`](crate::runtime::Coordinator).

mod action_server;
mod actions;
mod closures;
mod context;
mod costmap;
mod edits;
mod effects;
mod events;
mod files;
mod goal_table;
mod maps;
mod markers;
mod masks;
mod navigation;
mod node;
mod publishers;
mod receive;
mod requests;
mod roads;
mod waypoint_tour;
mod worker;

pub use node::run;
