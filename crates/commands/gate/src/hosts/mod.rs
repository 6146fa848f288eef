//! Legal MCP that a host refuses or alters.

mod check;
mod data;
mod schema_check;

use mcp_parity_model::{Concern, Finding, HostFit, Objection, Reason, Reception, Severity};

pub(crate) use self::check::CheckedServer;
pub(crate) use self::data::DATA;
use self::data::{Host, HostRule, RuleSource};
use crate::breach::{broken_rule, findings, level_of, open_places};
use crate::decision::Verdicts;

/// The names that `Policy::clients` may hold: each host's id, and those of groups of hosts.
pub fn host_names() -> impl Iterator<Item = &'static str> {
    DATA.hosts.iter().flat_map(Host::names).map(String::as_str)
}

/// What one host makes of a broken rule.
struct Stand<'a> {
    column: usize,
    evidence: &'a RuleSource,
    severity: Option<Severity>,
}

/// Holds a server to every host's rules, and gives the tool-by-host table.
pub(crate) fn judge(
    subject: &CheckedServer<'_>,
    clients: &[String],
    verdicts: &mut Verdicts,
) -> Vec<HostFit> {
    let is_named = |host: &Host| host.names().any(|name| clients.contains(name));
    let hosts = DATA
        .hosts
        .iter()
        .filter(|host| host.mode_of.is_none() || is_named(host));
    let hosts: Vec<_> = hosts.collect();
    let column = |host: &&Host| HostFit::new(&host.id, &host.name, is_named(host));
    let mut table: Vec<_> = hosts.iter().map(column).collect();
    for rule in &DATA.rules {
        let stands = hosts.iter().enumerate().filter_map(|(column, host)| {
            let evidence = rule.evidence_on(host)?;
            let severity = severity(evidence, is_named(host));
            Some(Stand {
                column,
                evidence,
                severity,
            })
        });
        let mut stands: Vec<_> = stands.collect();
        stands.sort_by_key(|stand| std::cmp::Reverse(stand.severity));
        let Some(gravest) = stands.first() else {
            continue;
        };
        let level = level_of(gravest.severity);
        let breaches = rule.check.breaches(subject);
        let found = verdicts.add(findings(subject.id, &rule.id, level, &rule.fix, breaches));
        stands
            .iter()
            .for_each(|stand| enter(&mut table[stand.column], stand, found));
        let reason = reason(rule, &stands, &table, found);
        verdicts.reasons.extend(reason);
    }
    table
}

fn severity(evidence: &RuleSource, is_named: bool) -> Option<Severity> {
    match evidence.effect {
        Reception::Fits | Reception::Altered => None,
        // No server is made for every host: a stdio server is not at fault for having no URL.
        Reception::Unreachable if !is_named => None,
        _ if is_named && evidence.strength.may_block() => Some(Severity::High),
        _ => Some(Severity::Medium),
    }
}

/// An `accept` entry excuses a finding, but the host still does what it does.
fn enter(column: &mut HostFit, stand: &Stand<'_>, findings: &[Finding]) {
    for finding in findings {
        let objections = match &finding.tool_name {
            Some(tool) => column.tools.entry(tool.clone()).or_default(),
            None => &mut column.server,
        };
        if objections
            .last()
            .is_none_or(|last| last.rule != finding.rule)
        {
            objections.push(Objection::new(&finding.rule, stand.evidence.effect));
        }
    }
}

fn reason(
    rule: &HostRule,
    stands: &[Stand<'_>],
    table: &[HostFit],
    findings: &[Finding],
) -> Option<Reason> {
    let places = open_places(findings, &rule.fix);
    let gravest = stands.first().filter(|_| !places.is_empty())?;
    let refusals = stands.iter().filter(|stand| stand.severity.is_some());
    let refusals = refusals.map(
        |Stand {
             column, evidence, ..
         }| {
            let (host, strength) = (&table[*column].name, evidence.strength.words());
            format!("{host} {} ({strength}, {}).", evidence.does, evidence.date)
        },
    );
    let title = format!(
        "{} {}",
        broken_rule(&rule.asks),
        Vec::from_iter(refusals).join(" ")
    );
    let mut reason = Reason::new(
        Concern::Hosts,
        &rule.id,
        gravest.severity?,
        title,
        &rule.fix,
    );
    reason.reference = gravest.evidence.sources.first().cloned();
    Some(reason.with_details(places))
}
