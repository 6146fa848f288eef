//! One case across the implementations.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use mcp_parity_model::{Difference, Observation, Revision, Verdict};

use crate::answer::{self, Answer};
use crate::ledger::{Ledger, Subject};
use crate::partition::{Rifts, named};
use crate::settings::{Acceptor, Comparer, Rules};
use crate::volatile::Window;

/// What one implementation did in a case.
#[derive(Debug, Clone, Copy)]
pub struct Side<'a> {
    id: &'a str,
    observations: &'a [Observation],
    window: Window,
    revision: Option<Revision>,
}

impl<'a> Side<'a> {
    /// There is one observation for each step that ran, with private paths already masked.
    /// Times between `started` and `ended` count as "now".
    pub fn new(
        id: &'a str,
        observations: &'a [Observation],
        started: DateTime<Utc>,
        ended: DateTime<Utc>,
    ) -> Self {
        Self {
            id,
            observations,
            window: Window::new(started, ended),
            revision: None,
        }
    }

    /// Says which revision it ran under, and so which fields it could have sent.
    pub fn under(self, revision: Option<Revision>) -> Self {
        Self { revision, ..self }
    }
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CaseDiff {
    pub verdict: Verdict,
    /// Implementations with no real difference between them, accepted or not; largest first.
    pub groups: Vec<Vec<String>>,
    pub differences: Vec<Difference>,
    /// The positions, in the list given to [`Acceptor::new`], of the entries that were needed.
    pub used_accepts: BTreeSet<usize>,
}

/// Compares each step among the sides that reached it. `steps` has the settings of each step.
///
/// A side with no observation is left out. The order of `sides` does not matter.
pub fn compare_case(
    case_id: &str,
    tool: &str,
    sides: &[Side<'_>],
    steps: &[&Comparer],
    acceptor: &Acceptor,
) -> CaseDiff {
    let mut sides: Vec<_> = sides
        .iter()
        .filter(|s| !s.observations.is_empty())
        .collect();
    sides.sort_by_key(|side| side.id);
    let ids: Vec<_> = sides.iter().map(|side| side.id).collect();
    let revisions = sides.iter().map(|side| side.revision).collect();
    let mut rifts = Rifts::new(ids.len());
    let (mut differences, mut used_accepts) = (Vec::new(), BTreeSet::new());
    let no_settings = Comparer::default();

    for step in 0.. {
        let answers = answers_to(step, &sides);
        if answers.len() < 2 {
            break;
        }
        if are_identical(&answers) {
            continue;
        }
        let called = answers.iter().filter_map(|a| a.observation.tool());
        let tools: Vec<_> = called.chain([tool]).collect();
        let rules = Rules {
            comparer: steps.get(step).copied().unwrap_or(&no_settings),
            entries: acceptor.entries(Some(case_id), &tools),
            revisions: &revisions,
        };
        let mut ledger = Ledger::new(Subject::Step { case_id, step }, &ids, &rules);
        answer::compare(&mut ledger, &answers);
        let findings = ledger.finish();
        differences.extend(findings.differences);
        used_accepts.extend(findings.used_accepts);
        rifts.merge(&findings.rifts);
    }
    CaseDiff {
        verdict: verdict(ids.len(), &differences),
        groups: named(rifts.groups(), &ids),
        differences,
        used_accepts,
    }
}

fn answers_to<'a>(step: usize, sides: &[&Side<'a>]) -> Vec<Answer<'a>> {
    let answers = sides.iter().enumerate().filter_map(|(side, ran)| {
        Some(Answer {
            side,
            observation: ran.observations.get(step)?,
            window: ran.window,
        })
    });
    answers.collect()
}

fn are_identical(answers: &[Answer]) -> bool {
    let first = answers[0].observation;
    first.files.values().all(|file| file.unread.is_none())
        && (answers[1..].iter()).all(|answer| answer.observation.is_identical(first))
}

fn verdict(sides: usize, differences: &[Difference]) -> Verdict {
    if sides < 2 {
        Verdict::NotCompared
    } else if differences.iter().any(Difference::fails) {
        Verdict::Diverge
    } else if differences.iter().any(|d| d.accepted.is_some()) {
        Verdict::Accepted
    } else if differences.is_empty() {
        Verdict::Agree
    } else {
        Verdict::Cosmetic
    }
}
