//! Inputs that are a little smaller than a given one.

use std::collections::BTreeSet;

use mcp_parity_model::Json;

use crate::generate::confine::WORKSPACE;
use crate::generate::example::plain_number;
use crate::generate::names::{EXAMPLE, each_text, is_name};
use crate::generate::traits::{Traits, traits};

/// A longer text or list loses whole chunks only.
const MAX_CHUNKS: usize = 32;

const PLAIN_NUMBERS: &str = "0 1 2 -1 3 10 0.5 -0.5 1.0 1.5 2.5 2147483648 9007199254740993";

/// The boldest cuts come first. Each is lighter than `input`, so shrinking always ends, and none is
/// odd in a new way, which might be another bug's trigger.
pub fn smaller(input: &Json) -> impl Iterator<Item = Json> {
    let (oddities, own) = weight(input);
    variants(input).filter(move |variant| {
        let (odd, size) = weight(variant);
        odd.is_subset(&oddities) && (odd.len(), size) < (oddities.len(), own)
    })
}

/// As [`smaller`], for a text that several `inputs` share and that must stay equal in all.
pub fn smaller_together(inputs: &[Json]) -> Vec<Vec<Json>> {
    let texts = Vec::from_iter(inputs.iter().flat_map(Json::strings));
    let is_shared = |text: &&str| texts.iter().filter(|other| *other == text).count() > 1;
    let shared = BTreeSet::from_iter(texts.iter().take(MAX_CHUNKS).copied().filter(is_shared));
    let mut all = Vec::new();
    for old in shared {
        for new in smaller(&old.into()).take(MAX_CHUNKS) {
            let mut replace = |text: &mut String| {
                if text == old {
                    *text = new.as_str().unwrap_or_default().to_owned();
                }
            };
            let mut inputs = inputs.to_vec();
            inputs
                .iter_mut()
                .for_each(|input| each_text(input, &mut replace));
            all.push(inputs);
        }
    }
    all
}

/// The input with one of the `stored` names in place of each other text, for each such name.
pub fn with_stored_names(input: &Json, stored: &[String]) -> Vec<Json> {
    let names = stored.iter().filter(|text| is_name(text)).take(MAX_CHUNKS);
    let variants = names.map(|name| {
        let mut variant = input.clone();
        each_text(&mut variant, &mut |text| {
            if !is_name(text) && !text.contains(WORKSPACE) {
                text.clone_from(name);
            }
        });
        variant
    });
    variants.filter(|variant| variant != input).collect()
}

/// The odd traits; then the number of others, the length, and how far the characters are from the plainest.
fn weight(value: &Json) -> (Traits, (usize, usize, u32)) {
    let (odd, plain): (Traits, Traits) = traits(value).into_iter().partition(|one| one.is_odd);
    let text = value.to_string();
    let oddness = text
        .chars()
        .map(|c| c.to_digit(10).unwrap_or(if c == 'a' { 0 } else { 10 }));
    (odd, (plain.len(), text.chars().count(), oddness.sum()))
}

fn variants(value: &Json) -> Box<dyn Iterator<Item = Json> + Send + '_> {
    match value {
        Json::Null | Json::Bool(_) => Box::new(std::iter::empty()),
        Json::Number(number) => {
            let plain = PLAIN_NUMBERS
                .split(' ')
                .filter_map(|text| Json::parse(text).ok());
            let own = number.as_f64();
            let nearer = [
                own.abs(),
                own.trunc(),
                own.fract(),
                (own / 10.0).trunc(),
                (own / 2.0).trunc(),
            ];
            let nearer = nearer
                .into_iter()
                .chain([(own * 10.0).round() / 10.0, own - own.signum()]);
            Box::new(plain.chain(nearer.filter_map(plain_number)))
        }
        // A name ties the calls of a sequence together.
        Json::String(text) if is_name(text.rsplit('/').next().unwrap_or(text)) => {
            Box::new(std::iter::empty())
        }
        Json::String(text) => {
            // The placeholder stays whole, with all before it.
            let kept = text
                .rfind(WORKSPACE)
                .map_or(0, |start| start + WORKSPACE.len());
            let (start, rest) = text.split_at(kept);
            let letters: Vec<_> = rest.chars().collect();
            let plainer = (0..letters.len())
                .filter(|_| letters.len() <= 8)
                .map(|index| {
                    let mut letters = letters.clone();
                    letters[index] = 'a';
                    letters
                });
            let plainer: Vec<_> = plainer.collect();
            let name = (kept == 0).then(|| Vec::from_iter(EXAMPLE.chars()));
            let all = name.into_iter().chain(cuts(letters)).chain(plainer);
            Box::new(all.map(move |rest| format!("{start}{}", String::from_iter(rest)).into()))
        }
        Json::Array(items) => {
            let inner = items.iter().enumerate().flat_map(move |(index, item)| {
                variants(item).map(move |variant| {
                    let mut items = items.clone();
                    items[index] = variant;
                    items
                })
            });
            Box::new(cuts(items.clone()).chain(inner).map(Json::Array))
        }
        Json::Object(members) => {
            let fewer = members.keys().map(move |key| {
                let mut members = members.clone();
                members.shift_remove(key);
                members
            });
            let inner = members.iter().flat_map(move |(key, member)| {
                variants(member).map(move |variant| {
                    let mut members = members.clone();
                    members.insert(key.clone(), variant);
                    members
                })
            });
            Box::new(fewer.chain(inner).map(Json::Object))
        }
    }
}

/// The items without all of them, without each half, each quarter, and so on.
fn cuts<T: Clone>(items: Vec<T>) -> impl Iterator<Item = Vec<T>> {
    let length = items.len();
    let sizes = std::iter::successors(Some(length), |size| (*size > 1).then(|| size.div_ceil(2)));
    let sizes = sizes.take_while(move |size| *size > 0 && length / size <= MAX_CHUNKS);
    let gaps =
        sizes.flat_map(move |size| (0..length).step_by(size).map(move |start| (start, size)));
    gaps.map(move |(start, size)| [&items[..start], &items[length.min(start + size)..]].concat())
}
