//! Writes a file so that a reader sees the old one or the new one, never a part.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Visibility, folder_of};

const PREFIX: &str = ".parity-draft-";

/// The new contents of a file, in a hidden file beside it. Dropping it removes the hidden file.
#[must_use = "the file changes only with `replace` or `create`"]
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// Makes the folder of `path` too.
    pub fn new(
        path: &Path,
        access: Visibility,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let folder = folder_of(path);
        access.make_folder(folder)?;
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .make_in(folder, |path| access.options().create_new(true).open(path))?;
        let old = fs::metadata(path).ok().filter(fs::Metadata::is_file);
        if let (Some(old), Visibility::Usual) = (old, access)
            && old.permissions() != file.as_file().metadata()?.permissions()
        {
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut out = BufWriter::new(file.as_file());
        write(&mut out)?;
        out.into_inner()?;
        let path = path.to_owned();
        Ok(Self { file, path })
    }

    /// Fails with `AlreadyExists` if anything has the name, even a link to nothing.
    pub fn create(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist_noclobber(&self.path)?;
        Ok(())
    }

    /// The file is whole even after a power cut. A link is replaced, and its target left alone.
    pub fn replace(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.replace_unsynced()
    }

    /// The fastest way, for a large file that can be made again: a power cut may leave it empty.
    pub fn swap_in(self) -> io::Result<()> {
        // ext4 sends a file to the disk when it is renamed over another, but not when the two are
        // exchanged. The old one then goes with the draft.
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            let (draft, path) = (self.file.path(), &self.path);
            if path.is_file() && renameat_with(CWD, draft, CWD, path, RenameFlags::EXCHANGE).is_ok()
            {
                return Ok(());
            }
        }
        self.replace_unsynced()
    }

    /// As [`Self::replace`] without waiting for the disk, for a file that is written often.
    pub fn replace_unsynced(self) -> io::Result<()> {
        // A rename would put a plain file in place of a pipe or a device.
        if fs::metadata(&self.path).is_ok_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        self.file.persist(&self.path)?;
        Ok(())
    }
}

/// Writes `text` to `path` in one step, whatever file is there.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    Draft::new(path, Visibility::Usual, |out| {
        out.write_all(text.as_bytes())
    })?
    .replace()
}

/// Removes the drafts that killed processes left. Call it only under a lock that every writer of
/// the folder takes.
pub fn remove_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(PREFIX) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
