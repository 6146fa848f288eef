//! The phrases that messages everywhere are made of.

/// The first `max_chars` characters of `text`, with an ellipsis if there were more.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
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
