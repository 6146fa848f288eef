//! Finds what a step changed on disk.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_image::Header;
use mcp_parity_model::{Bound, FileKind, FileState, Limit, Limits};

use super::state::{contents, describe, sha256};
use super::{FEW_BYTES, FEW_ENTRIES};
use crate::Environment;

/// An image is kept up to so many times the size of a text, and all of a step up to so many.
const IMAGE_FACTOR: usize = 8;
const STEP_FACTOR: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct FileListing(BTreeMap<PathBuf, ListedFile>);

#[derive(Debug, Clone)]
struct ListedFile {
    /// A file's contents are here as a hash only.
    state: FileState,
    changed_at: Option<SystemTime>,
    /// A later write would change `changed_at`, so the hash holds until then.
    settled: bool,
}

impl FileListing {
    /// Reads the tree at `root`. Files that `earlier` has, untouched since, are not read again.
    pub(crate) fn take(root: &Path, earlier: &Self, limits: &Limits) -> Self {
        let mut bytes_read = 0;
        let mut entries = BTreeMap::new();
        let mut unvisited = vec![root.to_path_buf()];
        while let Some(path) = unvisited.pop() {
            let Ok(metadata) = fs::symlink_metadata(&path) else {
                continue;
            };
            let mut entry = ListedFile::read(
                &path,
                &metadata,
                earlier.0.get(&path),
                &mut bytes_read,
                limits,
            );
            if metadata.is_dir() {
                let room = limits
                    .get(Limit::WorkspaceEntries)
                    .saturating_sub(entries.len() + unvisited.len());
                match children(&path, room, limits) {
                    Ok(children) => unvisited.extend(children),
                    Err(reason) => entry.state.unread = Some(reason),
                }
            }
            entries.insert(path, entry);
        }
        Self(entries)
    }

    /// As [`Self::take`], unless that is more work than handing it to another thread.
    pub(crate) fn take_if_small(root: &Path, earlier: &Self, mut limits: Limits) -> Option<Self> {
        for (limit, most) in [
            (Limit::WorkspaceEntries, FEW_ENTRIES),
            (Limit::WorkspaceSize, FEW_BYTES),
        ] {
            limits.set(Bound::new(limit, most.min(limits.get(limit)) as u64));
        }
        let taken = (earlier.0.len() < FEW_ENTRIES).then(|| Self::take(root, earlier, &limits))?;
        let is_whole = taken.0.values().all(|entry| entry.state.unread.is_none());
        is_whole.then_some(taken)
    }

    /// Whether some file holds exactly this text.
    pub(crate) fn has_contents(&self, text: &str) -> bool {
        let hash = std::cell::LazyCell::new(|| sha256(text.as_bytes()));
        let mut files = self.0.values().map(|entry| &entry.state);
        files
            .any(|file| file.size == Some(text.len() as u64) && file.sha256.as_ref() == Some(&hash))
    }

    pub(crate) fn is_small(&self) -> bool {
        let sizes = self.0.values().filter_map(|entry| entry.state.size);
        self.0.len() <= FEW_ENTRIES && sizes.fold(0, u64::saturating_add) <= FEW_BYTES as u64
    }

    pub(crate) fn differs_from(&self, before: &Self) -> bool {
        let differ = |(now, then): ((&PathBuf, &ListedFile), (&PathBuf, &ListedFile))| {
            now.0 != then.0 || now.1.differs_from(then.1)
        };
        self.0.len() != before.0.len() || self.0.iter().zip(&before.0).any(differ)
    }

    /// What differs from `before`, by path from `dir`, with private paths in contents masked.
    pub(crate) fn changes(
        &self,
        before: &Self,
        dir: &Path,
        environment: &Environment,
        limits: &Limits,
    ) -> BTreeMap<String, FileState> {
        let mut changes = BTreeMap::new();
        let mut room = limits.get(Limit::FileTextSize).saturating_mul(STEP_FACTOR);
        for (path, entry) in &self.0 {
            if before
                .0
                .get(path)
                .is_none_or(|earlier| entry.differs_from(earlier))
            {
                let mut state = entry.state.clone();
                if state.sha256.take().is_some() {
                    fill_contents(&mut state, path, dir, environment, &mut room, limits);
                }
                changes.insert(name_from(dir, path), state);
            }
        }
        for path in before.0.keys().filter(|path| !self.0.contains_key(*path)) {
            changes.insert(name_from(dir, path), FileState::new(FileKind::Removed));
        }
        changes
    }
}

impl ListedFile {
    fn read(
        path: &Path,
        metadata: &Metadata,
        earlier: Option<&Self>,
        bytes_read: &mut usize,
        limits: &Limits,
    ) -> Self {
        let mut state = describe(path, metadata);
        if !metadata.is_file() {
            return Self {
                state,
                changed_at: None,
                settled: true,
            };
        }
        let changed_at = changed_at(metadata);
        if let Some(earlier) = earlier.filter(|e| e.settled && e.changed_at == changed_at)
            && earlier.state.size == state.size
        {
            return earlier.clone();
        }
        let settled = changed_at.is_some_and(is_settled);
        let size = usize::try_from(metadata.len()).ok();
        // One that is too large by itself is told as such.
        let size = size
            .filter(|size| *size <= limits.get(Limit::FileSize))
            .unwrap_or(0);
        // Sparse files cost a server nothing, however many it makes.
        let read = match limits.passed([(Limit::WorkspaceSize, bytes_read.saturating_add(size))]) {
            Some(bound) => Err(format!("the files come to more than {bound}")),
            None => contents(path, limits).map_err(|cause| cause.to_string()),
        };
        match read {
            Ok(bytes) => {
                *bytes_read += bytes.len();
                state.sha256 = Some(sha256(&bytes));
            }
            Err(cause) => state.unread = Some(cause),
        }
        Self {
            state,
            changed_at,
            settled,
        }
    }

