//! Finds the secrets of a run, and removes them from whatever leaves the runner.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use mcp_parity_model::{Json, Texts};
use mcp_parity_spec::Implementation;

use crate::place;
use crate::server::{launch_of, render_launch, rendered};

/// How the stand-in for a secret begins.
pub(crate) const REDACTED: &str = "[redacted ";
/// A shorter value would be found all over ordinary text.
const MIN_LENGTH: usize = 6;
/// Words that make a variable or a flag a secret.
const SECRET_WORDS: &[&str] = &[
    "AUTH",
    "AUTHORIZATION",
    "BEARER",
    "COOKIE",
    "CREDENTIAL",
    "CREDENTIALS",
    "KEY",
    "PASS",
    "PAT",
];
/// Endings of a word that do, as in `PGPASSWORD`.
const SECRET_ENDINGS: &[&str] = &[
    "APIKEY",
    "PASSPHRASE",
    "PASSWD",
    "PASSWORD",
    "SECRET",
    "SECRETS",
    "TOKEN",
];
/// Last words that say where or what kind a secret is.
const DESCRIBING_WORDS: &[&str] = &[
    "DIR", "ENV", "FILE", "HEADER", "METHOD", "MODE", "NAME", "PATH", "SOCK", "TYPE",
];

/// Values to be replaced by `[redacted NAME]`.
#[derive(Debug, Default)]
pub struct Secrets {
    /// Each spelling of each secret, longest first, with what replaces it.
    known: RwLock<Vec<(String, String)>>,
}

impl Secrets {
    /// Takes the secrets among this process's variables.
    pub fn add_environment(&self) {
        for (name, value) in std::env::vars_os() {
            self.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
    }

    pub(crate) fn add_variable(&self, name: &str, value: &str) {
        if is_secret_name(name) && !(value.starts_with('/') && Path::new(value).exists()) {
            self.add(name, value);
        }
        if let Some(password) = url_password(value) {
            self.add(name, password);
        }
        let query = value.split_once('?').filter(|(url, _)| url.contains("://"));
        let pairs = query
            .into_iter()
            .flat_map(|(_, query)| query.split(['&', '#']));
        for (name, value) in pairs.filter_map(|pair| pair.split_once('=')) {
            if is_secret_name(name) {
                self.add(name, value);
            }
        }
    }

    /// Takes the values of flags such as `--api-key`, and passwords in URLs.
    pub fn add_arguments(&self, arguments: &[String]) {
        for (index, argument) in arguments.iter().enumerate() {
            let next = arguments
                .get(index + 1)
                .filter(|next| !next.starts_with('-'));
            match (argument.split_once('='), next) {
                (Some((name, value)), _) if !name.contains("://") => self.add_variable(name, value),
                (None, Some(value)) if argument.starts_with('-') => {
                    self.add_variable(argument, value)
                }
                _ => self.add_variable("URL", argument),
            }
        }
    }

    pub fn add(&self, name: &str, value: &str) {
        let label = format!("{REDACTED}{}]", name.trim_start_matches('-'));
        let value = value.trim();
        let token = ["Bearer ", "Basic "]
            .iter()
            .find_map(|scheme| value.strip_prefix(scheme))
            .unwrap_or(value);
        if token.len() < MIN_LENGTH {
            return;
        }
        let mut all = self.known.write().unwrap_or_else(PoisonError::into_inner);
        // On the wire it is a JSON string, or one inside another.
        let escaped = json_escaped(token);
        for spelling in [json_escaped(&escaped), escaped, token.to_owned()] {
            if all.iter().all(|(known, _)| *known != spelling) {
                all.push((spelling, label.clone()));
            }
        }
        all.sort_by_key(|(spelling, _)| Reverse(spelling.len()));
    }

    /// What stands for the first secret in `text`, if there is one; `None` if no secret is known.
    pub(crate) fn search(&self, text: &str) -> Option<Option<String>> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        let found = known.iter().find(|(secret, _)| text.contains(secret));
        (!known.is_empty()).then(|| found.map(|(_, label)| label.clone()))
    }

