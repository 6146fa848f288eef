//! JSON with comments and trailing commas.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::init::regex;

const STRING: &str = r#""(?:[^"\\]|\\.)*""#;
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| regex(&format!(r"{STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)")));
static COMMA: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r"{STRING}|(,)\s*[\]}}]")));

/// Plain JSON. What is removed becomes spaces, so that an error's line and column still hold.
pub(super) fn plain(text: &str) -> String {
    let blank = |found: &Captures| match found.get(1) {
        Some(part) => {
            let spaces = part.as_str().replace(|c| c != '\n', " ");
            spaces + &found[0][part.len()..]
        }
        None => found[0].to_owned(),
    };
    let text = COMMENT.replace_all(text, blank);
    COMMA.replace_all(&text, blank).into_owned()
}
