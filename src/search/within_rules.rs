//! Legs that keep the site's rules.

use super::endpoints::Stop;
use super::frontier::{Options, Search};
use super::leg::{anchor, follow};
use super::terrain::Terrain;
use crate::geometry::{GridPoint, Polyline, without_repeats};
use crate::map::{Cell, OVERSHOOT, Rules};
use crate::model::{Budget, Failure};

/// A line that is this many times as long as its corridor has been misled by that.
const MISLED: f64 = 1.25;

impl Search {
    /// `line`, which joins two stops, unless it breaks one of `rules`. Then it is one that keeps them all.
    pub fn respecting(
        &mut self,
        rules: Rules,
        [from, to]: [Stop; 2],
        line: Vec<GridPoint>,
        budget: &Budget,
    ) -> Result<Vec<GridPoint>, Failure> {
        let is_overshoot = || rules.map.metres(Polyline::new(line.clone()).length()) <= OVERSHOOT;
        if rules.tolerates(&line) || is_overshoot() {
            return Ok(line);
        }
        match self.within_rules(rules, [from, to], budget)? {
            Some(other) => Ok(other),
            None => rules.check(&line).map(|()| line),
        }
    }

    /// Along a corridor that keeps `rules` if that works out, and otherwise by A* over the whole way.
    pub fn within_rules(
        &mut self,
        rules: Rules,
        [from, to]: [Stop; 2],
        budget: &Budget,
    ) -> Result<Option<Vec<GridPoint>>, Failure> {
        let options = Options { weight: 1.0, budget };
        if let [_, inner @ .., _] = &self.corridor(rules.map, from.cell, to.cell, Some(rules), options)?[..] {
            let cells = [from.cell].into_iter().chain(inner.iter().copied()).chain([to.cell]);
            let longest = MISLED * Polyline::new(cells.map(Cell::centre).collect()).length();
            let line = self.thread_within(rules, [from, to], inner, options)?.map(Polyline::new);
            if let Some(line) = line.filter(|line| line.length() <= longest) {
                return Ok(Some(line.points));
            }
        }
        self.thread_within(rules, [from, to], &[], options)
    }

    fn thread_within(
        &mut self,
        rules: Rules,
        [from, to]: [Stop; 2],
        guide: &[Cell],
        options: Options,
    ) -> Result<Option<Vec<GridPoint>>, Failure> {
        let (map, terrain) = (rules.map, Terrain { rules: Some(rules), ..rules.map.into() });
        let (mut line, mut reached) = (vec![from.point, anchor(map, from.cell)], from.cell);
        for &next in guide.iter().chain([&to.cell]) {
            let (here, there) = (line[line.len() - 1], anchor(map, next));
            if map.is_clear(here, there) && rules.allows(here, there) {
                line.push(there);
            } else if let Some(route) = self.astar(terrain, reached, next, options)? {
                follow(map, Some(route), &mut line);
            } else {
                return Ok(None);
            }
            reached = next;
        }
        line.push(to.point);
        Ok(Some(without_repeats(line)))
    }
}
