//! Reaches every text that a server or a user supplied, to mask paths and remove secrets.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{
    Accept, Addition, Assessment, Authorization, Benchmark, CaseResult, Cause, Change, Changes,
    CompareSettings, Comparison, Difference, Exploration, ExploredTool, Failure, FileState,
    Finding, Gap, HostFit, Inventory, Json, MergeInputs, Objection, Observation, Position, Reason,
    Report, Run, ServerFigures, ServerRecord, StepSummary, TimedCase, Timing, WireMessage,
};

/// Gives a text's replacement, or `None` to keep it. A string in a JSON object comes with its key.
type Rewrite<'a> = &'a dyn Fn(Option<&str>, &str) -> Option<String>;

pub trait Texts {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>);

    /// For a change that does not depend on a text's key.
    fn rewrite(&mut self, with: &dyn Fn(&str) -> Option<String>) {
        self.rewrite_keyed(&|_, text| with(text));
    }
}

impl Texts for String {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        if let Some(replacement) = with(None, self) {
            *self = replacement;
        }
    }
}

impl Texts for Arc<str> {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        if let Some(replacement) = with(None, self) {
            *self = replacement.into();
        }
    }
}

impl<T: Texts> Texts for Option<T> {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        self.iter_mut().for_each(|item| item.rewrite_keyed(with));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        self.iter_mut().for_each(|item| item.rewrite_keyed(with));
    }
}

/// The values of a difference by implementation, or what a step gathered by its kind.
impl<K> Texts for BTreeMap<K, Json> {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        self.values_mut()
            .for_each(|value| value.rewrite_keyed(with));
    }
}

impl Texts for BTreeMap<String, FileState> {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        self.values_mut().for_each(|file| file.rewrite_keyed(with));
        *self = rewrite_keys(std::mem::take(self), with);
    }
}

/// What a host holds against each tool, by the tool's name.
impl Texts for BTreeMap<String, Vec<Objection>> {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        *self = rewrite_keys(std::mem::take(self), with);
    }
}

fn rewrite_keys<M, V>(entries: M, with: Rewrite<'_>) -> M
where
    M: IntoIterator<Item = (String, V)> + FromIterator<(String, V)>,
{
    let entries = entries.into_iter();
    let rewritten = entries.map(|(key, value)| (with(None, &key).unwrap_or(key), value));
    rewritten.collect()
}

impl Texts for Json {
    fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
        match self {
            Self::Null | Self::Bool(_) => {}
            Self::Number(number) => {
                if let Some(replacement) = with(None, number.literal()) {
                    *self = Self::String(replacement);
                }
            }
            Self::String(text) => text.rewrite_keyed(with),
            Self::Array(items) => items.rewrite_keyed(with),
            Self::Object(members) => {
                for (key, value) in members.iter_mut() {
                    match value {
                        Self::String(_) | Self::Number(_) => {
                            value.rewrite_keyed(&|_, text| with(Some(key), text));
                        }
                        _ => value.rewrite_keyed(with),
                    }
                }
                if members.keys().any(|key| with(None, key).is_some()) {
                    *members = rewrite_keys(std::mem::take(members), with);
                }
            }
        }
    }
}

/// Names every field, so that a new one does not compile until it is put on one of the lists.
macro_rules! texts {
    ($type:ident: $($field:ident),*; keep $($kept:ident),*) => {
        impl Texts for $type {
            fn rewrite_keyed(&mut self, with: Rewrite<'_>) {
                let Self { $($field,)* $($kept: _,)* } = self;
                $($field.rewrite_keyed(with);)*
            }
        }
    };
}

texts!(Observation: params, result, error, detail, files, notifications, gathered;
    keep method, outcome, verbatim);
texts!(FileState: text, target, unread; keep kind, mode, size, sha256, image);
texts!(Failure: message, path, expected, actual, position; keep check, step);
texts!(Position: text; keep file, line, column);
texts!(WireMessage: text; keep direction);
texts!(StepSummary: title, position; keep compare);
texts!(Accept: path, value, others, matches, reason, position;
    keep case, tool, rule, probe, kind, cause, digest, tools, change, revisions, implementations);
texts!(Difference: path, values, message, accepted, suggested_accept;
    keep kind, cosmetic, groups, step, tool_name, about, revision, images, cause, change);
texts!(Cause: title, path, tools, spec; keep id, harm, kind, groups, cases, calls, change, digest);
texts!(Addition: title, tools, example; keep);
texts!(CompareSettings: ignore, mask;
    keep ignore_files, unordered, tolerance, images, strip, allow, exact, errors, old);
texts!(Comparison: note, differences, steps, position, rerun, suggested_compare;
    keep revision, category, tool_name, test_case, case_id, origin, verdict, groups);
texts!(Finding: message, fix, tool_name, pointer, wire, stderr, accepted;
    keep implementation, rule, level, count, revision, case_id);
texts!(ServerRecord: target, reason, stderr, server_info, capabilities, tools, aliases, listed;
    keep id, name, language, status, revision, transport, seal, startup);
texts!(Authorization: challenge, resource_metadata, issuer_metadata; keep access, authenticated);
texts!(Inventory: server_info, capabilities, instructions, tools, prompts, resources,
    resource_templates, authorization; keep revision, transport, incomplete, first_page, latency);
texts!(Reason: title, details, fix; keep id, concern, severity, decision, reference);
texts!(Assessment: reasons, hosts, inventory, baseline;
    keep implementation, decision, context_tokens);
texts!(HostFit: tools; keep host, name, required, server);
texts!(Changes: since, changes, not_compared; keep);
texts!(Change: subject, path, message, call, result; keep impact, rule);
texts!(Exploration: tools; keep seed);
texts!(ExploredTool: tool_name; keep verdict, calls, invalid, succeeded, diverged, requests_only);
texts!(Benchmark: servers, cases;
    keep rounds, runs, warmup, concurrency, reference, max_slowdown);
texts!(ServerFigures: note; keep implementation, startup, peak_memory, slowdown);
texts!(TimedCase: timings; keep case_id);
texts!(Timing: note; keep implementation, samples, median, p99, throughput, concurrency, slowdown,
    throughput_slowdown);
texts!(MergeInputs: rerun; keep configured, all_specs, revision, all_revisions, specs, used_accepts, lost,
    unauthorized, unjudged);
texts!(Run: servers, accept, basis, base; keep id, command, parity_version, started, ended, shard,
    suite_hash, compare, strict, fingerprints);
// Observations may be on disk, so they are rewritten apart: the runner does that as it records a case.
texts!(CaseResult: error, failures, wire, stderr; keep run, implementation, revision, category,
    tool_name, test_case, case_id, status, success, started, duration, observations, repeats);
texts!(Gap: subject, reason, waiver; keep kind);
texts!(Report: notices, gaps, causes, additions, runs, results, comparisons, surface, findings, stale_accepts, gate,
    exploration, bench; keep format_version, complete, exit_code, timestamp, implementations,
    total_tests, passed_tests, failed_tests, skipped_tests, summary, rules, decision,
    exit_reasons);
