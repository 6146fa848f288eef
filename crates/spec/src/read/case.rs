//! Cases, what they inherit from their spec, and their tables.

use std::time::Duration;

use indexmap::IndexMap;
use mcp_parity_model::{CompareSettings, Json};

use super::Reader;
use super::fields::Fields;
use super::step::{STEP_KEYS, VERBS};
use super::templates::sample_scope;
use crate::yaml::{Kind, Node};
use crate::{Case, Hook, Scope, Step, Template};

/// The keys that a spec can set for all its cases.
pub(super) const SHARED_KEYS: &[&str] = &[
    "quick", "serial", "isolate", "skip", "onlyFor", "skipFor", "requires", "timeout", "compare",
    "client", "setup", "teardown", "cleanup",
];
const CASE_KEYS: &[&str] = &["name", "description", "each", "steps"];

type Row = IndexMap<String, Json>;

/// What a spec hands to its cases, and a case to its steps.
#[derive(Clone, Default)]
pub(super) struct Defaults {
    /// Called by a step that has no verb.
    pub(super) tool: Template,
    pub(super) timeout: Option<Duration>,
    pub(super) compare: CompareSettings,
    /// All but its name, row and steps.
    case: Case,
}

impl Reader<'_> {
    pub(super) fn spec_defaults(&mut self, fields: &Fields, tool: &str) -> Defaults {
        let outer = Defaults {
            tool: Template::literal(tool),
            ..Defaults::default()
        };
        let mut defaults = self.defaults(fields, &outer);
        defaults.case.teardown = self.scoped(|reader| reader.teardown(fields));
        defaults
    }

    /// The shared keys but `teardown`, which is read last so that it sees every capture.
    fn defaults(&mut self, fields: &Fields, outer: &Defaults) -> Defaults {
        let mut case = outer.case.clone();
        for (key, flag) in [
            ("quick", &mut case.quick),
            ("serial", &mut case.serial),
            ("isolate", &mut case.isolate),
        ] {
            *flag = self.optional(fields, key, Self::flag).unwrap_or(*flag);
        }
        case.skip = self
            .optional(fields, "skip", Self::skip)
            .unwrap_or(case.skip);
        self.limit_implementations(fields, &mut case);
        case.requires
            .extend(self.list(fields, "requires", Self::word));
        let client = self.optional(fields, "client", Self::client);
        case.client.roots = client.and_then(|c| c.roots).or(case.client.roots);
        case.setup = joined(case.setup, self.list(fields, "setup", Self::hook));
        Defaults {
            tool: outer.tool.clone(),
            timeout: self
                .optional(fields, "timeout", Self::duration)
                .or(outer.timeout),
            compare: self.compare(fields, &outer.compare),
            case,
        }
    }

    fn skip(&mut self, node: &Node) -> Option<Option<String>> {
        match node.kind() {
            Some(Kind::Bool(skip)) => Some(skip.then(|| "marked `skip`".to_owned())),
            _ => self.word(node).map(Some),
        }
    }

    fn limit_implementations(&mut self, fields: &Fields, case: &mut Case) {
        if let Some(mut ids) = self.optional(fields, "onlyFor", Self::some_ids) {
            ids.retain(|id| case.only_for.as_ref().is_none_or(|spec| spec.contains(id)));
            case.only_for = Some(ids);
        }
        let skipped = self.optional(fields, "skipFor", Self::ids);
        case.skip_for.extend(skipped.unwrap_or_default());
        let none_left = |ids: &Vec<String>| ids.iter().all(|id| case.skip_for.contains(id));
        if let Some(node) = fields.get("onlyFor").or(fields.get("skipFor"))
            && case.only_for.as_ref().is_some_and(none_left)
        {
            let help = "the spec's and the case's `onlyFor` and `skipFor` all apply";
            self.report(node, "no implementation is left to run this", help);
        }
    }

    fn teardown(&mut self, fields: &Fields) -> Vec<Hook> {
        let key = self.one_of(fields, &["teardown", "cleanup"]);
        self.list(fields, key.map_or("teardown", |e| &e.key), Self::hook)
    }

    /// One case, or one for each row of its table.
    pub(super) fn case(&mut self, node: &Node, spec: &Defaults) -> Option<Vec<Case>> {
        let fields = self.fields(node, "a case", &[CASE_KEYS, SHARED_KEYS, VERBS, STEP_KEYS])?;
        self.optional(&fields, "description", Self::string);
        let first_column = self.names.len();
        let rows = self.optional(&fields, "each", Self::rows);
        let columns = self.names[first_column..].to_vec();
        let columns: Vec<_> = columns.iter().map(String::as_str).collect();
        let name = self.with_names(&columns, |reader| {
            reader.required(&fields, "name", Self::word_template)
        });

        let samples = rows.as_ref().map(|rows| rows.iter().map(sample).collect());
        let outer_samples = samples.map(|rows| std::mem::replace(&mut self.samples, rows));
        let defaults = self.defaults(&fields, spec);
        let steps = self.steps(&fields, &defaults).unwrap_or_default();
        let mut case = defaults.case;
        case.teardown = joined(self.teardown(&fields), case.teardown);
        case.steps = steps;
        case.position = Some(self.position(fields.get("name").unwrap_or(node)));
        if let Some(samples) = outer_samples {
            self.samples = samples;
        }

        let (name, name_node) = (name?, fields.get("name")?);
        let mut named = |case: Case, variables: Row| {
            let name = self.accept_or_report(name_node, name_of(&name, &variables))?;
            let id = format!("{}/{name}", spec.tool.source());
            Some(Case {
                name,
                id,
                variables,
                ..case
            })
        };
        match rows {
            Some(rows) => rows
                .into_iter()
                .map(|row| named(case.clone(), row))
                .collect(),
            None if fields.has("each") => None,
            None => Some(vec![named(case, Row::new())?]),
        }
    }

    fn steps(&mut self, fields: &Fields, defaults: &Defaults) -> Option<Vec<Step>> {
        let Some(node) = fields.get("steps") else {
            return Some(vec![self.only_step(fields, defaults)?]);
        };
        for keys in [VERBS, STEP_KEYS] {
            self.forbid(fields, keys, "steps", "move it into one of the steps");
        }
        if node.is_empty() {
            return self.fail(node, "the case has no steps", "add one");
        }
        self.each_of(node, |reader, node| reader.step(node, defaults))
    }

    /// Reads `each`, and declares its columns.
    fn rows(&mut self, node: &Node) -> Option<Vec<Row>> {
        if node.is_empty() {
            return self.fail(node, "`each` has no rows", "add one, or remove `each`");
        }
        let mut columns: IndexMap<&str, Node> = IndexMap::new();
        let rows = self.each_of(node, |reader, row| {
            reader.scoped(|reader| {
                reader.each_entry(row, |reader, entry| {
                    columns
                        .entry(&entry.key)
                        .or_insert_with(|| entry.key_node());
                    let is_valid = reader.json_template(&entry.node).is_some();
                    reader.names.push(entry.key.to_string());
                    let value = is_valid.then(|| reader.json(&entry.node))??;
                    Some((entry.key.to_string(), value))
                })
            })
        });
        for key in columns.values() {
            self.declare(key);
        }
        let rows: Vec<Row> = rows?;
        for (row, node) in rows.iter().zip(node.items()) {
            for column in columns.keys().filter(|column| !row.contains_key(**column)) {
                let help = "every row needs the same keys";
                self.report(node, format!("this row has no `{column}`"), help);
            }
        }
        let is_whole = rows.iter().all(|row| row.len() == columns.len());
        is_whole.then_some(rows)
    }
}

