//! Keeps generated paths inside the workspace.

use std::path::Path;

use mcp_parity_model::{Json, Object};

use crate::generate::known::words;
use crate::generate::shape::ValueShape;

/// Stands in an input for each server's own workspace.
pub const WORKSPACE: &str = "{{ workspace }}";

const PATH_WORDS: &str = "path filepath pathname file filename dir dirname directory \
                          folder cwd workdir root source src destination dest dst target";

pub(crate) fn names_files(name: &str, description: &str) -> bool {
    let name = words(name);
    let is_path_word = |word: &String| PATH_WORDS.split(' ').any(|known| known == word);
    // `pathPattern` is a pattern, whatever its description mentions.
    let is_other = |word: &String| ["pattern", "glob", "content", "text"].contains(&word.as_str());
    let is_described = || words(description).iter().any(|word| word == "path");
    (name.last()).is_some_and(|last| is_path_word(last) || (!is_other(last) && is_described()))
}

/// What a tool may do, and what stops it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reach {
    pub writes: bool,
    /// No call can change or reach anything outside the server's own folders.
    pub is_sealed: bool,
}

/// What a tool's inputs must keep to.
pub(crate) struct Fence<'a> {
    /// It writes, and only these rules keep it inside the workspace.
    writes: bool,
    reach: Reach,
    /// The names of the fixture's symbolic links, which may lead anywhere.
    links: &'a [String],
    /// The arguments whose values the user has chosen.
    pinned: &'a Object,
}

impl<'a> Fence<'a> {
    pub(crate) fn new(reach: Reach, links: &'a [String], pinned: &'a Object) -> Self {
        Self {
            writes: reach.writes && !reach.is_sealed,
            reach,
            links,
            pinned,
        }
    }

    pub(crate) fn admits(&self, value: &Json, shape: Option<&ValueShape>, is_path: bool) -> bool {
        match value {
            Json::String(text) => self.admits_text(text, is_path),
            Json::Array(items) => items.iter().enumerate().all(|(index, item)| {
                self.admits(item, shape.and_then(|shape| shape.item(index)), is_path)
            }),
            Json::Object(members) => {
                // A path that is left out gets the server's default, which may be anywhere.
                let mut paths = shape.into_iter().flat_map(ValueShape::members);
                let lacks_a_path = paths.any(|member| {
                    member.is_path
                        && holds_text(&member.shape)
                        && !members.contains_key(&member.name)
                });
                !(self.writes && lacks_a_path)
                    && members.iter().all(|(name, value)| {
                        let member = shape.and_then(|shape| shape.member(name));
                        let is_path = member.is_some_and(|m| m.is_path && holds_text(&m.shape));
                        self.pinned.contains_key(name)
                            || (self.admits_text(name, false)
                                && self.admits(value, member.map(|member| &member.shape), is_path))
                    })
            }
            // A server may turn anything into a relative path.
            _ => !(self.writes && is_path),
        }
    }

    fn admits_text(&self, text: &str, is_path: bool) -> bool {
        // Any text may be a path to a tool that writes.
        if !is_path && !self.writes {
            return true;
        }
        let address = text.strip_prefix("file://").unwrap_or(text);
        match address.strip_prefix(WORKSPACE) {
            Some("") => !self.writes,
            Some(rest) => rest.starts_with('/') && self.depth(rest) >= Some(self.writes.into()),
            // A relative path starts from the server's own folder, which is not the workspace.
            None if is_path && self.writes => false,
            // What does not exist here can only be a path in the server's own world.
            None if self.reach.is_sealed && text.starts_with('/') => !Path::new(text).exists(),
            // The server's own folder is not for it to remove.
            None if is_path && self.reach.writes => !is_rooted(text) && self.depth(text) > Some(0),
            None => !is_rooted(text) && self.depth(text).is_some(),
        }
    }

    /// How many folders down a relative path ends. None if it leaves, or may.
    fn depth(&self, path: &str) -> Option<usize> {
        let mut names = path.split(['/', '\\']);
        names.try_fold(0_usize, |depth, name| match name.trim() {
            "" | "." => Some(depth),
            ".." if self.writes => None,
            ".." => depth.checked_sub(1),
            _ if self.writes
                && self
                    .links
                    .iter()
                    .any(|link| link.eq_ignore_ascii_case(name)) =>
            {
                None
            }
            _ => Some(depth + 1),
        })
    }
}

pub(crate) fn holds_text(shape: &ValueShape) -> bool {
    let is_text = |form: &_| matches!(form, crate::generate::shape::Alternative::Text(_));
    shape.forms.iter().any(is_text) || shape.item(0).is_some_and(holds_text)
}

fn is_rooted(text: &str) -> bool {
    let text = text.trim_start().to_ascii_lowercase();
    let has_drive = matches!(text.as_bytes(), [b'a'..=b'z', b':', ..]);
    let is_address = text.contains("://") && !text.contains("://example.invalid");
    text.starts_with(['/', '\\', '~', '$', '%'])
        || text.starts_with("file:")
        || has_drive
        || is_address
}
