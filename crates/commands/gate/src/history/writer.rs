//! Changes to the folder, by one process at a time.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use mcp_parity_files::{Draft, Lock, Visibility, remove_drafts};

use crate::history::Error;

/// The sole right to change a folder.
pub(crate) struct Writer {
    _lock: Lock,
}

impl Writer {
    pub(crate) fn lock(folder: &Path) -> Result<Self, Error> {
        let lock = Lock::private(&folder.join("lock")).map_err(Error::system(folder))?;
        remove_drafts(folder).map_err(Error::system(folder))?;
        Ok(Self { _lock: lock })
    }

    pub(crate) fn replace(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let draft = Draft::new(path, Visibility::Private, write);
        draft.and_then(Draft::replace).map_err(Error::system(path))
    }

    pub(crate) fn remove(&self, path: &Path) -> Result<(), Error> {
        match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(Error::system(path)),
        }
    }
}
