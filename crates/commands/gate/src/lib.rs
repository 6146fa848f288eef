//! Decides whether an MCP server is fit to release.
//!
//! [`examine`] talks to the servers. [`decide`] is a pure function of the report that follows.

mod baseline;
mod behaviour;
mod breach;
pub mod changes;
mod decision;
pub mod history;
mod hosts;
mod policy;
mod published;
mod reasons;
mod surface;
mod survey;
#[cfg(test)]
mod tests;

use futures_util::{StreamExt, stream};
use mcp_parity_model::{Assessment, Report};
use mcp_parity_runner::Session;
use mcp_parity_spec::Spec;

use crate::survey::survey;

pub use baseline::{hold_against, take_inventories};
pub use behaviour::hold_behaviour;
pub use decision::decide;
pub use hosts::host_names;
pub use policy::Policy;
pub use published::download;

/// What the gate does with the servers, beyond the session's settings.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    pub probes: mcp_parity_validate::Options<'a>,
    /// They run after the probes.
    pub specs: Vec<Spec>,
}

/// Examines the session's servers, and gives its report with the decisions.
pub async fn gate_report(mut session: Session, options: Options<'_>, policy: &Policy) -> Report {
    examine(&mut session, options).await;
    session.finish_with(|report, _| decide(report, policy))
}

/// Probes each server, takes its inventory and runs the specs on it.
pub async fn examine(session: &mut Session, options: Options<'_>) {
    mcp_parity_validate::validate(session, options.probes).await;
    let limit = session.settings().parallel_implementations.max(1);
    let surveys = session.servers().iter().filter_map(|server| {
        let revision = server.newest_ready_revision()?;
        Some(async move {
            let opened = server.connect_exactly(revision).await;
            // The first start may have included a download, so this one is timed too.
            server.record(Some(revision), opened.as_ref());
            let inventory = match &opened {
                Ok(connection) => Some(survey(connection).await),
                Err(_) => None,
            };
            Assessment::new(server.id(), inventory)
        })
    });
    let surveys = stream::iter(surveys).buffered(limit).collect::<Vec<_>>();
    let Some(assessments) = session.until_interrupted(surveys).await else {
        return;
    };
    if !options.specs.is_empty() && !assessments.is_empty() {
        let cases = options.specs.iter().map(|spec| spec.cases.len()).sum();
        session.test(options.specs, Some(cases)).await;
    }
    for assessment in assessments {
        session.add_assessment(assessment);
    }
}

/// The ids of the gate's own rules, which an `accept` entry may name.
pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    let of_hosts = hosts::DATA.rules.iter().map(|rule| rule.id.as_str());
    of_hosts.chain(surface::RULES.iter().map(|rule| rule.id))
}
