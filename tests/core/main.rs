//! The planning core against slow, obviously right references, on seeded random maps.

mod certifier;
mod dstar_lite;
mod ends;
mod field;
mod oracle;
mod promise;
mod scene;
mod search;
mod shape;
mod speed;
