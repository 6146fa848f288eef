//! Inputs that are a little smaller than a given one.

use mcp_parity_model::Json;

use crate::generate::confine::WORKSPACE;
use crate::generate::example::plain_number;

/// A longer text or list loses whole chunks only.
const MAX_CHUNKS: usize = 32;

const PLAIN_NUMBERS: &str = "0 1 2 -1 3 10 0.5 -0.5 1.0 1.5 2.5 2147483648 9007199254740993";

/// The boldest cuts come first. Each is lighter than `input`, so shrinking always ends.
pub fn smaller(input: &Json) -> impl Iterator<Item = Json> {
    let own = weight(input);
    variants(input).filter(move |variant| weight(variant) < own)
}

/// The length, then how far the characters are from the plainest ones.
fn weight(value: &Json) -> (usize, u32) {
    let text = value.to_string();
    let oddness = text
        .chars()
        .map(|c| c.to_digit(10).unwrap_or(if c == 'a' { 0 } else { 10 }));
    (text.chars().count(), oddness.sum())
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
            let all = cuts(letters).chain(plainer);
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
