//! ROS parameter files.

use std::collections::HashMap;
use std::path::Path;

use super::error::{FileError, Problem, in_file};
use super::node_settings::NodeSettings;
use super::text;
use super::yaml_tree::Tree;
use crate::config::{Config, Table, Value};

const MAX_MEGABYTES: u64 = 4;
const SECTION_KEY: &str = "ros__parameters";
/// ROS gives every node these, and `ros2 param dump` writes them.
const BUILT_IN: [&str; 3] = ["use_sim_time", "start_type_description_service", "qos_overrides"];

/// The problem of a parameter file that is for other nodes only.
#[derive(Debug, thiserror::Error)]
#[error("no section sets parameters for the node {node}; the file has {}", list(found))]
pub struct NoSection {
    node: String,
    /// The names of the sections that it has.
    pub found: Vec<String>,
}

fn list(sections: &[String]) -> String {
    if sections.is_empty() { "no sections".into() } else { sections.join(", ") }
}

impl Config {
    /// Applies the sections of a ROS parameter file that match `node`, such as `/robot1/clearway`.
    ///
    /// As in ROS, the last section to set a parameter wins. On an error nothing changes. Call
    /// [`validate`](Self::validate) once every source has been applied.
    pub fn apply_file(&mut self, path: &Path, node: &str) -> Result<(), FileError> {
        let mut settings = NodeSettings { config: self.clone(), ..NodeSettings::default() };
        settings.node.map_frame.clone_from(&self.map_frame);
        settings.apply_file(path, node)?;
        *self = Self { map_frame: settings.node.map_frame, ..settings.config };
        Ok(())
    }
}

impl NodeSettings {
    /// As [`Config::apply_file`]. It gives the names that the file has set.
    pub fn apply_file(&mut self, path: &Path, node: &str) -> Result<Vec<String>, FileError> {
        in_file(path, || self.apply_yaml(&text::read(path, MAX_MEGABYTES)?, node))
    }

    fn apply_yaml(&mut self, text: &str, node: &str) -> Result<Vec<String>, Problem> {
        let sections = sections(text)?;
        let (mut settings, mut given) = (self.clone(), Vec::new());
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
                given.push(name.clone());
                settings
                    .set(name, value)
                    .map_err(|error| format!("in section {}, {error}", section.nodes))?;
            }
        }
        if !addressed {
            let found = sections.into_iter().map(|section| section.nodes).collect();
            return Err(NoSection { node: node.to_owned(), found }.into());
        }
        *self = settings;
        Ok(given)
    }
}

/// What a parameter file sets ROS's own `use_sim_time` to for `node`, if anything.
pub fn use_sim_time(path: &Path, node: &str) -> Result<Option<Value>, FileError> {
    let mut sections = in_file(path, || sections(&text::read(path, MAX_MEGABYTES)?))?;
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

/// As in rcl, a section that is repeated is merged into its first occurrence.
fn sections(text: &str) -> Result<Vec<Section>, Problem> {
    let mut found = Vec::new();
    for document in Tree::documents(text)? {
        find_sections(&document, "", &mut found)?;
    }
    let (mut merged, mut indices) = (Vec::new(), HashMap::new());
    for Section { nodes, values } in found {
        let index = *indices.entry(nodes.clone()).or_insert(merged.len());
        match merged.get_mut(index) {
            None => merged.push(Section { nodes, values }),
            Some(first) => first.values.extend(values),
        }
    }
    Ok(merged)
}

fn find_sections(tree: &Tree, nodes: &str, sections: &mut Vec<Section>) -> Result<(), Problem> {
    let entries = match tree {
        Tree::Empty => return Ok(()),
        Tree::Mapping(entries) => entries,
        _ => {
            let what = if nodes.is_empty() { "the text" } else { nodes };
            let advice = format!("parameters go under a node's name and then {SECTION_KEY}");
            return Err(format!("{what} is outside any section; {advice}").into());
        }
    };
    for (key, child) in entries {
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

fn flatten(tree: &Tree, name: &str, values: &mut Vec<(String, Value)>) {
    match tree {
        Tree::Mapping(children) => {
            for (key, child) in children {
                flatten(child, format!("{name}.{key}").trim_start_matches('.'), values);
            }
        }
        // A group whose lines are all commented out.
        Tree::Empty if NodeSettings::parameter(name).is_err() => {}
        Tree::Scalar(value) => values.push((name.to_owned(), value.clone())),
        other => values.push((name.to_owned(), Value::Text(other.text()))),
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
    name.contains('.') && NodeSettings::parameters().iter().any(|known| near(known.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, node: &str) -> Result<Config, String> {
        let mut settings = NodeSettings::default();
        settings.apply_yaml(text, node).map_err(|problem| problem.to_string())?;
        Ok(settings.config)
    }

    fn radius(text: &str, node: &str) -> Result<f64, String> {
        Ok(read(text, node)?.robot.radius)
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
    fn what_rcl_accepts_is_read_as_rcl_reads_it() {
        let section = |body: &str| format!("/**:\n  ros__parameters: {{{body}}}\n");
        let (radius, speed) = (section("robot.radius: 0.5"), section("robot.max_speed: 2"));
        let mut expected = Config::default();
        (expected.robot.radius, expected.robot.max_speed) = (0.5, 2.0);
        for text in [
            format!("{radius}{speed}"),
            format!("---\n{radius}...\n---\n{speed}---\n"),
            format!("{radius}  ros__parameters: {{robot.max_speed: 2}}"),
            format!(
                "{radius}{speed}amcl: {{ros__parameters: {{a: 1, a: !b 2, serial: 123456789012345678901234}}}}"
            ),
            // The repeat joins the first `/**`, which the node's own section follows.
            format!(
                "{speed}clearway: {{ros__parameters: {{robot.radius: 0.5}}}}\n{}",
                section("robot.radius: 3")
            ),
            section("robot: {radius: 0.5}, robot: {max_speed: 2}"),
            section("robot.radius: 3, robot.max_speed: 2, robot.radius: 0.5"),
            section("robot.radius: .5, robot.max_speed: +2., path.smooth: Y, map.allow_unknown: n"),
            section("robot.radius: !!float 5E-1, robot.max_speed: 0x2, node.map_frame: !!str map"),
            format!(
                "a: {{ros__parameters: &a {{robot: {{radius: 0.5, max_speed: 9}}}}}}\n{}",
                section("robot.max_speed: 2, <<: *a")
            ),
        ] {
            assert_eq!(read(&text, "/clearway").unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("clearway: {ros__parameters: {radius: 1}}", "the nearest is robot.radius"),
            ("/**: {ros__parameters: {robot: {raduis: 1}}}", "the nearest is robot.radius"),
            ("/**: {ros__parameters: {robto: {radius: 1}}}", "the nearest is robot.radius"),
            ("clearway: {ros__parameters: {robot.radius: -1}}", "from 0 to 10 m"),
            ("clearway: {ros__parameters: {robot.radius: }}", "must be a number"),
            ("clearway:\n\tros__parameters: {}", "line 2 is indented with a tab"),
            ("clearway: {ros_parameters: {robot.radius: 1}}", "ros_parameters/robot.radius is outside"),
        ] {
            let message = radius(text, "/clearway").unwrap_err();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