/// Without the spare room that extending a list leaves, which would add up over a large suite.
fn joined(mut first: Vec<Hook>, second: Vec<Hook>) -> Vec<Hook> {
    first.reserve_exact(second.len());
    first.extend(second);
    first
}

/// A column that only the run can render is left out, and with it the checks that need it.
fn sample(row: &Row) -> Scope {
    let mut scope = sample_scope(true);
    for (name, value) in row {
        let value = crate::JsonTemplate::parse(value).and_then(|value| value.render(&scope));
        if let Ok(value) = value {
            scope.set(name, value);
        }
    }
    scope
}

/// A name shows a row's values as written, so that it is the same in every run.
fn name_of(name: &Template, row: &Row) -> Result<String, String> {
    let name = match name.as_literal() {
        Some(name) if row.is_empty() => name.to_owned(),
        Some(name) => {
            let cells: Vec<_> = row.iter().map(|(k, v)| format!("{k}: {v}")).collect();
            format!("{name} ({})", cells.join(", "))
        }
        None => {
            let mut scope = Scope::default();
            row.iter().for_each(|(k, v)| scope.set(k, v.clone()));
            name.render(&scope).map_err(|error| error.to_string())?
        }
    };
    // An id is one line of a report, and an argument of `--filter`.
    let shown = name.trim().chars().map(|character| {
        if character.is_control() {
            character.escape_debug().collect()
        } else {
            String::from(character)
        }
    });
    Ok(shown.collect())
}
