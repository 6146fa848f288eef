//! Where copies of a repository are kept: one for each commit, and one of the work tree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use mcp_parity_compare::fingerprint;
use mcp_parity_files::{Lock, cache_folder, keep_newest};

use crate::Error;
use crate::git::Repository;

const KEPT_COMMITS: usize = 6;
/// Each copy is a folder `tree`, beside the notes on what has been built in it.
const TREE: &str = "tree";

pub(crate) struct Cache(PathBuf);

impl Cache {
    pub(crate) fn of(root: &Path) -> io::Result<Self> {
        let folder = cache_folder("bases")?.join(fingerprint(&root.to_string_lossy()));
        fs::create_dir_all(folder.join("commits"))?;
        dunce::canonicalize(folder).map(Self)
    }

    pub(crate) fn checkout(&self, repository: &Repository, commit: &str) -> Result<PathBuf, Error> {
        let _lock = Lock::private(&self.0.join("lock"))?;
        let (commits, folder) = (self.0.join("commits"), self.0.join("commits").join(commit));
        if !folder.exists() {
            let draft = tempfile::tempdir_in(&commits)?;
            fs::create_dir(draft.path().join(TREE))?;
            repository.check_out(commit, &draft.path().join(TREE))?;
            fs::rename(draft.keep(), &folder)?;
        }
        // A new entry makes it the folder that was changed last.
        drop(tempfile::NamedTempFile::new_in(&folder)?);
        keep_newest(&commits, KEPT_COMMITS);
        Ok(folder.join(TREE))
    }

    /// Brings the copy of the work tree up to date. Also gives a name for its contents.
    pub(crate) fn mirror(&self, repository: &Repository) -> Result<(PathBuf, String), Error> {
        let _lock = Lock::private(&self.0.join("lock"))?;
        let (copy, list) = (self.0.join("work").join(TREE), self.0.join("work/files"));
        let (files, mut state) = (repository.files()?, String::new());
        let current = HashSet::<&Path>::from_iter(files.iter().map(PathBuf::as_path));
        let earlier = fs::read_to_string(&list).unwrap_or_default();
        if earlier
            .split_terminator('\0')
            .any(|path| !current.contains(Path::new(path)))
        {
            // What was built from a file that is gone would stay.
            fs::remove_dir_all(self.0.join("work"))?;
        }
        for path in &files {
            let (from, to) = (repository.root.join(path), copy.join(path));
            copy_if_changed(&from, &to)?;
            state += &format!("{path:?} {:?}", to.symlink_metadata()?.modified()?);
        }
        mcp_parity_files::replace(
            &list,
            &String::from_iter(files.iter().map(|path| format!("{}\0", path.display()))),
        )?;
        Ok((copy, fingerprint(&state)))
    }
}

/// An unchanged file keeps its time, which build tools go by.
fn copy_if_changed(from: &Path, to: &Path) -> io::Result<()> {
    let target = fs::read_link(from).ok();
    let contents = |path: &Path| Some((fs::read(path).ok()?, path.metadata().ok()?.permissions()));
    if target == fs::read_link(to).ok()
        && (target.is_some() || (to.exists() && contents(from) == contents(to)))
    {
        return Ok(());
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    let _ = fs::remove_file(to);
    match target {
        #[cfg(unix)]
        Some(target) => std::os::unix::fs::symlink(target, to),
        _ => fs::copy(from, to).map(drop),
    }
}

/// Gives the `copy` the untracked `.env*` files of the server's folder and of those above it.
pub(crate) fn copy_env_files(
    root: &Path,
    copy: &Path,
    cwd: &Path,
    repository: &Repository,
) -> io::Result<()> {
    for folder in cwd.ancestors() {
        let names = |top: &Path| {
            let entries = top.join(folder).read_dir().into_iter().flatten().flatten();
            let names = entries.map(|entry| folder.join(entry.file_name()));
            let is_env = |path: &PathBuf| {
                path.file_name()
                    .is_some_and(|name| name.to_string_lossy().starts_with(".env"))
            };
            Vec::from_iter(names.filter(|path| {
                is_env(path) && top.join(path).is_file() && !repository.tracks(path)
            }))
        };
        for path in names(copy) {
            fs::remove_file(copy.join(path))?;
        }
        for path in names(root)
            .into_iter()
            .filter(|_| copy.join(folder).is_dir())
        {
            fs::copy(root.join(&path), copy.join(path))?;
        }
    }
    Ok(())
}
