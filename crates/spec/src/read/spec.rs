//! Spec files.

use std::path::Path;

use mcp_parity_model::{Accept, DifferenceKind, Limits};

use super::Reader;
use super::case::Defaults;
use super::fields::Fields;
use super::templates::sample_scope;
use crate::template::CASE_NAMES;
use crate::yaml::{self, Source, YamlNode};
use crate::{Case, Mistake, Spec, paths, schema};

/// A spec for each document. With mistakes, they hold only the cases that could be read.
pub(crate) fn spec_file(
    source: &Source,
    path: &Path,
    known: Option<&[String]>,
    limits: &Limits,
) -> (Vec<Spec>, Vec<Mistake>) {
    let (documents, mistakes) = yaml::parse(source, limits);
    let mut reader = Reader::new(source, path, mistakes);
    reader.known = known.map(<[_]>::to_vec);
    if documents.is_empty() {
        reader.report_empty("spec", "add `tool` and `cases`, or delete the file");
    }
    let (shown, hash) = (paths::shown(path), source.hash());
    let specs = documents.into_iter().filter_map(|document| {
        let spec = reader.with_names(CASE_NAMES, |reader| reader.spec(&document))?;
        Some(Spec {
            path: Some(shown.clone()),
            source_hash: hash.clone(),
            ..spec
        })
    });
    (specs.collect(), reader.mistakes)
}

impl Reader<'_> {
    fn spec(&mut self, node: &YamlNode) -> Option<Spec> {
        let fields = self.top_fields(node, "a spec", &schema::SPEC)?;
        let tool_key = self.one_of(&fields, &["tool", "name"]);
        let tool = self.required(&fields, tool_key.map_or("tool", |e| &e.key), Self::word);
        let mut spec = Spec::new(tool.as_deref().unwrap_or_default());
        if let Some(category) = self.optional(&fields, "category", Self::word) {
            spec.category = category;
        }
        spec.description = self.optional(&fields, "description", Self::string);
        spec.accept = self.accepts(&fields);
        for entry in spec
            .accept
            .iter()
            .filter(|entry| entry.change || entry.cause.is_some())
        {
            let mistake = Mistake::new("an entry with `change` or `cause` belongs in the config");
            self.mistakes.push(mistake.at(entry.position.as_ref()));
        }
        spec.accept.iter_mut().for_each(|a| narrow(a, &spec.tool));

        self.sample = sample_scope(false);
        spec.before_all = self.list(&fields, "beforeAll", Self::hook);
        spec.after_all = self.scoped(|reader| reader.list(&fields, "afterAll", Self::hook));

        self.sample = sample_scope(true);
        let defaults = self.spec_defaults(&fields, &spec.tool);
        spec.upstream.clone_from(&defaults.case.upstream);
        spec.cases = self.cases(&fields, &defaults).unwrap_or_default();
        tool.map(|_| spec)
    }

    fn cases(&mut self, fields: &Fields, defaults: &Defaults) -> Option<Vec<Case>> {
        let key = self.one_of(fields, &["cases", "testCases"]);
        let node = self.required(fields, key.map_or("cases", |e| &e.key), |_, node| {
            Some(node)
        })?;
        if node.is_empty() || node.is_blank() {
            return self.fail(node, "the spec has no cases", "add one, or delete the spec");
        }
        let mut cases = Vec::with_capacity(node.items().len());
        for node in node.items() {
            let rows = self.scoped(|reader| reader.case(node, defaults));
            cases.extend(rows.into_iter().flatten());
        }
        Some(cases)
    }
}

/// Keeps a spec's `accept` entry to that spec. A schema belongs to no case, but to the tool.
fn narrow(accept: &mut Accept, tool: &str) {
    if accept.kind == Some(DifferenceKind::Schema) {
        accept.tool.get_or_insert_with(|| tool.to_owned());
    } else {
        accept.case.get_or_insert_with(|| format!("{tool}/*"));
    }
}
