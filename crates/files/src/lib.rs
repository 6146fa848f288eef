//! Atomic writes, file locks and text decoding. The caller decides whether a file may be replaced.

mod cache;
mod draft;
mod lock;
mod state;
#[cfg(all(test, unix))]
mod tests;
mod text;

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

pub use cache::{cache_folder, keep_newest};
pub use draft::{Draft, remove_drafts, replace};
pub use lock::Lock;
pub use state::state_path;
pub use text::{decode_text, read_text};

/// Who may read a new file, and the folders that are made for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    /// Whoever the umask allows. A file that replaces another takes its permissions.
    Usual,
    /// Only the owner, from the moment that the file exists.
    Private,
}

impl Visibility {
    fn make_folder(self, folder: &Path) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        if self == Self::Private {
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        }
        builder.recursive(true).create(folder)
    }

    fn options(self) -> OpenOptions {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        if self == Self::Private {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options.write(true);
        options
    }
}

/// Whether both paths lead to one existing file, however they are spelled or linked.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    // The comparison opens them, which would never return for a pipe.
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Whether a write to `path` would lose something: a link, a folder, or a file that is not empty
/// and whose first kilobyte `is_own` does not recognise.
pub fn is_foreign(path: &Path, is_own: impl FnOnce(&str) -> bool) -> bool {
    let Ok(found) = path.symlink_metadata() else {
        return false;
    };
    let mut start = Vec::new();
    let mut read = || File::open(path)?.take(1024).read_to_end(&mut start);
    if !found.is_file() || read().is_err() {
        return true;
    }
    let start = String::from_utf8_lossy(&start);
    !start.is_empty() && !is_own(start.trim_start_matches('\u{feff}'))
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|one| !one.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}
