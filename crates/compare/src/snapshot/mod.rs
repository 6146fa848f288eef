//! An answer as a snapshot keeps it: less what is excluded, and with a `placeholder` for each
//! volatile word.
//!
//! To check an answer, its words that `fit` the stored placeholders are replaced by them. The two
//! are then compared like the answers of two servers.

mod fit;
mod placeholder;
mod select;

use mcp_parity_model::{ApiRequest, Gathered, Json, Observation, Outcome};

use crate::Side;
use crate::answer::{Pass, remove_server_info};
use crate::settings::Comparer;
use crate::volatile::{Changing, Study, TextPiece, VolatileParts, without_version};
use fit::Fitter;
use placeholder::Context;

const OUTCOMES: [Outcome; 6] = [
    Outcome::Success,
    Outcome::ToolError,
    Outcome::RpcError,
    Outcome::NoReply,
    Outcome::Crash,
    Outcome::Malformed,
];

/// The key under which JSON in a text is looked into.
const UNPACKED: &str = "\0json";
const UTC_OFFSET: &str = "utcOffset";
const DISTINCT_IDS: &str = "distinctIds";
const VERBATIM: &str = "verbatim";
const DAMAGED: &str = "the snapshot is damaged; `parity test -u` writes it again";

/// What to keep of an answer.
#[derive(Debug, Clone, Copy)]
pub struct SnapshotFilter<'a> {
    pub exclude: &'a [String],
    /// If any, nothing else is kept.
    pub properties: &'a [String],
    /// `$.requests` is kept too.
    pub requests: bool,
    /// This machine's, in minutes. A local time must still fit on a machine in another zone.
    pub utc_offset: i64,
}

/// A snapshot and one pass of a step, ready to be compared.
#[derive(Debug)]
#[non_exhaustive]
pub struct SnapshotPair {
    pub stored: Observation,
    pub answered: Observation,
    /// How many different ids the two have, if not equally many.
    pub distinct_ids: Option<(usize, usize)>,
}

impl SnapshotFilter<'_> {
    /// The snapshot of a side's only step: an object with `outcome`, and with `result`, `error`
    /// or `properties`.
    pub fn take(&self, side: &Side<'_>) -> Result<Json, String> {
        let passes = side.passes_at(0);
        let kept = passes.iter().map(|pass| self.kept(pass.observation));
        let kept = kept.collect::<Result<Vec<_>, _>>()?;
        let unpacked = Vec::from_iter(kept.iter().map(unpack));
        let (Some(pass), mut parts) = (passes.first(), VolatileParts::default()) else {
            return Err("the step has no answer to take a snapshot of".to_owned());
        };
        let windows = Vec::from_iter(passes.iter().map(|pass| pass.window));
        let (comparer, study) = (Comparer::default(), Study::default());
        parts.learn(&Vec::from_iter(&unpacked), &windows, &comparer, &study);
        let marked = with_placeholders(&unpacked[0], &parts, pass.version);
        let mut snapshot = repack(marked, &unpacked[0], &kept[0]);

        let ids = self.fitted(&snapshot, pass)?.1;
        let has_local_time = snapshot
            .strings()
            .into_iter()
            .any(placeholder::may_be_local);
        let verbatim = &pass.observation.verbatim;
        let notes = [
            (UTC_OFFSET, has_local_time.then(|| self.utc_offset.into())),
            (DISTINCT_IDS, ids.map(|count| (count as u64).into())),
            (
                VERBATIM,
                (!verbatim.is_empty() && self.is_whole())
                    .then(|| Json::Array(verbatim.iter().map(|at| (*at as u64).into()).collect())),
            ),
        ];
        if let Some(members) = snapshot.as_object_mut() {
            members.extend(
                notes
                    .into_iter()
                    .filter_map(|(key, note)| Some((key.to_owned(), note?))),
            );
        }
        Ok(snapshot)
    }

    /// One pair for each pass of a side's only step.
    pub fn pairs(&self, stored: &Json, side: &Side<'_>) -> Result<Vec<SnapshotPair>, String> {
        let pair = |pass: &Pass| {
            let (fitted, ids) = self.fitted(stored, pass)?;
            let mut answered = to_observation(&fitted, pass.observation).ok_or(DAMAGED)?;
            if self.is_whole() {
                answered.verbatim.clone_from(&pass.observation.verbatim);
            }
            let counts = stored.get(DISTINCT_IDS).and_then(count).zip(ids);
            Ok(SnapshotPair {
                stored: to_observation(stored, pass.observation).ok_or(DAMAGED)?,
                answered,
                distinct_ids: counts.filter(|(stored, answered)| stored != answered),
            })
        };
        side.passes_at(0).iter().map(pair).collect()
    }

    fn is_whole(&self) -> bool {
        self.exclude.is_empty() && self.properties.is_empty()
    }

    /// The answer with the placeholders that it fits, and its number of different ids if it has several.
    fn fitted(&self, stored: &Json, pass: &Pass) -> Result<(Json, Option<usize>), String> {
        let written_at = stored.get(UTC_OFFSET).and_then(Json::as_i64);
        let offsets = (written_at.unwrap_or(self.utc_offset), self.utc_offset);
        let masks = stored
            .get("volatile")
            .map_or(&[][..], |all| all.items_at("mask"));
        let context = Context::new(pass, offsets, masks).ok_or(DAMAGED)?;
        let kept = self.kept(pass.observation)?;
        let (mut fitter, unpacked) = (Fitter::new(&context), unpack(&kept));
        let fitted = fitter.fit(&unpack(stored), &unpacked);
        Ok((repack(fitted, &unpacked, &kept), fitter.distinct_ids()))
    }

    fn kept(&self, observation: &Observation) -> Result<Json, String> {
        let mut seen = observation.clone();
        if self.requests || seen.requests().next().is_some() {
            let requests = Json::Array(observation.requests().map(ApiRequest::essence).collect());
            seen.gathered.insert(Gathered::Requests, requests);
        }
        select::exclude(&mut seen, self.exclude)?;
        let requests = seen
            .gathered
            .get(&Gathered::Requests)
            .filter(|_| self.requests)
            .cloned();
        let kept = match self.properties {
            [] => {
                seen.result.iter_mut().for_each(remove_server_info);
                vec![("result", seen.result), ("error", seen.error)]
            }
            paths => vec![("properties", Some(select::pick(&seen.view(), paths)?))],
        };
        let kept = kept
            .into_iter()
            .chain([(Gathered::Requests.key(), requests)])
            .filter_map(|(key, value)| Some((key, value?)));
        let outcome = ("outcome", seen.outcome.to_string().into());
        Ok(Json::object([outcome].into_iter().chain(kept)))
    }
}

