//! Collects the changes of one server.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use mcp_parity_model::{Change, Changes, Impact, Json, excerpt};

use crate::changes::Class;

const SHOWN_CHARACTERS: usize = 80;
/// Two texts that share less of their words say something else.
const SAME_MEANING: f64 = 0.6;

#[derive(Default)]
pub(crate) struct ChangeLog {
    changes: Vec<Change>,
    not_compared: Vec<String>,
    /// One version was listed with credentials and one without, which may hide entries.
    pub(crate) credentials_differ: bool,
}

impl ChangeLog {
    pub(crate) fn add(
        &mut self,
        class: Class,
        subject: &str,
        message: impl Into<String>,
    ) -> &mut Change {
        let change = Change::new(class.impact(), class.id(), subject, message.into());
        self.changes.push_mut(change)
    }

    /// Something that the new version does not list.
    pub(crate) fn removal(&mut self, class: Class, subject: &str, message: &str) {
        let may_be_hidden = self.credentials_differ;
        let change = self.add(class, subject, message);
        if may_be_hidden {
            change.impact = Impact::Risky;
            change.message += ", but only one version was listed with credentials";
        }
    }

    pub(crate) fn skip(&mut self, why: impl Into<String>) {
        self.not_compared.push(why.into());
    }

    /// A text that steers a model.
    pub(crate) fn prose(&mut self, subject: &str, name: &str, texts: [Option<&str>; 2]) {
        let [old, new] = texts.map(Option::unwrap_or_default);
        if old == new {
            return;
        }
        let class = match say_the_same(old, new) {
            true => Class::DescriptionReworded,
            false => Class::DescriptionChanged,
        };
        // Long texts tend to start alike.
        let alike = old.split_inclusive(' ').zip(new.split_inclusive(' '));
        let start = alike
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len())
            .sum();
        let [old, new] = texts.map(|text| match text? {
            text if start > SHOWN_CHARACTERS / 2 => Some(format!("…{}", &text[start..]).into()),
            text => Some(Json::from(text)),
        });
        self.add(class, subject, transition(name, old.as_ref(), new.as_ref()));
    }

    pub(crate) fn finish(mut self, since: String) -> Changes {
        // The branches of a union can show one change several times.
        let mut seen = HashSet::new();
        (self.changes).retain(|change| seen.insert((change.rule.clone(), change.to_string())));
        self.changes.sort_by_key(|change| Reverse(change.impact));
        let mut changes = Changes::default();
        changes.since = since;
        changes.changes = self.changes;
        changes.not_compared = self.not_compared;
        changes
    }
}

pub(crate) fn say_the_same(old: &str, new: &str) -> bool {
    let words = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric());
        let words = words.filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect()
    };
    let (old, new) = (words(old), words(new));
    old.intersection(&new).count() as f64 >= SAME_MEANING * old.union(&new).count() as f64
}

pub(crate) fn shown(value: &Json) -> String {
    excerpt(&value.to_string(), SHOWN_CHARACTERS)
}

/// What became of a member that may be absent on either side.
pub(crate) fn transition(name: &str, old: Option<&Json>, new: Option<&Json>) -> String {
    match (old.map(shown), new.map(shown)) {
        (Some(old), Some(new)) => format!("`{name}` was {old}, is now {new}"),
        (Some(old), None) => format!("`{name}` was {old}, is now absent"),
        (None, Some(new)) => format!("`{name}` was absent, is now {new}"),
        (None, None) => format!("`{name}` changed"),
    }
}

/// The members in which two objects differ, each with its old and its new value.
pub(crate) fn differing<'a>(
    old: Option<&'a Json>,
    new: Option<&'a Json>,
) -> impl Iterator<Item = (&'a str, Option<&'a Json>, Option<&'a Json>)> {
    let keys = [old, new].into_iter().flatten().filter_map(Json::as_object);
    let keys: BTreeSet<_> = keys.flat_map(|members| members.keys()).collect();
    let member = |side: Option<&'a Json>, key: &str| side?.get(key).filter(|v| !v.is_null());
    (keys.into_iter())
        .map(move |key| (key.as_str(), member(old, key), member(new, key)))
        .filter(|(_, old, new)| old != new)
}
