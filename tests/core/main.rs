//! The planning core against slow, obviously right references, on seeded random maps.

mod bodies;
mod body_speed;
mod certifier;
mod changes;
mod dstar_lite;
mod ends;
mod field;
mod follow;
mod kinematic;
mod lanes;
mod mission;
mod oracle;
mod orders;
mod promise;
mod roads;
mod scene;
mod search;
mod setup;
mod shape;
mod speed;
mod stress;
mod sweep;
mod track;
mod vda5050;
mod zones;
