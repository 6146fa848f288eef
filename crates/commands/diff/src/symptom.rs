//! What a diverging call shows, in a form that other calls can show too.

use std::collections::BTreeSet;

use mcp_parity_compare::{Relation, Signature};
use mcp_parity_model::Difference;
use mcp_parity_schema::InputFault;

use crate::target::Target;
use crate::trial::Trial;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Symptom {
    /// Absent for what an SDK does alike for all its tools.
    pub(crate) target: Option<usize>,
    pub(crate) is_valid: bool,
    /// How the input is invalid, if that decides the outcome.
    pub(crate) breach: Option<InputFault>,
    pub(crate) signature: Signature,
    /// For an outcome on valid input, what the errors say.
    pub(crate) errors: BTreeSet<String>,
    /// Set where it is this very change of the value that matters.
    pub(crate) change: Option<String>,
}

impl Symptom {
    pub(crate) fn of(difference: &Difference, trial: &Trial, targets: &[Target]) -> Option<Self> {
        let step = difference.step?;
        let (call, answers) = (trial.calls_by_step().nth(step)?, trial.answers_at(step));
        let signature = Signature::of(
            difference,
            &Vec::from_iter(answers.iter().map(|(_, one)| *one)),
        );
        let target = &targets[call.target];
        let breach = target.breach(&call.input);
        let (is_habit, is_outcome) = (
            signature.relation.is_habit(),
            signature.relation == Relation::Outcome,
        );
        // Where replies are made up, a side that refuses an input shows it by sending nothing.
        let is_refusal = is_outcome || signature.is_of_request_list();
        let is_of_sdk = !target.is_unknown_tool() && (is_habit || (is_refusal && breach.is_some()));
        Some(Self {
            target: (!is_of_sdk).then_some(call.target),
            is_valid: is_habit || breach.is_none(),
            breach: breach.filter(|_| is_refusal),
            errors: match is_outcome && !is_of_sdk {
                true => signature.marks(difference, &answers),
                false => BTreeSet::new(),
            },
            signature,
            change: None,
        })
    }

    /// Whether it shows nothing that `other` does not. What differs on valid input, and in the
    /// same way on invalid input, has one cause.
    pub(crate) fn is_told_by(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.signature, &other.signature);
        // If two lists have different items, the values inside those items differ too.
        let is_inside = own
            .place
            .strip_prefix(&theirs.place)
            .is_some_and(|rest| rest.starts_with('.'))
            && self.is_of_values()
            && matches!(
                theirs.relation,
                Relation::Length | Relation::Order | Relation::Value
            )
            && own.sides.keys().eq(theirs.sides.keys());
        (self.target, self.breach, &self.errors, &self.change)
            == (other.target, other.breach, &other.errors, &other.change)
            && (other.is_valid || !self.is_valid)
            && (own == theirs || is_inside)
    }

    /// Whether only values differ, as a clock might make them.
    pub(crate) fn is_of_values(&self) -> bool {
        !matches!(
            self.signature.relation,
            Relation::Outcome | Relation::Channel | Relation::LostDetail
        )
    }

    pub(crate) fn may_be_volatile(&self) -> bool {
        use Relation::{Envelope, Files, Member, Order, Request, Value};
        matches!(
            self.signature.relation,
            Value | Order | Member | Files | Request | Envelope
        )
    }
}
