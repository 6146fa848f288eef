//! Learns what is in a workspace.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use mcp_parity_schema::KnownValues;

/// Entries beyond these are looked at only to find links.
const MAX_ENTRIES: usize = 200;
const MAX_TEXT_BYTES: u64 = 4096;
/// These hold times and inode numbers, and git rewrites them at will. Reading back shows what they mean.
const GIT_RECORDS: [&str; 3] = ["index", "objects/", "logs/"];

/// The outermost entries first, and by name, so that every run learns the same. Gives the
/// files in it that are not to be compared.
pub(crate) fn learn(workspace: &Path, known: &mut KnownValues) -> Vec<String> {
    let mut ignored = Vec::new();
    let (mut folders, mut room) = (VecDeque::from([String::new()]), MAX_ENTRIES);
    while let Some(folder) = folders.pop_front() {
        let entries = fs::read_dir(workspace.join(&folder)).into_iter().flatten();
        let mut entries: Vec<_> = entries.flatten().collect();
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                continue;
            };
            if name == ".git" && kind.is_dir() {
                ignored.extend(GIT_RECORDS.map(|inner| format!("/{folder}.git/{inner}")));
                continue;
            }
            let path = format!("{folder}{name}");
            if kind.is_symlink() {
                known.add_link(&name);
            } else if kind.is_dir() {
                folders.push_back(format!("{path}/"));
            }
            if room > 0 && kind.is_dir() {
                known.add_folder(&path);
            } else if room > 0 && kind.is_file() {
                known.add_file(&path, &start_of(&entry.path()).unwrap_or_default());
            }
            room = room.saturating_sub(1);
        }
    }
    ignored
}

fn start_of(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(file)
        .ok()?
        .take(MAX_TEXT_BYTES)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes.utf8_chunks().next()?.valid().to_owned())
}
