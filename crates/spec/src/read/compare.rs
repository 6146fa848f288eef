//! `compare` and `accept`.

use std::sync::Arc;

use mcp_parity_model::{Accept, CompareSettings, DifferenceKind, Revision};

use super::Reader;
use super::fields::Fields;
use crate::mistake::suggest;
use crate::schema;
use crate::yaml::YamlNode;

impl Reader<'_> {
    /// `outer`, with what the `compare` among `fields` adds to it.
    pub(super) fn compare(
        &mut self,
        fields: &Fields,
        outer: &Arc<CompareSettings>,
    ) -> Arc<CompareSettings> {
        match self.optional(fields, "compare", Self::compare_block) {
            Some(inner) => Arc::new(outer.merged(&inner)),
            None => Arc::clone(outer),
        }
    }

    fn compare_block(&mut self, node: &YamlNode) -> Option<CompareSettings> {
        let fields = self.fields(node, "`compare`", &schema::COMPARE)?;
        let mut settings = CompareSettings::default();
        settings.ignore = self.list(&fields, "ignore", Self::json_path);
        settings.ignore_files = self.list(&fields, "ignoreFiles", Self::glob);
        settings.unordered = self.list(&fields, "unordered", Self::json_path);
        settings.tolerance = self.optional(&fields, "tolerance", Self::tolerance);
        let images = self.optional(&fields, "images", Self::image_settings);
        settings.images = images.unwrap_or_default();
        settings.mask = self.list(&fields, "mask", Self::regex);
        settings.strip = self.list(&fields, "strip", Self::regex);
        settings.allow = self.list(&fields, "allow", Self::difference_kind);
        settings.exact = self.list(&fields, "exact", Self::json_path);
        let errors = self.optional(&fields, "errors", |reader, node| {
            reader.each_entry(node, |reader, entry| {
                Some((entry.key.to_string(), reader.regex(&entry.node)?))
            })
        });
        settings.errors = errors.unwrap_or_default();
        Some(settings)
    }

    fn glob(&mut self, node: &YamlNode) -> Option<String> {
        let text = self.word(node)?;
        match globset::Glob::new(&text) {
            Ok(_) => Some(text),
            Err(error) => {
                let help = "write it as in *.log or cache/**";
                self.fail(node, format!("bad glob: {}", error.kind()), help)
            }
        }
    }

    fn tolerance(&mut self, node: &YamlNode) -> Option<f64> {
        let number = node.spelling().and_then(|text| text.parse::<f64>().ok());
        let number = number.filter(|number| number.is_finite() && *number >= 0.0);
        number.or_else(|| self.wrong_type(node, "a number that is not negative", "write 0.001"))
    }

    fn difference_kind(&mut self, node: &YamlNode) -> Option<DifferenceKind> {
        let text = self.text(node)?;
        text.parse().ok().or_else(|| {
            let kinds = DifferenceKind::ALL.iter().map(ToString::to_string);
            let kinds: Vec<_> = kinds.collect();
            let help = suggest(text, &kinds.iter().map(String::as_str).collect::<Vec<_>>());
            self.fail(node, format!("unknown kind of difference `{text}`"), help)
        })
    }

    /// The `accept` among `fields`. An entry with `differences` counts as one for each.
    pub(super) fn accepts(&mut self, fields: &Fields) -> Vec<Accept> {
        self.list(fields, "accept", Self::accept).concat()
    }

    fn accept(&mut self, node: &YamlNode) -> Option<Vec<Accept>> {
        let fields = self.fields(node, "an `accept` entry", &schema::ACCEPT)?;
        self.optional(&fields, "title", Self::string);
        let mut entries = if let Some(key) = self.one_of(&fields, &["cause", "differences"]) {
            self.forbid(
                &fields,
                &schema::ACCEPTED,
                &key.key,
                "give it an entry of its own",
            );
            match &*key.key {
                "cause" => vec![self.accepted_cause(&fields)],
                _ => self.each_of(&key.node, |reader, node| {
                    let fields = reader.fields(node, "a difference", &schema::ACCEPTED)?;
                    Some(reader.accepted(&fields))
                })?,
            }
        } else {
            vec![self.accepted(&fields)]
        };
        if !fields.has("cause") {
            self.forbid(
                &fields,
                &["digest", "tools"],
                "implementations",
                "it is for an entry with `cause`; `tool` names a tool",
            );
        }
        let change = self.optional(&fields, "change", Self::flag) == Some(true);
        let reason = self.required(&fields, "reason", Self::word)?;
        for entry in &mut entries {
            (entry.change, entry.reason) = (change, reason.clone());
        }
        Some(entries)
    }

    fn accepted_cause(&mut self, fields: &Fields) -> Accept {
        let mut accept = Accept::default();
        accept.position = Some(self.position(fields.node));
        accept.cause = self.optional(fields, "cause", Self::word);
        accept.digest = self.required(fields, "digest", Self::word);
        accept.tools = self.list(fields, "tools", Self::string);
        accept
    }

    /// What an entry excuses.
    fn accepted(&mut self, fields: &Fields) -> Accept {
        let mut accept = Accept::default();
        accept.position = Some(self.position(fields.node));
        accept.case = self.optional(fields, "case", Self::word);
        accept.tool = self.optional(fields, "tool", Self::word);
        accept.rule = self.optional(fields, "rule", Self::word);
        accept.probe = self
            .optional(fields, "probe", Self::flag)
            .unwrap_or_default();
        accept.kind = self.optional(fields, "kind", Self::difference_kind);
        accept.path = self.optional(fields, "path", Self::json_path);
        accept.value = self.optional(fields, "value", Self::json);
        accept.others = self.optional(fields, "others", Self::json);
        accept.matches = self.optional(fields, "matches", Self::regex);
        let revisions = self.optional(fields, "revisions", Self::some_revisions);
        accept.revisions = revisions.unwrap_or_default();
        let ids = if fields.has("rule") {
            let help = "an entry excuses either a rule's findings or a difference";
            self.forbid(fields, &["kind", "path", "value", "others"], "rule", help);
            self.optional(fields, "implementations", Self::some_ids)
        } else {
            self.forbid(
                fields,
                &["probe"],
                "implementations",
                "`probe` is for an entry with `rule`",
            );
            self.required(fields, "implementations", Self::some_ids)
        };
        accept.implementations = ids.unwrap_or_default();
        if accept.kind == Some(DifferenceKind::Schema) {
            let help = "a schema belongs to a tool: use `tool`";
            self.forbid(fields, &["case"], "kind: schema", help);
        }
        accept
    }

    fn some_revisions(&mut self, node: &YamlNode) -> Option<Vec<Revision>> {
        if node.is_empty() {
            let help = "name a revision, or leave the key out for all";
            return self.fail(node, "the list is empty", help);
        }
        self.each_of(node, |reader, node| {
            let text = reader.text(node)?;
            text.parse().ok().or_else(|| {
                let known = Vec::from_iter(Revision::ALL.iter().map(|known| known.as_str()));
                let help = format!("use one of {}", known.join(", "));
                reader.fail(node, format!("unknown protocol revision `{text}`"), help)
            })
        })
    }

    /// At least one implementation id.
    pub(super) fn some_ids(&mut self, node: &YamlNode) -> Option<Vec<String>> {
        if node.is_empty() {
            return self.fail(node, "the list is empty", "name an implementation");
        }
        self.ids(node)
    }
}
