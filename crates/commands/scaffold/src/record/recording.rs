//! Pairs a host's requests with their replies, and saves after each.

use std::collections::HashSet;
use std::ffi::OsString;

use mcp_parity_model::{Json, Observation, Outcome};
use mcp_parity_secrets::{Secrets, TrafficSecrets};

use crate::record::destination::Destination;
use crate::record::keeping::{MAX_ANSWER_BYTES, whole_answer};
use crate::record::{Options, draft, steady};

/// The requests that are recorded, with the params that say what is asked.
const RECORDED: [(&str, &[&str]); 4] = [
    ("tools/call", &["name", "arguments"]),
    ("prompts/get", &["name", "arguments"]),
    ("resources/read", &["uri"]),
    ("completion/complete", &["ref", "argument", "context"]),
];
/// A file is written anew for every message, so past these limits another one begins.
const MAX_CALLS: usize = 500;
const MAX_BYTES: usize = 4 * 1024 * 1024;
const MAX_TOOLS: usize = 10_000;

pub(crate) struct RecordedCall {
    /// The request's, until its reply has come.
    awaited: Option<Json>,
    pub(crate) method: &'static str,
    pub(crate) params: Json,
    /// Absent while there is no final answer.
    pub(crate) success: Option<bool>,
    /// It was refused, and the server had not listed the tool.
    pub(crate) unlisted: bool,
    /// A key of `expect`, and all that the server answered there.
    pub(crate) answer: Option<(&'static str, Json)>,
    /// The ids that the answer brought, each with its path.
    pub(crate) ids: Vec<(String, String)>,
}

pub(crate) struct Recording {
    /// Absent once the recording is closed.
    destination: Option<Destination>,
    options: Options,
    redactor: TrafficSecrets,
    calls: Vec<RecordedCall>,
    bytes: usize,
    listed: HashSet<String>,
    warn: fn(&str),
    is_failing: bool,
}

/// Those that a server with these arguments is given.
pub(crate) fn secrets_of(arguments: &[OsString]) -> Secrets {
    let secrets = Secrets::default();
    secrets.add_environment();
    let arguments = arguments.iter().map(|word| word.to_string_lossy().into());
    secrets.add_arguments(&Vec::from_iter(arguments), std::path::Path::new("."));
    secrets
}

impl Recording {
    pub(crate) fn new(
        destination: Destination,
        arguments: &[OsString],
        options: Options,
        warn: fn(&str),
    ) -> Self {
        Self {
            destination: Some(destination),
            options,
            redactor: TrafficSecrets::new(secrets_of(arguments)),
            calls: Vec::new(),
            bytes: 0,
            listed: HashSet::new(),
            warn,
            is_failing: false,
        }
    }

    pub(crate) fn host_sent(&mut self, line: &[u8]) {
        for message in messages(line) {
            let Some(call) = call_of(&message) else {
                continue;
            };
            if self.calls.len() >= MAX_CALLS || self.bytes >= MAX_BYTES {
                self.destination.iter_mut().for_each(Destination::advance);
                (self.calls, self.bytes) = (Vec::new(), 0);
            }
            self.redactor.learn(&call.params);
            self.bytes += call.params.to_string().len();
            self.calls.push(call);
            self.save();
        }
    }

    pub(crate) fn server_sent(&mut self, line: &[u8]) {
        let replies = messages(line).into_iter();
        for reply in replies.filter(|message| message.get("method").is_none()) {
            let tools = reply.get("result").map(|result| result.items_at("tools"));
            let names = tools.into_iter().flatten().filter_map(|t| t.str_at("name"));
            let names = names.filter(|name| name.len() <= 256);
            let room = MAX_TOOLS - self.listed.len();
            self.listed.extend(names.take(room).map(str::to_owned));

            let answers = |call: &RecordedCall| {
                call.awaited.is_some() && call.awaited.as_ref() == reply.get("id")
            };
            if let Some(index) = self.calls.iter().rposition(answers) {
                self.settle(index, &reply);
                self.save();
            }
        }
    }

    /// Nothing is written from now on, so that the process can end at any moment.
    pub(crate) fn close(&mut self) {
        self.destination = None;
    }

    fn settle(&mut self, index: usize, reply: &Json) {
        let call = &mut self.calls[index];
        call.awaited = None;
        let seen = Observation::of_reply(call.method, reply);
        let is_interim = seen.result.as_ref().is_some_and(|result| {
            let kind = result.str_at("resultType").unwrap_or("complete");
            kind != "complete" || result.get("task").is_some()
        });
        if seen.outcome.is_refusal() {
            let tool = call.params.str_at("name");
            call.success = Some(false);
            call.unlisted =
                call.method == "tools/call" && tool.is_some_and(|t| !self.listed.contains(t));
        } else if seen.outcome == Outcome::Success && !is_interim {
            call.success = Some(true);
            let Some((key, answer)) = whole_answer(&seen) else {
                return;
            };
            call.ids = steady::new_ids(key, &answer, &call.params);
            if answer.to_string().len() <= MAX_ANSWER_BYTES {
                self.redactor.learn(&answer);
                call.answer = Some((key, answer));
            }
        }
    }

    fn save(&mut self) {
        let Some(destination) = &mut self.destination else {
            return;
        };
        let text = |name: &str| draft::spec(name, &self.calls, &self.redactor, &self.options);
        let failure = destination.write(text).err();
        if let Some(cause) = failure.as_ref().filter(|_| !self.is_failing) {
            let path = destination.path().display();
            (self.warn)(&format!("{path} could not be written: {cause}"));
        }
        self.is_failing = failure.is_some();
    }
}

fn messages(line: &[u8]) -> Vec<Json> {
    match str::from_utf8(line).map(Json::parse) {
        Ok(Ok(Json::Array(batch))) => batch,
        Ok(Ok(message)) => vec![message],
        _ => Vec::new(),
    }
}

fn call_of(request: &Json) -> Option<RecordedCall> {
    let mut recorded = RECORDED.into_iter();
    let (method, keys) = recorded.find(|(method, _)| request.str_at("method") == Some(method))?;
    let params = request.get("params")?;
    // These continue an earlier request, which parity's own client carries through.
    if params.get("requestState").is_some() || params.get("inputResponses").is_some() {
        return None;
    }
    let kept = keys
        .iter()
        .filter_map(|key| Some((*key, params.get(key)?.clone())));
    Some(RecordedCall {
        awaited: Some(request.get("id")?.clone()),
        method,
        params: Json::object(kept),
        success: None,
        unlisted: false,
        answer: None,
        ids: Vec::new(),
    })
}
