//! What each server sent to its API in one step.

use mcp_parity_model::{Observation, excerpt};

use crate::alike::group_by;

const MAX_CHARS: usize = 2000;

/// One line for each request.
pub(crate) fn lines(observation: &Observation) -> Vec<String> {
    observation
        .requests()
        .map(|request| request.to_string())
        .collect()
}

/// The lines, under the servers that share them. Empty if none sent anything.
pub(crate) fn by_server<'a>(
    seen: impl Iterator<Item = (&'a str, Observation)>,
) -> Vec<(String, Vec<String>)> {
    let all = Vec::from_iter(seen.map(|(id, observation)| (id, lines(&observation))));
    if all.iter().all(|(_, lines)| lines.is_empty()) {
        return Vec::new();
    }
    let groups = group_by(&all, |(_, lines)| lines).into_iter();
    let told = |lines: &[String]| {
        if lines.is_empty() {
            vec!["no request".to_owned()]
        } else {
            lines.iter().map(|line| excerpt(line, MAX_CHARS)).collect()
        }
    };
    groups
        .map(|alike| {
            (
                Vec::from_iter(alike.iter().map(|(id, _)| *id)).join(", "),
                told(&alike[0].1),
            )
        })
        .collect()
}
