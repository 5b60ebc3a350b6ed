//! Imports run one way: from each top module of `src` to those below it, and never round a cycle of files.
//!
//! This reads the sources as text and needs nothing from the crate. A name counts as imported from the file that defines it,
//! whatever re-exports lie between. Test code may import anything.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

/// The top modules, lowest first. Those on one level do not import each other.
const LAYERS: &[&[&str]] = &[
    &["geometry"],
    &["model"],
    &["config"],
    &["map"],
    &["certify"],
    &["search"],
    &["shape"],
    &["motion"],
    &["route"],
    &["planner"],
    &["perceive"],
    &["control"],
    &["runtime"],
    &["io"],
    &["nav2"],
    &["cli", "ros"],
];

/// A Rust path, split at each `::`.
type Segments = Vec<String>;

/// What one file says about other files.
#[derive(Default)]
struct Module {
    file: PathBuf,
    /// Each name that a `use` binds, with the path that it stands for.
    bindings: BTreeMap<String, Segments>,
    /// The paths that its code names or privately imports. A bare re-export is not among them.
    mentions: BTreeSet<Segments>,
    children: Vec<String>,
}

/// Every module, by its path from the crate root.
struct Crate(BTreeMap<Segments, Module>);

/// The identifiers and punctuation of `text`, without comments, strings and characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let after = |text: &str, from: usize, end: &str| {
        text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
    };
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let (length, kept) = if text.starts_with("//") {
            (after(text, 2, "\n"), false)
        } else if text.starts_with("/*") {
            (after(text, 2, "*/"), false)
        } else if text.starts_with("r#\"") {
            (after(text, 3, "\"#"), false)
        } else if text.starts_with("r\"") {
            (after(text, 2, "\""), false)
        } else if first == '"'
            || text.starts_with("'\\")
            || (first == '\'' && text.chars().nth(2) == Some('\''))
        {
            (quoted_length(text, first), false)
        } else if text.starts_with("::") {
            (2, true)
        } else if is_word(first) {
            (text.find(|c| !is_word(c)).unwrap_or(text.len()), true)
        } else {
            (first.len_utf8(), !first.is_whitespace())
        };
        tokens.extend(kept.then_some(&text[..length]));
        text = &text[length..];
    }
    tokens
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == quote {
            return at + 1;
        }
    }
    text.len()
}

/// What follows the item or field with which `tokens` begins.
fn after_item<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let mut depth = 0;
    for (at, &token) in tokens.iter().enumerate() {
        match token {
            "{" | "(" | "[" => depth += 1,
            "}" if depth == 0 => return &tokens[at..],
            "}" | ")" | "]" => depth -= 1,
            _ => {}
        }
        if depth == 0 && matches!(token, ";" | "}") {
            return &tokens[at + 1..];
        }
    }
    &[]
}

/// Flattens what follows `use` into each name that it binds, with its path.
fn use_tree(tokens: &[&str]) -> Vec<(String, Segments)> {
    let (mut leaves, mut path, mut prefixes) = (Vec::new(), Segments::new(), vec![0]);
    let mut name = None;
    let mut tokens = tokens.iter();
    while let Some(&token) = tokens.next() {
        match token {
            "::" => {}
            "as" => name = tokens.next().map(|alias| alias.to_string()),
            "{" => {
                prefixes.push(path.len());
                name = None;
            }
            "," | "}" | ";" => {
                leaves.extend(name.take().map(|name| (name, path.clone())));
                prefixes.truncate(prefixes.len() - usize::from(token == "}"));
                path.truncate(prefixes[prefixes.len() - 1]);
            }
            _ => {
                path.extend((token != "self").then(|| token.to_string()));
                name = path.last().cloned();
            }
        }
    }
    leaves
}

impl Module {
    fn parse(file: PathBuf, text: &str) -> Self {
        let mut module = Module { file, ..Module::default() };
        let tokens = tokens(text);
        let (mut rest, mut previous) = (&tokens[..], "");
        while let Some(&first) = rest.first() {
            rest = match rest {
                ["#", "[", "cfg", "(", "test", ")", "]", item @ ..] => after_item(item),
                ["mod", name, ";", after @ ..] => {
                    module.children.push(name.to_string());
                    after
                }
                ["use", tree @ ..] if tree[0] != "<" => {
                    let end = tree.iter().position(|&token| token == ";").expect("a use ends") + 1;
                    let is_re_export = matches!(previous, "pub" | ")");
                    for (name, path) in use_tree(&tree[..end]) {
                        module.mentions.extend((!is_re_export).then(|| path.clone()));
                        module.bindings.insert(name, path);
                    }
                    &tree[end..]
                }
                // A visibility, such as `pub(super)` or `pub(in crate::map)`, imports nothing.
                ["(", scope @ ..] if previous == "pub" => {
                    &scope[scope.iter().position(|&token| token == ")").expect("a visibility ends")..]
                }
                _ if first.starts_with(char::is_alphabetic) && !matches!(previous, "." | "::") => {
                    let links = rest[1..].chunks_exact(2).take_while(|link| link[0] == "::");
                    let path = [first].into_iter().chain(links.map(|link| link[1]));
                    module.mentions.insert(path.map(String::from).collect());
                    &rest[1..]
                }
                _ => &rest[1..],
            };
            previous = tokens[tokens.len() - rest.len() - 1];
        }
        module
    }
}

