//! The table that `--queries` reads, as scripts and spreadsheets save it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use csv::StringRecord;

use super::columns::{Column, Field, Quantity, Side, resembles_a_heading, resembles_a_via_point};
use super::target::{self, Target};
use crate::geometry::Point;
use crate::io::text::{AngleProblem, angle, number};
use crate::model::{Pose, Request};
use crate::route::roads::Places;

const MAX_MEGABYTES: u64 = 100;
/// All are held in memory, at about 250 bytes each.
const MOST_ROWS: usize = 1_000_000;
/// The lines that may hold the header, since a title can stand above it.
const HEADER_LINES: usize = 100;

/// Every row, so that a bad one is found before anything is planned.
pub fn load(path: &Path, places: &Places) -> Result<Vec<Request>> {
    parse(&crate::io::text::read(path, MAX_MEGABYTES)?, places, MOST_ROWS)
}

fn parse(text: &str, places: &Places, most_rows: usize) -> Result<Vec<Request>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut table, rows) = [b',', b';', b'\t', b'|']
        .into_iter()
        .find_map(|delimiter| {
            let mut rows = rows(&text, delimiter);
            let table =
                rows.by_ref().take(HEADER_LINES).find_map(|row| Table::headed(&row.ok()?, delimiter))?;
            Some((table, rows))
        })
        .context("no header row names the columns sx, sy, gx and gy (in m, cm or mm), or start and goal")?;
    table.check_header()?;
    let mut requests = Vec::new();
    for row in rows {
        let row = row?;
        if row.iter().all(str::is_empty) || table.is_comment(&row) {
            continue;
        }
        ensure!(requests.len() < most_rows, "the table is over the limit of {most_rows} rows; split it");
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
    /// What each name means, if anything.
    columns: Vec<Option<Column>>,
    delimiter: u8,
    /// The first decimal mark seen. The other one could then be a thousands separator.
    decimal_mark: Option<char>,
}

impl Table {
    fn headed(row: &StringRecord, delimiter: u8) -> Option<Self> {
        let names: Vec<_> = row.iter().map(str::to_owned).collect();
        let columns = names.iter().map(|name| Column::named(name)).collect();
        let table = Self { names, columns, delimiter, decimal_mark: None };
        let is_complete = |side| {
            let has = |quantity| table.find(Field { side, quantity }).is_some();
            (has(Quantity::X) && has(Quantity::Y)) || has(Quantity::Place)
        };
        (is_complete(Side::Start) && is_complete(Side::Goal)).then_some(table)
    }

    /// The first column that holds `field`, and its index.
    fn find(&self, field: Field) -> Option<(usize, Column)> {
        let known = self.columns.iter().enumerate().filter_map(|(index, column)| Some((index, (*column)?)));
        known.into_iter().find(|(_, column)| column.field == field)
    }

    /// Other columns are ignored, unless they seem to be part of the request.
    fn check_header(&self) -> Result<()> {
        let has_yaw = |side| self.find(Field { side, quantity: Quantity::Yaw }).is_some();
        let has_headings = has_yaw(Side::Start) && has_yaw(Side::Goal);
        for (index, (name, column)) in self.names.iter().zip(&self.columns).enumerate() {
            if let Some(Column { field, .. }) = *column {
                let first = self.find(field).map_or(index, |(first, _)| first);
                ensure!(
                    first == index,
                    "two columns are named {field}: {:?} and {name:?}",
                    self.names[first]
                );
                continue;
            }
            ensure!(
                has_headings || !resembles_a_heading(name),
                "column {name:?} seems to be a heading; call it syaw or gyaw, with (deg) after it for degrees, \
                 or remove it"
            );
            ensure!(
                !resembles_a_via_point(name),
                "column {name:?} seems to be a via point, which only --via can give"
            );
        }
        Ok(())
    }

    /// Neither a spreadsheet's `#N/A` nor a full row labelled `# 1` is one.
    fn is_comment(&self, row: &StringRecord) -> bool {
        let may_be_label = self.columns[0].is_none() && row.len() >= self.names.len().min(4);
        (&row[0] == "#" || row[0].starts_with("# ")) && !may_be_label
    }

    fn request(&mut self, row: &StringRecord, places: &Places) -> Result<Request> {
        let (found, expected) = (row.len(), self.names.len());
        let fits = row.iter().skip(expected).all(str::is_empty);
        ensure!(fits, "{found} values stand under {expected} columns; is a comma used as a decimal mark?");
        target::request(&self.target(row, Side::Start)?, &[], &self.target(row, Side::Goal)?, places)
    }

