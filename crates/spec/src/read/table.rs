//! `each`.

use indexmap::IndexMap;
use mcp_parity_model::Json;

use super::Reader;
use super::templates::sample_scope;
use crate::yaml::YamlNode;
use crate::{JsonTemplate, Scope, Template};

pub(super) type TableRow = IndexMap<String, Json>;

impl Reader<'_> {
    /// Reads `each`, and declares its columns.
    pub(super) fn rows(&mut self, node: &YamlNode) -> Option<Vec<TableRow>> {
        if node.is_empty() {
            return self.fail(node, "`each` has no rows", "add one, or remove `each`");
        }
        let mut columns: IndexMap<&str, YamlNode> = IndexMap::new();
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
        let rows: Vec<TableRow> = rows?;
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

/// A column that only the run can render is left out, and with it the checks that need it.
pub(super) fn sample(row: &TableRow) -> Scope {
    let mut scope = sample_scope(true);
    for (name, value) in row {
        let value = JsonTemplate::parse(value).and_then(|value| value.render(&scope));
        if let Ok(value) = value {
            scope.set(name, value);
        }
    }
    scope
}

/// A name shows a row's values as written, so that it is the same in every run.
pub(super) fn name_of(name: &Template, row: &TableRow) -> Result<String, String> {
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
