//! Searches a text for all secrets at once, however they are spelled.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use crate::escapes::{trace_back, unescaped};
use crate::known::{Reach, Secret};
use crate::{MARK_START, MIN_LENGTH, places, shapes};

/// A URL in JSON in a JSON string on the wire has three layers of escapes.
const MAX_LAYERS: usize = 4;
/// A shorter run of base64 would turn up by chance in an image.
const MIN_BASE64: usize = 7;
/// Only a text with one of these is searched for the places where a secret belongs.
const PLACE_HINTS: &str = "assw ASSW ecret ECRET oken OKEN _key Key KEY apikey :// Bearer";
/// What stands at the end of a text that was cut short.
const CUT: char = '…';

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Found {
    /// The secret of that index.
    Known(usize),
    Base64(usize),
    /// An unknown token with a well-known prefix, or a random word where a secret belongs.
    Token,
}

#[derive(Debug)]
pub(crate) struct Hit {
    pub(crate) range: Range<usize>,
    pub(crate) found: Found,
}

#[derive(Debug)]
enum SecretSpelling {
    Whole(Found),
    /// Counts only where no letter or digit touches it.
    Word(Found),
    /// The first bytes of this spelling, which counts if a cut follows.
    Start(Found, String),
    /// Counts only in the place of a secret.
    Ordinary,
    Prefix(&'static str),
}

#[derive(Debug)]
pub(crate) struct SecretFinder {
    automaton: AhoCorasick,
    patterns: Vec<SecretSpelling>,
    /// The index of each secret that is an ordinary word.
    ordinary: HashMap<String, usize>,
    /// Whether it also finds secrets that it was not given.
    finds_tokens: bool,
}

impl SecretFinder {
    pub(crate) fn new(secrets: &[Secret], finds_tokens: bool) -> Self {
        let (mut all, mut ordinary) = (Vec::new(), HashMap::new());
        let names: HashSet<_> = secrets.iter().map(|secret| &secret.name).collect();
        for (index, Secret { value, reach, .. }) in secrets.iter().enumerate() {
            match reach {
                Reach::Nowhere => {}
                Reach::InPlace => {
                    ordinary.entry(value.clone()).or_insert(index);
                    all.push((value.clone(), SecretSpelling::Ordinary));
                }
                // A value that is a name, as in `WHICH_TOKEN=API_TOKEN`, occurs in marks too.
                Reach::Everywhere if !names.contains(value) => {
                    let plain = spellings(value)
                        .into_iter()
                        .map(|one| (one, Found::Known(index)));
                    let encoded = in_base64(value).into_iter();
                    for (text, found) in plain.chain(encoded.map(|one| (one, Found::Base64(index))))
                    {
                        let start = text[..text.ceil_char_boundary(MIN_LENGTH)].to_owned();
                        all.push((start, SecretSpelling::Start(found, text.clone())));
                        all.push((text, SecretSpelling::Whole(found)));
                    }
                }
                _ => all.push((value.clone(), SecretSpelling::Word(Found::Known(index)))),
            }
        }
        let prefixes = shapes::prefixes().filter(|_| finds_tokens);
        all.extend(prefixes.map(|prefix| (prefix.to_owned(), SecretSpelling::Prefix(prefix))));
        let hints = PLACE_HINTS.split(' ').filter(|_| finds_tokens);
        all.extend(hints.map(|hint| (hint.to_owned(), SecretSpelling::Ordinary)));
        let (texts, patterns): (Vec<_>, _) = all.into_iter().unzip();
        let mut builder = AhoCorasick::builder();
        // A DFA for a private key's spellings would take megabytes.
        let automaton = builder
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(texts);
        Self {
            automaton: automaton.expect("secrets are far below the automaton's limit"),
            patterns,
            ordinary,
            finds_tokens,
        }
    }

    /// In order, and without those that lie inside another. `key` is the text's key in an object.
    pub(crate) fn find(&self, key: Option<&str>, text: &str) -> Vec<Hit> {
        let mut hits = self.find_in_layers(text, MAX_LAYERS);
        let value = places::without_scheme(text);
        if let Some(found) = key.and_then(|_| self.in_place(value))
            && key.is_some_and(crate::is_secret_key)
        {
            let range = text.len() - value.len()..text.len();
            hits.push(Hit { range, found });
        }
        hits.sort_by_key(|hit| (hit.range.start, usize::MAX - hit.range.end, hit.found));
        let mut reached = 0;
        hits.retain(|hit| {
            let goes_further = hit.range.end > reached;
            reached = reached.max(hit.range.end);
            goes_further
        });
        hits
    }

