use std::path::{Component, Path, PathBuf};

/// What to do if the path itself is a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastLink {
    Follow,
    Keep,
}

/// Resolves `path` from `dir`, and refuses one that leaves it, by `..` or through a link.
pub(crate) fn confine(dir: &Path, path: &str, last: LastLink) -> Result<PathBuf, String> {
    let leaves = || format!("`{path}` leads out of the case's folder");
    // A server may have put a link where the folder, or the workspace above it, was.
    if cfg!(unix) && dir.canonicalize().is_ok_and(|real| real != dir) {
        return Err(leaves());
    }
    let relative = Path::new(path).strip_prefix(dir).unwrap_or(Path::new(path));
    let mut resolved = dir.to_path_buf();
    let mut components = relative.components().peekable();
    while let Some(component) = components.next() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => resolved.push(name),
            Component::RootDir | Component::Prefix(_) => return Err(leaves()),
        }
        let follows = components.peek().is_some() || last == LastLink::Follow;
        if follows && resolved.is_symlink() {
            resolved = resolved.canonicalize().map_err(|cause| {
                format!("`{path}` goes through a link that cannot be followed: {cause}")
            })?;
        }
        if !resolved.starts_with(dir) {
            return Err(leaves());
        }
    }
    Ok(resolved)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::files::symlink;

    #[test]
    fn only_paths_that_stay_inside_resolve() {
        let temp = tempfile::tempdir().unwrap();
        let dir = temp.path().canonicalize().unwrap().join("dir");
        std::fs::create_dir_all(dir.join("sub")).unwrap();
        symlink(Path::new(".."), &dir.join("out")).unwrap();
        symlink(Path::new("sub"), &dir.join("in")).unwrap();
        symlink(Path::new("../absent"), &dir.join("dangling")).unwrap();

        let absolute = dir.join("sub/a");
        for path in ["sub/a", "in/a", "new/../sub/a", absolute.to_str().unwrap()] {
            assert_eq!(confine(&dir, path, LastLink::Follow), Ok(absolute.clone()));
        }
        for path in [
            "..",
            "sub/../../a",
            "out",
            "out/a",
            "dangling",
            "/a",
            "new/../out/a",
        ] {
            assert!(confine(&dir, path, LastLink::Follow).is_err(), "{path}");
        }
        assert_eq!(confine(&dir, "out", LastLink::Keep), Ok(dir.join("out")));
        assert!(confine(&dir.join("out"), "a", LastLink::Keep).is_err());
    }
}
