//! For each class, a change that has it and a near miss that does not.

use mcp_parity_model::{
    Concern, Impact, Reason, Report, Revision, ServerRecord, ServerStatus, Severity,
};
use serde_json::{Value, json};

use super::{between, report, tool};
use crate::changes::Class::{self, *};

fn object(properties: Value, required: &[&str], closed: bool) -> Value {
    json!({"type": "object", "properties": properties, "required": required,
           "additionalProperties": !closed})
}

/// A class, an old version, a new one that shows the class alone, and a new one that does not.
type Row = (Class, Value, Value, Value);

#[rustfmt::skip]
fn schema_rows() -> Vec<Row> {
    let string = || json!({"type": "string"});
    let (a, b) = (|| json!({"a": string()}), || json!({"a": string(), "b": string()}));
    let input = |p, r: &[&str], closed| tool(json!({"inputSchema": object(p, r, closed)}));
    let output = |p, r: &[&str], closed| tool(json!({"outputSchema": object(p, r, closed)}));
    let arg = |schema: Value| input(json!({"a": schema}), &[], true);
    let out = |schema: Value| output(json!({"a": schema}), &["a"], true);
    let of = |name: Value| json!({"type": name});
    let one_of = |values: Value| json!({"enum": values});
    let most = |max: i64| json!({"type": "integer", "maximum": max});
    let said = |text: &str| json!({"type": "string", "description": text});
    let default = |text: &str| json!({"type": "string", "default": text});
    vec![
        (RequiredInputAdded, input(a(), &[], true), input(b(), &["b"], true), input(b(), &[], true)),
        (RequiredInputAdded, input(a(), &[], false), input(a(), &["a"], false), input(a(), &[], true)),
        (RequiredInputAdded, input(a(), &[], false), input(b(), &["b"], false), input(b(), &[], false)),
        (InputRemoved, input(b(), &[], true), input(a(), &[], true), input(a(), &[], false)),
        (InputRemovedIgnored, input(b(), &["b"], false), input(a(), &[], false), input(a(), &[], true)),
        (InputTypeNarrowed, arg(of(json!("number"))), arg(of(json!("integer"))), arg(json!({}))),
        (InputTypeLoosened, arg(of(json!("integer"))), arg(of(json!("number"))), arg(string())),
        (InputConstrained, arg(most(9)), arg(most(8)), arg(most(10))),
        (InputRelaxed, arg(most(9)), arg(most(10)), arg(most(8))),
        (InputLimitedToSafeIntegers, arg(of(json!("integer"))), arg(most((1 << 53) - 1)), arg(most(99))),
        (EnumValueRemoved, arg(one_of(json!([1, 2]))), arg(one_of(json!([1]))), arg(one_of(json!([2, 1])))),
        (EnumValueAdded, arg(one_of(json!([1, 2]))), arg(one_of(json!([1, 2, 3]))), arg(one_of(json!([2, 1])))),
        (EnumRestricted, arg(string()), arg(one_of(json!(["x"]))), arg(json!({"type": "string", "examples": ["x"]}))),
        (EnumRelaxed, arg(one_of(json!(["x"]))), arg(string()), arg(json!({"const": "x"}))),
        (ExtraInputsRejected, input(a(), &[], false), input(a(), &[], true), input(b(), &[], false)),
        (ExtraInputsAccepted, input(a(), &[], true), input(a(), &[], false), input(b(), &[], true)),
        (OptionalInputAdded, input(a(), &[], true), input(b(), &[], true), input(b(), &["b"], true)),
        (OptionalInputConstrains, input(a(), &[], false), input(b(), &[], false), input(json!({"a": string(), "b": {}}), &[], false)),
        (InputNowOptional, input(a(), &["a"], true), input(a(), &[], true), input(json!({}), &[], true)),
        (InputDefaultChanged, arg(default("x")), arg(default("y")), arg(json!({"default": "x"}))),
        (InputGuidanceChanged, arg(said("x")), arg(said("y")), arg(json!({"description": "x"}))),
        (SchemaUnclassified, arg(string()), arg(json!({"type": "string", "format": "uri"})), arg(json!({"type": "string", "title": "A"}))),
        (OutputSchemaAdded, tool(json!({})), out(string()), tool(json!({"outputSchema": null}))),
        (OutputSchemaRemoved, out(string()), tool(json!({})), out(json!({}))),
        (OutputPropertyRemoved, output(b(), &["b"], false), output(a(), &[], false), output(b(), &[], false)),
        (OutputPropertyRemoved, output(b(), &[], true), output(a(), &[], true), output(b(), &["b"], true)),
        (OutputPropertyRetyped, out(of(json!("integer"))), out(string()), out(most(3))),
        (OutputPropertyOptional, output(a(), &["a"], true), output(a(), &[], true), output(json!({}), &[], true)),
        (OutputPropertyAdded, output(a(), &[], false), output(b(), &["b"], false), output(a(), &["a"], false)),
        (OutputPropertyUnexpected, output(a(), &[], true), output(b(), &["b"], true), output(a(), &[], false)),
        (OutputEnumValueAdded, out(one_of(json!([1, 2]))), out(one_of(json!([1, 2, 3]))), out(one_of(json!([1])))),
        (OutputEnumValueRemoved, out(one_of(json!([1, 2]))), out(one_of(json!([1]))), out(one_of(json!([1, 2, 3])))),
        (OutputTypeNarrowed, out(of(json!(["string", "null"]))), out(string()), out(of(json!(["null", "string"])))),
        (OutputLoosened, out(most(9)), out(most(10)), out(most(8))),
        (OutputConstrained, out(most(9)), out(most(8)), out(most(10))),
        (OutputGuidanceChanged, out(said("x")), out(said("y")), out(json!({"description": "x"}))),
    ]
}

