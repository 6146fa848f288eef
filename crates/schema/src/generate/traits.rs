//! What is peculiar about an input. Two that differ for the same reason share it.

use std::collections::BTreeSet;
use std::fmt;

use mcp_parity_model::Json;

use crate::generate::confine::WORKSPACE;

pub(crate) const GIVEN: &str = "is given";
const NULL: &str = "is null";

pub type Traits = BTreeSet<Trait>;

/// One fact about one argument, as in "`cents` is negative".
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trait {
    /// The keys that lead to it.
    pub place: String,
    pub fact: String,
    /// Few users would send it.
    pub is_odd: bool,
}

impl Trait {
    pub fn is_null(&self) -> bool {
        self.fact == NULL
    }

    pub(crate) fn new(place: &str, fact: &str, is_odd: bool) -> Self {
        Self {
            place: place.to_owned(),
            fact: fact.to_owned(),
            is_odd,
        }
    }
}

impl fmt::Display for Trait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.place, self.fact)
    }
}

pub fn traits(input: &Json) -> Traits {
    let mut found = Traits::new();
    collect(input, "", &mut found);
    found
}

fn collect(value: &Json, place: &str, found: &mut Traits) {
    let mut note = |facts: &[(bool, &str)], is_odd| {
        let true_ones = facts.iter().filter(|(applies, _)| *applies);
        found.extend(true_ones.map(|(_, fact)| Trait::new(place, fact, is_odd)));
    };
    match value {
        Json::Null => note(&[(true, NULL)], true),
        Json::Bool(_) => {}
        Json::Number(number) => {
            let size = number.as_f64();
            note(
                &[
                    (size == 0.0, "is zero"),
                    (size < 0.0, "is negative"),
                    (size.abs() >= 2e9, "is huge"),
                    (number.literal().contains(['.', 'e']), "has a fraction"),
                ],
                true,
            );
        }
        Json::String(text) => {
            let own = text.replace(WORKSPACE, "");
            let is_sign = |c: char| c.is_ascii_punctuation() && !"/._-".contains(c);
            note(
                &[
                    (text.is_empty(), "is an empty text"),
                    (own.trim() != own || own.contains("  "), "has extra spaces"),
                    (
                        own.contains(|c: char| c.is_control() && c != '\n'),
                        "has a control character",
                    ),
                    (!own.is_ascii(), "is not ASCII"),
                    (own.ends_with('/'), "ends with a slash"),
                    (own.contains("./"), "has a `.` or `..` folder"),
                    (own.len() > 255, "is long"),
                ],
                true,
            );
            note(
                &[
                    (own.contains(' '), "has a space"),
                    (own.contains('\n'), "has a line break"),
                    (own.contains(char::is_uppercase), "has a capital"),
                    (own.contains(is_sign), "has punctuation"),
                ],
                false,
            );
        }
        Json::Array(items) => {
            note(
                &[
                    (items.is_empty(), "is empty"),
                    (has_repeat(items), "has an item twice"),
                ],
                true,
            );
            note(&[(items.len() > 1, "has several items")], false);
            items.iter().for_each(|item| collect(item, place, found));
        }
        Json::Object(members) => {
            for (key, member) in members {
                let place = if place.is_empty() {
                    key.clone()
                } else {
                    format!("{place}.{key}")
                };
                found.insert(Trait::new(&place, GIVEN, false));
                collect(member, &place, found);
            }
        }
    }
}

/// A record is taken to be known by its first member.
fn has_repeat(items: &[Json]) -> bool {
    let identity = |item: &Json| {
        let first = item.as_object().and_then(|members| members.values().next());
        first.unwrap_or(item).to_string()
    };
    BTreeSet::from_iter(items.iter().map(identity)).len() < items.len()
}
