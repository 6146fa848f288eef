//! Ids and cursors that a server makes up. Each server is later sent its own.

use std::sync::LazyLock;

use mcp_parity_model::{Json, Location, Observation, Segment};
use mcp_parity_schema::words;
use mcp_parity_spec::Capture;
use regex::Regex;

const MAX_PER_ANSWER: usize = 6;
const MAX_LEAVES: usize = 400;
/// A shorter value may be equal to an unrelated one by chance.
const DISTINCT: usize = 6;
const ID_WORDS: [&str; 11] = [
    "id", "uuid", "guid", "key", "number", "sha", "hash", "handle", "cursor", "token", "after",
];

/// An id in prose: after the word for it, or by its form.
static IN_PROSE: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"(?:\b(?:id|ID|Id)\b[ :='\x22]+|#)([A-Za-z_-]*[0-9][0-9A-Za-z_-]*)",
        r"\b((?:[a-z]+[_-])?[0-9a-f]{7,}(?:-[0-9a-f]+)*)\b",
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

#[derive(Debug, Clone)]
pub(crate) struct MadeUp {
    /// The first server's.
    pub(crate) value: Json,
    /// Those of the further servers.
    others: Vec<Json>,
    pub(crate) key: String,
    path: String,
    pattern: Option<Regex>,
}

impl MadeUp {
    /// Those in the answers of one call. Where a call `writes`, an id that is the same on all
    /// servers counts too, since it may be another one when the calls are made again.
    pub(crate) fn all_in(answers: &[&Observation], input: &Json, writes: bool) -> Vec<Self> {
        let Some(first) = answers.first() else {
            return Vec::new();
        };
        if !writes
            && answers.iter().all(|other| other.result == first.result)
            && next_page(first).is_none()
        {
            return Vec::new();
        }
        let views = Vec::from_iter(answers.iter().map(|answer| answer.view()));
        let mut found = Vec::new();
        for (location, value) in data_leaves(&views[0]) {
            let Some(all) = views
                .iter()
                .map(|view| view.at(&location))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let (key, differs) = (key_of(&location), all.iter().any(|other| *other != value));
            if all
                .iter()
                .any(|other| other.type_name() != value.type_name())
            {
                continue;
            }
            let has_id_form = value.as_str().is_some_and(|text| {
                IN_PROSE[1]
                    .find(text)
                    .is_some_and(|id| id.len() == text.len())
            });
            if ((writes || differs) && is_id(key)) || (differs && has_id_form) || is_cursor(key) {
                found.push(Self {
                    value: value.clone(),
                    others: all[1..].iter().copied().cloned().collect(),
                    key: key.to_owned(),
                    path: location.to_string(),
                    pattern: None,
                });
            }
        }
        for pattern in IN_PROSE.iter().filter(|_| first.json().is_none()) {
            let ids = views
                .iter()
                .map(|view| Some(pattern.captures(view.str_at("text")?)?.get(1)?.as_str()));
            if let Some(ids) = ids
                .collect::<Option<Vec<_>>>()
                .filter(|ids| writes || ids.iter().any(|id| *id != ids[0]))
            {
                found.push(Self {
                    value: ids[0].into(),
                    others: ids[1..].iter().copied().map(Json::from).collect(),
                    key: "id".to_owned(),
                    path: "$.text".to_owned(),
                    pattern: Some(pattern.clone()),
                });
                break;
            }
        }
        let sent = input.strings();
        found.retain(|made| made.value.as_str().is_none_or(|text| !sent.contains(&text)));
        found.truncate(MAX_PER_ANSWER);
        found
    }

    /// The values that may be passed on: digits in prose may be wanted as a number too.
    pub(crate) fn spellings(&self) -> Json {
        let number = self
            .pattern
            .as_ref()
            .and_then(|_| self.value.as_str()?.parse::<i64>().ok());
        let all = [self.value.clone()]
            .into_iter()
            .chain(number.map(Json::from));
        Json::object([(self.key.as_str(), Json::Array(all.collect()))])
    }

