//! Puts the results of a case side by side, and judges those that no run saw together.

use std::cell::Cell;
use std::collections::HashMap;
use std::io;

use mcp_parity_model::{CaseResult, Comparison, Revision, Status, Texts, Verdict};
use mcp_parity_secrets::{has_unidentified_mark, identify};

use super::fit::{MergeLayout, MergeRound};
use super::{MergeError, PartialReport};
use crate::Judge;
use crate::collector::may_be_volatile;

type Held<'a> = HashMap<(Option<Revision>, &'a str), (&'a Comparison, &'a [CaseResult])>;

pub(super) struct Cases<'a> {
    parts: &'a [PartialReport],
    /// The cases of each part, by revision and id.
    held: Vec<Held<'a>>,
    /// How many diverge with a removed secret in them that has no fingerprint.
    with_secrets: usize,
    /// How many diverge where a second pass might have cleared them.
    unrepeated: usize,
}

impl<'a> Cases<'a> {
    pub(super) fn new(parts: &'a [PartialReport]) -> Self {
        let held = parts.iter().map(|part| {
            let cases = part.report.cases();
            let keyed = cases.map(|both| ((both.0.revision, both.0.case_id.as_str()), both));
            keyed.collect()
        });
        Self {
            parts,
            held: held.collect(),
            with_secrets: 0,
            unrepeated: 0,
        }
    }

    /// The case, with a result for each implementation.
    pub(super) fn join(
        &mut self,
        judge: &mut Judge,
        layout: &MergeLayout,
        round: &MergeRound,
        case_id: &'a str,
    ) -> Result<(Comparison, Vec<CaseResult>), MergeError> {
        let mut found = Vec::new();
        for (id, sources) in layout.implementations.iter().zip(&round.sources) {
            let holders = sources.iter().filter_map(|source| {
                let (case, results) = self.held[*source].get(&(round.revision, case_id))?;
                let result = results.iter().find(|of| of.implementation == *id)?;
                Some((*source, *case, result))
            });
            let holders: Vec<_> = holders.collect();
            if holders.len() != 1 && !sources.is_empty() {
                let message = format!("{} reports have `{case_id}` on {id}", holders.len());
                let help = "give every shard the same SPEC arguments, so that they split alike";
                return Err(MergeError::new(message, help));
            }
            found.push(holders.first().copied());
        }
        let Some(&(source, case, first)) = found.iter().flatten().next() else {
            return Err(MergeError::damaged(format!("no report has `{case_id}`")));
        };
        let mut case = case.clone();
        let results = layout.implementations.iter().zip(&found);
        let results = results.map(|(id, held)| match held {
            Some((.., result)) => (*result).clone(),
            None => unspoken(&first.run, id, &case),
        });
        let results: Vec<_> = results.collect();
        // A run that had them all compared them with their secrets still in, which is better.
        let sources = Vec::from_iter(found.iter().flatten().map(|(source, ..)| *source));
        if sources.iter().any(|other| *other != source) {
            self.compare(judge, &mut case, &results, &found)
                .map_err(|cause| {
                    MergeError::damaged(format!("`{case_id}` could not be compared: {cause}"))
                })?;
            let went_wrong = case.verdict.fails() || results.iter().any(|of| of.status.fails());
            case.rerun = went_wrong.then(|| self.rerun(&sources, &case));
        }
        // They are narrowed again, to the revisions of all reports.
        let differences = case.differences.iter_mut();
        (differences.flat_map(|of| &mut of.suggested_accept)).for_each(|of| of.revisions.clear());
        Ok((case, results))
    }

    /// As in a live run, further passes can clear a case that differs, or show any to be unstable.
    fn compare(
        &mut self,
        judge: &mut Judge,
        case: &mut Comparison,
        results: &[CaseResult],
        found: &[Option<(usize, &Comparison, &CaseResult)>],
    ) -> io::Result<()> {
        let (mut sides, mut has_secret) = (Vec::new(), false);
        for (result, held) in results.iter().zip(found) {
            let Some((source, ..)) = held.filter(|_| result.status != Status::Skipped) else {
                continue;
            };
            let mut side = result.clone();
            let repeats = side.repeats.iter_mut().map(|pass| &mut pass.observations);
            for observations in [&mut side.observations].into_iter().chain(repeats) {
                let mut seen = observations.load()?.to_vec();
                has_secret |= keep_apart(&self.parts[source], &result.implementation, &mut seen);
                *observations = seen.into();
            }
            if !side.observations.load()?.is_empty() {
                sides.push(side);
            }
        }
        let repeats = sides.iter().map(|side| side.repeats.len()).min();
        let up_to = |repeats| {
            let mut sides = sides.clone();
            (sides.iter_mut()).for_each(|side| side.repeats.truncate(repeats));
            sides
        };
        let wants_pass = judge.compare_case(case, &up_to(0))?;
        if let Some(repeats @ 1..) = repeats {
            let mut again = case.clone();
            judge.compare_case(&mut again, &up_to(repeats))?;
            if wants_pass || again.verdict == Verdict::Unstable {
                *case = again;
            }
        } else if may_be_volatile(case) {
            self.unrepeated += 1;
        }
        self.with_secrets += usize::from(has_secret && case.verdict.fails());
        Ok(())
    }

    /// The command of the first run, with the servers of the others added.
    fn rerun(&self, sources: &[usize], case: &Comparison) -> String {
        let mut commands = sources.iter().map(|of| &self.parts[*of].basis.rerun);
        let mut words = commands.next().cloned().unwrap_or_default();
        for pair in commands.flat_map(|command| command.windows(2)) {
            if pair[0] == "--server" && !words.windows(2).any(|known| known == pair) {
                words.extend_from_slice(pair);
            }
        }
        if let Some(revision) = case.revision {
            words.extend(["--protocol".to_owned(), revision.to_string()]);
        }
        words.extend(["--case".to_owned(), case.case_id.clone()]);
        words.extend(case.position.iter().map(|at| at.file.to_string()));
        shell_words::join(words)
    }

    pub(super) fn notices(&self) -> Vec<String> {
        let counts = [
            (
                self.with_secrets,
                "a secret was removed from the answers. One that could be guessed has no \
                 fingerprint, and agrees with nothing: `ignore` its path, or run the \
                 implementations together.",
            ),
            (
                self.unrepeated,
                "there was no second pass to find volatile values. Give each run --recheck.",
            ),
        ];
        let told = counts.into_iter().filter(|(count, _)| *count > 0);
        let told = told.map(|(count, what)| format!("In {count} of the cases that differ, {what}"));
        told.collect()
    }
}

/// What `--protocol all` records of a server that lacks the revision.
fn unspoken(run: &str, id: &str, case: &Comparison) -> CaseResult {
    let mut result = CaseResult::new(run, id, case, Status::Skipped);
    result.error = (case.revision).map(|revision| format!("it does not speak {revision}"));
    result
}

/// Two secrets of one name need not be equal, so each mark gets its fingerprint, or else the
/// implementation's id. Tells whether any got the id.
pub(super) fn keep_apart(part: &PartialReport, id: &str, item: &mut impl Texts) -> bool {
    identify(item, &part.run.fingerprints, &format!("{id}'s "));
    let found = Cell::new(false);
    item.rewrite(&|text| {
        found.update(|found| found || has_unidentified_mark(text));
        None
    });
    found.get()
}