    pub fn remove_from(&self, item: &mut impl Texts) {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        if !known.is_empty() {
            item.rewrite(&|text| Self::redacted(&known, text));
        }
    }

    fn redacted(known: &[(String, String)], text: &str) -> Option<String> {
        let mut changed: Option<String> = None;
        for (secret, label) in known {
            let current = changed.as_deref().unwrap_or(text);
            if current.contains(secret) {
                changed = Some(current.replace(secret, label));
            }
            let current = changed.as_deref().unwrap_or(text);
            changed = without_cut_secret(current, secret, label).or(changed);
        }
        changed
    }
}

/// Servers inherit the environment, so its secrets count as much as the config's.
pub(crate) fn find_secrets(implementations: &[Implementation]) -> Secrets {
    let secrets = Secrets::default();
    for implementation in implementations {
        let scope = place::unplaced_scope(implementation);
        // One that does not render never starts, and that error is told then.
        let services = implementation.services.iter();
        let launches = services.map(|one| launch_of(&one.command, &one.cwd, &one.env, &scope));
        for launch in launches
            .chain([render_launch(implementation, &scope)])
            .flatten()
        {
            launch
                .env
                .iter()
                .for_each(|(name, value)| secrets.add_variable(name, value));
            secrets.add_arguments(&launch.argv);
        }
        let options = implementation.container.iter().map(|one| &one.options);
        for words in options.chain([&implementation.wrapper]) {
            secrets.add_arguments(&rendered(words, &scope).unwrap_or_default());
        }
        if let Some(remote) = &implementation.remote {
            secrets.add_variable("URL", &remote.url.render(&scope).unwrap_or_default());
            for (name, value) in &remote.headers {
                secrets.add(name, &value.render(&scope).unwrap_or_default());
            }
        }
    }
    secrets.add_environment();
    secrets
}

/// An excerpt may end in the middle of a secret.
fn without_cut_secret(text: &str, secret: &str, label: &str) -> Option<String> {
    if !text.contains('…') {
        return None;
    }
    let starts = (MIN_LENGTH..secret.len())
        .rev()
        .filter_map(|length| secret.get(..length));
    let cut = starts
        .map(|start| format!("{start}…"))
        .filter(|cut| text.contains(cut));
    cut.fold(None, |changed: Option<String>, cut| {
        Some(changed.as_deref().unwrap_or(text).replace(&cut, label))
    })
}

fn json_escaped(text: &str) -> String {
    let quoted = Json::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// Whether a variable or a flag of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_secret = |word: &&str| {
        SECRET_WORDS.contains(word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
    };
    words.iter().any(is_secret)
        && !words
            .last()
            .is_some_and(|last| DESCRIBING_WORDS.contains(last))
}

fn url_password(value: &str) -> Option<&str> {
    let authority = value.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        for name in [
            "GITHUB_TOKEN",
            "api_key",
            "PGPASSWORD",
            "--client-secret",
            "apiKey",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "GIT_AUTHOR_NAME",
            "SSH_AUTH_SOCK",
            "MAX_TOKENS",
            "KEYBOARD",
            "PWD",
            "PATH",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn a_secret_is_removed_however_it_is_spelled_or_cut() {
        let secrets = Secrets::default();
        secrets.add_variable("TOKEN", r#"s3cret"value"#);
        secrets
            .add_arguments(&["--api-key", "abcdef123", "pg://me:hunter22@db/x"].map(String::from));
        let mut text = r#"s3cret"value s3cret\"value s3cret"v… abcdef123 hunter22 s3"#.to_owned();
        secrets.remove_from(&mut text);
        let token = "[redacted TOKEN]";
        assert_eq!(
            text,
            format!("{token} {token} {token} [redacted api-key] [redacted URL] s3")
        );
    }
}
