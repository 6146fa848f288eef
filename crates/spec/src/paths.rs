use std::path::{Component, Path, PathBuf};

/// Resolves `.` and `..` by their spelling, without looking at the disk.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).map_or_else(|_| path.to_owned(), |path| normalise(&path))
}

/// The path from the current folder if it lies inside, else from the root.
pub(crate) fn shown(path: &Path) -> PathBuf {
    let path = absolute(path);
    match path.strip_prefix(absolute(Path::new("."))) {
        Ok(inside) if !inside.as_os_str().is_empty() => inside.to_owned(),
        _ => path,
    }
}
