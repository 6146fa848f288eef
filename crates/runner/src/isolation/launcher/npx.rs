//! What `npx` starts, and a private copy of what it has installed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use crate::files::symlink;

/// npm gives its script shell one line: the program, then the quoted arguments from `given`.
pub(super) fn command(noted: Vec<String>, given: &[String]) -> Vec<String> {
    let line = noted.concat();
    match shell_words::split(&line) {
        Ok(words) if words.get(1..).is_some_and(|args| given.ends_with(args)) => words,
        // A script, as in `npx -c`.
        _ => vec!["sh".to_owned(), "-c".to_owned(), line],
    }
}

/// The folder in npm's cache that is on the search path: `_npx/HASH`, with `node_modules/.bin`.
pub(super) fn install_among(mut search_path: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    search_path.find_map(|programs| {
        let install = programs.parent()?.parent()?;
        (install.parent()?.ends_with("_npx") && programs.is_dir()).then(|| install.to_owned())
    })
}

/// Some servers keep their data beside their code, so the packages that were asked for are copied.
/// Their dependencies, which are most of the files, are only linked.
pub(super) fn copy(install: &Path, to: &Path) -> io::Result<()> {
    let manifest: Value = serde_json::from_slice(&fs::read(install.join("package.json"))?)?;
    let asked = manifest["dependencies"].as_object().into_iter().flatten();
    let (from, to) = (install.join("node_modules"), to.join("node_modules"));
    let mut copied = Vec::from_iter(asked.map(|(name, _)| from.join(name)));
    // npm writes this last. What is newer is data from the user's own use of the server.
    let installed = from.join(".package-lock.json").metadata();
    let installed = installed.and_then(|file| file.modified()).ok();
    copied.push(from.join(".bin"));
    mirror(&from, &to, &copied, installed)
}

fn mirror(from: &Path, to: &Path, copied: &[PathBuf], until: Option<SystemTime>) -> io::Result<()> {
    let found = from.symlink_metadata()?;
    let is_inside = |own: &PathBuf| from.starts_with(own) && (from != own || !found.is_symlink());
    let is_copied = copied.iter().any(is_inside);
    if found.is_dir() && (is_copied || copied.iter().any(|own| own.starts_with(from))) {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            mirror(&from.join(&name), &to.join(&name), copied, until)?;
        }
    } else if !is_copied {
        symlink(from, to)?;
    } else if found.is_symlink() {
        symlink(&fs::read_link(from)?, to)?;
    } else if found.is_file() && until.is_none_or(|end| found.modified().is_ok_and(|at| at <= end))
    {
        fs::copy(from, to)?;
    }
    Ok(())
}
