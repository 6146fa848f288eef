//! A case as the terminal report tells of it.

use std::borrow::Cow;

use mcp_parity_model::{CaseResult, Comparison, Observation, Report, Revision};

pub(crate) struct CaseBlock<'a> {
    /// Its id, and its revision if the run had several.
    pub(crate) title: Cow<'a, str>,
    pub(crate) comparison: &'a Comparison,
    pub(crate) results: &'a [CaseResult],
}

pub(crate) fn of(report: &Report) -> Vec<CaseBlock<'_>> {
    let several = has_several_revisions(report);
    let cases = report.cases().map(|(comparison, results)| CaseBlock {
        title: titled(&comparison.case_id, comparison.revision.filter(|_| several)),
        comparison,
        results,
    });
    cases.collect()
}

pub(super) fn has_several_revisions(report: &Report) -> bool {
    let of_cases = report.comparisons.iter().map(|case| case.revision);
    let of_surface = report.surface.iter().map(|difference| difference.revision);
    let mut revisions = of_cases.chain(of_surface).flatten();
    let first = revisions.next();
    revisions.any(|other| Some(other) != first)
}

pub(super) fn titled(name: &str, revision: Option<Revision>) -> Cow<'_, str> {
    match revision {
        Some(revision) => format!("{name} ({revision})").into(),
        None => name.into(),
    }
}

pub(super) fn titles(cases: &[CaseBlock<'_>], indices: &[usize]) -> Vec<String> {
    let titles = indices.iter().map(|index| cases[*index].title.to_string());
    titles.collect()
}

impl CaseBlock<'_> {
    /// "step 2 of 3: call read_file"; nothing if the case has only one.
    pub(super) fn step_name(&self, step: Option<usize>) -> Option<String> {
        let (steps, index) = (&self.comparison.steps, step?);
        let title = &steps.get(index).filter(|_| steps.len() > 1)?.title;
        Some(format!("{} of {}: {title}", index + 1, steps.len()))
    }

    /// What an implementation did in a step. A report is still told if its spool is lost.
    pub(super) fn observation(&self, id: &str, step: Option<usize>) -> Option<Observation> {
        // The values of an unstable case go by `ID, pass N`.
        let (id, pass) = id.split_once(", pass ").unwrap_or((id, "1"));
        let result = self.results.iter().find(|of| of.implementation == id)?;
        let observations = match pass.parse::<usize>().ok()?.checked_sub(2) {
            Some(repeat) => &result.repeats.get(repeat)?.observations,
            None => &result.observations,
        };
        observations.load().ok()?.get(step?).cloned()
    }
}

/// `tools/call {"name":…}`.
pub(super) fn request(observation: &Observation) -> Option<String> {
    match (observation.method.as_str(), &observation.params) {
        ("", _) => None,
        (method, Some(params)) => Some(format!("{method} {params}")),
        (method, None) => Some(method.to_owned()),
    }
}

impl CaseBlock<'_> {
    /// What was sent to the API in a step, by the servers that sent the same.
    pub(crate) fn requests(&self, step: Option<usize>) -> Vec<(String, Vec<String>)> {
        let ids = self
            .results
            .iter()
            .map(|result| result.implementation.as_str());
        crate::requests::by_server(ids.filter_map(|id| Some((id, self.observation(id, step)?))))
    }
}
