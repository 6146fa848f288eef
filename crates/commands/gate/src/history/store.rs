use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use mcp_parity_model::Report;
use mcp_parity_report::read_json;
use serde::{Deserialize, Serialize};

use crate::history::writer::Writer;
use crate::history::{Error, HistoryEntry, Retention, excerpt};

const LAYOUT: u32 = 1;
const STATE: &str = "state.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoreState {
    last_id: u64,
    limits: Retention,
}

/// A folder of past reports. Its methods block, and any number of processes may use it at once.
#[derive(Debug, Clone)]
pub struct History {
    folder: PathBuf,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct HistoryListing {
    /// Newest first.
    pub entries: Vec<HistoryEntry>,
    /// The ids that cannot be read, and why. They stay until they are deleted.
    pub damaged: Vec<(u64, Error)>,
}

impl History {
    /// The folder is made when something is first written.
    pub fn at(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().join(format!("v{LAYOUT}"));
        Self { folder }
    }

    /// `PARITY_HISTORY`, or else `parity/history` in the user's folder for state.
    pub fn of_user() -> Result<Self, Error> {
        let folder = mcp_parity_files::state_path("PARITY_HISTORY", "history");
        folder.map(Self::at).ok_or(Error::NoHome)
    }

    /// Keeps a report for each server that the gate decided on, then drops what is over the limits.
    /// `report` must be free of secrets, as a session's is. `project` is the folder in which its
    /// ids and command lines have their meaning.
    pub fn add(&self, report: &Report, project: &Path) -> Result<Vec<HistoryEntry>, Error> {
        let writer = Writer::lock(&self.folder)?;
        let mut state = self.state()?;
        let last = self.ids()?.into_iter().fold(state.last_id, u64::max);
        let next = last.checked_add(report.gate.len() as u64);
        state.last_id = next.ok_or_else(|| Error::damaged(&self.folder)("no id is left"))?;
        self.write_state(&writer, &state)?;
        let mut added = Vec::new();
        for (assessment, before) in report.gate.iter().zip(last..) {
            let entry = HistoryEntry::new(before + 1, report, assessment, project);
            writer.replace(&self.path(entry.id), |out| {
                serde_json::to_writer(&mut *out, &entry)?;
                writeln!(out)?;
                serde_json::to_writer(&mut *out, &excerpt::of(report, assessment))?;
                writeln!(out)
            })?;
            added.push(entry);
        }
        for id in state.limits.surplus(&self.list()?.entries, added.len()) {
            writer.remove(&self.path(id))?;
        }
        Ok(added)
    }

    pub fn list(&self) -> Result<HistoryListing, Error> {
        let mut listing = HistoryListing::default();
        for id in self.ids()? {
            match self.entry(id) {
                Ok(entry) => listing.entries.push(entry),
                // Another process has just dropped it.
                Err(Error::Missing(_)) => {}
                Err(error) => listing.damaged.push((id, error)),
            }
        }
        Ok(listing)
    }

    /// The folder of a later layout, if a newer parity has made one. It is neither read nor changed.
    pub fn newer_layout(&self) -> Option<PathBuf> {
        let siblings = fs::read_dir(self.folder.parent()?).ok()?.flatten();
        siblings.map(|one| one.path()).find(|path| {
            let name = path.file_name().and_then(|name| name.to_str());
            name.and_then(|name| name.strip_prefix('v')?.parse().ok()) > Some(LAYOUT)
        })
    }

    pub fn entry(&self, id: u64) -> Result<HistoryEntry, Error> {
        let entry = serde_json::from_str(&self.line(id, 0)?);
        let entry: HistoryEntry = entry.map_err(Error::damaged(&self.path(id)))?;
        // The file's name decides, so that a copy is dropped in its own turn.
        Ok(HistoryEntry { id, ..entry })
    }

    pub fn report(&self, id: u64) -> Result<Report, Error> {
        let name = self.path(id).display().to_string();
        Ok(read_json(&name, self.line(id, 1)?.as_bytes())?)
    }

    /// Deletes none of them if one is missing.
    pub fn delete(&self, ids: &[u64]) -> Result<(), Error> {
        let writer = Writer::lock(&self.folder)?;
        if let Some(missing) = ids.iter().find(|id| !self.path(**id).exists()) {
            return Err(Error::Missing(*missing));
        }
        ids.iter().try_for_each(|id| writer.remove(&self.path(*id)))
    }

    pub fn limits(&self) -> Result<Retention, Error> {
        Ok(self.state()?.limits)
    }

    /// What is over the new limits goes when the next report is added.
    pub fn change_limits(&self, change: impl FnOnce(&mut Retention)) -> Result<Retention, Error> {
        let writer = Writer::lock(&self.folder)?;
        let mut state = self.state()?;
        change(&mut state.limits);
        self.write_state(&writer, &state)?;
        Ok(state.limits)
    }

    fn path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id}.jsonl"))
    }

    /// Greatest first.
    fn ids(&self) -> Result<Vec<u64>, Error> {
        let files = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.and_then(Iterator::collect::<io::Result<Vec<_>>>),
        };
        let files = files.map_err(Error::system(&self.folder))?;
        let ids = files.iter().filter_map(|file| {
            let name = file.file_name();
            let id = name.to_str()?.strip_suffix(".jsonl")?.parse().ok()?;
            (file.path() == self.path(id)).then_some(id)
        });
        let mut ids = Vec::from_iter(ids);
        ids.sort_unstable_by(|a, b| b.cmp(a));
        Ok(ids)
    }

    fn line(&self, id: u64, number: usize) -> Result<String, Error> {
        let path = self.path(id);
        let file = File::open(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::Missing(id),
            _ => Error::system(&path)(error),
        })?;
        let line = BufReader::new(file).lines().nth(number);
        let line = line.ok_or_else(|| Error::damaged(&path)("it is cut short"))?;
        line.map_err(Error::system(&path))
    }

    /// A damaged one is an error, since the default limits might drop what the user meant to keep.
    fn state(&self) -> Result<StoreState, Error> {
        let path = self.folder.join(STATE);
        match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(Error::damaged(&path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(StoreState::default()),
            Err(error) => Err(Error::system(&path)(error)),
        }
    }

    fn write_state(&self, writer: &Writer, state: &StoreState) -> Result<(), Error> {
        let path = self.folder.join(STATE);
        writer.replace(&path, |out| Ok(serde_json::to_writer(out, state)?))
    }
}
