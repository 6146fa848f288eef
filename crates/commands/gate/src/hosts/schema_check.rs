//! The tests of a tool's input schema that the rules of `hosts.yaml` choose from.

use std::collections::HashSet;

use mcp_parity_model::{Json, excerpt, pointer};
use mcp_parity_schema::{meta_schema_fault, recursive_reference, visit};
use serde::Deserialize;

use crate::breach::BrokenRule;

const BOUNDS: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "contains",
];

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub(crate) enum SchemaCheck {
    RootType,
    NoProperties,
    UndefinedRequired,
    RootKeyword { any: Vec<String> },
    ParameterKeyword { any: Vec<String> },
    Keyword { any: Vec<String> },
    Dialect { uri: String },
    Total { of: Measure, max: usize },
    InnerDescriptionLength { max: usize },
    NoItems,
    TypeArray,
    Format { allowed: Vec<String> },
    BesideReference { allowed: Vec<String> },
    UntypedObject,
    OpenObject,
    OptionalProperty,
    Bound,
    FancyPattern,
    CompoundEnum,
    HardReference,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Measure {
    Bytes,
    Properties,
    OptionalProperties,
    Unions,
    EnumValues,
    Levels,
}

/// A pointer from a subschema, and what is wrong there.
type SchemaFault = (String, String);

impl SchemaCheck {
    pub(crate) fn breaches(&self, tool: &str, root: &Json) -> Vec<BrokenRule> {
        let mut faults = Vec::from_iter(self.of_whole(root));
        visit(root, &mut |path, schema| {
            let found = self.of_part(path, schema).into_iter();
            faults.extend(found.map(|(below, what)| (pointer(path) + &below, what)));
        });
        let breach = |(place, what): SchemaFault| {
            BrokenRule::of_tool(tool, what).at(&format!("/inputSchema{place}"))
        };
        faults.into_iter().map(breach).collect()
    }

    fn of_whole(&self, root: &Json) -> Option<SchemaFault> {
        match self {
            Self::RootType if root.str_at("type") != Some("object") => {
                Some(fault("type", "is not `object`"))
            }
            Self::NoProperties if root.get("properties").is_none() => {
                Some(fault("properties", "is missing"))
            }
            Self::Dialect { uri } => meta_schema_fault(root, uri),
            Self::Total { of, max } => {
                let (total, unit) = of.of(root);
                (total > *max).then(|| (String::new(), format!("has {total} {unit}")))
            }
            Self::HardReference => recursive_reference(root).map(|at| (at, "is recursive".into())),
            _ => None,
        }
    }

    fn of_part(&self, path: &[String], schema: &Json) -> Vec<SchemaFault> {
        let keys = || {
            schema
                .as_object()
                .into_iter()
                .flat_map(|members| members.keys())
        };
        let present = |wanted: &dyn Fn(&str) -> bool, what: &str| {
            let found = keys().filter(|key| wanted(key));
            found.map(|key| fault(key, what)).collect()
        };
        let any_of = |any: &[String]| present(&|key| any.iter().any(|one| one == key), "is there");
        let when = |applies: bool, key: &str, what: &str| {
            Vec::from_iter(applies.then(|| fault(key, what)))
        };
        let is_parameter = matches!(path, [keyword, _] if keyword == "properties");
        match self {
            Self::RootKeyword { any } if path.is_empty() => any_of(any),
            Self::ParameterKeyword { any } if is_parameter => any_of(any),
            Self::Keyword { any } => any_of(any),
            Self::UndefinedRequired if path.is_empty() => {
                let is_defined = |name| schema.get("properties").and_then(|all| all.get(name));
                let names = schema.items_at("required").iter().enumerate();
                let undefined =
                    names.filter(|(_, name)| name.as_str().and_then(is_defined).is_none());
                let faults = undefined
                    .map(|(index, _)| (format!("/required/{index}"), "has no property".into()));
                faults.collect()
            }
            Self::InnerDescriptionLength { max } => {
                let length = schema
                    .str_at("description")
                    .map_or(0, |text| text.chars().count());
                when(
                    length > *max,
                    "description",
                    &format!("has {length} characters"),
                )
            }
            Self::NoItems => when(
                has_type(schema, "array") && schema.get("items").is_none(),
                "items",
                "is missing",
            ),
            Self::TypeArray => when(!schema.items_at("type").is_empty(), "type", "is a list"),
            Self::Format { allowed } => match schema.str_at("format") {
                Some(format) if has_type(schema, "string") => when(
                    allowed.iter().all(|one| one != format),
                    "format",
                    &format!("is `{}`", excerpt(format, 40)),
                ),
                _ => Vec::new(),
            },
            Self::BesideReference { allowed } if schema.get("$ref").is_some() => present(
                &|key| key != "$ref" && allowed.iter().all(|one| one != key),
                "stands beside `$ref`",
            ),
            Self::UntypedObject if !has_type(schema, "object") => present(
                &|key| ["properties", "required"].contains(&key),
                "is not on an object",
            ),
            Self::OpenObject => when(
                has_type(schema, "object")
                    && schema.get("additionalProperties") != Some(&Json::Bool(false)),
                "additionalProperties",
                "is not `false`",
            ),
            Self::OptionalProperty => optional_properties(schema)
                .into_iter()
                .map(|name| (pointer(["properties", name]), "is optional".into()))
                .collect(),
            Self::Bound => {
                let least = schema.get("minItems").and_then(Json::as_i64);
                let is_allowed = |key: &str| key == "minItems" && matches!(least, Some(0 | 1));
                present(&|key| BOUNDS.contains(&key) && !is_allowed(key), "is there")
            }
            Self::FancyPattern => when(
                schema.str_at("pattern").is_some_and(is_fancy),
                "pattern",
                "uses one",
            ),
            Self::CompoundEnum => {
                let is_compound = |value: &Json| matches!(value, Json::Array(_) | Json::Object(_));
                when(
                    schema.items_at("enum").iter().any(is_compound),
                    "enum",
                    "holds one",
                )
            }
            Self::HardReference => match (schema.str_at("$ref"), path) {
                (Some(target), _) if !target.starts_with('#') => when(true, "$ref", "is external"),
                (Some(_), [.., keyword, _]) => when(keyword == "allOf", "$ref", "is under `allOf`"),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}

impl Measure {
    fn of(self, root: &Json) -> (usize, &'static str) {
        let sum = |each: fn(&Json) -> usize| {
            let mut total = 0;
            visit(root, &mut |_, schema| total += each(schema));
            total
        };
        match self {
            Self::Bytes => (root.to_string().len(), "bytes"),
            Self::Properties => (sum(|schema| property_names(schema).count()), "properties"),
            Self::OptionalProperties => (
                sum(|schema| optional_properties(schema).len()),
                "optional properties",
            ),
            Self::Unions => (sum(|schema| is_union(schema).into()), "unions"),
            Self::EnumValues => (sum(|schema| schema.items_at("enum").len()), "enum values"),
            Self::Levels => {
                let mut deepest = 0;
                visit(root, &mut |path, _| {
                    deepest = deepest.max(path.iter().filter(|key| *key == "properties").count());
                });
                (deepest, "levels")
            }
        }
    }
}

fn fault(keyword: &str, what: &str) -> SchemaFault {
    (pointer([keyword]), what.to_owned())
}

fn has_type(schema: &Json, name: &str) -> bool {
    let mut listed = schema.items_at("type").iter();
    schema.str_at("type") == Some(name) || listed.any(|one| one.as_str() == Some(name))
}

fn is_union(schema: &Json) -> bool {
    schema.items_at("type").len() > 1 || !schema.items_at("anyOf").is_empty()
}

fn property_names(schema: &Json) -> impl Iterator<Item = &str> {
    let properties = schema.get("properties").and_then(Json::as_object);
    properties
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str())
}

fn optional_properties(schema: &Json) -> Vec<&str> {
    let required = schema.items_at("required").iter().filter_map(Json::as_str);
    let required: HashSet<_> = required.collect();
    let optional = property_names(schema).filter(|name| !required.contains(name));
    optional.collect()
}

/// Whether a pattern has a lookaround, a backreference or a word boundary.
fn is_fancy(pattern: &str) -> bool {
    let (mut characters, mut in_class) = (pattern.chars(), false);
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' => {
                let escaped = characters.next();
                if matches!(escaped, Some('b' | 'B' | 'k' | '1'..='9')) && !in_class {
                    return true;
                }
            }
            '[' => in_class = true,
            ']' => in_class = false,
            '(' if !in_class
                && ["?=", "?!", "?<=", "?<!"]
                    .iter()
                    .any(|s| rest.starts_with(s)) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}
