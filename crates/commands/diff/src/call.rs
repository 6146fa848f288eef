//! One generated call.

use std::rc::Rc;

use mcp_parity_model::Json;
use mcp_parity_schema::Traits;
use mcp_parity_upstream::Variation;

use crate::made_up::MadeUp;
use crate::target::Target;

#[derive(Debug, Clone)]
pub(crate) struct Call {
    /// The position of its target.
    pub(crate) target: usize,
    /// Where it passes on an id, this has the one that the first server made up.
    pub(crate) input: Json,
    pub(crate) traits: Rc<Traits>,
    pub(crate) delivery: Delivery,
    /// A reply that the API gives in place of the usual one.
    pub(crate) variation: Option<Rc<Variation>>,
    /// These two are known once it has been made.
    pub(crate) effect: Effect,
    pub(crate) made_up: Vec<MadeUp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delivery {
    Plain,
    AfterRestart,
    /// Several copies are in flight together.
    AtOnce,
}

/// What a call may have changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Nothing,
    /// Files in the workspace, which are quick to put back.
    Files,
    /// Something that only a fresh start undoes.
    Hidden,
}

impl Call {
    pub(crate) fn new(targets: &[Target], target: usize, input: Json) -> Self {
        Self {
            traits: Rc::new(targets[target].plan.traits(&input)),
            target,
            input,
            delivery: Delivery::Plain,
            variation: None,
            effect: Effect::Nothing,
            made_up: Vec::new(),
        }
    }

    pub(crate) fn with_input(&self, targets: &[Target], input: Json) -> Self {
        Self {
            traits: Rc::new(targets[self.target].plan.traits(&input)),
            input,
            ..self.clone()
        }
    }

    /// Whether a later call may answer otherwise without it.
    pub(crate) fn matters_later(&self) -> bool {
        self.effect != Effect::Nothing
            || !self.made_up.is_empty()
            || self.delivery == Delivery::AfterRestart
    }

    pub(crate) fn condition(&self) -> Option<&str> {
        Some(&self.variation.as_ref()?.condition)
    }

    pub(crate) fn is_odd(&self) -> bool {
        self.traits.iter().any(|one| one.is_odd)
    }

    /// Whether `other` has all that is peculiar about this call.
    pub(crate) fn is_part_of(&self, other: &Self) -> bool {
        self.target == other.target
            && [Delivery::Plain, other.delivery].contains(&self.delivery)
            && (self.variation.is_none() || self.condition() == other.condition())
            && self.traits.is_subset(&other.traits)
    }

    /// Whether it uses something that `earlier` named or was given.
    pub(crate) fn refers_to(&self, earlier: &Self) -> bool {
        let names = |call: &Self| {
            let texts = call.input.strings().into_iter();
            let last_parts = texts.filter_map(|text| text.rsplit("}}").next());
            Vec::from_iter(
                last_parts
                    .map(|text| text.trim().to_lowercase())
                    .filter(|text| !text.is_empty()),
            )
        };
        let theirs = names(earlier);
        earlier.made_up.iter().any(|made| made.is_in(&self.input))
            || names(self).iter().any(|own| {
                theirs
                    .iter()
                    .any(|other| other.contains(own) || own.contains(other))
            })
    }
}

/// Whether `calls` has a call like each of `parts`, in their order.
pub(crate) fn has_parts(calls: &[Call], parts: &[Call]) -> bool {
    let mut rest = calls.iter();
    parts
        .iter()
        .all(|part| rest.any(|call| part.is_part_of(call)))
}
