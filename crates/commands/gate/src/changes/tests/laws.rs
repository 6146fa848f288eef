//! What has to hold for any two schemas, with the validator as the judge.

use std::cell::Cell;

use mcp_parity_model::{Impact, Json};
use mcp_parity_schema::SchemaValidator;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::schema_changes;

const NAMES: [&str; 3] = ["a", "b", "c"];
const TYPES: [&str; 7] = [
    "string", "integer", "number", "boolean", "null", "array", "object",
];
const PATTERNS: [&str; 6] = ["^a", "b$", "^[ab]*$", "^a+$", r"^\w{2}$", "."];

fn scalars() -> Vec<Value> {
    let all = json!([
        null, true, false, -1, 0, 1, 2, 3, 4, 0.5, 2.5, "", "a", "b", "ab", "aa", "abc", "-"
    ]);
    all.as_array().unwrap().clone()
}

/// Few enough that random schemas tell them apart.
fn values() -> Vec<Json> {
    let few = [
        json!(null),
        json!(1),
        json!(2.5),
        json!("a"),
        json!([]),
        json!({}),
    ];
    let mut all = [scalars(), vec![json!([]), json!({})]].concat();
    for inner in all.clone() {
        all.extend([
            json!([inner]),
            json!({"a": inner}),
            json!({"b": inner}),
            json!({"z": inner}),
        ]);
    }
    for x in &few {
        all.extend([
            json!({"a": {"a": x}}),
            json!({"a": {"b": x}}),
            json!({"a": [x]}),
        ]);
        all.extend([json!([[x]]), json!([{"a": x}]), json!([x, x, x])]);
        all.extend(
            few.iter()
                .flat_map(|y| [json!([x, y]), json!({"a": x, "b": y})]),
        );
    }
    all.into_iter().map(Json::from).collect()
}

fn keyword(inner: BoxedStrategy<Value>) -> BoxedStrategy<(&'static str, Value)> {
    let named =
        |names: &'static [&'static str], value: BoxedStrategy<Value>| (select(names), value);
    let numbers = &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let lengths = &[
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
    ];
    let schemas = &[
        "items",
        "items",
        "additionalProperties",
        "additionalProperties",
        "not",
        "if",
        "then",
        "contains",
    ];
    let lists = &["anyOf", "anyOf", "oneOf", "allOf", "prefixItems"];
    let by_name = btree_map(select(&NAMES[..]), inner.clone(), 1..3);
    prop_oneof![
        4 => named(&["type"], subsequence(&TYPES[..], 1..3).prop_map(|v| json!(v)).boxed()),
        2 => named(&["enum"], subsequence(scalars(), 1..4).prop_map(|v| json!(v)).boxed()),
        2 => named(numbers, (0..4).prop_map(|n| json!(n)).boxed()),
        2 => named(lengths, (0..3).prop_map(|n| json!(n)).boxed()),
        1 => named(&["multipleOf"], (1..5).prop_map(|n| json!(n)).boxed()),
        1 => named(&["pattern"], select(&PATTERNS[..]).prop_map(|p| json!(p)).boxed()),
        1 => named(&["uniqueItems", "nullable"], Just(json!(true)).boxed()),
        2 => named(&["required"], subsequence(&NAMES[..], 1..3).prop_map(|v| json!(v)).boxed()),
        4 => named(&["properties", "properties", "properties", "patternProperties"], by_name.prop_map(|m| json!(m)).boxed()),
        3 => named(schemas, inner.clone()),
        4 => named(lists, vec(inner, 1..4).prop_map(Value::Array).boxed()),
    ]
    .boxed()
}

fn schema(depth: u8) -> BoxedStrategy<Value> {
    let inner = match depth {
        0 => select(&TYPES[..])
            .prop_map(|name| json!({"type": name}))
            .boxed(),
        _ => prop_oneof![
            8 => schema(depth - 1),
            1 => any::<bool>().prop_map(Value::Bool),
            1 => Just(json!({"$ref": "#/$defs/d"})),
        ]
        .boxed(),
    };
    vec(keyword(inner), 1..4).prop_map(Value::from_iter).boxed()
}

