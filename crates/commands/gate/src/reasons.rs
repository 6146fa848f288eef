//! The reasons that a server's start, its traffic and its cases give.

use indexmap::{IndexMap, IndexSet};
use mcp_parity_model::{
    Assessment, Concern, Decision, Finding, Inventory, Level, Reason, Report, ServerRecord,
    ServerStatus, Severity, Status,
};

use crate::Policy;
use crate::breach::broken_rule;

pub(crate) fn of(report: &Report, assessment: &Assessment, policy: &Policy) -> Vec<Reason> {
    let id = assessment.implementation.as_str();
    let mut reasons = starts(report, id);
    match &assessment.inventory {
        Some(inventory) => {
            reasons.extend(lists(inventory));
            reasons.extend(latency(inventory, policy));
            reasons.extend(specs(report, id));
        }
        None if reasons.is_empty() && report.complete => reasons.push(unchecked(
            "gate/not-examined",
            "The server was not examined.",
            "Run `parity gate` on it.",
        )),
        None => {}
    }
    if !report.complete {
        reasons.push(unchecked(
            "gate/interrupted",
            "The run was stopped before all was checked.",
            "Run the gate again, to its end.",
        ));
    }
    reasons.extend(protocol(report, id));
    reasons
}

fn unchecked(id: &str, title: &str, fix: &str) -> Reason {
    Reason::new(Concern::Connection, id, Severity::Unknown, title, fix)
}

fn starts(report: &Report, id: &str) -> Vec<Reason> {
    let records = || report.servers().filter(|record| record.id == id);
    let was_ready = records().any(|record| record.status == ServerStatus::Ready);
    let mut reasons = IndexMap::new();
    for record in records() {
        if let Some(reason) = start(record, was_ready) {
            let reason = reasons.entry(reason.id.clone()).or_insert(reason);
            let under = record
                .revision
                .map(|revision| format!("Under {revision}: "));
            let why = record.reason.as_deref().unwrap_or_default();
            reason.details.push(under.unwrap_or_default() + why);
        }
    }
    reasons.into_values().collect()
}

fn start(record: &ServerRecord, was_ready: bool) -> Option<Reason> {
    let reason =
        |id, severity, title, fix| Reason::new(Concern::Connection, id, severity, title, fix);
    Some(match record.status {
        ServerStatus::Ready => return None,
        // A server is free to lack a further revision.
        ServerStatus::Skipped if was_ready => return None,
        ServerStatus::Skipped => unchecked(
            "gate/skipped",
            "The server was skipped.",
            "Run the gate where the server can start.",
        ),
        ServerStatus::Unauthorized => {
            let mut reason = reason(
                "gate/authorization-required",
                Severity::High,
                "The server wants credentials, or others than it got.",
                "Give them with --bearer-token-env or --api-key-env, or run `parity login`.",
            );
            reason.decision = Decision::AuthorizationRequired;
            reason
        }
        ServerStatus::Broken => reason(
            "gate/unusable",
            Severity::Critical,
            "The server started, but no conversation could be opened.",
            "Have it answer the opening request and `tools/list`. DEBUG=mcp:* shows the traffic.",
        ),
        _ => reason(
            "gate/unavailable",
            Severity::Critical,
            "The server could not be prepared, started or reached.",
            "Check its command or URL, and what it wrote to stderr.",
        ),
    })
}

fn lists(inventory: &Inventory) -> Option<Reason> {
    let reason = unchecked(
        "gate/incomplete-list",
        "A list could not be read to its end, so the rest was not checked.",
        "Answer each page of the list, and leave `nextCursor` out of the last.",
    );
    (!inventory.incomplete.is_empty()).then(|| reason.with_details(inventory.incomplete.clone()))
}

fn latency(inventory: &Inventory, policy: &Policy) -> Option<Reason> {
    let limit = policy.max_latency;
    let (id, severity, title, fix) = match inventory.latency {
        Some(taken) if taken <= limit.as_secs_f64() * 1000.0 => return None,
        Some(taken) => (
            "latency/slow",
            Severity::Medium,
            format!("A request that takes no work took {taken:.1}ms at best, over {limit:?}."),
            "Build the tool list once, and do no slow work for it; or raise --max-latency.",
        ),
        None if !inventory.incomplete.is_empty() => return None,
        None => (
            "latency/unmeasured",
            Severity::Unknown,
            "A request that takes no work got no result, so its time is not known.".to_owned(),
            "Answer `tools/list`, `ping` and `server/discover` each time that they come.",
        ),
    };
    Some(Reason::new(Concern::Latency, id, severity, title, fix))
}

