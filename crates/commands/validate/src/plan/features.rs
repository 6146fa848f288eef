//! Resources, prompts, completion, logging and tasks.

use mcp_parity_model::mcp::LOG_LEVELS;
use mcp_parity_model::{Json, Revision};
use mcp_parity_protocol::List;
use serde_json::{Map, Value, json};

use super::ProbePlan;
use crate::probe::Probe;

/// How many of the listed resources are read, and how many prompts are got.
const SAMPLE: usize = 5;
const UNKNOWN_PROMPT: &str = "parity-no-such-prompt";
pub(super) const UNKNOWN_RESOURCE: &str = "parity://no-such-resource";
pub(super) const UNKNOWN_TASK: &str = "parity-no-such-task";

fn required_arguments(prompt: &Json) -> impl Iterator<Item = &str> {
    let arguments = prompt.items_at("arguments").iter();
    let required = arguments.filter(|one| one.get("required") == Some(&Json::Bool(true)));
    required.filter_map(|argument| argument.str_at("name"))
}

impl ProbePlan<'_> {
    pub(super) fn made_up_cursors(&self) -> Vec<Probe> {
        let cursor = json!({ "cursor": "parity-no-such-cursor" });
        let lists = self.lists.complete().into_iter();
        let requests = lists.map(|list| self.request(list.method(), cursor.clone()));
        requests.map(Probe::Lookup).collect()
    }

    pub(super) fn resources(&self) -> Vec<Probe> {
        if !self.declares("resources") {
            return Vec::new();
        }
        let about = |method, uri: &str| self.request(method, json!({ "uri": uri }));
        let listed = self.lists.items(List::Resources).iter();
        let uris: Vec<_> = listed
            .filter_map(|one| one.str_at("uri"))
            .take(SAMPLE)
            .collect();
        let read = |uri: &&str| Probe::Work(about("resources/read", uri));
        let mut probes: Vec<_> = uris.iter().map(read).collect();
        let absent = [UNKNOWN_RESOURCE, "", "parity no such resource"];
        probes.extend(absent.map(|uri| Probe::Lookup(about("resources/read", uri))));
        let subscribes = self.setting("resources", "subscribe") == Some(&Json::Bool(true));
        if let Some(uri) = uris.first().filter(|_| subscribes && !self.is_stateless()) {
            let methods = ["resources/subscribe", "resources/unsubscribe"];
            probes.extend(methods.map(|method| Probe::Lookup(about(method, uri))));
        }
        probes
    }

    pub(super) fn prompts(&self) -> Vec<Probe> {
        if !self.declares("prompts") {
            return Vec::new();
        }
        let listed = self.lists.items(List::Prompts);
        let sample = listed.iter().take(SAMPLE).map(|prompt| {
            let arguments = required_arguments(prompt).map(|name| (name.to_owned(), json!("1")));
            let arguments: Map<_, _> = arguments.collect();
            let params = json!({ "name": prompt.str_at("name"), "arguments": arguments });
            Probe::Work(self.request("prompts/get", params))
        });
        let demanding = listed
            .iter()
            .find(|one| required_arguments(one).next().is_some());
        let refused = demanding
            .and_then(|prompt| prompt.str_at("name"))
            .into_iter();
        let refused = refused
            .chain([UNKNOWN_PROMPT])
            .map(|name| Probe::Lookup(self.request("prompts/get", json!({ "name": name }))));
        sample.chain(refused).collect()
    }

    pub(super) fn completions(&self) -> Vec<Probe> {
        let complete = |prompt: &str, argument: &str| {
            let target = json!({ "type": "ref/prompt", "name": prompt });
            let params = json!({ "ref": target, "argument": { "name": argument, "value": "" } });
            self.request("completion/complete", params)
        };
        let listed = self.lists.items(List::Prompts).iter().find_map(|prompt| {
            let argument = prompt.items_at("arguments").first()?.str_at("name")?;
            Some(complete(prompt.str_at("name")?, argument))
        });
        let unknown = complete(UNKNOWN_PROMPT, "name");
        if !self.declares("completions") {
            return vec![Probe::Unserved(listed.unwrap_or(unknown))];
        }
        listed
            .into_iter()
            .chain([unknown])
            .map(Probe::Lookup)
            .collect()
    }

    pub(super) fn logging(&self) -> Vec<Probe> {
        if self.is_stateless() || !self.declares("logging") {
            return Vec::new();
        }
        let set = |level| self.request("logging/setLevel", json!({ "level": level }));
        // The most talkative comes last, so that the calls that follow show their logs.
        let levels = LOG_LEVELS.iter().rev();
        levels.map(|level| Probe::Quick(set(level))).collect()
    }

    pub(super) fn tasks(&self) -> Vec<Probe> {
        if self.connection.revision() != Revision::V2025_11_25 || !self.declares("tasks") {
            return Vec::new();
        }
        let about = |method| self.request(method, json!({ "taskId": UNKNOWN_TASK }));
        let mut requests = vec![about("tasks/get")];
        if self.setting("tasks", "cancel").is_some() {
            requests.push(about("tasks/cancel"));
        }
        if self.setting("tasks", "list").is_some() {
            requests.push(self.request("tasks/list", json!({})));
            requests.push(self.request("tasks/list", json!({ "cursor": "parity-no-such-cursor" })));
        }
        requests.into_iter().map(Probe::Lookup).collect()
    }

    pub(super) fn wrong_params(&self) -> Vec<Probe> {
        let target = json!({ "type": "ref/prompt", "name": UNKNOWN_PROMPT });
        let mut wrong: Vec<(_, _, Value)> = vec![
            ("tools", "tools/call", json!({})),
            ("resources", "resources/read", json!({})),
            ("prompts", "prompts/get", json!({ "name": 7 })),
            (
                "completions",
                "completion/complete",
                json!({ "ref": target }),
            ),
        ];
        if !self.is_stateless() {
            wrong.push(("logging", "logging/setLevel", json!({ "level": "loud" })));
        }
        let declared = wrong
            .into_iter()
            .filter(|(capability, ..)| self.declares(capability));
        let requests = declared.map(|(_, method, params)| self.request(method, params));
        requests.map(Probe::Quick).collect()
    }
}
