//! Makes untrusted text safe for a terminal, and fits it to a width.

use std::borrow::Cow;

pub(crate) use mcp_parity_model::counted as count;
use mcp_parity_model::{excerpt, is_unsafe_to_print};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `text` on one line, with whatever could move the cursor, restyle or reorder a terminal's
/// output shown as an escape: control characters (line breaks and ESC among them), C1, and
/// bidirectional controls.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_unsafe_to_print)
}

/// As [`printable`], and also shows characters that leave no mark of their own: zero-width and
/// combining ones, and spaces other than U+0020.
pub(crate) fn revealed(text: &str) -> Cow<'_, str> {
    escape(text, is_invisible)
}

pub(crate) fn is_invisible(c: char) -> bool {
    let is_noncharacter = matches!(c, '\u{fffe}' | '\u{ffff}');
    is_unsafe_to_print(c)
        || is_noncharacter
        || c.width() == Some(0)
        || (c.is_whitespace() && c != ' ')
}

/// Visible ASCII and spaces, as nearly all text is: a column a byte, with nothing to escape.
fn is_plain(text: &str) -> bool {
    // With no early exit, many bytes are tested at once.
    (text.bytes()).fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
}

/// The escapes are JSON's, so that a JSON text still means the same afterwards.
fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if is_plain(text) || !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            c if needs_escape(c) => {
                let mut units = [0; 2];
                let units = c.encode_utf16(&mut units).iter();
                escaped.extend(units.map(|unit| format!("\\u{unit:04x}")));
            }
            c => escaped.push(c),
        }
    }
    Cow::Owned(escaped)
}

/// `text` followed by spaces up to `columns`.
pub(crate) fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}

/// The start of `text`, printable and at most `columns` wide, with an ellipsis if there is more.
pub(crate) fn clip(text: &str, columns: usize) -> String {
    if text.len() <= columns && is_plain(text) {
        return text.to_owned();
    }
    rows(text, columns, 1).concat()
}

/// `text` made printable and cut into at most `max_rows` rows, wherever a row is full.
pub(crate) fn rows(text: &str, columns: usize, max_rows: usize) -> Vec<String> {
    let text = bounded(text, columns * max_rows);
    let mut rest = text.as_str();
    let mut rows = Vec::new();
    while rest.width() > columns {
        if rows.len() + 1 >= max_rows {
            rows.push(format!("{}…", fitting(rest, columns.saturating_sub(1))));
            return rows;
        }
        let row = fitting(rest, columns);
        rows.push(row.to_owned());
        rest = &rest[row.len()..];
    }
    rows.push(rest.to_owned());
    rows
}

/// As [`rows`], for prose: it breaks at spaces where it can, and at the text's own line breaks.
pub(crate) fn wrap(text: &str, columns: usize, max_rows: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.lines().take(max_rows + 1) {
        let line = bounded(line, columns * max_rows);
        let mut rest = line.as_str();
        while rest.width() > columns && rows.len() <= max_rows {
            let full = fitting(rest, columns + 1);
            let (row, skip) = match full.rfind(' ').filter(|space| *space > full.len() / 3) {
                Some(space) => (&full[..space], 1),
                None => (fitting(rest, columns), 0),
            };
            rows.push(row.to_owned());
            rest = &rest[row.len() + skip..];
        }
        rows.push(rest.to_owned());
    }
    if rows.len() > max_rows {
        rows.truncate(max_rows);
        if let Some(last) = rows.last_mut() {
            *last = format!("{}…", fitting(last, columns.saturating_sub(1)));
        }
    }
    rows
}

/// Enough of `text` to fill `columns`. Counting characters also bounds a run of zero-width ones.
fn bounded(text: &str, columns: usize) -> String {
    printable(&excerpt(text, 4 * columns)).into_owned()
}

/// The longest start of `text` that fits in `columns`.
fn fitting(text: &str, columns: usize) -> &str {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > columns
    });
    overflow.map_or(text, |(end, _)| &text[..end])
}

/// A time in milliseconds, in the unit that suits it.
pub(crate) fn duration(milliseconds: f64) -> String {
    if milliseconds < 999.5 {
        format!("{}ms", milliseconds.round_ties_even() as i64)
    } else {
        format!("{:.1}s", milliseconds / 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_terminal_obeys_is_escaped() {
        assert_eq!(
            printable("\x1b]0;x\x07\r\n\t\x7f\u{9b}\u{202e}\u{2066}\u{2028}"),
            r"\u001b]0;x\u0007\r\n\t\u007f\u009b\u202e\u2066\u2028"
        );
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "C:\\é 日本語 नमस्ते 👩‍👩‍👧 שלום";
        assert!(matches!(printable(text), Cow::Borrowed(same) if same == text));
    }

    #[test]
    fn invisible_characters_can_be_revealed() {
        assert_eq!(
            revealed("\u{feff}e\u{301}\u{a0} \u{200b}\u{e0041}"),
            r"\ufeffe\u0301\u00a0 \u200b\udb40\udc41"
        );
    }

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(clip("日本語", 6), "日本語");
        assert_eq!(clip("日本語x", 6), "日本…");
        assert_eq!(clip(&"\u{301}".repeat(10_000), 5).chars().count(), 21);
        assert_eq!(rows("abcdefgh", 3, 2), ["abc", "de…"]);
    }

    #[test]
    fn prose_breaks_at_spaces() {
        assert_eq!(
            wrap("one two three\nfour", 7, 5),
            ["one two", "three", "four"]
        );
        assert_eq!(wrap("abcdefghijk", 4, 2), ["abcd", "efg…"]);
    }
}
