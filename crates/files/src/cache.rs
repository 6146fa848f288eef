//! The folder for what parity can make again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Visibility;

/// `NAME` in `PARITY_CACHE`, or else in `parity` in the user's folder for caches. It is made.
pub fn cache_folder(name: &str) -> io::Result<PathBuf> {
    let named = |variable| {
        std::env::var_os(variable)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let caches = named("XDG_CACHE_HOME")
        .or_else(|| named("LOCALAPPDATA").filter(|_| cfg!(windows)))
        .or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let root = named("PARITY_CACHE").or(caches.map(|caches| caches.join("parity")));
    let folder = root
        .ok_or_else(|| io::Error::other("there is no home folder; set PARITY_CACHE"))?
        .join(name);
    Visibility::Private.make_folder(&folder)?;
    Ok(folder)
}

/// Removes all but the `count` entries that were changed last, as far as it can.
pub fn keep_newest(folder: &Path, count: usize) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut all = Vec::from_iter(
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))),
    );
    all.sort();
    for (_, path) in all.iter().rev().skip(count) {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
}
