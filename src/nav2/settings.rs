//! A plugin's parameters: what the user gives, over what Nav2's own suggest, under what they decide.

use std::collections::BTreeMap;

use super::parameters::Parameters;
use super::stack::STOCK_NAMES;
use crate::config::{Parameter, Table, Value};
use crate::io::NodeSettings;

/// A costmap or its server decides these.
const DECIDED: [&str; 5] =
    ["robot.radius", "robot.footprint", "map.file", "map.occupied_threshold", "follow.rate"];

/// A line for the log.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Note {
    Inform(String),
    Warn(String),
}

/// Which plugin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Role {
    Planner,
    Controller,
}

impl Role {
    /// The parameters that it declares, in the order of the manual.
    pub fn parameters(self) -> Vec<&'static Parameter> {
        let prefixes = match self {
            Self::Planner => {
                "robot. map. search. start. goal. roadmap. path. replan.max_deviation replan.min_gain node.wait \
                 node.tf_max_age node.reaction_time nav2.controller_max_speed nav2.least_speed_limit \
                 nav2.approach_scaling_distance nav2.costmap_timeout snapshots."
            }
            Self::Controller => {
                "robot. goal.approach scan.min_ scan.max_height scan.dropout replan.patience path.narrow \
                 path.max_free_width path.keep_side follow.algorithm follow.reaction_time follow.stop_margin follow.rear_guarded \
                 follow.goal follow.patience follow.input_timeout"
            }
        };
        let is_own =
            |name: &str| !DECIDED.contains(&name) && prefixes.split(' ').any(|it| name.starts_with(it));
        NodeSettings::parameters().into_iter().filter(|parameter| is_own(parameter.name)).collect()
    }
}

/// Values by name. A later tier outranks an earlier.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tiers {
    /// By what is left in the section of the stock plugin that this one replaces.
    pub left_over: BTreeMap<&'static str, Value>,
    /// By another of Nav2's servers.
    pub suggested: BTreeMap<&'static str, Value>,
    pub given: BTreeMap<&'static str, Value>,
    /// By the costmap or the controller.
    pub decided: BTreeMap<&'static str, Value>,
}

impl Tiers {
    /// What the user has written in the section called `name`, and a warning for each name that has no effect.
    pub fn read(server: &Parameters, name: &str, role: Role) -> (Self, Vec<Note>) {
        let (mut tiers, mut notes, mut stock) = (Self::default(), Vec::new(), Vec::new());
        let (prefix, own) = (format!("{name}."), role.parameters());
        let is_read = |key: &str| key == "plugin" || role == Role::Planner && STOCK_NAMES.contains(&key);
        for (key, value) in server.under(&prefix).filter(|(key, _)| !is_read(key)) {
            let complaint = match NodeSettings::parameter(key) {
                Ok(Parameter { name, .. }) if DECIDED.contains(name) => {
                    "Nav2's own settings decide it".into()
                }
                Ok(Parameter { name, .. }) if own.iter().any(|it| it.name == *name) => {
                    tiers.given.insert(name, Value::Text(value.into()));
                    continue;
                }
                Ok(_) => "this plugin does not use it".into(),
                Err(unknown) if is_like_one_of(key, &own) => unknown.to_string(),
                Err(_) => {
                    stock.push(key);
                    continue;
                }
            };
            notes.push(Note::Warn(format!("{name}.{key} is ignored: {complaint}")));
        }
        if !stock.is_empty() {
            notes.push(Note::Warn(format!(
                "{name} has no such parameters, and ignores them: {}",
                stock.join(", ")
            )));
        }
        (tiers, notes)
    }

    /// The same, with `changes` given.
    pub fn with(&self, changes: &Parameters, role: Role) -> Result<Self, String> {
        let mut tiers = self.clone();
        for (name, value) in changes.under("") {
            let name = NodeSettings::parameter(name).map_err(|unknown| unknown.to_string())?.name;
            if !role.parameters().iter().any(|it| it.name == name) {
                return Err(format!("{name} is no parameter of this plugin"));
            }
            tiers.given.insert(name, Value::Text(value.into()));
        }
        Ok(tiers)
    }

    /// The values in force, unless one is refused.
    pub fn settings(&self) -> Result<NodeSettings, String> {
        let mut settings = NodeSettings::default();
        for (name, value) in
            [&self.left_over, &self.suggested, &self.given, &self.decided].into_iter().flatten()
        {
            settings.set(name, value).map_err(|refusal| refusal.to_string())?;
        }
        settings.checked().map_err(|refusal| refusal.to_string())
    }
}

/// Whether `key` is more likely a slip for one of `own` than a name of the plugin that was there before.
fn is_like_one_of(key: &str, own: &[&Parameter]) -> bool {
    own.iter().filter_map(|it| Some((it.name, it.name.split_once('.')?))).any(|(name, (group, last))| {
        key.strip_prefix(group).is_some_and(|rest| rest.starts_with('.'))
            || key == last
            || strsim::levenshtein(key, name) <= 2
    })
}
