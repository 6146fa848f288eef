//! The keys of specs and cases.

use serde_json::{Value, json};

use super::config::{VERSION, shared_definitions};
use super::expect::EXPECT;
use super::shapes::*;
use super::step::{ANSWER, HOOK, STEP, STEP_BODY};

pub(crate) const TRANSPORTS: &[&str] = &["stdio", "http", "sse"];

tables! {
    SPEC + VERSION + CASE_DEFAULTS {
        "tool": text() => "What a step calls if it has no verb, and the start of each case id.",
        "name": text() => "The same as `tool`.",
        "category": text() => "For --categories and reports.",
        "description": text() => "Prose.",
        "cases": each_of(named("case")) => "The cases.",
        "testCases": each_of(named("case")) => "The same as `cases`.",
        "beforeAll": hooks() => "Hooks that run once on each server, before the cases.",
        "afterAll": hooks() => "Hooks that run once on each server, after the cases.",
        "accept": each_of(named("accept")) => "Known differences in this spec's cases.",
    }

    CASE + CASE_DEFAULTS + STEP_BODY {
        "name" required: text() => "The id `tool/name` must be unique over all files.",
        "description": text() => "Prose.",
        "each": each_of(each_entry(any())) => "Rows of variables. The case runs once for each.",
        "steps": each_of(named("step")) => "Without it, the keys of one step stand in the case.",
    }

    /// The keys that a spec can set for all its cases.
    CASE_DEFAULTS {
        "setup": hooks() => "Hooks to run first in a case.",
        "teardown": hooks() => "Hooks to run last in a case, even after a failure.",
        "cleanup": hooks() => "The same as `teardown`.",
        "quick": flag() => "Part of --quick.",
        "serial": flag() => "Never overlaps another case on its server.",
        "seal": flag() => "Runs only on sealed servers, as calls that `diff` made up should.",
        "isolate": flag() => "A fresh process, workspace and state for each case.",
        "inWorkspace": flag() => "As `isolate`, with the workspace itself as the case's `dir`.",
        "recheck": flag() => "Whether a case may be repeated, whatever it calls.",
        "skip": either([json!({ "type": "boolean" }), text()]) => "`true`, or the reason.",
        "onlyFor": texts() => "The ids of the only servers to run on.",
        "skipFor": texts() => "The ids of servers to leave out.",
        "requires": texts() => "Programs that must be on PATH, or the case is skipped.",
        "timeout": duration() => "How long each step may take: 45s, or milliseconds.",
        "compare": named("compare") => "What counts as a difference.",
        "upstream": named("upstream") => "What the HTTP API behind the server answers.",
        "client": named("client") => "What the client offers the server.",
        "needs": named("needs") => "The revisions, transports and capabilities to run with.",
    }

    NEEDS {
        "since": revision() => "The oldest protocol revision.",
        "until": revision() => "The newest protocol revision.",
        "transports": each_of(choice(TRANSPORTS)) => "One of these must be in use.",
        "capabilities": texts() => "What the server must declare, such as resources.subscribe.",
    }
}

pub(super) fn spec_definitions() -> Vec<(&'static str, Value)> {
    let own = vec![
        ("case", map(&CASE)),
        ("needs", map(&NEEDS)),
        ("step", map(&STEP)),
        ("hook", map(&HOOK)),
        ("answer", map(&ANSWER)),
        ("expect", map(&EXPECT)),
    ];
    [own, shared_definitions()].concat()
}

fn hooks() -> Value {
    each_of(named("hook"))
}
