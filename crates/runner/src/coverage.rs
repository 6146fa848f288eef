//! What the cases of one round put to the test: `accept` entries, and what the servers list.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexMap;
use mcp_parity_compare::{Listed, missing_descriptions};
use mcp_parity_model::{
    CaseOutline, CaseResult, CompareSettings, Comparison, Json, ListedKind, Report, Revision,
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

    /// Adds to the report how `servers` differ in what they list, unless it is known. A tool that
    /// cases call is asked of the servers that ran them. With `is_whole`, the rest is asked of all.
    pub(crate) fn compare_lists(
        &self,
        judge: &mut Judge,
        accept_usage: &mut AcceptUsage,
        servers: &[ServerRecord],
        is_whole: bool,
        report: &mut Report,
    ) {
        let earlier = report.surface.len();
        let ready = Vec::from_iter(
            servers
                .iter()
                .filter(|record| record.status == ServerStatus::Ready),
        );
        let mut items = IndexMap::<(ListedKind, &str), HashMap<&str, &Json>>::new();
        items.extend(
            self.under_test
                .keys()
                .map(|tool| ((ListedKind::Tool, tool.as_str()), HashMap::new())),
        );
        for record in &ready {
            let tools = record
                .tools
                .iter()
                .filter_map(|one| Some(((ListedKind::Tool, one.str_at("name")?), one)));
            let others = record.listed.iter().flat_map(Json::as_object).flatten();
            let others =
                others.map(|(title, one)| ((ListedKind::of_title(title), title.as_str()), one));
            for (item, definition) in tools.chain(others) {
                items
                    .entry(item)
                    .or_default()
                    .entry(&record.id)
                    .or_insert(definition);
            }
        }
        // A port's own name for a renamed tool is no further tool, unless another server has it too.
        items.retain(|(_, name), holders| {
            let mut holders = ready
                .iter()
                .filter(|record| holders.contains_key(record.id.as_str()));
            self.under_test.contains_key(*name)
                || !holders.all(|record| record.aliases.iter().any(|alias| alias == name))
        });
        let no_settings = CompareSettings::default();
        for ((about, name), definitions) in items {
            let usage = self
                .under_test
                .get(name)
                .filter(|_| about == ListedKind::Tool);
            let asked = ready.iter().filter(|record| match usage {
                Some(usage) => usage.implementations.contains(&record.id),
                None => is_whole && record.listed.is_some(),
            });
            let lists = asked.map(|record| {
                Listed::new(&record.id, definitions.get(record.id.as_str()).copied())
                    .under(record.revision)
            });
            let settings = usage.map_or(&no_settings, |usage| &usage.settings);
            match judge.compare_listed(about, name, &Vec::from_iter(lists), settings) {
                Ok(differences) => {
                    for mut difference in differences {
                        difference.revision = self.revision;
                        if !report.surface[..earlier].contains(&difference) {
                            report.surface.push(difference);
                        }
                    }
                }
                Err(cause) => accept_usage.cannot_judge(report, name, &cause),
            }
        }
        for notice in missing_descriptions(&report.surface[earlier..]) {
            if !report.notices.contains(&notice) {
                report.notices.push(notice);
            }
        }
    }
}
