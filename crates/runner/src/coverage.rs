//! What the cases of one round put to the test: `accept` entries, and the definitions of tools.

use std::collections::{BTreeMap, BTreeSet};

use mcp_parity_compare::{Listed, missing_descriptions};
use mcp_parity_model::{
    CaseOutline, CaseResult, CompareSettings, Comparison, ListedKind, Report, Revision,
    ServerRecord, ServerStatus, SpecOutline, Status, ToolCall, Verdict,
};
use mcp_parity_spec::{Case, Spec};

use crate::Judge;
use crate::cases::SelectedSpec;
use crate::finish::AcceptUsage;

/// The whole spec of a batch, with the cases that were not selected back in their places.
pub(crate) fn outline_spec(SelectedSpec { spec, left_out, .. }: &SelectedSpec) -> SpecOutline {
    let mut outline = SpecOutline::default();
    outline.accepts = spec.accept.len();
    let cases = &mut outline.cases;
    let mut selected = spec.cases.iter().map(|case| outline_case(spec, case));
    for (position, case) in left_out {
        cases.extend(selected.by_ref().take(position - cases.len()));
        cases.push(case.clone());
    }
    cases.extend(selected);
    outline
}

pub(crate) fn outline_case(spec: &Spec, case: &Case) -> CaseOutline {
    let mut outline = CaseOutline::default();
    (outline.id, outline.tool) = (case.id.clone(), spec.tool.clone());
    (outline.only_for, outline.skip_for) = (case.only_for.clone(), case.skip_for.clone());
    for (tool, settings) in case.listed_tools() {
        let call = ToolCall::new(tool, settings);
        if !outline.calls.contains(&call) {
            outline.calls.push(call);
        }
    }
    outline
}

pub(crate) struct RoundCoverage {
    revision: Option<Revision>,
    /// The tools that cases called, by name.
    under_test: BTreeMap<String, ToolUse>,
}

struct ToolUse {
    implementations: BTreeSet<String>,
    /// A tool's definition is compared as loosely as every one of its calls allows.
    settings: CompareSettings,
}

impl RoundCoverage {
    pub(crate) fn new(revision: Option<Revision>) -> Self {
        Self {
            revision,
            under_test: BTreeMap::new(),
        }
    }

    /// The indices of the `accept` entries that could apply to a case.
    pub(crate) fn covering(&self, judge: &Judge, case: &CaseOutline) -> Vec<usize> {
        let tools = || case.calls.iter().map(|call| &call.tool).chain([&case.tool]);
        let covering = (judge.accept().iter().enumerate())
            .filter(|(index, _)| judge.reaches(*index, &case.id))
            .filter(|(_, entry)| self.revision.is_none() || entry.applies_under(self.revision))
            .filter(|(_, entry)| tools().any(|tool| entry.covers(Some(&case.id), Some(tool))));
        covering.map(|(index, _)| index).collect()
    }

    pub(crate) fn note(
        &mut self,
        judge: &Judge,
        accept_usage: &mut AcceptUsage,
        case: &CaseOutline,
        judged: &Comparison,
        results: &[CaseResult],
    ) {
        for ToolCall { tool, compare, .. } in &case.calls {
            let usage = self.under_test.entry(tool.clone());
            let usage = usage.or_insert_with(|| ToolUse {
                implementations: BTreeSet::new(),
                settings: compare.clone(),
            });
            let ran = results.iter().filter(|of| of.status != Status::Skipped);
            for result in ran {
                if !usage.implementations.contains(&result.implementation) {
                    usage.implementations.insert(result.implementation.clone());
                }
            }
            let shared = &mut usage.settings;
            shared.ignore.retain(|path| compare.ignore.contains(path));
            shared.allow.retain(|kind| compare.allow.contains(kind));
        }
        // What `onlyFor` and `skipFor` leave out never runs, and so leaves no doubt.
        let mut could_run = results
            .iter()
            .filter(|of| case.applies_to(&of.implementation));
        if could_run.any(|result| result.status != Status::Passed) {
            accept_usage.unexercised.extend(self.covering(judge, case));
        } else if judged.verdict != Verdict::NotCompared {
            accept_usage.exercised.extend(self.covering(judge, case));
        }
    }

    /// Adds to the report how `servers` differ in the tools that were called, unless it is known.
    pub(crate) fn compare_tools(
        &self,
        judge: &mut Judge,
        accept_usage: &mut AcceptUsage,
        servers: &[ServerRecord],
        report: &mut Report,
    ) {
        let earlier = report.surface.len();
        for (tool, usage) in &self.under_test {
            let ready = servers.iter().filter(|record| {
                record.status == ServerStatus::Ready && usage.implementations.contains(&record.id)
            });
            let definitions = ready.map(|record| {
                let mut tools = record.tools.iter();
                let definition = tools.find(|one| one.str_at("name") == Some(tool));
                Listed::new(&record.id, definition).under(record.revision)
            });
            match judge.compare_tool(tool, &Vec::from_iter(definitions), &usage.settings) {
                Ok(differences) => {
                    for mut difference in differences {
                        difference.revision = self.revision;
                        difference.about = Some(ListedKind::Tool);
                        if !report.surface[..earlier].contains(&difference) {
                            report.surface.push(difference);
                        }
                    }
                }
                Err(cause) => accept_usage.cannot_judge(report, tool, &cause),
            }
        }
        for notice in missing_descriptions(&report.surface[earlier..]) {
            if !report.notices.contains(&notice) {
                report.notices.push(notice);
            }
        }
    }
}
