//! Writes the report's files.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::{panic, thread};

use mcp_parity_files::{Draft, Visibility};
use mcp_parity_model::Report;

use crate::{Detail, Format};

/// A report file, or its folder, could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
#[non_exhaustive]
pub struct SaveError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Fewer results than this are written in less time than a thread would save.
const MIN_RESULTS_FOR_THREADS: usize = 200;

/// Writes `report.json` and `report.html` into `dir`, which it makes, and returns their paths.
/// A reader of either sees the old file or the new one, never a part. A file of that name that
/// parity did not write is an error, and stays as it is.
pub fn save(report: &Report, dir: &Path) -> Result<Vec<PathBuf>, SaveError> {
    save_as(report, dir, &[Format::Json, Format::Html])
}

/// As [`save`], with a file for each of the `formats`. One that fails does not stop the others.
pub fn save_as(report: &Report, dir: &Path, formats: &[Format]) -> Result<Vec<PathBuf>, SaveError> {
    fs::create_dir_all(dir).map_err(|cause| SaveError {
        path: dir.to_owned(),
        cause,
    })?;
    let files = formats.iter().copied();
    let files = Vec::from_iter(files.filter_map(|one| Some((dir.join(one.file_name()?), one))));
    let write = |(path, format): &(PathBuf, Format)| {
        Draft::new(path, Visibility::Usual, |out| {
            format.write(report, Detail::default(), out)
        })
    };
    let drafts = match report.results.len() < MIN_RESULTS_FOR_THREADS {
        true => files.iter().map(write).collect(),
        false => side_by_side(&files, write),
    };
    // A report can be made again, so no run waits for the disk to make one safe from a power cut.
    let saved = files
        .into_iter()
        .zip(drafts)
        .map(|((path, format), draft)| {
            // Checked last, since a file may have come while a large report was written.
            let saved = draft.and_then(|draft| match format.is_foreign(&path) {
                true => Err(io::Error::other(
                    "it is not a report of parity; move it, or name another folder",
                )),
                false => draft.swap_in(),
            });
            match saved {
                Ok(()) => Ok(path),
                Err(cause) => Err(SaveError { path, cause }),
            }
        });
    Vec::from_iter(saved).into_iter().collect()
}

/// Maps the first item on this thread, and each other on its own if the system grants one.
fn side_by_side<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let map = &map;
        let spawn = |item| {
            thread::Builder::new()
                .spawn_scoped(scope, move || map(item))
                .ok()
        };
        let threads = [None].into_iter().chain(items.iter().skip(1).map(spawn));
        let work = items.iter().zip(Vec::from_iter(threads));
        let done = work.map(|(item, thread)| match thread {
            Some(thread) => (thread.join()).unwrap_or_else(|cause| panic::resume_unwind(cause)),
            None => map(item),
        });
        done.collect()
    })
}
