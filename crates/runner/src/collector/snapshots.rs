//! Holds answers against their snapshots, and takes new ones.
//!
//! A snapshot is compared as one more implementation would be, so `compare` and `accept` apply.

use std::path::Path;
use std::sync::Arc;

use chrono::{DateTime, Local, TimeDelta, Utc};
use mcp_parity_compare::{Side, SnapshotFilter};
use mcp_parity_model::{
    CaseResult, Comparison, Difference, Failure, Json, Observation, Run, Status, Verdict, counted,
};
use mcp_parity_secrets::{Fingerprints, Secrets, marks_in};
use mcp_parity_spec::{Case, Snapshot, Spec};

use super::Collector;
use crate::JudgedCase;

/// The snapshot's name among the implementations. No id has brackets.
const STORED: &str = "(snapshot)";
const MAX_FAILURES: usize = 20;

/// What is done about snapshots. By default they are only checked, and a missing one fails.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SnapshotSettings {
    pub write_missing: bool,
    /// Also replace those that differ.
    pub update: bool,
    /// Remove those that no step asks for.
    pub prune: bool,
    /// The implementation whose answers are written, whatever the others say.
    pub reference: Option<String>,
}

/// One step that has a snapshot.
struct SnapshotStep<'a> {
    case: &'a Comparison,
    step: usize,
    wanted: &'a Snapshot,
}

/// What one implementation, which met every other expectation, answered in each pass.
struct ServerAnswers {
    result: CaseResult,
    version: Option<String>,
    /// With their secrets still in.
    passes: Vec<(Observation, DateTime<Utc>, DateTime<Utc>)>,
}

impl ServerAnswers {
    fn without(&self, secrets: &Secrets) -> Self {
        let passes = self.passes.iter();
        let passes = passes.map(|(seen, started, ended)| (secrets.removed(seen), *started, *ended));
        Self {
            result: self.result.clone(),
            version: self.version.clone(),
            passes: passes.collect(),
        }
    }

    fn side(&self) -> Result<Side<'_>, String> {
        let [(seen, started, ended), repeats @ ..] = &self.passes[..] else {
            return Err("the step has no answer for the snapshot".to_owned());
        };
        let first = Side::new(STORED, std::slice::from_ref(seen), *started, *ended)
            .of_version(self.version.as_deref())
            .since(Run::start_of(&self.result.run).unwrap_or(*started));
        Ok(repeats.iter().fold(first, |side, (seen, started, ended)| {
            side.again(std::slice::from_ref(seen), *started, *ended)
        }))
    }
}

