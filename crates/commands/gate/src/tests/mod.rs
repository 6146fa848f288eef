//! Decisions on made-up servers. The binary's tests have real ones.

mod docs;
mod hosts;
mod surface;

use mcp_parity_model::{
    Assessment, Finding, Level, Report, Run, RunKind, ServerRecord, ServerStatus,
};
use serde_json::{Value, json};

use crate::{Policy, decide};

/// A report on a sound server with the changes that `host_examples.yaml` describes.
fn examined(changes: &Value) -> Report {
    let mut schema = json!({
        "type": "object",
        "properties": { "p": changes.get("p").unwrap_or(&json!({ "type": "string" })) },
        "required": ["p"],
        "additionalProperties": false,
    });
    if let Some(count) = changes["wide"][0].as_u64() {
        let each = |index| (format!("p{index}"), changes["wide"][1].clone());
        schema["properties"] = Value::Object((0..count).map(each).collect());
    }
    for _ in 1..changes["deep"].as_u64().unwrap_or(0) {
        schema = json!({ "type": "object", "properties": { "p": schema } });
    }
    let schema = changed(schema, &changes["schema"]);
    let tools = (0..changes["tools"].as_u64().unwrap_or(1)).map(|index| {
        let tool = json!({
            "name": format!("read{index}"),
            "description": format!("Reads shelf {index}."),
            "inputSchema": schema,
            "annotations": { "readOnlyHint": true },
        });
        changed(tool, &changes["tool"])
    });
    let inventory = json!({
        "revision": "2025-11-25", "transport": "http", "capabilities": {}, "latency": 1,
        "tools": Vec::from_iter(tools), "prompts": [], "resources": [], "resourceTemplates": [],
        "incomplete": [], "authorization": { "access": "open", "authenticated": false },
    });
    let text = changed(inventory, &changes["server"]).to_string();
    let letters = |found: &regex::Captures<'_>| "x".repeat(found[1].parse().unwrap());
    let text = regex::Regex::new("<([0-9]+)>")
        .unwrap()
        .replace_all(&text, letters);

    let mut record = ServerRecord::new("server", "made up", ServerStatus::Ready);
    record.startup = changes["startup"].as_f64();
    let mut report = Report::new(Run::new(RunKind::Gate), vec!["server".to_owned()]);
    report.runs[0].servers.push(record);
    let inventory = serde_json::from_str(&text).unwrap();
    report.gate.push(Assessment::new("server", Some(inventory)));
    let broken = |rule| Finding::new("server", rule, Level::Warning, "broken");
    report
        .findings
        .extend(changes["broke"].as_str().map(broken));
    report
}

fn changed(mut value: Value, changes: &Value) -> Value {
    let members = value.as_object_mut().unwrap();
    for (key, change) in changes.as_object().into_iter().flatten() {
        match change {
            Value::Null => members.remove(key),
            _ => members.insert(key.clone(), change.clone()),
        };
    }
    value
}

fn decided(changes: &Value, clients: &[&str]) -> Report {
    let mut report = examined(changes);
    let clients = clients.iter().map(ToString::to_string).collect();
    decide(
        &mut report,
        &Policy {
            clients,
            ..Policy::default()
        },
    );
    report
}

fn reason_ids(report: &Report) -> Vec<&str> {
    let reasons = report.gate[0].reasons.iter();
    reasons.map(|reason| reason.id.as_str()).collect()
}
