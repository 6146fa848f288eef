//! Finds an anchor that is defined twice in a document.
//!
//! YAML allows that, but `serde_yaml` then gives the second one's aliases the value of whichever
//! anchor comes next. It does not show anchors to a visitor, so they are looked for in the text.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::{Deserialize, IgnoredAny};

/// Each trial parses the file again.
const MAX_TRIALS: usize = 8;

/// The offset and name of the first anchor that repeats an earlier one.
pub(super) fn repeated(text: &str) -> Option<(usize, &str)> {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m)^---(?:\s|$)|(?:^|[:,\[{-])[ \t]*(&[0-9A-Za-z_-]+)";
        Regex::new(pattern).expect("the pattern is fixed")
    });
    if !text.contains('&') {
        return None;
    }
    let mut latest = HashMap::new();
    let pairs = MARKS.captures_iter(text).filter_map(|mark| {
        let Some(anchor) = mark.get(1) else {
            latest.clear();
            return None;
        };
        Some((latest.insert(anchor.as_str(), anchor.start())?, anchor))
    });
    let mut pairs = pairs.take(MAX_TRIALS);
    let (_, second) =
        pairs.find(|(first, second)| is_token(text, second.start()) && is_token(text, *first))?;
    Some((second.start(), second.as_str()))
}

/// An `@` is harmless in a string or a comment, and an error where a token starts.
fn is_token(text: &str, offset: usize) -> bool {
    let trial = [&text[..offset], "@", &text[offset + 1..]].concat();
    let mut documents = serde_yaml::Deserializer::from_str(&trial);
    let error = documents.find_map(|document| IgnoredAny::deserialize(document).err());
    error
        .and_then(|error| error.location())
        .is_some_and(|at| at.index() == offset)
}
