//! Finds secrets in the server's environment and flags, and in the traffic itself.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::LazyLock;

use mcp_parity_model::Json;
use mcp_parity_runner::{Secrets, is_secret_name};
use regex::Regex;

use crate::words::{regex, words_of_key};

/// Credentials that show what they are. The last group that matches is the secret.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x-u)
        \b(?:Bearer|Basic)\x20([\w.~+/=-]{16,})
        | ://[\w.%-]*:([!$-.0-9;=A-Z_a-z~]+)@
        | \b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[a-z]-|[sr]k[-_]|AIza)[\w-]{20,}
        | \bA[KS]IA[A-Z0-9]{16}\b
        | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
        | -----BEGIN[\x20A-Z]*PRIVATE\x20KEY-----([\w\s+/=:,\\-]+?)-----END",
    )
});
/// `NAME=value` or `"name": "value"`, as in a file of settings or a URL.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"([A-Za-z][A-Za-z0-9_-]*)["']?[ \t]*[:=][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'&,;?=/][^\s"'&,;]*))"#,
    )
});
/// A server that makes up secrets without end must not use up the memory.
const MAX_SECRETS: usize = 2000;

pub(crate) struct Redactor {
    secrets: Secrets,
    /// The variable that stands for each secret in the traffic.
    names: HashMap<String, String>,
}

impl Redactor {
    pub(crate) fn new(arguments: &[OsString]) -> Self {
        let secrets = Secrets::default();
        secrets.add_environment();
        let arguments = arguments.iter().map(|word| word.to_string_lossy().into());
        secrets.add_arguments(&Vec::from_iter(arguments));
        Self {
            secrets,
            names: HashMap::new(),
        }
    }

    /// Notes the secrets in `value`, to be removed wherever they occur.
    pub(crate) fn learn(&mut self, value: &Json) {
        match value {
            Json::String(text) => self.learn_from_text(text),
            Json::Array(items) => items.iter().for_each(|item| self.learn(item)),
            Json::Object(members) => {
                for (key, value) in members {
                    match spelling(value) {
                        Some(secret) if is_secret_key(key) => self.add(key, secret),
                        _ => self.learn(value),
                    }
                }
            }
            _ => {}
        }
    }

    fn learn_from_text(&mut self, text: &str) {
        for found in CREDENTIAL.captures_iter(text) {
            if let Some(secret) = found.iter().flatten().last() {
                self.add("SECRET", secret.as_str());
            }
        }
        let mut start = 0;
        while let Some(found) = SETTING.captures_at(text, start) {
            let (Some(name), Some(value)) = (found.get(1), found.iter().flatten().last()) else {
                return;
            };
            if is_secret_key(name.as_str()) && !["Bearer", "Basic"].contains(&value.as_str()) {
                self.add(name.as_str(), value.as_str());
            }
            // The value may hold settings of its own.
            start = value.start().max(value.end().saturating_sub(256));
            start = text.floor_char_boundary(start);
        }
    }

    fn add(&mut self, key: &str, secret: &str) {
        if self.names.contains_key(secret) || self.names.len() >= MAX_SECRETS {
            return;
        }
        let base = words_of_key(key).join("_").to_uppercase();
        let (mut name, mut count) = (base.clone(), 1);
        while self.names.values().any(|taken| *taken == name) {
            count += 1;
            name = format!("{base}_{count}");
        }
        self.secrets.add(&name, secret);
        self.names.insert(secret.to_owned(), name);
    }

    /// With `[redacted NAME]` in place of each secret.
    pub(crate) fn redacted(&self, value: &Json) -> Json {
        let mut value = value.clone();
        self.secrets.remove_from(&mut value);
        self.remove_named(&mut value, None);
        value
    }

    /// Removes what stands under a secret's name, even if it is too short to be searched for.
    fn remove_named(&self, value: &mut Json, secret_key: Option<&str>) {
        match value {
            Json::Array(items) => {
                (items.iter_mut()).for_each(|item| self.remove_named(item, secret_key));
            }
            Json::Object(members) => {
                for (key, value) in members {
                    self.remove_named(value, Some(key.as_str()).filter(|key| is_secret_key(key)));
                }
            }
            _ => {
                let secret = spelling(value).filter(|text| !text.contains("[redacted "));
                if let Some((key, secret)) = secret_key.zip(secret) {
                    let name = self.names.get(secret).map_or(key, String::as_str);
                    *value = format!("[redacted {name}]").into();
                }
            }
        }
    }
}

fn spelling(value: &Json) -> Option<&str> {
    let number = || Some(value.as_number()?.literal());
    value.as_str().or_else(number).filter(|s| !s.is_empty())
}

/// Stricter than for a variable: in data, `key` and `sortKey` are no secrets, and neither is `pass`.
pub(crate) fn is_secret_key(key: &str) -> bool {
    const KINDS_OF_KEY: [&str; 6] = [
        "access",
        "api",
        "encryption",
        "license",
        "private",
        "signing",
    ];
    let mut words = words_of_key(key);
    let is_secret_kind = words.iter().any(|word| KINDS_OF_KEY.contains(&&**word));
    let is_alone = words.len() == 1;
    words.retain(|word| match word.as_str() {
        "key" => is_secret_kind,
        "pass" => !is_alone,
        _ => true,
    });
    is_secret_name(&words.join("_"))
}
