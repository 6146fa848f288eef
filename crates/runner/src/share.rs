//! Deals spec files to shards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mcp_parity_model::Shard;
use mcp_parity_spec::Spec;
use sha2::{Digest, Sha256};

/// The spec files of one shard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Share {
    pub(crate) shard: Shard,
    files: BTreeSet<PathBuf>,
}

impl Share {
    /// `roots` are the files and folders from which `specs` were loaded.
    pub fn new(shard: Shard, specs: &[Spec], roots: &[PathBuf]) -> Self {
        let roots: Vec<_> = roots.iter().filter_map(|root| real(root)).collect();
        let files = specs.iter().filter_map(|spec| spec.path.clone());
        let own = files.filter(|file| index_of(&name(file, &roots), shard.count) == shard.index);
        Self {
            shard,
            files: own.collect(),
        }
    }

    pub(crate) fn holds(&self, spec: &Spec) -> bool {
        match &spec.path {
            Some(path) => self.files.contains(path),
            None => self.shard.index == 1,
        }
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// A file's path below the folder that it was found in: the same on every machine and system.
fn name(file: &Path, roots: &[PathBuf]) -> String {
    let path = real(file).unwrap_or_default();
    let mut below = roots.iter().filter_map(|root| path.strip_prefix(root).ok());
    let below = below.find(|rest| !rest.as_os_str().is_empty());
    let parts = below.or(file.file_name().map(Path::new)).unwrap_or(file);
    Vec::from_iter(parts.iter().map(|part| part.to_string_lossy())).join("/")
}

/// Users rely on this never changing: shards of two releases must fit together.
fn index_of(name: &str, count: u16) -> u16 {
    let hash = Sha256::digest(name);
    let number = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
    (number % u32::from(count)) as u16 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_pinned() {
        // The SHA-256 of "abc" begins with 0xba7816bf, which is 3128432319.
        assert_eq!(
            [1, 3, 1000].map(|count| index_of("abc", count)),
            [1, 1, 320]
        );
    }

    #[test]
    fn a_file_is_named_from_the_folder_that_was_searched() {
        let top = real(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
        let file = top.join("src/cases/../share.rs");
        assert_eq!(name(&file, &[top.join("other"), top]), "src/share.rs");
        assert_eq!(name(&file, &[real(&file).unwrap()]), "share.rs");
    }
}
