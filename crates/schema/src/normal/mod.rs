//! One spelling for JSON Schemas that mean the same.
//!
//! The result is in the 2020-12 dialect, with local references inlined, sets sorted and unions
//! flattened. Two edges that say nothing of how a server behaves are dropped as well:
//! `additionalProperties: false`, and the bounds of JavaScript's safe integers. An [`ExactSchema`]
//! keeps them.

mod dialect;
mod inline;
mod keywords;
mod union;

use mcp_parity_model::{Json, Object};

use crate::reference::resolve;
use crate::walk::subschemas_mut;
use inline::{NotInlinable, References, Resolution};
pub use keywords::sort_key;

/// Stands for a reference to the schema that many levels further out. Unlike a `$ref`, it does
/// not depend on the names of the author's types.
const RECURSION: &str = "x-recursion";
/// How often the unions of one schema are flattened, at most.
const MAX_ROUNDS: usize = 8;

/// The names in a schema's `type`; none if it has no such keyword.
pub fn types(schema: &Json) -> Vec<&str> {
    type_names(schema.get("type"))
}

fn type_names(keyword: Option<&Json>) -> Vec<&str> {
    match keyword {
        Some(Json::Array(names)) => names.iter().filter_map(Json::as_str).collect(),
        name => name.and_then(Json::as_str).into_iter().collect(),
    }
}

/// The types that a keyword constrains; none if it is for all of them.
fn constrained_types(keyword: &str) -> &'static [&'static str] {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            &["integer", "number"]
        }
        "minLength" | "maxLength" | "pattern" | "format" => &["string"],
        "items" | "prefixItems" | "minItems" | "maxItems" | "uniqueItems" | "contains" => {
            &["array"]
        }
        "properties"
        | "required"
        | "additionalProperties"
        | "patternProperties"
        | "propertyNames"
        | "minProperties"
        | "maxProperties" => &["object"],
        _ => &[],
    }
}

/// Whether `keyword` would have any bearing on the values that `schema` takes.
pub fn applies(keyword: &str, schema: &Json) -> bool {
    let (constrained, types) = (constrained_types(keyword), types(schema));
    constrained.is_empty() || types.is_empty() || types.iter().any(|t| constrained.contains(t))
}

/// About the length of the value as JSON.
pub fn weight(value: &Json) -> usize {
    match value {
        Json::Null | Json::Bool(_) => 5,
        Json::Number(number) => number.literal().len() + 1,
        Json::String(text) => text.len() + 3,
        Json::Array(items) => 2 + items.iter().map(weight).sum::<usize>(),
        Json::Object(members) => {
            let members = members.iter().map(|(key, v)| key.len() + 3 + weight(v));
            2 + members.sum::<usize>()
        }
    }
}

/// Nothing is fetched. A schema whose references cannot all be inlined within a size budget
/// keeps them, and its definitions.
pub fn normalize_schema(schema: &Json) -> Json {
    let run = |inlines| normalize_part(schema, schema, false, inlines);
    run(true)
        .or_else(|NotInlinable| run(false))
        .unwrap_or_else(|NotInlinable| schema.clone())
}

fn normalize_part(
    part: &Json,
    root: &Json,
    exact: bool,
    inlines: bool,
) -> Result<Json, NotInlinable> {
    let mut normalizer = Normalizer {
        legacy: dialect::is_legacy(root),
        exact,
        references: inlines.then(|| References::new(root)),
    };
    normalizer.schema(part.clone(), 0)
}

/// A schema whose normal form takes just the values that a validator lets through, unless it has
/// `unevaluatedProperties` or `unevaluatedItems`, which depend on what is moved or dropped.
///
/// A recursive `$ref` stays in place, until [`expand`](Self::expand) is asked for it.
#[derive(Debug, Clone)]
pub struct ExactSchema<'a> {
    root: &'a Json,
    /// None if its references cannot all be inlined.
    inlined: Option<Json>,
}

impl<'a> ExactSchema<'a> {
    pub fn new(root: &'a Json) -> Self {
        let inlined = normalize_part(root, root, true, true).ok();
        Self { root, inlined }
    }

