//! The crates' manifests, against their sources and against ARCHITECTURE.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const OWN: &str = "mcp-parity-";

struct Crate {
    folder: PathBuf,
    /// As the manifest names them.
    dependencies: Vec<String>,
    dev_dependencies: Vec<String>,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn crates() -> Vec<Crate> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--no-deps"]);
    let output = cargo.current_dir(root()).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let read = |package: &Value| {
        let names = |is_dev: bool| {
            let all = package["dependencies"].as_array().unwrap().iter();
            let of_kind = all.filter(|one| (one["kind"] == "dev") == is_dev);
            let names = of_kind.filter_map(|one| one["rename"].as_str().or(one["name"].as_str()));
            names.map(str::to_owned).collect()
        };
        let manifest = Path::new(package["manifest_path"].as_str().unwrap());
        Crate {
            folder: manifest.parent().unwrap().to_owned(),
            dependencies: names(false),
            dev_dependencies: names(true),
        }
    };
    let packages = metadata["packages"].as_array().unwrap();
    packages.iter().map(read).collect()
}

/// All the Rust below `path`, as one text.
fn sources(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|one| sources(&one.unwrap().path())).collect(),
        Err(_) if path.extension() == Some("rs".as_ref()) => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

fn has_path_into(source: &str, dependency: &str) -> bool {
    let is_inside_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    let start = format!("{}::", dependency.replace('-', "_"));
    let mut places = source.match_indices(&start);
    places.any(|(at, _)| !source[..at].ends_with(is_inside_path))
}

#[test]
fn every_dependency_is_used() {
    let (mut unused, mut taken) = (Vec::new(), BTreeSet::new());
    for one in crates() {
        for (names, folder) in [
            (one.dependencies, one.folder.join("src")),
            (one.dev_dependencies, one.folder),
        ] {
            let source = sources(&folder);
            let idle = names.iter().filter(|name| !has_path_into(&source, name));
            unused.extend(idle.map(|name| format!("{name} in {}", folder.display())));
            taken.extend(names);
        }
    }
    let manifest = fs::read_to_string(root().join("Cargo.toml")).unwrap();
    let (_, table) = manifest.split_once("[workspace.dependencies]").unwrap();
    let entries = table.lines().take_while(|line| !line.starts_with('['));
    let names = entries.filter_map(|line| Some(line.split_once(" = ")?.0));
    let idle = names.filter(|name| !name.starts_with(['#', ' ']) && !taken.contains(*name));
    unused.extend(idle.map(|name| format!("{name} in the workspace's table")));
    assert!(unused.is_empty(), "unused: {unused:#?}");
}

#[test]
fn the_architecture_lists_each_crate_below_those_that_it_uses() {
    let page = fs::read_to_string(root().join("ARCHITECTURE.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.contains("`crates/`"));
    let rows = rows.take_while(|line| line.starts_with('|')).skip(2);
    let folders = rows.map(|row| row.split('`').nth(1).unwrap());
    let names = Vec::from_iter(folders.map(|folder| folder.rsplit('/').next().unwrap()));
    let row = |name: &str| names.iter().position(|listed| *listed == name);
    let crates = crates();
    assert_eq!(names.len(), crates.len(), "{names:?}");
    for one in crates {
        let name = one.folder.file_name().unwrap().to_str().unwrap();
        for used in one
            .dependencies
            .iter()
            .filter_map(|id| id.strip_prefix(OWN))
        {
            assert!(row(used) < row(name), "`{name}` uses `{used}`");
        }
        assert!(row(name).is_some(), "there is no row for `{name}`");
    }
}
