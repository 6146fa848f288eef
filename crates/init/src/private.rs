//! Recognises what must not be written into a file that will be committed.
//!
//! In doubt a text counts as private: that costs a variable or a weaker case, and a leak far more.

use std::sync::LazyLock;

use mcp_parity_model::Json;
use mcp_parity_runner::is_secret_name;
use regex::Regex;

use crate::regex;

/// A shorter value would be found all over ordinary text.
const MIN_LENGTH: usize = 6;

static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| regex(r"\{\{.*?\}\}"));
static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r#"([\w.-]+)[\\"']*\s*[:=]"#));
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"://[^/\s@]*[^/\s@\x00]@|\b(?:Bearer|Basic) [^\x00\s$]|-----BEGIN|\b(?:sk|pk|rk|gh[pousr]|xox.|glpat)[-_][\w-]{12}|\bA[KS]IA[A-Z0-9]{16}\b",
    )
});

/// Whether a value, less its templates, is more than the name of a scheme.
pub(crate) fn has_literal(value: &str) -> bool {
    let rest = TEMPLATE.replace_all(value, "");
    !["", "bearer", "basic", "token"].contains(&rest.trim().to_lowercase().as_str())
}

pub(crate) fn looks_secret(text: &str) -> bool {
    let text = TEMPLATE.replace_all(text, "\0");
    let is_assigned = NAME.captures_iter(&text).any(|found| {
        let value = text[found.get_match().end()..].trim_start_matches([' ', '"', '\'', '\\']);
        let value = value.strip_prefix("Bearer ").unwrap_or(value);
        is_secret_name(&found[1]) && !value.is_empty() && !value.starts_with(['\0', '$'])
    });
    is_assigned || CREDENTIAL.is_match(&text) || has_random_word(&text)
}

/// A long word that mixes digits and letters, or letters of both cases all the way; or a UUID.
fn has_random_word(text: &str) -> bool {
    static UUID: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)[\da-f]{8}(?:-[\da-f]{4}){3}"));
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let is_random = |word: &str| {
        let turns = |test: fn(&u8) -> bool| {
            let pairs = word.as_bytes().windows(2);
            pairs
                .filter(|pair| test(&pair[0]) != test(&pair[1]))
                .count()
        };
        turns(u8::is_ascii_digit) >= 3 || turns(u8::is_ascii_uppercase) * 3 > word.len()
    };
    words.filter(|word| word.len() >= 16).any(is_random) || UUID.is_match(text)
}

/// A variable whose name says that it is a secret, so that its value stays out of reports.
pub(crate) fn secret_variable(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let name = words.join("_").to_ascii_uppercase();
    let lead = if name.starts_with(|c: char| c.is_ascii_digit()) {
        "_"
    } else {
        ""
    };
    let ending = if is_secret_name(&name) { "" } else { "_SECRET" };
    format!("{lead}{name}{ending}")
}

/// The values of this machine that an answer may repeat.
#[derive(Debug, Clone, Default)]
pub struct Private(Vec<String>);

impl Private {
    /// The environment's values, the current folder, and `more`.
    pub fn new(more: impl IntoIterator<Item = String>) -> Self {
        let variables = std::env::vars_os().map(|(_, value)| value);
        let here = std::env::current_dir().map(|path| path.into_os_string());
        let values = variables
            .chain(here)
            .map(|value| value.to_string_lossy().into_owned());
        let is_telling = |value: &String| {
            value.len() >= MIN_LENGTH || (value.len() > 2 && value.starts_with('/'))
        };
        Self(values.chain(more).filter(is_telling).collect())
    }

    pub(crate) fn is_in(&self, answer: &Json) -> bool {
        let holds = |text: &str| {
            text.contains("[redacted ")
                || looks_secret(text)
                || self.0.iter().any(|value| text.contains(value))
        };
        match answer {
            Json::String(text) => holds(text),
            Json::Array(items) => items.iter().any(|item| self.is_in(item)),
            Json::Object(members) => (members.iter())
                .any(|(key, value)| is_secret_name(key) || holds(key) || self.is_in(value)),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_by_name_by_place_or_by_look() {
        for text in [
            "--api-key=x",
            "Authorization: Bearer abc",
            r#"{"token": "a"}"#,
            "postgres://me:pw@db/x",
            "https://h/mcp?a=1&api_key=k",
            "https://h/s/9f8e7d6c5b4a39281706/mcp",
            "sk-abcdefghijklmnop",
            "AKIAIOSFODNN7EXAMPLE",
        ] {
            assert!(looks_secret(text), "{text}");
        }
        for text in [
            "@modelcontextprotocol/server-everything@2025.1.1",
            "Authorization: Bearer {{ env.TOKEN }}",
            "https://h/mcp?key={{ env.KEY }}",
            "postgres://me:{{ env.PW }}@db/x",
            r"C:\Tools\NotesServerForWindows.exe",
        ] {
            assert!(!looks_secret(text), "{text}");
        }
    }
}
