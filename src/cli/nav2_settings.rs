//! What Nav2's parameters make of Clearway's, for the launch file. The plugins read them by the same code.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use crate::config::{Config, Value};
use crate::nav2::{Parameters, stack};

/// Reads each server's parameters as JSON text by name, and prints a list of Clearway's with a `value` or an `error`.
/// An error without a `name` is one that no parameter of the node can outrank.
pub fn run(out: &mut impl Write) -> anyhow::Result<bool> {
    let mut servers: BTreeMap<String, BTreeMap<String, String>> =
        serde_json::from_reader(io::stdin().lock())?;
    let [planner, controller] = ["planner_server", "controller_server"]
        .map(|name| Parameters::new(name, servers.remove(name).unwrap_or_default()));
    let derived =
        [stack::of_planner(&planner, stack::main_planner(&planner)), stack::of_controllers(&controller)]
            .concat();
    let config = node_config(&derived, servers.remove("clearway").unwrap_or_default());
    let steering = stack::own_steering(&controller);
    let conflicts =
        steering.iter().filter_map(|it| it.check(&config).err()).map(|error| json!({ "error": error }));
    let entries = derived.into_iter().map(|(name, value)| match value {
        Ok(Value::Bool(value)) => json!({ "name": name, "value": value }),
        Ok(Value::Integer(value)) => json!({ "name": name, "value": value }),
        Ok(Value::Number(value)) => json!({ "name": name, "value": value }),
        Ok(Value::Text(value)) => json!({ "name": name, "value": value }),
        Err(error) => json!({ "name": name, "error": error }),
    });
    writeln!(out, "{}", serde_json::Value::from_iter(entries.chain(conflicts)))?;
    Ok(true)
}

/// What the node will plan with, given its `own` section. It refuses a bad value itself.
fn node_config(derived: &stack::Derived, own: BTreeMap<String, String>) -> Config {
    let mut config = Config::default();
    for (name, value) in derived {
        value.iter().for_each(|value| drop(config.set(name, value)));
    }
    own.into_iter().for_each(|(name, text)| drop(config.set(&name, &Value::Text(text))));
    config
}
