//! Keeps `docs/report.schema.json` true to the model.

use std::collections::BTreeSet;

use mcp_parity_model::*;
use serde::de::{self, Deserialize, Visitor};
use serde_json::{Value, json};

use crate::made_up::eventful;

fn schema() -> Value {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/report.schema.json");
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// The published schema lets later releases add fields; this one does not.
fn closed() -> Value {
    let mut schema = schema();
    schema["additionalProperties"] = false.into();
    let definitions = schema["$defs"].as_object_mut().unwrap().values_mut();
    for definition in definitions.filter(|definition| definition.get("properties").is_some()) {
        definition["additionalProperties"] = false.into();
    }
    schema
}

#[test]
fn a_report_is_valid_and_a_stray_field_is_not() {
    let options = jsonschema::options().should_validate_formats(true);
    let validator = options.build(&closed()).unwrap();
    let mut report = serde_json::to_value(eventful()).unwrap();
    let errors = validator
        .iter_errors(&report)
        .map(|error| error.to_string());
    assert_eq!(Vec::from_iter(errors), [""; 0]);
    report["results"][0]["stray"] = true.into();
    assert!(!validator.is_valid(&report));
}

/// Learns the fields or variants of a type by letting it ask for them. A sample would miss a new
/// field that is left out when it is empty.
struct Names<'a>(&'a mut &'static [&'static str]);

impl<'de> de::Deserializer<'de> for Names<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only the names are wanted"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.deserialize_struct(name, variants, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}

fn names<T: Deserialize<'static>>() -> BTreeSet<&'static str> {
    let mut names: &[&str] = &[];
    assert!(T::deserialize(Names(&mut names)).is_err());
    names.iter().copied().collect()
}

#[test]
fn the_schema_has_every_field_and_variant_of_the_model() {
    let schema = schema();
    let fields = |definition: &Value| {
        BTreeSet::from_iter(
            definition["properties"]
                .as_object()
                .unwrap()
                .keys()
                .cloned(),
        )
    };
    assert_eq!(json!(fields(&schema)), json!(names::<Report>()));
    let gathered = &schema["$defs"]["observation"]["properties"]["gathered"];
    assert_eq!(json!(fields(gathered)), json!(names::<Gathered>()));
    for (name, expected) in [
        ("tally", names::<Tally>()),
        ("run", names::<Run>()),
        ("basis", names::<MergeInputs>()),
        ("specOutline", names::<SpecOutline>()),
        ("caseOutline", names::<CaseOutline>()),
        ("toolCall", names::<ToolCall>()),
        ("server", names::<ServerRecord>()),
        ("result", names::<CaseResult>()),
        ("observation", names::<Observation>()),
        ("fileState", names::<FileState>()),
        ("failure", names::<Failure>()),
        ("wireMessage", names::<WireMessage>()),
        ("position", names::<Position>()),
        ("comparison", names::<Comparison>()),
        ("step", names::<StepSummary>()),
        ("difference", names::<Difference>()),
        ("finding", names::<Finding>()),
        ("ruleCoverage", names::<RuleCoverage>()),
        ("compare", names::<CompareSettings>()),
        ("accept", names::<Accept>()),
        ("assessment", names::<Assessment>()),
        ("reason", names::<Reason>()),
        ("hostFit", names::<HostFit>()),
        ("objection", names::<Objection>()),
        ("inventory", names::<Inventory>()),
        ("authorization", names::<Authorization>()),
        ("benchmark", names::<Benchmark>()),
        ("serverFigures", names::<ServerFigures>()),
        ("timedCase", names::<TimedCase>()),
        ("timing", names::<Timing>()),
        ("figure", names::<Figure>()),
        ("slowdown", names::<Slowdown>()),
    ] {
        assert_eq!(
            json!(fields(&schema["$defs"][name])),
            json!(expected),
            "{name}"
        );
    }
    for (place, expected) in [
        (
            "revision",
            Revision::ALL
                .iter()
                .map(|revision| revision.as_str())
                .collect(),
        ),
        ("decision", names::<Decision>()),
        ("reason/properties/concern", names::<Concern>()),
        ("reason/properties/severity", names::<Severity>()),
        ("objection/properties/reception", names::<Reception>()),
        ("authorization/properties/access", names::<Access>()),
        ("difference/properties/about", names::<ListedKind>()),
        ("differenceKind", names::<DifferenceKind>()),
        ("server/properties/status", names::<ServerStatus>()),
        ("result/properties/status", names::<Status>()),
        ("observation/properties/outcome", names::<Outcome>()),
        ("fileState/properties/kind", names::<FileKind>()),
        ("wireMessage/properties/direction", names::<Direction>()),
        ("comparison/properties/verdict", names::<Verdict>()),
        ("finding/properties/level", names::<Level>()),
        ("ruleCoverage/properties/status", names::<Coverage>()),
    ] {
        let variants = schema.pointer(&format!("/$defs/{place}/enum")).unwrap();
        assert_eq!(
            BTreeSet::deserialize(variants).ok(),
            Some(expected),
            "{place}"
        );
    }
    let codes = (0..=u8::MAX).filter(|code| Exit::try_from(*code).is_ok());
    assert_eq!(
        schema["properties"]["exitCode"]["enum"],
        json!(Vec::from_iter(codes))
    );
}
