//! The `x-mcp-header` annotations in a tool's `inputSchema`. An HTTP client drops a tool that
//! has a wrong one, so they are checked on any transport.

use std::collections::HashSet;

use mcp_parity_model::Json;
use mcp_parity_schema::visit;

use crate::formats::is_http_token;
use crate::judge::RuleContext;
use crate::message::{Lenient, one_or_many};
use crate::rule::rules;
use crate::text::{looks_secret, quote, show};

rules! {
    SYNTAX = "headers/annotation-syntax", Error, R5..=R5, "2026-07-28/server/tools#x-mcp-header",
        "Each `x-mcp-header` is a valid header name, and differs from the tool's others by more \
         than case.",
        "Use letters, digits and hyphens, and one name per argument.",
        needs("tools");
    PLACEMENT = "headers/annotation-placement", Error, R5..=R5, "2026-07-28/basic/transports/streamable-http#schema-extension",
        "`x-mcp-header` is on a string, integer or boolean that only `properties` leads to.",
        "Move the annotation to such an argument, outside arrays, `$ref` and alternatives.",
        needs("tools");
    NOT_SENSITIVE = "headers/annotation-not-sensitive", Warning, R5..=R5, "2026-07-28/server/tools#x-mcp-header",
        "No argument that is named like a secret is copied into a header.",
        "Remove the annotation: proxies log headers.",
        needs("tools");
}

pub(crate) fn check_annotations(tool: &str, input_schema: &Json, judge: &mut RuleContext) {
    if !judge.applies(SYNTAX) {
        return;
    }
    let mut taken = HashSet::new();
    visit(input_schema, &mut |path, schema| {
        let Some(header) = schema.get("x-mcp-header") else {
            return;
        };
        let subject = format!(
            "the `x-mcp-header` of {} at /{}",
            quote(tool),
            path.join("/")
        );
        let is_fine = |name: &str| is_http_token(name) && taken.insert(name.to_ascii_lowercase());
        judge.require(SYNTAX, header.as_str().is_some_and(is_fine), || {
            format!(
                "{subject} is {}, which is no header name or is taken",
                show(header)
            )
        });
        let is_reached = !path.is_empty() && path.iter().step_by(2).all(|key| key == "properties");
        let is_plain = |kind: &Json| {
            matches!(
                kind.as_str(),
                Some("string" | "integer" | "boolean" | "null")
            )
        };
        judge.require(
            PLACEMENT,
            is_reached && one_or_many(schema.member("type")).iter().all(is_plain),
            || format!("{subject} is not on a plain string, integer or boolean property"),
        );
        judge.require(
            NOT_SENSITIVE,
            !path.last().is_some_and(|name| looks_secret(name)),
            || format!("{subject} copies what looks like a secret into a header"),
        );
    });
}
