use std::io;
use std::path::{Path, PathBuf};

use mcp_parity_model::Texts;
use mcp_parity_spec::Scope;

use crate::files::{copy_tree, remove_tree};

const MASKED_NAME: &str = "parity-********";

/// The private folders of one server. Dropping it removes them.
///
/// Every place has paths of the same length, so that sizes and line wraps come out alike.
#[derive(Debug)]
pub struct Place {
    root: PathBuf,
    /// The only part of its paths that differs from another place's.
    name: String,
    workspace: String,
    state: String,
}

impl Place {
    pub(crate) fn new(fixture: Option<&Path>) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("parity-").rand_bytes(8);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // Servers that resolve links would otherwise print a path that no mask knows.
        let parent = std::env::temp_dir();
        let parent = if cfg!(unix) {
            parent.canonicalize()?
        } else {
            parent
        };
        let root = builder.tempdir_in(parent)?.keep();
        let place = Self {
            name: root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            workspace: root.join("workspace").to_string_lossy().into_owned(),
            state: root.join("state").to_string_lossy().into_owned(),
            root,
        };
        std::fs::create_dir(&place.workspace)?;
        std::fs::create_dir(&place.state)?;
        if let Some(fixture) = fixture {
            copy_tree(fixture, place.workspace())?;
        }
        Ok(place)
    }

    pub fn workspace(&self) -> &Path {
        Path::new(&self.workspace)
    }

    pub(crate) fn state(&self) -> &str {
        &self.state
    }

    /// The template variables of a server that runs here.
    pub(crate) fn scope(&self, implementation: &str) -> Scope {
        scope(implementation, &self.workspace, &self.state)
    }

    /// Puts the templates' names in place of private paths.
    pub fn mask(&self, item: &mut impl Texts, dir: Option<&Path>) {
        item.rewrite(&|text| self.masked(text, dir));
    }

    pub(crate) fn masked(&self, text: &str, dir: Option<&Path>) -> Option<String> {
        if !text.contains(&self.name) {
            return None;
        }
        let text = match dir {
            Some(dir) => text.replace(&*dir.to_string_lossy(), "{{ dir }}"),
            None => text.to_owned(),
        };
        let text = text.replace(&self.workspace, "{{ workspace }}");
        // What is left is a parent folder, or a path that was escaped or encoded.
        Some(
            text.replace(&self.state, "{{ state }}")
                .replace(&self.name, MASKED_NAME),
        )
    }

    /// Masks bytes that need not be text. The length stays the same.
    pub(crate) fn mask_bytes(&self, bytes: &mut [u8]) {
        let found: Vec<_> = memchr::memmem::find_iter(bytes, &self.name).collect();
        for start in found {
            bytes[start..start + self.name.len()].copy_from_slice(MASKED_NAME.as_bytes());
        }
    }
}

pub(crate) fn scope(implementation: &str, workspace: &str, state: &str) -> Scope {
    let mut scope = Scope::default();
    scope.set("implementation", implementation.into());
    scope.set("workspace", workspace.into());
    scope.set("state", state.into());
    scope
}

impl Drop for Place {
    fn drop(&mut self) {
        // There is no one left to tell, and the system clears its temporary folder.
        let _ = remove_tree(&self.root);
    }
}
