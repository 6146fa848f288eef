//! What is peculiar about an input. Two that differ for the same reason share it.

use std::collections::BTreeSet;

use mcp_parity_model::Json;

use crate::generate::confine::WORKSPACE;

/// Each peculiarity, with the keys that lead to it. A plain input has none.
pub fn traits(input: &Json) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    collect(input, "", &mut found);
    found
}

fn collect(value: &Json, place: &str, found: &mut BTreeSet<String>) {
    let mut note = |applies: bool, name: &str| {
        if applies {
            found.insert(format!("{place} {name}"));
        }
    };
    match value {
        Json::Null | Json::Bool(_) => note(true, &value.to_string()),
        Json::Number(number) => {
            note(number.as_f64() < 0.0, "negative");
            note(number.as_f64().abs() >= 2e9, "huge");
            note(number.literal().contains('.'), "fraction");
        }
        Json::String(text) => {
            let text = text.replace(WORKSPACE, "");
            note(text.contains(char::is_whitespace), "blank");
            note(text.contains(char::is_control), "control");
            note(!text.is_ascii(), "beyond ASCII");
        }
        Json::Array(items) => items.iter().for_each(|item| collect(item, place, found)),
        Json::Object(members) => {
            for (key, member) in members {
                let place = format!("{place}.{key}");
                found.insert(place.clone());
                collect(member, &place, found);
            }
        }
    }
}
