//! Reaches every text that a server or a user supplied, to mask paths and remove secrets.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{
    Accept, Assessment, Authorization, Change, Changes, CompareSettings, Comparison, Difference,
    Failure, FileState, Finding, Inventory, Json, Observation, Position, Reason, ServerRecord,
    StepSummary, WireMessage,
};

/// Gives a text's replacement, or `None` to keep it.
type Rewrite<'a> = &'a dyn Fn(&str) -> Option<String>;

pub trait Texts {
    fn rewrite(&mut self, with: Rewrite<'_>);
}

impl Texts for String {
    fn rewrite(&mut self, with: Rewrite<'_>) {
        if let Some(replacement) = with(self) {
            *self = replacement;
        }
    }
}

impl Texts for Arc<str> {
    fn rewrite(&mut self, with: Rewrite<'_>) {
        if let Some(replacement) = with(self) {
            *self = replacement.into();
        }
    }
}

impl<T: Texts> Texts for Option<T> {
    fn rewrite(&mut self, with: Rewrite<'_>) {
        self.iter_mut().for_each(|item| item.rewrite(with));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn rewrite(&mut self, with: Rewrite<'_>) {
        self.iter_mut().for_each(|item| item.rewrite(with));
    }
}

/// The values of a difference by implementation, or what a step gathered by its kind.
impl<K> Texts for BTreeMap<K, Json> {
    fn rewrite(&mut self, with: Rewrite<'_>) {
        self.values_mut().for_each(|value| value.rewrite(with));
    }
}

impl Texts for BTreeMap<String, FileState> {
    fn rewrite(&mut self, with: Rewrite<'_>) {
        *self = rewrite_entries(std::mem::take(self), with);
    }
}

fn rewrite_entries<M, V: Texts>(entries: M, with: Rewrite<'_>) -> M
where
    M: IntoIterator<Item = (String, V)> + FromIterator<(String, V)>,
{
    let rewritten = entries.into_iter().map(|(mut key, mut value)| {
        key.rewrite(with);
        value.rewrite(with);
        (key, value)
    });
    rewritten.collect()
}

impl Texts for Json {
    fn rewrite(&mut self, with: Rewrite<'_>) {
        match self {
            Self::Null | Self::Bool(_) => {}
            Self::Number(number) => {
                if let Some(replacement) = with(number.literal()) {
                    *self = Self::String(replacement);
                }
            }
            Self::String(text) => text.rewrite(with),
            Self::Array(items) => items.rewrite(with),
            Self::Object(members) if members.keys().any(|key| with(key).is_some()) => {
                *members = rewrite_entries(std::mem::take(members), with);
            }
            Self::Object(members) => members.values_mut().for_each(|value| value.rewrite(with)),
        }
    }
}

/// Names every field, so that a new one does not compile until it is put on one of the lists.
macro_rules! texts {
    ($type:ident: $($field:ident),*; keep $($kept:ident),*) => {
        impl Texts for $type {
            fn rewrite(&mut self, with: Rewrite<'_>) {
                let Self { $($field,)* $($kept: _,)* } = self;
                $($field.rewrite(with);)*
            }
        }
    };
}

texts!(Observation: params, result, error, detail, files, notifications, gathered;
    keep method, outcome);
texts!(FileState: text, target, unread; keep kind, mode, size, sha256, image);
texts!(Failure: message, path, expected, actual, position; keep check, step);
texts!(Position: text; keep file, line, column);
texts!(WireMessage: text; keep direction);
texts!(StepSummary: title, position; keep compare);
texts!(Accept: path, value, matches, reason, position;
    keep case, tool, rule, probe, kind, revisions, implementations);
texts!(Difference: path, values, message, accepted, suggested_accept;
    keep kind, cosmetic, groups, step, tool_name, revision, images);
texts!(CompareSettings: ignore, mask;
    keep ignore_files, unordered, tolerance, images, strip, allow, exact, errors);
texts!(Comparison: note, differences, steps, position, rerun, suggested_compare;
    keep revision, category, tool_name, test_case, case_id, verdict, groups);
texts!(Finding: message, tool_name, pointer, wire, stderr, accepted;
    keep implementation, rule, level, count, fix, revision, case_id);
texts!(ServerRecord: target, reason, stderr, server_info, capabilities, tools;
    keep id, name, language, status, revision, transport, startup);
texts!(Authorization: challenge, resource_metadata, issuer_metadata; keep access, authenticated);
texts!(Inventory: server_info, capabilities, instructions, tools, prompts, resources,
    resource_templates, authorization; keep revision, transport, incomplete, first_page, latency);
texts!(Reason: title, details, fix; keep id, concern, severity, decision, reference);
texts!(Assessment: reasons, inventory, baseline;
    keep implementation, decision, context_tokens, hosts);
texts!(Changes: since, changes, not_compared; keep);
texts!(Change: subject, path, message, call, result; keep impact, rule);
