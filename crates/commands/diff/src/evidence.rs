//! What the calls of one target have shown, and whether that is enough to say that they agree.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mcp_parity_model::{ExploredTool, Json, Observation, Outcome, Verdict, excerpt};
use mcp_parity_schema::{Sighting, sightings};

use crate::target::Target;
use crate::trial::Trial;

#[derive(Clone)]
pub(crate) struct Evidence {
    pub(crate) tally: ExploredTool,
    /// The valid calls that succeeded on every server.
    pub(crate) successes: usize,
    /// The valid calls that every server refused.
    refusals: usize,
    /// The furthest that inputs have got: the argument that was refused there, and the error.
    blocker: Option<(Option<String>, String)>,
    /// How many calls came before the first success.
    warm_up: usize,
    pub(crate) hangs: usize,
    /// The valid calls that got a made-up reply from the API, and those that succeeded on real ones.
    made_up_replies: usize,
    real_replies: usize,
    /// The conditions, each about a made-up reply, under which only some servers succeed.
    pub(crate) guesses: Vec<String>,
    /// An answer has held an id that a server made up.
    pub(crate) has_made_up: bool,
    /// The length of its answer when it first read back.
    pub(crate) first_size: Option<usize>,
    /// Hashes of the successes' answers.
    answers: HashSet<u64>,
    has_substance: bool,
    /// The most telling call that did not diverge, with how telling it is.
    sample: Option<(Trial, (Verdict, bool))>,
}

/// What all servers' answers have in common. An id that only one of them knows is no use.
pub(crate) fn shared_sightings(trial: &Trial) -> Vec<Sighting> {
    let seen = |answer: &Observation| {
        sightings(
            &answer
                .json()
                .or_else(|| answer.text().map(Json::from))
                .unwrap_or_default(),
        )
    };
    let mut answers = trial.answers();
    let Some(first) = answers.next() else {
        return Vec::new();
    };
    let mut shared = seen(first);
    for other in answers.filter(|other| other.result != first.result) {
        let own: HashSet<_> = seen(other).into_iter().collect();
        shared.retain(|sighting| own.contains(sighting));
    }
    shared
}

impl Evidence {
    pub(crate) fn new(tally: ExploredTool) -> Self {
        Self {
            tally,
            successes: 0,
            refusals: 0,
            blocker: None,
            warm_up: 0,
            has_made_up: false,
            first_size: None,
            hangs: 0,
            made_up_replies: 0,
            real_replies: 0,
            guesses: Vec::new(),
            answers: HashSet::new(),
            has_substance: false,
            sample: None,
        }
    }

    /// `shared` are the sightings of a call that succeeded everywhere.
    pub(crate) fn add(&mut self, trial: &Trial, is_valid: bool, shared: Option<&[Sighting]>) {
        let verdict = trial.judged.comparison.verdict;
        self.tally.calls += 1;
        self.warm_up += usize::from(self.successes == 0 && shared.is_none());
        self.has_made_up |= !trial.last().made_up.is_empty();
        self.tally.invalid += usize::from(!is_valid);
        self.tally.diverged += usize::from(verdict.fails());
        self.hangs += usize::from(trial.had(Outcome::NoReply));
        for (result, answer) in trial.judged.results.iter().zip(trial.answers()) {
            let count = self.tally.succeeded.entry(result.implementation.clone());
            *count.or_default() += usize::from(answer.outcome == Outcome::Success);
        }
        self.refusals += usize::from(is_valid && !trial.had(Outcome::Success));
        let success = shared.zip(trial.answers().next()).filter(|_| is_valid);
        self.made_up_replies += usize::from(is_valid && trial.has_got_made_up_reply());
        self.real_replies += usize::from(
            success.is_some() && trial.has_reached_api() && !trial.has_got_made_up_reply(),
        );
        if let Some((shared, first)) = success {
            self.successes += 1;
            self.has_substance |= !is_empty(first);
            if self.answers.len() < 2 {
                // What differs between servers that agree is volatile, and depends on no argument.
                let is_steady = trial.answers().all(|other| other.result == first.result);
                let whole = first
                    .result
                    .as_ref()
                    .filter(|_| is_steady)
                    .map(Json::to_string);
                let hasher = BuildHasherDefault::<DefaultHasher>::default();
                let files = Vec::from_iter(first.files.keys());
                self.answers.insert(hasher.hash_one((shared, whole, files)));
            }
        }
        let accepted = if verdict == Verdict::Accepted {
            verdict
        } else {
            Verdict::Agree
        };
        let rank = (accepted, success.is_some() || trial.has_got_made_up_reply());
        if !verdict.fails() && self.sample.as_ref().is_none_or(|(_, best)| rank > *best) {
            self.sample = Some((trial.clone(), rank));
        }
    }

