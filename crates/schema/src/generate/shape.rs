//! What a schema says about the values that it takes, in the form that making one needs.
//!
//! Keywords that only exclude (`not`, `if`, `contains`) are left out, so a value of a shape may
//! still be invalid.

use crate::normalize_schema;
use mcp_parity_model::{Json, Number, excerpt};

use crate::generate::confine::names_files;

const MAX_DEPTH: usize = 12;
const MAX_NODES: usize = 2_000;
const MAX_DESCRIPTION: usize = 1_000;

#[derive(Debug, Clone, Default)]
pub(crate) struct ValueShape {
    /// The alternatives; never empty.
    pub(crate) forms: Vec<Alternative>,
    /// The schema's `examples`, then its `default`.
    pub(crate) suggested: Vec<Json>,
}

#[derive(Debug, Clone)]
pub(crate) enum Alternative {
    Null,
    Bool,
    Choice(Vec<Json>),
    Number(Range),
    Text(TextShape),
    List(ListShape),
    Record(Vec<PropertyShape>),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Range {
    pub(crate) whole: bool,
    pub(crate) low: Option<RangeEnd>,
    pub(crate) high: Option<RangeEnd>,
    pub(crate) step: Option<f64>,
}

#[derive(Debug, Clone)]
pub(crate) struct RangeEnd {
    pub(crate) value: Number,
    pub(crate) exclusive: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TextShape {
    pub(crate) min: usize,
    pub(crate) max: Option<usize>,
    pub(crate) format: Option<String>,
    pub(crate) pattern: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct ListShape {
    pub(crate) first: Vec<ValueShape>,
    /// The shape of the items after the first ones; none if there may be no more.
    pub(crate) rest: Option<Box<ValueShape>>,
    pub(crate) min: usize,
    pub(crate) max: Option<usize>,
    pub(crate) unique: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct PropertyShape {
    pub(crate) name: String,
    pub(crate) required: bool,
    /// Its name or its description says that it names files.
    pub(crate) is_path: bool,
    pub(crate) description: String,
    pub(crate) shape: ValueShape,
}

impl ValueShape {
    pub(crate) fn of(schema: &Json) -> Self {
        ShapeReader { nodes: MAX_NODES }.shape(&normalize_schema(schema), 0)
    }

    /// The first form that is not null, if there is one.
    pub(crate) fn main(&self) -> &Alternative {
        let mut forms = self.forms.iter();
        forms
            .find(|form| !matches!(form, Alternative::Null))
            .unwrap_or(&Alternative::Null)
    }

    /// The members of every alternative that is an object.
    pub(crate) fn members(&self) -> impl Iterator<Item = &PropertyShape> {
        self.forms.iter().flat_map(|form| match form {
            Alternative::Record(members) => members.as_slice(),
            _ => &[],
        })
    }

    pub(crate) fn member(&self, name: &str) -> Option<&PropertyShape> {
        self.members().find(|member| member.name == name)
    }

    pub(crate) fn item(&self, index: usize) -> Option<&Self> {
        self.forms.iter().find_map(|form| match form {
            Alternative::List(list) => list.item(index),
            _ => None,
        })
    }

    /// Whether some alternative has the type of `value`.
    pub(crate) fn takes_type_of(&self, value: &Json) -> bool {
        self.forms.iter().any(|form| match (form, value) {
            (Alternative::Choice(all), _) => {
                all.iter().any(|one| one.type_name() == value.type_name())
            }
            (Alternative::Number(range), Json::Number(number)) => {
                !range.whole || number.is_integer()
            }
            (Alternative::Null, Json::Null)
            | (Alternative::Bool, Json::Bool(_))
            | (Alternative::Text(_), Json::String(_))
            | (Alternative::List(_), Json::Array(_))
            | (Alternative::Record(_), Json::Object(_)) => true,
            _ => false,
        })
    }
}

impl ListShape {
    pub(crate) fn item(&self, index: usize) -> Option<&ValueShape> {
        self.first.get(index).or(self.rest.as_deref())
    }
}

impl TextShape {
    pub(crate) fn holds_length_of(&self, text: &str) -> bool {
        let length = text.chars().count();
        length >= self.min && self.max.is_none_or(|max| length <= max)
    }
}

impl Range {
    pub(crate) fn holds(&self, number: &Number) -> bool {
        let above =
            |low: &RangeEnd| *number > low.value || (!low.exclusive && *number == low.value);
        let below =
            |top: &RangeEnd| *number < top.value || (!top.exclusive && *number == top.value);
        let on_step = |step: f64| (number.as_f64() / step).fract() == 0.0;
        (!self.whole || number.is_integer())
            && self.low.as_ref().is_none_or(above)
            && self.high.as_ref().is_none_or(below)
            && self.step.is_none_or(on_step)
    }
}

struct ShapeReader {
    nodes: usize,
}

impl ShapeReader {
    fn shape(&mut self, schema: &Json, depth: usize) -> ValueShape {
        if depth > MAX_DEPTH || self.nodes == 0 {
            return ValueShape {
                forms: vec![Alternative::Null],
                ..ValueShape::default()
            };
        }
        self.nodes -= 1;
        let schema = &merged(schema);
        let mut suggested = schema.items_at("examples").to_vec();
        suggested.extend(schema.get("default").cloned());
        let mut forms = Vec::new();
        let union = ["anyOf", "oneOf"].into_iter();
        match union.into_iter().find(|k| !schema.items_at(k).is_empty()) {
            Some(keyword) => {
                for branch in schema.items_at(keyword) {
                    if self.nodes == 0 {
                        break;
                    }
                    let mut whole = schema.clone();
                    if let Some(keywords) = whole.as_object_mut() {
                        let own = [keyword, "examples", "default"];
                        keywords.retain(|key, _| !own.contains(&key.as_str()));
                    }
                    merge(&mut whole, branch);
                    let branch = self.shape(&whole, depth + 1);
                    forms.extend(branch.forms);
                    suggested.extend(branch.suggested);
                }
            }
            None if !schema.items_at("enum").is_empty() => {
                forms.push(Alternative::Choice(schema.items_at("enum").to_vec()));
            }
            None => {
                let names = types(schema).into_iter();
                forms.extend(names.filter_map(|name| self.form(name, schema, depth)));
            }
        }
        if forms.is_empty() {
            forms.push(Alternative::Null);
        }
        ValueShape { forms, suggested }
    }

    fn form(&mut self, name: &str, schema: &Json, depth: usize) -> Option<Alternative> {
        let count = |keyword| usize::try_from(schema.get(keyword)?.as_i64()?).ok();
        Some(match name {
            "null" => Alternative::Null,
            "boolean" => Alternative::Bool,
            "integer" | "number" => Alternative::Number(Range {
                whole: name == "integer",
                low: bound(schema, "minimum", "exclusiveMinimum"),
                high: bound(schema, "maximum", "exclusiveMaximum"),
                step: (schema.get("multipleOf").and_then(Json::as_number))
                    .map(Number::as_f64)
                    .filter(|step| step.is_normal() && *step > 0.0),
            }),
            "string" => Alternative::Text(TextShape {
                min: count("minLength").unwrap_or(0),
                max: count("maxLength"),
                format: schema.str_at("format").map(str::to_owned),
                pattern: schema.str_at("pattern").map(str::to_owned),
            }),
            "array" => Alternative::List(ListShape {
                first: (schema.items_at("prefixItems").iter().take(self.nodes))
                    .map(|item| self.shape(item, depth + 1))
                    .collect(),
                rest: match schema.get("items") {
                    Some(Json::Bool(false)) => None,
                    // A type that contains itself ends with an empty list.
                    Some(item) if item.get("x-recursion").is_some() => None,
                    None if schema.get("prefixItems").is_some() => None,
                    item => Some(Box::new(self.shape(item.unwrap_or(&Json::Null), depth + 1))),
                },
                min: count("minItems").unwrap_or(0),
                max: count("maxItems"),
                unique: schema.get("uniqueItems") == Some(&Json::Bool(true)),
            }),
            "object" => Alternative::Record(self.members(schema, depth)),
            _ => return None,
        })
    }

    fn members(&mut self, schema: &Json, depth: usize) -> Vec<PropertyShape> {
        let required = schema.items_at("required").iter().take(MAX_NODES);
        let required: Vec<_> = required.filter_map(Json::as_str).collect();
        let declared = schema.get("properties").and_then(Json::as_object);
        let other = schema.get("additionalProperties");
        let mut all: Vec<(&str, &Json)> = (declared.into_iter().flatten())
            .filter(|(_, schema)| **schema != Json::Bool(false))
            .map(|(name, schema)| (name.as_str(), schema))
            .collect();
        let undeclared = |name: &&&str| declared.is_none_or(|known| !known.contains_key(**name));
        let value = other.unwrap_or(&Json::Null);
        all.extend(required.iter().filter(undeclared).map(|n| (*n, value)));
        if all.is_empty() && depth > 0 {
            // A map has no names of its own. These are unsorted, and one looks like an index.
            all.extend(["b", "a", "1"].map(|name| (name, value)));
        }
        all.truncate(self.nodes);
        let member = |(name, schema): (&str, &Json)| PropertyShape {
            name: name.to_owned(),
            required: required.contains(&name),
            is_path: names_files(name, schema.str_at("description").unwrap_or_default()),
            description: excerpt(
                schema.str_at("description").unwrap_or_default(),
                MAX_DESCRIPTION,
            ),
            shape: self.shape(schema, depth + 1),
        };
        all.into_iter().map(member).collect()
    }
}

fn bound(schema: &Json, inclusive: &str, exclusive: &str) -> Option<RangeEnd> {
    [(exclusive, true), (inclusive, false)]
        .into_iter()
        .find_map(|(keyword, exclusive)| {
            let value = schema.get(keyword)?.as_number()?.clone();
            Some(RangeEnd { value, exclusive })
        })
}

/// The declared types, or else those that the other keywords suggest.
fn types(schema: &Json) -> Vec<&str> {
    let has = |keywords: &[&str]| keywords.iter().any(|key| schema.get(key).is_some());
    match schema.get("type") {
        Some(Json::String(name)) => vec![name],
        Some(Json::Array(names)) => names.iter().filter_map(Json::as_str).collect(),
        _ if has(&["x-recursion"]) => vec!["null"],
        _ if has(&["properties", "required"]) => vec!["object"],
        _ if has(&["items", "prefixItems"]) => vec!["array"],
        _ if has(&["minimum", "maximum"]) => vec!["number"],
        _ if has(&["pattern", "format", "minLength", "maxLength"]) => vec!["string"],
        _ => vec!["string", "number", "boolean", "null"],
    }
}

/// The schema with the branches of its `allOf` folded in.
fn merged(schema: &Json) -> Json {
    let mut whole = schema.clone();
    if let Some(keywords) = whole.as_object_mut() {
        keywords.shift_remove("allOf");
    }
    for branch in schema.items_at("allOf") {
        merge(&mut whole, &merged(branch));
    }
    whole
}

fn merge(schema: &mut Json, other: &Json) {
    let (Some(keywords), Some(other)) = (schema.as_object_mut(), other.as_object()) else {
        return;
    };
    for (keyword, value) in other {
        match (keywords.get_mut(keyword), value) {
            (Some(Json::Array(own)), Json::Array(more)) if keyword == "required" => {
                own.extend(more.iter().cloned());
            }
            (Some(own @ Json::Object(_)), Json::Object(_)) => merge(own, value),
            _ => drop(keywords.insert(keyword.clone(), value.clone())),
        }
    }
}
