use std::collections::BTreeMap;

use mcp_parity_model::{Coverage, Finding, Gap, Revision, ServerRecord};
use mcp_parity_rules::Watched;

use crate::StartError;

/// What is known of one server, over all its processes.
#[derive(Debug, Default)]
pub(crate) struct ServerLog {
    pub(crate) records: Vec<ServerRecord>,
    pub(crate) findings: BTreeMap<Occasion, Finding>,
    pub(crate) coverage: BTreeMap<String, Coverage>,
    /// Why a later process did not start, although the first one had.
    pub(crate) lost: Option<String>,
    /// A case was refused for want of credentials.
    pub(crate) unauthorized: bool,
    pub(crate) gaps: Vec<Gap>,
    /// Set where the servers had to agree on a revision.
    pub(crate) own_newest: Option<Revision>,
    /// A further pass is running, whose findings repeat those of the first.
    pub(crate) is_repeating: bool,
}

/// Rule, case, revision, tool and message: findings that share them are one.
type Occasion = (
    String,
    Option<String>,
    Option<Revision>,
    Option<String>,
    String,
);

impl ServerLog {
    pub(crate) fn lose(&mut self, error: &StartError) {
        let told = format!("{error}\n{}", error.stderr);
        self.lost.get_or_insert_with(|| told.trim_end().to_owned());
    }

    pub(crate) fn add_gap(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    pub(crate) fn add(&mut self, watched: Watched) {
        for finding in watched.findings {
            let Finding {
                rule,
                case_id,
                revision,
                tool_name,
                message,
                count,
                ..
            } = &finding;
            let occasion = (
                rule.clone(),
                case_id.clone(),
                *revision,
                tool_name.clone(),
                message.clone(),
            );
            // Outside cases, each process repeats the last, and their number depends on scheduling.
            let (count, adds_up) = (*count, case_id.is_some() && !self.is_repeating);
            self.findings
                .entry(occasion)
                .and_modify(|first| match adds_up {
                    true => first.count += count,
                    false => first.count = first.count.max(count),
                })
                .or_insert(finding);
        }
        for rule in watched.coverage {
            let status = self.coverage.entry(rule.rule).or_insert(rule.status);
            *status = rule.status.max(*status);
        }
    }
}
