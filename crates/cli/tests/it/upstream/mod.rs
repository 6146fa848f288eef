//! Servers that wrap an HTTP API, on the twin in `fixtures/wrapper`.

mod diff;
mod recording;
mod replies;

use crate::support::Project;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/wrapper");
const TOKEN: &str = "t0k3n-5f8a1c9e7d2b4a60";

/// With the Python wrapper as `py`, and for each of `bugs` its port as `js`.
fn project(bugs: Option<&str>, spec: &str) -> Project {
    let port = bugs.map(|bugs| format!("  js:\n    command: node {FOLDER}/port.mjs {bugs}\n"));
    let config = format!(
        "version: 1\nspecs: [specs]\nimplementations:\n  py:\n    command: python3 {FOLDER}/wrapper.py\n{}",
        port.unwrap_or_default()
    );
    let project = Project::empty()
        .file("parity.yaml", &config)
        .env("TRACKER_TOKEN", TOKEN);
    match spec {
        "" => project,
        spec => project.file("specs/spec.yaml", spec),
    }
}
