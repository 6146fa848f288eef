//! Keeps untrusted text from controlling a terminal.

/// Whether a character could move the cursor, or restyle or reorder a terminal's output.
pub fn is_unsafe_to_print(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// `text` on one line and safe to print. Each character gives one, so that columns stay right.
pub fn inert(text: &str) -> String {
    let shown = |character| match character {
        '\t' | '\n' => ' ',
        _ if is_unsafe_to_print(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(shown).collect()
}
