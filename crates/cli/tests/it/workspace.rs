//! The crates' manifests, against ARCHITECTURE.md.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const OWN: &str = "mcp-parity-";

struct Crate {
    folder: PathBuf,
    /// Without those that only its tests have.
    dependencies: Vec<String>,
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
        let all = package["dependencies"].as_array().unwrap().iter();
        let names = all.filter_map(|one| one["name"].as_str().filter(|_| one["kind"] != "dev"));
        let manifest = Path::new(package["manifest_path"].as_str().unwrap());
        Crate {
            folder: manifest.parent().unwrap().to_owned(),
            dependencies: names.map(str::to_owned).collect(),
        }
    };
    let packages = metadata["packages"].as_array().unwrap();
    packages.iter().map(read).collect()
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
