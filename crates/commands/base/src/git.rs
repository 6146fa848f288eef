//! Reads a repository through the `git` program. No command here writes to it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Error;

const SUBMODULE: &str = "160000";

#[derive(Debug)]
pub(crate) struct Repository {
    pub(crate) root: PathBuf,
}

fn git(folder: &Path, arguments: &[&str], index: Option<&Path>) -> Result<String, Error> {
    let mut command = Command::new("git");
    // A git hook that runs parity has these set for its own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    command
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)))
        .env("GIT_OPTIONAL_LOCKS", "0");
    let output = command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    let output = output.map_err(|cause| Error::Failed(format!("git could not be run: {cause}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(Error::Failed(format!(
            "git said: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}

impl Repository {
    pub(crate) fn around(folder: &Path) -> Result<Self, Error> {
        let root = git(folder, &["rev-parse", "--show-toplevel"], None).map_err(|cause| {
            let help = "run it in a git repository, or name the old server: `parity diff --additions-ok OLD NEW`";
            Error::Usage(cause.to_string().replacen("--base: ", "", 1), help.to_owned())
        })?;
        Ok(Self {
            root: dunce::canonicalize(root.trim_end_matches(['\r', '\n']))?,
        })
    }

    fn run(&self, arguments: &[&str]) -> Result<String, Error> {
        git(&self.root, arguments, None)
    }

    /// The path from the root, if it is inside.
    pub(crate) fn inner(&self, path: &Path) -> Option<PathBuf> {
        Some(
            dunce::canonicalize(path)
                .ok()?
                .strip_prefix(&self.root)
                .ok()?
                .to_owned(),
        )
    }

    fn resolve(&self, revision: &str) -> Option<String> {
        let found = self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        Some(found.ok()?.trim().to_owned())
    }

    pub(crate) fn commit(&self, revision: &str) -> Result<String, Error> {
        if let Some(commit) = self.resolve(revision) {
            return Ok(commit);
        }
        let is_shallow = self.run(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
        let (branch, fetch) = (
            revision.trim_start_matches("origin/"),
            if is_shallow {
                "git fetch --depth=1"
            } else {
                "git fetch"
            },
        );
        let help = if self.resolve(&format!("origin/{revision}")).is_some() {
            format!("write `--base origin/{revision}`")
        } else if revision.contains(['~', '^']) {
            if is_shallow {
                "run `git fetch --unshallow`"
            } else {
                "name a commit that `git log` shows"
            }
            .to_owned()
        } else if revision.len() == 40 && revision.chars().all(|c| c.is_ascii_hexdigit()) {
            format!("run `{fetch} origin {revision}`")
        } else if branch == revision {
            format!("run `{fetch} origin {branch}:{branch}`")
        } else {
            format!("run `{fetch} origin {branch}:refs/remotes/{revision}`")
        };
        let clone = if is_shallow {
            "this shallow clone"
        } else {
            "the repository"
        };
        Err(Error::Usage(
            format!("{clone} has no revision `{revision}`"),
            help,
        ))
    }

    pub(crate) fn file_at(&self, commit: &str, path: &Path) -> Option<String> {
        let path = Vec::from_iter(path.iter().map(OsStr::to_string_lossy)).join("/");
        self.run(&["cat-file", "blob", &format!("{commit}:{path}")])
            .ok()
    }

    /// Writes the commit's files, and those of its submodules, into `folder`.
    pub(crate) fn check_out(&self, commit: &str, folder: &Path) -> Result<(), Error> {
        // `git archive` would leave out what is marked `export-ignore`.
        let scratch = tempfile::tempdir()?;
        let (index, prefix) = (
            scratch.path().join("index"),
            format!("--prefix={}/", folder.display()),
        );
        let plain = [
            "-c",
            "core.sparseCheckout=false",
            "-c",
            "core.splitIndex=false",
            "-c",
            "core.fsmonitor=false",
        ];
        git(
            &self.root,
            &[&plain[..], &["read-tree", commit]].concat(),
            Some(&index),
        )?;
        git(
            &self.root,
            &[&plain[..], &["checkout-index", "--all", &prefix]].concat(),
            Some(&index),
        )?;
        for entry in self
            .run(&["ls-tree", "-r", "-z", commit])?
            .split('\0')
            .filter(|entry| entry.starts_with(SUBMODULE))
        {
            let Some((commit, path)) = entry
                .split_once('\t')
                .and_then(|(head, path)| Some((head.rsplit(' ').next()?, path)))
            else {
                continue;
            };
            let inner = Self {
                root: self.root.join(path),
            };
            // One that is not checked out is none that the server needs.
            if !inner.root.join(".git").exists() {
                continue;
            }
            if inner.resolve(commit).is_none() {
                let help = format!(
                    "run `git -C {} fetch origin {commit}`",
                    shell_words::quote(path)
                );
                return Err(Error::Usage(
                    format!("the submodule {path} lacks the commit that the base has"),
                    help,
                ));
            }
            inner.check_out(commit, &folder.join(path))?;
        }
        Ok(())
    }

    /// The work tree's files that git does not ignore, committed or not.
    pub(crate) fn files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        let listed = self.run(&[
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ])?;
        for path in listed
            .split('\0')
            .filter(|path| !path.is_empty())
            .map(Path::new)
        {
            let root = self.root.join(path);
            match root.symlink_metadata() {
                Ok(found) if !found.is_dir() => files.push(path.to_owned()),
                Ok(_) if root.join(".git").exists() => {
                    files.extend(Self { root }.files()?.iter().map(|inner| path.join(inner)))
                }
                _ => {}
            }
        }
        Ok(files)
    }

    pub(crate) fn tracks(&self, path: &Path) -> bool {
        self.run(&["ls-files", "--error-unmatch", "--", &path.to_string_lossy()])
            .is_ok()
    }
}
