//! `ignoreFiles`, which reads like a `.gitignore`.

use globset::{GlobBuilder, GlobMatcher};
use mcp_parity_model::FileKind;

use super::SettingsError;

#[derive(Debug, Clone, Default)]
pub(crate) struct IgnoreFiles(Vec<FileGlob>);

#[derive(Debug, Clone)]
struct FileGlob {
    glob: GlobMatcher,
    negated: bool,
    only_folders: bool,
}

impl FileGlob {
    fn new(written: &str) -> Result<Self, SettingsError> {
        let pattern = written.strip_prefix('!').unwrap_or(written);
        let name = pattern.trim_end_matches('/');
        let glob = if name.contains('/') {
            name.trim_start_matches("./").trim_start_matches('/').into()
        } else {
            format!("**/{name}")
        };
        let glob = GlobBuilder::new(&glob).literal_separator(true).build();
        let glob =
            glob.map_err(|e| SettingsError::new("compare.ignoreFiles", written, e.kind()))?;
        Ok(Self {
            glob: glob.compile_matcher(),
            negated: written.starts_with('!'),
            only_folders: pattern.ends_with('/'),
        })
    }
}

impl IgnoreFiles {
    pub(super) fn new(patterns: &[String]) -> Result<Self, SettingsError> {
        let patterns = patterns.iter().map(|pattern| FileGlob::new(pattern));
        patterns.collect::<Result<_, _>>().map(Self)
    }

    /// `path` is from the case's `dir`, so `../x` is `x` from the workspace.
    pub(crate) fn covers(&self, path: &str, kind: FileKind) -> bool {
        let mut parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        parents.any(|parent| !parent.ends_with("..") && self.names(parent, true))
            || self.names(path, matches!(kind, FileKind::Dir | FileKind::Removed))
    }

    /// The last pattern that matches decides.
    fn names(&self, path: &str, may_be_folder: bool) -> bool {
        let spellings = [path, path.trim_start_matches("../")];
        let deciding = self.0.iter().rfind(|pattern| {
            (may_be_folder || !pattern.only_folders)
                && spellings.iter().any(|path| pattern.glob.is_match(path))
        });
        deciding.is_some_and(|pattern| !pattern.negated)
    }
}
