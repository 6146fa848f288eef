//! An answer as a snapshot keeps it: less what is excluded, and with names for what is volatile.

use chrono::{DateTime, Utc};
use mcp_parity_model::{CompareSettings, Json, Location, Observation, Outcome, Segment};
use regex::Regex;
use serde_json_path::{JsonPath, PathElement};

use crate::volatile::Window;

const EXCLUDED: &str = "<excluded>";
const VOLATILE: &str = "<volatile>";
const NOW: &str = "<now>";
const EPOCH: &str = "<now, as a number>";
const STRUCTURED: &str = "structuredContent";
const OUTCOMES: [Outcome; 6] = [
    Outcome::Success,
    Outcome::ToolError,
    Outcome::RpcError,
    Outcome::NoReply,
    Outcome::Crash,
    Outcome::Malformed,
];

/// What to keep of an answer.
#[derive(Debug, Clone, Copy)]
pub struct SnapshotFilter<'a> {
    pub exclude: &'a [String],
    /// If any, nothing else is kept.
    pub properties: &'a [String],
    /// The settings of a [`Variation`](crate::Variation).
    pub volatile: &'a CompareSettings,
}

impl SnapshotFilter<'_> {
    /// An object with `outcome`, and with `result`, `error` or `properties`. Times between
    /// `started` and `ended` count as "now".
    pub fn to_snapshot(
        &self,
        observation: &Observation,
        started: DateTime<Utc>,
        ended: DateTime<Utc>,
    ) -> Result<Json, String> {
        let masks = self.volatile.mask.iter().map(|mask| Regex::new(mask));
        let masks = masks.collect::<Result<Vec<_>, _>>();
        let masks = masks.map_err(|error| error.to_string())?;
        let mut seen = observation.clone();
        for place in select(&seen.view(), &self.volatile.ignore)? {
            change(&mut seen, place.segments(), &|old| {
                Some(format!("<volatile {}>", old.type_name()).into())
            });
        }
        for place in select(&seen.view(), self.exclude)? {
            change(&mut seen, place.segments(), &|_| None);
        }
        for part in [&mut seen.result, &mut seen.error].into_iter().flatten() {
            mask_volatile(part, Window::new(started, ended), &masks, true);
        }
        let kept = match self.properties {
            [] => vec![("result", seen.result), ("error", seen.error)],
            paths => vec![("properties", Some(pick(&seen.view(), paths)?))],
        };
        let kept = kept.into_iter();
        let kept = kept.filter_map(|(key, value)| Some((key, value?)));
        let outcome = ("outcome", seen.outcome.to_string().into());
        Ok(Json::object([outcome].into_iter().chain(kept)))
    }
}

