//! Boxes as one Wavefront OBJ mesh. Gazebo pays for each shape at every step, but little for triangles.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::cli::xml;
use crate::geometry::{Aabb, Planar, Vector};
use crate::map::Frame;

/// Counter-clockwise from outside. Corners 1 to 4 are on the floor, and 5 to 8 above them.
const FACES: [[usize; 4]; 5] = [[1, 2, 6, 5], [2, 3, 7, 6], [3, 4, 8, 7], [4, 1, 5, 8], [5, 6, 7, 8]];

/// Writes the file, and returns the SDF geometry that names it.
pub fn save(path: &Path, frame: &Frame, boxes: &[Aabb], height: f64) -> Result<String> {
    ensure!(path.extension().is_some_and(|ending| ending == "obj"), "the name must end in .obj");
    ensure!(!boxes.is_empty(), "the map has no walls to make a mesh of");
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "o walls")?;
    for quarter_turns in [-1.0, 0.0, 1.0, 2.0] {
        let [x, y] = Vector::from_heading(frame.yaw() + quarter_turns * std::f64::consts::FRAC_PI_2).into();
        writeln!(file, "vn {x:.6} {y:.6} 0")?;
    }
    writeln!(file, "vn 0 0 1")?;
    for (index, cells) in boxes.iter().enumerate() {
        for z in [0.0, height] {
            for corner in cells.corners() {
                let [x, y] = frame.to_world(corner).coords.into();
                writeln!(file, "v {x:.4} {y:.4} {z}")?;
            }
        }
        for (normal, face) in (1..).zip(FACES) {
            let [a, b, c, d] = face.map(|corner| format!("{}//{normal}", 8 * index + corner));
            writeln!(file, "f {a} {b} {c}\nf {a} {c} {d}")?;
        }
    }
    file.flush()?;
    let name = xml::escaped(&path.canonicalize()?.to_string_lossy());
    Ok(format!("<geometry><mesh><uri>{name}</uri></mesh></geometry>"))
}
