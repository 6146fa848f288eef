//! Plain texts that name things in a server's state. Fresh ones keep one sequence of calls apart
//! from what earlier ones stored, which is much cheaper than a restart.

use std::collections::HashMap;

use mcp_parity_model::Json;

/// What `example` gives any text.
pub(crate) const EXAMPLE: &str = "test";
const PREFIX: &str = "zu";
const CONSONANTS: &[u8] = b"bdfgklmnprstv";
const VOWELS: &[u8] = b"iaeo";
const SYLLABLES: usize = 3;
/// For the case that a user reads. None is part of another.
const PLAIN: [&str; 12] = [
    "kiwi", "lime", "plum", "pear", "melon", "grape", "mango", "olive", "peach", "cherry", "lemon",
    "guava",
];

/// Hands out names that have not been used before.
#[derive(Debug, Default)]
pub struct Names(usize);

impl Names {
    pub(crate) fn fresh(&mut self) -> String {
        let (mut name, mut rest) = (PREFIX.to_owned(), self.0);
        self.0 += 1;
        for letters in [CONSONANTS, VOWELS].repeat(SYLLABLES) {
            name.push(letters[rest % letters.len()].into());
            rest /= letters.len();
        }
        name
    }

    /// The same inputs, with a fresh name in place of each.
    pub fn renamed(&mut self, inputs: Vec<Json>) -> Vec<Json> {
        rename(inputs, true, |_| Some(self.fresh()))
    }
}

/// The same inputs with ordinary words for names, whichever fresh ones they had.
pub fn with_plain_names(inputs: Vec<Json>) -> Vec<Json> {
    rename(inputs, false, |position| {
        Some((*PLAIN.get(position)?).to_owned())
    })
}

pub(crate) fn is_name(text: &str) -> bool {
    text == EXAMPLE || is_fresh(text)
}

fn is_fresh(word: &str) -> bool {
    word.strip_prefix(PREFIX).is_some_and(|rest| {
        let mut letters = rest.bytes().zip([CONSONANTS, VOWELS].into_iter().cycle());
        rest.len() == 2 * SYLLABLES && letters.all(|(letter, set)| set.contains(&letter))
    })
}

/// `new_name` is asked once for each name, with the number of those before it.
fn rename(
    mut inputs: Vec<Json>,
    with_example: bool,
    mut new_name: impl FnMut(usize) -> Option<String>,
) -> Vec<Json> {
    let mut known = HashMap::<String, Option<String>>::new();
    let mut replace = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        let lower = word.to_ascii_lowercase();
        if !(is_fresh(&lower) || (with_example && lower == EXAMPLE)) {
            return None;
        }
        let (position, is_upper) = (known.len(), lower != word);
        let name = known
            .entry(lower)
            .or_insert_with(|| new_name(position))
            .clone()?;
        Some(if is_upper { name.to_uppercase() } else { name } + &piece[word.len()..])
    };
    for input in &mut inputs {
        each_text(input, &mut |text| {
            let pieces = text.split_inclusive(|c: char| !c.is_ascii_alphabetic());
            *text = pieces
                .map(|piece| replace(piece).unwrap_or_else(|| piece.to_owned()))
                .collect();
        });
    }
    inputs
}

/// Keys are left alone.
pub(crate) fn each_text(value: &mut Json, change: &mut dyn FnMut(&mut String)) {
    match value {
        Json::String(text) => change(text),
        Json::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Json::Object(members) => members
            .values_mut()
            .for_each(|member| each_text(member, change)),
        _ => {}
    }
}
