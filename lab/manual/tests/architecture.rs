//! What ARCHITECTURE.md says of the crates, against their manifests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use quiethand_manual::{Page, checkout};
use toml::{Table, Value};

const BINARY: &str = "quiethand";

/// Each crate but the binary, and the most that it may import of the others.
const IMPORTS: &[(&str, &str)] = &[
    ("model", ""),
    ("table", ""),
    ("home", "table"),
    ("mcp", "home table"),
    ("policy", "home model"),
    ("picture", "home model"),
    ("trace", "home model picture table"),
    ("engine", "home model picture policy table trace"),
    ("windows", "home model"),
    ("linux", "home model"),
    ("chromium", "home model"),
    ("relay", "home table"),
    ("delegate", "home table"),
    ("install", "home relay table"),
];

/// Each crate's dependencies on any system, without those of its tests.
fn dependencies() -> BTreeMap<String, BTreeSet<String>> {
    let of_crate = |folder: fs::DirEntry| {
        let manifest: Table = fs::read_to_string(folder.path().join("Cargo.toml")).unwrap().parse().unwrap();
        let targets = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        let lists = targets.map(|target| target.get("dependencies")).chain([manifest.get("dependencies")]);
        let names = lists.flatten().filter_map(Value::as_table).flat_map(Table::keys).cloned().collect();
        (folder.file_name().into_string().unwrap(), names)
    };
    fs::read_dir(checkout().join("crates")).unwrap().flatten().map(of_crate).collect()
}

#[test]
fn the_map_has_every_crate() {
    let page = Page::read("ARCHITECTURE.md");
    for name in dependencies().keys() {
        assert!(page.text.contains(&format!("\n| `{name}` |")), "{name}");
    }
}

#[test]
fn imports_point_one_way() {
    for (name, dependencies) in dependencies() {
        let allowed: Vec<_> = match IMPORTS.iter().find(|(known, _)| *known == name) {
            Some((_, allowed)) => allowed.split(' ').collect(),
            None if name == BINARY => IMPORTS.iter().map(|(name, _)| *name).collect(),
            None => panic!("say what {name} may import"),
        };
        for import in dependencies.iter().filter_map(|dependency| dependency.strip_prefix("quiethand-")) {
            assert!(allowed.contains(&import), "{name} imports {import}");
        }
    }
}

#[test]
fn only_mcp_knows_the_protocol_and_has_an_async_runtime() {
    let mut users = dependencies();
    users.retain(|_, dependencies| {
        ["rmcp", "tokio", "async-io", "smol"].iter().any(|name| dependencies.contains(*name))
    });
    assert_eq!(users.keys().collect::<Vec<_>>(), ["mcp"]);
}
