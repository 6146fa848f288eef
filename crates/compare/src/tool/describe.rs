//! Tells a difference between tool definitions in a user's words.

use mcp_parity_model::{Difference, Json};
use mcp_parity_schema::{self as schema, Holds};

use super::Listed;
use super::view::default_of;
use crate::path::Path;
use crate::phrase::{by_group, quote};

pub(crate) fn describe(path: &Path, difference: &Difference) -> String {
    let keys = path.keys();
    match keys.strip_prefix(&["tools"]).unwrap_or(&keys) {
        [] => format!("the tool is {}", by_group(difference, plain)),
        ["inputSchema", inside @ ..] => in_schema("input", inside, difference),
        ["outputSchema", inside @ ..] => in_schema("output", inside, difference),
        [part, key] if default_of(part, key).is_some() => {
            let default = shown(default_of(part, key).as_ref());
            let phrase = |value: Option<&Json>| match value {
                Some(_) => shown(value),
                None => format!("not set, so {default}"),
            };
            format!("`{key}` is {}", by_group(difference, phrase))
        }
        [.., last] => format!("`{last}` is {}", by_group(difference, shown)),
    }
}

/// Takes out the values that are only the protocol's default, which no server sent.
pub(crate) fn drop_defaults(path: &Path, difference: &mut Difference, lists: &[Listed]) {
    let [part, key] = path.keys()[..] else {
        return;
    };
    for listed in lists.iter().filter(|_| default_of(part, key).is_some()) {
        let sent = listed.definition.and_then(|tool| tool.get(part)?.get(key));
        if sent.is_none() {
            difference.values.remove(listed.id);
        }
    }
}

fn in_schema(side: &str, mut keys: &[&str], difference: &Difference) -> String {
    let mut field = String::new();
    let mut is_property = false;
    let keyword = loop {
        match keys {
            [list @ ("properties" | "required"), name, rest @ ..] => {
                field = [field.as_str(), name].join(if field.is_empty() { "" } else { "." });
                if *list == "required" {
                    break Some(*list);
                }
                (keys, is_property) = (rest, true);
            }
            [keyword, rest @ ..] if !rest.is_empty() => {
                field.push_str(match *keyword {
                    "items" | "prefixItems" => "[]",
                    "additionalProperties" => ".*",
                    _ => "",
                });
                let named = schema::holds(keyword) == Some(Holds::ByName);
                (keys, is_property) = (&rest[usize::from(named)..], false);
            }
            _ => break keys.first().copied(),
        }
    };
    let subject = match (field.as_str(), side) {
        ("", _) => format!("the {side} schema"),
        (field, "input") => format!("`{field}`"),
        (field, _) => format!("the output's `{field}`"),
    };
    let told = |phrase: fn(Option<&Json>) -> String| by_group(difference, phrase);
    match keyword {
        Some("required") => format!("{subject} is {}", told(requirement)),
        Some("type") => format!("{subject} is {}", told(type_names)),
        Some("enum") => format!("{subject} takes {}", told(choices)),
        Some(keyword) => format!("the `{keyword}` of {subject} is {}", told(shown)),
        None if is_property && lacks_somewhere(difference) => {
            format!("{subject} is {}", told(declaration))
        }
        None => format!("{subject} is {}", told(shown)),
    }
}

fn lacks_somewhere(difference: &Difference) -> bool {
    difference.groups.iter().flatten().count() > difference.values.len()
}

fn shown(value: Option<&Json>) -> String {
    value.map_or("not set".to_owned(), |value| quote(&value.to_string()))
}

fn plain(value: Option<&Json>) -> String {
    value
        .and_then(Json::as_str)
        .map_or_else(|| shown(value), quote)
}

fn requirement(flag: Option<&Json>) -> String {
    match flag.and_then(Json::as_bool) {
        Some(true) => "required".to_owned(),
        Some(false) => "optional".to_owned(),
        None => shown(flag),
    }
}

fn declaration(property: Option<&Json>) -> String {
    property.map_or("unknown", |_| "declared").to_owned()
}

fn type_names(types: Option<&Json>) -> String {
    match types {
        None => "of any type".to_owned(),
        Some(Json::Array(names)) => {
            let mut names: Vec<_> = names.iter().map(|name| plain(Some(name))).collect();
            names.sort_by_key(|name| name == "null");
            quote(&names.join(" or "))
        }
        name => plain(name),
    }
}

fn choices(values: Option<&Json>) -> String {
    values.map_or("any value".to_owned(), |_| shown(values))
}
