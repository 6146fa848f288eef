//! A server's own version, where its answers give it.

/// The text with `mark` in place of `version`; none if it does not have it. A version with no dot
/// could be any number.
pub(crate) fn without_version(text: &str, version: &str, mark: &str) -> Option<String> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (mut marked, mut from) = (String::new(), 0);
    for (at, _) in text
        .match_indices(version)
        .filter(|_| version.contains('.'))
    {
        let (before, after) = (&text[..at], &text[at + version.len()..]);
        let goes_on = before.trim_end_matches('.').ends_with(is_digit)
            || after.trim_start_matches('.').starts_with(is_digit);
        if !goes_on {
            marked.extend([&text[from..at], mark]);
            from = at + version.len();
        }
    }
    (from > 0).then(|| marked + &text[from..])
}