impl Crate {
    fn read() -> Self {
        let mut modules = BTreeMap::new();
        let mut pending = vec![(Segments::new(), PathBuf::from("src/lib.rs"))];
        while let Some((path, file)) = pending.pop() {
            let text =
                fs::read_to_string(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
            let mut module = Module::parse(file, &text);
            // A macro declares the modules of the files that it lists.
            if text.contains("mod $file;") {
                let files =
                    fs::read_dir(module.file.with_file_name("")).unwrap().map(|file| file.unwrap().path());
                let names = files.map(|file| file.file_stem().unwrap().to_string_lossy().into_owned());
                module.children = names.filter(|name| name != "mod").collect();
            }
            for child in &module.children {
                let path = [&path[..], std::slice::from_ref(child)].concat();
                let stem = Path::new("src").join(path.join("/"));
                pending.push((
                    path,
                    if stem.join("mod.rs").exists() {
                        stem.join("mod.rs")
                    } else {
                        stem.with_extension("rs")
                    },
                ));
            }
            modules.insert(path, module);
        }
        Crate(modules)
    }

    /// The module that defines `path`, as written in the module `from`. For another crate's item, that is `from` itself.
    fn resolve(&self, from: &[String], path: &[String]) -> Segments {
        let Some((first, rest)) = path.split_first() else { return from.to_vec() };
        let module = &self.0[from];
        let is_child = module.children.contains(first);
        match (first.as_str(), module.bindings.get(first)) {
            ("crate", _) => self.resolve(&[], rest),
            ("super", _) => self.resolve(&from[..from.len() - 1], rest),
            // A function may share its name with the module that it is re-exported from.
            (_, binding) if is_child && (binding.is_none() || !rest.is_empty()) => {
                self.resolve(&[from, &path[..1]].concat(), rest)
            }
            (_, Some(target)) if target[0] != *first || is_child => {
                self.resolve(from, &[target, rest].concat())
            }
            _ => from.to_vec(),
        }
    }

    /// The other modules that `from` uses, each with a path by which it does.
    fn imports(&self, from: &Segments) -> BTreeMap<Segments, String> {
        let module = &self.0[from];
        // A lone word is a local variable unless a `use` binds it.
        let paths =
            module.mentions.iter().filter(|path| path.len() > 1 || module.bindings.contains_key(&path[0]));
        let resolved = paths.map(|path| (self.resolve(from, path), path.join("::")));
        // Importing a module by name uses nothing of it yet.
        resolved.filter(|(to, path)| to != from && !self.names_a_module(to, path)).collect()
    }

    fn names_a_module(&self, module: &[String], path: &str) -> bool {
        let name = path.rsplit("::").next();
        module.last().map(String::as_str) == name && !self.0[module].children.is_empty()
    }

    fn upward_imports(&self) -> Vec<String> {
        let level = |top: &str| LAYERS.iter().position(|layer| layer.contains(&top));
        let mut faults = BTreeSet::new();
        for (from, module) in self.0.iter().filter(|(path, _)| !path.is_empty()) {
            let own = level(&from[0]).unwrap_or_else(|| panic!("give `{}` a place in LAYERS", from[0]));
            for path in module.mentions.iter().chain(module.bindings.values()) {
                let [root, top, ..] = &path[..] else { continue };
                let defined_in = self.resolve(from, path);
                let is_allowed =
                    |top: &String| *top == from[0] || level(top).is_some_and(|level| level < own);
                let is_rooted = root == "crate" || root == "super";
                if is_rooted
                    && (!defined_in.first().is_some_and(is_allowed) || (root == "crate" && !is_allowed(top)))
                {
                    faults.insert(format!("{} imports {}", module.file.display(), path.join("::")));
                }
            }
        }
        faults.into_iter().collect()
    }

    /// The shortest cycle through each file that is on one.
    fn cycles(&self) -> Vec<String> {
        let graph: BTreeMap<_, _> = self.0.keys().map(|from| (from, self.imports(from))).collect();
        let mut cycles = BTreeSet::new();
        for &start in graph.keys() {
            let mut seen = BTreeSet::new();
            let mut open = VecDeque::from([(start, Vec::new())]);
            while let Some((at, mut steps)) = open.pop_front() {
                if at == start && !steps.is_empty() {
                    let least = (0..steps.len()).min_by_key(|&index| &steps[index]).unwrap_or(0);
                    steps.rotate_left(least);
                    cycles.insert(steps.join(" -> "));
                    break;
                }
                for (to, path) in graph[at].iter().filter(|&(to, _)| seen.insert(to)) {
                    let step = format!("{} ({path})", self.0[at].file.display());
                    open.push_back((to, [&steps[..], &[step]].concat()));
                }
            }
        }
        cycles.into_iter().collect()
    }
}

#[test]
fn each_module_imports_only_the_layers_below_it() {
    let faults = Crate::read().upward_imports();
    assert!(faults.is_empty(), "import from a lower layer, by its module's name:\n{}", faults.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let cycles = Crate::read().cycles();
    assert!(cycles.is_empty(), "cycles of files:\n{}", cycles.join("\n"));
}

#[test]
fn faults_are_found_through_re_exports_and_inline_paths_but_not_in_tests_or_comments() {
    let sources = [
        ("", "mod map; mod model; pub use model::Pose;"),
        ("model", "mod pose; pub use pose::{Pose as Pose};"),
        ("model/pose", "fn f() -> crate::map::Grid { '\"' } // crate::map::Comment"),
        ("map", "mod grid; pub(crate) use grid::Grid; #[cfg(test)] mod tests { use crate::Test; }"),
        ("map/grid", "use crate::{Pose, model}; pub(super) struct Grid(&'static str);"),
    ];
    let path = |file: &str| file.split_terminator('/').map(String::from).collect();
    let sample = Crate(sources.map(|(file, text)| (path(file), Module::parse(file.into(), text))).into());
    assert_eq!(
        sample.upward_imports(),
        ["map/grid imports crate::Pose", "model/pose imports crate::map::Grid"]
    );
    assert_eq!(sample.cycles(), ["map/grid (crate::Pose) -> model/pose (crate::map::Grid)"]);
}
