use mcp_parity_model::Json;
use mcp_parity_schema::example_arguments;

fn example_of(schema: &str) -> String {
    let tool = format!(
        r##"{{"type":"object","properties":{{"x":{schema},"optional":{{}}}},"required":["x"],
        "$defs":{{"node":{{"type":"object","required":["children"],
          "properties":{{"children":{{"type":"array","items":{{"$ref":"#/$defs/node"}}}}}}}}}}}}"##
    );
    let arguments = example_arguments(&Json::parse(&tool).unwrap());
    assert_eq!(arguments.as_object().unwrap().len(), 1);
    arguments.get("x").unwrap().to_string()
}

#[test]
fn each_keyword_is_honoured() {
    for (schema, expected) in [
        (r#"{"examples":["e"],"default":"d"}"#, r#""e""#),
        (r#"{"type":"integer","default":7}"#, "7"),
        (r#"{"enum":[null,"on"]}"#, r#""on""#),
        (r#"{"const":3}"#, "3"),
        (r#"{"type":"string","format":"date"}"#, r#""2024-03-15""#),
        (r#"{"pattern":"^[A-Z]{2}-\\d+$"}"#, r#""AA-00""#),
        (r#"{"pattern":"^x+$","minLength":5}"#, r#""xxxxx""#),
        (r#"{"type":"string","minLength":6}"#, r#""testte""#),
        (r#"{"type":"string","maxLength":2}"#, r#""te""#),
        (r#"{"type":"integer","exclusiveMinimum":10}"#, "11"),
        (r#"{"type":"integer","maximum":-4}"#, "-4"),
        (r#"{"type":"integer","minimum":21,"multipleOf":5}"#, "25"),
        (
            r#"{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}"#,
            "0.5",
        ),
        (r#"{"anyOf":[{"type":"null"},{"type":"boolean"}]}"#, "false"),
        (
            r#"{"items":{"type":"integer"},"minItems":3,"uniqueItems":true}"#,
            "[1,2,3]",
        ),
        (
            r#"{"allOf":[{"required":["a"]},{"properties":{"a":{"const":1}}}]}"#,
            r#"{"a":1}"#,
        ),
        (r##"{"$ref":"#/$defs/node"}"##, r#"{"children":[]}"#),
    ] {
        assert_eq!(example_of(schema), expected, "{schema}");
    }
}

#[test]
fn a_greedy_schema_gets_a_bounded_answer() {
    let list = |item: &str| format!(r#"{{"type":"array","minItems":1000000000,"items":{item}}}"#);
    for schema in [
        list(&list(&list(r#"{"type":"string","minLength":999999999}"#))),
        r#"{"pattern":"((a{1000}){1000}){1000}"}"#.to_owned(),
        r##"{"$ref":"#/properties/x"}"##.to_owned(),
    ] {
        assert!(example_of(&schema).len() < 200_000, "{schema}");
    }
}

#[test]
fn what_is_not_a_schema_gives_no_arguments() {
    for schema in ["null", "true", "[]", r#"{"type":7}"#, r#"{"required":3}"#] {
        let arguments = example_arguments(&Json::parse(schema).unwrap());
        assert_eq!(arguments.to_string(), "{}", "{schema}");
    }
}