    pub fn normal(&self) -> Json {
        self.inlined.clone().unwrap_or_else(|| self.part(self.root))
    }

    /// A part of the normal form, with its own `$ref` inlined if it has one. `None` if that leads
    /// to another document, or nowhere.
    pub fn expand(&self, part: &Json) -> Option<Json> {
        let mut keywords = part.as_object()?.clone();
        if let Some(reference) = keywords.shift_remove("$ref") {
            let target = resolve(self.root, reference.as_str()?)?;
            union::absorb(&mut keywords, self.part(target));
        }
        Some(Json::Object(keywords))
    }

    fn part(&self, part: &Json) -> Json {
        let run = |inlines| normalize_part(part, self.root, true, inlines);
        run(self.inlined.is_some())
            .or_else(|NotInlinable| run(false))
            .unwrap_or_else(|NotInlinable| part.clone())
    }
}

struct Normalizer<'a> {
    /// Draft 7 or earlier, where the siblings of a `$ref` do not count.
    legacy: bool,
    /// Whether this is for an [`ExactSchema`].
    exact: bool,
    /// None when references stay as they are.
    references: Option<References<'a>>,
}

impl Normalizer<'_> {
    /// `level` counts the schemas around this one in the result.
    fn schema(&mut self, schema: Json, level: usize) -> Result<Json, NotInlinable> {
        let mut keywords = match schema {
            Json::Object(keywords) => keywords,
            Json::Bool(true) => Object::new(),
            other => return Ok(other),
        };
        if self.exact && self.legacy {
            dialect::drop_later_keywords(&mut keywords);
        }
        dialect::modernize(&mut keywords, self.legacy);
        if !self.exact {
            dialect::read_nullable(&mut keywords);
            if keywords.get("additionalProperties") == Some(&Json::Bool(false)) {
                keywords.shift_remove("additionalProperties");
            }
        }
        if self.references.is_some() {
            keywords.retain(|keyword, _| !matches!(keyword.as_str(), "$defs" | "definitions"));
        }
        for (keyword, value) in &mut keywords {
            let inner = level + usize::from(!union::dissolves(keyword, value));
            for subschema in subschemas_mut(keyword, value) {
                *subschema = self.schema(std::mem::take(subschema), inner)?;
            }
        }
        if let Some(target) = self.inline(&mut keywords, level)? {
            union::absorb(&mut keywords, target);
        }
        self.simplify(&mut keywords);
        Ok(Json::Object(keywords))
    }

    /// Tidying can leave a union with one branch, and that branch may bring a union of its own.
    fn simplify(&self, keywords: &mut Object) {
        let mut before = None;
        for _ in 0..MAX_ROUNDS {
            union::flatten(keywords);
            keywords::tidy(keywords);
            if !self.exact {
                keywords::drop_safe_integer_bounds(keywords);
                if keywords.get("additionalProperties") == Some(&Json::Bool(false)) {
                    keywords.shift_remove("additionalProperties");
                }
            }
            let sizes = union::sizes(keywords);
            if sizes == [0; 3] || before.replace(sizes) == Some(sizes) {
                break;
            }
        }
    }

    /// Takes a local `$ref` out of `keywords`, and gives what it stands for.
    fn inline(
        &mut self,
        keywords: &mut Object,
        level: usize,
    ) -> Result<Option<Json>, NotInlinable> {
        if self.references.is_some() && keywords.contains_key("$dynamicRef") {
            return Err(NotInlinable);
        }
        let reference = keywords.get("$ref").and_then(Json::as_str);
        let (Some(references), Some(reference)) = (&mut self.references, reference) else {
            return Ok(None);
        };
        let target = match references.enter(reference, level)? {
            Resolution::Remote => return Ok(None),
            Resolution::Recursive { .. } if self.exact => return Ok(None),
            Resolution::Recursive { levels } => Json::object([(RECURSION, levels.into())]),
            Resolution::Entered(target) => {
                let target = self.schema(target.clone(), level)?;
                self.references.iter_mut().for_each(References::leave);
                target
            }
        };
        keywords.shift_remove("$ref");
        Ok(Some(target))
    }
}