    pub(crate) fn capture(&self, name: &str) -> Capture {
        Capture::new(name.to_owned(), self.path.clone(), self.pattern.clone())
    }

    /// The expression that gives `value`, if this is what an argument `key` passes on.
    pub(crate) fn expression(&self, name: &str, key: &str, value: &Json) -> Option<String> {
        let is_distinct = value.as_str().is_some_and(|text| text.len() >= DISTINCT);
        let is_digits = || {
            self.pattern.is_some() && value.as_number().map(|n| n.literal()) == self.value.as_str()
        };
        match () {
            () if *value != self.value && !is_digits() => None,
            () if !is_distinct && !is_id(key) => None,
            () if *value == self.value => Some(name.to_owned()),
            () => Some(format!("{name} | int")),
        }
    }

    /// Whether the servers made up different values.
    pub(crate) fn differs(&self) -> bool {
        self.others.iter().any(|other| *other != self.value)
    }

    /// `value`, which stands at `key`, with the id of the server at `side` wherever it passes this on.
    pub(crate) fn as_sent_to(&self, side: usize, key: &str, value: &Json) -> Json {
        let Some(own) = side.checked_sub(1).and_then(|side| self.others.get(side)) else {
            return value.clone();
        };
        match value {
            Json::Array(items) => {
                let items = items.iter().map(|item| self.as_sent_to(side, key, item));
                Json::Array(items.collect())
            }
            Json::Object(members) => Json::object(
                members
                    .iter()
                    .map(|(key, member)| (key, self.as_sent_to(side, key, member))),
            ),
            _ if self.expression("", key, value).is_none() => value.clone(),
            _ if *value == self.value => own.clone(),
            // Digits in prose, passed on as a number.
            _ => own
                .as_str()
                .and_then(|digits| digits.parse::<i64>().ok())
                .map_or_else(|| own.clone(), Json::from),
        }
    }

    pub(crate) fn is_in(&self, input: &Json) -> bool {
        let mut all = leaves(Location::root(), input).into_iter();
        all.any(|(location, value)| self.expression("", key_of(&location), value).is_some())
    }
}

/// The cursor of the page after this answer, if it gives one.
pub(crate) fn next_page(answer: &Observation) -> Option<Json> {
    let text = answer.result.as_ref()?.to_string();
    if !["next", "Next", "ursor"]
        .iter()
        .any(|word| text.contains(word))
    {
        return None;
    }
    let view = answer.view();
    let mut all = data_leaves(&view).into_iter();
    all.find_map(|(location, value)| is_cursor(key_of(&location)).then(|| value.clone()))
}

fn is_id(key: &str) -> bool {
    words(key)
        .last()
        .is_some_and(|last| ID_WORDS.contains(&last.as_str()))
}

fn is_cursor(key: &str) -> bool {
    let key = words(key);
    key.first().is_some_and(|word| word == "next")
        || key.last().is_some_and(|word| word == "cursor")
}

fn key_of(location: &Location) -> &str {
    let keys = location
        .segments()
        .iter()
        .rev()
        .find_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        });
    keys.unwrap_or_default()
}

fn data_leaves(view: &Json) -> Vec<(Location, &Json)> {
    let data = view.get("json").into_iter();
    data.flat_map(|data| leaves(Location::root().key("json"), data))
        .collect()
}

/// The texts and numbers in a value, the outermost first.
fn leaves(root: Location, value: &Json) -> Vec<(Location, &Json)> {
    let (mut all, mut next) = (vec![(root, value)], 0);
    while let Some((location, value)) = all.get(next).cloned().filter(|_| all.len() < MAX_LEAVES) {
        let items = value
            .as_array()
            .unwrap_or_default()
            .iter()
            .take(MAX_PER_ANSWER)
            .enumerate();
        all.extend(items.map(|(index, item)| (location.index(index), item)));
        let members = value.as_object().into_iter().flatten().take(MAX_LEAVES);
        all.extend(members.map(|(key, member)| (location.key(key), member)));
        next += 1;
    }
    all.retain(|(_, value)| {
        value.as_number().is_some() || value.as_str().is_some_and(|text| !text.is_empty())
    });
    all
}
