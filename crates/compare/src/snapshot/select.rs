//! `exclude` and `properties`: the parts of an answer that a snapshot keeps.

use mcp_parity_model::{Gathered, Json, Location, Observation, Segment};
use serde_json_path::{JsonPath, PathElement};

const EXCLUDED: &str = "<excluded>";
const STRUCTURED: &str = "structuredContent";

pub(super) fn exclude(seen: &mut Observation, paths: &[String]) -> Result<(), String> {
    if !paths.is_empty() {
        let places = select(&seen.view(), paths)?;
        places
            .iter()
            .for_each(|place| remove_from(seen, place.segments()));
    }
    Ok(())
}

fn select(view: &Json, paths: &[String]) -> Result<Vec<Location>, String> {
    let mut places = Vec::new();
    let rounded = std::cell::LazyCell::new(|| view.to_value());
    for path in paths {
        let parsed = JsonPath::parse(path).map_err(|error| format!("`{path}`: {error}"))?;
        places.extend(parsed.query_located(&rounded).locations().map(|place| {
            let segments = place.iter().map(|element| match element {
                PathElement::Name(key) => Segment::Key((*key).to_owned()),
                PathElement::Index(index) => Segment::Index(*index),
            });
            segments.collect::<Location>()
        }));
    }
    Ok(places)
}

/// Removes a place of `$` where it really is: `$.text` and `$.json` are made from the result.
fn remove_from(seen: &mut Observation, place: &[Segment]) {
    let (first, rest) = match place {
        [Segment::Key(first), rest @ ..] => (first.as_str(), rest),
        _ => ("", place),
    };
    if let ("error", Some(error)) = (first, &mut seen.error) {
        return remove(error, rest);
    }
    if let ("requests", Some(requests)) = (first, seen.gathered.get_mut(&Gathered::Requests)) {
        return remove(requests, rest);
    }
    let Some(result) = &mut seen.result else {
        return;
    };
    if !["text", "json"].contains(&first) {
        return remove(result, place);
    }
    let mut repeated = Vec::new();
    for text in texts(result) {
        if first == "text" || rest.is_empty() {
            *text = EXCLUDED.into();
        } else if let Some(Ok(mut parsed)) = text.as_str().map(Json::parse) {
            repeated.push(parsed.clone());
            remove(&mut parsed, rest);
            *text = format!("{parsed:#}").into();
        }
    }
    // Structured content that says something else than the text is no part of `$.json`.
    if let Some(structured) = member(result, STRUCTURED).filter(|_| first == "json")
        && (repeated.is_empty() || repeated.contains(structured))
    {
        remove(structured, rest);
    }
}

fn member<'a>(value: &'a mut Json, key: &str) -> Option<&'a mut Json> {
    value.as_object_mut()?.get_mut(key)
}

fn texts(result: &mut Json) -> impl Iterator<Item = &mut Json> {
    let lists = result.as_object_mut().into_iter().flatten();
    let blocks = lists.flat_map(|(key, list)| match (key.as_str(), list) {
        ("content" | "contents", Json::Array(blocks)) => blocks.iter_mut().collect(),
        ("messages", Json::Array(all)) => all
            .iter_mut()
            .filter_map(|one| member(one, "content"))
            .collect(),
        _ => Vec::new(),
    });
    blocks.filter_map(|block| member(block, "text"))
}

/// An item is replaced, so that the others keep their positions.
fn remove(value: &mut Json, place: &[Segment]) {
    match (value, place) {
        (value, []) => *value = EXCLUDED.into(),
        (Json::Object(members), [Segment::Key(key)]) => drop(members.shift_remove(key)),
        (Json::Object(members), [Segment::Key(key), rest @ ..]) => {
            members
                .get_mut(key)
                .into_iter()
                .for_each(|member| remove(member, rest));
        }
        (Json::Array(items), [Segment::Index(index), rest @ ..]) => {
            items
                .get_mut(*index)
                .into_iter()
                .for_each(|item| remove(item, rest));
        }
        _ => {}
    }
}

/// The view with only the values that `paths` select, each in its own place.
pub(super) fn pick(view: &Json, paths: &[String]) -> Result<Json, String> {
    let mut picked = Json::Null;
    for path in paths {
        let places = select(view, std::slice::from_ref(path))?;
        if places.is_empty() {
            return Err(format!("the answer has nothing at `{path}`"));
        }
        for place in places {
            let value = view.at(&place).cloned().unwrap_or_default();
            put(&mut picked, place.segments(), value);
        }
    }
    Ok(picked)
}

fn put(into: &mut Json, place: &[Segment], value: Json) {
    match (&mut *into, place) {
        (_, []) => *into = value,
        (Json::Object(members), [Segment::Key(key), rest @ ..]) => {
            put(members.entry(key.clone()).or_default(), rest, value);
        }
        (Json::Array(items), [Segment::Index(index), rest @ ..]) => {
            items.resize(items.len().max(index + 1), EXCLUDED.into());
            put(&mut items[*index], rest, value);
        }
        (_, [first, ..]) => {
            *into = match first {
                Segment::Key(_) => Json::Object(Default::default()),
                Segment::Index(_) => Json::Array(Vec::new()),
            };
            put(into, place, value);
        }
    }
}
