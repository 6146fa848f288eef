//! Changes to the folder, by one process at a time.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;

/// Far longer than writing takes. Only a suspended process holds the lock for that long.
const LOCK_PATIENCE: Duration = Duration::from_secs(60);
const LOCK_POLL: Duration = Duration::from_millis(10);
const DRAFT: &str = "draft";

/// The sole right to change a folder. The system takes it from a process that dies.
pub(crate) struct Writer<'a> {
    folder: &'a Path,
    _lock: File,
}

impl<'a> Writer<'a> {
    pub(crate) fn lock(folder: &'a Path) -> Result<Self, Error> {
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        let made = folders.recursive(true).create(folder);
        made.map_err(Error::system(folder))?;
        let path = folder.join("lock");
        let lock = private_file(&path).map_err(Error::system(&path))?;
        let began = Instant::now();
        while let Err(error) = lock.try_lock() {
            if !matches!(error, TryLockError::WouldBlock) || began.elapsed() > LOCK_PATIENCE {
                return Err(Error::system(&path)(error));
            }
            thread::sleep(LOCK_POLL);
        }
        let writer = Self {
            folder,
            _lock: lock,
        };
        // Only a writer that died leaves one.
        writer.remove(&folder.join(DRAFT))?;
        Ok(writer)
    }

    pub(crate) fn replace(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let draft = self.folder.join(DRAFT);
        let written = private_file(&draft).and_then(|file| {
            let mut out = BufWriter::new(file);
            write(&mut out)?;
            out.into_inner()?.sync_all()?;
            fs::rename(&draft, path)
        });
        if written.is_err() {
            fs::remove_file(&draft).ok();
        }
        written.map_err(Error::system(path))
    }

    pub(crate) fn remove(&self, path: &Path) -> Result<(), Error> {
        match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(Error::system(path)),
        }
    }
}

fn private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).truncate(false).open(path)
}
