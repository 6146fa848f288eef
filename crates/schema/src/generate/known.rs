//! Values that the servers know of, which get a call past "not found".

use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};

use mcp_parity_model::{Json, Number};

use crate::generate::confine::WORKSPACE;

const MAX_TOPICS: usize = 1_000;
const MAX_PER_TOPIC: usize = 24;
const MAX_SIGHTINGS: usize = 400;
const MAX_VALUE_BYTES: usize = 200;

/// A string or a number in an answer, with the last two keys above it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    pub(crate) keys: [String; 2],
    pub(crate) value: Json,
}

impl Hash for Sighting {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let number = self.value.as_number().map(Number::canonical);
        (&self.keys, self.value.as_str(), number).hash(state);
    }
}

/// What is in the workspace, and what answers have shown.
#[derive(Debug, Clone, Default)]
pub struct KnownValues {
    topics: BTreeMap<(String, [String; 2]), Topic>,
    /// By path from the workspace, with the start of each file's text. A folder has none.
    pub(crate) files: BTreeMap<String, Option<String>>,
    pub(crate) links: Vec<String>,
    /// How many values have been learnt.
    pub(crate) size: usize,
}

#[derive(Debug, Clone)]
struct Topic {
    /// Those of the source, the outer key and the inner key.
    words: [Vec<String>; 3],
    values: Vec<Json>,
}

impl KnownValues {
    pub fn add_folder(&mut self, path: &str) {
        self.files.insert(path.to_owned(), None);
        self.size += 1;
    }

    pub fn add_file(&mut self, path: &str, text: &str) {
        self.files.insert(path.to_owned(), Some(text.to_owned()));
        let name = path.rsplit('/').next().unwrap_or(path);
        let mut seen = sightings(&Json::object([("name", name.into())]));
        seen.extend(
            sightings(&Json::object([("text", text.into())]))
                .into_iter()
                .take(8),
        );
        self.learn("file search find grep", seen);
    }

    /// A symbolic link is never offered to a tool that writes.
    pub fn add_link(&mut self, name: &str) {
        self.links.push(name.to_owned());
    }

    /// `source` is the name of the tool that showed them.
    pub fn learn(&mut self, source: &str, seen: impl IntoIterator<Item = Sighting>) {
        for Sighting { keys, value } in seen {
            let key = (source.to_owned(), keys);
            if self.topics.len() >= MAX_TOPICS && !self.topics.contains_key(&key) {
                continue;
            }
            let topic = self
                .topics
                .entry(key)
                .or_insert_with_key(|(source, keys)| Topic {
                    words: [words(source), words(&keys[0]), words(&keys[1])],
                    values: Vec::new(),
                });
            if topic.values.len() < MAX_PER_TOPIC && !topic.values.contains(&value) {
                topic.values.push(value);
                self.size += 1;
            }
        }
    }

