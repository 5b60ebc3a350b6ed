//! The parameters of one of Nav2's nodes.

use std::collections::BTreeMap;

use crate::config::Value;

/// One node's values as text, by dotted name. A list is its items with spaces between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameters {
    node: String,
    values: BTreeMap<String, String>,
}

impl Parameters {
    /// Those of the `node` that messages are to name.
    pub fn new(node: &str, values: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        Self {
            node: node.into(),
            values: values.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// Those whose names begin with `prefix`, without it.
    pub(super) fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.values.iter().filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, &**value)))
    }

    pub(super) fn text(&self, name: &str) -> Result<&str, String> {
        self.get(name).ok_or_else(|| format!("{} does not set {name}", self.node))
    }

    pub(super) fn names<'a>(
        &'a self,
        name: &str,
        default: &'a str,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        self.get(name).unwrap_or(default).split_whitespace()
    }

    pub(super) fn flag(&self, name: &str, default: bool) -> Result<bool, String> {
        let read = |text: &str| {
            Value::Text(text.into()).as_bool().ok_or_else(|| self.refusal(name, "true or false"))
        };
        self.get(name).map_or(Ok(default), read)
    }

    /// Without a `default`, it must be set.
    pub(super) fn number(&self, name: &str, default: Option<f64>) -> Result<f64, String> {
        if let (None, Some(default)) = (self.get(name), default) {
            return Ok(default);
        }
        let number = self.text(name)?.trim().parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.refusal(name, "a number"))
    }

    pub(super) fn positive(&self, name: &str, default: Option<f64>) -> Result<f64, String> {
        Some(self.number(name, default)?)
            .filter(|&number| number > 0.0)
            .ok_or_else(|| self.refusal(name, "above 0"))
    }

    pub(super) fn refusal(&self, name: &str, wanted: &str) -> String {
        format!("{name} of {} must be {wanted}, not {:?}", self.node, self.get(name).unwrap_or_default())
    }
}
