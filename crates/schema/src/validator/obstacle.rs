use std::fmt;

use mcp_parity_model::{Bound, Json, excerpt};

use super::SchemaValidator;

/// Why a value cannot be checked against a schema. It completes "it …".
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    /// The schema breaks its meta-schema, or a reference leads nowhere.
    Invalid,
    /// It is valid, but the validator refuses it for this reason, such as a pattern it cannot read.
    Uncompiled(String),
    /// References loop without moving into the value.
    Loop,
    /// A reference that is no pointer into the schema itself.
    Foreign(String),
    Dynamic,
    TooDeep,
    References(Bound),
    Pattern(Bound),
}

impl SchemaValidator {
    /// What keeps it from deciding on this value.
    pub fn obstacle_for(&self, value: &Json) -> Option<Obstacle> {
        let may_give_up = self.backtracks.is_some() || self.cost.is_recursive();
        may_give_up.then(|| self.decide(value).err()).flatten()
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid => write!(f, "is not valid"),
            Self::Uncompiled(why) => write!(f, "does not compile: {}", excerpt(why, 200)),
            Self::Loop => write!(f, "has a `$ref` loop"),
            Self::Foreign(reference) => {
                write!(
                    f,
                    "refers to `{}`, which is not fetched or followed",
                    excerpt(reference, 200)
                )
            }
            Self::Dynamic => write!(f, "has a dynamic reference, which is not followed"),
            Self::TooDeep => write!(f, "would be followed too deeply"),
            Self::References(bound) => write!(f, "takes more than {bound}"),
            Self::Pattern(bound) => write!(f, "has a `pattern` that takes more than {bound}"),
        }
    }
}
