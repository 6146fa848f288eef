//! Cases, what they inherit from their spec, and their tables.

use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::CompareSettings;

use super::Reader;
use super::fields::Fields;
use super::scenario::Plot;
use super::table::{TableRow, name_of, sample};
use crate::yaml::{NodeKind, YamlNode, YamlValue};
use crate::{Case, Hook, Step, StepAction, Template, schema};

/// What a spec hands to its cases, and a case to its steps.
#[derive(Clone, Default)]
pub(super) struct Defaults {
    /// Called by a step that has no verb.
    pub(super) tool: Template,
    pub(super) timeout: Option<Duration>,
    pub(super) compare: Arc<CompareSettings>,
    /// All but its name, row and steps.
    pub(super) case: Case,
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
            ("seal", &mut case.seal),
            ("isolate", &mut case.isolate),
            ("inWorkspace", &mut case.in_workspace),
        ] {
            *flag = self.optional(fields, key, Self::flag).unwrap_or(*flag);
        }
        case.recheck = self
            .optional(fields, "recheck", Self::flag)
            .or(case.recheck);
        case.skip = self
            .optional(fields, "skip", Self::skip)
            .unwrap_or(case.skip);
        self.limit_implementations(fields, &mut case);
        case.requires
            .extend(self.list(fields, "requires", Self::word));
        let needs = self.optional(fields, "needs", |r, node| r.needs(node, &outer.case.needs));
        case.needs = needs.unwrap_or(case.needs);
        if let Some(client) = self.optional(fields, "client", Self::client) {
            case.client.roots = client.roots.or(case.client.roots);
            case.client.capabilities.extend(client.capabilities);
        }
        case.upstream = self.upstream(fields, outer.case.upstream.as_ref());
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

    fn skip(&mut self, node: &YamlNode) -> Option<Option<String>> {
        self.setting(node, |reader, node| match node.kind() {
            Some(NodeKind::Bool(skip)) => Some(skip.then(|| "marked `skip`".to_owned())),
            _ => reader.word(node).map(Some),
        })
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
    pub(super) fn case(&mut self, node: &YamlNode, spec: &Defaults) -> Option<Vec<Case>> {
        let fields = self.fields(node, "a case", &schema::CASE)?;
        self.optional(&fields, "description", Self::string);
        let first_column = self.names.len();
        let rows = self.optional(&fields, "each", Self::rows);
        let columns = self.names[first_column..].to_vec();
        let columns: Vec<_> = columns.iter().map(String::as_str).collect();
        let name = self.with_names(&columns, |reader| {
            reader.required(&fields, "name", Self::word_template)
        });

        let Some(rows) = rows else {
            let case = self.body(&fields, spec, name.as_ref(), TableRow::new())?;
            return (!fields.has("each")).then(|| vec![case]);
        };
        // The body is read anew for each row, so that every row is checked.
        let outer = std::mem::take(&mut self.sample);
        let cases = rows.into_iter().filter_map(|row| {
            self.sample = sample(&row);
            self.scoped(|reader| reader.body(&fields, spec, name.as_ref(), row))
        });
        let cases = cases.collect();
        self.sample = outer;
        Some(cases)
    }

    fn body(
        &mut self,
        fields: &Fields,
        spec: &Defaults,
        name: Option<&Template>,
        row: TableRow,
    ) -> Option<Case> {
        let defaults = self.defaults(fields, spec);
        let steps = self.steps(fields, &defaults).unwrap_or_default();
        let teardown = self.teardown(fields);
        let name_node = fields.get("name")?;
        let name = self.accept_or_report(name_node, name_of(name?, &row))?;
        let teardown = joined(teardown, defaults.case.teardown);
        let is_action = |step: &Step| matches!(step.action, StepAction::Action(_));
        let is_fileless = defaults.case.setup.is_empty()
            && teardown.is_empty()
            && defaults.case.client.roots.is_none()
            && !steps.iter().any(is_action)
            && !may_concern_files(fields.node);
        Some(Case {
            is_fileless,
            id: format!("{}/{name}", spec.tool.source()),
            name,
            position: Some(self.position(name_node)),
            variables: row,
            steps,
            teardown,
            ..defaults.case
        })
    }

    fn steps(&mut self, fields: &Fields, defaults: &Defaults) -> Option<Vec<Step>> {
        self.plot = Plot::default();
        let Some(node) = fields.get("steps") else {
            return Some(vec![self.only_step(fields, defaults)?]);
        };
        let help = "move it into one of the steps";
        self.forbid(fields, &schema::STEP_BODY, "steps", help);
        if node.is_empty() {
            return self.fail(node, "the case has no steps", "add one");
        }
        self.each_of(node, |reader, node| reader.step(node, defaults))
    }
}

/// Goes by the words alone, and so errs towards yes.
fn may_concern_files(node: &YamlNode) -> bool {
    let names_folder = |text: &str| {
        text.contains("{{")
            && ["dir", "workspace", "state"]
                .iter()
                .any(|name| text.contains(name))
    };
    match &node.value {
        YamlValue::Scalar(text, _) => names_folder(text),
        YamlValue::List(items) => items.iter().any(may_concern_files),
        YamlValue::Map(entries) => entries.iter().any(|entry| {
            entry.key == "files" || names_folder(&entry.key) || may_concern_files(&entry.node)
        }),
        YamlValue::Invalid => true,
    }
}

/// Without the spare room that extending a list leaves, which would add up over a large suite.
fn joined(mut first: Vec<Hook>, second: Vec<Hook>) -> Vec<Hook> {
    first.reserve_exact(second.len());
    first.extend(second);
    first
}
