//! Walking the subschemas of a schema, and weighing it before it is run.

use mcp_parity_model::{Json, Limit, Limits};

use super::Obstacle;

const MAX_CHAIN: usize = 64;

/// Keywords whose subschemas apply to the same value as the schema that has them.
const IN_PLACE: &[&str] = &[
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
];

/// A subschema, with its keyword and the name or index under that keyword.
type Child<'a> = (&'a str, Option<String>, &'a Json);

fn children(schema: &Json) -> Vec<Child<'_>> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let keyword = keyword.as_str();
        match (keyword, value) {
            (
                "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas"
                | "dependencies",
                Json::Object(members),
            ) => found.extend(members.iter().map(|(k, v)| (keyword, Some(k.clone()), v))),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Json::Array(items)) => {
                let items = items.iter().enumerate();
                found.extend(items.map(|(i, v)| (keyword, Some(i.to_string()), v)));
            }
            (
                "not"
                | "if"
                | "then"
                | "else"
                | "items"
                | "additionalItems"
                | "contains"
                | "additionalProperties"
                | "propertyNames"
                | "unevaluatedItems"
                | "unevaluatedProperties"
                | "contentSchema",
                _,
            ) => found.push((keyword, None, value)),
            _ => {}
        }
    }
    found
}

/// Calls `each` with every subschema and the keys that lead to it, without following references.
pub fn visit<'a>(schema: &'a Json, each: &mut impl FnMut(&[String], &'a Json)) {
    fn descend<'a>(
        schema: &'a Json,
        path: &mut Vec<String>,
        each: &mut impl FnMut(&[String], &'a Json),
    ) {
        each(path, schema);
        for (keyword, name, child) in children(schema) {
            let length = path.len();
            path.push(keyword.to_owned());
            path.extend(name);
            descend(child, path, each);
            path.truncate(length);
        }
    }
    descend(schema, &mut Vec::new(), each);
}

/// The JSON pointer of a reference into the same document.
fn local_pointer(reference: &str) -> Option<String> {
    let fragment = fluent_uri::IriRef::parse(reference).ok()?.fragment()?;
    let pointer = fragment.decode().to_string_lossy().into_owned();
    let is_local = reference.starts_with('#') && (pointer.is_empty() || pointer.starts_with('/'));
    is_local.then_some(pointer)
}

/// An inner `$id` changes what `#` means.
fn moves_the_base(schema: &Json) -> bool {
    schema.str_at("$id").or(schema.str_at("id")).is_some()
}

/// A reference into the schema itself that leads nowhere.
pub(crate) fn dangling_reference(root: &Json) -> Option<&str> {
    let (mut dangling, mut is_sure) = (None, true);
    visit(root, &mut |path, schema| {
        is_sure &= path.is_empty() || !moves_the_base(schema);
        let leads_nowhere = |reference: &&str| {
            local_pointer(reference).is_some_and(|pointer| root.at_pointer(&pointer).is_none())
        };
        dangling = dangling.or(schema.str_at("$ref").filter(leads_nowhere));
    });
    dangling.filter(|_| is_sure)
}

pub(super) fn depth(value: &Json) -> usize {
    match value {
        Json::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Json::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn size(value: &Json) -> usize {
    1 + match value {
        Json::Array(items) => items.iter().map(size).sum(),
        Json::Object(members) => members.values().map(size).sum(),
        _ => 0,
    }
}

/// What it takes to follow every reference of a schema once.
#[derive(Default)]
pub(super) struct Cost {
    steps: usize,
    /// References back to a schema that was being followed.
    recursions: usize,
}

impl Cost {
    pub(super) fn of(root: &Json, limits: &Limits) -> Result<Self, Obstacle> {
        let mut weighing = Weighing {
            root,
            limits,
            chain: Vec::new(),
            cost: Self::default(),
        };
        weighing.follow(root, 0, false)?;
        Ok(weighing.cost)
    }

    pub(super) fn is_recursive(&self) -> bool {
        self.recursions > 0
    }

    /// An upper bound on the steps of trying every alternative on this value.
    pub(super) fn on(&self, value: &Json) -> usize {
        let levels = u32::try_from(depth(value)).unwrap_or(u32::MAX);
        let branches = self.recursions.max(1).saturating_pow(levels);
        branches
            .saturating_mul(self.steps)
            .saturating_mul(size(value))
    }
}

struct Weighing<'a> {
    root: &'a Json,
    limits: &'a Limits,
    chain: Vec<&'a Json>,
    cost: Cost,
}

impl<'a> Weighing<'a> {
    /// The schemas from `chain[same_value]` on all apply to one value.
    fn follow(
        &mut self,
        schema: &'a Json,
        same_value: usize,
        rebased: bool,
    ) -> Result<(), Obstacle> {
        self.cost.steps += 1;
        let is_dynamic = schema
            .get("$dynamicRef")
            .or(schema.get("$recursiveRef"))
            .is_some();
        if is_dynamic {
            return Err(Obstacle::Dynamic);
        }
        if let Some(bound) = self.limits.passed([(Limit::SchemaSteps, self.cost.steps)]) {
            return Err(Obstacle::References(bound));
        }
        if self.chain.len() > MAX_CHAIN {
            return Err(Obstacle::TooDeep);
        }
        if let Some(earlier) = self.chain.iter().position(|s| std::ptr::eq(*s, schema)) {
            self.cost.recursions += 1;
            return (earlier < same_value).then_some(()).ok_or(Obstacle::Loop);
        }
        let rebased = rebased || (!self.chain.is_empty() && moves_the_base(schema));
        self.chain.push(schema);
        if let Some(reference) = schema.str_at("$ref") {
            let pointer = local_pointer(reference).filter(|_| !rebased);
            let pointer = pointer.ok_or_else(|| Obstacle::Foreign(reference.to_owned()))?;
            self.follow(
                self.root.at_pointer(&pointer).ok_or(Obstacle::Invalid)?,
                same_value,
                rebased,
            )?;
        }
        for (keyword, _, child) in children(schema) {
            if IN_PLACE.contains(&keyword) {
                self.follow(child, same_value, rebased)?;
            } else if !matches!(keyword, "$defs" | "definitions") {
                self.follow(child, self.chain.len(), rebased)?;
            }
        }
        self.chain.pop();
        Ok(())
    }
}
