//! Reads `.env` files, from which a server may take secrets that parity never passes to it.
//!
//! Loaders disagree about `$`, `#` and stray quotes, and a strict parser gives up on a file that
//! the server's own loader takes. So each line is read alone, as written, with each value it may have.

use std::path::Path;

use crate::Secrets;
use crate::places::{closing_quote, is_in_name};

/// Files that end like this hold placeholders.
const SAMPLES: [&str; 4] = ["dist", "example", "sample", "template"];
const MAX_BYTES: u64 = 1 << 20;

impl Secrets {
    /// Adds the `.env*` files of `folder`, and each `.env` above it.
    pub fn add_env_files_in(&self, folder: &Path) {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names = Vec::from_iter(names.filter(|name| name.starts_with(".env")));
        names.retain(|name| !SAMPLES.iter().any(|ending| name.ends_with(ending)));
        names.sort();
        for name in names {
            self.add_env_file(&folder.join(name));
        }
        for above in std::path::absolute(folder)
            .unwrap_or_default()
            .ancestors()
            .skip(1)
        {
            self.add_env_file(&above.join(".env"));
        }
    }

    pub(crate) fn add_env_file(&self, path: &Path) {
        // Opening a named pipe would wait for a writer.
        let is_fit = (path.metadata()).is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
        if let Some(Ok(bytes)) = is_fit.then(|| std::fs::read(path)) {
            for (name, value) in variables(&decoded(&bytes)) {
                self.add_variable(name, value);
            }
        }
    }
}

/// A byte that is not UTF-8 must not hide the secrets on the other lines.
fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

fn variables(text: &str) -> Vec<(&str, &str)> {
    let (mut found, mut end) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let Some((left, right)) = line.split_once(['=', ':']) else {
            continue;
        };
        let name = left.trim().trim_start_matches("export ").trim();
        if !name.chars().all(is_in_name) {
            continue;
        }
        let right = right.trim_start();
        let Some(quote) = right.chars().next().filter(|c| "\"'`".contains(*c)) else {
            let values = [" #", "#"].map(|comment| right.split(comment).next());
            found.extend(
                values
                    .into_iter()
                    .flatten()
                    .map(|value| (name, value.trim())),
            );
            continue;
        };
        // A quoted value may go on over the next lines, or may lack its closing quote.
        let rest = &text[end - right.len() + 1..];
        let length = closing_quote(rest, quote).unwrap_or(rest.len());
        let is_closed = rest[length..].strip_prefix(quote).is_some_and(|after| {
            length < right.len() || after.is_empty() || after.starts_with(char::is_whitespace)
        });
        found.push((
            name,
            if is_closed {
                &rest[..length]
            } else {
                right[1..].trim()
            },
        ));
    }
    found
}
