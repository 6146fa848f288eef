//! Text files as editors and shells save them.

use std::borrow::Cow;
use std::io;
use std::path::Path;

/// The text of a file, decoded by [`decode_text`].
pub fn read_text(path: &Path) -> io::Result<String> {
    decode_text(&std::fs::read(path)?).map(Cow::into_owned)
}

/// Decodes UTF-8, or the encoding that a byte-order mark names. The mark is dropped.
pub fn decode_text(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let valid = text.split(char::REPLACEMENT_CHARACTER).next();
    let line = valid.unwrap_or_default().split('\n').count();
    let message = format!("line {line} is not {}; save it as UTF-8", encoding.name());
    Err(io::Error::new(io::ErrorKind::InvalidData, message))
}
