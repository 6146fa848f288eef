//! Finds what a step changed on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_image::Header;
use mcp_parity_model::{Bound, FileKind, FileState, Limit, Limits};

use super::state::{contents, describe, sha256};
use super::watch::Watch;
use super::{FEW_BYTES, FEW_ENTRIES};
use crate::Environment;

/// An image is kept up to so many times the size of a text, and all of a step up to so many.
const IMAGE_FACTOR: usize = 8;
const STEP_FACTOR: usize = 16;

/// A workspace that has been large for so many scans gets a [`Watch`].
const SCANS_BEFORE_WATCHING: usize = 8;

type Entries = BTreeMap<PathBuf, ListedFile>;

/// What is in one folder, as of the last refresh.
#[derive(Debug, Default)]
pub(crate) struct FileListing {
    entries: Entries,
    /// What was at each path that has changed since [`Self::mark`].
    marked: BTreeMap<PathBuf, Option<ListedFile>>,
    large_scans: usize,
    watch: Option<Watch>,
    /// The trees that the next refresh must read.
    stale: BTreeSet<PathBuf>,
}

/// What is now at each path that changed. A file's contents are here as a hash only.
pub(crate) struct Changes(Vec<(PathBuf, FileState)>);

#[derive(Debug, Clone)]
struct ListedFile {
    /// A file's contents are here as a hash only.
    state: FileState,
    changed_at: Option<SystemTime>,
    /// A later write would change `changed_at`, so the hash holds until then.
    settled: bool,
}

impl FileListing {
    /// Reads the tree at `root`. Files that are untouched since the last time are not read again.
    pub(crate) fn refresh(&mut self, root: &Path, limits: &Limits) -> Changes {
        self.large_scans += usize::from(self.entries.len() > FEW_ENTRIES);
        if self.large_scans == SCANS_BEFORE_WATCHING {
            self.large_scans += 1;
            self.watch = Watch::new();
            self.stale.insert(root.to_owned());
        }
        self.find_stale(root);
        let found = self.scan(limits);
        self.replace_stale(found, limits)
    }

    /// As [`Self::refresh`], unless that is more work than handing it to another thread.
    pub(crate) fn refresh_if_small(&mut self, root: &Path, limits: &Limits) -> Option<Changes> {
        let mut tight = *limits;
        for (limit, most) in [
            (Limit::WorkspaceEntries, FEW_ENTRIES),
            (Limit::WorkspaceSize, FEW_BYTES),
        ] {
            tight.set(Bound::new(limit, most.min(limits.get(limit)) as u64));
        }
        self.find_stale(root);
        let is_large = self.stale.contains(root) && self.entries.len() >= FEW_ENTRIES;
        let found = (!is_large && self.stale.len() < FEW_ENTRIES).then(|| self.scan(&tight))?;
        let is_whole = found.values().all(|entry| entry.state.unread.is_none());
        is_whole.then(|| self.replace_stale(found, limits))
    }

    fn find_stale(&mut self, root: &Path) {
        let touched = self.watch.as_mut().and_then(Watch::touched);
        self.stale
            .extend(touched.unwrap_or_else(|| vec![root.to_owned()]));
        let mut outer = None::<PathBuf>;
        self.stale.retain(|path| {
            let is_inner = outer.as_ref().is_some_and(|outer| path.starts_with(outer));
            if !is_inner {
                outer = Some(path.clone());
            }
            !is_inner
        });
    }

    fn scan(&mut self, limits: &Limits) -> Entries {
        let (mut bytes_read, mut found) = (0, Entries::new());
        let mut unvisited = Vec::from_iter(self.stale.iter().cloned());
        while let Some(path) = unvisited.pop() {
            let Ok(metadata) = fs::symlink_metadata(&path) else {
                continue;
            };
            self.watch.take_if(|watch| !watch.covers(&path, &metadata));
            let earlier = self.entries.get(&path);
            let mut entry = ListedFile::read(&path, &metadata, earlier, &mut bytes_read, limits);
            if metadata.is_dir() {
                let room = limits
                    .get(Limit::WorkspaceEntries)
                    .saturating_sub(found.len() + unvisited.len());
                match children(&path, room, limits) {
                    Ok(children) => unvisited.extend(children),
                    Err(reason) => entry.state.unread = Some(reason),
                }
            }
            found.insert(path, entry);
        }
        found
    }

    fn replace_stale(&mut self, found: Entries, limits: &Limits) -> Changes {
        let mut gone = Vec::new();
        for top in std::mem::take(&mut self.stale) {
            let below = self
                .entries
                .range::<PathBuf, _>(&top..)
                .map(|(path, _)| path);
            let below = below.take_while(|path| path.starts_with(&top));
            gone.extend(below.filter(|path| !found.contains_key(*path)).cloned());
        }
        let mut changes = Vec::new();
        let found = found.into_iter().map(|(path, entry)| (path, Some(entry)));
        for (path, now) in found.chain(gone.into_iter().map(|path| (path, None))) {
            let then = match now.clone() {
                Some(entry) => self.entries.insert(path.clone(), entry),
                None => self.entries.remove(&path),
            };
            if differ(now.as_ref(), then.as_ref()) {
                let marked = self.marked.remove(&path).unwrap_or(then);
                if differ(now.as_ref(), marked.as_ref()) {
                    self.marked.insert(path.clone(), marked);
                }
                let removed = || FileState::new(FileKind::Removed);
                changes.push((path, now.map_or_else(removed, |entry| entry.state)));
            }
        }
        // Only a scan of the whole tree applies this limit.
        self.watch
            .take_if(|_| self.entries.len() > limits.get(Limit::WorkspaceEntries));
        Changes(changes)
    }

