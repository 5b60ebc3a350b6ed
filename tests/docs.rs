//! Holds the manual's table of parameters to the code.

use clearway::config::{Parameter, Table};
use clearway::io::NodeSettings;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/parameters.md");
const MARKER: &str = "<!-- The rest is written from the code by: UPDATE_DOCS=1 cargo test --test docs -->\n";

fn row(parameter: &Parameter) -> String {
    let Parameter { name, meaning, unit, .. } = parameter;
    let default = format!("`{}` {unit}", NodeSettings::default().get(name).unwrap());
    let allowed = parameter.allowed().replace("a number from ", "");
    format!("| `{name}` | {} | {allowed} | {} |\n", default.trim_end(), meaning.replace('|', "\\|"))
}

#[test]
fn the_manual_lists_every_parameter() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (introduction, _) = page.split_once(MARKER).expect("the page has the marker");
    let rows: String = NodeSettings::parameters().into_iter().map(row).collect();
    let expected =
        format!("{introduction}{MARKER}\n| Name | Default | Allowed | Meaning |\n|---|---|---|---|\n{rows}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, expected).unwrap();
    } else {
        assert!(page == expected, "docs/parameters.md is stale; run UPDATE_DOCS=1 cargo test --test docs");
    }
}
