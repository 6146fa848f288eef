//! Memory of names that a server chooses, which must not grow with their number or size.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexMap;
use mcp_parity_model::Json;

const CAPACITY: usize = 4096;

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A map from JSON values that forgets its oldest entries when it is full.
pub(crate) struct Recent<V> {
    entries: IndexMap<u64, V>,
    has_forgotten: bool,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self {
            entries: IndexMap::new(),
            has_forgotten: false,
        }
    }
}

fn key_of(key: &Json) -> u64 {
    match key {
        Json::String(text) => digest((0, text)),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => digest((3, whole)),
            None => digest((1, number.canonical())),
        },
        other => digest((2, other.to_string())),
    }
}

impl<V> Recent<V> {
    pub(crate) fn insert(&mut self, key: &Json, value: V) -> Option<V> {
        if self.entries.len() >= CAPACITY {
            self.entries.drain(..CAPACITY / 2);
            self.has_forgotten = true;
        }
        self.entries.insert(key_of(key), value)
    }

    pub(crate) fn get(&self, key: &Json) -> Option<&V> {
        self.entries.get(&key_of(key))
    }

    pub(crate) fn get_mut(&mut self, key: &Json) -> Option<&mut V> {
        self.entries.get_mut(&key_of(key))
    }

    /// Whether the key was surely never inserted.
    pub(crate) fn never_had(&self, key: &Json) -> bool {
        !self.has_forgotten && self.get(key).is_none()
    }
}
