//! Flattens `anyOf`, `oneOf` and `allOf` where a plainer schema means the same.

use mcp_parity_model::{Json, Object};

use super::keywords::{says_nothing, tidy, type_keyword};
use super::{constrained_types, types};
use crate::walk::{Holds, holds};

/// `oneOf` is checked pair by pair, so a longer one stays as it is.
const MAX_BRANCHES: usize = 256;

/// Keywords whose meaning depends on which of the others stand beside them.
const GROUPS: [&[&str]; 4] = [
    &["properties", "patternProperties", "additionalProperties"],
    &["prefixItems", "items"],
    &["if", "then", "else"],
    &["contains", "minContains", "maxContains"],
];

fn is_annotation(keyword: &str) -> bool {
    matches!(keyword, "description" | "title" | "default" | "examples")
}

/// How many branches each kind of union has.
pub(super) fn sizes(keywords: &Object) -> [usize; 3] {
    let branches = |union| keywords.get(union).and_then(Json::as_array);
    ["anyOf", "oneOf", "allOf"].map(|union| branches(union).map_or(0, <[Json]>::len))
}

/// Whether the keyword's one real branch will take the place of the schema that holds it.
pub(super) fn dissolves(keyword: &str, value: &Json) -> bool {
    let branches = value.as_array().unwrap_or_default().iter();
    holds(keyword) == Some(Holds::Set)
        && branches.filter(|branch| types(branch) != ["null"]).count() == 1
}

/// Makes `keywords` also demand what `other` does. Its own annotations win.
pub(super) fn absorb(keywords: &mut Object, other: Json) {
    let clashes = |(keyword, value): (&String, &Json)| {
        !is_annotation(keyword) && keywords.get(keyword).is_some_and(|own| own != value)
    };
    match other {
        Json::Object(other) if !other.iter().any(clashes) && !mixes_a_group(keywords, &other) => {
            for (keyword, value) in other {
                keywords.entry(keyword).or_insert(value);
            }
        }
        other => {
            let mut all = take_branches(keywords, "allOf").unwrap_or_default();
            all.push(other);
            keywords.insert("allOf".to_owned(), Json::Array(all));
        }
    }
}

fn mixes_a_group(a: &Object, b: &Object) -> bool {
    fn part<'a>(keywords: &'a Object, group: &[&str]) -> Vec<Option<&'a Json>> {
        let said = |key: &&str| keywords.get(*key).filter(|value| !says_nothing(key, value));
        group.iter().map(said).collect()
    }
    GROUPS.iter().any(|group| {
        let parts = [part(a, group), part(b, group)];
        parts[0] != parts[1] && parts.iter().all(|part| part.iter().any(Option::is_some))
    })
}

/// The branches are already normal.
pub(super) fn flatten(keywords: &mut Object) {
    let one_of = keywords.get("oneOf").and_then(Json::as_array);
    if one_of.is_some_and(exclude_each_other)
        && !keywords.contains_key("anyOf")
        && let Some(branches) = keywords.shift_remove("oneOf")
    {
        keywords.insert("anyOf".to_owned(), branches);
    }
    if let Some(branches) = take_branches(keywords, "anyOf") {
        match <[Json; 1]>::try_from(fewest(branches)) {
            Ok([only]) => absorb(keywords, only),
            Err(branches) => drop(keywords.insert("anyOf".to_owned(), Json::Array(branches))),
        }
    }
    let all_of = keywords.get("allOf").and_then(Json::as_array);
    if all_of.is_some_and(|branches| branches.len() == 1) {
        let only = take_branches(keywords, "allOf").into_iter().flatten();
        only.for_each(|only| absorb(keywords, only));
    }
}

fn take_branches(keywords: &mut Object, keyword: &str) -> Option<Vec<Json>> {
    keywords.get(keyword)?.as_array()?;
    match keywords.shift_remove(keyword)? {
        Json::Array(branches) => Some(branches),
        _ => None,
    }
}

