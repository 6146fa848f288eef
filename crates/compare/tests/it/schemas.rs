use mcp_parity_compare::{Acceptor, Listed, SurfaceDiff, compare_tool};
use mcp_parity_model::{Accept, Difference};
use mcp_parity_schema::ExactSchema;

use crate::support::*;

/// An empty definition stands for a tool that is not listed.
fn surface(definitions: &[&str], settings: &str, accepts: &[Accept]) -> SurfaceDiff {
    let parse = |text: &&str| (!text.is_empty()).then(|| json(text));
    let parsed: Vec<_> = definitions.iter().map(parse).collect();
    let sides: Vec<_> = IDS
        .into_iter()
        .zip(parsed.iter().map(Option::as_ref))
        .map(|(id, definition)| Listed::new(id, definition))
        .collect();
    let acceptor = Acceptor::new(accepts).unwrap();
    compare_tool("tool", &sides, &comparer(settings), &acceptor)
}

fn tools(definitions: &[&str]) -> Vec<Difference> {
    surface(definitions, "{}", &[]).differences
}

fn input(schema: &str) -> String {
    format!(r#"{{"inputSchema":{schema}}}"#)
}

/// A tool with the one argument `x`, and two named types that it may refer to.
fn argument(schema: &str) -> String {
    input(&format!(
        r#"{{"type":"object","properties":{{"x":{schema}}},"$defs":{{
            "Point":{{"title":"Point","type":"object","properties":{{"n":{{"type":"number"}}}}}},
            "a/b c":{{"enum":["up","down"],"type":"string","title":"Way"}}}}}}"#
    ))
}

#[track_caller]
fn same_meaning(a: &str, b: &str) {
    assert_eq!(
        told(&tools(&[a, b])),
        ["format $.inputSchema a|b"],
        "{a}\n{b}"
    );
}

