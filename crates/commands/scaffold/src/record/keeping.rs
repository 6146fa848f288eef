//! What of a call is fit to be written into a file that others will read.

use mcp_parity_model::{Json, Observation};
use mcp_parity_secrets::{Secrets, TrafficSecrets};

use crate::record::steady::expectable;

/// A longer answer is not written down.
pub(crate) const MAX_ANSWER_BYTES: usize = 4096;

/// The key of `expect` that suits an answer, and all that the server answered there.
pub(crate) fn whole_answer(seen: &Observation) -> Option<(&'static str, Json)> {
    let is_tree = |json: &Json| matches!(json, Json::Object(_) | Json::Array(_));
    let json = seen.json().filter(is_tree).map(|json| ("json", json));
    json.or_else(|| Some(("text", seen.text()?.into())))
}

/// `value` with `[redacted NAME]` in place of whatever looks like a secret.
pub fn without_secrets(value: &Json) -> Json {
    let secrets = Secrets::default();
    secrets.add_environment();
    let mut redactor = TrafficSecrets::new(secrets);
    redactor.learn(value);
    redactor.redacted(value)
}

/// A key of `expect` and its value, for the part of an answer that looks neither changing nor
/// secret. None if the answer is long, or has no such part.
pub fn steady_expectation(seen: &Observation) -> Option<(&'static str, Json)> {
    let (key, answer) = whole_answer(seen)?;
    let short = (answer.to_string().len() <= MAX_ANSWER_BYTES).then_some(answer)?;
    Some((key, expectable(&without_secrets(&short))?))
}

/// What a later request may have to take from the answer, each with its path.
pub fn ids_in_answer(seen: &Observation) -> Vec<(String, String)> {
    let params = seen.params.as_ref().unwrap_or(&Json::Null);
    let ids = whole_answer(seen).map(|(key, answer)| super::steady::new_ids(key, &answer, params));
    ids.unwrap_or_default()
}