    /// What `value` is, if it stands where a secret belongs.
    fn in_place(&self, value: &str) -> Option<Found> {
        let is_token = || {
            self.finds_tokens
                && !value.contains([' ', '['])
                && shapes::is_random(value)
                && !shapes::is_example(value)
        };
        (self.ordinary.get(value).map(|index| Found::Known(*index)))
            .or_else(|| is_token().then_some(Found::Token))
    }

    fn find_in_layers(&self, text: &str, layers: usize) -> Vec<Hit> {
        let inner = (layers > 0).then(|| unescaped(text)).flatten();
        let mut hits = inner.map_or(Vec::new(), |inner| self.find_in_layers(&inner, layers - 1));
        if !hits.is_empty() {
            let ends = hits
                .iter_mut()
                .flat_map(|Hit { range, .. }| [&mut range.start, &mut range.end]);
            trace_back(text, ends.collect());
        }
        self.find_as_written(text, &mut hits);
        hits
    }

    fn find_as_written(&self, text: &str, hits: &mut Vec<Hit>) {
        let (mut has_ordinary, mut next_cut) = (false, 0);
        for matched in self.automaton.find_overlapping_iter(text) {
            let Range { start, end } = matched.range();
            let (range, found) = match &self.patterns[matched.pattern()] {
                SecretSpelling::Whole(found) => (start..end, *found),
                SecretSpelling::Word(found) if is_word(text, start..end) => (start..end, *found),
                SecretSpelling::Start(found, whole) => {
                    if next_cut < end {
                        next_cut = text[end..].find(CUT).map_or(usize::MAX, |at| end + at);
                    }
                    let kept = text.get(start..next_cut);
                    if !kept.is_some_and(|kept| whole.starts_with(without_half_escape(kept))) {
                        continue;
                    }
                    (start..next_cut + CUT.len_utf8(), *found)
                }
                SecretSpelling::Prefix(prefix) => match shapes::token_at(text, start, prefix) {
                    Some(range) if !shapes::is_example(&text[range.clone()]) => {
                        (range, Found::Token)
                    }
                    _ => continue,
                },
                other => {
                    has_ordinary |= matches!(other, SecretSpelling::Ordinary);
                    continue;
                }
            };
            match hits.last_mut() {
                // `aaaaaa` is at every position of a run of `a`.
                Some(last) if last.found == found && last.range.contains(&range.start) => {
                    last.range.end = last.range.end.max(range.end);
                }
                _ => hits.push(Hit { range, found }),
            }
        }
        if has_ordinary {
            hits.extend(places::credentials(text).into_iter().filter_map(|one| {
                let found = self.in_place(&text[one.range.clone()])?;
                Some(Hit {
                    range: one.range,
                    found,
                })
            }));
        }
    }
}

/// The words of a mark do not count, so that a second redaction leaves it alone.
fn is_word(text: &str, range: Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_in_mark = before.ends_with(MARK_START)
        || (before.ends_with('[') && text[range.start - 1..].starts_with(MARK_START));
    !before.ends_with(char::is_alphanumeric)
        && !after.starts_with(char::is_alphanumeric)
        && !is_in_mark
}

/// A cut may fall inside `%2F` or `\u00e9`.
fn without_half_escape(kept: &str) -> &str {
    let tail = kept.ceil_char_boundary(kept.len().saturating_sub(5));
    kept[tail..]
        .find(['%', '\\'])
        .map_or(kept, |at| &kept[..tail + at])
}

/// As it is, in a form's data, in a shell's quotes, in hexadecimal, and with what looks like an escape undone.
fn spellings(value: &str) -> Vec<String> {
    let mut all = vec![value.replace(' ', "+"), value.replace('\'', r"'\''")];
    let hex = String::from_iter(value.bytes().map(|byte| format!("{byte:02x}")));
    all.extend([hex.to_uppercase(), hex]);
    let layers = std::iter::successors(Some(value.to_owned()), |text| unescaped(text));
    all.extend(layers.take(MAX_LAYERS + 1));
    all.retain(|text| text.len() >= MIN_LENGTH || text == value);
    all.sort_unstable();
    all.dedup();
    all
}

/// The characters that the value alone decides, for each of the three offsets that it can have.
fn in_base64(value: &str) -> Vec<String> {
    let mut all = Vec::new();
    for offset in 0..3 {
        let shifted = [&[0, 0][..offset], value.as_bytes()].concat();
        let decided = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            all.extend(
                alphabet
                    .encode(&shifted)
                    .get(decided.clone())
                    .map(str::to_owned),
            );
        }
    }
    all.retain(|text| text.len() >= MIN_BASE64);
    all.dedup();
    all
}
