//! Follows the `$ref`s within one schema, and no others.

use std::ptr;

use mcp_parity_model::Json;

use super::weight;

/// How much JSON, in bytes, inlining may copy. References can multiply a schema without end.
const BUDGET: usize = 2_000_000;
const MAX_OPEN_REFERENCES: usize = 32;
const MAX_LEVEL: usize = 64;

/// A reference leads nowhere, or inlining would make the schema too large or too deep.
pub(super) struct NotInlinable;

pub(super) enum Resolution<'a> {
    /// In another document.
    Remote,
    /// To a schema that is being inlined, so many levels further out.
    Recursive { levels: usize },
    /// To be followed by [`References::leave`].
    Entered(&'a Json),
}

pub(super) struct References<'a> {
    root: &'a Json,
    /// The schemas being inlined, each with its level.
    open: Vec<(&'a Json, usize)>,
    budget: usize,
}

impl<'a> References<'a> {
    pub(super) fn new(root: &'a Json) -> Self {
        Self {
            root,
            open: vec![(root, 0)],
            budget: BUDGET,
        }
    }

    pub(super) fn enter(
        &mut self,
        reference: &str,
        level: usize,
    ) -> Result<Resolution<'a>, NotInlinable> {
        let own_id = self.root.str_at("$id").unwrap_or_default();
        let local = reference.strip_prefix(own_id).unwrap_or(reference);
        let Some(pointer) = local.strip_prefix('#') else {
            // It may name the `$id` of one of the definitions, which then must not be dropped.
            let has_definitions = ["$defs", "definitions"].map(|key| self.root.get(key).is_some());
            return match has_definitions.contains(&true) {
                true => Err(NotInlinable),
                false => Ok(Resolution::Remote),
            };
        };
        let target = follow(self.root, pointer).ok_or(NotInlinable)?;
        let is_open = |(open, _): &&(&Json, usize)| {
            ptr::eq(*open, target) || (ptr::eq(*open, self.root) && is_copy(target, self.root))
        };
        if let Some((_, outer)) = self.open.iter().find(is_open) {
            let levels = level - outer;
            return Ok(Resolution::Recursive { levels });
        }
        self.budget = self
            .budget
            .checked_sub(weight(target))
            .ok_or(NotInlinable)?;
        if self.open.len() > MAX_OPEN_REFERENCES || level + depth(target) > MAX_LEVEL {
            return Err(NotInlinable);
        }
        self.open.push((target, level));
        Ok(Resolution::Entered(target))
    }

    pub(super) fn leave(&mut self) {
        self.open.pop();
    }
}

/// Some generators write a recursive root type twice: as the root, and as a definition.
fn is_copy(definition: &Json, root: &Json) -> bool {
    let counts = |key: &str| !matches!(key, "$schema" | "$defs" | "definitions" | "title");
    let is_within = |a: &Json, b: &Json| {
        let keywords = a.as_object();
        keywords.is_some_and(|a| a.iter().all(|(k, v)| !counts(k) || b.get(k) == Some(v)))
    };
    is_within(root, definition) && is_within(definition, root)
}

fn depth(value: &Json) -> usize {
    let inner = match value {
        Json::Array(items) => items.iter().map(depth).max(),
        Json::Object(members) => members.values().map(depth).max(),
        _ => None,
    };
    inner.map_or(0, |inner| inner + 1)
}

/// `pointer` is a JSON Pointer as it is written in a URI's fragment.
pub(super) fn follow<'a>(root: &'a Json, pointer: &str) -> Option<&'a Json> {
    root.at_pointer(&percent_decoded(pointer)?)
}

fn percent_decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
