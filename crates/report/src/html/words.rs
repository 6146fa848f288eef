//! Finds the words in which texts differ.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// Longer runs are split, so that a change in a hash or in base64 can still be found by eye.
const MAX_WORD_CHARS: usize = 24;
/// Past it the comparison gets coarser: it marks more words, never fewer.
const PATIENCE: Duration = Duration::from_millis(100);

/// Splits each text into runs, with `true` on those that differ. Every text is compared with the
/// first, and the first with all the others.
///
/// `continued` says that the texts were cut short at one offset, where whatever an earlier
/// insertion pushed past the cut would look like one more difference.
pub(super) fn mark(texts: &[&str], continued: bool) -> Vec<Vec<(String, bool)>> {
    let words: Vec<_> = texts.iter().map(|text| split(text)).collect();
    let mut changed: Vec<_> = words.iter().map(|text| vec![false; text.len()]).collect();
    for other in 1..words.len() {
        let deadline = Some(Instant::now() + PATIENCE);
        let mut edits =
            capture_diff_slices_deadline(Algorithm::Myers, &words[0], &words[other], deadline);
        let ends_unequal = edits
            .last()
            .is_some_and(|last| last.tag() != DiffTag::Equal);
        edits.retain(|edit| edit.tag() != DiffTag::Equal);
        if continued && ends_unequal && edits.len() > 1 {
            edits.pop();
        }
        for edit in edits {
            changed[0][edit.old_range()].fill(true);
            changed[other][edit.new_range()].fill(true);
        }
    }
    let marked = words.iter().zip(&changed);
    marked
        .map(|(words, changed)| runs(words, changed))
        .collect()
}

/// Words, runs of spaces, and every other character by itself.
fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let joins = |next: &char| {
            (first.is_alphanumeric() && next.is_alphanumeric()) || (first == ' ' && *next == ' ')
        };
        let following = rest.chars().take(MAX_WORD_CHARS).skip(1).take_while(joins);
        let length = first.len_utf8() + following.map(char::len_utf8).sum::<usize>();
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}

/// Joins neighbours. A space between two changed words joins them, so that a phrase reads as one.
fn runs(words: &[&str], changed: &[bool]) -> Vec<(String, bool)> {
    let mut runs: Vec<(String, bool)> = Vec::new();
    for (index, &word) in words.iter().enumerate() {
        let between = index > 0 && changed[index - 1] && changed.get(index + 1) == Some(&true);
        let differs = changed[index] || (word == " " && between);
        match runs.last_mut() {
            Some((text, same_kind)) if *same_kind == differs => text.push_str(word),
            _ => runs.push((word.to_owned(), differs)),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bracketed(texts: &[&str], continued: bool) -> Vec<String> {
        let show = |(text, differs)| if differs { format!("[{text}]") } else { text };
        let marked = mark(texts, continued).into_iter();
        marked
            .map(|runs| runs.into_iter().map(show).collect())
            .collect()
    }

    #[test]
    fn whole_words_and_phrases_are_marked() {
        assert_eq!(
            bracketed(&["wrote 12 bytes to é", "wrote 13 chars to é"], false),
            ["wrote [12 bytes] to é", "wrote [13 chars] to é"]
        );
    }

    #[test]
    fn line_endings_are_words() {
        assert_eq!(
            bracketed(&["a\nb\n", "a\r\nb\n", "a\nb"], false),
            ["a\nb[\n]", "a[\r]\nb\n", "a\nb"]
        );
    }

    #[test]
    fn what_a_cut_pushed_out_is_not_marked() {
        assert_eq!(
            bracketed(&["a b c d", "a x b c"], true),
            ["a b c d", "a [x ]b c"]
        );
        assert_eq!(bracketed(&["a b", "a c"], true), ["a [b]", "a [c]"]);
    }
}
