//! Stateless lists are the same whoever asks, and wherever. It takes two listings to tell.

use std::collections::BTreeSet;

use crate::judge::RuleContext;
use crate::ledger::FindingList;
use crate::rule::{R5, rules};
use crate::text::quote;
use crate::{Rule, Watched};

rules! {
    TOOLS = "tools/list-connection-independent", Error, R5..=R5, "2026-07-28/server/tools#capabilities",
        "A second connection with the same credentials is listed the same tools.",
        "Build the list from the request and shared state, never from the connection or process.",
        needs("tools");
    RESOURCES = "resources/list-connection-independent", Error, R5..=R5, "2026-07-28/server/resources#capabilities",
        "A second connection with the same credentials is listed the same resources and templates.",
        "Build the list from the request and shared state, never from the connection or process.",
        needs("resources");
    PROMPTS = "prompts/list-connection-independent", Error, R5..=R5, "2026-07-28/server/prompts#capabilities",
        "A second connection with the same credentials is listed the same prompts.",
        "Build the list from the request and shared state, never from the connection or process.",
        needs("prompts");
    CLIENT_INFO_INERT = "meta/client-info-inert", Warning, R5..=R5, "2026-07-28/basic#_meta",
        "The lists are the same under another `clientInfo`.",
        "Use `clientInfo` for logs and display only, and decide by the client's capabilities.";
}

type Names = BTreeSet<String>;

/// Holds what the list `method` named on a `second` connection against the `first`.
pub fn check_other_connection(
    implementation: &str,
    method: &str,
    first: &Names,
    second: &Names,
) -> Watched {
    let rule = match method.split('/').next() {
        Some("tools") => TOOLS,
        Some("prompts") => PROMPTS,
        _ => RESOURCES,
    };
    let subject = format!("on a second connection, `{method}`");
    compare(implementation, rule, &subject, first, second)
}

/// Holds what the list `method` named for an `other` client against the `usual`.
pub fn check_client_info(
    implementation: &str,
    method: &str,
    usual: &Names,
    other: &Names,
) -> Watched {
    let subject = format!("under another `clientInfo`, `{method}`");
    compare(implementation, CLIENT_INFO_INERT, &subject, usual, other)
}

fn compare(
    implementation: &str,
    rule: &'static Rule,
    subject: &str,
    before: &Names,
    after: &Names,
) -> Watched {
    let told = |verb, name: &String| format!("{subject} {verb} {}", quote(name));
    let lost = before.difference(after).map(|name| told("lacks", name));
    let gained = after.difference(before).map(|name| told("also has", name));
    let mut ledger = FindingList::new(implementation);
    RuleContext::new(&mut ledger, Some(R5)).verdict(rule, lost.chain(gained).next());
    ledger.close([rule].into_iter(), &[], |_| true)
}
