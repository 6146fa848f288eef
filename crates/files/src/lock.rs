//! Lets one process at a time read a file, change it and write it back.

use std::fs::{self, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use same_file::Handle;

use crate::{Visibility, folder_of};

/// Longer than the one request for which a login holds its lock. Only a suspended process holds a
/// lock for that long.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(10);

/// Held until it is dropped. The system takes it from a process that dies.
pub struct Lock {
    _file: Handle,
    /// The lock file, if it is to be removed on release.
    temporary: Option<PathBuf>,
}

impl Lock {
    /// Waits for the lock file at `path`, in a folder of parity's own. The file stays.
    pub fn private(path: &Path) -> io::Result<Self> {
        Ok(Self {
            _file: acquire(path, Visibility::Private)?,
            temporary: None,
        })
    }

    /// Waits for the folder of `file`, which is in the user's project and so keeps no lock file.
    pub fn beside(file: &Path) -> io::Result<Self> {
        let path = folder_of(file).join(".parity-lock");
        Ok(Self {
            _file: acquire(&path, Visibility::Usual)?,
            temporary: Some(path),
        })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(path) = &self.temporary {
            fs::remove_file(path).ok();
        }
    }
}

fn acquire(path: &Path, access: Visibility) -> io::Result<Handle> {
    access.make_folder(folder_of(path))?;
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        let file = access.options().create(true).open(path)?;
        match file.try_lock() {
            Ok(()) => {
                // The last holder may have removed the file since it was opened here, and a lock
                // on a removed file keeps nobody out.
                let held = Handle::from_file(file)?;
                if Handle::from_path(path).is_ok_and(|current| current == held) {
                    return Ok(held);
                }
            }
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error),
        }
        thread::sleep(POLL);
    }
    let message = format!("another process keeps {} locked", path.display());
    Err(io::Error::new(io::ErrorKind::TimedOut, message))
}
