//! Holds each server against its earlier version.

use crate::changes::{Class, compare_server, counterpart};
use mcp_parity_model::{
    Assessment, Change, Changes, Concern, Impact, Reason, Report, Revision, Severity, excerpt,
};
use mcp_parity_runner::{Protocol, Session};
use mcp_parity_secrets::{Secrets, marks_in};

use crate::survey::survey;

const SHOWN_EXAMPLE: usize = 200;

/// Takes the inventory of each server and sends no probe, which is all that a baseline needs.
pub async fn take_inventories(session: &mut Session) {
    for server in session.servers().to_vec() {
        let opening = async {
            server.prepare().await?;
            match session.settings().protocol {
                Protocol::Only(revision) => server.connect_exactly(revision).await,
                _ => server.connect(Revision::NEWEST).await,
            }
        };
        let listing = async {
            let opened = opening.await;
            let revision = opened.as_ref().ok().map(|connection| connection.revision());
            server.record(revision, opened.as_ref());
            Some(survey(&opened.ok()?).await)
        };
        if let Some(inventory) = session.until_interrupted(listing).await {
            let assessment = Assessment::new(server.id(), inventory);
            session.add_assessment(assessment);
        }
    }
}

/// Gives each server of a report that is not decided yet its changes, and the reasons that follow.
///
/// `report` still holds its `secrets`. Only those that the baseline has lost are removed for
/// comparing, from both, so that no other variable has a say.
pub fn hold_against(report: &mut Report, baseline: &Report, secrets: &Secrets) {
    let (mut old, mut new) = (baseline.clone(), report.clone());
    let lost = secrets.behind(&marks_in(&mut old.gate), baseline.fingerprints());
    lost.remove_from(&mut old.gate);
    lost.remove_from(&mut new.gate);
    for id in report.implementations.clone() {
        let changes = compare_server(&old, &new, &id);
        let index = report.gate.iter().position(|one| one.implementation == id);
        let assessment = match index {
            Some(index) => &mut report.gate[index],
            None => report.gate.push_mut(Assessment::new(&id, None)),
        };
        let old_id = counterpart(baseline, &id);
        let records = baseline.servers().filter(|one| Some(&*one.id) == old_id);
        let troubles = records.filter_map(|record| record.reason.clone());
        let was_listed = (baseline.gate.iter())
            .any(|one| Some(&*one.implementation) == old_id && one.inventory.is_some());
        assessment.reasons.extend(reasons(&changes));
        // A server that could not be opened has a reason of its own for that.
        if assessment.inventory.is_some() && !changes.not_compared.is_empty() {
            let troubles = troubles.filter(|_| !was_listed);
            let details = changes.not_compared.iter().cloned().chain(troubles);
            assessment
                .reasons
                .push(not_compared().with_details(details));
        }
        assessment.baseline = Some(changes);
    }
}

fn not_compared() -> Reason {
    Reason::new(
        Concern::Baseline,
        "baseline/not-compared",
        Severity::Unknown,
        "Not all could be compared with the baseline.",
        "Use a baseline that starts and lists all that it has, or a report of such a run.",
    )
}

/// One for each class of change that is not safe.
fn reasons(changes: &Changes) -> Vec<Reason> {
    let grades = [
        (Impact::Breaking, Severity::High, "breaks"),
        (Impact::Risky, Severity::Medium, "may affect"),
    ];
    let mut reasons = Vec::new();
    for (impact, severity, verb) in grades {
        for class in Class::ALL {
            let alike = changes.with_impact(impact);
            let alike = alike.filter(|change| change.rule == class.id());
            let details: Vec<_> = alike.map(detail).collect();
            if !details.is_empty() {
                let id = format!("baseline/{}", class.id());
                let title = format!("A change {verb} those who use the baseline.");
                let reason = Reason::new(Concern::Baseline, &id, severity, title, class.fix());
                reasons.push(reason.with_details(details));
            }
        }
    }
    reasons
}

fn detail(change: &Change) -> String {
    match change.example() {
        Some((lead, example)) => {
            let example = excerpt(&example.to_string(), SHOWN_EXAMPLE);
            format!("{change}; {lead}: `{example}`")
        }
        None => change.to_string(),
    }
}
