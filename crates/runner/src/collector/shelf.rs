//! The snapshot files of a round: read when first needed, and written at its end.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use mcp_parity_model::{Json, counted};
use mcp_parity_spec::{SnapshotFile, load_specs};

#[derive(Default)]
pub(super) struct Shelf {
    /// By the path of the spec file.
    files: BTreeMap<PathBuf, Result<SnapshotFile, String>>,
    /// The names of the snapshots that were written, likewise.
    written: BTreeMap<PathBuf, BTreeSet<String>>,
}

impl Shelf {
    pub(super) fn open(&mut self, spec: &Path) -> &mut Result<SnapshotFile, String> {
        let load = || SnapshotFile::load(&SnapshotFile::path_for(spec)).map_err(|e| e.to_string());
        self.files.entry(spec.to_owned()).or_insert_with(load)
    }

    pub(super) fn put(&mut self, spec: &Path, name: &str, snapshot: Json) {
        if let Ok(file) = self.open(spec) {
            file.snapshots.insert(name.to_owned(), snapshot);
            let written = self.written.entry(spec.to_owned()).or_default();
            written.insert(name.to_owned());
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
            let mut file = match file {
                Ok(file) => file,
                Err(cause) => {
                    notices.push(Err(format!(
                        "{shown} cannot be used; mend it or delete it.\n{cause}"
                    )));
                    continue;
                }
            };
            let (unused, mut deeds) = (unused(&spec, &file), Vec::new());
            let names = unused.iter().map(|name| format!("`{name}`"));
            let names = Vec::from_iter(names).join(", ");
            if let Some(written) = self.written.remove(&spec) {
                let written = counted(written.len(), "snapshot");
                deeds.push(format!("Wrote {written} to {shown}."));
            }
            if prune && !unused.is_empty() {
                file.snapshots.retain(|name, _| !unused.contains(name));
                deeds.push(format!("Removed as unused from {shown}: {names}."));
            } else if !unused.is_empty() {
                let advice = "`parity test -u` with no filter removes what is unused.";
                notices.push(Ok(format!("Unused in {shown}: {names}. {advice}")));
            }
            if !deeds.is_empty() {
                let saved = save(&file, &path).map(|()| deeds.join(" "));
                notices
                    .push(saved.map_err(|cause| format!("{shown} could not be written: {cause}")));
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

fn save(file: &SnapshotFile, path: &Path) -> io::Result<()> {
    if file.snapshots.is_empty() {
        return fs::remove_file(path);
    }
    let text = file.to_text(path).map_err(io::Error::other)?;
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // tempfile's own files are private to their owner.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(text.as_bytes())?;
    draft.persist(path)?;
    Ok(())
}
