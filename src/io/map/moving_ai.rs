//! The `.map` and `.scen` files of the Moving AI grid benchmarks.

use std::path::Path;

use crate::geometry::Point;
use crate::io::error::{FileError, Problem, in_file};
use crate::io::text;
use crate::map::{Cell, Frame, OccupancyGrid};

const MAX_MAP_MEGABYTES: u64 = 401;
const MAX_SCENARIO_MEGABYTES: u64 = 100;

/// One line of a Moving AI `.scen` file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scenario {
    /// Where the route starts.
    pub start: Cell,
    /// Where it ends.
    pub goal: Cell,
    /// The length of the shortest route, in cells.
    pub optimal_length: f64,
}

impl OccupancyGrid {
    /// Reads a Moving AI `.map` file at a resolution of 1. Its first row is row 0, as scenarios count.
    pub fn load_moving_ai(path: &Path) -> Result<Self, FileError> {
        in_file(path, || parse_map(&text::read(path, MAX_MAP_MEGABYTES)?))
    }
}

impl Scenario {
    /// Reads a `.scen` file, whose lines must all be for a map of `frame`'s size.
    pub fn load_all(path: &Path, frame: &Frame) -> Result<Vec<Self>, FileError> {
        in_file(path, || {
            lines(&text::read(path, MAX_SCENARIO_MEGABYTES)?)
                .skip_while(|(_, text)| text.to_lowercase().starts_with("version"))
                .map(|(line, text)| Self::parse(text, frame).map_err(|what| expected(line, what)))
                .collect()
        })
    }

    fn parse(text: &str, frame: &Frame) -> Result<Self, String> {
        let form = "bucket, map, width, height, start x, start y, goal x, goal y and length";
        // Counted from the end, since a map's name may hold spaces.
        let words: Vec<_> = text.split_whitespace().collect();
        let [_, _, .., width, height, sx, sy, gx, gy, length] = words[..] else { return Err(form.into()) };
        let pair = |x: &str, y: &str| x.parse().ok().zip(y.parse().ok()).ok_or(form);
        let size = (frame.width(), frame.height());
        if pair(width, height)? != size {
            return Err(format!("the map's size, {} × {}, not {width} × {height}", size.0, size.1));
        }
        let cell = |x, y| {
            let cell = pair(x, y).map(|(x, y)| Cell::new(x, y))?;
            if frame.contains(cell) { Ok(cell) } else { Err(format!("a cell of the map, not ({x}, {y})")) }
        };
        let optimal_length = length.parse().ok().filter(|length: &f64| length.is_finite()).ok_or(form)?;
        Ok(Self { start: cell(sx, sy)?, goal: cell(gx, gy)?, optimal_length })
    }
}

fn parse_map(text: &str) -> Result<OccupancyGrid, Problem> {
    let mut lines = lines(text);
    let (mut width, mut height) = (None, None);
    let (mut last, width, height) = loop {
        let (line, text) = lines.next().unwrap_or((1, ""));
        let text = text.to_lowercase();
        match (&text.split_whitespace().collect::<Vec<_>>()[..], width.zip(height)) {
            (["type", _], _) => {}
            (["width", number], _) => width = number.parse::<u64>().ok(),
            (["height", number], _) => height = number.parse::<u64>().ok(),
            (["map"], Some((width, height))) => break (line, width, height),
            _ => return Err(expected(line, "the header lines type, height, width and map".into())),
        }
    };
    let frame = Frame::new(width, height, 1.0, Point::default(), 0.0)?;
    let mut data = Vec::new();
    for _ in 0..height {
        let (line, row) = lines.next().ok_or_else(|| expected(last + 1, format!("{height} rows in all")))?;
        if row.len() as u64 != width {
            return Err(expected(line, format!("{width} cells, not {}", row.len())));
        }
        for terrain in row.bytes() {
            data.push(match terrain {
                b'.' | b'G' | b'S' => OccupancyGrid::FREE,
                b'@' | b'O' | b'T' | b'W' => OccupancyGrid::OCCUPIED,
                _ => return Err(expected(line, "only the characters .GS@OTW".into())),
            });
        }
        last = line;
    }
    match lines.next() {
        Some((line, _)) => Err(expected(line, format!("the end of the file after {height} rows"))),
        None => Ok(OccupancyGrid::new(frame, data)?),
    }
}

/// The lines that are not blank, trimmed, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, text)| !text.is_empty())
}

fn expected(line: usize, expected: String) -> Problem {
    format!("line {line}: expected {expected}").into()
}
