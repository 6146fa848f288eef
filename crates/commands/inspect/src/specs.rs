//! The specs that the project's config lists.

use std::path::PathBuf;

use mcp_parity_spec::{Mistakes, Spec, load_specs};
use serde_json::{Value, json};

use crate::app::App;

/// The config's specs. One of its folders may not exist until a case is saved there.
pub(crate) fn configured_specs(app: &App) -> Result<Vec<Spec>, Mistakes> {
    let holds_specs = |path: &&PathBuf| {
        path.is_file() || std::fs::read_dir(path).is_ok_and(|mut all| all.next().is_some())
    };
    let paths = app.options.config.specs.iter().filter(holds_specs);
    load_specs(&Vec::from_iter(paths.cloned()), None)
}

fn real_path(spec: &Spec) -> Option<PathBuf> {
    spec.path.as_ref()?.canonicalize().ok()
}

pub(crate) fn file_name(app: &App, spec: &Spec) -> Option<String> {
    app.project.relative(&real_path(spec)?)
}

/// Each spec's file and tool, and the folder for a new one.
pub(crate) fn spec_files(app: &App) -> Value {
    let specs = configured_specs(app).unwrap_or_default();
    let files = specs
        .iter()
        .filter_map(|spec| Some(json!({ "file": file_name(app, spec)?, "tool": spec.tool })));
    let mut folders = app.options.config.specs.iter().filter(|p| !p.is_file());
    let folder = folders.find_map(|folder| app.project.relative(folder));
    json!({ "specs": Vec::from_iter(files), "folder": folder.as_deref().unwrap_or("specs") })
}
