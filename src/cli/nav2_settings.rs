//! What Nav2's parameters make of Clearway's, for the launch file. The plugins read them by the same code.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use crate::config::Value;
use crate::nav2::{Parameters, stack};

/// Reads each server's parameters as JSON text by name, and prints a list of Clearway's with a `value` or an `error`.
pub fn run(out: &mut impl Write) -> anyhow::Result<bool> {
    let mut servers: BTreeMap<String, BTreeMap<String, String>> =
        serde_json::from_reader(io::stdin().lock())?;
    let [planner, controller] = ["planner_server", "controller_server"]
        .map(|name| Parameters::new(name, servers.remove(name).unwrap_or_default()));
    let derived =
        [stack::of_planner(&planner, stack::main_planner(&planner)), stack::of_controllers(&controller)];
    let entries = derived.into_iter().flatten().map(|(name, value)| match value {
        Ok(Value::Bool(value)) => json!({ "name": name, "value": value }),
        Ok(Value::Integer(value)) => json!({ "name": name, "value": value }),
        Ok(Value::Number(value)) => json!({ "name": name, "value": value }),
        Ok(Value::Text(value)) => json!({ "name": name, "value": value }),
        Err(error) => json!({ "name": name, "error": error }),
    });
    writeln!(out, "{}", serde_json::Value::from_iter(entries))?;
    Ok(true)
}
