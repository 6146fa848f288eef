//! What a tool probably does, from its name. This orders the search, and never decides what is safe.

use mcp_parity_model::Json;
use mcp_parity_schema::words;

const READING: &str = "get list read search find open show describe query fetch lookup view count check \
    status diff log info stat inspect browse tree convert calculate compute parse format validate";
const CREATING: &str = "create add new insert write put set make save store append register start init post record commit";
const CHANGING: &str =
    "delete remove update edit move rename replace reset clear drop close modify merge";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ToolRole {
    Reader,
    Creator,
    /// Any other tool that may change what the server keeps.
    Changer,
}

impl ToolRole {
    pub(crate) fn of<'a>(name: &str, definitions: impl Iterator<Item = &'a Json>) -> Self {
        let hints = Vec::from_iter(
            definitions.filter_map(|tool| tool.get("annotations")?.get("readOnlyHint")?.as_bool()),
        );
        let by_name = words(name).into_iter().find_map(|word| {
            let roles = [
                (READING, Self::Reader),
                (CREATING, Self::Creator),
                (CHANGING, Self::Changer),
            ];
            roles
                .into_iter()
                .find_map(|(verbs, role)| has(verbs, &word).then_some(role))
        });
        match by_name {
            _ if hints.contains(&true) && !hints.contains(&false) => Self::Reader,
            Some(Self::Reader) if hints.contains(&false) => Self::Changer,
            role => role.unwrap_or(Self::Changer),
        }
    }
}

/// The words of a tool's name that are no verbs: what it is about.
pub(crate) fn nouns(name: &str) -> Vec<String> {
    let mut all = words(name);
    all.retain(|word| {
        ![READING, CREATING, CHANGING]
            .iter()
            .any(|verbs| has(verbs, word))
    });
    all
}

/// `word` has lost any final `s`.
fn has(verbs: &str, word: &str) -> bool {
    verbs
        .split_whitespace()
        .any(|verb| verb.trim_end_matches('s') == word)
}
