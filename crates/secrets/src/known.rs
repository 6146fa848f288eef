//! The secrets of a run, and their removal.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard};

use mcp_parity_model::Texts;

use crate::finder::{Found, Hit, SecretFinder};
use crate::marks::{Fingerprints, IDENTIFIED, fingerprint, mark};
use crate::names::is_placeholder;
use crate::places::{is_reference, without_scheme};
use crate::shapes::{is_ordinary, is_random};

/// A shorter value of letters alone, or digits alone, would be found all over ordinary text.
pub const MIN_LENGTH: usize = 6;

/// Where a value is removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// It is no secret, but a stored snapshot or baseline may have a mark of its name.
    Nowhere,
    /// Only where a secret belongs, as after `password=`.
    InPlace,
    /// Where it is not a part of a longer word or number.
    Words,
    Everywhere,
}

impl Reach {
    fn of(value: &str) -> Self {
        match value {
            _ if is_placeholder(value) => Self::Nowhere,
            _ if is_ordinary(value) => Self::InPlace,
            _ if value.len() < MIN_LENGTH => Self::Words,
            _ if value.len() < 10 && value.bytes().all(|byte| byte.is_ascii_digit()) => Self::Words,
            _ => Self::Everywhere,
        }
    }

    /// For a value that must go even if it is an ordinary word.
    fn at_least_words(value: &str) -> Self {
        match Self::of(value) {
            Self::Nowhere | Self::InPlace if value.len() >= MIN_LENGTH => Self::Words,
            reach => reach,
        }
    }
}

/// These also name products and settings, so a mark for each would garble a report.
const STOCK_PASSWORDS: &str = "changeit default development disabled elastic enabled example \
    localhost mariadb minioadmin mongodb password postgres postgresql rabbitmq required secret testing";

#[derive(Debug)]
pub(crate) struct Secret {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) reach: Reach,
    was_removed: AtomicBool,
}

#[derive(Debug, Default)]
struct KnownSecret {
    /// A value with several names is shown under its first.
    list: Vec<Secret>,
    listed: HashSet<(String, String, Reach)>,
    leaves_tokens: bool,
    /// Built when it is first needed after a change.
    finder: OnceLock<SecretFinder>,
}

/// Values to be replaced by `[redacted NAME]`. Tokens with a well-known prefix are replaced too.
#[derive(Default)]
pub struct Secrets(RwLock<KnownSecret>);

impl Secrets {
    fn read(&self) -> RwLockReadGuard<'_, KnownSecret> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a credential that is sent to a server. It is removed even if it is an ordinary word.
    pub fn add(&self, name: &str, value: &str) {
        self.insert(name, value, Reach::at_least_words);
    }

    /// Adds a value that only its name or its place makes a secret.
    pub(crate) fn add_likely(&self, name: &str, value: &str) {
        let lower = name.to_ascii_lowercase();
        match ["pass", "pwd", "secret"]
            .iter()
            .any(|part| lower.contains(part))
        {
            true => self.add_password(name, value),
            false => self.insert(name, value, Reach::of),
        }
    }

    /// It is removed even if it is a word, unless it is one that examples and defaults use.
    pub(crate) fn add_password(&self, name: &str, value: &str) {
        let lower = value.to_ascii_lowercase();
        match is_placeholder(value) || STOCK_PASSWORDS.split(' ').any(|stock| stock == lower) {
            true => self.insert(name, value, Reach::of),
            false => self.insert(name, value, Reach::at_least_words),
        }
    }

    pub(crate) fn insert(&self, name: &str, value: &str, reach: fn(&str) -> Reach) {
        let value = without_scheme(value.trim());
        if value.is_empty() || is_reference(value) {
            return;
        }
        let (name, value) = (name.trim_start_matches('-').to_owned(), value.to_owned());
        let reach = reach(&value);
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.listed.insert((name.clone(), value.clone(), reach)) {
            let was_removed = AtomicBool::new(false);
            known.list.push(Secret {
                name,
                value,
                reach,
                was_removed,
            });
            if reach != Reach::Nowhere {
                known.finder.take();
            }
        }
    }

