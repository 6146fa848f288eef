//! Every user of the resolver reads a `$ref` in the same way.

use mcp_parity_model::{Json, Limits};
use mcp_parity_schema::{
    Obstacle, SchemaValidator, dangling_reference, example_arguments, gaps, normalize_schema,
    recursive_reference, reference_targets, resolve,
};
use serde_json::{Value, json};

/// A definition's name, and a way to spell it in a reference.
const SPELLINGS: [(&str, &str); 4] = [
    ("Node<T>", "#/$defs/Node%3CT%3E"),
    ("a/b~c", "#/$defs/a~1b~0c"),
    ("Größe", "#/%24defs/Gr%C3%B6%C3%9Fe"),
    ("100%", "#/$defs/100%25"),
];

fn referring(name: &str, reference: &str, definition: Value) -> Json {
    json!({"properties": {"a": {"$ref": reference}}, "required": ["a"], "$defs": {name: definition}}).into()
}

#[test]
fn an_escaped_name_is_followed() {
    let plain = json!({"properties": {"a": {"enum": [7]}}, "required": ["a"]}).into();
    for (name, reference) in SPELLINGS {
        let schema = referring(name, reference, json!({"enum": [7]}));
        assert_eq!(
            normalize_schema(&schema),
            normalize_schema(&plain),
            "{reference}"
        );
        assert!(gaps(&plain, &schema).is_empty(), "{reference}");
        assert_eq!(example_arguments(&schema), json!({"a": 7}).into());
        assert_eq!(dangling_reference(&schema), None);
        assert_eq!(recursive_reference(&schema), None);
        let validator = SchemaValidator::compile(&schema).expect(reference);
        assert_eq!(validator.takes(&json!({"a": 7}).into()), Some(true));
        assert_eq!(validator.takes(&json!({"a": 8}).into()), Some(false));
    }
}

#[test]
fn recursion_through_an_escaped_name_is_found() {
    for (name, reference) in SPELLINGS {
        let schema = referring(name, reference, json!({"items": {"$ref": reference}}));
        let place = recursive_reference(&schema);
        assert_eq!(place.as_deref(), Some("/properties/a/$ref"), "{reference}");
    }
}

#[test]
fn only_a_pointer_into_the_same_document_resolves() {
    let root: Json = json!({"$id": "urn:own", "$defs": {"A": {"$anchor": "a"}}}).into();
    assert_eq!(resolve(&root, "#"), Some(&root));
    assert_eq!(
        resolve(&root, "urn:own#/$defs/A"),
        root.at_pointer("/$defs/A")
    );
    for reference in ["urn:other#/$defs/A", "#a", "#/$defs/B", "#/%", "#/%ff", ""] {
        assert_eq!(resolve(&root, reference), None, "{reference}");
    }
}

#[test]
fn a_name_that_lacks_its_escapes_is_reported_as_unchecked() {
    let reference = "#/$defs/Node<T>";
    let schema = referring("Node<T>", reference, json!({"enum": [7]}));
    assert_eq!(example_arguments(&schema), json!({"a": 7}).into());
    let obstacle = SchemaValidator::compile_within(&schema, &Limits::DEFAULT).err();
    assert_eq!(obstacle, Some(Obstacle::Foreign(reference.to_owned())));
}

#[test]
fn targets_are_collected_through_other_targets_and_within_bounds() {
    let schema = json!({"$ref": "#/parts/a", "parts": {"a": {"items": {"$ref": "#"}}}, "not": {"$ref": "#/none"}});
    let targets = reference_targets(&schema.into());
    assert_eq!(Vec::from_iter(targets.keys()), ["#/parts/a", "#"]);

    // Each bit of `n` chooses how one letter of the same name is spelled.
    let spelled =
        |n: u32| String::from_iter((0..8).map(|bit| if n >> bit & 1 == 1 { "%61" } else { "a" }));
    let references = (0..256).map(|n| json!({"$ref": format!("#/{}", spelled(n))}));
    let schema =
        json!({"anyOf": Vec::from_iter(references), "aaaaaaaa": {"title": "x".repeat(500_000)}});
    assert_eq!(reference_targets(&schema.into()).len(), 4);
}
