//! ROS parameter files.

use std::path::{Path, PathBuf};

use serde_yaml::Value as Yaml;

use super::{Config, ConfigError, PARAMETERS, Parameter, Value};

const MAX_MEGABYTES: u64 = 4;
const SECTION_KEY: &str = "ros__parameters";
/// ROS gives every node these, and `ros2 param dump` writes them.
const BUILT_IN: [&str; 3] = ["use_sim_time", "start_type_description_service", "qos_overrides"];

/// Why a parameter file was refused.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct ConfigFileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: ConfigFileProblem,
}

/// What can be wrong with a parameter file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ConfigFileProblem {
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error(transparent)]
    Yaml(#[from] serde_yaml::Error),
    #[error("{0} is outside any section; parameters go under a node's name and then {SECTION_KEY}")]
    OutsideSection(String),
    #[error("no section sets parameters for the node {node}; the file has {}", list(found))]
    NoSection { node: String, found: Vec<String> },
    #[error("in section {section}, {error}")]
    Parameter { section: String, error: ConfigError },
}

fn list(sections: &[String]) -> String {
    if sections.is_empty() { "no sections".into() } else { sections.join(", ") }
}

impl Config {
    /// Applies the sections of a ROS parameter file that match `node`, such as `/robot1/clearway`.
    ///
    /// As in ROS, the last section to set a parameter wins. On an error nothing changes. Call
    /// [`validate`](Self::validate) once every source has been applied.
    pub fn apply_file(&mut self, path: &Path, node: &str) -> Result<(), ConfigFileError> {
        crate::text::read(path, MAX_MEGABYTES)
            .map_err(ConfigFileProblem::from)
            .and_then(|text| self.with_yaml(&text, node))
            .map(|config| *self = config)
            .map_err(|problem| ConfigFileError { path: path.to_owned(), problem })
    }

    fn with_yaml(&self, text: &str, node: &str) -> Result<Self, ConfigFileProblem> {
        let mut sections = Vec::new();
        find_sections(&serde_yaml::from_str(text)?, "", &mut sections)?;
        let mut config = self.clone();
        let mut addressed = false;
        for section in sections.iter().filter(|section| matches(&parts(&section.nodes), &parts(node))) {
            // Other nodes read a section such as `/**` too, so it may hold their parameters, or only theirs.
            let shared = section.nodes.ends_with('*');
            addressed |= !shared;
            for (name, value) in &section.values {
                if BUILT_IN.contains(&group(name)) || (shared && !resembles_ours(name)) {
                    continue;
                }
                addressed = true;
                config.set(name, value).map_err(|error| ConfigFileProblem::Parameter {
                    section: section.nodes.clone(),
                    error,
                })?;
            }
        }
        if !addressed {
            let found = sections.into_iter().map(|section| section.nodes).collect();
            return Err(ConfigFileProblem::NoSection { node: node.to_owned(), found });
        }
        Ok(config)
    }
}

/// What a parameter file sets ROS's own `use_sim_time` to for `node`, if anything.
pub fn use_sim_time(path: &Path, node: &str) -> Result<Option<Value>, ConfigFileError> {
    let mut sections = Vec::new();
    crate::text::read(path, MAX_MEGABYTES)
        .map_err(ConfigFileProblem::from)
        .and_then(|text| find_sections(&serde_yaml::from_str(&text)?, "", &mut sections))
        .map_err(|problem| ConfigFileError { path: path.to_owned(), problem })?;
    sections.retain(|section| matches(&parts(&section.nodes), &parts(node)));
    let mut values = sections.into_iter().flat_map(|section| section.values);
    Ok(values.rfind(|(name, _)| name == "use_sim_time").map(|(_, value)| value))
}

/// What stands under one `ros__parameters` key.
struct Section {
    /// A fully qualified node name, which may hold wildcards.
    nodes: String,
    values: Vec<(String, Value)>,
}

fn find_sections(yaml: &Yaml, nodes: &str, sections: &mut Vec<Section>) -> Result<(), ConfigFileProblem> {
    let outside =
        || ConfigFileProblem::OutsideSection(if nodes.is_empty() { "the text" } else { nodes }.into());
    if yaml.is_null() {
        return Ok(());
    }
    for (key, child) in yaml.as_mapping().ok_or_else(outside)? {
        let key = as_text(key);
        if key == SECTION_KEY && !nodes.is_empty() {
            let mut values = Vec::new();
            flatten(child, "", &mut values);
            sections.push(Section { nodes: nodes.to_owned(), values });
        } else {
            find_sections(child, &format!("{nodes}/{}", key.trim_matches('/')), sections)?;
        }
    }
    Ok(())
}

