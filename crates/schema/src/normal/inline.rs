//! Decides which `$ref`s can be replaced by their targets.

use std::ptr;

use mcp_parity_model::Json;

use super::weight;
use crate::reference::{MAX_COPIED, local_fragment, resolve};
use crate::walk::depth;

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
            budget: MAX_COPIED,
        }
    }

    pub(super) fn enter(
        &mut self,
        reference: &str,
        level: usize,
    ) -> Result<Resolution<'a>, NotInlinable> {
        if local_fragment(self.root, reference).is_none() {
            // It may name the `$id` of one of the definitions, which then must not be dropped.
            let has_definitions = ["$defs", "definitions"].map(|key| self.root.get(key).is_some());
            return match has_definitions.contains(&true) {
                true => Err(NotInlinable),
                false => Ok(Resolution::Remote),
            };
        }
        let target = resolve(self.root, reference).ok_or(NotInlinable)?;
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
