//! Decides which servers the `accept` entries set aside at one difference.

use mcp_parity_model::{Accept, DifferenceKind};
use regex::Regex;

use super::pin::has_value;
use super::{Rules, Selector, SettingsError, regex};
use crate::partition::SideValue;

/// An `accept` list, ready to use. Entries with a `rule` or a `cause` are applied elsewhere.
#[derive(Debug, Clone, Default)]
pub struct Acceptor(Vec<CompiledAccept>);

#[derive(Debug, Clone)]
pub(crate) struct CompiledAccept {
    /// Its position in the user's list.
    pub(crate) index: usize,
    pub(crate) accept: Accept,
    pub(super) path: Option<Selector>,
    lines: Option<Regex>,
}

impl Acceptor {
    pub fn new(accepts: &[Accept]) -> Result<Self, SettingsError> {
        let accepts = accepts.iter().enumerate();
        let entries = accepts
            .filter(|(_, accept)| accept.rule.is_none() && accept.cause.is_none())
            .map(|(index, accept)| {
                let path = accept.path.as_deref();
                let lines = accept.matches.as_deref();
                Ok(CompiledAccept {
                    index,
                    accept: accept.clone(),
                    path: path.map(|p| Selector::new("accept.path", p)).transpose()?,
                    lines: lines.map(|l| regex("accept.matches", l)).transpose()?,
                })
            });
        entries.collect::<Result<_, _>>().map(Self)
    }

    /// The entries that apply to a case, or to no case, and to any of these tools.
    pub(crate) fn entries(&self, case: Option<&str>, tools: &[&str]) -> Vec<&CompiledAccept> {
        let applies =
            |e: &&CompiledAccept| tools.iter().any(|tool| e.accept.covers(case, Some(tool)));
        self.0.iter().filter(applies).collect()
    }
}

/// An entry sets a server aside.
pub(crate) struct Excuse<'a> {
    pub(crate) entry: &'a CompiledAccept,
    pub(crate) side: usize,
}

impl<'a> Excuse<'a> {
    pub(crate) fn find(
        rules: &Rules<'a>,
        ids: &[&str],
        kind: DifferenceKind,
        groups: &[Vec<SideValue>],
    ) -> Vec<Self> {
        let cells = || groups.iter().flatten();
        let mut named = Vec::new();
        for (position, &entry) in rules.entries.iter().enumerate() {
            let here = entry.path.is_none() || cells().any(|c| c.scope.is_under(position));
            if !here || entry.accept.kind.is_some_and(|only| only != kind) {
                continue;
            }
            for cell in cells() {
                let has = |value| cell.scope.has_value_of(position) || has_value(cell, value);
                let pinned = entry.accept.value.as_ref().is_none_or(has);
                let listed = &entry.accept.implementations;
                let in_force = entry.accept.applies_under(rules.revisions.of(cell.side));
                if pinned && in_force && listed.iter().any(|id| id == ids[cell.side]) {
                    let side = cell.side;
                    named.push((Self { entry, side }, cell));
                }
            }
        }
        let rest = cells().filter(|cell| named.iter().all(|(excuse, _)| excuse.side != cell.side));
        let rest = Vec::from_iter(rest);
        let holding = named.iter().filter(|(excuse, cell)| {
            let others = excuse.entry.accept.others.as_ref();
            let has = |value| rest.is_empty() || rest.iter().any(|other| has_value(other, value));
            others.is_none_or(has) && excuse.lines_hold(cell, &named, groups)
        });
        holding.map(|(excuse, _)| Self { ..*excuse }).collect()
    }

    /// Whether the server's text equals the others' but for the lines that `matches` accepts.
    fn lines_hold(
        &self,
        cell: &SideValue,
        named: &[(Self, &SideValue)],
        groups: &[Vec<SideValue>],
    ) -> bool {
        let Some(own_pattern) = &self.entry.lines else {
            return true;
        };
        let entries_of = |side: usize| {
            let excuses = named.iter().filter(move |(excuse, _)| excuse.side == side);
            excuses.map(|(excuse, _)| excuse.entry)
        };
        let equals = |other: &SideValue| {
            let entries = entries_of(cell.side).chain(entries_of(other.side));
            let patterns: Vec<_> = entries.filter_map(|entry| entry.lines.as_ref()).collect();
            let texts = cell.steady_text().zip(other.steady_text());
            texts.is_some_and(|(a, b)| kept_lines(a, &patterns).eq(kept_lines(b, &patterns)))
        };
        let cells = || groups.iter().flatten();
        let mut texts = cells().filter_map(|cell| cell.steady_text());
        if !texts.any(|text| text.lines().any(|line| own_pattern.is_match(line))) {
            return false;
        }
        let unnamed = |other: &&SideValue| entries_of(other.side).next().is_none();
        if cells().any(|other| unnamed(&other)) {
            return cells().filter(unnamed).any(equals);
        }
        let by_lines =
            |other: &&SideValue| entries_of(other.side).all(|entry| entry.lines.is_some());
        cells().filter(by_lines).all(equals)
    }
}

fn kept_lines<'t>(text: &'t str, dropped: &[&Regex]) -> impl Iterator<Item = &'t str> {
    text.split('\n').filter(move |line| {
        let line = line.strip_suffix('\r').unwrap_or(line);
        !dropped.iter().any(|pattern| pattern.is_match(line))
    })
}
