//! The part of a search that is for tools which call an HTTP API.

use std::collections::HashSet;
use std::rc::Rc;

use mcp_parity_model::{ApiRequest, DifferenceKind, Json};

use crate::call::{Call, Delivery};
use crate::role::ToolRole;
use crate::schedule::CALLS_END;
use crate::search::Search;
use crate::trial::{Lost, Trial};

/// How many of a tool's calls have their replies varied, and how many requests of each.
const MAX_VARIED_CALLS: usize = 2;
const MAX_VARIED_REQUESTS: usize = 3;

impl Search<'_> {
    /// Keeps the plainest call that reaches the API, and one that sends more requests.
    pub(crate) fn note_api_call(&mut self, trial: &Trial) {
        let (call, target) = (trial.last(), &mut self.targets[trial.last().target]);
        let is_plain = call.delivery == Delivery::Plain && target.breach(&call.input).is_none();
        if !is_plain
            || !trial.has_reached_api()
            || requests(trial).any(|one| one.source() == "service" || one.has_failed())
        {
            return;
        }
        // What it writes is in its requests, and there is nothing to read back or to restart for.
        (target.role, target.overview) = (ToolRole::Reader, None);
        let has_more =
            |known: &Trial| !call.is_odd() && requests(trial).count() > requests(known).count();
        if target.api_calls.len() < MAX_VARIED_CALLS && target.api_calls.last().is_none_or(has_more)
        {
            target.api_calls.push(trial.clone());
        }
    }

    /// Makes each such call again, once for each other reply that its API may give. It begins with
    /// none after the share `end` of the time.
    pub(crate) async fn vary_replies(&mut self, end: f64) -> Result<(), Lost> {
        if self
            .targets
            .iter()
            .all(|target| target.varied == target.api_calls.len())
        {
            return Ok(());
        }
        // A server that has cached a reply would not ask again.
        self.wants_fresh = true;
        for index in 0..self.targets.len() {
            while let Some(trial) = self.targets[index]
                .api_calls
                .get(self.targets[index].varied)
                .cloned()
            {
                if self.clock.has_used(end) {
                    break;
                }
                self.targets[index].varied += 1;
                let mut routes = HashSet::new();
                let distinct = requests(&trial)
                    .filter(|request| routes.insert(request.route()))
                    .take(MAX_VARIED_REQUESTS);
                let variations = Vec::from_iter(
                    distinct
                        .flat_map(|request| self.session.variations(request, &trial.last().input)),
                );
                for variation in variations {
                    if self.is_late(CALLS_END) || self.targets[index].is_given_up() {
                        break;
                    }
                    self.begin_episode().await?;
                    self.call(Call {
                        variation: Some(Rc::new(variation)),
                        ..trial.last().clone()
                    })
                    .await?;
                }
            }
        }
        // One that was turned away may be backing off.
        self.wants_fresh = true;
        Ok(())
    }

    /// Keeps for a notice that a made-up reply has split the servers.
    pub(crate) fn note_guess(&mut self, trial: &Trial) {
        let (call, case) = (trial.last(), &trial.judged.comparison);
        let is_split = case
            .differences
            .iter()
            .any(|one| one.cosmetic && one.kind == DifferenceKind::Outcome && one.path == "$");
        let (guesses, condition) = (
            &mut self.targets[call.target].evidence.guesses,
            call.condition().unwrap_or("the reply is made up"),
        );
        if is_split
            && trial.has_got_made_up_reply()
            && !guesses.iter().any(|known| known == condition)
        {
            guesses.push(condition.to_owned());
        }
    }

    /// Whether the servers have sent other requests in a way that is not known yet.
    pub(crate) fn has_new_requests(&self, trial: &Trial) -> bool {
        let mut symptoms = self.symptoms(trial).into_iter();
        trial.last().variation.is_none()
            && requests(trial).all(|request| request.source() != "service")
            && symptoms.any(|one| {
                one.signature.is_of_request_list()
                    && self.divergence_for(&one, &self.history).is_none()
            })
    }

    /// Ignores from now on what a server sent only the first time, such as a login or a check for updates.
    pub(crate) fn ignore_strays(&mut self, first: &Trial, again: &Trial) {
        let inputs = first.last().input.strings();
        for (once, twice) in first.answers().zip(again.answers()) {
            let recurring = HashSet::<String>::from_iter(twice.requests().map(ApiRequest::route));
            // If nothing recurs, or the input is in it, it is the tool's own request, and cached.
            let is_own = |request: &ApiRequest| {
                recurring.is_empty() || inputs.iter().any(|input| request.path().contains(input))
            };
            for stray in once
                .requests()
                .filter(|one| !recurring.contains(&one.route()) && !is_own(one))
            {
                let path = format!(
                    "$.requests[?@.method == {} && @.path == {}]",
                    Json::from(stray.method()),
                    Json::from(stray.path())
                );
                self.compare
                    .ignore
                    .extend((!self.compare.ignore.contains(&path)).then_some(path));
            }
        }
    }
}

fn requests(trial: &Trial) -> impl Iterator<Item = ApiRequest<'_>> {
    trial.answers().flat_map(|answer| answer.requests())
}
