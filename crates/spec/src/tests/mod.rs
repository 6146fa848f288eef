//! Tests that start from the text of a file.

mod config;
mod expect;
mod files;
mod mistakes;
mod schema;
mod shipped;
mod specs;
mod write;
mod yaml;

use std::fs;
use std::path::Path;

use mcp_parity_model::{Json, Limits};
use tempfile::TempDir;

use crate::yaml::Source;
use crate::{Case, Mistake, Mistakes, Spec, read};

fn json(text: &str) -> Json {
    Json::parse(text).unwrap()
}

/// Reads a spec for the implementations `rust` and `go`.
fn try_specs(text: &str) -> Result<Vec<Spec>, Mistakes> {
    let source = Source::new("t.yaml", text.to_owned());
    let known = ["rust".to_owned(), "go".to_owned()];
    let (specs, mistakes) =
        read::spec_file(&source, Path::new("t.yaml"), Some(&known), &Limits::DEFAULT);
    Mistakes(mistakes).or(specs)
}

fn spec(text: &str) -> Spec {
    let specs = try_specs(text).unwrap_or_else(|mistakes| panic!("{mistakes}"));
    schema::assert_fits_spec(text);
    specs.into_iter().next().unwrap()
}

/// A spec with one case, which has these keys besides its name.
fn spec_text(keys: &str) -> String {
    format!("tool: t\ncases:\n  - {{ name: c, {keys} }}\n")
}

fn case(keys: &str) -> Case {
    spec(&spec_text(keys)).cases.remove(0)
}

#[track_caller]
fn only_mistake<T>(result: Result<T, Mistakes>, wanted: &str) -> Mistake {
    let Err(mut mistakes) = result else {
        panic!("no mistake, though this was wanted: {wanted}");
    };
    assert_eq!(mistakes.0.len(), 1, "{mistakes}");
    let Mistake { message, help, .. } = &mistakes.0[0];
    let said = format!("{message}; {}", help.as_deref().unwrap_or_default());
    assert!(said.contains(wanted), "wanted: {wanted}\n{mistakes}");
    mistakes.0.remove(0)
}

fn place(mistake: &Mistake) -> (u32, u32) {
    let position = mistake.position.as_ref().unwrap();
    (position.line, position.column)
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}
