//! What the page shows when a case is opened. What several servers share is told once.

use std::sync::Arc;
use std::{io, ptr};

use mcp_parity_model::{
    CaseResult, CompareSettings, Comparison, Failure, FileState, Gathered, Json, Observation,
    Outcome, Position, Status, WireMessage, excerpt,
};
use serde::Serialize;

use super::difference::{Contrast, contrasts};
use super::value::ValueView;
use crate::accept::compare_lines;
use crate::matcher::partial_matcher;

/// Of a longer list of differences, files or wire messages, the page shows this many and a count.
const MAX_ITEMS: usize = 100;
const MAX_LINE_CHARS: usize = 300;

#[derive(Serialize)]
pub(super) struct CaseView<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<&'a Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    /// The settings that would spare the case its further passes, as YAML.
    #[serde(skip_serializing_if = "Option::is_none")]
    volatile: Option<String>,
    steps: Vec<StepView<'a>>,
    #[serde(skip_serializing_if = "Capped::is_empty")]
    differences: Capped<Contrast<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<SharedViews<'a, Unmet<'a>>>,
    /// Why a case was skipped, or an error that no failure tells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reasons: Vec<SharedViews<'a, ReasonView<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    logs: Vec<WireView<'a>>,
}

#[derive(Serialize)]
struct Capped<T> {
    items: Vec<T>,
    total: usize,
}

#[derive(Serialize)]
struct SharedViews<'a, T> {
    servers: Vec<&'a str>,
    #[serde(flatten)]
    item: T,
}

#[derive(Serialize)]
struct StepView<'a> {
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    compare: Option<&'a CompareSettings>,
    /// Several only where a capture or a template differs between servers.
    inputs: Vec<SharedViews<'a, ValueView>>,
    answers: Vec<SharedViews<'a, AnswerView>>,
}

#[derive(Serialize)]
struct AnswerView {
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<ValueView>,
    /// The result or the error, unless it holds nothing but `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<ValueView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Capped::is_empty")]
    files: Capped<FileView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notifications: Option<ValueView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gathered: Option<ValueView>,
    #[serde(skip_serializing_if = "Capped::is_empty")]
    requests: Capped<RequestView>,
}

#[derive(Serialize)]
struct RequestView {
    line: String,
    whole: ValueView,
}

#[derive(Serialize)]
struct FileView {
    path: String,
    /// Without its text, which is `contents`.
    state: FileState,
    #[serde(skip_serializing_if = "Option::is_none")]
    contents: Option<ValueView>,
}

#[derive(Serialize)]
struct Unmet<'a> {
    check: &'a str,
    message: &'a str,
    step: Option<usize>,
    path: Option<&'a str>,
    position: Option<&'a Position>,
    expected: Option<ValueView>,
    actual: Option<ValueView>,
}

#[derive(PartialEq, Serialize)]
struct ReasonView<'a> {
    status: Status,
    message: &'a str,
}

#[derive(Serialize)]
struct WireView<'a> {
    server: &'a str,
    wire: Capped<&'a WireMessage>,
    stderr: Option<&'a str>,
}

impl<'a> CaseView<'a> {
    pub(super) fn new(case: &'a Comparison, results: &'a [CaseResult]) -> io::Result<Self> {
        let failures = results.iter().flat_map(|result| {
            let failures = result.failures.iter();
            failures.map(|failure| (result.implementation.as_str(), failure))
        });
        let unexplained = results.iter().filter(|result| result.failures.is_empty());
        let reasons = unexplained.filter_map(|result| {
            let (status, message) = (result.status, result.error.as_deref()?);
            Some((
                result.implementation.as_str(),
                ReasonView { status, message },
            ))
        });
        Ok(Self {
            position: case.position.as_ref(),
            rerun: case.rerun.as_deref(),
            note: case.note.as_deref(),
            volatile: (!case.suggested_compare.is_empty())
                .then(|| compare_lines(&case.suggested_compare).join("\n")),
            steps: steps(case, results)?,
            differences: Capped::new(contrasts(&case.differences), case.differences.len()),
            failures: share(failures, PartialEq::eq, Unmet::new),
            reasons: share(reasons, PartialEq::eq, |reason| reason),
            logs: results.iter().filter_map(WireView::new).collect(),
        })
    }
}

fn steps<'a>(case: &'a Comparison, results: &'a [CaseResult]) -> io::Result<Vec<StepView<'a>>> {
    let mut loaded = observations(results)?;
    // The columns of the answers then stand under those of the differences.
    loaded.sort_by_key(|(id, _)| {
        let mut grouped = case.groups.iter().flatten();
        grouped
            .position(|member| member == id)
            .unwrap_or(usize::MAX)
    });
    let counts = loaded.iter().map(|(_, observations)| observations.len());
    let steps = (0..counts.fold(case.steps.len(), usize::max)).map(|index| {
        let summary = case.steps.get(index);
        let seen = loaded
            .iter()
            .filter_map(|(id, observations)| Some((*id, observations.get(index)?)));
        let inputs = seen
            .clone()
            .filter_map(|(id, observation)| Some((id, input(observation)?)));
        StepView {
            title: summary.map_or("", |step| &step.title),
            compare: summary
                .map(|step| &step.compare)
                .filter(|compare| !compare.is_empty()),
            inputs: share(
                inputs,
                |a, b| ptr::eq(*a, *b) || a.is_identical(b),
                ValueView::brief,
            ),
            answers: share(seen, |a, b| look_alike(a, b), AnswerView::new),
        }
    });
    Ok(steps.collect())
}

