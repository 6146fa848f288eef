//! The requirements that have no rule, and a check that none is forgotten.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use mcp_parity_rules::find;

/// Requirements by id, what they ask, and why no rule has their name.
pub(crate) const UNCHECKED: &[(&str, &str, &str)] = &[
    (
        "stateless/no-carried-context",
        "Version, capabilities and identity are never taken from an earlier request",
        "`validate` omits them after a complete request. A server that fills them in looks like one that has defaults, so both break `meta/required-fields`",
    ),
    (
        "extensions/fallback",
        "An extension that only one side declares is not used",
        "`validate` declares a made-up one, and omits the server's own. An error is allowed, so what can go wrong breaks `result/type-known`, `tasks-ext/opt-in` or `process/crash`",
    ),
    (
        "http/single-endpoint",
        "One path serves the protocol",
        "Every request goes to one URL. A server that does not serve there cannot be reached, which is exit code 3",
    ),
    (
        "auth/not-on-stdio",
        "A stdio server takes its credentials from the environment, not from OAuth",
        "Stdio has no message that asks for OAuth, and what a server does elsewhere is not in the traffic",
    ),
    (
        "http/disconnect-not-cancel cancel/http-disconnect",
        "A dropped connection cancels nothing before 2026-07-28, and cancels the request from then on",
        "Only the server knows whether it went on working",
    ),
    (
        "http/no-broadcast",
        "No message is sent on two streams",
        "Two equal notifications may be two messages",
    ),
    (
        "auth/audience auth/scope-hierarchy",
        "A token for another audience is refused; a broad scope covers the narrow ones",
        "It takes an issuer that mints such tokens",
    ),
    (
        "auth/no-passthrough schema/no-network-ref",
        "The server passes no token on, and fetches no `$ref`",
        "It takes a view of what the server sends elsewhere",
    ),
    (
        "stateless/any-connection",
        "Cursors and states work on another connection",
        "They may also expire, and the refusal looks the same",
    ),
    (
        "tools/list-changed resources/list-changed prompts/list-changed subscriptions/teardown-cancelled",
        "A list that changes is announced, and so is a subscription that the server ends",
        "Only the server knows when that happened; a [scenario](scenarios.md) can expect it",
    ),
    (
        "tools/rate-limited",
        "Calls are rate limited",
        "No limit is given",
    ),
    (
        "resources/internal-error resources/path-confined schema/supports-2020-12",
        "Internal failures get -32603; `file:` URIs stay in their folder; all of JSON Schema 2020-12 is enforced",
        "It takes a tool or resource with known behaviour",
    ),
    (
        "mrtr/used-for-client-input mrtr/state-integrity mrtr/state-bound mrtr/abandonment",
        "Input rounds continue the work and may be abandoned; `requestState` is protected and bound to its request",
        "It takes a tool that asks for input, and what is right depends on that tool",
    ),
    (
        "elicitation/refusal-handled elicitation/answer-validated",
        "Declined, cancelled and wrong answers are handled",
        "What is right depends on the tool",
    ),
    (
        "tasks/isolation tasks/list-complete",
        "Tasks are private to their user, and all are listed",
        "It takes two users, or a known set of tasks",
    ),
    (
        "tasks/input-required-status tasks-ext/input-before-task tasks-ext/input-keys-unique tasks-ext/stale-keys-ignored",
        "A task asks for input at the right time, under fresh keys, and ignores answers to others",
        "It takes a task that is known to ask",
    ),
    (
        "tasks-ext/required-capability tasks-ext/name-header",
        "A task-only tool asks for the extension; `Mcp-Name` must match the task's id",
        "No definition says that a tool is task-only, and the header can only be tried on a live task",
    ),
];

fn unchecked_ids() -> impl Iterator<Item = &'static str> {
    UNCHECKED.iter().flat_map(|(ids, ..)| ids.split(' '))
}

#[test]
fn no_requirement_has_both_a_rule_and_a_reason() {
    let both: Vec<_> = unchecked_ids().filter(|id| find(id).is_some()).collect();
    assert_eq!(both, [""; 0]);
}

#[test]
fn each_requirement_has_a_rule_or_a_reason() {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/protocol/requirements.tsv");
    let Ok(table) = std::fs::read_to_string(&path) else {
        // Written past the harness, which hides what a passing test prints.
        return writeln!(std::io::stderr(), "skipped: there is no {}", path.display()).unwrap();
    };
    let ids = table
        .lines()
        .skip(1)
        .filter_map(|row| row.split('\t').next());
    let without_rule: BTreeSet<_> = ids.filter(|id| find(id).is_none()).collect();
    assert_eq!(without_rule, unchecked_ids().collect());
}
