//! The snapshot files of a round: read when first needed, and written at its end.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::{fs, slice};

use mcp_parity_files::{Lock, replace};
use mcp_parity_model::{Json, counted};
use mcp_parity_spec::{SnapshotFile, load_specs};

/// The names of new snapshots, each with what the file had under that name when it was read.
type NewSnapshots = BTreeMap<String, Option<Json>>;

#[derive(Default)]
pub(super) struct SnapshotFiles {
    /// By the path of the spec file.
    files: BTreeMap<PathBuf, Result<SnapshotFile, String>>,
    /// The snapshots that this run took, likewise.
    written: BTreeMap<PathBuf, NewSnapshots>,
}

impl SnapshotFiles {
    pub(super) fn open(&mut self, spec: &Path) -> &mut Result<SnapshotFile, String> {
        let load = || SnapshotFile::load(&SnapshotFile::path_for(spec)).map_err(|e| e.to_string());
        self.files.entry(spec.to_owned()).or_insert_with(load)
    }

    pub(super) fn put(&mut self, spec: &Path, name: &str, snapshot: Json) {
        if let Ok(file) = self.open(spec) {
            let old = file.snapshots.insert(name.to_owned(), snapshot);
            let written = self.written.entry(spec.to_owned()).or_default();
            written.entry(name.to_owned()).or_insert(old);
        }
    }

    /// Saves what changed; `prune` also drops what no step asks for. Gives a notice for each
    /// thing to tell, as an error where a file could not be read or written.
    pub(super) fn close(mut self, prune: bool) -> Vec<Result<String, String>> {
        let (mut notices, mut orphans) = (Vec::new(), BTreeSet::new());
        let mut folders = BTreeSet::new();
        for (spec, file) in self.files {
            if folders.insert(spec.parent().map(Path::to_owned)) {
                orphans.extend(SnapshotFile::orphans_beside(&spec));
            }
            let path = SnapshotFile::path_for(&spec);
            let shown = path.display();
            let file = match file {
                Ok(file) => file,
                Err(cause) => {
                    notices.push(Err(format!(
                        "{shown} cannot be used; fix it or delete it.\n{cause}"
                    )));
                    continue;
                }
            };
            let mut unused = unused(&spec, &file);
            if !prune && !unused.is_empty() {
                let names = listed(&std::mem::take(&mut unused));
                let advice = "`parity test -u` with no filter removes what is unused.";
                notices.push(Ok(format!("Unused in {shown}: {names}. {advice}")));
            }
            let written = self.written.remove(&spec).unwrap_or_default();
            if !written.is_empty() || !unused.is_empty() {
                let failed = |cause| vec![Err(format!("{shown} could not be written: {cause}"))];
                notices.extend(save(&path, &file, written, &unused).unwrap_or_else(failed));
            }
        }
        let gone = |path: PathBuf| Ok(format!("Unused, as its spec is gone: {}.", path.display()));
        notices.extend(orphans.into_iter().map(gone));
        notices
    }
}

/// The spec file is read again, since a run may have been given only some of its cases.
fn unused(spec: &PathBuf, file: &SnapshotFile) -> Vec<String> {
    if file.snapshots.is_empty() {
        return Vec::new();
    }
    let Ok(specs) = load_specs(slice::from_ref(spec), None) else {
        return Vec::new();
    };
    let cases = specs.iter().flat_map(|spec| &spec.cases);
    let used = cases.flat_map(|case| case.snapshots().map(|(_, name, _)| name));
    let used: BTreeSet<_> = used.collect();
    let names = file.snapshots.keys();
    names
        .filter(|name| !used.contains(*name))
        .cloned()
        .collect()
}

/// Applies this run's changes to the file as it is now, since another run may have written to it.
/// If both runs changed one snapshot, the first to save keeps it.
fn save(
    path: &Path,
    ours: &SnapshotFile,
    written: NewSnapshots,
    unused: &[String],
) -> io::Result<Vec<Result<String, String>>> {
    let _lock = Lock::beside(path)?;
    let mut file = SnapshotFile::load(path).map_err(io::Error::other)?;
    let (mut count, mut conflicts) = (0, Vec::new());
    for (name, old) in written {
        let (new, current) = (&ours.snapshots[&name], file.snapshots.get(&name));
        if current.is_none() || current == old.as_ref() || current == Some(new) {
            file.snapshots.insert(name, new.clone());
            count += 1;
        } else {
            conflicts.push(name);
        }
    }
    file.snapshots.retain(|name, _| !unused.contains(name));
    if !file.snapshots.is_empty() {
        replace(path, &file.to_text(path).map_err(io::Error::other)?)?;
    } else if path.exists() {
        fs::remove_file(path)?;
    }

    let (shown, mut notices) = (path.display(), Vec::new());
    if count > 0 {
        let written = counted(count, "snapshot");
        notices.push(Ok(format!("Wrote {written} to {shown}.")));
    }
    if !unused.is_empty() {
        let names = listed(unused);
        notices.push(Ok(format!("Removed as unused from {shown}: {names}.")));
    }
    if !conflicts.is_empty() {
        notices.push(Err(format!(
            "Another run has just written a different {} to {shown}, which is kept. Run again to \
             check against it.",
            listed(&conflicts)
        )));
    }
    Ok(notices)
}

fn listed(names: &[String]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", ")
}
