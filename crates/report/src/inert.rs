//! Keeps a server's text from being read as a command by a CI runner.
//!
//! GitHub's runner obeys a line that starts with `::`, and `##[` anywhere in one. Output is always
//! made inert, since a container on a runner cannot tell that it is there.

use std::borrow::Cow;
use std::io::{self, Write};

use memchr::{memchr_iter, memchr2_iter};

use crate::text::is_invisible;

/// `text` with the last character of each such mark as a JSON escape, so that JSON keeps its
/// meaning. Styles and invisible characters are looked through: they may be dropped later.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !could_command(text.as_bytes()) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    // How many colons the line has had, while it has had nothing else; and the last run of `#`.
    let (mut colons, mut hashes) = (Some(0), 0);
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        if let Some(style) = style_at(rest) {
            safe.push_str(style);
            rest = &rest[style.len()..];
            continue;
        }
        rest = &rest[c.len_utf8()..];
        match c {
            ':' if colons == Some(1) => safe.push_str("\\u003a"),
            '[' if hashes >= 2 => safe.push_str("\\u005b"),
            c => safe.push(c),
        }
        (colons, hashes) = match c {
            '\n' | '\r' => (Some(0), 0),
            ':' => (colons.filter(|seen| *seen == 0).map(|_| 1), 0),
            '#' => (None, 2.min(hashes + 1)),
            ' ' => (colons.filter(|seen| *seen == 0), 0),
            c if is_invisible(c) => (colons, hashes),
            _ => (None, 0),
        };
    }
    Cow::Owned(safe)
}

/// A quick test that is false for nearly all text.
fn could_command(bytes: &[u8]) -> bool {
    let could_open_with_colon = |start: usize| {
        let first = bytes[start..].iter().find(|byte| **byte != b' ');
        first.is_some_and(|byte| *byte == b':' || !byte.is_ascii_graphic())
    };
    let has_two = |mark| memchr_iter(mark, bytes).nth(1).is_some();
    let breaks = memchr2_iter(b'\n', b'\r', bytes);
    let mut starts = [0].into_iter().chain(breaks.map(|at| at + 1));
    has_two(b'#') || (has_two(b':') && starts.any(could_open_with_colon))
}

/// The ANSI style that `text` starts with.
fn style_at(text: &str) -> Option<&str> {
    let codes = text.strip_prefix("\x1b[")?;
    let end = codes.find(|c: char| !c.is_ascii_digit() && c != ';')?;
    codes[end..].starts_with('m').then(|| &text[..end + 3])
}

/// Passes on each line [`inert`]. A last line without an ending needs a flush.
#[derive(Debug)]
pub struct InertWriter<W> {
    out: W,
    line: Vec<u8>,
}

impl<W: Write> InertWriter<W> {
    pub fn new(out: W) -> Self {
        let line = Vec::new();
        Self { out, line }
    }

    fn pass_on(&mut self) -> io::Result<()> {
        let text = String::from_utf8_lossy(&self.line);
        let written = self.out.write_all(inert(&text).as_bytes());
        self.line.clear();
        written
    }
}

impl<W: Write> Write for InertWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut start = 0;
        for end in memchr_iter(b'\n', bytes) {
            self.line.extend_from_slice(&bytes[start..=end]);
            self.pass_on()?;
            start = end + 1;
        }
        self.line.extend_from_slice(&bytes[start..]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on()?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_broken_however_it_is_dressed() {
        for (text, safe) in [
            ("::error::x", r":\u003aerror::x"),
            ("a\n \u{a0}::add-mask::", "a\n \u{a0}:\\u003aadd-mask::"),
            ("a\r:::x::", "a\r:\\u003a:x::"),
            ("\x1b[1m:\x1b[0m\u{200b}:", "\x1b[1m:\x1b[0m\u{200b}\\u003a"),
            ("see ###[group]", r"see ###\u005bgroup]"),
            ("##\x1b[0m[x]", "##\x1b[0m\\u005bx]"),
        ] {
            assert_eq!(inert(text), safe);
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        let text = "std::io [::1] ## [a] #[b] \x1b[1m##\x1b[0m\n: :";
        assert_eq!(inert(text), text);
    }

    #[test]
    fn a_mark_is_found_across_writes() {
        let mut writer = InertWriter::new(Vec::new());
        for piece in ["a#", "#", "[\n:", ":"] {
            writer.write_all(piece.as_bytes()).unwrap();
        }
        writer.flush().unwrap();
        assert_eq!(writer.out, b"a##\\u005b\n:\\u003a");
    }
}