    /// Has the counts of calls start again, for a copy that will be merged back.
    pub(crate) fn clear_tally(&mut self) {
        self.tally = ExploredTool::new(&self.tally.tool_name);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.tally.calls += other.tally.calls;
        self.tally.invalid += other.tally.invalid;
        self.tally.diverged += other.tally.diverged;
        for (server, count) in other.tally.succeeded {
            *self.tally.succeeded.entry(server).or_default() += count;
        }
        // Both have counted these from before the copy.
        for (own, theirs) in [
            (&mut self.successes, other.successes),
            (&mut self.refusals, other.refusals),
            (&mut self.hangs, other.hangs),
            (&mut self.made_up_replies, other.made_up_replies),
            (&mut self.real_replies, other.real_replies),
        ] {
            *own = theirs.max(*own);
        }
        self.has_made_up |= other.has_made_up;
        self.has_substance |= other.has_substance;
        self.answers.extend(other.answers);
        for guess in other.guesses {
            self.guesses
                .extend(Some(guess).filter(|guess| !self.guesses.contains(guess)));
        }
        let rank = |sample: &Option<(Trial, _)>| sample.as_ref().map(|(_, rank)| *rank);
        if rank(&other.sample) > rank(&self.sample) {
            self.sample = other.sample;
        }
    }

    pub(crate) fn add_varied(&mut self, trial: &Trial) {
        self.tally.calls += 1;
        self.tally.diverged += usize::from(trial.judged.comparison.verdict.fails());
        self.hangs += usize::from(trial.had(Outcome::NoReply));
    }

    pub(crate) fn add_refusal(&mut self, argument: Option<&str>, error: &str) {
        if self
            .blocker
            .as_ref()
            .is_none_or(|(known, _)| argument.is_some() && known.as_deref() != argument)
        {
            let first_line = excerpt(error.lines().next().unwrap_or_default(), 4_000);
            self.blocker = Some((argument.map(str::to_owned), first_line));
        }
    }

    pub(crate) fn is_requests_only(&self) -> bool {
        self.made_up_replies > 0 && self.real_replies == 0
    }

    /// Whether it failed until other calls had been made.
    pub(crate) fn needs_state(&self) -> bool {
        self.warm_up > 0
    }

    pub(crate) fn take_sample(&mut self) -> Option<Trial> {
        self.sample.take().map(|(trial, _)| trial)
    }

    /// Why agreement shows little, and what would help. None if it shows enough.
    pub(crate) fn doubt(&self, target: &Target) -> Option<String> {
        let calls = self.tally.calls;
        if calls == 0 {
            Some(
                "It was never called: the run ended first, or no input was safe to send."
                    .to_owned(),
            )
        } else if self.made_up_replies + self.real_replies > 0 {
            // The API answers alike whatever it is asked, but the requests were compared.
            None
        } else if self.successes == 0 {
            let cause = match &self.blocker {
                Some((Some(name), error)) => format!(
                    "The argument `{name}` blocks it: \"{error}\". Give a value that works with --arg {}{name}=VALUE,",
                    if target.is_tool() {
                        format!("{}.", target.title)
                    } else {
                        String::new()
                    }
                ),
                Some((None, error)) => format!(
                    "It failed with \"{error}\". Give values that work with --arg NAME=VALUE,"
                ),
                None => "Give values that work with --arg NAME=VALUE,".to_owned(),
            };
            Some(format!(
                "None of {calls} calls succeeded on every server. {cause} or files with --fixture."
            ))
        } else if target.changes_state() {
            // A write may well answer "done" every time. What it did is read back.
            None
        } else if !self.has_substance && (self.answers.len() < 2) {
            Some("Its answers were all empty. Give the servers data with --fixture or --env, or allow a tool that adds some.".to_owned())
        } else if target.plan.takes_arguments()
            && self.answers.len() < 2
            && self.successes > 1
            && self.refusals == 0
        {
            Some(format!(
                "All {} successful calls got the same answer, whatever the arguments. Give the \
                 servers data with --fixture or --env, or a telling input in a spec.",
                self.successes
            ))
        } else {
            None
        }
    }
}

fn is_empty(answer: &Observation) -> bool {
    fn is_blank(value: &Json) -> bool {
        match value {
            Json::Null => true,
            Json::Bool(set) => !set,
            Json::Number(number) => number.as_f64() == 0.0,
            Json::String(text) => text.trim().is_empty(),
            Json::Array(items) => items.iter().all(is_blank),
            Json::Object(members) => members.values().all(is_blank),
        }
    }
    let blocks = ["content", "contents", "messages"].map(|key| {
        answer
            .result
            .as_ref()
            .map_or(0, |result| result.items_at(key).len())
    });
    let value = answer.json().or_else(|| answer.text().map(Json::from));
    answer.files.is_empty() && value.map_or(blocks == [0; 3], |value| is_blank(&value))
}
