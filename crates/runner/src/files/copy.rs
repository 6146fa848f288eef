//! Copies a fixture so that no link in the copy leads to a file of the user's.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::symlink;

/// Copies a file or a folder. Files keep their modes. A link to something inside `from` leads to
/// the copy of it; a link to something outside is replaced by a copy of that.
pub(crate) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let named =
        |cause: io::Error| io::Error::new(cause.kind(), format!("{}: {cause}", from.display()));
    let mut copier = Copier {
        destination: to,
        trees: Vec::new(),
    };
    let real = from.canonicalize().map_err(named)?;
    copier.tree(&real, to).map_err(named)
}

struct Copier<'a> {
    destination: &'a Path,
    /// The real path of each tree that is being copied or has been, and the path of its copy.
    trees: Vec<(PathBuf, PathBuf)>,
}

impl Copier<'_> {
    fn tree(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.trees.push((from.to_owned(), to.to_owned()));
        self.entry(from, to, 0)
    }

    /// `depth` is 0 for the root of a tree, 1 for what is in it, and so on.
    fn entry(&mut self, from: &Path, to: &Path, depth: usize) -> io::Result<()> {
        let kind = fs::symlink_metadata(from)?.file_type();
        if fs::symlink_metadata(to).is_ok_and(|there| !there.is_dir()) {
            fs::remove_file(to)?;
        }
        if kind.is_symlink() {
            self.link(from, to, depth)?;
        } else if kind.is_file() {
            fs::copy(from, to)?;
        } else if kind.is_dir() && from != self.destination {
            fs::create_dir_all(to)?;
            // Sorted, so that of two links to one outside file the same one gets the copy for
            // every server.
            let names = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name()));
            let mut names = names.collect::<io::Result<Vec<_>>>()?;
            names.sort_unstable();
            for name in names {
                self.entry(&from.join(&name), &to.join(&name), depth + 1)?;
            }
        }
        Ok(())
    }

    fn link(&mut self, from: &Path, to: &Path, depth: usize) -> io::Result<()> {
        let written = fs::read_link(from)?;
        if stays_inside(&written, depth.saturating_sub(1)) {
            return symlink(&written, to);
        }
        let refusal = |why: &str| {
            io::Error::other(format!(
                "the link {} leads outside, to {}, which {why}; point it inside, or make it with \
                 a `symlink` hook",
                from.display(),
                written.display()
            ))
        };
        let target = real_path(&from.with_file_name(&written));
        let target = target.ok_or_else(|| refusal("does not exist"))?;
        let copy = (self.trees.iter())
            .find_map(|(root, copy)| Some(copy.join(target.strip_prefix(root).ok()?)));
        match copy {
            Some(copy) => symlink(&relative(to, &copy), to),
            None if self.trees[0].0.starts_with(&target) => Err(refusal("holds this folder")),
            None if target.is_file() || target.is_dir() => self.tree(&target, to),
            None if target.exists() => Err(refusal("is neither a file nor a folder")),
            None => Err(refusal("does not exist")),
        }
    }
}

/// Whether a link's target climbs no more than `room` folders and then only descends. A later `..`
/// could climb from wherever another link leads.
fn stays_inside(target: &Path, room: usize) -> bool {
    let parts = || {
        target
            .components()
            .filter(|part| *part != Component::CurDir)
    };
    let up = parts().take_while(|part| *part == Component::ParentDir);
    let up = up.count();
    up <= room && (parts().skip(up)).all(|part| matches!(part, Component::Normal(_)))
}

/// With the links resolved in as much of it as exists. None if a `..` follows what does not exist.
fn real_path(path: &Path) -> Option<PathBuf> {
    let missing = || Some(real_path(path.parent()?)?.join(path.file_name()?));
    path.canonicalize().ok().or_else(missing)
}

/// What a link at `link` must say to reach `target`.
fn relative(link: &Path, target: &Path) -> PathBuf {
    let folder = link.parent().unwrap_or(link);
    let shared = folder
        .iter()
        .zip(target)
        .take_while(|(a, b)| a == b)
        .count();
    let up = folder.iter().skip(shared).map(|_| "..".as_ref());
    let path = PathBuf::from_iter(up.chain(target.iter().skip(shared)));
    match path.as_os_str().is_empty() {
        true => ".".into(),
        false => path,
    }
}
