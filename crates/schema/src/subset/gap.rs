//! A place where one schema may take what another refuses.

use std::rc::Rc;

use mcp_parity_model::{Json, Location};

#[derive(Debug, Clone, PartialEq)]
pub enum GapKind {
    Type,
    /// The second schema requires the property, and the first does not.
    Required,
    /// The first declares the property, and the second refuses it.
    Refused,
    /// The second constrains a property that the first takes without declaring it.
    Claimed,
    /// The second refuses undeclared properties.
    Closed,
    /// Values of the first's `enum`.
    Values(Vec<Json>),
    /// Only the second has an `enum`.
    Enumerated,
    /// A bound, a pattern or the like.
    Constraint(&'static str),
    /// Only the second keeps to the integers that JavaScript can hold.
    SafeIntegers,
    /// This keyword changed in a way that the comparison cannot follow.
    Unproved(String),
    /// The first declares the property, and the second takes it without declaring it.
    Undeclared,
    Default,
    /// A keyword that only informs, such as `description`.
    Guidance(&'static str),
}

impl GapKind {
    /// The other kinds refuse nothing.
    pub fn narrows(&self) -> bool {
        !matches!(self, Self::Undeclared | Self::Default | Self::Guidance(_))
    }
}

/// A way into a value.
#[derive(Debug, Clone, PartialEq)]
pub enum PathStep {
    Key(String),
    /// Any property that is not declared.
    OtherKey,
    Index(usize),
    /// The items from this index on.
    Rest(usize),
}

#[derive(Debug, Clone)]
pub struct SchemaGap {
    pub kind: GapKind,
    /// The two schemas at that place.
    pub first: Rc<Json>,
    pub second: Rc<Json>,
    /// From the place outwards, each step with the first side's schema around it.
    pub trail: Vec<(PathStep, Rc<Json>)>,
    /// Another branch of a union may take what this one refuses.
    pub in_union: bool,
    /// It lies behind a `$ref` that was not inlined.
    pub(super) is_referred: bool,
    /// Values that are likely to fall into it.
    pub suspects: Vec<Json>,
}

impl SchemaGap {
    pub(super) fn new(kind: GapKind, first: &Rc<Json>, second: &Rc<Json>) -> Self {
        Self {
            kind,
            first: Rc::clone(first),
            second: Rc::clone(second),
            trail: Vec::new(),
            in_union: false,
            is_referred: false,
            suspects: Vec::new(),
        }
    }

    pub(super) fn under(mut self, step: PathStep, around: &Rc<Json>) -> Self {
        self.trail.push((step, Rc::clone(around)));
        self
    }

    /// Whether it is `other` again, further down a recursive type.
    pub(super) fn echoes(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|gap| gap.trail.first().map(|(step, _)| step));
        self.is_referred
            && self.trail.len() > other.trail.len()
            && (&self.kind, own) == (&other.kind, theirs)
            && (&self.first, &self.second) == (&other.first, &other.second)
    }

    /// Its place in a value, as a JSONPath.
    pub fn path(&self) -> String {
        let steps = self.trail.iter().rev().map(|(step, _)| match step {
            PathStep::Key(key) => Location::root().key(key).to_string().split_off(1),
            PathStep::OtherKey => ".*".to_owned(),
            PathStep::Index(index) => format!("[{index}]"),
            PathStep::Rest(_) => "[*]".to_owned(),
        });
        format!("${}", steps.collect::<String>())
    }
}