    pub fn remove_from(&self, item: &mut impl Texts) {
        let known = self.read();
        item.rewrite_keyed(&|key, text| known.redacted(key, text));
    }

    /// A copy of `item` with its secrets removed.
    pub fn removed<T: Texts + Clone>(&self, item: &T) -> T {
        let mut copy = item.clone();
        self.remove_from(&mut copy);
        copy
    }

    /// The mark of the first known secret in `text`, if there is one; `None` if none is known.
    pub fn search(&self, text: &str) -> Option<Option<String>> {
        let known = self.read();
        known.list.iter().find(|one| one.reach != Reach::Nowhere)?;
        let hits = known.finder().find(None, text);
        let first = hits.iter().find(|hit| hit.found != Found::Token);
        Some(first.map(|hit| known.mark(hit, text)))
    }

    /// Of the secrets that were removed, those that cannot be guessed and have a name to themselves.
    pub fn fingerprints(&self) -> Fingerprints {
        let known = self.read();
        let mut values = BTreeMap::<&str, BTreeSet<&str>>::new();
        for secret in &known.list {
            if secret.was_removed.load(Ordering::Relaxed) {
                values
                    .entry(&secret.name)
                    .or_default()
                    .insert(&secret.value);
            }
        }
        let prints = values.into_iter().filter_map(|(name, values)| {
            let only = values
                .first()
                .filter(|one| values.len() == 1 && is_random(one))?;
            Some((name.to_owned(), fingerprint(only)))
        });
        prints.collect()
    }

    /// Only the secrets that the `marks` of a snapshot or a baseline stand for.
    ///
    /// Removing these from both sides makes a comparison independent of all other secrets of this
    /// run. The `stored` fingerprints say which value a name had.
    pub fn behind(&self, marks: &BTreeSet<String>, stored: &Fingerprints) -> Self {
        let prints = marks.iter().map(|name| stored.get(name).unwrap_or(name));
        let prints = BTreeSet::from_iter(prints.filter(|name| name.starts_with(IDENTIFIED)));
        let chosen = Self(RwLock::new(KnownSecret {
            leaves_tokens: prints.is_empty(),
            ..KnownSecret::default()
        }));
        for Secret { name, value, .. } in &self.read().list {
            let print = (!prints.is_empty()).then(|| fingerprint(value));
            if let Some(print) = print.filter(|print| prints.contains(print)) {
                chosen.add(&print, value);
            } else if marks.contains(name) && !stored.contains_key(name) {
                chosen.add(name, value);
            }
        }
        chosen
    }
}

impl KnownSecret {
    fn finder(&self) -> &SecretFinder {
        (self.finder).get_or_init(|| SecretFinder::new(&self.list, !self.leaves_tokens))
    }

    fn redacted(&self, key: Option<&str>, text: &str) -> Option<String> {
        let (mut shown, mut done) = (String::new(), 0);
        for hit in self.finder().find(key, text) {
            shown.push_str(&text[done.min(hit.range.start)..hit.range.start]);
            shown.push_str(&self.mark(&hit, text));
            done = hit.range.end;
        }
        (done > 0).then(|| shown + &text[done..])
    }

    fn mark(&self, hit: &Hit, text: &str) -> String {
        let written = &text[hit.range.clone()];
        let (Found::Known(index) | Found::Base64(index)) = hit.found else {
            return mark(&fingerprint(written), None);
        };
        let secret = &self.list[index];
        secret.was_removed.store(true, Ordering::Relaxed);
        let encoding = match hit.found {
            Found::Base64(_) => Some("base64"),
            _ => (written.contains('%') && !secret.value.contains('%')).then_some("URL-encoded"),
        };
        mark(&secret.name, encoding)
    }
}