impl Collector<'_> {
    /// Whether a snapshot may be written, for which a second pass shows what is volatile.
    pub(super) fn may_take_snapshot(
        &mut self,
        spec: &Spec,
        case: &Case,
        results: &[CaseResult],
    ) -> bool {
        let (updates, writes) = (
            self.updates(),
            self.session.settings().snapshots.write_missing,
        );
        let Some(Ok(file)) = spec
            .path
            .as_deref()
            .map(|path| self.snapshot_files.open(path))
        else {
            return false;
        };
        let is_due = |name: &String| updates || (writes && !file.snapshots.contains_key(name));
        results.iter().any(|result| result.status == Status::Passed)
            && case.snapshots().any(|(_, name, _)| is_due(&name))
    }

    /// Later revisions are held against what the first has written.
    fn updates(&self) -> bool {
        self.session.settings().snapshots.update && self.first_position == 0
    }

    pub(super) fn check_snapshots(&mut self, spec: &Spec, case: &Case, judged: &mut JudgedCase) {
        let (comparison, results) = (&judged.comparison, &judged.results);
        let mut unmet = Vec::new();
        for (step, name, wanted) in case.snapshots() {
            let subject = SnapshotStep {
                case: comparison,
                step,
                wanted,
            };
            let old = &self.session.settings().compare.old;
            let answers = results
                .iter()
                .filter(|result| Some(&result.implementation) != old.as_ref())
                .filter_map(|result| self.answers_of(result, step));
            let answers: Vec<_> = answers.collect();
            let failed = results.iter().find(|result| result.status.fails());
            let stored = match spec.path.as_deref() {
                _ if answers.is_empty() => continue,
                Some(path) => self.stored(path, &name, &subject, &answers, failed),
                None => Err("only a spec that is in a file can have snapshots".to_owned()),
            };
            for own_answers in &answers {
                let failures = stored
                    .clone()
                    .and_then(|stored| self.mismatches(&subject, &stored, own_answers));
                let failures = failures.unwrap_or_else(|why| vec![Failure::new("snapshot", why)]);
                for mut failure in failures.into_iter().take(MAX_FAILURES) {
                    failure.step = Some(step);
                    let id = own_answers.result.implementation.clone();
                    unmet.push((id, failure.at(wanted.position.as_ref())));
                }
            }
        }
        for (id, failure) in unmet {
            if let Some(index) = judged
                .results
                .iter()
                .position(|one| one.implementation == id)
            {
                judged.fail(index, failure);
            }
        }
    }

    pub(super) fn close_snapshots(&mut self) {
        let prune = self.session.settings().snapshots.prune && !self.halt.is_cancelled();
        for told in std::mem::take(&mut self.snapshot_files).close(prune) {
            self.session.accept_usage.unjudged |= told.is_err();
            let (Ok(notice) | Err(notice)) = told;
            if !self.session.report.notices.contains(&notice) {
                self.session.report.notices.push(notice);
            }
        }
    }

    fn answers_of(&self, result: &CaseResult, step: usize) -> Option<ServerAnswers> {
        if result.status != Status::Passed {
            return None;
        }
        let first = (&result.observations, result.started, result.duration);
        let repeats = result.repeats.iter();
        let repeats = repeats.map(|pass| (&pass.observations, pass.started, pass.duration));
        let passes = [first].into_iter().chain(repeats);
        let passes = passes.filter_map(|(observations, started, milliseconds)| {
            let mut seen = observations.load().ok()?.get(step)?.clone();
            seen.files.clear();
            let took = TimeDelta::microseconds((milliseconds * 1000.0) as i64);
            Some((seen, started, started + took))
        });
        Some(ServerAnswers {
            passes: passes.collect(),
            result: result.clone(),
            version: self
                .session
                .judge()
                .version_of(&result.implementation)
                .map(str::to_owned),
        })
    }

    /// The snapshot to hold the answers against: the one on file, or a new one.
    fn stored(
        &mut self,
        spec: &Path,
        name: &str,
        subject: &SnapshotStep<'_>,
        answers: &[ServerAnswers],
        failed: Option<&CaseResult>,
    ) -> Result<Json, String> {
        let (updates, settings) = (self.updates(), self.session.settings().snapshots.clone());
        let file = self.snapshot_files.open(spec).as_ref();
        let file = file.map_err(|_| "the snapshot file cannot be read")?;
        let old = file.snapshots.get(name).cloned();
        let is_source = |own_answers: &&ServerAnswers| {
            let reference = settings.reference.as_ref();
            reference.is_none_or(|id| *id == own_answers.result.implementation)
        };
        let sources: Vec<_> = answers.iter().filter(is_source).collect();
        match old {
            Some(old) if !updates || self.suits(subject, &old, &sources) => return Ok(old),
            None if !settings.write_missing && !settings.update => {
                return Err("there is no snapshot, and this run may write none: \
                            run `parity test -u` and commit the file"
                    .to_owned());
            }
            _ => {}
        }
        let refusal = |why: &str| Err(format!("no snapshot was written, as {why}"));
        match (&settings.reference, failed) {
            (Some(id), _) if sources.is_empty() => {
                return refusal(&format!("{id} did not pass the case"));
            }
            (None, Some(failed)) => {
                let id = &failed.implementation;
                return refusal(&format!(
                    "{id} failed the case; --reference ID says who is right"
                ));
            }
            _ => {}
        }
        // Which of them an `accept` entry sets aside is found by trying.
        let mut is_steady = false;
        for source in &sources {
            let new = take(subject, &source.without(&self.session.context.secrets))?;
            if !self.suits(subject, &new, &[source]) {
                continue;
            }
            is_steady = true;
            if self.suits(subject, &new, &sources) {
                self.snapshot_files.put(spec, name, new.clone());
                return Ok(new);
            }
        }
        refusal(
            match is_steady && subject.case.verdict != Verdict::Unstable {
                true => "the implementations disagree; --reference ID says who is right",
                false => "the answer changes from run to run; `exclude` leaves a part out",
            },
        )
    }

    fn suits(
        &mut self,
        subject: &SnapshotStep<'_>,
        stored: &Json,
        answers: &[&ServerAnswers],
    ) -> bool {
        answers.iter().all(|own_answers| {
            let mismatches = self.mismatches(subject, stored, own_answers);
            mismatches.is_ok_and(|found| found.is_empty())
        })
    }

    /// The run that wrote the snapshot may have known other secrets than this one. So an answer
    /// also matches if it does once only the snapshot's own secrets are removed, from both.
    fn mismatches(
        &mut self,
        subject: &SnapshotStep<'_>,
        stored: &Json,
        own_answers: &ServerAnswers,
    ) -> Result<Vec<Failure>, String> {
        let context = Arc::clone(&self.session.context);
        let as_written = self.differences(subject, stored, &own_answers.without(&context.secrets));
        if as_written.as_ref().is_ok_and(Vec::is_empty) {
            return as_written;
        }
        let mut stored = stored.clone();
        let own = (context.secrets).behind(&marks_in(&mut stored), &Fingerprints::new());
        own.remove_from(&mut stored);
        self.differences(subject, &stored, &own_answers.without(&own))
    }

    /// Those of the first pass that has any.
    fn differences(
        &mut self,
        subject: &SnapshotStep<'_>,
        stored: &Json,
        own_answers: &ServerAnswers,
    ) -> Result<Vec<Failure>, String> {
        let id = &own_answers.result.implementation;
        for pair in filter(subject).pairs(stored, &own_answers.side()?)? {
            let mut sides = [pair.stored, pair.answered].map(|observation| {
                let mut side = own_answers.result.clone();
                (side.observations, side.repeats) = (vec![observation].into(), Vec::new());
                side
            });
            sides[0].implementation = STORED.to_owned();
            sides[0].revision = stored.str_at("revision").and_then(|name| name.parse().ok());
            let mut case = subject.case.clone();
            case.steps = vec![case.steps.swap_remove(subject.step)];
            let compared = self.session.judge().compare_case(&mut case, &sides);
            compared.map_err(|cause| cause.to_string())?;
            if case.verdict.fails() {
                let failing = case.differences.into_iter().filter(Difference::fails);
                return Ok(failing.map(|one| mismatch(one, id)).collect());
            }
            // Where an entry has excused a part of the answer, the ids in it are not comparable.
            if let Some((stored, answered)) = pair
                .distinct_ids
                .filter(|_| case.verdict != Verdict::Accepted)
            {
                let answered = counted(answered, "different id");
                return Err(format!(
                    "the answer has {answered}, and the snapshot {stored}; -u accepts the change"
                ));
            }
        }
        Ok(Vec::new())
    }
}

fn filter<'a>(subject: &SnapshotStep<'a>) -> SnapshotFilter<'a> {
    SnapshotFilter {
        exclude: &subject.wanted.exclude,
        properties: &subject.wanted.properties,
        requests: subject.wanted.requests,
        utc_offset: i64::from(Local::now().offset().local_minus_utc() / 60),
    }
}

/// The snapshot of an answer, with its revision.
fn take(subject: &SnapshotStep<'_>, source: &ServerAnswers) -> Result<Json, String> {
    let mut snapshot = filter(subject).take(&source.side()?)?;
    if let Some((members, revision)) = snapshot.as_object_mut().zip(source.result.revision) {
        members.insert("revision".to_owned(), revision.to_string().into());
    }
    Ok(snapshot)
}

fn mismatch(mut difference: Difference, id: &str) -> Failure {
    let (path, kind) = (difference.path, difference.kind);
    let message = format!("{path} differs from the snapshot ({kind}); -u accepts the change");
    let mut failure = Failure::new("snapshot", message);
    failure.expected = difference.values.remove(STORED);
    failure.actual = difference.values.remove(id);
    failure.path = Some(path);
    failure
}