    fn differs_from(&self, earlier: &Self) -> bool {
        let touched_unseen = self.state.unread.is_some() && self.changed_at != earlier.changed_at;
        self.state != earlier.state || touched_unseen
    }
}

fn children(folder: &Path, room: usize, limits: &Limits) -> Result<Vec<PathBuf>, String> {
    let entries = fs::read_dir(folder).map_err(|cause| cause.to_string())?;
    let paths: Vec<_> = entries
        .flatten()
        .take(room + 1)
        .map(|entry| entry.path())
        .collect();
    if paths.len() > room {
        let bound = limits.bound(Limit::WorkspaceEntries);
        return Err(format!("the workspace has more than {bound}"));
    }
    Ok(paths)
}

fn fill_contents(
    state: &mut FileState,
    path: &Path,
    dir: &Path,
    environment: &Environment,
    room: &mut usize,
    limits: &Limits,
) {
    let most = limits.get(Limit::FileTextSize);
    let mut bytes = match contents(path, limits) {
        Ok(bytes) => bytes,
        Err(cause) => return state.unread = Some(cause.to_string()),
    };
    match str::from_utf8(&bytes) {
        Ok(text) if text.len() <= most.min(*room) => {
            *room -= text.len();
            state.text = Some(
                environment
                    .masked(text, Some(dir))
                    .unwrap_or_else(|| text.to_owned()),
            );
        }
        _ => {
            if bytes.len() <= most.saturating_mul(IMAGE_FACTOR).min(*room)
                && Header::read(&bytes).is_some()
            {
                *room -= bytes.len();
                state.image = Some(BASE64_STANDARD.encode(&bytes));
            }
            environment.mask_bytes(&mut bytes);
            state.sha256 = Some(sha256(&bytes));
        }
    }
}

/// `dir` lies directly in the workspace, so any other path there is one step up.
fn name_from(dir: &Path, path: &Path) -> String {
    let (prefix, relative) = match path.strip_prefix(dir) {
        Ok(inside) => (None, inside),
        Err(_) => (
            Some("..".to_owned()),
            dir.parent()
                .and_then(|up| path.strip_prefix(up).ok())
                .unwrap_or(path),
        ),
    };
    // Two names that are not UTF-8 must not fall together.
    let parts = relative.iter().map(|part| match part.to_str() {
        Some(text) => text.to_owned(),
        None => part.as_encoded_bytes().escape_ascii().to_string(),
    });
    let parts: Vec<_> = prefix.into_iter().chain(parts).collect();
    if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    }
}

/// File times come from a coarse clock, so two writes in one tick look like one.
fn is_settled(changed_at: SystemTime) -> bool {
    let since_epoch = changed_at
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default();
    let tick = Duration::from_millis(if since_epoch.subsec_nanos() == 0 {
        2000
    } else {
        50
    });
    changed_at.elapsed().is_ok_and(|age| age > tick)
}

/// Unlike the modification time, a program cannot set it back.
#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since_epoch = Duration::new(
        metadata.ctime().try_into().ok()?,
        metadata.ctime_nsec().try_into().ok()?,
    );
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

#[cfg(not(unix))]
fn changed_at(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::files::{set_mode, symlink};

    #[test]
    fn every_kind_of_change_is_seen_and_nothing_else() {
        let (environment, limits) = (
            Environment::new(None, Default::default()).unwrap(),
            &Limits::DEFAULT,
        );
        let dir = environment.workspace().join("case");
        fs::create_dir(&dir).unwrap();
        for name in ["same", "edited", "chmodded", "removed"] {
            fs::write(dir.join(name), "one").unwrap();
        }
        let before = FileListing::take(environment.workspace(), &FileListing::default(), limits);
        fs::write(dir.join("same"), "one").unwrap();
        fs::write(dir.join("edited"), "two").unwrap();
        set_mode(&dir.join("chmodded"), 0o751).unwrap();
        fs::remove_file(dir.join("removed")).unwrap();
        fs::write(dir.join("../stray"), dir.to_str().unwrap()).unwrap();
        symlink(Path::new("."), &dir.join("loop")).unwrap();

        let changes = FileListing::take(environment.workspace(), &before, limits).changes(
            &before,
            &dir,
            &environment,
            limits,
        );
        let names: Vec<_> = changes.keys().collect();
        assert_eq!(names, ["../stray", "chmodded", "edited", "loop", "removed"]);
        assert_eq!(changes["../stray"].text.as_deref(), Some("{{ dir }}"));
        assert_eq!(changes["chmodded"].mode.as_deref(), Some("751"));
        assert_eq!(changes["edited"].text.as_deref(), Some("two"));
        assert_eq!(changes["loop"].target.as_deref(), Some("."));
        assert_eq!(changes["removed"].kind, FileKind::Removed);
    }
}