fn pointers(schema: &Value, at: &str, found: &mut Vec<String>) {
    let name = at.rsplit('/').next().unwrap_or_default();
    let members: Vec<(String, &Value)> = match schema {
        Value::Object(members) => members.iter().map(|(k, v)| (k.clone(), v)).collect(),
        Value::Array(items) => (0..).map(|index| index.to_string()).zip(items).collect(),
        _ => return,
    };
    if schema.is_object() && !matches!(name, "properties" | "patternProperties" | "$defs") {
        found.push(at.to_owned());
    }
    for (key, member) in members {
        pointers(member, &format!("{at}/{key}"), found);
    }
}

/// A schema with a recursive definition, and a copy with a keyword set or removed here and there.
fn versions() -> impl Strategy<Value = (Value, Value)> {
    let edit = (
        any::<Index>(),
        proptest::option::of(keyword(schema(0))),
        any::<Index>(),
    );
    (schema(2), schema(0), vec(edit, 1..3)).prop_map(|(mut old, mut definition, edits)| {
        definition["items"] = json!({"$ref": "#/$defs/d"});
        old["$defs"] = json!({"d": definition});
        let mut new = old.clone();
        for (place, keyword, victim) in edits {
            let mut places = Vec::new();
            pointers(&new, "", &mut places);
            let place: &String = place.get(&places);
            let part = new.pointer_mut(place).unwrap().as_object_mut().unwrap();
            let own: Vec<_> = part.keys().filter(|key| *key != "$defs").cloned().collect();
            match keyword {
                Some((keyword, value)) => drop(part.insert(keyword.to_owned(), value)),
                None if own.is_empty() => {}
                None => drop(part.remove(victim.get(&own))),
            }
        }
        (old, new)
    })
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer or another run.
#[test]
fn a_safe_change_refuses_nothing_and_each_call_shown_is_refused() {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (300, RngSeed::Fixed(6));
    }
    let (values, safe, broken, shown) = (values(), Cell::new(0), Cell::new(0), Cell::new(0));
    let check = |old: &Value, new: &Value| {
        let compile = |schema: &Value| SchemaValidator::compile(&schema.clone().into()).unwrap();
        let (before, after) = (compile(old), compile(new));
        let is_lost =
            |value: &&Json| before.takes(value) == Some(true) && after.takes(value) == Some(false);
        let changes = schema_changes("inputSchema", old, new);
        let calls: Vec<_> = changes.iter().filter_map(|one| one.call.as_ref()).collect();
        prop_assert!(calls.iter().all(is_lost), "{old} to {new}: {changes:#?}");
        let is_safe = changes.iter().all(|change| change.impact == Impact::Safe);
        safe.set(safe.get() + usize::from(is_safe && !changes.is_empty()));
        // Arguments are always an object, but other values try the proof harder.
        let may_be_sent = |value: &&Json| new["type"] != "object" || value.as_object().is_some();
        if let Some(lost) = values.iter().filter(may_be_sent).find(is_lost) {
            prop_assert!(!is_safe, "{old} to {new} refuses {lost}");
            broken.set(broken.get() + 1);
            shown.set(shown.get() + usize::from(!calls.is_empty()));
        }
        Ok(())
    };
    let both_ways = |(old, new): (Value, Value)| check(&old, &new).and(check(&new, &old));
    if let Err(error) = TestRunner::new(config).run(&versions(), both_ways) {
        panic!("{}", error.to_string().lines().next().unwrap_or_default());
    }
    let [safe, broken, shown] = [safe, broken, shown].map(Cell::into_inner);
    println!("{safe} classed as safe; {broken} refuse a value, {shown} of them with a call");
    assert!(safe >= 50 && broken >= 50 && shown * 4 >= broken * 3);
}