/// One reason for each rule that is broken above the level `note`.
fn protocol(report: &Report, id: &str) -> Vec<Reason> {
    let strict = report.runs.iter().any(|run| run.strict);
    let mut by_rule = IndexMap::<&str, Vec<&Finding>>::new();
    for finding in &report.findings {
        if finding.implementation == id && finding.accepted.is_none() && finding.level > Level::Note
        {
            by_rule.entry(&finding.rule).or_default().push(finding);
        }
    }
    let reasons = by_rule.into_iter().filter_map(|(rule, findings)| {
        let rule = mcp_parity_rules::find(rule)?;
        let blocks = strict || findings.iter().any(|one| one.level == Level::Error);
        let severity = if blocks {
            Severity::High
        } else {
            Severity::Medium
        };
        let fix = findings[0].fix.as_deref().unwrap_or(rule.fix);
        let messages = IndexSet::<_>::from_iter(findings.iter().map(|one| placed(one)));
        let title = broken_rule(rule.summary);
        let mut reason = Reason::new(Concern::Protocol, rule.id, severity, title, fix);
        reason.reference = Some(rule.link.to_owned());
        Some(reason.with_details(messages))
    });
    reasons.collect()
}

fn placed(finding: &Finding) -> String {
    match &finding.tool_name {
        Some(tool) if !finding.message.contains(tool) => format!("{tool}: {}", finding.message),
        _ => finding.message.clone(),
    }
}

fn specs(report: &Report, id: &str) -> Vec<Reason> {
    let results = || report.results.iter().filter(|one| one.implementation == id);
    let told = |wanted: fn(Status) -> bool| {
        let such = results().filter(|result| wanted(result.status));
        let lines = such.map(|result| match &result.error {
            Some(error) => format!("{}: {error}", result.case_id),
            None => result.case_id.clone(),
        });
        Vec::from_iter(IndexSet::<_>::from_iter(lines))
    };
    let none_ran = results().all(|result| result.status == Status::Skipped);
    let skipped = match none_ran {
        true => told(|status| status == Status::Skipped),
        false => Vec::new(),
    };
    let differing = report.cases().filter(|(case, results)| {
        let mut ran = results.iter().filter(|one| one.status != Status::Skipped);
        case.verdict.fails() && ran.any(|result| result.implementation == id)
    });
    let differing = differing.map(|(case, _)| format!("{}: {}", case.case_id, case.verdict));
    let listed = report.surface.iter().filter(|one| one.fails());
    let listed = listed.map(|one| {
        format!(
            "{}: {}",
            one.tool_name.as_deref().unwrap_or("list"),
            one.kind
        )
    });
    let stale = report
        .stale_accepts
        .iter()
        .map(|entry| entry.reason.clone());
    let kinds = [
        (
            "specs/failed",
            Severity::High,
            "Cases of the specs failed.",
            "Fix the server or the case. `parity test` shows each failure in full.",
            told(Status::fails),
        ),
        (
            "specs/none-ran",
            Severity::Unknown,
            "Every case of the specs was skipped.",
            "Give --specs the cases that are meant for this server.",
            skipped,
        ),
        (
            "specs/diverged",
            Severity::High,
            "The servers of this run differ, or an answer is unstable.",
            "`parity test` shows each difference, and the `accept` entry that would excuse it.",
            differing.chain(listed).collect(),
        ),
        (
            "specs/stale-accept",
            Severity::Medium,
            "An `accept` entry excused nothing.",
            "Remove the entry.",
            stale.collect(),
        ),
    ];
    let found = kinds.into_iter().filter(|kind| !kind.4.is_empty());
    let reasons = found.map(|(id, severity, title, fix, details)| {
        Reason::new(Concern::Specs, id, severity, title, fix).with_details(details)
    });
    reasons.collect()
}
