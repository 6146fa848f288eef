mod classes;
mod laws;
mod schemas;

use mcp_parity_model::{
    Assessment, Change, Changes, Inventory, Json, Report, Revision, Run, RunKind, Transport,
};
use serde_json::{Value, json};

use crate::changes::compare_reports;

/// A report of the gate on one server, whose inventory has `members` beside the usual ones.
fn report(members: Value) -> Report {
    let plain = Inventory::new(Revision::V2025_11_25, Transport::Http, json!({}).into());
    let mut inventory = serde_json::to_value(plain).unwrap();
    for (key, value) in members.as_object().unwrap() {
        inventory[key] = value.clone();
    }
    let inventory = serde_json::from_str(&inventory.to_string()).unwrap();
    let mut report = Report::new(Run::new(RunKind::Gate), vec!["a".to_owned()]);
    report.gate.push(Assessment::new("a", Some(inventory)));
    report
}

fn between(old: &Report, new: &Report) -> Changes {
    compare_reports(old, new).remove(0).1
}

/// Inventory members with one tool, which has `members` beside its name and input schema.
fn tool(mut members: Value) -> Value {
    let tool = members.as_object_mut().unwrap();
    tool.entry("name").or_insert(json!("t"));
    tool.entry("inputSchema").or_insert(json!({}));
    json!({"tools": [members]})
}

/// The changes between two versions of a tool's `inputSchema` or `outputSchema`.
fn schema_changes(part: &str, old: &Value, new: &Value) -> Vec<Change> {
    let [old, new] = [old, new].map(|schema| report(tool(json!({part: schema}))));
    between(&old, &new).changes
}

fn takes(schema: &Value, value: &Json) -> Option<bool> {
    mcp_parity_schema::SchemaValidator::compile(&schema.clone().into())?.takes(value)
}