    /// The values that an argument of a tool may want, the likeliest first.
    pub(crate) fn suiting(
        &self,
        tool: &str,
        argument: &str,
        most: usize,
        fits: impl Fn(&Json) -> bool,
    ) -> Vec<Json> {
        let (tool, argument) = (words(tool), words(argument));
        let shared = |a: &[String], b: &[String]| a.iter().filter(|word| b.contains(word)).count();
        let mut ranked = Vec::new();
        for Topic {
            words: [source, outer, inner],
            values,
        } in self.topics.values()
        {
            let score = 6 * shared(&argument, inner)
                + 3 * (shared(&argument, outer) + shared(&argument, source))
                + 2 * (shared(&tool, outer) + shared(&tool, source));
            let fitting = values
                .iter()
                .take(if score == 0 { 2 } else { MAX_PER_TOPIC });
            let fitting = fitting.filter(|value| fits(value)).enumerate();
            // A later value of a likely topic yields to the first of a less likely one.
            ranked.extend(fitting.map(|(index, value)| (index as i64 - 3 * score as i64, value)));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut taken = HashSet::new();
        let distinct = ranked.into_iter().filter(|(_, value)| {
            taken.insert(value.as_str().or(value.as_number().map(Number::literal)))
        });
        distinct
            .take(most)
            .map(|(_, value)| value.clone())
            .collect()
    }

    /// Paths in the workspace: those that exist, then some that do not, and odd spellings.
    pub(crate) fn paths(&self) -> Vec<Json> {
        let (folders, files): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(_, text)| text.is_none());
        let names = |entries: Vec<(&String, _)>| {
            entries.into_iter().map(|(name, _)| name.clone()).collect()
        };
        let (folders, files): (Vec<String>, Vec<String>) = (names(folders), names(files));
        let mut odd = ["", "new.txt", "new/deep/é 1.txt", "new/"]
            .map(String::from)
            .to_vec();
        if let Some(file) = files.last() {
            odd.extend([
                format!("{file}/"),
                format!("./{file}"),
                format!("{file}/below"),
            ]);
            odd.extend([file.to_uppercase(), format!("new/../{file}")]);
        }
        odd.extend(folders.first().map(|folder| format!("{folder}/")));
        let all = crate::generate::edges::interleave(vec![files, odd, folders])
            .into_iter()
            .take(80);
        let spellings = all.flat_map(|path| match path.as_str() {
            "" => [WORKSPACE.to_owned(), ".".to_owned()],
            _ => [format!("{WORKSPACE}/{path}"), path],
        });
        spellings.map(Json::from).collect()
    }

    /// The text of the file that an argument names.
    pub(crate) fn text_of(&self, path: &str) -> Option<&str> {
        let inside = path.strip_prefix(WORKSPACE).unwrap_or(path);
        self.files.get(inside.trim_start_matches('/'))?.as_deref()
    }
}

/// The short strings and the numbers in a value. A longer text gives its words and lines.
pub fn sightings(value: &Json) -> Vec<Sighting> {
    let mut seen = Vec::new();
    look(value, ["", ""], &mut seen);
    seen
}

fn look(value: &Json, keys: [&str; 2], seen: &mut Vec<Sighting>) {
    let mut note = |keys: [&str; 2], value: Json| {
        if seen.len() < MAX_SIGHTINGS && keys.iter().all(|key| key.len() <= MAX_VALUE_BYTES) {
            let keys = keys.map(str::to_owned);
            seen.push(Sighting { keys, value });
        }
    };
    let is_short = |text: &&str| (1..=MAX_VALUE_BYTES).contains(&text.len());
    match value {
        Json::Number(number) if is_short(&number.literal()) => note(keys, value.clone()),
        Json::String(text)
            if is_short(&text.as_str()) && !keys[1].is_empty() && !text.contains('\n') =>
        {
            note(keys, value.clone());
        }
        Json::String(text) => {
            for line in text
                .lines()
                .take(MAX_SIGHTINGS)
                .map(str::trim)
                .filter(is_short)
            {
                let (keys, rest) = match line.split_once(": ") {
                    Some((label, rest)) => ([keys[1], label], rest),
                    None => (keys, line),
                };
                let parts = rest
                    .split([' ', ',', '\t'])
                    .filter(|_| !rest.contains(WORKSPACE));
                let parts = parts.map(|word| word.trim_matches(|c| "()[]\"'`#:;".contains(c)));
                for part in parts.chain([rest]).filter(is_short) {
                    note(keys, part.into());
                    part.parse::<i64>()
                        .into_iter()
                        .for_each(|number| note(keys, number.into()));
                }
            }
        }
        Json::Array(items) => items
            .iter()
            .take(MAX_PER_TOPIC)
            .for_each(|item| look(item, keys, seen)),
        Json::Object(members) => {
            for (key, member) in members.iter().take(MAX_SIGHTINGS) {
                look(member, [keys[1], key], seen);
            }
        }
        _ => {}
    }
}

/// The words of a name, in lower case and without a plural's `s`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars().take(400) {
        if !letter.is_alphabetic() || (after_lower && letter.is_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|c| c.is_alphabetic()));
        after_lower = letter.is_lowercase();
    }
    let singular = |word: &str| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word.strip_suffix('s').unwrap_or(word).to_owned(),
    };
    spaced.split_whitespace().map(singular).collect()
}
