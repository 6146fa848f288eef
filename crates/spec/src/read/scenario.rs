//! The verbs and keys of steps that make a conversation.

use std::collections::HashSet;
use std::time::Duration;

use mcp_parity_model::mcp::LOG_LEVELS;
use mcp_parity_model::nearest;

use super::Reader;
use super::fields::Fields;
use super::script::{literal, object};
use crate::mistake::suggest;
use crate::parse_duration;
use crate::yaml::{MapEntry, YamlNode, YamlValue};
use crate::{AsTask, Awaited, Cancel, JsonTemplate, Manner, Move, StepAction, Template, schema};

const NOTIFICATIONS: &[&str] = &[
    "progress",
    "message",
    "cancelled",
    "resources/updated",
    "resources/list_changed",
    "tools/list_changed",
    "prompts/list_changed",
    "elicitation/complete",
    "subscriptions/acknowledged",
    "tasks",
    "tasks/status",
];
const DEFAULT_QUIET: Duration = Duration::from_millis(200);

/// What the earlier steps of a case have brought about.
#[derive(Default)]
pub(super) struct Plot {
    tasks: Vec<String>,
    /// The clients whose session has ended. The first has no name.
    ended: HashSet<Option<String>>,
}

/// The entry at `key` in the map at `node`.
fn inside<'n>(node: Option<&'n YamlNode<'n>>, key: &str) -> Option<&'n MapEntry<'n>> {
    match &node?.value {
        YamlValue::Map(entries) => entries.iter().find(|entry| entry.key == key),
        _ => None,
    }
}

/// The keys, of the step or of its `expect`, that `verb` has a use for.
fn usable_with(verb: &str) -> &'static [&'static str] {
    match verb {
        "call" => &[
            "as",
            "progress",
            "logLevel",
            "logs",
            "cancel",
            "answer",
            "asked",
            "task",
            "startTask",
            "atOnce",
        ],
        "read" | "prompt" | "complete" | "request" => &[
            "as", "progress", "logLevel", "logs", "cancel", "answer", "asked",
        ],
        "awaitTask" => &["as", "answer", "asked"],
        "quiet" => &["as", "for"],
        "notify" | "raw" => &["as"],
        _ if schema::SCENARIO_VERBS.contains(&verb) => &["as"],
        _ => &[],
    }
}