type Loaded<'a> = (&'a str, Arc<[Observation]>);

/// Those of each implementation. What several share is read once.
fn observations(results: &[CaseResult]) -> io::Result<Vec<Loaded<'_>>> {
    let mut loaded: Vec<Loaded<'_>> = Vec::with_capacity(results.len());
    for (index, result) in results.iter().enumerate() {
        let own = &result.observations;
        let mut earlier = results[..index].iter();
        let observations = match earlier.position(|other| other.observations.is_shared_with(own)) {
            Some(twin) => Arc::clone(&loaded[twin].1),
            None => own.load()?,
        };
        loaded.push((&result.implementation, observations));
    }
    Ok(loaded)
}

fn input(observation: &Observation) -> Option<&Json> {
    let params = observation.params.as_ref()?;
    let arguments = observation.tool().and(params.get("arguments"));
    Some(arguments.unwrap_or(params))
}

/// Gathers the servers that have the same item, in order of first appearance.
fn share<'a, T, Shown>(
    items: impl Iterator<Item = (&'a str, T)>,
    same: impl Fn(&T, &T) -> bool,
    show: impl Fn(T) -> Shown,
) -> Vec<SharedViews<'a, Shown>> {
    let mut groups: Vec<(Vec<&str>, T)> = Vec::new();
    for (server, item) in items {
        match groups.iter_mut().find(|(_, known)| same(known, &item)) {
            Some((servers, _)) => servers.push(server),
            None => groups.push((vec![server], item)),
        }
    }
    let shared = groups.into_iter().map(|(servers, item)| SharedViews {
        servers,
        item: show(item),
    });
    shared.collect()
}

impl<T> Capped<T> {
    fn new(items: impl Iterator<Item = T>, total: usize) -> Self {
        let items = items.take(MAX_ITEMS).collect();
        Self { items, total }
    }

    fn is_empty(&self) -> bool {
        self.total == 0
    }
}

impl AnswerView {
    fn new(observation: &Observation) -> Self {
        let text = observation.text().or_else(|| observation.error_text());
        let reply = match (&observation.result, &observation.error) {
            (Some(result), Some(error)) => Some(ValueView::new(&Json::object([
                ("result", result.clone()),
                ("error", error.clone()),
            ]))),
            (Some(result), None) if text.is_some() && is_one_plain_block(result) => None,
            (result, error) => result.as_ref().or(error.as_ref()).map(ValueView::new),
        };
        let files = observation.files.iter().map(|(path, state)| {
            let mut state = state.clone();
            state.image = None;
            FileView {
                path: path.clone(),
                contents: state.text.take().as_deref().map(ValueView::text),
                state,
            }
        });
        let notifications = &observation.notifications;
        let gathered = observation
            .gathered
            .iter()
            .filter(|(part, _)| **part != Gathered::Requests);
        let gathered = Vec::from_iter(gathered.map(|(part, value)| (part.key(), value.clone())));
        let requests = observation.requests().map(|request| RequestView {
            line: excerpt(&request.to_string(), MAX_LINE_CHARS),
            whole: ValueView::new(request.0),
        });
        Self {
            outcome: observation.outcome,
            text: text.as_deref().map(ValueView::text),
            reply,
            detail: observation.detail.clone(),
            files: Capped::new(files, observation.files.len()),
            notifications: (!notifications.is_empty())
                .then(|| ValueView::new(&Json::Array(notifications.clone()))),
            requests: Capped::new(requests, observation.requests().count()),
            gathered: (!gathered.is_empty()).then(|| ValueView::new(&Json::object(gathered))),
        }
    }
}

/// Of a plain block only the text is shown, so the order of its keys does not count.
fn look_alike(a: &Observation, b: &Observation) -> bool {
    ptr::eq(a, b)
        || a.is_identical(b)
        || (a == b && a.result.as_ref().is_some_and(is_one_plain_block))
}

fn is_one_plain_block(result: &Json) -> bool {
    let keys = |json: &Json| json.as_object().map_or(0, |members| members.len());
    matches!(
        result.items_at("content"),
        [block] if keys(result) == 1 && keys(block) == 2 && block.str_at("type") == Some("text")
    )
}

impl<'a> Unmet<'a> {
    fn new(failure: &'a Failure) -> Self {
        let values = [failure.expected.as_ref(), failure.actual.as_ref()];
        let mut shown = if partial_matcher(failure).is_none() {
            ValueView::contrasted(&values)
        } else {
            values.map(|value| value.map(ValueView::new)).into()
        };
        Self {
            check: &failure.check,
            message: &failure.message,
            step: failure.step,
            path: failure.path.as_deref(),
            position: failure.position.as_ref(),
            actual: shown.pop().flatten(),
            expected: shown.pop().flatten(),
        }
    }
}

impl<'a> WireView<'a> {
    fn new(result: &'a CaseResult) -> Option<Self> {
        let stderr = result.stderr.as_deref().filter(|text| !text.is_empty());
        // What went wrong is most often at the end.
        let last = &result.wire[result.wire.len().saturating_sub(MAX_ITEMS)..];
        (!last.is_empty() || stderr.is_some()).then(|| Self {
            server: &result.implementation,
            wire: Capped::new(last.iter(), result.wire.len()),
            stderr,
        })
    }
}
