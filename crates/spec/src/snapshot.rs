//! What a step asks of its snapshot, and the file that holds the snapshots of one spec file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcp_parity_model::{Json, Position};

use crate::yaml::Source;
use crate::{Case, Mistakes, read};

const FOLDER: &str = "__snapshots__";
const ENDING: &str = ".snap";
const HEADING: &str = "# Written by `parity test -u`. Review it and commit it.\nversion: 1\n";

/// `expect.snapshot`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// JSONPaths to leave out.
    pub exclude: Vec<String>,
    /// If any, only these JSONPaths are kept.
    pub properties: Vec<String>,
    /// `$.requests` is kept too.
    pub requests: bool,
    pub position: Option<Position>,
}

impl Case {
    /// For each step that has a snapshot: its index, the snapshot's name and what it keeps.
    pub fn snapshots(&self) -> impl Iterator<Item = (usize, String, &Snapshot)> {
        self.steps.iter().enumerate().filter_map(|(index, step)| {
            let snapshot = step.expect.snapshot()?;
            let name = match self.steps.len() {
                1 => self.id.clone(),
                _ => format!("{}, step {}", self.id, index + 1),
            };
            Some((index, name, snapshot))
        })
    }
}

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SnapshotFile {
    /// By name.
    pub snapshots: BTreeMap<String, Json>,
}

impl SnapshotFile {
    /// Where the snapshots of a spec file are.
    pub fn path_for(spec: &Path) -> PathBuf {
        let mut name = spec.file_name().unwrap_or_default().to_owned();
        name.push(ENDING);
        spec.with_file_name(FOLDER).join(name)
    }

    /// The snapshot files beside that of `spec` whose own spec file is gone.
    pub fn orphans_beside(spec: &Path) -> Vec<PathBuf> {
        let entries = spec.with_file_name(FOLDER).read_dir().into_iter().flatten();
        let orphans = entries.flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            name.strip_suffix(ENDING).is_some_and(|own| {
                (own.ends_with(".yaml") || own.ends_with(".yml"))
                    && !spec.with_file_name(own).exists()
            })
        });
        orphans.map(|entry| entry.path()).collect()
    }

    /// Empty if there is no such file.
    pub fn load(path: &Path) -> Result<Self, Mistakes> {
        match path.try_exists() {
            Ok(false) => Ok(Self::default()),
            _ => read::snapshot_file(&Source::read(path)?, path),
        }
    }

    /// Fails if the text would not load again, as when an answer is nested too deeply.
    pub fn to_text(&self, path: &Path) -> Result<String, Mistakes> {
        let snapshots = Json::object(self.snapshots.clone());
        let text = HEADING.to_owned() + &mcp_parity_model::yaml::entry("snapshots", &snapshots, 0);
        let source = Source::new(&path.display().to_string(), text.clone());
        read::snapshot_file(&source, path).map(|_| text)
    }
}
