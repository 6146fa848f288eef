//! Maps and lists.

use mcp_parity_model::nearest;

use super::Reader;
use crate::mistake::suggest;
use crate::yaml::{MapEntry, YamlNode, YamlValue};

/// A map whose keys have been checked.
pub(super) struct Fields<'n> {
    pub(super) node: &'n YamlNode<'n>,
    pub(super) entries: &'n [MapEntry<'n>],
    /// What the map is, for messages: "a case".
    what: &'static str,
    /// The keys that were probably meant by unknown ones.
    misspelled: Vec<&'static str>,
}

impl<'n> Fields<'n> {
    pub(super) fn entry(&self, key: &str) -> Option<&'n MapEntry<'n>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    pub(super) fn get(&self, key: &str) -> Option<&'n YamlNode<'n>> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    pub(super) fn has_misspelled(&self, keys: &[&str]) -> bool {
        self.misspelled.iter().any(|key| keys.contains(key))
    }
}

impl Reader<'_> {
    /// A map with any keys.
    pub(super) fn entries<'n>(&mut self, node: &'n YamlNode<'n>) -> Option<&'n [MapEntry<'n>]> {
        match &node.value {
            YamlValue::Map(entries) => Some(entries),
            _ => self.wrong_type(node, "a map", "write `{ key: value }`"),
        }
    }

    /// A map whose keys are among `keys`.
    pub(super) fn fields<'n>(
        &mut self,
        node: &'n YamlNode<'n>,
        what: &'static str,
        keys: &[&'static str],
    ) -> Option<Fields<'n>> {
        self.fields_except(node, what, keys, |_| false)
    }

    /// The top of a document, where keys that start with `x-` are free to hold anchors.
    pub(super) fn top_fields<'n>(
        &mut self,
        node: &'n YamlNode<'n>,
        what: &'static str,
        keys: &[&'static str],
    ) -> Option<Fields<'n>> {
        self.check_version(node)?;
        self.fields_except(node, what, keys, |key| key.starts_with("x-"))
    }

    fn fields_except<'n>(
        &mut self,
        node: &'n YamlNode<'n>,
        what: &'static str,
        keys: &[&'static str],
        is_free: fn(&str) -> bool,
    ) -> Option<Fields<'n>> {
        let YamlValue::Map(entries) = &node.value else {
            let help = format!("write a map with keys from `{}`", keys.join("`, `"));
            return self.wrong_type(node, what, &help);
        };
        let mut misspelled = Vec::new();
        for entry in entries.iter() {
            let key = &*entry.key;
            if !keys.contains(&key) && !is_free(key) {
                let meant = nearest(key, keys.iter().copied());
                misspelled.extend(meant);
                let help = if entry.node.is_blank() && meant.is_none() {
                    "inside `{ }`, quote a value that holds a comma".to_owned()
                } else {
                    suggest(key, keys)
                };
                let message = format!("unknown key `{key}` in {what}");
                self.report(&entry.key_node(), message, help);
            }
        }
        Some(Fields {
            node,
            entries,
            what,
            misspelled,
        })
    }

    pub(super) fn optional<'n, T>(
        &mut self,
        fields: &Fields<'n>,
        key: &str,
        read: impl FnOnce(&mut Self, &'n YamlNode<'n>) -> Option<T>,
    ) -> Option<T> {
        read(self, fields.get(key)?)
    }

    pub(super) fn required<'n, T>(
        &mut self,
        fields: &Fields<'n>,
        key: &str,
        read: impl FnOnce(&mut Self, &'n YamlNode<'n>) -> Option<T>,
    ) -> Option<T> {
        match fields.get(key) {
            Some(node) => read(self, node),
            None if fields.has_misspelled(&[key]) => None,
            None => {
                let message = format!("{} needs `{key}`", fields.what);
                self.fail(fields.node, message, format!("add `{key}: ...`"))
            }
        }
    }

    /// The entry of whichever of `keys` is there. They exclude each other.
    pub(super) fn one_of<'n>(
        &mut self,
        fields: &Fields<'n>,
        keys: &[&str],
    ) -> Option<&'n MapEntry<'n>> {
        let mut present = fields.entries.iter().filter(|e| keys.contains(&&*e.key));
        let first = present.next()?;
        for other in present {
            let message = format!("`{}` cannot stand beside `{}`", other.key, first.key);
            let help = format!("{} takes only one of them", fields.what);
            self.report(&other.key_node(), message, help);
        }
        Some(first)
    }

    /// Reports those of `keys` that are there, since they mean nothing beside `beside`.
    pub(super) fn forbid(&mut self, fields: &Fields, keys: &[&str], beside: &str, help: &str) {
        for entry in keys.iter().filter_map(|key| fields.entry(key)) {
            let message = format!("`{}` does not go with `{beside}`", entry.key);
            self.report(&entry.key_node(), message, help);
        }
    }

    /// Reads every item of a list, or a single value as a list of one.
    pub(super) fn each_of<'n, T>(
        &mut self,
        node: &'n YamlNode<'n>,
        mut read: impl FnMut(&mut Self, &'n YamlNode<'n>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items = node.items();
        let mut values = Vec::with_capacity(items.len());
        values.extend(items.iter().filter_map(|item| read(self, item)));
        (values.len() == items.len()).then_some(values)
    }

    /// The list at `key`; empty if there is none.
    pub(super) fn list<'n, T>(
        &mut self,
        fields: &Fields<'n>,
        key: &str,
        read: impl FnMut(&mut Self, &'n YamlNode<'n>) -> Option<T>,
    ) -> Vec<T> {
        let list = self.optional(fields, key, |reader, node| reader.each_of(node, read));
        list.unwrap_or_default()
    }

    /// Reads every entry of a map with any keys.
    pub(super) fn each_entry<'n, T, C: FromIterator<T>>(
        &mut self,
        node: &'n YamlNode<'n>,
        mut read: impl FnMut(&mut Self, &'n MapEntry<'n>) -> Option<T>,
    ) -> Option<C> {
        let entries = self.entries(node)?.iter();
        let values: Vec<_> = entries.map(|entry| read(self, entry)).collect();
        values.into_iter().collect()
    }
}
