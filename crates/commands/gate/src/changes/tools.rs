//! The changes to a server's tools.

use mcp_parity_compare::tool_view;
use mcp_parity_model::Json;
use mcp_parity_schema::normalize_schema;

use crate::changes::Class;
use crate::changes::lists::{NamedItems, compare_labels};
use crate::changes::log::{ChangeLog, differing, say_the_same, transition};
use crate::changes::signature::{compare_inputs, compare_outputs};

/// Each hint, with the value that makes hosts more careful.
const HINTS: [(&str, bool); 4] = [
    ("readOnlyHint", false),
    ("idempotentHint", false),
    ("destructiveHint", true),
    ("openWorldHint", true),
];

const SCHEMAS: [&str; 2] = ["inputSchema", "outputSchema"];

pub(crate) fn compare_tools(log: &mut ChangeLog, tools: NamedItems) {
    let signature = |tool: &Json| tool.get("inputSchema").map(normalize_schema);
    let mut added: Vec<_> = (tools.added.iter())
        .map(|(name, tool)| (*name, *tool, signature(tool)))
        .collect();
    for (name, old) in tools.removed {
        let (subject, old_signature) = (format!("tool {name}"), signature(old));
        let successor = added.iter().position(|(_, new, new_signature)| {
            let texts = old.str_at("description").zip(new.str_at("description"));
            *new_signature == old_signature && texts.is_some_and(|(a, b)| say_the_same(a, b))
        });
        match successor.map(|index| added.remove(index)) {
            Some((new_name, new, _)) => {
                let message = format!("is now called `{new_name}`");
                log.removal(Class::ToolRenamed, &subject, &message);
                compare_tool(log, &format!("tool {new_name}"), old, new);
            }
            None => log.removal(Class::ToolRemoved, &subject, "is no longer listed"),
        }
    }
    for (name, old, new) in tools.kept {
        compare_tool(log, &format!("tool {name}"), old, new);
    }
    for (name, ..) in added {
        log.add(Class::ToolAdded, &format!("tool {name}"), "is new");
    }
}

fn compare_tool(log: &mut ChangeLog, subject: &str, old: &Json, new: &Json) {
    for part in SCHEMAS {
        let [a, b] = [old, new].map(|tool| tool.get(part).filter(|schema| !schema.is_null()));
        if [a, b].into_iter().flatten().any(has_redaction) {
            log.skip(format!("{subject}: a secret was removed from its `{part}`"));
        }
        let is_schema = |schema: &Json| schema.as_object().is_some();
        match (part, a, b) {
            ("inputSchema", Some(a), Some(b)) if is_schema(a) && is_schema(b) => {
                compare_inputs(log, subject, a, b);
            }
            ("outputSchema", Some(a), Some(b)) if is_schema(a) && is_schema(b) => {
                compare_outputs(log, subject, a, b);
            }
            ("outputSchema", None, None) => {}
            ("outputSchema", None, Some(_)) => {
                log.add(
                    Class::OutputSchemaAdded,
                    subject,
                    "now has an output schema",
                );
            }
            ("outputSchema", Some(_), None) => {
                let message = "no longer has an output schema";
                log.add(Class::OutputSchemaRemoved, subject, message);
            }
            _ => log.skip(format!("{subject}: its `{part}` is not an object")),
        }
    }
    if old == new {
        return;
    }
    let own = ["name", "annotations", "execution", SCHEMAS[0], SCHEMAS[1]];
    compare_labels(log, subject, old, new, &own);
    let (old, new) = (tool_view(old), tool_view(new));
    compare_hints(log, subject, old.get("annotations"), new.get("annotations"));
    for (key, old, new) in differing(old.get("execution"), new.get("execution")) {
        let class = match (key, new.and_then(Json::as_str)) {
            ("taskSupport", Some("required")) => Class::TaskRequired,
            ("taskSupport", Some("optional")) => Class::AnnotationChanged,
            _ => Class::DefinitionChanged,
        };
        log.add(class, subject, transition(key, old, new));
    }
}

/// Both have the protocol's defaults filled in.
fn compare_hints(log: &mut ChangeLog, subject: &str, old: Option<&Json>, new: Option<&Json>) {
    for (key, old, new) in differing(old, new) {
        let careful = HINTS.iter().find(|(hint, _)| *hint == key);
        let class = match careful {
            // A read-only tool has no hints about writing, and `readOnlyHint` tells that change.
            Some(_) if old.is_none() || new.is_none() => continue,
            Some((_, careful)) if new == Some(&Json::Bool(!careful)) => Class::AnnotationChanged,
            Some(_) => Class::AnnotationRisk,
            None if key == "title" => Class::TitleChanged,
            None => Class::DefinitionChanged,
        };
        log.add(class, subject, transition(key, old, new));
    }
}

/// Two secrets with no fingerprint leave the same mark, so such schemas cannot be known to agree.
fn has_redaction(schema: &Json) -> bool {
    mcp_parity_secrets::has_unidentified_mark(&schema.to_string())
}