/// Checks the one real difference, and that its path and suggestion each silence it.
#[track_caller]
fn one_cause(a: &str, b: &str, path: &str, message: &str) {
    let definitions = [a, a, b];
    let mut found = tools(&definitions);
    found.retain(Difference::fails);
    assert_eq!(told(&found), [format!("schema {path} ab|c")], "{b}");
    assert_eq!(found[0].message.as_deref(), Some(message));
    assert_eq!(found[0].tool_name.as_deref(), Some("tool"));

    let ignored = surface(&definitions, &format!(r#"{{"ignore":["{path}"]}}"#), &[]);
    assert!(!ignored.differences.iter().any(Difference::fails), "{path}");
    let accepted = surface(&definitions, "{}", &found[0].suggested_accept);
    assert!(
        !accepted.differences.iter().any(Difference::fails),
        "{path}"
    );
    assert_eq!(accepted.used_accepts.len(), 1);
}

#[test]
fn spellings_of_an_argument_are_cosmetic() {
    let spellings: &[&[&str]] = &[
        &[
            r#"{"type":"object","properties":{"n":{"type":"number"}}}"#,
            r##"{"$ref":"#/$defs/Point"}"##,
            r##"{"allOf":[{"$ref":"#/$defs/Point"}]}"##,
            r#"{"type":"object","properties":{"n":{"type":"number"}},"additionalProperties":false}"#,
        ],
        &[
            r#"{"type":"string","enum":["down","up"]}"#,
            r##"{"$ref":"#/$defs/a~1b%20c"}"##,
            r#"{"enum":["up","down"]}"#,
            r#"{"oneOf":[{"const":"up","type":"string"},{"const":"down","type":"string"}]}"#,
        ],
        &[
            r#"{"type":["string","null"]}"#,
            r#"{"type":["null","string"]}"#,
            r#"{"anyOf":[{"type":"string"},{"type":"null"}],"default":null,"title":"X"}"#,
            r#"{"type":"string","nullable":true}"#,
        ],
        &[
            r#"{"type":["string","null"],"enum":["up","down",null]}"#,
            r##"{"anyOf":[{"$ref":"#/$defs/a~1b%20c"},{"type":"null"}]}"##,
        ],
        &[
            r#"{"type":["integer","null"],"format":"uint32","minimum":0}"#,
            r#"{"anyOf":[{"type":"null"},{"type":"integer","minimum":0,"maximum":9007199254740991}]}"#,
            r#"{"type":["integer","null"],"exclusiveMinimum":-1}"#,
        ],
        &[
            r#"{"type":"integer"}"#,
            r#"{"format":"int64","type":"integer"}"#,
            r#"{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}"#,
        ],
        &[
            r#"{"type":"number"}"#,
            r#"{"format":"double","type":"number"}"#,
        ],
        &[r#"{"const":1}"#, r#"{"type":"number","enum":[1.0]}"#],
        &[
            r#"{"anyOf":[{"type":"array","maxItems":1},{"type":"string","pattern":"a"}]}"#,
            r#"{"oneOf":[{"type":"string","pattern":"a"},{"type":"array","maxItems":1}]}"#,
        ],
        &["{}", "true", r#"{"allOf":[true,true]}"#],
        &[
            r#"{"type":["null","string"],"minLength":1}"#,
            r#"{"type":["string","null"],"allOf":[{"type":["null","string"],"minLength":1}]}"#,
            r#"{"type":["string","null"],"anyOf":[{"minLength":1},{"minLength":1}]}"#,
        ],
        &[r#"{"type":"null"}"#, r#"{"enum":[null,null]}"#],
        &[r#"{"const":1}"#, r#"{"const":1,"enum":[1,2]}"#],
        &[
            r#"{"enum":[{"a":1,"b":2},{"a":2,"b":1}]}"#,
            r#"{"enum":[{"b":2,"a":1},{"b":1,"a":2}]}"#,
        ],
    ];
    for alike in spellings {
        for other in &alike[1..] {
            same_meaning(&argument(alike[0]), &argument(other));
        }
    }
}

#[test]
fn dialects_and_orders_are_cosmetic() {
    let draft7 = r#""$schema":"http://json-schema.org/draft-07/schema#""#;
    let modern = r#""$schema":"https://json-schema.org/draft/2020-12/schema""#;
    for (a, b) in [
        (r#""type":"object","properties":{}"#, r#""type":"object""#),
        (
            r#""properties":{"x":{},"y":{}},"required":["x","y"]"#,
            r#""required":["y","x"],"properties":{"y":{},"x":{}}"#,
        ),
        (
            r#""items":[{"type":"string"}],"additionalItems":false"#,
            r#""prefixItems":[{"type":"string"}],"items":false"#,
        ),
        (
            r##""not":{"$ref":"#/definitions/T","minimum":5},"definitions":{"T":{"type":"number"}}"##,
            r#""not":{"type":"number"}"#,
        ),
    ] {
        let a = input(&format!("{{{draft7},{a}}}"));
        same_meaning(&a, &input(&format!("{{{modern},{b}}}")));
        same_meaning(&a, &input(&format!("{{{b}}}")));
    }
}

#[test]
fn branches_meet_however_their_values_are_spelled() {
    let union = |branch: fn(u8) -> String| {
        let branches: Vec<_> = (1..9).map(branch).collect();
        argument(&format!(r#"{{"anyOf":[{}]}}"#, branches.join(",")))
    };
    same_meaning(
        &union(|n| format!(r#"{{"default":{{"a":{n},"b":0}}}}"#)),
        &union(|n| format!(r#"{{"default":{{"b":0,"a":{n}.0}}}}"#)),
    );
}

#[test]
fn draft_7_has_no_unevaluated_keywords() {
    let schema = json(
        r#"{"$schema":"http://json-schema.org/draft-07/schema#",
            "unevaluatedProperties":false,"unevaluatedItems":false}"#,
    );
    assert_eq!(ExactSchema::new(&schema).normal(), json("{}"));
}

#[test]
fn recursive_types_are_compared_without_their_names() {
    let tree = |name: &str, leaf: &str| {
        let link = format!(r##"{{"$ref":"#/$defs/{name}"}}"##);
        let node =
            format!(r#"{{"properties":{{"v":{{"type":"{leaf}"}},"kids":{{"items":{link}}}}}}}"#);
        input(&format!(
            r#"{{"properties":{{"t":{link}}},"$defs":{{"{name}":{node}}}}}"#
        ))
    };
    same_meaning(&tree("Node", "string"), &tree("Tree", "string"));
    let path = "$.inputSchema.properties.t.properties.v.type";
    let message = "`t.v` is number in c, string elsewhere";
    one_cause(
        &tree("Node", "string"),
        &tree("Tree", "number"),
        path,
        message,
    );

    let list = r##""properties":{"next":{"$ref":"#/$defs/L"}}"##;
    let twice = input(&format!(r#"{{{list},"$defs":{{"L":{{{list}}}}}}}"#));
    same_meaning(&twice, &input(r##"{"properties":{"next":{"$ref":"#"}}}"##));
}

#[test]
fn references_that_cannot_be_inlined_hide_nothing() {
    let doubling = |leaf: &str| {
        let level = |n: usize| {
            let next = format!(r##"{{"$ref":"#/$defs/d{}"}}"##, n + 1);
            format!(r#""d{n}":{{"properties":{{"l":{next},"r":{next}}}}}"#)
        };
        let levels = (0..28).map(level).collect::<Vec<_>>().join(",");
        let defs = format!(r#"{{{levels},"d28":{{"type":"{leaf}"}}}}"#);
        input(&format!(r##"{{"$ref":"#/$defs/d0","$defs":{defs}}}"##))
    };
    let found = tools(&[&doubling("string"), &doubling("number")]);
    assert_eq!(told(&found), ["schema $.inputSchema['$defs'].d28.type a|b"]);

    let remote = ["one", "two"].map(|name| input(&format!(r#"{{"$ref":"urn:example:{name}"}}"#)));
    let found = tools(&[&remote[0], &remote[1]]);
    assert_eq!(told(&found), ["schema $.inputSchema['$ref'] a|b"]);
}

#[test]
fn what_changes_an_arguments_meaning_is_told_once() {
    for (a, b, place, message) in [
        (
            r#"{"type":"integer"}"#,
            r#"{"format":"uint32","minimum":0,"type":"integer"}"#,
            "minimum",
            "the `minimum` of `x` is 0 in c, not set elsewhere",
        ),
        (
            r#"{"type":"integer"}"#,
            r#"{"type":"integer","maximum":9007199254740990}"#,
            "maximum",
            "the `maximum` of `x` is 9007199254740990 in c, not set elsewhere",
        ),
        (
            r#"{"type":"string"}"#,
            r#"{"anyOf":[{"type":"string"},{"type":"null"}]}"#,
            "type",
            "`x` is string or null in c, string elsewhere",
        ),
        (
            r#"{"enum":["up"]}"#,
            r#"{"enum":["up",null]}"#,
            "type",
            "`x` is string or null in c, string elsewhere",
        ),
        (
            r#"{"type":"string","minLength":1}"#,
            r##"{"$ref":"#/$defs/Point"}"##,
            "type",
            "`x` is object in c, string elsewhere",
        ),
        (
            r#"{"enum":["up"]}"#,
            r#"{"enum":["up","down"]}"#,
            "enum",
            r#"`x` takes ["down","up"] in c, ["up"] elsewhere"#,
        ),
        (
            r#"{"default":1}"#,
            r#"{"default":2}"#,
            "default",
            "the `default` of `x` is 2 in c, 1 elsewhere",
        ),
        (
            r#"{"items":{"type":"string"}}"#,
            r#"{"items":{"type":"string","format":"uri"}}"#,
            "items.format",
            r#"the `format` of `x[]` is "uri" in c, not set elsewhere"#,
        ),
        (
            r#"{"type":"object"}"#,
            r#"{"type":"object","properties":{"title":{}},"required":["title"]}"#,
            "properties.title",
            "`x.title` is declared in c, unknown elsewhere",
        ),
        (
            r#"{"properties":{"description":{"type":"string"}}}"#,
            r#"{"properties":{"description":{"type":"number"}}}"#,
            "properties.description.type",
            "`x.description` is number in c, string elsewhere",
        ),
    ] {
        let path = format!("$.inputSchema.properties.x.{place}");
        one_cause(&argument(a), &argument(b), &path, message);
    }
}

#[test]
fn requiredness_is_told_for_each_property() {
    let tool = |part: &str, required: &str| {
        let properties = r#"{"path":{},"limit":{}}"#;
        format!(r#"{{"{part}":{{"properties":{properties},"required":[{required}]}}}}"#)
    };
    for (part, subject) in [("inputSchema", ""), ("outputSchema", "the output's ")] {
        one_cause(
            &tool(part, r#""path""#),
            &tool(part, r#""limit","path""#),
            &format!("$.{part}.required.limit"),
            &format!("{subject}`limit` is required in c, optional elsewhere"),
        );
    }
}

#[test]
fn a_missing_tool_is_real_and_another_name_is_not() {
    let message = "the tool is not listed in c, listed elsewhere";
    one_cause("{}", "", "$", message);
    assert_eq!(tools(&[r#"{"name":"x"}"#, r#"{"name":"y"}"#]), []);
    let allowed = surface(&["{}", ""], r#"{"allow":["schema"]}"#, &[]);
    assert!(allowed.differences[0].cosmetic);
}

#[test]
fn an_absent_or_wrapping_output_schema_is_cosmetic() {
    let output = |key: &str, kind: &str| {
        format!(r#"{{"outputSchema":{{"properties":{{"{key}":{{"type":"{kind}"}}}}}}}}"#)
    };
    let found = tools(&[
        "{}",
        &output("result", "integer"),
        &output("sum", "integer"),
        &output("sum", "string"),
    ]);
    let expected = [
        "wrapper $.outputSchema cd|a|b",
        "schema $.outputSchema.properties.sum.type c|d",
    ];
    assert_eq!(told(&found), expected);
}

#[test]
fn prose_and_spelled_out_defaults_are_cosmetic() {
    for (other, expected) in [
        (r#"{"description":"Adds"}"#, "wording $.description"),
        (r#"{"title":"Add"}"#, "wording $.title"),
        (
            r#"{"annotations":{"title":"Add"}}"#,
            "wording $.annotations.title",
        ),
        (
            r#"{"execution":{"taskSupport":"forbidden"}}"#,
            "format $.execution",
        ),
        (
            r#"{"annotations":{"destructiveHint":true}}"#,
            "format $.annotations",
        ),
    ] {
        assert_eq!(told(&tools(&["{}", other])), [format!("{expected} a|b")]);
    }
    let found = tools(&[&argument("{}"), &argument(r#"{"description":"An x"}"#)]);
    assert_eq!(told(&found), ["wording $.inputSchema..description a|b"]);
}

#[test]
fn hints_that_differ_in_meaning_are_real() {
    let read_only = r#"{"annotations":{"readOnlyHint":true}}"#;
    let message = "`readOnlyHint` is true in c; not set, so false elsewhere";
    one_cause("{}", read_only, "$.annotations.readOnlyHint", message);
    let moot = r#"{"annotations":{"readOnlyHint":true,"destructiveHint":false}}"#;
    assert_eq!(
        told(&tools(&[read_only, moot])),
        ["format $.annotations a|b"]
    );
}
