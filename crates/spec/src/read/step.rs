//! Steps.

use super::Reader;
use super::case::Defaults;
use super::fields::Fields;
use crate::yaml::{MapEntry, YamlNode};
use crate::{Capture, Input, JsonTemplate, Step, StepAction, schema};

impl Reader<'_> {
    /// An item of `steps`.
    pub(super) fn step(&mut self, node: &YamlNode, case: &Defaults) -> Option<Step> {
        let fields = self.fields(node, "a step", &schema::STEP)?;
        let name = self.optional(&fields, "name", Self::word);
        let compare = self.compare(&fields, &case.compare);
        let timeout = self.optional(&fields, "timeout", Self::duration);
        Some(Step {
            name,
            position: Some(self.position(node)),
            compare,
            upstream: self.upstream(&fields, case.case.upstream.as_ref()),
            timeout: timeout.or(case.timeout),
            ..self.only_step(&fields, case)?
        })
    }

    /// The step among the keys of a case that has no `steps`.
    pub(super) fn only_step(&mut self, fields: &Fields, case: &Defaults) -> Option<Step> {
        let verb = self.one_of(fields, &schema::VERBS);
        let verb_key = verb.map_or("call", |verb| &verb.key);
        self.forbid_unused_keys(fields, verb_key);
        let manner = self.manner(fields, verb_key);
        let action = self.step_action(fields, verb, case);
        let expect = self.optional(fields, "expect", Self::expect);
        let capture = self.captures(fields);
        let start = verb.or(fields.entry("input")).or(fields.entry("inputJson"));
        let offset = start.map_or(fields.node.offset, |entry| entry.key_offset);
        Some(Step {
            name: None,
            position: Some(self.source.position(offset)),
            action: action?,
            exact_arguments: None,
            manner,
            expect: expect.unwrap_or_default(),
            capture,
            compare: case.compare.clone(),
            upstream: case.case.upstream.clone(),
            timeout: case.timeout,
        })
    }

    fn forbid_unused_keys(&mut self, fields: &Fields, verb: &str) {
        let (unused, help): (&[&str], _) = match verb {
            "call" => (&["params"], "a tool's arguments go in `input`"),
            "prompt" => (
                &["inputJson", "unlisted", "params"],
                "a prompt's arguments go in `input`",
            ),
            "request" => (&["input", "inputJson", "unlisted"], "use `params`"),
            "notify" => (
                &["input", "inputJson", "unlisted", "capture"],
                "a notification takes `params`, and has no reply",
            ),
            "wait" | "quiet" => (&["input", "inputJson", "unlisted"], "`params` narrows it"),
            "read" | "raw" => (&["input", "inputJson", "unlisted", "params"], "remove it"),
            _ if schema::SCENARIO_VERBS.contains(&verb) => {
                (&["input", "inputJson", "unlisted", "params"], "remove it")
            }
            _ => (
                &["input", "inputJson", "unlisted", "params", "capture"],
                "this step sends no request",
            ),
        };
        self.forbid(fields, unused, verb, help);
    }

    fn step_action(
        &mut self,
        fields: &Fields,
        verb: Option<&MapEntry>,
        case: &Defaults,
    ) -> Option<StepAction> {
        let Some(verb) = verb.filter(|verb| verb.key != "call") else {
            let tool = verb.map_or(Some(case.tool.clone()), |verb| self.template(&verb.node));
            let input = self.input(fields);
            let unlisted = self.optional(fields, "unlisted", Self::flag) == Some(true);
            return Some(StepAction::Call {
                tool: tool?,
                input: input?,
                unlisted,
            });
        };
        let node = &verb.node;
        match &*verb.key {
            "read" => self.template(node).map(|uri| StepAction::Read { uri }),
            "prompt" => {
                let input = self.optional(fields, "input", Self::arguments);
                let name = self.template(node)?;
                Some(StepAction::Prompt { name, input })
            }
            "request" => {
                let params = self.optional(fields, "params", Self::arguments);
                let method = self.template(node)?;
                Some(StepAction::Request { method, params })
            }
            "notify" => {
                let params = self.optional(fields, "params", Self::arguments);
                let method = self.template(node)?;
                Some(StepAction::Notify { method, params })
            }
            "raw" => self.template(node).map(StepAction::Raw),
            "restart" if self.flag(node)? => Some(StepAction::Restart),
            "restart" => self.fail(node, "this step does nothing", "write `restart: true`"),
            key if schema::SCENARIO_VERBS.contains(&key) => self.scenario_action(fields, verb),
            _ => self.local_action(verb).map(StepAction::Action),
        }
    }

    pub(super) fn input(&mut self, fields: &Fields) -> Option<Input> {
        match self.one_of(fields, &["input", "inputJson"]) {
            None => Some(Input::None),
            Some(entry) if entry.key == "input" => self.arguments(&entry.node).map(Input::Value),
            Some(entry) => self.word_template(&entry.node).map(Input::Exact),
        }
    }

    /// Any value may be sent, but a bare `input:` is more likely a slip than a null.
    fn arguments(&mut self, node: &YamlNode) -> Option<JsonTemplate> {
        if node.is_blank() {
            return self.wrong_type(node, "a value", "write `{}` or `null`, or remove the key");
        }
        self.json_template(node)
    }

    /// Reads `capture`, and declares its names for all that comes after.
    pub(super) fn captures(&mut self, fields: &Fields) -> Vec<Capture> {
        let captures = self.optional(fields, "capture", |reader, node| {
            reader.each_entry(node, |reader, entry| {
                let name = reader.declare(&entry.key_node());
                let (path, pattern) = reader.capture_source(&entry.node)?;
                Some(Capture {
                    name: name?,
                    path,
                    pattern,
                    position: Some(reader.position(&entry.node)),
                })
            })
        });
        captures.unwrap_or_default()
    }

    fn capture_source(&mut self, node: &YamlNode) -> Option<(String, Option<regex::Regex>)> {
        if node.spelling().is_some() {
            return Some((self.json_path(node)?, None));
        }
        let fields = self.fields(node, "a capture", &crate::schema::CAPTURE)?;
        let path = self.required(&fields, "path", Self::json_path);
        let pattern = self.required(&fields, "matches", Self::regex);
        Some((path?, Some(regex::Regex::new(&pattern?).ok()?)))
    }
}
