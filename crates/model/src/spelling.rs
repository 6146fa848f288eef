//! Finds what a misspelled name was meant to be.

use crate::excerpt;

/// The choice that `word` is most likely a misspelling of, for "did you mean". Letter case, `_` and
/// `-` do not count, and a third of the characters may be wrong.
pub fn nearest<'c>(word: &str, choices: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    // A server's names can be of any length, and the distance takes quadratic time.
    let fold = |text: &str| excerpt(text, 128).replace(['_', '-'], "").to_lowercase();
    let word = fold(word);
    let with_distance = |choice| (strsim::osa_distance(&word, &fold(choice)), choice);
    let distances = choices.into_iter().map(with_distance);
    let (distance, choice) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= (word.chars().count() / 3).max(1)).then_some(choice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_miss_is_suggested() {
        let meant = |word| nearest(word, ["onlyFor", "skipFor", "go"]);
        assert_eq!(meant("only_for"), Some("onlyFor"));
        assert_eq!(meant("skpiFor"), Some("skipFor"));
        assert_eq!(meant("rust"), None);
    }
}
