//! The folder outside which the page can name no file.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use mcp_parity_files::{Lock, replace};
use mcp_parity_spec::Config;

use crate::http::ApiError;

pub(crate) struct Project {
    /// With links resolved.
    pub(crate) root: PathBuf,
}

impl Project {
    pub(crate) fn of(config: &Config) -> io::Result<Self> {
        let root = config.project().canonicalize()?;
        Ok(Self { root })
    }

    pub(crate) fn name(&self) -> String {
        let name = self.root.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    /// How the page names `path`, if it may.
    pub(crate) fn relative(&self, path: &Path) -> Option<String> {
        let real = resolved(path).ok()?;
        let parts = real.strip_prefix(&self.root).ok()?.iter();
        let parts = parts.map(|part| part.to_str().filter(|name| !name.starts_with('.')));
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// Where `name` really is, which need not exist. Hidden folders such as `.git` are outside.
    pub(crate) fn file(&self, name: &str) -> Result<PathBuf, ApiError> {
        let is_plain = |part| matches!(part, Component::Normal(_));
        let inside = (Path::new(name).components().all(is_plain))
            .then(|| self.relative(&self.root.join(name)))
            .flatten();
        let inside = inside.ok_or_else(|| {
            ApiError::new(403, format!("`{name}` is outside the project, or hidden."))
        })?;
        Ok(self.root.join(inside))
    }
}

/// With the links resolved in as much of it as exists. A link to nothing is an error.
pub(crate) fn resolved(path: &Path) -> io::Result<PathBuf> {
    match (path.symlink_metadata(), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolved(parent)?.join(name)),
        _ => path.canonicalize(),
    }
}

/// None if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>, ApiError> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(format!("Cannot read {}: {cause}", path.display()).into()),
    }
}

/// Replaces the file at once, provided that it still holds the `old` text.
pub(crate) fn write(path: &Path, old: Option<&str>, text: &str) -> Result<(), ApiError> {
    let shown = path.display();
    let failed = |cause: io::Error| ApiError::from(format!("Cannot write {shown}: {cause}"));
    if fs::metadata(path).is_ok_and(|old| old.permissions().readonly()) {
        return Err(failed(io::Error::other("it is read-only")));
    }
    let _lock = Lock::beside(path).map_err(failed)?;
    if read(path)?.as_deref() != old {
        let message = format!("{shown} has just changed, so nothing was saved. Try again.");
        return Err(ApiError::new(409, message));
    }
    replace(path, text).map_err(failed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("spec.yaml");
        assert!(write(&path, None, "first").is_ok());
        for stale in [None, Some("earlier")] {
            assert!(write(&path, stale, "second").is_err());
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
        assert!(write(&path, Some("first"), "second").is_ok());
    }
}
