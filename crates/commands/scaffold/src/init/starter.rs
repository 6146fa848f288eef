//! A starter spec for each tool, which expects no more than the next run will repeat.

use std::collections::HashSet;
use std::sync::LazyLock;

use mcp_parity_model::{
    CaseResult, Json, Observation, Outcome, ServerRecord, Status, Texts, excerpt,
};
use mcp_parity_runner::Permission;
use mcp_parity_spec::{CaseDraft, SpecDraft, StepDraft, escape_templates};
use regex::Regex;

use crate::init::{Private, regex, trial};

/// A longer answer is no longer read by whoever opens the spec.
const MAX_ANSWER: usize = 2000;

/// Dates, times, durations and private names outlast two passes, but not the day.
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)\d{4}-\d\d-\d\d|\d+/\d+/\d{4}|\d:\d\d|\b\d{10,}\b|\d ?[nmu]s\b|parity-\*")
});

/// One tool, and the cases that could be its first.
pub struct Starter {
    spec: SpecDraft,
    /// False if the tool is left alone.
    is_tried: bool,
}

/// One for each tool of the `servers`, in the order of their lists.
pub fn starters(servers: &[&ServerRecord], permission: &Permission) -> Vec<Starter> {
    let mut seen = HashSet::new();
    let names = servers.iter().flat_map(|server| &server.tools);
    let names = names.filter_map(|tool| tool.str_at("name"));
    let names = names.filter(|name| !name.trim().is_empty() && seen.insert(*name));
    names
        .map(|name| Starter::new(name, servers, permission))
        .collect()
}

impl Starter {
    fn new(tool: &str, servers: &[&ServerRecord], permission: &Permission) -> Self {
        let offers = servers.iter().filter_map(|server| {
            let definition = server
                .tools
                .iter()
                .find(|one| one.str_at("name") == Some(tool))?;
            Some((Json::from(server.id.as_str()), definition))
        });
        let (ids, definitions): (Vec<_>, Vec<_>) = offers.unzip();
        let restraint = permission.check(tool, definitions.iter().copied()).err();
        let schema = definitions[0].get("inputSchema").unwrap_or(&Json::Null);
        let mut spec = SpecDraft::new(tool, trial::candidates(tool, schema));
        let description = definitions[0]
            .str_at("description")
            .and_then(|text| text.trim().lines().next());
        let sentence = description.and_then(|text| text.split_inclusive(". ").next());
        spec.description = sentence.map(|text| excerpt(text.trim(), 200));
        for case in &mut spec.cases {
            if ids.len() < servers.len() {
                case.keys
                    .insert("onlyFor".to_owned(), Json::Array(ids.clone()));
            }
            case.skip = restraint.map(|why| format!("not called, as it is {}", why.reason()));
        }
        Self {
            spec,
            is_tried: restraint.is_none(),
        }
    }

    /// For servers none of whose tools could be called, so that something is checked.
    pub fn listing(ids: Vec<Json>, are_all: bool) -> Self {
        let wanted = Json::object([("$.tools", Json::object([("minLength", 1_usize.into())]))]);
        let step = StepDraft::request("tools/list", None).expecting("paths", wanted);
        let mut case = CaseDraft::new("lists its tools", vec![step]);
        if ids.len() > 1 {
            case.compare.ignore.push("$".to_owned());
        }
        if !are_all {
            case.keys.insert("onlyFor".to_owned(), Json::Array(ids));
        }
        Self {
            spec: SpecDraft::new("tools", vec![case]),
            is_tried: false,
        }
    }

    pub fn tool(&self) -> &str {
        &self.spec.tool
    }

    /// The spec to run before [`settle`](Self::settle), if the tool may be called.
    pub fn trial(&self) -> Option<String> {
        let mut spec = self.is_tried.then(|| self.spec.clone())?;
        for (index, case) in spec.cases.iter_mut().enumerate() {
            case.name = index.to_string();
            case.steps[0] = case.steps[0].clone().expecting("success", "any".into());
        }
        Some(spec.to_string())
    }

    /// Keeps the first case that succeeded everywhere in `results`, with what it answered.
    pub fn settle(&mut self, results: &[CaseResult], private: &Private) {
        let mut cases = std::mem::take(&mut self.spec.cases);
        let tried = (0..cases.len()).filter(|_| self.is_tried);
        let tried: Vec<_> = tried
            .map(|index| answers(results, self.tool(), index))
            .collect();
        let has_worked = |seen: &Vec<Observation>| {
            !seen.is_empty() && seen.iter().all(|one| one.outcome == Outcome::Success)
        };
        let chosen = tried.iter().position(has_worked);
        let mut case = cases.swap_remove(chosen.unwrap_or(0));
        if let Some(index) = chosen {
            expect(&mut case, &tried[index], private);
        } else {
            let is_slow = tried
                .iter()
                .flatten()
                .any(|one| one.outcome == Outcome::NoReply);
            case.skip.get_or_insert(match is_slow {
                true => "the example input took too long".to_owned(),
                false => "the example input did not work".to_owned(),
            });
            case.comment = Some("Fill in `input`, add `expect`, and remove `skip`.".to_owned());
        }
        self.spec.cases = vec![case];
    }