impl Reader<'_> {
    pub(super) fn manner(&mut self, fields: &Fields, verb: &str) -> Manner {
        self.forbid_misplaced(fields, verb);
        let expected = |key| inside(fields.get("expect"), key);
        let awaits_nothing =
            usable_with(verb).is_empty() || ["notify", "wait", "quiet"].contains(&verb);
        if let Some(entry) = expected("notifications").filter(|_| awaits_nothing) {
            let message = format!("`{verb}` sends no request for `notifications` to come during");
            self.report(&entry.key_node(), message, "use a `wait` or a `quiet` step");
        }
        let cancel = self.optional(fields, "cancel", Self::cancel);
        let asks_progress = self.optional(fields, "progress", Self::flag) == Some(true);
        let log_level = self.optional(fields, "logLevel", |reader, node| {
            reader.choice(node, "log level", LOG_LEVELS)
        });
        let mut script = self.optional(fields, "answer", Self::script);
        if let Some(asked) = expected("asked") {
            script.get_or_insert_default().is_checked = true;
            if let Some(roots) = inside(Some(&asked.node), "roots")
                && inside(fields.get("answer"), "roots").is_none()
            {
                let message = "only the roots requests that `answer` serves are counted";
                self.report(&roots.key_node(), message, "add `answer: { roots: ... }`");
            }
        }
        if let (Some(Cancel::After(_)), Some(entry)) = (cancel, expected("progress")) {
            let message = "the progress before a timed `cancel` differs from run to run";
            self.report(&entry.key_node(), message, "use `cancel: progress`");
        }
        let client = self.optional(fields, "as", |r, node| r.setting(node, Self::word));
        self.follow_session(fields, verb, client.clone());
        Manner {
            client,
            progress: asks_progress
                || cancel == Some(Cancel::AtProgress)
                || expected("progress").is_some(),
            log_level: log_level.or(expected("logs").map(|_| "debug")),
            cancel,
            at_once: self.optional(fields, "atOnce", Self::copies),
            task: self.as_task(fields),
            script: script.map(Box::new),
        }
    }

    fn copies(&mut self, node: &YamlNode) -> Option<usize> {
        match self.count(node)? {
            copies @ 1..=100 => Some(copies),
            _ => self.fail(
                node,
                "`atOnce` is out of range",
                "write a number from 1 to 100",
            ),
        }
    }

    fn forbid_misplaced(&mut self, fields: &Fields, verb: &str) {
        let own = schema::MANNER.iter().filter_map(|key| fields.entry(key));
        let expected = ["progress", "logs", "asked"].map(|key| inside(fields.get("expect"), key));
        for entry in own.chain(expected.into_iter().flatten()) {
            let key = &*entry.key;
            let (beside, help) = match key {
                "for" if verb != "quiet" => (verb, "it goes with `quiet`; a deadline is `timeout`"),
                _ if !usable_with(verb).contains(&key) => (verb, "move it to the step that calls"),
                "logLevel" | "logs" if fields.has("cancel") => (
                    "cancel",
                    "the logs of a cancelled request differ from run to run",
                ),
                "cancel" | "task" | "startTask" | "answer" | "progress" if fields.has("atOnce") => {
                    ("atOnce", "overlapping requests are plain ones")
                }
                "task" | "startTask" if fields.has("cancel") => {
                    ("cancel", "a task is cancelled with `cancelTask`")
                }
                "progress" | "logLevel" | "logs" if fields.has("startTask") => {
                    ("startTask", "use `task: true` to follow a task to its end")
                }
                "answer" | "asked" if fields.has("startTask") => {
                    ("startTask", "put it on the `awaitTask` step")
                }
                _ => continue,
            };
            let message = format!("`{key}` does not go with `{beside}`");
            self.report(&entry.key_node(), message, help);
        }
    }

    fn follow_session(&mut self, fields: &Fields, verb: &str, client: Option<String>) {
        let session = fields.get("session").and_then(YamlNode::spelling);
        if session == Some("reconnect") || verb == "restart" {
            self.plot.ended.remove(&client);
        } else if self.plot.ended.contains(&client) && !usable_with(verb).is_empty() {
            let help = "put a step with `session: reconnect` before it";
            self.report(fields.node, "this client's session has ended", help);
        } else if session == Some("end") {
            self.plot.ended.insert(client);
        }
    }

    fn cancel(&mut self, node: &YamlNode) -> Option<Cancel> {
        self.setting(node, |reader, node| match node.spelling() {
            Some("progress") => Some(Cancel::AtProgress),
            text => match text.map(parse_duration) {
                Some(Ok(time)) => Some(Cancel::After(time)),
                _ => {
                    let help = "write `cancel: 200ms` or `cancel: progress`";
                    reader.wrong_type(node, "a duration or `progress`", help)
                }
            },
        })
    }

    fn as_task(&mut self, fields: &Fields) -> Option<AsTask> {
        let entry = self.one_of(fields, &["task", "startTask"])?;
        if entry.key == "task" {
            return self.flag(&entry.node)?.then_some(AsTask::ToItsEnd);
        }
        let name = self.word(&entry.node)?;
        if self.plot.tasks.contains(&name) {
            let message = format!("the case already has a task `{name}`");
            return self.fail(&entry.node, message, "give this one another name");
        }
        self.plot.tasks.push(name.clone());
        Some(AsTask::Start(name))
    }

    pub(super) fn scenario_action(
        &mut self,
        fields: &Fields,
        verb: &MapEntry,
    ) -> Option<StepAction> {
        let node = &verb.node;
        Some(StepAction::Move(match &*verb.key {
            "complete" => return self.completion(node),
            "subscribe" => Move::Subscribe(self.word_template(node)?),
            "unsubscribe" => Move::Unsubscribe(self.word_template(node)?),
            "listen" if node.is_empty() => {
                return self.fail(node, "this step does nothing", "write `listen: tools`");
            }
            "listen" => Move::Listen(self.each_of(node, |reader, node| {
                reader.choice(node, "list", schema::LISTS)
            })?),
            "wait" => Move::Wait(self.awaited(fields, node)?),
            "quiet" => {
                let time = self.optional(fields, "for", Self::duration);
                Move::Quiet(self.awaited(fields, node)?, time.unwrap_or(DEFAULT_QUIET))
            }
            "pollTask" => Move::PollTask(self.task_name(node)?),
            "awaitTask" => Move::AwaitTask(self.task_name(node)?),
            "cancelTask" => Move::CancelTask(self.task_name(node)?),
            _ => match self.choice(node, "session step", schema::SESSION_STEPS)? {
                "end" => Move::EndSession,
                _ => Move::Reconnect,
            },
        }))
    }

    fn task_name(&mut self, node: &YamlNode) -> Option<String> {
        let name = self.word(node)?;
        if self.plot.tasks.contains(&name) {
            return Some(name);
        }
        let known: Vec<_> = self.plot.tasks.iter().map(String::as_str).collect();
        let help = match known.is_empty() {
            true => format!("put `startTask: {name}` on an earlier call"),
            false => suggest(&name, &known),
        };
        self.fail(node, format!("unknown task `{name}`"), help)
    }

    /// A misspelled method would make `quiet` pass, so only a full name may be the server's own.
    fn awaited(&mut self, fields: &Fields, node: &YamlNode) -> Option<Awaited> {
        let params = self.optional(fields, "params", |reader, node| {
            reader.entries(node)?;
            reader.json_template(node)
        });
        let written = self.setting(node, Self::word)?;
        let in_full = written.strip_prefix("notifications/");
        let name = in_full.unwrap_or(&written);
        let is_servers_own =
            in_full.is_some() && nearest(name, NOTIFICATIONS.iter().copied()).is_none();
        if !NOTIFICATIONS.contains(&name) && !is_servers_own {
            let message = format!("unknown notification `{written}`");
            return self.fail(node, message, suggest(name, NOTIFICATIONS));
        }
        let method = format!("notifications/{name}");
        Some(Awaited { method, params })
    }

    /// No notification has a shortened or misspelled method, so a `count` of 0 would always hold.
    pub(super) fn check_absent_method(&mut self, node: &YamlNode, method: &str) {
        let in_full = method.strip_prefix("notifications/");
        let name = in_full.unwrap_or(method);
        if let Some(known) =
            nearest(name, NOTIFICATIONS.iter().copied()).filter(|known| in_full != Some(known))
        {
            let message = format!("no server sends `{method}`, so this cannot fail");
            self.report(
                node,
                message,
                format!("did you mean `notifications/{known}`?"),
            );
        }
    }

    fn completion(&mut self, node: &YamlNode) -> Option<StepAction> {
        let fields = self.fields(node, "`complete`", &schema::COMPLETE)?;
        let name = self.required(&fields, "argument", Self::word_template);
        let value = self.optional(&fields, "value", Self::template);
        let context = self.optional(&fields, "context", |reader, node| {
            reader.each_entry(node, |reader, entry| {
                let value = JsonTemplate::text(reader.template(&entry.node)?);
                Some((Template::literal(&entry.key), value))
            })
        });
        let subjects = ["prompt", "resource"];
        let Some(subject) = self.one_of(&fields, &subjects) else {
            let message = "`complete` needs `prompt` or `resource`";
            let is_reported = fields.has_misspelled(&subjects);
            return (!is_reported).then(|| self.fail(node, message, "add `prompt: NAME`"))?;
        };
        let target = JsonTemplate::text(self.word_template(&subject.node)?);
        let reference = match &*subject.key {
            "prompt" => [("type", literal("ref/prompt")), ("name", target)],
            _ => [("type", literal("ref/resource")), ("uri", target)],
        };
        let argument = [
            ("name", JsonTemplate::text(name?)),
            (
                "value",
                value.map_or_else(|| literal(""), JsonTemplate::text),
            ),
        ];
        let context = context.map(|all| object([("arguments", JsonTemplate::object(all))]));
        let params = [("ref", object(reference)), ("argument", object(argument))];
        let params = params
            .into_iter()
            .chain(context.map(|all| ("context", all)));
        Some(StepAction::Request {
            method: Template::literal("completion/complete"),
            params: Some(object(params)),
        })
    }
}
