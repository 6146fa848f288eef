//! Estimates the work of validating against a schema, before the validator is run.

use mcp_parity_model::{Json, Limit, Limits};

use super::Obstacle;
use crate::reference::{local_pointer, moves_the_base, resolve};
use crate::walk::{children, depth};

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
            // The validator refuses a reference that is no IRI, and may take one that does not
            // begin with `#` to a place that was not weighed.
            let is_iri = fluent_uri::IriRef::parse(reference).is_ok();
            let is_plain = is_iri && reference.starts_with('#') && !rebased;
            if !is_plain || local_pointer(self.root, reference).is_none() {
                return Err(Obstacle::Foreign(reference.to_owned()));
            }
            let target = resolve(self.root, reference).ok_or(Obstacle::Invalid)?;
            self.follow(target, same_value, rebased)?;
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
