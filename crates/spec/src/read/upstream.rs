//! `upstream` blocks.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_model::{Json, Object, Reply, ReplyRule, UpstreamSettings};

use super::Reader;
use super::fields::Fields;
use crate::schema;
use crate::yaml::YamlNode;

impl Reader<'_> {
    /// `outer`, with what the `upstream` among `fields` adds to it.
    pub(super) fn upstream(
        &mut self,
        fields: &Fields,
        outer: Option<&Arc<UpstreamSettings>>,
    ) -> Option<Arc<UpstreamSettings>> {
        match (
            self.optional(fields, "upstream", Self::upstream_block),
            outer,
        ) {
            (Some(inner), Some(outer)) => Some(Arc::new(outer.merged(&inner))),
            (inner, _) => inner.map(Arc::new).or(outer.cloned()),
        }
    }

    fn upstream_block(&mut self, node: &YamlNode) -> Option<UpstreamSettings> {
        let fields = self.fields(node, "`upstream`", &schema::UPSTREAM)?;
        Some(UpstreamSettings {
            replies: self.list(&fields, "replies", Self::reply_rule),
            // `--record-upstream` may be about to make it.
            recording: self.optional(&fields, "recording", Self::path),
            openapi: self.optional(&fields, "openapi", Self::existing_path),
        })
    }

    fn reply_rule(&mut self, node: &YamlNode) -> Option<ReplyRule> {
        let fields = self.fields(node, "an entry of `replies`", &schema::REPLY_RULE)?;
        Some(ReplyRule {
            when: self
                .optional(&fields, "when", Self::when)
                .unwrap_or_default(),
            times: self.optional(&fields, "times", Self::count),
            reply: self.required(&fields, "reply", Self::api_reply)?,
        })
    }

    fn when(&mut self, node: &YamlNode) -> Option<Object> {
        let fields = self.fields(node, "`when`", &schema::WHEN)?;
        let mut when = Object::new();
        for entry in fields.entries {
            let node = &entry.node;
            let value = match &*entry.key {
                "headers" => Json::object(
                    self.api_headers(node)?
                        .into_iter()
                        .map(|(name, value)| (name, value.into())),
                ),
                "query" | "form" => self.entries(node).and_then(|_| self.fixed_json(node))?,
                "json" => self.fixed_json(node)?,
                "path" => match self.setting(node, Self::word)? {
                    path if path.contains('?') => {
                        return self.fail(
                            node,
                            "a path has no `?`",
                            "put the parameters under `query`",
                        );
                    }
                    path if path.starts_with(['/', '*']) => path.into(),
                    _ => {
                        return self.fail(
                            node,
                            "a path begins with `/`",
                            "write it as in /issues; the host goes under `host`",
                        );
                    }
                },
                _ => self.setting(node, Self::word)?.into(),
            };
            when.insert(entry.key.to_string(), value);
        }
        Some(when)
    }

    fn api_reply(&mut self, node: &YamlNode) -> Option<Reply> {
        let fields = self.fields(node, "`reply`", &schema::API_REPLY)?;
        self.one_of(&fields, &["json", "text", "base64"]);
        let status = self.optional(&fields, "status", |reader, node| {
            match reader.count(node)? {
                status @ 200..600 => Some(status as u16),
                _ => reader.fail(
                    node,
                    "this is no status of a reply",
                    "write one from 200 to 599",
                ),
            }
        });
        Some(Reply {
            status: status.unwrap_or(200),
            headers: self
                .optional(&fields, "headers", Self::api_headers)
                .into_iter()
                .flatten()
                .collect(),
            json: self.optional(&fields, "json", Self::fixed_json),
            text: self.optional(&fields, "text", |reader, node| {
                reader.setting(node, Self::string)
            }),
            base64: self
                .optional(&fields, "base64", Self::base64)
                .map(|bytes| BASE64_STANDARD.encode(bytes)),
            drop: self.optional(&fields, "drop", Self::flag) == Some(true),
            made_up: self.optional(&fields, "madeUp", Self::flag) == Some(true),
        })
    }

    fn api_headers(&mut self, node: &YamlNode) -> Option<Vec<(String, String)>> {
        self.each_entry(node, |reader, entry| {
            let value = reader.setting(&entry.node, Self::string)?;
            match entry
                .key
                .contains(|c: char| !c.is_ascii_graphic() || c == ':')
                || value.contains(char::is_control)
            {
                true => reader.fail(
                    &entry.key_node(),
                    "this is no header",
                    "write `Name: value`, on one line",
                ),
                false => Some((entry.key.to_ascii_lowercase(), value)),
            }
        })
    }

    /// Any value. Its templates are rendered here and now.
    fn fixed_json(&mut self, node: &YamlNode) -> Option<Json> {
        match self.json_template(node)?.render(&self.sample) {
            Ok(value) => Some(value),
            Err(error) => self.fail(
                node,
                error.to_string(),
                "this is fixed before the run, from `env` and the columns of `each`",
            ),
        }
    }
}
