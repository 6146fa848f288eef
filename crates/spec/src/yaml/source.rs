//! The text of a user's file, and places in it.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use mcp_parity_files::read_text;
use mcp_parity_model::{Position, excerpt};
use sha2::{Digest, Sha256};

use crate::{Mistake, paths};

/// Reports quote the line of every step, and a generated file may be all on one line.
const QUOTED_CHARS: usize = 400;
const BREAKS: [char; 2] = ['\n', '\r'];

pub(crate) struct Source {
    name: Arc<str>,
    text: String,
    lines: Vec<SourceLine>,
}

struct SourceLine {
    start: usize,
    is_ascii: bool,
    quoted: OnceCell<Arc<str>>,
}

impl Source {
    pub(crate) fn read(path: &Path) -> Result<Self, Mistake> {
        let name = paths::shown(path).display().to_string();
        let text = read_text(path)
            .map_err(|cause| Mistake::new(format!("cannot read {name}: {cause}")))?;
        Ok(Self::new(&name, text))
    }

    pub(crate) fn new(name: &str, mut text: String) -> Self {
        if text.contains("\r\n") {
            text = text.replace("\r\n", "\n");
        }
        let mut end = 0;
        let lines = text.split_inclusive(BREAKS).chain([""]).map(|line| {
            end += line.len();
            SourceLine {
                start: end - line.len(),
                is_ascii: line.is_ascii(),
                quoted: OnceCell::new(),
            }
        });
        let mut lines: Vec<_> = lines.collect();
        if !text.is_empty() && !text.ends_with(BREAKS) {
            lines.pop();
        }
        Self {
            name: name.into(),
            text,
            lines,
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn hash(&self) -> String {
        let digest = Sha256::digest(&self.text);
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let number = self.lines.partition_point(|line| line.start <= offset);
        let line = &self.lines[number - 1];
        let before = if line.is_ascii {
            offset - line.start
        } else {
            self.text[line.start..offset].chars().count()
        };
        let quoted = line.quoted.get_or_init(|| {
            let text = self.text[line.start..].split(BREAKS).next();
            excerpt(text.unwrap_or_default(), QUOTED_CHARS).into()
        });
        let small = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let (name, quoted) = (Arc::clone(&self.name), Arc::clone(quoted));
        Position::new(name, small(number), small(before + 1), quoted)
    }
}
