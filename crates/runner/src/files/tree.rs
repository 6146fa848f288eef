//! Removes whole trees without following a link in them, and sets modes and links.

use std::fs;
use std::io;
use std::path::Path;

use super::{FEW_BYTES, FEW_ENTRIES};

/// Removes whatever is at `path`, read-only folders included. Nothing there is fine.
pub(crate) fn remove_tree(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(there) if there.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock(path)?;
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    }
}

/// Whether it is a folder with no more than a few small files in it.
pub(crate) fn holds_few_files(path: &Path) -> bool {
    let is_small = |entry: io::Result<fs::DirEntry>| {
        let found = entry.and_then(|entry| entry.metadata());
        found.is_ok_and(|found| found.is_file() && found.len() <= FEW_BYTES as u64)
    };
    !path.is_symlink()
        && fs::read_dir(path).is_ok_and(|mut entries| {
            entries.by_ref().take(FEW_ENTRIES).all(is_small) && entries.next().is_none()
        })
}

fn unlock(root: &Path) -> io::Result<()> {
    let mut folders = vec![root.to_path_buf()];
    while let Some(folder) = folders.pop() {
        set_mode(&folder, 0o700)?;
        for entry in fs::read_dir(folder)?.flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
    }
    Ok(())
}

#[cfg(unix)]
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(windows)]
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

#[cfg(unix)]
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}
