//! `expect` blocks.

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_parity_model::Location;

use super::Reader;
use super::fields::Fields;
use super::matcher::MatchTarget;
use crate::expect::{
    ANSWER_NAMES, BinaryCheck, Check, FileCheck, FileFacet, Notification, WantedOutcome,
};
use crate::expect::{Matcher, Operand, Subset, Test};
use crate::template::{TemplatePart, expression};
use crate::yaml::{MapEntry, NodeKind, YamlNode};
use crate::{Expect, FailsWhen, JsonTemplate, Template, schema};

impl Reader<'_> {
    pub(super) fn expect(&mut self, node: &YamlNode) -> Option<Expect> {
        let fields = self.fields(node, "`expect`", &schema::EXPECT)?;
        let implies_refusal = fields.get("error").or(fields.get("errorPattern"));
        let wanted = match self.optional(&fields, "success", Self::wanted) {
            Some(WantedOutcome::Success) => {
                let help = "these expect an error: remove `success`";
                self.forbid(&fields, &["error", "errorPattern"], "success: true", help);
                WantedOutcome::Success
            }
            Some(wanted) => wanted,
            None if implies_refusal.is_some() => WantedOutcome::Refusal,
            None => WantedOutcome::Success,
        };
        let position = fields.get("success").or(implies_refusal);
        let position = position.map(|node| self.position(node));
        let checks = fields.entries.iter().filter_map(|entry| self.checks(entry));
        Some(Expect::new(wanted, position, checks.flatten().collect()))
    }

    pub(super) fn fails_when(&mut self, fields: &Fields) -> FailsWhen {
        let sign = |reader: &mut Self, node: &YamlNode| {
            reader.not_empty(node)?;
            let fields = reader.fields(node, "`failsWhen`", &schema::FAILS_WHEN)?;
            let checks = fields
                .entries
                .iter()
                .filter_map(|entry| reader.checks(entry));
            Some(checks.flatten().collect())
        };
        let signs = self.with_names(&[], |reader| reader.list(fields, "failsWhen", sign));
        FailsWhen { signs }
    }

    fn wanted(&mut self, node: &YamlNode) -> Option<WantedOutcome> {
        self.setting(node, |reader, node| match node.kind() {
            Some(NodeKind::Bool(true)) => Some(WantedOutcome::Success),
            Some(NodeKind::Bool(false)) => Some(WantedOutcome::Refusal),
            _ if node.spelling() == Some("any") => Some(WantedOutcome::Any),
            _ => reader.wrong_type(node, "true, false or any", "write it without quotes"),
        })
    }

    fn checks(&mut self, entry: &MapEntry) -> Option<Vec<Check>> {
        let node = &entry.node;
        if [
            "error",
            "paths",
            "files",
            "assert",
            "notifications",
            "asked",
        ]
        .contains(&&*entry.key)
        {
            self.not_empty(node)?;
        }
        let check = match &*entry.key {
            "error" => return self.error(node),
            "content" => return self.content(node),
            "paths" => return self.each_entry(node, Self::selection),
            "files" => return self.each_entry(node, Self::file),
            "assert" => return self.each_of(node, Self::assertion),
            "errorPattern" => {
                let test = Test::Matches(self.pattern(node, true)?);
                Check::ErrorText(self.single(node, "errorPattern", test))
            }
            "text" => {
                let matcher = self.matcher(node, "text", MatchTarget::Text)?;
                Check::At(Location::root().key("text"), matcher)
            }
            "json" if node.is_blank() => {
                return self.wrong_type(node, "a value", "write `null` to mean null");
            }
            "json" if node.is_map() && self.not_empty(node).is_none() => return None,
            "json" => self.subset(entry, "json", &Location::root())?,
            "progress" => self.sequence(entry, "progress", &Location::root())?,
            "logs" => self.sequence(entry, "logs", &Location::root())?,
            "requests" => self.sequence(entry, "requests", &Location::root())?,
            "asked" => return self.asked(node),
            "snapshot" => Check::Snapshot(self.snapshot(node)?),
            "notifications" => Check::Notifications(self.each_of(node, Self::notification)?),
            "maxDuration" => Check::MaxDuration(self.duration(node)?, self.position(node)),
            _ => return None,
        };
        Some(vec![check])
    }

    /// A partial match of the member of `parent` that the entry names.
    fn subset(
        &mut self,
        entry: &MapEntry,
        check: &'static str,
        parent: &Location,
    ) -> Option<Check> {
        Some(Check::Subset(Box::new(Subset {
            check,
            at: parent.key(&entry.key),
            expected: self.json_template(&entry.node)?,
            position: self.position(&entry.key_node()),
        })))
    }

    /// What a step gathered in order: a list, or a matcher.
    fn sequence(
        &mut self,
        entry: &MapEntry,
        check: &'static str,
        parent: &Location,
    ) -> Option<Check> {
        let node = &entry.node;
        if node.is_map() {
            let matcher = self.strict_matcher(node, check, MatchTarget::Any)?;
            Some(Check::At(parent.key(&entry.key), matcher))
        } else if node.is_list() || node.has_template() {
            self.subset(entry, check, parent)
        } else {
            self.wrong_type(
                node,
                "a list or a matcher",
                "write `{ minLength: 1 }` for at least one",
            )
        }
    }

    fn asked(&mut self, node: &YamlNode) -> Option<Vec<Check>> {
        let fields = self.fields(node, "`asked`", &schema::ASKED)?;
        let asked = Location::root().key("asked");
        let kinds = schema::ASKED.iter().filter_map(|kind| fields.entry(kind));
        Some(
            kinds
                .filter_map(|entry| self.sequence(entry, "asked", &asked))
                .collect(),
        )
    }

    fn error(&mut self, node: &YamlNode) -> Option<Vec<Check>> {
        let fields = self.fields(node, "`error`", &schema::EXPECTED_ERROR)?;
        let members = [
            ("code", "error.code", MatchTarget::Number),
            ("message", "error.message", MatchTarget::Text),
        ];
        let checks = members.into_iter().filter_map(|(key, check, subject)| {
            let matcher = self.matcher(fields.get(key)?, check, subject)?;
            Some(Check::Error(key, matcher))
        });
        Some(checks.collect())
    }

    fn content(&mut self, node: &YamlNode) -> Option<Vec<Check>> {
        let content = Location::root().key("content");
        if node.is_list() && node.is_empty() {
            let none = Test::Equals(Operand::Value(JsonTemplate::array(Vec::new())));
            return Some(vec![Check::At(content, self.single(node, "content", none))]);
        }
        let blocks = node.items().iter().enumerate();
        let checks = blocks.filter_map(|(index, node)| self.block(node, &content, index));
        Some(checks.flatten().collect())
    }

    fn block(&mut self, node: &YamlNode, content: &Location, index: usize) -> Option<Vec<Check>> {
        self.not_empty(node)?;
        let fields = self.fields(node, "a content block", &schema::CONTENT_BLOCK)?;
        let at = |key, matcher| Check::At(content.index(index).key(key), matcher);
        let mut checks = Vec::new();
        for (key, check) in [("type", "content.type"), ("mimeType", "content.mimeType")] {
            let matcher =
                self.optional(&fields, key, |r, n| r.matcher(n, check, MatchTarget::Text));
            checks.extend(matcher.map(|matcher| at(key, matcher)));
        }
        checks.extend(self.optional(&fields, "textPattern", |reader, node| {
            let test = Test::Matches(reader.pattern(node, false)?);
            Some(at("text", reader.single(node, "content.textPattern", test)))
        }));
        let lengths = self.conditions(&fields, &schema::LENGTHS, "content", MatchTarget::Text);
        checks.extend(lengths.map(|matcher| Check::Payload(index, matcher)));
        let image = self.optional(&fields, "image", Self::image);
        let size = self.optional(&fields, "size", |reader, node| {
            reader.matcher(node, "content.size", MatchTarget::Number)
        });
        if image.is_some() || size.is_some() {
            checks.push(Check::Binary(Box::new(BinaryCheck { index, image, size })));
        }
        Some(checks)
    }

    fn selection(&mut self, entry: &MapEntry) -> Option<Check> {
        let path = self.json_path_template(&entry.key_node());
        let matcher = self.matcher(&entry.node, "paths", MatchTarget::Any);
        Some(Check::Path(path?, matcher?))
    }

    fn file(&mut self, entry: &MapEntry) -> Option<Check> {
        let node = &entry.node;
        let path = self.inner_path(&entry.key_node());
        let mut image = None;
        let (exists, facets) = if node.is_map() {
            self.not_empty(node)?;
            let fields = self.fields(node, "a file's matcher", &schema::FILE)?;
            let exists = self.optional(&fields, "exists", Self::flag) != Some(false);
            let mut text_keys = schema::MATCHER.to_vec();
            text_keys.retain(|key| *key != "exists");
            if !exists {
                let others =
                    Vec::from_iter(schema::FILE.iter().copied().filter(|key| *key != "exists"));
                self.forbid(&fields, &others, "exists: false", "remove it");
            }
            image = self.optional(&fields, "image", Self::image).map(Box::new);
            (exists, self.facets(&fields, &text_keys))
        } else {
            let matcher = self.matcher(node, "files", MatchTarget::Text)?;
            (true, vec![(FileFacet::Text, matcher)])
        };
        Some(Check::File(FileCheck {
            path: path?,
            exists,
            facets,
            image,
            position: self.position(&entry.key_node()),
        }))
    }

    fn facets(&mut self, fields: &Fields, text_keys: &[&str]) -> Vec<(FileFacet, Matcher)> {
        // These are compared in one spelling, whichever was written.
        let mut exactly = |key, check, spell: fn(&mut Self, &YamlNode) -> Option<String>| {
            let node = fields.get(key)?;
            let text = Template::literal(&spell(self, node)?);
            Some(self.single(node, check, Test::Equals(Operand::Text(text))))
        };
        let kind = exactly("kind", "files.kind", |reader, node| {
            let kind = reader.choice(node, "kind of file", schema::FILE_KINDS);
            kind.map(str::to_owned)
        });
        let mode = exactly("mode", "files.mode", |reader, node| {
            reader.mode(node).map(|mode| format!("{mode:03o}"))
        });
        let base64 = exactly("base64", "files.base64", |reader, node| {
            reader
                .base64(node)
                .map(|bytes| BASE64_STANDARD.encode(bytes))
        });
        let mut matcher = |key, check, subject| self.matcher(fields.get(key)?, check, subject);
        let target = matcher("target", "files.target", MatchTarget::Text);
        let size = matcher("size", "files.size", MatchTarget::Number);
        let text = self.conditions(fields, text_keys, "files", MatchTarget::Text);
        let facets = [
            (FileFacet::Kind, kind),
            (FileFacet::Mode, mode),
            (FileFacet::Target, target),
            (FileFacet::Size, size),
            (FileFacet::Text, text),
            (FileFacet::Base64, base64),
        ];
        let facets = facets.into_iter();
        facets.filter_map(|(facet, m)| Some((facet, m?))).collect()
    }

    fn assertion(&mut self, node: &YamlNode) -> Option<Check> {
        const HELP: &str = "write an expression without braces, as in `json.total > 0`";
        let text = self.word(node)?;
        // Braces around the whole of it do no harm.
        let braced = Template::parse(text.trim()).unwrap_or_default();
        let source = match braced.parts()[..] {
            [TemplatePart::Expression(inside)] => inside,
            _ => text.trim(),
        };
        let used = match expression::names(source) {
            Ok(used) => used,
            Err(error) => return self.fail(node, format!("bad expression: {error}"), HELP),
        };
        if used.is_empty() {
            return self.fail(node, "this assertion does not look at the answer", HELP);
        }
        self.check_names(node, &used, ANSWER_NAMES)?;
        Some(Check::Assert(source.into(), self.position(node)))
    }

    fn notification(&mut self, node: &YamlNode) -> Option<Notification> {
        let (method, params, count) = if node.is_map() {
            let fields = self.fields(node, "a notification", &schema::NOTIFICATION)?;
            (
                self.required(&fields, "method", Self::word_template),
                self.optional(&fields, "params", Self::json_template),
                self.optional(&fields, "count", Self::count),
            )
        } else {
            (self.word_template(node), None, None)
        };
        let method = method?;
        if let (Some(0), Some(method)) = (count, method.as_literal()) {
            self.check_absent_method(node, method);
        }
        let mut members = vec![(Template::literal("method"), JsonTemplate::text(method))];
        members.extend(params.map(|params| (Template::literal("params"), params)));
        Some(Notification {
            message: JsonTemplate::object(members),
            count,
            position: self.position(node),
        })
    }
}
