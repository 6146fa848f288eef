//! The text of a user's file, and places in it.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use mcp_parity_model::{Position, excerpt};
use sha2::{Digest, Sha256};

use crate::{Mistake, paths};

/// Reports quote the line of every step, and a generated file may be all on one line.
const QUOTED_CHARS: usize = 400;
/// What the YAML parser counts as ending a line.
const BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

pub(crate) struct Source {
    name: Arc<str>,
    text: String,
    lines: Vec<Line>,
}

struct Line {
    start: usize,
    is_ascii: bool,
    quoted: OnceCell<Arc<str>>,
}

impl Source {
    pub(crate) fn read(path: &Path) -> Result<Self, Mistake> {
        let name = paths::shown(path).display().to_string();
        let unreadable = |cause: String| Mistake::new(format!("cannot read {name}: {cause}"));
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        let text =
            decode_text(bytes).map_err(|cause| unreadable(cause).with_help("save it as UTF-8"))?;
        Ok(Self::new(&name, text))
    }

    pub(crate) fn new(name: &str, mut text: String) -> Self {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains("\r\n") {
            text = text.replace("\r\n", "\n");
        }
        let mut end = 0;
        let lines = text.split_inclusive(BREAKS).chain([""]).map(|line| {
            end += line.len();
            Line {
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

    /// Where `part` starts, if it is a slice of this text.
    pub(super) fn offset_of(&self, part: &str) -> Option<usize> {
        let offset = part.as_ptr().addr().checked_sub(self.text.as_ptr().addr());
        offset.filter(|offset| *offset <= self.text.len())
    }

    /// The offset of a line and a column in characters, both from 1.
    pub(super) fn offset_at(&self, line: usize, column: usize) -> usize {
        let Some(line) = self.lines.get(line.saturating_sub(1)) else {
            return self.text.len();
        };
        let before = column.saturating_sub(1);
        let bytes = if line.is_ascii {
            before
        } else {
            let characters = self.text[line.start..].chars().take(before);
            characters.map(char::len_utf8).sum()
        };
        self.text.floor_char_boundary(line.start + bytes)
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

/// UTF-8, or the UTF-16 that Windows PowerShell writes. A byte-order mark stays in the text.
pub fn decode_text(bytes: Vec<u8>) -> Result<String, String> {
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = valid.split(|byte| *byte == b'\n').count();
                format!("line {line} is not UTF-8")
            });
        }
    };
    let (pairs, rest) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(unit).collect();
    let text = String::from_utf16(&units).ok().filter(|_| rest.is_empty());
    text.ok_or_else(|| "it is not valid UTF-16".to_owned())
}
