//! Tells which divergences have one cause.

use std::collections::BTreeSet;

use mcp_parity_model::{Difference, DifferenceKind, Json};
use mcp_parity_schema::{InputFault, traits};

use crate::target::Target;
use crate::trial::Trial;

/// A difference without its values: where it is, and who is on which side.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Symptom {
    /// Absent for what an SDK does alike for all its tools.
    target: Option<usize>,
    pub(crate) is_valid: bool,
    breach: Option<InputFault>,
    place: String,
    groups: Vec<Vec<String>>,
    /// How each side ended, if that is the difference.
    endings: Vec<String>,
}

impl Symptom {
    /// Those of the trial's last call, each once.
    pub(crate) fn all_of(trial: &Trial, targets: &[Target]) -> Vec<Self> {
        let (call, step) = (trial.last(), Some(trial.calls.len() - 1));
        let differences = trial.judged.comparison.differences.iter();
        let mut failing = differences
            .filter(|one| one.fails() && one.step == step)
            .peekable();
        let breach = failing
            .peek()
            .and_then(|_| targets[call.target].breach(&call.input));
        let mut symptoms = Vec::new();
        for difference in failing {
            let is_channel = difference.kind == DifferenceKind::Channel;
            let is_ending = is_channel || difference.kind == DifferenceKind::Outcome;
            let endings = difference.values.values().filter(|_| is_ending);
            let symptom = Self {
                target: (!(is_channel || (is_ending && breach.is_some()))).then_some(call.target),
                is_valid: breach.is_none(),
                breach: breach.filter(|_| is_ending && !is_channel),
                place: any_position(difference).replace("[*]", ""),
                groups: difference.groups.clone(),
                endings: endings.map(Json::to_string).collect(),
            };
            if !symptoms.contains(&symptom) {
                symptoms.push(symptom);
            }
        }
        symptoms
    }

    /// Whether it shows nothing that `other` does not. What differs on valid input, and in the
    /// same way on invalid input, has one cause.
    pub(crate) fn is_told_by(&self, other: &Self) -> bool {
        let is_alike = (self.target, &self.groups, &self.endings)
            == (other.target, &other.groups, &other.endings);
        // If two lists have different items, the values inside those items differ too.
        let inside = self.place.strip_prefix(&other.place);
        let is_inside = inside.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        self == other || (is_alike && is_inside && other.is_valid)
    }

    /// Whether only values differ, as a clock might make them.
    pub(crate) fn is_of_values(&self) -> bool {
        self.endings.is_empty()
    }

    pub(crate) fn is_of_one_tool(&self) -> bool {
        self.target.is_some()
    }
}

/// The path, with a wildcard for each position and each file, since those depend on the input.
pub(crate) fn any_position(difference: &Difference) -> String {
    if difference.kind == DifferenceKind::Files {
        return "$.files".to_owned();
    }
    let parts = difference.path.split('[').map(|part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        match rest.starts_with(']') && rest.len() < part.len() {
            true => format!("*{rest}"),
            false => part.to_owned(),
        }
    });
    Vec::from_iter(parts).join("[")
}

/// How far a cause has been checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Confirmation {
    Seen,
    Confirmed,
    /// It did not come back from a fresh start.
    Vanished,
}

/// One finding: the smallest input that shows it, and the calls that it stands for.
#[derive(Debug)]
pub(crate) struct Cause {
    /// The one that shrinking kept.
    pub(crate) symptom: Symptom,
    pub(crate) trial: Trial,
    /// All that the smallest input shows.
    pub(crate) symptoms: Vec<Symptom>,
    pub(crate) is_shrunk: bool,
    pub(crate) standing: Confirmation,
    /// How many calls the servers had had before it.
    pub(crate) history: usize,
    /// How many further inputs with its symptom were shrunk, in search of another cause.
    pub(crate) retries: usize,
    pub(crate) calls: usize,
    pub(crate) targets: BTreeSet<usize>,
    /// The other targets whose own findings it has taken in.
    pub(crate) absorbed: Vec<usize>,
}

impl Cause {
    pub(crate) fn shows(&self, symptom: &Symptom) -> bool {
        self.symptoms.iter().any(|own| symptom.is_told_by(own))
    }

    /// Whether `input` has all that is peculiar about the smallest one.
    pub(crate) fn explains(&self, input: &Json) -> bool {
        traits(&self.trial.last().input).is_subset(&traits(input))
    }

    /// Whether one input, by itself, gave the very same differences in both. Any likeness short of
    /// that could put a second bug behind the first.
    fn repeats(&self, other: &Self) -> bool {
        let ([own], [theirs]) = (&*self.trial.calls, &*other.trial.calls) else {
            return false;
        };
        let [shown, repeated] = [self, other].map(|cause| {
            let failing = cause
                .trial
                .judged
                .comparison
                .differences
                .iter()
                .filter(|one| one.fails());
            failing.map(|one| (one.kind, &one.path, &one.groups, &one.values))
        });
        own.target != theirs.target
            && own.input == theirs.input
            && own
                .input
                .as_object()
                .is_some_and(|members| !members.is_empty())
            && (self.standing, self.symptom.is_valid) == (other.standing, other.symptom.is_valid)
            && shown.eq(repeated)
    }
}

/// Keeps the first of the causes that several tools repeat, with the calls of all.
pub(crate) fn fold_across_tools(causes: Vec<Cause>) -> Vec<Cause> {
    let mut kept: Vec<Cause> = Vec::new();
    for cause in causes {
        match kept.iter_mut().find(|first| cause.repeats(first)) {
            Some(first) => {
                let own = cause.trial.last().target;
                first.calls += cause.calls;
                first.targets.extend(cause.targets.into_iter().chain([own]));
                first.absorbed.push(own);
            }
            None => kept.push(cause),
        }
    }
    kept
}
