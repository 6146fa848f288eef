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

/// What `variable` names, or else `parity/NAME` in the user's folder for state.
pub fn state_path(variable: &str, name: &str) -> Option<PathBuf> {
    let named = |variable| {
        let value = std::env::var_os(variable).filter(|value| !value.is_empty());
        value.map(PathBuf::from)
    };
    let folder = |variable| named(variable).filter(|path| path.is_absolute());
    let state = folder("XDG_STATE_HOME")
        .or_else(|| folder("LOCALAPPDATA").filter(|_| cfg!(windows)))
        .or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    named(variable).or(state.map(|state| state.join("parity").join(name)))
}
