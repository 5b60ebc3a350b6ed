//! Changing a closures file with care for what people have written in it.
//!
//! A YAML writer drops comments, so the text is edited line by line, and the parser checks the outcome.

use std::collections::BTreeMap;

use super::Entry;
use crate::io::error::Problem;
use crate::map::Closures;

/// `text`, changed to hold `closures`. Every comment stays, and so does the wording of each unchanged closure.
pub fn revised(text: &str, closures: &Closures) -> Result<String, Problem> {
    let wanted = entries(closures);
    let is_right = |new: &String| Closures::from_yaml(new).is_ok_and(|read| entries(&read) == wanted);
    if let Some(new) = edited(text, closures).filter(is_right) {
        return Ok(new);
    }
    // The list is not laid out with a dash for each closure, so its comments move to the top.
    Ok(text.lines().map(|line| Line::of(line).comment_alone()).chain([closures.to_yaml()?]).collect())
}

fn entries(closures: &Closures) -> BTreeMap<&str, Entry> {
    closures.list().iter().map(|closure| (&*closure.name, Entry::of(closure))).collect()
}

fn edited(text: &str, closures: &Closures) -> Option<String> {
    let lines: Vec<_> = text.lines().map(Line::of).collect();
    let key = lines.iter().position(|line| line.code.starts_with("closures:"))?;
    let (head, rest) = lines.split_at(key + 1);
    let (list, tail) = rest.split_at(rest.iter().position(Line::is_top_level).unwrap_or(rest.len()));
    let indent = list.iter().find_map(Line::dash).unwrap_or(0);
    let begins_item = |line: &Line| line.dash() == Some(indent);
    let (preamble, items) = list.split_at(list.iter().position(begins_item).unwrap_or(list.len()));

    let outside_items = |line: &Line| match line.code.split_once(':') {
        Some(("version", _)) => line.with_code(&format!("version: {}", closures.version())),
        Some(("closures", _)) => line.with_code("closures:"),
        _ => line.whole(),
    };
    let mut new: String = head.iter().chain(preamble).map(outside_items).collect();
    let (before, mut unwritten) = (Closures::from_yaml(text).ok()?, entries(closures));
    for (old, lines) in before.list().iter().zip(items.chunk_by(|_, next| !begins_item(next))) {
        match unwritten.remove(&*old.name) {
            Some(entry) if entry == Entry::of(old) => new.extend(lines.iter().map(Line::whole)),
            changed => {
                new.extend(changed.and_then(|entry| item(entry, indent)));
                new.extend(lines.iter().map(Line::comment_alone));
            }
        }
    }
    let added = closures.list().iter().filter_map(|closure| unwritten.remove(&*closure.name));
    new.extend(added.filter_map(|entry| item(entry, indent)));
    new.extend(tail.iter().map(outside_items));
    Some(new)
}

fn item(entry: Entry, indent: usize) -> Option<String> {
    let yaml = serde_yaml::to_string(&[entry]).ok()?;
    Some(yaml.lines().map(|line| format!("{:indent$}{line}\n", "")).collect())
}

/// A line of YAML, cut where its comment begins.
struct Line<'a> {
    code: &'a str,
    /// With the spaces before it.
    comment: &'a str,
}

impl<'a> Line<'a> {
    fn of(line: &'a str) -> Self {
        let (code, comment) = line.split_at(line[..comment_start(line)].trim_end().len());
        Self { code, comment }
    }

    fn is_top_level(&self) -> bool {
        self.code.starts_with(|c: char| !c.is_whitespace() && c != '-')
    }

    /// The column of the dash that it begins with.
    fn dash(&self) -> Option<usize> {
        self.code.find(|c| c != ' ').filter(|&column| self.code[column..].starts_with('-'))
    }

    fn whole(&self) -> String {
        self.with_code(self.code)
    }

    fn with_code(&self, code: &str) -> String {
        format!("{code}{}\n", self.comment)
    }

    fn comment_alone(&self) -> String {
        if self.comment.contains('#') { self.with_code("") } else { String::new() }
    }
}

/// The index of the first `#` that follows a space outside quotes, or else the length of `line`.
fn comment_start(line: &str) -> usize {
    let (mut quote, mut characters) = (None, line.char_indices().peekable());
    while let Some((index, character)) = characters.next() {
        let before = &line[..index];
        let begins_value = || before.trim_end().chars().next_back().is_none_or(|last| ":-[{,".contains(last));
        match (quote, character) {
            (None, '#') if before.is_empty() || before.ends_with([' ', '\t']) => return index,
            (None, '"' | '\'') if begins_value() => quote = Some(character),
            (Some('"'), '\\') => drop(characters.next()),
            (Some('\''), '\'') if characters.next_if(|&(_, next)| next == '\'').is_some() => {}
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
    }
    line.len()
}
