//! Keeps secrets and this machine's own values out of the files that `init` writes.
//!
//! In doubt a text counts as private: that costs a variable or a weaker case, and a leak far more.

use std::sync::LazyLock;

use mcp_parity_model::Json;
use mcp_parity_secrets::{MARK_START, MIN_LENGTH, is_secret_name};
use regex::Regex;

use crate::init::regex;

static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| regex(r"\{\{.*?\}\}"));

/// Whether a value, less its templates, is more than the name of a scheme.
pub(crate) fn has_literal(value: &str) -> bool {
    let rest = TEMPLATE.replace_all(value, "");
    !["", "bearer", "basic", "token"].contains(&rest.trim().to_lowercase().as_str())
}

/// A template only names a secret, as a shell's variable does.
pub(crate) fn looks_secret(text: &str) -> bool {
    mcp_parity_secrets::looks_secret(&TEMPLATE.replace_all(text, regex::NoExpand("${_}")))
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
            text.contains(MARK_START)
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
    fn a_template_is_no_secret() {
        assert!(looks_secret("postgres://{{ env.USER }}:pw@db/x"));
        for text in [
            "Authorization: Bearer {{ env.TOKEN }}",
            "https://h/mcp?key={{ env.KEY }}",
            "postgres://me:{{ env.PW }}@db/x",
        ] {
            assert!(!looks_secret(text), "{text}");
        }
    }
}
