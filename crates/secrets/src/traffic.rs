//! Learns secrets from requests and answers, for a file that is made from them.

use std::collections::{HashMap, HashSet};

use heck::ToShoutySnakeCase;
use mcp_parity_model::Json;

use crate::marks::mark;
use crate::places::{credentials, spelling, visit_json};
use crate::{MARK_START, Secrets};

/// A server that makes up secrets without end must not use up the memory.
const MAX_SECRETS: usize = 2000;
const MAX_BYTES: usize = 256 * 1024;
const UNNAMED: &str = "SECRET";

/// Gives each secret a name of its own, which suits a variable.
pub struct TrafficSecrets {
    secrets: Secrets,
    /// By value.
    names: HashMap<String, String>,
    taken: HashSet<String>,
    bytes: usize,
}

impl TrafficSecrets {
    pub fn new(known: Secrets) -> Self {
        Self {
            secrets: known,
            names: HashMap::new(),
            taken: HashSet::new(),
            bytes: 0,
        }
    }

    /// Notes the secrets in `value`, to be removed wherever they occur.
    pub fn learn(&mut self, value: &Json) {
        visit_json(
            &mut value.clone(),
            &mut |key, leaf| match (key, spelling(leaf)) {
                (Some(key), Some(secret)) => self.add(key, secret),
                (None, Some(text)) => {
                    for found in credentials(text) {
                        self.add(found.name.unwrap_or(UNNAMED), &text[found.range]);
                    }
                }
                _ => {}
            },
        );
    }

    fn add(&mut self, key: &str, secret: &str) {
        let is_full = self.names.len() >= MAX_SECRETS || self.bytes + secret.len() > MAX_BYTES;
        if is_full || self.names.contains_key(secret) {
            return;
        }
        let base = key.to_shouty_snake_case();
        let (mut name, mut count) = (base.clone(), 1);
        while !self.taken.insert(name.clone()) {
            count += 1;
            name = format!("{base}_{count}");
        }
        self.bytes += secret.len();
        self.secrets.add_likely(&name, secret);
        self.names.insert(secret.to_owned(), name);
    }

    /// With a mark in place of each secret, and of whatever else stands in the place of one.
    pub fn redacted(&self, value: &Json) -> Json {
        let mut value = self.secrets.removed(value);
        visit_json(&mut value, &mut |key, leaf| {
            let Some(text) = spelling(leaf) else {
                return;
            };
            let named =
                |key, secret| mark(self.names.get(secret).map_or(key, String::as_str), None);
            if let Some(key) = key.filter(|_| !text.contains(MARK_START)) {
                *leaf = named(key, text).into();
                return;
            }
            // These were not learned, for want of room.
            let mut left = credentials(text);
            left.sort_by_key(|one| (one.range.start, usize::MAX - one.range.end));
            let (mut shown, mut done) = (String::new(), 0);
            for found in left {
                let secret = &text[found.range.clone()];
                let is_marked = secret.contains(MARK_START.trim_end());
                if found.range.start >= done && !is_marked && !self.names.contains_key(secret) {
                    shown.push_str(&text[done..found.range.start]);
                    shown.push_str(&named(found.name.unwrap_or(UNNAMED), secret));
                    done = found.range.end;
                }
            }
            if done > 0 {
                *leaf = (shown + &text[done..]).into();
            }
        });
        value
    }
}
