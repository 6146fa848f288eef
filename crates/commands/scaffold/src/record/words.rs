//! Takes names and texts apart.

use regex::Regex;

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// `requestID` and `request_id` are both `request` and `id`.
pub(crate) fn words_of_key(key: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for character in key.chars() {
        spaced.extend((after_lower && character.is_uppercase()).then_some(' '));
        spaced.push(character.to_ascii_lowercase());
        after_lower = character.is_lowercase();
    }
    words(&spaced).map(str::to_owned).collect()
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty())
}