fn count(number: &Json) -> Option<usize> {
    number.as_i64()?.try_into().ok()
}

/// A snapshot as an answer to the request of `like`. None if it is no snapshot.
fn to_observation(snapshot: &Json, like: &Observation) -> Option<Observation> {
    let name = snapshot.str_at("outcome")?;
    let outcome = OUTCOMES.into_iter().find(|one| one.to_string() == name)?;
    let mut observation = Observation::new(&like.method, outcome);
    observation.params.clone_from(&like.params);
    observation.result = snapshot.get("result").cloned();
    observation.error = snapshot.get("error").cloned();
    let requests = snapshot.get(Gathered::Requests.key()).cloned();
    observation
        .gathered
        .extend(requests.map(|all| (Gathered::Requests, all)));
    observation.verbatim = snapshot
        .items_at(VERBATIM)
        .iter()
        .filter_map(count)
        .collect();
    if let Some(properties) = snapshot.get("properties") {
        // What is asked for by name counts, even the wording of an error.
        let mut members = properties.as_object()?.clone();
        members.insert("outcome".to_owned(), name.into());
        (observation.outcome, observation.result) = (Outcome::Success, Some(Json::Object(members)));
    }
    Some(observation)
}

/// The value, with each text that holds a JSON object or array opened under [`UNPACKED`].
fn unpack(value: &Json) -> Json {
    match value {
        Json::String(text) if text.trim_start().starts_with(['{', '[']) => Json::parse(text)
            .map_or_else(|_| value.clone(), |json| Json::object([(UNPACKED, json)])),
        Json::Array(items) => Json::Array(items.iter().map(unpack).collect()),
        Json::Object(members) => {
            Json::object(members.iter().map(|(key, member)| (key, unpack(member))))
        }
        _ => value.clone(),
    }
}

/// Undoes [`unpack`] on a `changed` copy of `unpacked`, whose members are in the same order. A text
/// in which nothing changed keeps its spelling.
fn repack(changed: Json, unpacked: &Json, original: &Json) -> Json {
    match (changed, unpacked, original) {
        (changed, ..) if changed == *unpacked => original.clone(),
        (Json::Object(members), _, Json::String(_)) => {
            String::from_iter(members.values().map(|json| format!("{json:#}"))).into()
        }
        (Json::Array(items), Json::Array(unpacked), Json::Array(original)) => {
            let items = items.into_iter().zip(unpacked).zip(original);
            Json::Array(items.map(|((a, b), c)| repack(a, b, c)).collect())
        }
        (Json::Object(members), Json::Object(unpacked), Json::Object(original)) => {
            let members = members
                .into_iter()
                .zip(unpacked.values())
                .zip(original.values());
            Json::object(members.map(|(((key, a), b), c)| (key, repack(a, b, c))))
        }
        (changed, ..) => changed,
    }
}

fn with_placeholders(value: &Json, parts: &VolatileParts, version: Option<&str>) -> Json {
    let spelled = |changing: &Changing, is_number| {
        String::from_iter(changing.pieces.iter().map(|piece| match piece {
            TextPiece::Fixed(text) => text.clone(),
            TextPiece::Volatile(form) => placeholder::spell(form, is_number),
        }))
    };
    match value {
        Json::Array(items) => Json::Array(
            items
                .iter()
                .map(|item| with_placeholders(item, parts, version))
                .collect(),
        ),
        Json::Object(members) => {
            Json::object(members.iter().enumerate().map(|(position, (key, member))| {
                let changing = parts.of_key_of(member);
                let key = changing.map_or_else(
                    || key.clone(),
                    |key| format!("{} #{position}", spelled(key, false)),
                );
                (key, with_placeholders(member, parts, version))
            }))
        }
        _ => {
            let marked = parts
                .of_value(value)
                .map(|changing| spelled(changing, value.as_number().is_some()));
            let marked = marked.map_or_else(|| value.clone(), Json::from);
            let unversioned = marked.as_str().zip(version).and_then(|(text, version)| {
                without_version(text, version, &placeholder::spell_version(version)?)
            });
            unversioned.map_or(marked, Json::from)
        }
    }
}
