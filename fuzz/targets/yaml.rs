//! The YAML tree holds what `serde_yaml` reads, at real places, and gives back what was written.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/spec/src/mistake.rs"]
mod mistake;
#[allow(dead_code)]
#[path = "../../crates/spec/src/paths.rs"]
mod paths;
#[allow(dead_code, unused_imports)]
#[path = "../../crates/spec/src/yaml/mod.rs"]
mod yaml;

use libfuzzer_sys::fuzz_target;
use mcp_parity_model::{Json, Limits};
use mistake::Mistake;
use serde_yaml::Value as Theirs;
use yaml::{NodeKind, Source, YamlNode, YamlValue};

fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.yaml", text.to_owned());
    let (documents, mistakes) = yaml::parse(&source, &Limits::DEFAULT);
    for mistake in &mistakes {
        assert!(mistake.to_string().contains("fuzz.yaml:"));
    }
    for document in &documents {
        check_places(document, &source);
    }
    // `serde_yaml` applies no merges, misreads repeated anchors, and has YAML 1.1's line breaks.
    if let ([document], []) = (&documents[..], &mistakes[..])
        && !text.contains("<<")
        && text.matches('&').count() < 2
        && !text.contains(['\u{85}', '\u{2028}', '\u{2029}', '\u{feff}'])
        && let Ok(theirs) = serde_yaml::from_str(source.text())
    {
        assert!(is_same(document, &theirs), "{document:?}\n{theirs:?}");
    }

    check_round_trip(text, Json::from(text));
    // Deeper values pass the limit on nesting.
    if let Ok(json) = Json::parse(text)
        && text.matches(['[', '{']).count() < 100
    {
        check_round_trip("key", json);
    }
});

fn check_places(node: &YamlNode, source: &Source) {
    assert!(source.text().is_char_boundary(node.offset));
    assert!(source.position(node.offset).line > 0);
    match &node.value {
        YamlValue::List(items) => items.iter().for_each(|item| check_places(item, source)),
        YamlValue::Map(entries) => entries.iter().for_each(|entry| {
            check_places(&entry.key_node(), source);
            check_places(&entry.node, source);
        }),
        YamlValue::Scalar(..) | YamlValue::Invalid => {}
    }
}

fn is_same(node: &YamlNode, theirs: &Theirs) -> bool {
    match (&node.value, theirs) {
        (YamlValue::Scalar(_, NodeKind::Null), Theirs::Null) => true,
        (YamlValue::Scalar(_, NodeKind::Bool(ours)), Theirs::Bool(theirs)) => ours == theirs,
        // A number that no float can hold is text to `serde_yaml`.
        (YamlValue::Scalar(ours, NodeKind::Text | NodeKind::Number), Theirs::String(theirs)) => {
            ours == theirs
        }
        (YamlValue::Scalar(spelling, NodeKind::Number), Theirs::Number(theirs)) => {
            let ours = yaml::number(spelling).and_then(|json| Some(json.as_number()?.as_f64()));
            ours == theirs.as_f64().filter(|value| value.is_finite())
        }
        (YamlValue::List(ours), Theirs::Sequence(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b))
        }
        (YamlValue::Map(ours), Theirs::Mapping(theirs)) => {
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(entry, (key, value))| {
                    key.as_str().is_none_or(|key| key == entry.key) && is_same(&entry.node, value)
                })
        }
        _ => false,
    }
}

fn check_round_trip(key: &str, value: Json) {
    let written = mcp_parity_model::yaml::entry(key, &value, 0);
    let source = Source::new("written.yaml", written.clone());
    let (documents, mistakes) = yaml::parse(&source, &Limits::DEFAULT);
    assert_eq!(mistakes, [], "{written}");
    let (read, given) = (to_json(&documents[0]), Json::object([(key, value)]));
    assert!(read.is_identical(&given), "{written}\nreads as {read}");
}

fn to_json(node: &YamlNode) -> Json {
    match &node.value {
        YamlValue::Scalar(text, NodeKind::Text) => Json::from(&**text),
        YamlValue::Scalar(_, NodeKind::Null) => Json::Null,
        YamlValue::Scalar(_, NodeKind::Bool(value)) => Json::Bool(*value),
        YamlValue::Scalar(text, NodeKind::Number) => yaml::number(text).unwrap(),
        YamlValue::List(items) => Json::Array(items.iter().map(to_json).collect()),
        YamlValue::Map(entries) => {
            Json::object(entries.iter().map(|e| (&*e.key, to_json(&e.node))))
        }
        YamlValue::Invalid => panic!("no mistake was reported"),
    }
}