#[rustfmt::skip]
fn listing_rows() -> Vec<Row> {
    let none = || json!({});
    let told = |name: &str, text: &str| tool(json!({"name": name, "description": text}));
    let reads = "Reads one file from the disk";
    let hints = |hints: Value| tool(json!({"annotations": hints}));
    let task = |support: &str| tool(json!({"execution": {"taskSupport": support}}));
    let prompt = |arguments: Value| json!({"prompts": [{"name": "p", "arguments": arguments}]});
    let needs = |required: bool| prompt(json!([{"name": "a", "required": required}]));
    let resource = |mime: &str, size: u8| json!({"resources": [{"uri": "a:b", "mimeType": mime, "size": size}]});
    let template = |uri: &str| json!({"resourceTemplates": [{"uriTemplate": uri}]});
    vec![
        (ToolRemoved, told("t", reads), none(), told("u", reads)),
        (ToolRenamed, told("t", reads), told("u", reads), told("u", "Sends mail")),
        (ToolAdded, none(), told("t", reads), needs(true)),
        (DescriptionChanged, told("t", reads), told("t", "Deletes a folder"), told("t", "Reads one file from disk.")),
        (DescriptionChanged, json!({"instructions": reads}), none(), json!({"instructions": reads})),
        (DescriptionReworded, told("t", reads), told("t", "Reads one file from disk."), told("t", "Deletes a folder")),
        (TitleChanged, tool(none()), tool(json!({"title": "T"})), tool(json!({"title": null}))),
        (AnnotationRisk, hints(json!({"readOnlyHint": true})), tool(none()), hints(json!({"readOnlyHint": true, "destructiveHint": true}))),
        (AnnotationRisk, hints(json!({"idempotentHint": true})), tool(none()), hints(json!({"readOnlyHint": true}))),
        (AnnotationRisk, hints(json!({"destructiveHint": false})), hints(json!({"destructiveHint": true})), hints(json!({"readOnlyHint": true}))),
        (AnnotationRisk, hints(json!({"openWorldHint": false})), tool(none()), hints(json!({"openWorldHint": false, "title": "T"}))),
        (AnnotationChanged, tool(none()), hints(json!({"readOnlyHint": true})), hints(json!({"destructiveHint": true}))),
        (TaskRequired, tool(none()), task("required"), task("optional")),
        (DefinitionChanged, tool(none()), tool(json!({"_meta": {"ui": 1}})), task("forbidden")),
        (PromptRemoved, needs(true), none(), needs(false)),
        (PromptAdded, none(), needs(true), tool(none())),
        (PromptArgumentRequired, needs(false), needs(true), prompt(json!([{"name": "a"}]))),
        (PromptArgumentRequired, prompt(json!([])), needs(true), needs(false)),
        (PromptArgumentOptional, needs(true), needs(false), prompt(json!([]))),
        (PromptArgumentRemoved, needs(true), prompt(json!([])), needs(false)),
        (PromptArgumentAdded, prompt(json!([])), needs(false), needs(true)),
        (ResourceRemoved, resource("a/b", 1), none(), resource("a/b", 2)),
        (ResourceRemoved, template("a:{b}"), none(), template("a:{b}")),
        (ResourceAdded, none(), resource("a/b", 1), needs(true)),
        (ResourceTypeChanged, resource("a/b", 1), resource("a/c", 1), resource("a/b", 2)),
    ]
}

