//! Reads what is at one path.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use mcp_parity_model::{FileKind, FileState, Limit, Limits};
use sha2::{Digest, Sha256};

use super::{LastLink, confine};

/// Everything but the contents.
pub(super) fn describe(path: &Path, metadata: &Metadata) -> FileState {
    let mut state = FileState::new(match metadata.file_type() {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Dir,
        kind if kind.is_symlink() => FileKind::Symlink,
        _ => FileKind::Special,
    });
    if metadata.is_symlink() {
        state.target = fs::read_link(path)
            .ok()
            .map(|target| target.to_string_lossy().into_owned());
    } else {
        state.mode = mode(metadata);
    }
    state.size = metadata.is_file().then_some(metadata.len());
    state
}

#[cfg(unix)]
fn mode(metadata: &Metadata) -> Option<String> {
    Some(format!(
        "{:03o}",
        std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
    ))
}

#[cfg(not(unix))]
fn mode(_metadata: &Metadata) -> Option<String> {
    None
}

/// The bytes of a regular file.
pub(super) fn contents(path: &Path, limits: &Limits) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let most = limits.get(Limit::FileSize) as u64;
    if size > most {
        let bound = limits.bound(Limit::FileSize);
        return Err(io::Error::other(format!("it is larger than {bound}")));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    let digits = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// What a `files` expectation finds at `path`.
pub(crate) fn read_for_expectation(
    dir: &Path,
    path: &str,
    limits: &Limits,
) -> Result<Option<(FileState, Vec<u8>)>, String> {
    let resolved = confine(dir, path, LastLink::Keep)?;
    let unreadable = |cause| format!("`{path}` could not be read: {cause}");
    let metadata = match fs::symlink_metadata(&resolved) {
        Ok(metadata) => metadata,
        Err(cause) => {
            let absent = [io::ErrorKind::NotFound, io::ErrorKind::NotADirectory];
            return if absent.contains(&cause.kind()) {
                Ok(None)
            } else {
                Err(unreadable(cause))
            };
        }
    };
    let mut state = describe(&resolved, &metadata);
    let bytes = if metadata.is_file() {
        contents(&resolved, limits).map_err(unreadable)?
    } else {
        Vec::new()
    };
    state.text = str::from_utf8(&bytes)
        .ok()
        .filter(|_| metadata.is_file())
        .map(str::to_owned);
    Ok(Some((state, bytes)))
}
