//! What is special where one server is an earlier version of the other.

use std::collections::HashSet;

use mcp_parity_model::{Finding, Json, Level, Observation, Origin, Status};

use crate::{JudgedCase, Server, Session};

impl Server {
    /// Specs describe the new version, so the old one is only compared.
    pub fn is_old(&self) -> bool {
        self.context.settings.compare.old.as_deref() == Some(self.id())
    }

    fn declares(&self, tool: &str, argument: &str) -> bool {
        let log = self.log();
        let mut tools = log
            .records
            .last()
            .into_iter()
            .flat_map(|record| &record.tools);
        let schema = tools
            .find(|one| one.str_at("name") == Some(tool))
            .and_then(|one| one.get("inputSchema"));
        schema
            .and_then(|schema| schema.get("properties")?.get(argument))
            .is_some()
    }
}

impl Session {
    /// Leaves the old version out of a spec's case that it cannot run, or that uses a new argument.
    pub(crate) fn excuse_old_version(&self, case: &mut JudgedCase) {
        let Some(old) = self
            .servers
            .iter()
            .find(|one| one.is_old())
            .filter(|_| case.comparison.origin == Origin::Spec)
        else {
            return;
        };
        let new_argument = |call: &Observation| {
            let (tool, mut names) = (
                call.tool()?,
                call.params
                    .as_ref()?
                    .get("arguments")
                    .and_then(Json::as_object)?
                    .keys(),
            );
            let name = names.find(|name| {
                !old.declares(tool, name) && self.servers.iter().any(|one| one.declares(tool, name))
            })?;
            Some(format!("only the new version takes `{name}`"))
        };
        for result in case
            .results
            .iter_mut()
            .filter(|result| result.implementation == old.id())
        {
            let unable = result
                .error
                .as_ref()
                .filter(|_| result.status.fails())
                .map(|error| format!("the old version cannot run it: {error}"));
            if let Some(reason) = unable.or_else(|| {
                result
                    .observations
                    .load()
                    .ok()?
                    .iter()
                    .find_map(new_argument)
            }) {
                (result.status, result.success, result.error) =
                    (Status::Skipped, false, Some(reason));
                result.failures.clear();
            }
        }
    }
}

/// A rule that the old version breaks is no news, on either side.
pub(crate) fn keep_new_findings(findings: &mut [Finding], old: &str) {
    let key = |finding: &Finding| (finding.rule.clone(), finding.tool_name.clone());
    let known = HashSet::<_>::from_iter(
        findings
            .iter()
            .filter(|one| one.implementation == old)
            .map(key),
    );
    for finding in findings.iter_mut().filter(|one| known.contains(&key(one))) {
        finding.level = Level::Note;
    }
}