fn flatten(yaml: &Yaml, name: &str, values: &mut Vec<(String, Value)>) {
    let value = match yaml {
        Yaml::Mapping(children) => {
            for (key, child) in children {
                flatten(child, format!("{name}.{}", as_text(key)).trim_start_matches('.'), values);
            }
            return;
        }
        // A group whose lines are all commented out.
        Yaml::Null if Parameter::named(name).is_err() => return,
        Yaml::Bool(flag) => Value::Bool(*flag),
        other => (other.as_i64().map(Value::Integer))
            .or(other.as_f64().map(Value::Number))
            .unwrap_or_else(|| Value::Text(as_text(other))),
    };
    values.push((name.to_owned(), value));
}

/// A string as it is, and anything else on one line, as `--set` would take it.
fn as_text(yaml: &Yaml) -> String {
    match yaml {
        Yaml::Null => String::new(),
        Yaml::String(text) => text.clone(),
        other => serde_json::to_string(other).unwrap_or_default(),
    }
}

fn parts(name: &str) -> Vec<&str> {
    name.split('/').filter(|part| !part.is_empty()).collect()
}

/// `*` stands for one part of a node's name, and `**` for any number.
fn matches(pattern: &[&str], node: &[&str]) -> bool {
    // Whether the pattern so far matches the node's first 0, 1, 2… parts.
    let mut reached: Vec<bool> = (0..=node.len()).map(|count| count == 0).collect();
    for &part in pattern {
        reached = (0..=node.len())
            .map(|count| match part {
                "**" => reached[..=count].contains(&true),
                _ => count > 0 && reached[count - 1] && (part == "*" || part == node[count - 1]),
            })
            .collect();
    }
    reached[node.len()]
}

fn group(name: &str) -> &str {
    name.split_once('.').map_or(name, |(group, _)| group)
}

/// Whether `name` is in one of our groups, or a slip of the finger from one of our parameters.
fn resembles_ours(name: &str) -> bool {
    let name = name.to_lowercase();
    let near = |known: &str| group(known) == group(&name) || strsim::osa_distance(known, &name) <= 2;
    name.contains('.') && PARAMETERS.iter().any(|known| near(known.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn radius(text: &str, node: &str) -> Result<f64, String> {
        let config = Config::default().with_yaml(text, node).map_err(|problem| problem.to_string())?;
        Ok(config.robot.radius)
    }

    const FLEET: &str = "
        /**: {ros__parameters: {use_sim_time: true, robot_base_frame: base}}
        clearway: {ros__parameters: {robot: {radius: 1}}}
        /robot1/clearway: {ros__parameters: {robot.radius: 2}}
        robot2:
          clearway: {ros__parameters: {robot: {radius: 3e0}, goal: }}
          amcl: {ros__parameters: {robot.radius: [nonsense]}}";

    #[test]
    fn each_robot_gets_its_own_section() {
        assert_eq!(radius(FLEET, "/clearway"), Ok(1.0));
        assert_eq!(radius(FLEET, "/robot1/clearway"), Ok(2.0));
        assert_eq!(radius(FLEET, "/robot2/clearway"), Ok(3.0));
    }

    #[test]
    fn a_robot_without_a_section_is_told_which_there_are() {
        let message = radius(FLEET, "/robot3/clearway").unwrap_err();
        assert!(message.contains("/**, /clearway, /robot1/clearway, /robot2/clearway"), "{message}");
        assert!(radius("", "/clearway").unwrap_err().contains("no sections"));
    }

    #[test]
    fn wildcards_match_as_in_ros() {
        for (pattern, node, expected) in [
            ("/**", "/a/b/clearway", true),
            ("/*", "/clearway", true),
            ("/*", "/a/clearway", false),
            ("/**/clearway", "/clearway", true),
            ("/*/clearway", "/clearway", false),
            ("/*/clearway", "/a/clearway", true),
            ("/a/**", "/b/clearway", false),
            ("/a/**/c/*", "/a/b/b/c/clearway", true),
        ] {
            assert_eq!(matches(&parts(pattern), &parts(node)), expected, "{pattern} and {node}");
        }
    }

    #[test]
    fn the_last_section_wins() {
        let all = "/**: {ros__parameters: {robot.radius: 1}}";
        let own = "clearway: {ros__parameters: {robot.radius: 2}}";
        assert_eq!(radius(&format!("{all}\n{own}"), "/clearway"), Ok(2.0));
        assert_eq!(radius(&format!("{own}\n{all}"), "/clearway"), Ok(1.0));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("clearway: {ros__parameters: {radius: 1}}", "the nearest is robot.radius"),
            ("/**: {ros__parameters: {robot: {raduis: 1}}}", "the nearest is robot.radius"),
            ("/**: {ros__parameters: {robto: {radius: 1}}}", "the nearest is robot.radius"),
            ("clearway: {ros__parameters: {robot.radius: -1}}", "from 0 to 10 m"),
            ("clearway: {ros__parameters: {robot.radius: }}", "must be a number"),
            ("clearway: {ros_parameters: {robot.radius: 1}}", "ros_parameters/robot.radius is outside"),
        ] {
            let message = radius(text, "/clearway").unwrap_err();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