/// A picture as an answer to `method`, so that it can be compared. None if it is no picture.
pub fn from_snapshot(picture: &Json, method: &str) -> Option<Observation> {
    let name = picture.str_at("outcome")?;
    let outcome = OUTCOMES.into_iter().find(|one| one.to_string() == name)?;
    let mut observation = Observation::new(method, outcome);
    observation.result = picture.get("result").cloned();
    observation.error = picture.get("error").cloned();
    if let Some(properties) = picture.get("properties") {
        // What is asked for by name counts, even the wording of an error.
        let mut members = properties.as_object()?.clone();
        members.insert("outcome".to_owned(), name.into());
        (observation.outcome, observation.result) = (Outcome::Success, Some(Json::Object(members)));
    }
    Some(observation)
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

/// What takes a value's place; none removes it.
type Replacement<'a> = &'a dyn Fn(&Json) -> Option<Json>;

/// Changes a place of `$` where it really is: `$.text` and `$.json` are made from the result.
fn change(seen: &mut Observation, place: &[Segment], with: Replacement<'_>) {
    let (first, rest) = match place {
        [Segment::Key(first), rest @ ..] => (first.as_str(), rest),
        _ => ("", place),
    };
    if let ("error", Some(error)) = (first, &mut seen.error) {
        return edit(error, rest, with);
    }
    let Some(result) = &mut seen.result else {
        return;
    };
    if !["text", "json"].contains(&first) {
        return edit(result, place, with);
    }
    let mut repeated = Vec::new();
    for at in text_places(result) {
        let text = result.at(&at).and_then(Json::as_str).unwrap_or_default();
        if first == "text" || rest.is_empty() {
            edit(result, at.segments(), &|old| {
                with(old).or(Some(EXCLUDED.into()))
            });
        } else if let Ok(mut parsed) = Json::parse(text) {
            repeated.push(parsed.clone());
            edit(&mut parsed, rest, with);
            edit(result, at.segments(), &|_| {
                Some(format!("{parsed:#}").into())
            });
        }
    }
    // Structured content that says something else than the text is no part of `$.json`.
    let structured = result
        .as_object_mut()
        .and_then(|all| all.get_mut(STRUCTURED));
    if let Some(structured) = structured.filter(|_| first == "json")
        && (repeated.is_empty() || repeated.contains(structured))
    {
        edit(structured, rest, with);
    }
}

fn text_places(result: &Json) -> Vec<Location> {
    let items = |key: &'static str| {
        (0..result.items_at(key).len()).map(move |index| Location::root().key(key).index(index))
    };
    let blocks = items("content").chain(items("contents"));
    let blocks = blocks.chain(items("messages").map(|message| message.key("content")));
    let places = blocks.map(|block| block.key("text"));
    places.filter(|at| result.at(at).is_some()).collect()
}

fn edit(value: &mut Json, place: &[Segment], with: Replacement<'_>) {
    match (value, place) {
        (value, []) => *value = with(value).unwrap_or_else(|| EXCLUDED.into()),
        (Json::Object(members), [Segment::Key(key), rest @ ..]) => match members.get_mut(key) {
            Some(old) if rest.is_empty() && with(old).is_none() => drop(members.shift_remove(key)),
            Some(member) => edit(member, rest, with),
            None => {}
        },
        (Json::Array(items), [Segment::Index(index), rest @ ..]) => {
            if let Some(item) = items.get_mut(*index) {
                edit(item, rest, with);
            }
        }
        _ => {}
    }
}

/// Names the times that say "now" and what the masks match. `unpack` looks into JSON in a text.
fn mask_volatile(value: &mut Json, window: Window, masks: &[Regex], unpack: bool) {
    match value {
        Json::Number(number) if window.epoch(number.literal()).is_some() => *value = EPOCH.into(),
        Json::String(text) => {
            let is_packed = unpack && text.trim_start().starts_with(['{', '[']);
            match is_packed.then(|| Json::parse(text).ok()).flatten() {
                Some(parsed) => {
                    let mut calmed = parsed.clone();
                    mask_volatile(&mut calmed, window, masks, false);
                    if calmed != parsed {
                        *text = format!("{calmed:#}");
                    }
                }
                None => *text = mask_volatile_text(text, window, masks),
            }
        }
        Json::Array(items) => {
            (items.iter_mut()).for_each(|item| mask_volatile(item, window, masks, unpack))
        }
        Json::Object(members) => {
            for (key, mut member) in std::mem::take(members) {
                mask_volatile(&mut member, window, masks, unpack);
                let mut key = mask_volatile_text(&key, window, masks);
                while members.contains_key(&key) {
                    key.push('\'');
                }
                members.insert(key, member);
            }
        }
        _ => {}
    }
}

fn mask_volatile_text(text: &str, window: Window, masks: &[Regex]) -> String {
    let name = |stamp: &str| if stamp.contains(':') { NOW } else { EPOCH };
    let text = window
        .rename(text, |stamp, _| name(stamp).to_owned())
        .unwrap_or_else(|| text.to_owned());
    let hide = |text: String, mask: &Regex| mask.replace_all(&text, VOLATILE).into_owned();
    masks.iter().fold(text, hide)
}

/// The view with only the values that `paths` select, each in its own place.
fn pick(view: &Json, paths: &[String]) -> Result<Json, String> {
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
