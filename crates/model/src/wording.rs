//! The phrases that messages everywhere are made of.

use crate::Json;

/// The first `max_chars` characters of `text`, with an ellipsis if there were more.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A scalar as it was written; of a container, only its kind.
pub fn excerpt_json(value: &Json) -> String {
    match value {
        Json::Array(_) => "an array".to_owned(),
        Json::Object(_) => "an object".to_owned(),
        Json::String(text) => Json::from(excerpt(text, 80)).to_string(),
        scalar => excerpt(&scalar.to_string(), 80),
    }
}

/// "1 case", "2 cases".
pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and 3 more", with `most` of the items named.
pub fn first_few(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let named = Vec::from_iter(items.by_ref().take(most)).join(", ");
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_items_beyond_the_limit_are_counted() {
        let items = || ["a", "b", "c"].map(str::to_owned);
        assert_eq!(first_few(items(), 3), "a, b, c");
        assert_eq!(first_few(items(), 2), "a, b and 1 more");
    }
}
