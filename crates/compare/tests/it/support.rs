use chrono::{DateTime, TimeDelta, Utc};
use mcp_parity_compare::{Acceptor, CaseDiff, Comparer, Side, compare_case};
use mcp_parity_model::{Accept, Difference, Json, Observation, Outcome};

pub(crate) const IDS: [&str; 5] = ["a", "b", "c", "d", "e"];

/// Side `a` runs for two seconds from 2027-03-01T12:00:00Z, and each next side a minute later.
pub(crate) const START: i64 = 1_803_902_400;

pub(crate) fn json(text: &str) -> Json {
    Json::parse(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

pub(crate) fn reply(method: &str, result: &str) -> Observation {
    Observation::of_reply(method, &Json::object([("result", json(result))]))
}

pub(crate) fn result(result: &str) -> Observation {
    reply("tools/call", result)
}

pub(crate) fn blocks(texts: &[&str]) -> Observation {
    let block = |text: &&str| format!(r#"{{"type":"text","text":{}}}"#, Json::from(*text));
    let blocks: Vec<_> = texts.iter().map(block).collect();
    result(&format!(r#"{{"content":[{}]}}"#, blocks.join(",")))
}

pub(crate) fn text(text: &str) -> Observation {
    blocks(&[text])
}

pub(crate) fn with(mut observation: Observation, key: &str, value: &str) -> Observation {
    let result = observation.result.as_mut().unwrap().as_object_mut();
    result.unwrap().insert(key.to_owned(), json(value));
    observation
}

pub(crate) fn structured(content: &str, value: &str) -> Observation {
    with(text(content), "structuredContent", value)
}

pub(crate) fn tool_error(message: &str) -> Observation {
    let mut observation = with(text(message), "isError", "true");
    observation.outcome = Outcome::ToolError;
    observation
}

pub(crate) fn rpc_error(code: i64, message: &str) -> Observation {
    let error = Json::object([("code", code.into()), ("message", message.into())]);
    Observation::of_reply("tools/call", &Json::object([("error", error)]))
}

pub(crate) fn silent() -> Observation {
    Observation::new("tools/call", Outcome::NoReply)
}

pub(crate) fn comparer(settings: &str) -> Comparer {
    Comparer::new(&serde_json::from_str(settings).unwrap()).unwrap()
}

pub(crate) fn accepts(entries: &str) -> Vec<Accept> {
    serde_json::from_str(entries).unwrap()
}

pub(crate) fn side(rank: usize, observations: &[Observation]) -> Side<'_> {
    let started = DateTime::<Utc>::from_timestamp(START + 60 * rank as i64, 0).unwrap();
    let ended = started + TimeDelta::seconds(2);
    Side::new(IDS[rank], observations, started, ended)
}

pub(crate) fn run(answers: &[Observation], settings: &str, accepts: &[Accept]) -> CaseDiff {
    let sides = answers.chunks(1).enumerate();
    let sides: Vec<_> = sides.map(|(rank, steps)| side(rank, steps)).collect();
    let acceptor = Acceptor::new(accepts).unwrap();
    compare_case(
        "tool/case",
        "tool",
        &sides,
        &[&comparer(settings)],
        &acceptor,
    )
}

pub(crate) fn diff(answers: &[Observation]) -> CaseDiff {
    run(answers, "{}", &[])
}

pub(crate) fn texts(texts: &[&str]) -> Vec<Observation> {
    texts.iter().map(|content| text(content)).collect()
}

/// As in `ab|c`.
pub(crate) fn groups(groups: &[Vec<String>]) -> String {
    let groups: Vec<_> = groups.iter().map(|group| group.concat()).collect();
    groups.join("|")
}

/// Each difference as in `value $.text ab|c`.
pub(crate) fn told(differences: &[Difference]) -> Vec<String> {
    let line = |d: &Difference| format!("{} {} {}", d.kind, d.path, groups(&d.groups));
    differences.iter().map(line).collect()
}

#[track_caller]
pub(crate) fn check(answers: &[Observation], expected: &[&str]) {
    check_with("{}", answers, expected);
}

#[track_caller]
pub(crate) fn check_with(settings: &str, answers: &[Observation], expected: &[&str]) {
    assert_eq!(told(&run(answers, settings, &[]).differences), expected);
}
