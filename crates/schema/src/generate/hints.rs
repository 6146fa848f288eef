//! Texts that an argument is likely to take, from its name, its description or an error.

use std::sync::LazyLock;

use regex::Regex;

use crate::generate::formats::samples;
use crate::generate::known::words;

const MAX_HINTS: usize = 12;
/// Only the start of a description or an error is read.
const MAX_CHARS: usize = 2_000;

/// Words of an argument's name, and what such an argument usually takes.
const BY_NAME: &[(&str, &[&str])] = &[
    (
        "timezone tz zone",
        &[
            "Europe/Berlin",
            "UTC",
            "Asia/Kathmandu",
            "America/New_York",
            "Australia/Lord_Howe",
        ],
    ),
    ("locale language lang", &["en", "de-DE", "tr"]),
    ("currency", &["USD", "EUR", "JPY"]),
    ("country", &["US", "DE"]),
    ("color colour", &["#ff8800", "red"]),
    (
        "revision rev ref commit sha target",
        &["HEAD", "HEAD~1", "main", "master"],
    ),
    ("branch", &["main", "master"]),
    ("glob pattern", &["*", "*.txt", "**/*", "**/*.md"]),
    ("json", &[r#"{"b":1,"a":[2.0,"é"]}"#, "[]"]),
    ("expression formula", &["1 + 2 * 3", "7 / 2", "-7 % 3"]),
    ("time", &["09:30", "23:45", "00:00"]),
];

/// Words of an argument's name, and the format that they suggest.
const FORMATS: [(&str, &str); 6] = [
    ("timestamp datetime time since until", "date-time"),
    ("date day since until", "date"),
    ("url uri link endpoint", "url"),
    ("email", "email"),
    ("uuid guid", "uuid"),
    ("regex regexp", "regex"),
];

/// Notations in a description, in lower case, and what fits them. The first that is there counts.
const NOTATIONS: [(&str, &[&str]); 5] = [
    (
        "yyyy-mm-ddthh",
        &["2024-03-15T09:30:00", "2024-03-15T09:30:00Z"],
    ),
    (
        "yyyy-mm-dd hh",
        &["2024-03-15 09:30:00", "2024-03-15 09:30"],
    ),
    ("yyyy-mm-dd", &["2024-03-15", "2024-02-29", "1999-12-31"]),
    ("hh:mm:ss", &["09:30:00", "23:59:59"]),
    ("hh:mm", &["09:30", "23:45", "00:00"]),
];

/// By a word that the tool's name or description has.
const STATEMENTS: [(&str, &str); 3] = [
    (
        "create",
        "CREATE TABLE test (id INTEGER PRIMARY KEY, name TEXT)",
    ),
    ("insert", "INSERT INTO test (name) VALUES ('a')"),
    ("select", "SELECT * FROM test"),
];

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:^|[\s(\[,:=|])(?:'([^'\n]{1,80})'|"([^"\n]{1,80})"|`([^`\n]{1,80})`)"#;
    Regex::new(pattern).expect("the pattern is valid")
});
static LISTED: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"e\.g\.?|for example|example:|such as|one of|did you mean|(?:valid|allowed|available|supported|known)[a-z ]{0,24}(?::| are)";
    Regex::new(&format!(r"(?i-u:{lead})[:, ]*([^\n;)?]+)")).expect("the pattern is valid")
});

/// The likeliest first. `about_tool` is the tool's name and description.
pub(crate) fn for_argument(name: &str, description: &str, about_tool: &str) -> Vec<String> {
    let (name, lower) = (words(name), description.to_lowercase());
    let is_named = |list: &str| {
        list.split(' ')
            .any(|word| name.last().is_some_and(|last| last == word))
    };
    let mut hints = in_prose(description);
    let notation = NOTATIONS
        .iter()
        .find(|(notation, _)| lower.contains(notation));
    let mut usual = Vec::from_iter(
        notation
            .into_iter()
            .flat_map(|(_, values)| values.iter().copied()),
    );
    if is_named("sql query statement") {
        usual.extend(statements(&format!(
            "{} {lower} {}",
            name.join(" "),
            about_tool.to_lowercase()
        )));
    }
    let names_a_branch = name.ends_with(&["branch".to_owned(), "name".to_owned()]);
    let kinds = BY_NAME
        .iter()
        .filter(|(list, _)| is_named(list) || (names_a_branch && *list == "branch"));
    usual.extend(kinds.flat_map(|(_, values)| values.iter().copied()));
    let formats = FORMATS.iter().filter(|(list, _)| is_named(list));
    usual.extend(formats.flat_map(|(_, format)| samples(format).iter().copied()));
    hints.extend(usual.into_iter().map(str::to_owned));
    hints
}

fn statements(about: &str) -> Vec<&'static str> {
    if !about.contains("sql") {
        return Vec::new();
    }
    let mut all = STATEMENTS.to_vec();
    all.sort_by_key(|(word, _)| !about.contains(word));
    all.into_iter()
        .map(|(_, statement)| statement)
        .chain(["SELECT 1, 2.5, NULL, 'é'"])
        .collect()
}

/// The values that a sentence quotes, or lists as examples or choices.
pub(crate) fn in_prose(text: &str) -> Vec<String> {
    let text = &text[..text
        .char_indices()
        .nth(MAX_CHARS)
        .map_or(text.len(), |(end, _)| end)];
    let quoted = QUOTED
        .captures_iter(text)
        .filter_map(|groups| groups.iter().skip(1).flatten().next());
    let lists = LISTED
        .captures_iter(text)
        .filter_map(|groups| groups.get(1));
    let items = lists.flat_map(|list| {
        let sentence = list.as_str().split(". ").next().unwrap_or_default();
        sentence
            .split([',', '|'])
            .flat_map(|part| part.split(" or "))
    });
    let bare = items.map(|item| item.trim_matches([' ', '.', '[', ']']));
    let bare =
        bare.filter(|item| !item.contains(['\'', '"', '`', ' ']) && !["", "etc"].contains(item));
    let mut hints = Vec::new();
    for hint in quoted.map(|found| found.as_str()).chain(bare) {
        if hints.len() < MAX_HINTS && !hints.iter().any(|known| known == hint) {
            hints.push(hint.to_owned());
        }
    }
    hints
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_out_of_prose() {
        for (text, expected) in [
            (
                "A zone (e.g., 'Asia/Tokyo', \"UTC\"). The user's own is best.",
                &["Asia/Tokyo", "UTC"][..],
            ),
            (
                "Unknown unit 5. Must be one of: kg, lb or oz.",
                &["kg", "lb", "oz"],
            ),
            ("No such city. Did you mean Oslo?", &["Oslo"]),
            ("It isn't the owner's to say.", &[]),
        ] {
            assert_eq!(in_prose(text), expected, "{text}");
        }
    }
}
