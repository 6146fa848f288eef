//! Changes behind references, unions, bounds and patterns.

use mcp_parity_model::Impact;
use serde_json::{Value, json};

use super::{schema_changes, takes};

fn argument(schema: Value) -> Value {
    json!({"type": "object", "properties": {"a": schema}, "required": ["a"]})
}

fn matching(pattern: &str) -> Value {
    argument(json!({"type": "string", "pattern": pattern}))
}

fn tree(most: u8) -> Value {
    json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/Node"}}, "$defs": {"Node": {
        "type": "object", "required": ["name"], "properties": {
            "name": {"type": "string", "maxLength": most},
            "children": {"type": "array", "items": {"$ref": "#/$defs/Node"}}}}}})
}

fn shapes(radius: Value) -> Value {
    let shape = |kind: &str, size: &Value| {
        json!({"type": "object", "required": ["kind", "size"],
               "properties": {"kind": {"const": kind}, "size": size}})
    };
    let mut schema = argument(json!({"oneOf": [{"$ref": "#/$defs/S"}, {"$ref": "#/$defs/C"}]}));
    schema["$defs"] = json!({"S": shape("square", &json!({})), "C": shape("circle", &radius)});
    schema
}

/// Each first schema takes more than the second, at that path.
#[rustfmt::skip]
fn narrowings() -> Vec<(Value, Value, &'static str)> {
    let pair = |wide, narrow, path| (argument(wide), argument(narrow), path);
    let list = |items: Value| json!({"type": "array", "items": items});
    let map = |values: Value| json!({"type": "object", "additionalProperties": values});
    let (number, integer) = (|| json!({"type": "number"}), || json!({"type": "integer"}));
    let parts = |b: Value| json!({"allOf": [argument(number()), {"properties": {"b": b}}]});
    vec![
        (tree(9), tree(8), "$.a.name"),
        (shapes(number()), shapes(integer()), "$.a.size"),
        (matching("^[a-z0-9]+$"), matching("^[a-z]+$"), "$.a"),
        (matching(r"^[\w-]{1,64}$"), matching(r"^[a-z]{1,64}$"), "$.a"),
        (matching("b"), matching("^ab"), "$.a"),
        (parts(number()), parts(integer()), "$.b"),
        pair(json!({"anyOf": [list(number()), {"type": "null"}]}), list(number()), "$.a"),
        pair(json!({"anyOf": [list(number()), map(number())]}), json!({"anyOf": [list(integer()), map(number())]}), "$.a[*]"),
        pair(map(number()), map(integer()), "$.a.*"),
        pair(json!({"type": "number", "minimum": 0}), json!({"type": "number", "exclusiveMinimum": 0}), "$.a"),
        pair(json!({"type": "integer", "multipleOf": 2}), json!({"type": "integer", "multipleOf": 4}), "$.a"),
        pair(json!({"type": "string"}), json!({"type": "string", "minLength": 1}), "$.a"),
        pair(list(number()), json!({"type": "array", "items": number(), "maxItems": 50}), "$.a"),
        pair(list(number()), json!({"type": "array", "items": number(), "uniqueItems": true}), "$.a"),
        pair(list(number()), json!({"type": "array", "items": number(), "prefixItems": [number(), integer()]}), "$.a[1]"),
        pair(json!({"type": "string"}), json!({"type": "string", "not": {"const": ""}}), "$.a"),
    ]
}

#[test]
fn a_narrowed_input_breaks_with_a_call_and_a_widened_one_is_safe() {
    for (wide, narrow, path) in narrowings() {
        let changes = schema_changes("inputSchema", &wide, &narrow);
        assert_eq!(changes.len(), 1, "{narrow} {changes:#?}");
        assert_eq!(changes[0].impact, Impact::Breaking, "{narrow} {changes:#?}");
        assert_eq!(changes[0].path.as_deref(), Some(path));
        let call = changes[0].call.as_ref().expect(path);
        assert_eq!(
            [takes(&wide, call), takes(&narrow, call)],
            [Some(true), Some(false)]
        );

        let changes = schema_changes("inputSchema", &narrow, &wide);
        let impacts: Vec<_> = changes.iter().map(|change| change.impact).collect();
        assert_eq!(impacts, [Impact::Safe], "{wide} {changes:#?}");
    }
}

#[test]
fn for_an_output_it_is_the_other_way_round() {
    for (wide, narrow, _) in narrowings() {
        let changes = schema_changes("outputSchema", &narrow, &wide);
        assert!(changes[0].impact > Impact::Safe, "{wide} {changes:#?}");
        assert_eq!(
            takes(&narrow, changes[0].result.as_ref().unwrap()),
            Some(false)
        );
        let changes = schema_changes("outputSchema", &wide, &narrow);
        assert_eq!(changes[0].impact, Impact::Safe, "{narrow} {changes:#?}");
    }
}

#[test]
fn another_spelling_is_no_change() {
    let renamed = tree(9)
        .to_string()
        .replace("Node", "Tree")
        .replace("$defs", "definitions");
    let nullable =
        json!({"anyOf": [{"type": "string", "title": "A"}, {"type": "null"}], "default": null});
    for (old, new) in [
        (tree(9), serde_json::from_str(&renamed).unwrap()),
        (
            argument(nullable),
            argument(json!({"type": ["null", "string"]})),
        ),
        (json!({}), json!({"type": "object"})),
        (matching("^(a|b)+$"), matching("^[ab][ab]*$")),
    ] {
        assert_eq!(schema_changes("inputSchema", &old, &new), []);
    }
}

#[test]
fn what_cannot_be_proved_is_not_safe() {
    let remote = |name: &str| argument(json!({"$ref": format!("https://example.invalid/{name}")}));
    let looping = json!({"anyOf": [{"$ref": "#"}, {"type": "string"}]});
    let sealed = |others: Value| json!({"allOf": [others], "unevaluatedProperties": false});
    for (old, new) in [
        (matching("^(?=a)a+$"), matching("^(?=a)[ab]+$")),
        (matching(r"^\d+$"), matching("^[0-9]+$")),
        (remote("a"), remote("b")),
        (json!({"type": "object"}), looping),
        (
            sealed(json!({"additionalProperties": true})),
            sealed(json!({})),
        ),
        (
            argument(json!({"type": ["string", "null"]})),
            argument(json!({"type": "string", "nullable": true})),
        ),
    ] {
        let changes = schema_changes("inputSchema", &old, &new);
        assert!(changes[0].impact > Impact::Safe, "{new} {changes:#?}");
    }
}

#[test]
fn references_that_multiply_end_in_a_verdict() {
    let doubling = |leaf: &str| {
        let mut schema = json!({"$ref": "#/$defs/0", "$defs": {"40": {"type": leaf}}});
        for level in 0..40 {
            let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
            schema["$defs"][level.to_string()] = json!({"properties": {"a": next, "b": next}});
        }
        schema
    };
    let changes = schema_changes("inputSchema", &doubling("number"), &doubling("integer"));
    assert!(changes[0].impact > Impact::Safe);
}