#[rustfmt::skip]
fn server_rows() -> Vec<Row> {
    let can = |capabilities: Value| json!({"capabilities": capabilities});
    let over = |transport: &str| json!({"transport": transport});
    let speaks = |revision: &str| json!({"revision": revision});
    let access = |access: &str, metadata: Value| {
        json!({"authorization": {"access": access, "authenticated": true, "resourceMetadata": metadata}})
    };
    let (open, closed) = (|| access("open", Value::Null), || access("protected", Value::Null));
    let scopes = |scopes: Value| access("protected", json!({"scopes_supported": scopes}));
    let takes = |latency: u32| json!({"latency": latency});
    vec![
        (ListRemoved, can(json!({"tools": {}})), can(json!({})), can(json!({"tools": {"listChanged": false}}))),
        (CapabilityRemoved, can(json!({"resources": {"subscribe": true}})), can(json!({"resources": {}})), can(json!({}))),
        (CapabilityRemoved, can(json!({"logging": {}, "experimental": {}})), can(json!({})), can(json!({"logging": {}}))),
        (CapabilityChanged, can(json!({"tools": {"listChanged": true}})), can(json!({"tools": {}})), can(json!({}))),
        (CapabilityAdded, can(json!({"tools": {}})), can(json!({"tools": {}, "logging": {}})), can(json!({"tools": {"listChanged": false}}))),
        (TransportDowngraded, over("http"), over("sse"), over("stdio")),
        (TransportChanged, over("sse"), over("http"), over("sse")),
        (RevisionDropped, speaks("2026-07-28"), speaks("2025-11-25"), speaks("2026-07-28")),
        (RevisionLowered, speaks("2025-11-25"), speaks("2025-06-18"), speaks("2026-07-28")),
        (RevisionRaised, speaks("2025-11-25"), speaks("2026-07-28"), speaks("2025-06-18")),
        (AuthorizationRequired, open(), closed(), access("unknown", Value::Null)),
        (AuthorizationDropped, closed(), open(), closed()),
        (OauthMetadataRemoved, scopes(json!(["a"])), closed(), scopes(json!(["b"]))),
        (OauthMetadataChanged, scopes(json!(["a", "b"])), scopes(json!(["a"])), scopes(json!(["b", "a"]))),
        (LatencyIncreased, takes(10), takes(110), takes(109)),
        (LatencyIncreased, takes(1000), takes(1250), takes(1249)),
    ]
}

fn rows() -> Vec<Row> {
    [schema_rows(), listing_rows(), server_rows()].concat()
}

fn rules(old: &Report, new: &Report) -> Vec<String> {
    let changes = between(old, new).changes.into_iter();
    changes.map(|change| change.rule).collect()
}