    pub fn spec(&self) -> &SpecDraft {
        &self.spec
    }

    /// Why its case is not to run.
    pub fn skip(&self) -> Option<&str> {
        self.spec.cases.first()?.skip.as_deref()
    }
}

/// Of every server and pass; none if the case could not run somewhere.
fn answers(results: &[CaseResult], tool: &str, index: usize) -> Vec<Observation> {
    let results = results.iter().filter(|result| {
        result.tool_name == tool
            && result.test_case == index.to_string()
            && result.status != Status::Skipped
    });
    let passes = results.flat_map(|result| {
        let repeats = result.repeats.iter().map(|pass| &pass.observations);
        [&result.observations].into_iter().chain(repeats)
    });
    let seen = passes.map(|pass| pass.load().ok()?.first().cloned());
    seen.collect::<Option<_>>().unwrap_or_default()
}

/// The value that every one of `seen` has.
fn shared<T: PartialEq>(
    seen: &[Observation],
    part: impl Fn(&Observation) -> Option<T>,
) -> Option<T> {
    let first = part(seen.first()?)?;
    seen.iter()
        .all(|one| part(one).as_ref() == Some(&first))
        .then_some(first)
}

fn expect(case: &mut CaseDraft, seen: &[Observation], private: &Private) {
    let is_whole = |json: &Json| json.as_object().is_some_and(|members| !members.is_empty());
    let json = shared(seen, |one| one.json().filter(is_whole)).map(|json| ("json", json));
    let answer = json.or_else(|| Some(("text", shared(seen, Observation::text)?.into())));
    let spelled = answer
        .as_ref()
        .map(|(_, value)| value.to_string())
        .unwrap_or_default();
    let doubt = match &answer {
        None if seen.iter().all(|one| one.text().is_none()) => Some("it has no text"),
        None => Some("it differs between runs or servers"),
        Some((_, value)) if private.is_in(value) => Some("it may hold a secret or the environment"),
        Some(_) if PASSING.is_match(&spelled) => Some("it tells a time"),
        Some(_) if spelled.contains("{{ state }}") || spelled.contains("{{ port }}") => {
            Some("it names a private place")
        }
        Some(_) if spelled.len() > MAX_ANSWER => Some("it is long"),
        Some(_) => None,
    };
    let expected = match (doubt, answer) {
        (None, Some((key, value))) => (key, with_places(value)),
        _ => {
            case.comment = doubt.map(|why| format!("The answer is not written here, as {why}."));
            let kinds = shared(seen, content_types).map(|kinds| ("content", kinds));
            kinds.unwrap_or(("success", true.into()))
        }
    };
    case.steps[0]
        .keys
        .insert("expect".to_owned(), Json::object([expected]));
}

/// A tool with a list for an answer may give more blocks, or fewer: only the first is expected.
fn content_types(seen: &Observation) -> Option<Json> {
    let kind = seen
        .result
        .as_ref()?
        .items_at("content")
        .first()?
        .str_at("type")?;
    let kind = ["text", "image", "audio", "resource", "resource_link"]
        .into_iter()
        .find(|known| *known == kind)?;
    Some(Json::Array(vec![Json::object([("type", kind.into())])]))
}

/// Only the names that stand for private paths become templates.
fn with_places(answer: Json) -> Json {
    let mut answer = escape_templates(answer);
    for place in ["{{ dir }}", "{{ workspace }}"] {
        let escaped = escape_templates(place.to_owned());
        answer.rewrite(&|text| {
            text.contains(&escaped)
                .then(|| text.replace(&escaped, place))
        });
    }
    answer
}

/// A file name for each spec that is safe on every system, whatever the tools are called.
pub fn file_names(starters: &[Starter]) -> Vec<String> {
    static RESERVED: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(?:parity|con|prn|aux|nul|com\d|lpt\d|)$"));
    let mut taken = HashSet::new();
    let name = |starter: &Starter| {
        let safe = |c: char| {
            if c.is_ascii_alphanumeric() || c == '-' {
                c
            } else {
                '_'
            }
        };
        let mut stem: String = starter.tool().chars().take(100).map(safe).collect();
        let (base, mut count) = (stem.clone(), 1);
        while RESERVED.is_match(&stem.to_lowercase()) || !taken.insert(stem.to_lowercase()) {
            count += 1;
            stem = format!("{base}-{count}");
        }
        stem + ".yaml"
    };
    starters.iter().map(name).collect()
}
