//! Message shapes that no narrower rule covers, and the JSON Schemas inside tool definitions.

use mcp_parity_model::{Json, Level};
use mcp_parity_schema::{Obstacle, dangling_reference, meta_problem};

use crate::judge::RuleContext;
use crate::rule::{R4, rules};
use crate::shapes::ValueLocation;
use crate::text::quote;

rules! {
    MESSAGES_VALID = "schema/messages-valid", Error, R1..=R5, "2026-07-28/basic#schema",
        "Messages have the shape that their revision gives them, where no narrower rule says so. \
         Members from other revisions are let be.",
        "Give the member the type that is named; leave an optional one out instead of sending null.";
    EMBEDDED_VALID = "schema/embedded-schemas-valid", Error, R1..=R5, "2026-07-28/basic#schema-validation",
        "A tool's schemas are valid JSON Schema. With no `$schema` they are read as 2020-12; \
         before 2025-11-25, draft-07 and draft-04 will do too, and a fault is a warning. A `$ref` that leads nowhere is a \
         warning.",
        "Correct the keyword at the pointer, or name the schema's dialect in `$schema`.";
    CHECKABLE = "schema/checkable", Warning, R1..=R5, "2026-07-28/basic#schema-validation",
        "The schemas of a tool that is called can be checked: they have no `$ref` that loops or \
         leaves the document, and stay within the limits.",
        "Inline what lies elsewhere, and simplify the references or the pattern.",
        needs("tools"), own();
}

/// Tells what keeps a tool's schema from being used, so that it is not taken to be met.
pub(crate) fn check_usable(
    tool: &str,
    key: &str,
    obstacle: Option<&Obstacle>,
    judge: &mut RuleContext,
) {
    match obstacle {
        None => judge.pass(CHECKABLE),
        Some(Obstacle::Invalid) => {}
        Some(obstacle) => {
            let message = format!("the {key} of {} is not checked: it {obstacle}", quote(tool));
            judge.fail(CHECKABLE, message);
        }
    }
}

pub(crate) fn check_embedded(schema: &Json, place: &ValueLocation, judge: &mut RuleContext) {
    if let Some(problem) = meta_problem(schema, judge.revision() < R4) {
        let message = format!("the {} is not valid JSON Schema {problem}", place.name());
        judge.error_if(judge.revision() >= R4, |judge| {
            judge.fail(EMBEDDED_VALID, message)
        });
    } else if let Some(reference) = dangling_reference(schema) {
        let message = format!(
            "the {} refers to {}, which it lacks",
            place.name(),
            quote(reference)
        );
        judge.fail_at(Level::Warning, EMBEDDED_VALID, message);
    } else {
        judge.pass(EMBEDDED_VALID);
    }
}