    /// Whether some file holds exactly this text.
    pub(crate) fn has_contents(&self, text: &str) -> bool {
        let hash = std::cell::LazyCell::new(|| sha256(text.as_bytes()));
        let mut files = self.entries.values().map(|entry| &entry.state);
        files
            .any(|file| file.size == Some(text.len() as u64) && file.sha256.as_ref() == Some(&hash))
    }

    pub(crate) fn mark(&mut self) {
        self.marked.clear();
    }

    pub(crate) fn differs_from_mark(&self) -> bool {
        !self.marked.is_empty()
    }
}

fn differ(now: Option<&ListedFile>, then: Option<&ListedFile>) -> bool {
    match now.zip(then) {
        Some((now, then)) => now.differs_from(then),
        None => now.is_some() != then.is_some(),
    }
}

impl Changes {
    pub(crate) fn is_small(&self) -> bool {
        let sizes = self.0.iter().filter_map(|(_, state)| state.size);
        self.0.len() <= FEW_ENTRIES && sizes.fold(0, u64::saturating_add) <= FEW_BYTES as u64
    }

    /// By path from `dir`, with the contents, and with private paths in those masked.
    pub(crate) fn read(
        self,
        dir: &Path,
        environment: &Environment,
        limits: &Limits,
    ) -> BTreeMap<String, FileState> {
        let mut room = limits.get(Limit::FileTextSize).saturating_mul(STEP_FACTOR);
        let named = self.0.into_iter().map(|(path, mut state)| {
            if state.sha256.take().is_some() {
                fill_contents(&mut state, &path, dir, environment, &mut room, limits);
            }
            (name_from(dir, &path), state)
        });
        named.collect()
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
        check_changes(0);
        check_changes(2 * FEW_ENTRIES);
    }

    fn check_changes(other_files: usize) {
        let (environment, limits) = (
            Environment::new(None, Default::default()).unwrap(),
            &Limits::DEFAULT,
        );
        let dir = environment.workspace().join("case");
        fs::create_dir(&dir).unwrap();
        for name in ["same", "edited", "chmodded", "removed"] {
            fs::write(dir.join(name), "one").unwrap();
        }
        for number in 0..other_files {
            fs::write(dir.join(number.to_string()), "").unwrap();
        }
        let mut listing = FileListing::default();
        let mut refresh = || {
            let root = environment.workspace();
            let changes = listing
                .refresh_if_small(root, limits)
                .unwrap_or_else(|| listing.refresh(root, limits));
            (
                changes.read(&dir, &environment, limits),
                listing.watch.is_some(),
            )
        };
        let is_watched = (0..2 * SCANS_BEFORE_WATCHING).fold(false, |_, _| refresh().1);
        assert_eq!(is_watched, cfg!(target_os = "linux") && other_files > 0);
        fs::write(dir.join("same"), "one").unwrap();
        fs::write(dir.join("edited"), "two").unwrap();
        set_mode(&dir.join("chmodded"), 0o751).unwrap();
        fs::remove_file(dir.join("removed")).unwrap();
        fs::write(dir.join("../stray"), dir.to_str().unwrap()).unwrap();
        symlink(Path::new("."), &dir.join("loop")).unwrap();

        let changes = refresh().0;
        let names: Vec<_> = changes.keys().collect();
        assert_eq!(names, ["../stray", "chmodded", "edited", "loop", "removed"]);
        assert_eq!(changes["../stray"].text.as_deref(), Some("{{ dir }}"));
        assert_eq!(changes["chmodded"].mode.as_deref(), Some("751"));
        assert_eq!(changes["edited"].text.as_deref(), Some("two"));
        assert_eq!(changes["loop"].target.as_deref(), Some("."));
        assert_eq!(changes["removed"].kind, FileKind::Removed);

        let mut changed = || Vec::from_iter(refresh().0.into_keys()).join(" ");
        fs::create_dir_all(dir.join("a/b")).unwrap();
        fs::write(dir.join("a/b/c"), "one").unwrap();
        assert_eq!(changed(), "a a/b a/b/c");
        fs::rename(dir.join("a"), dir.join("z")).unwrap();
        assert_eq!(changed(), "a a/b a/b/c z z/b z/b/c");
        fs::write(dir.join("z/b/c"), "two").unwrap();
        assert_eq!(changed(), "z/b/c");
        fs::hard_link(dir.join("same"), dir.join("twin")).unwrap();
        assert_eq!(changed(), "twin");
        fs::write(dir.join("twin"), "two").unwrap();
        assert_eq!(changed(), "same twin");
    }
}
