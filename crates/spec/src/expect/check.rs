//! The checks of an `expect` block, other than that of the outcome.

use std::cell::LazyCell;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Failure, Json, Location, Observation, Outcome, Position};

use super::notifications;
use super::select::Queryable;
use super::{BinaryCheck, FileCheck, Matcher, Notification, StepOutput, Subset, brief, unchecked};
use crate::template::expression;
use crate::{Scope, Snapshot, Template};

/// What `assert` sees besides the template variables.
pub(crate) const ANSWER_NAMES: &[&str] =
    &["result", "error", "text", "json", "success", "duration"];

#[derive(Debug, Clone)]
pub(crate) enum Check {
    /// The value at a fixed place in `$`.
    At(Location, Matcher),
    /// A member of the JSON-RPC error. Like `ErrorText`, it applies only to a refusal.
    Error(&'static str, Matcher),
    ErrorText(Matcher),
    /// The size of a content block: of its text, or else of its encoded data.
    Payload(usize, Matcher),
    Binary(Box<BinaryCheck>),
    /// Every value that a JSONPath selects.
    Path(Template, Matcher),
    Subset(Box<Subset>),
    File(FileCheck),
    Assert(Arc<str>, Position),
    Notifications(Vec<Notification>),
    MaxDuration(Duration, Position),
    Snapshot(Snapshot),
    Custom(CustomCheck),
}

type CheckFn = dyn Fn(&Observation) -> Result<(), String> + Send + Sync;

#[derive(Clone)]
pub(crate) struct CustomCheck(pub(super) Arc<CheckFn>);

impl fmt::Debug for CustomCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CustomCheck").finish_non_exhaustive()
    }
}

pub(super) fn all(checks: &[Check], answer: &StepOutput<'_>, scope: &Scope) -> Vec<Failure> {
    let observation = answer.observation;
    let document = LazyCell::new(|| Queryable::of(observation));
    let at = |location: &Location, matcher: &Matcher| {
        matcher.check(&location.to_string(), document.view.at(location), scope)
    };
    let failures = checks.iter().flat_map(|check| match check {
        Check::At(location, matcher) => at(location, matcher),
        Check::Error(..) | Check::ErrorText(_) if !observation.outcome.is_refusal() => Vec::new(),
        Check::Error(key, matcher) => {
            let mut failures = at(&Location::root().key("error").key(key), matcher);
            if observation.outcome == Outcome::ToolError {
                let note = ": the answer is an `isError` result, not a JSON-RPC error";
                failures.iter_mut().for_each(|f| f.message.push_str(note));
            }
            failures
        }
        Check::ErrorText(matcher) => {
            let path = match observation.outcome {
                Outcome::RpcError => "$.error.message",
                _ => "$.text",
            };
            let text = observation.error_text().map(Json::String);
            matcher.check(path, text.as_ref(), scope)
        }
        Check::Payload(index, matcher) => at(&payload(&document.view, *index), matcher),
        Check::Binary(binary) => binary.check(&document.view, scope),
        Check::Path(path, matcher) => selected(path, matcher, &document, scope),
        Check::Subset(subset) => subset.check(&document.view, scope),
        Check::File(file) => file.check(answer, scope),
        Check::Assert(source, position) => {
            let failure = assertion(source, answer, &document.view, scope);
            Vec::from_iter(failure.map(|failure| failure.at(Some(position))))
        }
        Check::Notifications(expected) => {
            notifications::check(expected, &observation.notifications, scope)
        }
        Check::MaxDuration(limit, position) => {
            Vec::from_iter(too_slow(answer.duration, *limit).map(|f| f.at(Some(position))))
        }
        Check::Snapshot(_) => Vec::new(),
        Check::Custom(CustomCheck(check)) => {
            let message = check(observation).err();
            Vec::from_iter(message.map(|message| Failure::new("check", message)))
        }
    });
    failures.collect()
}

fn payload(view: &Json, index: usize) -> Location {
    let block = Location::root().key("content").index(index);
    let resource = block.key("resource");
    let others = [
        block.key("data"),
        resource.key("text"),
        resource.key("blob"),
    ];
    let mut places = [block.key("text")].into_iter().chain(others);
    let found = places.find(|place| view.at(place).is_some());
    found.unwrap_or_else(|| block.key("text"))
}

/// Of many values that fail, only the first is told.
fn selected(path: &Template, matcher: &Matcher, from: &Queryable, scope: &Scope) -> Vec<Failure> {
    let path = path.render(scope).map_err(|error| error.to_string());
    match path.and_then(|path| Ok((from.select(&path)?, path))) {
        Err(cause) => vec![unchecked("paths", cause).at(matcher.position())],
        Ok((found, path)) if found.is_empty() => matcher.check(&path, None, scope),
        Ok((found, _)) => found
            .into_iter()
            .map(|(location, value)| matcher.check(&location.to_string(), Some(value), scope))
            .find(|failures| !failures.is_empty())
            .unwrap_or_default(),
    }
}

fn assertion(source: &str, answer: &StepOutput<'_>, view: &Json, scope: &Scope) -> Option<Failure> {
    let observation = answer.observation;
    let mut scope = scope.clone();
    let names = expression::names(source).unwrap_or_default();
    for name in &names {
        let value = match name.as_str() {
            "result" => observation.result.clone(),
            "error" => observation.error.clone(),
            "text" | "json" => view.get(name).cloned(),
            "success" => Some(Json::Bool(observation.outcome == Outcome::Success)),
            "duration" => Some(answer.duration.as_millis().into()),
            _ => continue,
        };
        scope.set(name, value.unwrap_or_default());
    }
    let verdict = match expression::holds(source, &scope) {
        Ok(true) => return None,
        Ok(false) => format!("`{source}` is false"),
        Err(error) => error.to_string(),
    };
    let shown = names.iter().filter(|name| *name != "env");
    let values =
        shown.filter_map(|name| Some(format!("; {name} is {}", brief(&*scope.get(name)?))));
    Some(Failure::new(
        "assert",
        verdict + &values.collect::<String>(),
    ))
}

fn too_slow(took: Duration, limit: Duration) -> Option<Failure> {
    (took > limit).then(|| {
        let message = format!("expected an answer within {limit:?}, but it took {took:.1?}");
        let mut failure = Failure::new("maxDuration", message);
        failure.expected = Some(limit.as_millis().into());
        failure.actual = Some(took.as_millis().into());
        failure
    })
}
