//! mcp-jest's snapshot files.

mod difference;
mod filter;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use chrono::{SecondsFormat, Utc};
use mcp_parity_files::{Lock, read_text, replace};
use mcp_parity_model::Json;

use crate::javascript::{as_parsed, sorted};
use crate::suite::TestKind;

pub(crate) use filter::steps;

const ENDING: &str = ".snap.json";

/// Removes the secrets of a run.
pub(crate) type Redact<'a> = &'a dyn Fn(&mut Json);

/// The `snapshot` of a test.
#[derive(Debug, Clone, Default)]
pub(crate) struct SnapshotRequest {
    pub(crate) name: Option<String>,
    pub(crate) properties: Vec<String>,
    pub(crate) exclude: Vec<String>,
}

impl SnapshotRequest {
    /// `subject` is a tool's or a prompt's key, or the URI that was read.
    pub(crate) fn name(&self, kind: TestKind, subject: &str) -> String {
        let kept = |unit: u16| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || byte == b'-' => char::from(byte),
            _ => '_',
        };
        let subject = match kind {
            TestKind::Resource => subject.encode_utf16().map(kept).collect(),
            _ => subject.to_owned(),
        };
        let base = format!("{}-{subject}", kind.word());
        let hash = format!("{:x}", md5::compute(&base));
        let name = self.name.clone();
        name.unwrap_or_else(|| format!("{base}-{}", &hash[..8]))
    }
}

/// The snapshots of a folder, by the name inside each file.
#[derive(Debug, Default)]
pub(crate) struct Snapshots {
    folder: PathBuf,
    files: HashMap<String, (PathBuf, Json)>,
    /// Why some files could not be used.
    pub(crate) warnings: Vec<String>,
}

impl Snapshots {
    pub(crate) fn load(folder: PathBuf) -> Self {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.to_string_lossy().ends_with(ENDING));
        paths.sort();
        let mut snapshots = Self {
            folder,
            ..Self::default()
        };
        for path in paths {
            if let Err(warning) = snapshots.add(path) {
                snapshots.warnings.push(warning);
            }
        }
        snapshots
    }

    fn add(&mut self, path: PathBuf) -> Result<(), String> {
        let (file, shown) = (read(&path)?, path.display());
        let name = file.get("data").and(file.str_at("name"));
        let name = name.ok_or_else(|| format!("{shown} lacks `name` or `data`"))?;
        self.files.insert(name.to_owned(), (path, file));
        Ok(())
    }

    pub(crate) fn data(&self, name: &str) -> Option<&Json> {
        self.files.get(name)?.1.get("data")
    }

    /// The error is the test's message.
    pub(crate) fn check(
        &mut self,
        name: &str,
        wanted: &SnapshotRequest,
        result: &Json,
        update: bool,
        redact: Redact<'_>,
    ) -> Result<(), String> {
        let answered = wanted.filter(result);
        let mut live = answered.clone();
        redact(&mut live);
        let mismatch = match self.data(name).map(|stored| wanted.filter(stored)) {
            // A file that mcp-jest wrote has the secrets in it, until -u takes them out.
            Some(stored) if stored == live || (stored == answered && !update) => return Ok(()),
            _ if update => {
                let saved = self.save(name, &live);
                return saved.map_err(|cause| format!("Cannot write snapshot \"{name}\": {cause}"));
            }
            Some(stored) => difference::describe(&sorted(&stored), &sorted(&live)),
            None => format!("Snapshot \"{name}\" does not exist. Run with -u to write it."),
        };
        Err(format!("Snapshot mismatch:\n{mismatch}"))
    }

    fn save(&mut self, name: &str, data: &Json) -> io::Result<()> {
        if name.contains(std::path::is_separator) {
            return Err(io::Error::other("a name cannot hold a slash"));
        }
        let earlier = self.files.get(name);
        let metadata = earlier.and_then(|(_, file)| file.get("metadata"));
        let now = Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true);
        let members = [
            ("name", name.into()),
            ("timestamp", now.into()),
            ("data", sorted(data)),
        ];
        let metadata = metadata.map(|metadata| ("metadata", metadata.clone()));
        let file = Json::object(members.into_iter().chain(metadata));
        // On Windows, a colon would name a hidden stream of another file.
        let stem = name.replace(|c| cfg!(windows) && c == ':', "_");
        let path =
            earlier.map_or_else(|| self.folder.join(stem + ENDING), |(path, _)| path.clone());
        let _lock = Lock::beside(&path)?;
        if path.symlink_metadata().is_ok() {
            let refusal = |why: String| io::Error::other(format!("{why}; it is left as it is"));
            let found = read(&path).map_err(refusal)?;
            let is_as_loaded = earlier.is_some_and(|(_, loaded)| *loaded == found);
            let agrees = |key| found.get(key) == file.get(key);
            if !(is_as_loaded || agrees("name") && agrees("data")) {
                let why = "holds another snapshot, or another run has just written it";
                return Err(refusal(format!("{} {why}", path.display())));
            }
        }
        replace(&path, &format!("{file:#}"))?;
        self.files.insert(name.to_owned(), (path, file));
        Ok(())
    }
}

fn read(path: &Path) -> Result<Json, String> {
    let shown = path.display().to_string();
    let text = read_text(path).map_err(|cause| format!("cannot read {shown}: {cause}"))?;
    let json = Json::parse(&text).map_err(|cause| format!("{shown} is not JSON: {cause}"))?;
    Ok(as_parsed(&json))
}
