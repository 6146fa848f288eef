//! `answer`: what the client says when a server asks.

use mcp_parity_model::Json;

use super::Reader;
use crate::yaml::YamlNode;
use crate::{Answers, JsonTemplate, Script, ScriptedResponse, Template, schema};

/// An object with fixed keys.
pub(super) fn object<'k>(
    members: impl IntoIterator<Item = (&'k str, JsonTemplate)>,
) -> JsonTemplate {
    let members = members.into_iter();
    JsonTemplate::object(members.map(|(k, v)| (Template::literal(k), v)).collect())
}

pub(super) fn literal(text: &str) -> JsonTemplate {
    JsonTemplate::literal(text.into())
}

impl Reader<'_> {
    pub(super) fn script(&mut self, node: &YamlNode) -> Option<Script> {
        let fields = self.fields(node, "`answer`", &schema::ANSWER)?;
        if fields.entries.is_empty() {
            return self.fail(
                node,
                "there is no answer here",
                "add one, or remove the key",
            );
        }
        let mut answers = |key, read| {
            let answers = self.optional(&fields, key, |reader, node| reader.answers(node, read));
            answers.unwrap_or_default()
        };
        Some(Script {
            sampling: answers("sampling", Self::sample),
            elicitation: answers("elicitation", Self::elicited),
            roots: self.optional(&fields, "roots", |reader, node| {
                reader.each_of(node, Self::word_template)
            }),
            is_checked: false,
        })
    }

    fn answers(
        &mut self,
        node: &YamlNode,
        read: fn(&mut Self, &YamlNode) -> Option<ScriptedResponse>,
    ) -> Option<Answers> {
        if node.is_list() && node.is_empty() {
            return self.fail(
                node,
                "there is no answer here",
                "add one, or remove the key",
            );
        }
        Some(Answers {
            in_order: self.each_of(node, read)?,
            repeats: !node.is_list(),
        })
    }

    fn sample(&mut self, node: &YamlNode) -> Option<ScriptedResponse> {
        if node.is_map() {
            return self.response(node, "a sampling answer", &schema::REPLY);
        }
        let text = JsonTemplate::text(self.template(node)?);
        Some(ScriptedResponse::Result(object([
            ("role", literal("assistant")),
            (
                "content",
                object([("type", literal("text")), ("text", text)]),
            ),
            ("model", literal("parity")),
            ("stopReason", literal("endTurn")),
        ])))
    }

    fn elicited(&mut self, node: &YamlNode) -> Option<ScriptedResponse> {
        if node.is_map() {
            return self.response(node, "an elicitation answer", &schema::ELICITATION_REPLY);
        }
        Some(match self.choice(node, "action", schema::USER_ACTIONS)? {
            "accept" => ScriptedResponse::Accept(None),
            action => ScriptedResponse::Result(object([("action", literal(action))])),
        })
    }

    fn response(
        &mut self,
        node: &YamlNode,
        what: &'static str,
        keys: &[&'static str],
    ) -> Option<ScriptedResponse> {
        let fields = self.fields(node, what, keys)?;
        if fields.entries.is_empty() {
            let help = format!("give it one of `{}`", keys.join("`, `"));
            return self.fail(node, "this answer is empty", help);
        }
        let entry = self.one_of(&fields, keys)?;
        match &*entry.key {
            "error" => self.refusal(&entry.node).map(ScriptedResponse::Error),
            "accept" => Some(ScriptedResponse::Accept(Some(
                self.object_template(&entry.node)?,
            ))),
            _ => self
                .object_template(&entry.node)
                .map(ScriptedResponse::Result),
        }
    }

    /// A map, or a template that may give one.
    fn object_template(&mut self, node: &YamlNode) -> Option<JsonTemplate> {
        if !node.spelling().is_some_and(|text| text.starts_with("{{")) {
            self.entries(node)?;
        }
        self.json_template(node)
    }

    fn refusal(&mut self, node: &YamlNode) -> Option<JsonTemplate> {
        let fields = self.fields(node, "an error", &schema::REPLY_ERROR)?;
        let code = self.required(&fields, "code", |reader, node| {
            let code = node.spelling().and_then(|text| text.parse::<i64>().ok());
            code.or_else(|| reader.wrong_type(node, "an integer", "write one such as -1"))
        });
        let message = self.required(&fields, "message", Self::template);
        let data = self.optional(&fields, "data", Self::json_template);
        let members = [
            ("code", JsonTemplate::literal(Json::from(code?))),
            ("message", JsonTemplate::text(message?)),
        ];
        Some(object(
            members.into_iter().chain(data.map(|data| ("data", data))),
        ))
    }
}