fn has_only(branch: &Json, wanted: &[&str]) -> bool {
    let is_wanted = |keyword: &String| wanted.contains(&keyword.as_str());
    branch.as_object().is_some_and(|keywords| {
        let is_prose = |keyword: &String| keyword == "description";
        keywords.keys().filter(|k| is_wanted(k)).count() == wanted.len()
            && keywords.keys().all(|k| is_wanted(k) || is_prose(k))
    })
}

/// The same choice in as few branches as will hold it.
fn fewest(branches: Vec<Json>) -> Vec<Json> {
    if branches.len() == 1 {
        return branches;
    }
    let nested = |branch: Json| match has_only(&branch, &["anyOf"]) {
        true if !branch.items_at("anyOf").is_empty() => branch.items_at("anyOf").to_vec(),
        _ => vec![branch],
    };
    let branches = branches.into_iter().flat_map(nested);
    let (plain, rest): (Vec<_>, Vec<_>) = branches.partition(|b| has_only(b, &["type"]));
    let (enums, mut rest): (Vec<_>, Vec<_>) = rest
        .into_iter()
        .partition(|branch| has_only(branch, &["type", "enum"]));
    if !enums.is_empty() {
        let values = enums.iter().flat_map(|branch| branch.items_at("enum"));
        let values = Json::Array(values.cloned().collect());
        let mut merged = Object::from([("enum".to_owned(), values)]);
        tidy(&mut merged);
        rest.push(Json::Object(merged));
    }
    let plain_types: Vec<_> = plain.iter().flat_map(types).collect();
    if let [only] = rest.as_slice()
        && let Some(widened) = widened(only, &plain_types)
    {
        return vec![widened];
    }
    rest.extend(type_keyword(plain_types).map(|names| Json::object([("type", names)])));
    rest
}

/// `schema`, also taking every value of the `added` types, if one schema can say that.
fn widened(schema: &Json, added: &[&str]) -> Option<Json> {
    let own = types(schema);
    let mut keywords = schema.as_object().filter(|_| !own.is_empty())?.clone();
    for (keyword, value) in &mut keywords {
        match (keyword.as_str(), value) {
            ("enum", Json::Array(values)) if added == ["null"] => values.push(Json::Null),
            (keyword, _) if keyword == "type" || is_annotation(keyword) => {}
            (keyword, _) => {
                let constrained = constrained_types(keyword);
                if constrained.is_empty() || added.iter().any(|t| constrained.contains(t)) {
                    return None;
                }
            }
        }
    }
    keywords.insert("type".to_owned(), type_keyword([&own, added].concat())?);
    Some(Json::Object(keywords))
}

/// Whether no value can match two of them, in which case `oneOf` is `anyOf`.
fn exclude_each_other(branches: &[Json]) -> bool {
    let excludes_later = |(index, a)| branches[index + 1..].iter().all(|b| are_disjoint(a, b));
    branches.len() <= MAX_BRANCHES && branches.iter().enumerate().all(excludes_later)
}

fn are_disjoint(a: &Json, b: &Json) -> bool {
    let kinds = |schema| -> Vec<&str> {
        let kind = |name| if name == "integer" { "number" } else { name };
        types(schema).into_iter().map(kind).collect()
    };
    let (a_kinds, b_kinds) = (kinds(a), kinds(b));
    let by_type = !a_kinds.is_empty()
        && !b_kinds.is_empty()
        && a_kinds.iter().all(|kind| !b_kinds.contains(kind));
    let by_tag = || {
        let tags = a.items_at("required").iter().filter_map(Json::as_str);
        let mut tags = tags.filter_map(|tag| {
            Some((
                a.get("properties")?.get(tag)?,
                b.get("properties")?.get(tag)?,
            ))
        });
        a_kinds == ["object"] && tags.any(|(a, b)| have_other_values(a, b))
    };
    by_type || have_other_values(a, b) || by_tag()
}

fn have_other_values(a: &Json, b: &Json) -> bool {
    let (a, b) = (a.items_at("enum"), b.items_at("enum"));
    (1..=MAX_BRANCHES).contains(&a.len())
        && (1..=MAX_BRANCHES).contains(&b.len())
        && a.iter().all(|value| !b.contains(value))
}