    /// Beside coordinates, a name is only a label.
    fn target(&mut self, row: &StringRecord, side: Side) -> Result<Target> {
        let [x, y, yaw, place] = [Quantity::X, Quantity::Y, Quantity::Yaw, Quantity::Place]
            .map(|quantity| Field { side, quantity });
        if let (None, None, Some(name)) = (self.text(row, x), self.text(row, y), self.text(row, place)) {
            ensure!(
                self.text(row, yaw).is_none(),
                "{yaw} stands beside the place {name:?}, which has its own heading"
            );
            return Ok(Target::Named(name.to_owned()));
        }
        ensure!(self.find(x).is_some(), "{place} is missing");
        let mut required = |field| self.value(row, field)?.with_context(|| format!("{field} is missing"));
        let position = Point::new(required(x)?, required(y)?);
        Ok(Target::Pose(Pose { position, yaw: self.value(row, yaw)? }))
    }

    fn text<'a>(&self, row: &'a StringRecord, field: Field) -> Option<&'a str> {
        row.get(self.find(field)?.0).filter(|text| !text.is_empty())
    }

    /// In metres or radians.
    fn value(&mut self, row: &StringRecord, field: Field) -> Result<Option<f64>> {
        let Some((text, (_, column))) = self.text(row, field).zip(self.find(field)) else { return Ok(None) };
        let (plain, unit) = (text.replace(',', "."), column.per_si_unit);
        let value = match field.quantity {
            Quantity::Yaw => angle(&plain, unit),
            _ => number(&plain).map(|length| length / unit.unwrap_or(1.0)).ok_or(AngleProblem::NotANumber),
        };
        let value = value.map_err(|problem| anyhow!("{field} is {text:?}, which is {problem}"))?;
        if let Some(mark) = text.chars().find(|c| matches!(c, '.' | ',')) {
            // Semicolons imply decimal commas; elsewhere 1,234 may as well be a thousand.
            let is_group = |end: &str| end.bytes().take_while(u8::is_ascii_digit).count() == 3;
            let grouped =
                self.delimiter != b';' && text.split_once(',').is_some_and(|(_, end)| is_group(end));
            let doubtful = self.decimal_mark.map_or(grouped, |first| first != mark);
            ensure!(
                !doubtful,
                "{field} is {text:?}, where {mark:?} may group thousands; write it as in 1234.5"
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
        super::parse(text, &Places::default(), 2)
    }

    #[test]
    fn rows_are_limited() {
        let table = |rows| format!("sx,sy,gx,gy\n# a comment\n\n{}", "1,2,3,4\n".repeat(rows));
        assert!(parse(&table(2)).is_ok());
        assert!(parse(&table(3)).unwrap_err().to_string().contains("limit of 2 rows"));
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
    fn columns_are_understood_with_their_units() {
        for text in [
            "sx,sy,gx,gy,gyaw (rad)\n1.5,2,3,4,1.5707963268",
            "sx,sy,gx,gy,gyaw\n1.5,2,3,4,90deg",
            "sx,sy,gx,gy,gyaw,gym\n1.5,2,3,4,90 Degrees,x",
            "sx;sy;gx;gy;gyaw [°]\n1,5;2;3;4;90",
            "sx\tsy\tgx\tgy\tgyaw\n1.5\t2\t3\t4\t90.0°",
            "start_x,start_y,goal_x,goal_y,goal_theta_deg\n1.5,2,3,4,90",
            "Start X (mm),Start Y (cm),x_goal [m],GoalY,Goal heading in degrees\n1500,200,3,4,90",
        ] {
            let Request { start, goal, .. } = parse(text).unwrap().remove(0);
            assert_eq!((start, goal.position), (Pose::at(1.5, 2.0), Point::new(3.0, 4.0)), "{text}");
            assert!((goal.yaw.unwrap().to_degrees() - 90.0).abs() < 1e-6, "{text}");
        }
    }

    #[test]
    fn doubtful_tables_are_refused_with_the_cause() {
        for (text, expected) in [
            ("1,2,3,4", "no header row"),
            ("sx (ft),sy,gx,gy\n1,2,3,4", "in m, cm or mm"),
            ("sx,sy,gx,gy,gyaw\n1,2,3,4,90", "line 2: gyaw is \"90\", which is more than a full turn"),
            ("sx,sy,gx,gy,gyaw\n1,2,3,4,90gon", "not a finite number"),
            ("sx,sy,gx,gy,gyaw (grad)\n1,2,3,4,1", "\"gyaw (grad)\" seems to be a heading"),
            ("sx,sy,gx,gy,Heading\n1,2,3,4,1", "\"Heading\" seems to be a heading"),
            ("sx,sy,gx,gy,gywa\n1,2,3,4,1", "\"gywa\" seems to be a heading"),
            ("sx,sy,via_x,via_y,gx,gy\n1,2,3,4,5,6", "\"via_x\" seems to be a via point"),
            ("sx,sy,goal,gyaw\n1,2,dock,1", "gyaw stands beside the place"),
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
