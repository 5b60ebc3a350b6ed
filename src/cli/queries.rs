//! The table that `--queries` reads, as scripts and spreadsheets save it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use super::target::{self, Target};
use crate::roadmap::Places;
use crate::text::number;
use crate::{Point, Pose, Request};

const MAX_MEGABYTES: u64 = 100;
/// The lines that may hold the header, since a title can stand above it.
const HEADER_LINES: usize = 100;
/// The columns for the start and for the goal: x, y and yaw, or else a place's name.
const ENDS: [[&str; 4]; 2] = [["sx", "sy", "syaw", "start"], ["gx", "gy", "gyaw", "goal"]];

/// Every row, so that a bad one is found before anything is planned.
pub fn load(path: &Path, places: &Places) -> Result<Vec<Request>> {
    parse(&crate::text::read(path, MAX_MEGABYTES)?, places)
}

fn parse(text: &str, places: &Places) -> Result<Vec<Request>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut table, rows) = [b',', b';', b'\t', b'|']
        .into_iter()
        .find_map(|delimiter| {
            let mut rows = rows(&text, delimiter);
            let table =
                rows.by_ref().take(HEADER_LINES).find_map(|row| Table::headed(&row.ok()?, delimiter))?;
            Some((table, rows))
        })
        .context("no header row names the columns sx, sy, gx and gy, or start and goal")?;
    for name in ENDS.as_flattened() {
        ensure!(
            table.names.iter().filter(|column| column == name).count() < 2,
            "two columns are named {name}"
        );
    }
    let mut requests = Vec::new();
    for row in rows {
        let row = row?;
        if row.iter().all(str::is_empty) || table.is_comment(&row) {
            continue;
        }
        requests.push(table.request(&row, places).with_context(|| format!("line {}", line_of(&row, &text)))?);
    }
    Ok(requests)
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.from_reader(text.as_bytes()).into_records()
}

/// The reader places a row where the blank lines before it begin.
fn line_of(row: &StringRecord, text: &str) -> usize {
    let (line, byte) = row.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
    line + text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count()
}

struct Table {
    names: Vec<String>,
    delimiter: u8,
    /// The first decimal mark seen. The other one could then be a thousands separator.
    decimal_mark: Option<char>,
}

impl Table {
    fn headed(row: &StringRecord, delimiter: u8) -> Option<Self> {
        // NumPy writes its header as a comment.
        let names: Vec<_> =
            row.iter().map(|name| name.trim_matches(['#', ' ', '"']).to_lowercase()).collect();
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        let complete = ENDS.iter().all(|[x, y, _, place]| (has(x) && has(y)) || has(place));
        complete.then_some(Self { names, delimiter, decimal_mark: None })
    }

    /// Neither a spreadsheet's `#N/A` nor a full row labelled `# 1` is one.
    fn is_comment(&self, row: &StringRecord) -> bool {
        let may_be_label =
            !ENDS.as_flattened().contains(&self.names[0].as_str()) && row.len() >= self.names.len().min(4);
        (&row[0] == "#" || row[0].starts_with("# ")) && !may_be_label
    }

    fn request(&mut self, row: &StringRecord, places: &Places) -> Result<Request> {
        let (found, expected) = (row.len(), self.names.len());
        let fits = row.iter().skip(expected).all(str::is_empty);
        ensure!(fits, "{found} values stand under {expected} columns; is a comma used as a decimal mark?");
        target::request(&self.target(row, ENDS[0])?, &[], &self.target(row, ENDS[1])?, places)
    }

    /// Beside coordinates, a name is only a label.
    fn target(&mut self, row: &StringRecord, [x, y, yaw, place]: [&str; 4]) -> Result<Target> {
        if let (None, None, Some(name)) = (self.text(row, x), self.text(row, y), self.text(row, place)) {
            return Ok(Target::Named(name.to_owned()));
        }
        ensure!(self.names.iter().any(|name| name == x), "{place} is missing");
        let mut required = |name| self.value(row, name)?.with_context(|| format!("{name} is missing"));
        let position = Point::new(required(x)?, required(y)?);
        Ok(Target::Pose(Pose { position, yaw: self.value(row, yaw)? }))
    }

    fn text<'a>(&self, row: &'a StringRecord, name: &str) -> Option<&'a str> {
        row.get(self.names.iter().position(|column| column == name)?).filter(|text| !text.is_empty())
    }

    fn value(&mut self, row: &StringRecord, name: &str) -> Result<Option<f64>> {
        let Some(text) = self.text(row, name) else { return Ok(None) };
        let Some(value) = number(&text.replace(',', ".")) else {
            bail!("{name} is {text:?}, which is not a finite number");
        };
        if let Some(mark) = text.chars().find(|c| matches!(c, '.' | ',')) {
            // Semicolons imply decimal commas; elsewhere 1,234 may as well be a thousand.
            let grouped =
                self.delimiter != b';' && text.split_once(',').is_some_and(|(_, end)| end.len() == 3);
            let doubtful = self.decimal_mark.map_or(grouped, |first| first != mark);
            ensure!(
                !doubtful,
                "{name} is {text:?}, where {mark:?} may group thousands; write it as in 1234.5"
            );
            self.decimal_mark = Some(mark);
        }
        Ok(Some(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Vec<Request>> {
        super::parse(text, &Places::default())
    }

    #[test]
    fn tables_read_the_same_however_they_were_saved() {
        for text in [
            "sx,sy,gx,gy\n1.5,-2,3,4",
            "# sx,sy,gx,gy\n# to the dock\n1.5e0,-2,3,4\n",
            "Monday's runs\r\n\r\nSX; Sy ;GX;GY\r\n;;;\r\n1,5;−2;3;4;\r\n",
            "name\tgy\tgx\tsy\tsx\r# 1\t4\t3\t-2\t\"1.5\"\r",
        ] {
            let ends: Vec<_> =
                parse(text).unwrap().iter().map(|request| (request.start, request.goal)).collect();
            assert_eq!(ends, [(Pose::at(1.5, -2.0), Pose::at(3.0, 4.0))], "{text}");
        }
    }

    #[test]
    fn headings_are_optional() {
        let requests = parse("sx,sy,syaw,gx,gy,gyaw\n1,2,,3,4,0.5").unwrap();
        assert_eq!((requests[0].start.yaw, requests[0].goal.yaw), (None, Some(0.5)));
    }

    #[test]
    fn doubtful_tables_are_refused_with_the_cause() {
        for (text, expected) in [
            ("1,2,3,4", "no header row"),
            ("sx,sy,gx,gy,sx\n1,2,3,4,5", "two columns are named sx"),
            ("sx,sy,gx,gy\r\n\r\n1,2,nan,4", "line 3: gx is \"nan\""),
            ("sx,sy,gx,gy\n#N/A,2,3,4", "line 2: sx is \"#N/A\""),
            ("sx,sy,gx,gy\n1,2,3", "line 2: gy is missing"),
            ("sx,sy,gx,gy\n1,5,2,3,4", "decimal mark"),
            ("sx,sy,gx,gy\n\"1,234\",2,3,4", "thousands"),
            ("sx;sy;gx;gy\n1,5;1.234;3;4", "thousands"),
        ] {
            let message = format!("{:#}", parse(text).unwrap_err());
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
