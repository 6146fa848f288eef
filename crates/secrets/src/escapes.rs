//! Undoes the escapes of JSON and URLs, since each encoder has its own idea of what needs one.

use std::ops::Range;

/// The escapes of a text: where each stands, and the character that it means.
fn escapes(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let mut done = 0;
    memchr::memchr2_iter(b'\\', b'%', text.as_bytes()).filter_map(move |start| {
        let rest = text.get(start..).filter(|_| start >= done)?;
        let (length, meant) = percent(rest).or_else(|| backslash(rest))?;
        done = start + length;
        Some((start..done, meant))
    })
}

/// The number that `digits` hexadecimal digits spell, after `lead` at `at`.
fn hex(text: &str, at: usize, lead: &str, digits: usize) -> Option<u16> {
    let mut digits = text.get(at..)?.strip_prefix(lead)?.get(..digits)?.chars();
    digits.try_fold(0, |number, digit| {
        Some(number * 16 + digit.to_digit(16)? as u16)
    })
}

fn percent(text: &str) -> Option<(usize, char)> {
    let mut bytes = [0; 4];
    for count in 1..=4 {
        bytes[count - 1] = hex(text, 3 * (count - 1), "%", 2)? as u8;
        if let Ok(whole) = str::from_utf8(&bytes[..count]) {
            return Some((3 * count, whole.chars().next()?));
        }
    }
    None
}

fn backslash(text: &str) -> Option<(usize, char)> {
    let meant = match text.strip_prefix('\\')?.chars().next()? {
        'u' => {
            let units = [0, 6].into_iter().map_while(|at| hex(text, at, "\\u", 4));
            let meant = char::decode_utf16(units).next()?.ok()?;
            return Some((6 * meant.len_utf16(), meant));
        }
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\x08',
        'f' => '\x0c',
        same @ ('\\' | '/' | '"' | '\'') => same,
        _ => return None,
    };
    Some((2, meant))
}

/// `text` with one layer of escapes undone; `None` if it has none.
pub(crate) fn unescaped(text: &str) -> Option<String> {
    let (mut plain, mut done) = (String::new(), 0);
    for (range, meant) in escapes(text) {
        plain.push_str(&text[done..range.start]);
        plain.push(meant);
        done = range.end;
    }
    (done > 0).then(|| plain + &text[done..])
}

/// Turns positions in [`unescaped`] of `text` into those in `text`.
pub(crate) fn trace_back(text: &str, mut positions: Vec<&mut usize>) {
    positions.sort_unstable();
    let (mut escapes, mut saved) = (escapes(text).peekable(), 0);
    for position in positions {
        while let Some((range, meant)) = escapes.next_if(|(at, _)| at.start < *position + saved) {
            saved += range.len() - meant.len_utf8();
        }
        *position += saved;
    }
}
