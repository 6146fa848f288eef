//! Which files are watched, and how they stand.
//!
//! They are polled: that also works on the mounts of containers, and needs no watch descriptors.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ignore::WalkBuilder;
use mcp_parity_model::counted;
use mcp_parity_spec::Implementation;

const MAX_ENTRIES: usize = 100_000;
const MAX_HASHED_BYTES: u64 = 1024 * 1024;
const GENERATED_FOLDERS: &str = "node_modules target dist build venv __pycache__ __snapshots__";
const CODE_ENDINGS: &str = "js mjs cjs jsx ts mts cts tsx py rs go java kt scala cs fs rb php \
                            swift c cc cpp h hpp ex exs erl hs ml clj dart lua pl zig sh ps1";
const DATA_ENDINGS: &str = "json jsonc yaml yml toml mod xml gradle csproj ini sql proto graphql";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileRole {
    /// A file of a kind that servers also write.
    Data,
    /// A program or script that only a server's command leads to. A build may write it.
    Program,
    /// A server's source or fixture.
    Code,
    /// A spec or a config. Only the user writes it.
    Input,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Root {
    Inputs,
    Sources,
    Program,
    Fixture,
}

/// The files and folders to watch. They need not exist yet.
#[derive(Debug, Default)]
pub(crate) struct Places {
    roots: Vec<(PathBuf, Root)>,
    outputs: Vec<PathBuf>,
    has_build: bool,
}

/// One spelling for each file, also for one that is still to come.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.iter().chain(rest).collect())
    });
    resolved.unwrap_or(path)
}

fn has_ending(path: &Path, endings: &str) -> bool {
    let is = |ending| {
        path.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(ending))
    };
    endings.split(' ').any(is)
}

impl Places {
    /// A config, a spec, or a folder of specs.
    pub(crate) fn add_input(&mut self, path: &Path) {
        self.add(path, Root::Inputs);
    }

    pub(crate) fn add_fixture(&mut self, path: &Path) {
        self.add(path, Root::Fixture);
    }

    pub(crate) fn add_sources(&mut self, path: &Path) {
        self.add(path, Root::Sources);
    }

    fn add(&mut self, path: &Path, root: Root) {
        let place = (real(path), root);
        if !self.roots.contains(&place) {
            self.roots.push(place);
        }
    }

    /// Its folder, the files that its command names, and the folders of the scripts among them.
    pub(crate) fn add_server(&mut self, server: &Implementation) {
        self.has_build |= server.prepare.is_some();
        server
            .fixture
            .iter()
            .for_each(|path| self.add_fixture(path));
        self.add_sources(&server.cwd);
        for (index, word) in server.command.iter().enumerate() {
            let path = server.cwd.join(word.source());
            let is_script = has_ending(&path, CODE_ENDINGS);
            // Another file, such as a database, may be the server's to write.
            if path.is_file() && (index == 0 || is_script || has_ending(&path, "jar dll")) {
                self.add(&path, Root::Program);
            }
            let folder = path.parent().filter(|folder| *folder != server.cwd);
            if let Some(folder) = folder.filter(|_| is_script && path.is_file()) {
                self.add(folder, Root::Program);
            }
        }
    }

    /// A file that the command itself writes.
    pub(crate) fn add_output(&mut self, path: &Path) {
        self.outputs.push(real(path));
    }

    pub(super) fn has_build(&self) -> bool {
        self.has_build
    }

    /// Reads only the files that have changed since `earlier`.
    pub(super) fn scan(&self, earlier: &Scan) -> Scan {
        let mut scan = Scan::default();
        for (start, root) in &self.roots {
            let is_source = matches!(root, Root::Sources | Root::Program);
            let walk = WalkBuilder::new(start)
                .standard_filters(is_source)
                .hidden(!matches!(root, Root::Fixture))
                .require_git(false)
                .follow_links(matches!(root, Root::Inputs))
                .filter_entry(move |entry| {
                    let name = entry.file_name();
                    let mut generated = GENERATED_FOLDERS.split(' ');
                    name != "node_modules" && !(is_source && generated.any(|known| name == known))
                })
                .build();
            for (count, entry) in walk.flatten().enumerate() {
                if count == MAX_ENTRIES {
                    scan.is_partial = true;
                    break;
                }
                let path = entry.path();
                let role = match (root, entry.depth()) {
                    _ if self.outputs.iter().any(|output| output == path) => continue,
                    (Root::Inputs, 0) => FileRole::Input,
                    (Root::Inputs, _) if has_ending(path, "yaml yml") => FileRole::Input,
                    (Root::Inputs, _) => continue,
                    (Root::Program, depth) if depth == 0 || has_ending(path, CODE_ENDINGS) => {
                        FileRole::Program
                    }
                    (Root::Fixture, _) | (_, 0) => FileRole::Code,
                    _ if has_ending(path, CODE_ENDINGS) => FileRole::Code,
                    _ if has_ending(path, DATA_ENDINGS) => FileRole::Data,
                    _ => continue,
                };
                let role = scan.get(path).map_or(role, |seen| seen.role.max(role));
                if let Some(file) = WatchedFile::at(path, role, earlier.get(path)) {
                    scan.files.insert(path.to_owned(), file);
                }
            }
        }
        scan
    }
}

#[derive(Debug, Default)]
pub(super) struct Scan {
    files: BTreeMap<PathBuf, WatchedFile>,
    is_partial: bool,
}

impl Scan {
    pub(super) fn get(&self, path: &Path) -> Option<&WatchedFile> {
        self.files.get(path)
    }

    /// The files that came, went or were written.
    pub(super) fn changes_since(&self, earlier: &Self) -> Vec<PathBuf> {
        let stamp = |scan: &Self, path| scan.get(path).map(|file| file.stamp);
        let gone = earlier.files.keys().filter(|path| self.get(path).is_none());
        let present = self.files.keys();
        let written = present.filter(|path| stamp(self, path) != stamp(earlier, path));
        written.chain(gone).cloned().collect()
    }

    pub(super) fn describe(&self) -> String {
        match (self.files.len(), self.is_partial) {
            (count, true) => format!("{count} files, and not all: a folder is too large"),
            (count, false) => counted(count, "file"),
        }
    }
}

#[derive(Debug)]
pub(super) struct WatchedFile {
    pub(super) role: FileRole,
    /// When it was written, and its size.
    stamp: (SystemTime, u64),
    hash: Option<u64>,
}

impl WatchedFile {
    fn at(path: &Path, role: FileRole, earlier: Option<&Self>) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let stamp = (metadata.modified().ok()?, metadata.len());
        let hash = match earlier.filter(|earlier| earlier.stamp == stamp) {
            Some(earlier) => earlier.hash,
            None if role == FileRole::Data || metadata.len() > MAX_HASHED_BYTES => None,
            None => fs::read(path).ok().map(|bytes| {
                let mut hasher = DefaultHasher::new();
                hasher.write(&bytes);
                hasher.finish()
            }),
        };
        Some(Self { role, stamp, hash })
    }

    pub(super) fn has_contents_of(&self, other: &Self) -> bool {
        self.hash.is_some() && self.hash == other.hash
    }

    pub(super) fn is_newer_than(&self, time: SystemTime) -> bool {
        self.stamp.0 > time
    }
}
