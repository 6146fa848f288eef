//! A validator lets the same values through a schema and through its normal form.
//!
//! The input is a series of choices, from which a well-formed schema and some values are made.
#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use mcp_parity_fuzz::check_normal_form;
use mcp_parity_model::Json;
use mcp_parity_schema::{ExactSchema, normalize_schema};
use serde_json::{Map, Value, json};

const TYPES: [&str; 7] = [
    "null", "string", "integer", "number", "object", "array", "boolean",
];
const NAMES: [&str; 2] = ["a", "b"];
/// Each may refer to those before it. A recursive reference would stay in the normal form.
const DEFINITIONS: usize = 2;
const KEYWORDS: &str = "type enum const anyOf oneOf allOf $ref not if then else properties \
    required additionalProperties patternProperties propertyNames dependentSchemas minProperties \
    items prefixItems contains minContains maxContains minItems uniqueItems \
    minimum maximum exclusiveMinimum exclusiveMaximum minLength description";
const DRAFT_7_KEYWORDS: &str = "additionalItems dependencies";

fuzz_target!(|bytes: &[u8]| {
    let mut maker = Maker {
        choices: Unstructured::new(bytes),
        draft_7: false,
        definitions: 0,
    };
    if let Ok((schema, values)) = maker.case() {
        check(schema, &values, maker.draft_7);
    }
});

fn check(schema: Value, values: &[Value], draft_7: bool) {
    let original = jsonschema::validator_for(&schema).unwrap();
    let schema = Json::from(schema);
    check_normal_form(&schema);
    let mut normals = vec![ExactSchema::new(&schema).normal()];
    // The plain form drops this on purpose, and reads later keywords in any dialect.
    if !draft_7 && !schema.to_string().contains("additionalProperties") {
        normals.push(normalize_schema(&schema));
    }
    for normal in normals {
        let validator = jsonschema::draft202012::new(&normal.to_value())
            .unwrap_or_else(|error| panic!("{schema}\nbecomes {normal}\n{error}"));
        for value in values {
            assert!(
                original.is_valid(value) == validator.is_valid(value),
                "{schema}\nbecomes {normal}\nand they differ on {value}"
            );
        }
    }
}

struct Maker<'a> {
    choices: Unstructured<'a>,
    draft_7: bool,
    /// How many can be referred to.
    definitions: usize,
}

impl Maker<'_> {
    fn case(&mut self) -> Result<(Value, Vec<Value>)> {
        self.draft_7 = self.choices.arbitrary()?;
        let mut definitions = Map::new();
        while self.definitions < DEFINITIONS {
            definitions.insert(self.definitions.to_string(), self.schema(2)?);
            self.definitions += 1;
        }
        let mut root = self.keywords(3)?;
        root.insert("definitions".into(), definitions.into());
        if self.draft_7 {
            let dialect = "http://json-schema.org/draft-07/schema#";
            root.insert("$schema".into(), dialect.into());
        }
        let mut values = plain_values();
        for value in plain_values() {
            values.extend([json!([value]), json!({ "a": value }), json!({ "b": value })]);
        }
        values.extend(self.several(|maker| maker.value(2))?);
        Ok((root.into(), values))
    }

    fn several<T>(&mut self, make: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.choices.int_in_range(1..=3)?;
        (0..count).map(|_| make(self)).collect()
    }

    fn by_name(&mut self, make: impl Fn(&mut Self) -> Result<Value>) -> Result<Value> {
        let members = self.several(|maker| Ok((*maker.choices.choose(&NAMES)?, make(maker)?)))?;
        Ok(members.into_iter().collect())
    }

    fn set_of(&mut self, words: &[&str]) -> Result<Value> {
        let mut chosen = self.several(|maker| maker.choices.choose(words).copied())?;
        chosen.sort_unstable();
        chosen.dedup();
        Ok(chosen.into())
    }

    fn value(&mut self, depth: u8) -> Result<Value> {
        match self.choices.int_in_range(0..=2)? {
            1 if depth > 0 => Ok(self.several(|maker| maker.value(depth - 1))?.into()),
            2 if depth > 0 => self.by_name(|maker| maker.value(depth - 1)),
            _ => self.choices.choose(&plain_values()).cloned(),
        }
    }

    fn schema(&mut self, depth: u8) -> Result<Value> {
        Ok(match self.choices.int_in_range(0..=7)? {
            1 => false.into(),
            2.. if depth > 0 => self.keywords(depth - 1)?.into(),
            _ => true.into(),
        })
    }

    fn keywords(&mut self, depth: u8) -> Result<Map<String, Value>> {
        let older = if self.draft_7 { DRAFT_7_KEYWORDS } else { "" };
        let known: Vec<_> = [KEYWORDS, older]
            .map(str::split_whitespace)
            .into_iter()
            .flatten()
            .collect();
        let members = self.several(|maker| {
            let keyword = *maker.choices.choose(&known)?;
            Ok((keyword.to_owned(), maker.value_of(keyword, depth)?))
        })?;
        let is_made = |(keyword, value): &(String, Value)| keyword == "const" || !value.is_null();
        Ok(members.into_iter().filter(is_made).collect())
    }

    /// Null if the keyword cannot stand here.
    fn value_of(&mut self, keyword: &str, depth: u8) -> Result<Value> {
        let schema = |maker: &mut Self| maker.schema(depth);
        Ok(match keyword {
            "type" => self.set_of(&TYPES)?,
            "required" => self.set_of(&NAMES)?,
            "const" => self.value(1)?,
            "enum" => {
                let mut values = self.several(|maker| maker.value(1))?;
                values.sort_by_key(Value::to_string);
                values.dedup();
                values.into()
            }
            "$ref" if self.definitions == 0 => Value::Null,
            "$ref" => {
                let index = self.choices.choose_index(self.definitions)?;
                format!("#/definitions/{index}").into()
            }
            "anyOf" | "oneOf" | "allOf" | "prefixItems" => self.several(schema)?.into(),
            "items" if self.draft_7 && self.choices.arbitrary()? => self.several(schema)?.into(),
            "dependencies" if self.choices.arbitrary()? => {
                self.by_name(|maker| maker.set_of(&NAMES))?
            }
            "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => {
                self.by_name(schema)?
            }
            "uniqueItems" => self.choices.arbitrary::<bool>()?.into(),
            "description" => "prose".into(),
            _ if ["min", "max", "exclusive"]
                .iter()
                .any(|bound| keyword.starts_with(bound)) =>
            {
                self.choices.int_in_range(0..=2)?.into()
            }
            _ => schema(self)?,
        })
    }
}

fn plain_values() -> Vec<Value> {
    serde_json::from_str(r#"[null, "", "a", 0, 1, 2, 0.5, true, [], {}]"#).unwrap()
}
