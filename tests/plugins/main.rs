//! All that the Nav2 plugins decide, with the tests standing in for Nav2.

mod controller;
mod costmap;
mod costs;
mod heights;
mod planner;
mod ray_casting;
mod settings;
