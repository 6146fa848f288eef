//! Gives a difference between an old and a new version its direction, and tells additions.

use mcp_parity_model::{
    Addition, ChangeKind, Difference, DifferenceKind, Json, ListedKind, Observation,
};
use mcp_parity_schema::{example_arguments, weight};

use crate::ledger::Compared;
use crate::partition::SideValue;
use crate::path::Path;
use crate::tool::{Listed, tool_view};

const MAX_EXAMPLE_BYTES: usize = 2000;

pub(crate) fn kind_of(
    subject: Compared,
    kind: DifferenceKind,
    path: &Path,
    old: SideValue,
    new: SideValue,
) -> ChangeKind {
    let keys = path.keys();
    let is_added = match subject {
        // A further file or request parameter changes what a call does.
        Compared::Step { .. } => kind == DifferenceKind::Missing && old.is_absent(),
        Compared::Tool(_, lists) => {
            match (lists[old.side].definition, lists[new.side].definition) {
                (Some(before), Some(after)) => widens(&keys, before, after, old, new),
                (_, None) => return ChangeKind::Removed,
                (None, _) => true,
            }
        }
    };
    match () {
        () if is_added => ChangeKind::Added,
        () if new.is_absent() => ChangeKind::Removed,
        () => ChangeKind::Changed,
    }
}

/// Whether a tool's new definition only offers more at this place.
fn widens(keys: &[&str], before: &Json, after: &Json, old: SideValue, new: SideValue) -> bool {
    match keys {
        [around @ .., "properties", name] if keys[0] == "inputSchema" && old.is_absent() => {
            let view = tool_view(after);
            let parent = around.iter().try_fold(&view, |schema, key| schema.get(key));
            parent.and_then(|schema| schema.get("required")?.get(name)) == Some(&Json::Bool(false))
        }
        ["outputSchema", .., "properties", _] if old.is_absent() => true,
        [part @ ("inputSchema" | "outputSchema"), .., "required", _] => {
            new.raw.as_bool() == Some(*part == "outputSchema")
        }
        ["inputSchema", .., "enum"] => old
            .raw
            .as_array()
            .zip(new.raw.as_array())
            .is_some_and(|(old, new)| old.iter().all(|one| new.contains(one))),
        ["inputSchema" | "outputSchema", ..] => false,
        ["annotations", hint] => before
            .get("annotations")
            .and_then(|hints| hints.get(hint))
            .is_none(),
        // Hosts that read only the first page would lose the rest.
        [capability] if capability.ends_with(" page size") => false,
        _ => old.is_absent(),
    }
}

fn last_key(difference: &Difference) -> &str {
    let key = difference
        .path
        .rsplit_once("['")
        .filter(|(_, rest)| rest.ends_with("']"))
        .map(|(_, rest)| rest.trim_end_matches("']"));
    key.unwrap_or_else(|| difference.path.rsplit('.').next().unwrap_or_default())
}

fn short(value: Option<&Json>) -> Option<&Json> {
    value.filter(|value| weight(value) <= MAX_EXAMPLE_BYTES)
}

/// A member that `tool` now has in its answer to this `call`.
pub fn added_member(difference: &Difference, tool: &str, call: Option<&Observation>) -> Addition {
    let (key, arguments) = (
        last_key(difference),
        call.and_then(|call| call.params.as_ref()?.get("arguments")),
    );
    let example = short(arguments).zip(short(difference.values.values().next()));
    Addition {
        title: format!("`{key}` in the answer"),
        tools: vec![tool.to_owned()],
        example: example
            .map(|(arguments, value)| format!("{tool} {arguments} → {}: {value}", Json::from(key))),
    }
}

/// What the definition of `name` has gained.
pub fn added_to_list(
    difference: &Difference,
    about: ListedKind,
    name: &str,
    lists: &[Listed<'_>],
) -> Addition {
    let (key, path) = (last_key(difference), difference.path.as_str());
    let value = short(difference.values.values().next())
        .filter(|_| difference.values.len() == 1)
        .map(Json::to_string);
    let (title, example) = if path == "$" {
        let schema = lists
            .iter()
            .find_map(|one| one.definition?.get("inputSchema"));
        let title = if about == ListedKind::Tool {
            format!("The tool `{name}`")
        } else {
            format!("The {name}")
        };
        (
            title,
            schema.map(|schema| format!("{name} {}", example_arguments(schema))),
        )
    } else if about == ListedKind::Capabilities {
        (format!("The capability `{key}`"), None)
    } else if path.starts_with("$.outputSchema") {
        (format!("`{key}` in the answer"), None)
    } else if path.starts_with("$.inputSchema") && difference.values.len() == 1 {
        (format!("The optional argument `{key}`"), value)
    } else if path.starts_with("$.inputSchema") {
        ("More valid inputs".to_owned(), difference.message.clone())
    } else {
        (format!("`{key}` in the definition"), value)
    };
    let is_part = path != "$" && about != ListedKind::Capabilities;
    Addition {
        title,
        tools: Vec::from_iter(is_part.then(|| name.to_owned())),
        example,
    }
}