#[test]
fn each_class_fires_alone_and_not_on_its_near_miss() {
    let mut wrong = Vec::new();
    for (class, old, new, near_miss) in rows() {
        let found = |new: &Value| rules(&report(old.clone()), &report(new.clone()));
        if found(&new) != [class.id()] {
            wrong.push(format!("{class:?}: {:?} for {new}", found(&new)));
        }
        if found(&near_miss).iter().any(|rule| rule == class.id()) || !found(&old).is_empty() {
            wrong.push(format!("{class:?} fires for {near_miss}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_class_is_tested_and_documented() {
    let mut tested: Vec<_> = rows().into_iter().map(|row| row.0).collect();
    tested.extend([FindingWorse, FindingResolved, DecisionWorse]);
    let docs = include_str!("../../../../../../docs/baselines.md");
    for class in Class::ALL {
        assert!(tested.contains(class), "{class:?} has no test");
        let section = docs
            .split("\n### ")
            .find(|s| s.contains(&format!("`{}`", class.id())) && s.contains("\n| Class"));
        let heading = section.and_then(|section| section.lines().next());
        assert_eq!(
            heading.map(str::to_lowercase),
            Some(class.impact().to_string()),
            "{class:?}"
        );
        assert_eq!(class.fix().is_empty(), class.impact() == Impact::Safe);
    }
}

#[test]
fn reasons_and_decisions_are_compared_without_those_of_a_baseline() {
    let with = |concern, severity| {
        let mut report = report(json!({}));
        let reason = Reason::new(concern, "x/y", severity, "title", "fix");
        report.gate[0].reasons.push(reason);
        report
    };
    let clean = report(json!({}));
    let [medium, high] = [Severity::Medium, Severity::High].map(|s| with(Concern::Protocol, s));
    assert_eq!(rules(&clean, &medium), ["finding-worse", "decision-worse"]);
    assert_eq!(rules(&medium, &high), ["finding-worse", "decision-worse"]);
    assert_eq!(rules(&medium, &clean), ["finding-resolved"]);
    assert!(rules(&high, &medium).is_empty());
    assert!(rules(&clean, &with(Concern::Baseline, Severity::High)).is_empty());
}

#[test]
fn the_records_tell_of_a_refusal_and_of_a_revision_that_is_gone() {
    let with = |mut report: Report, status| {
        let mut record = ServerRecord::new("a", "target", status);
        record.revision = Some(Revision::V2025_11_25);
        report.runs[0].servers.push(record);
        report
    };
    let (old, mut unopened) = (report(json!({})), report(json!({})));
    unopened.gate[0].inventory = None;
    let refusing = with(unopened.clone(), ServerStatus::Unauthorized);
    assert_eq!(rules(&old, &refusing), ["authorization-required"]);
    assert!(rules(&old, &with(unopened, ServerStatus::Unavailable)).is_empty());
    let newer = |status| with(report(json!({"revision": "2026-07-28"})), status);
    assert_eq!(
        rules(&old, &newer(ServerStatus::Skipped))[0],
        "revision-dropped"
    );
    assert_eq!(
        rules(&old, &newer(ServerStatus::Ready)),
        ["revision-raised"]
    );
}

#[test]
fn what_was_not_seen_is_not_compared() {
    let old = report(tool(json!({})));
    let secret = json!({"default": "[redacted TOKEN]"});
    for (new, why) in [
        (
            json!({"incomplete": ["tools/list"]}),
            "the new list is incomplete",
        ),
        (tool(json!({"inputSchema": 3})), "is not an object"),
        (tool(json!({"inputSchema": secret})), "a secret was removed"),
        (
            json!({"tools": [{"name": "t", "inputSchema": {}}, {}]}),
            "has no `name`",
        ),
    ] {
        let changes = between(&old, &report(new));
        assert!(changes.not_compared[0].contains(why), "{changes:?}");
        assert_eq!(changes.with_impact(Impact::Breaking).count(), 0);
    }
    assert!(between(&old, &old).not_compared.is_empty());
}

#[test]
fn a_removal_is_only_risky_if_credentials_may_explain_it() {
    let mut old = tool(json!({}));
    old["authorization"] = json!({"access": "open", "authenticated": true});
    let changes = between(&report(old), &report(json!({}))).changes;
    assert_eq!(changes[0].rule, "tool-removed");
    assert_eq!(changes[0].impact, Impact::Risky);
}
