//! Says what the isolation did: the way of sealing, what it stopped, and what was discarded.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::path::PathBuf;

use indexmap::IndexMap;
use mcp_parity_model::{Json, ServerStatus, Traffic, excerpt, first_few};
use mcp_parity_process::{Denial, Sandbox};
use mcp_parity_spec::Home;
use mcp_parity_upstream::StandIn;

use super::{IsolationPlan, Sealing};
use crate::{Server, Session};

const MAX_NAMED: usize = 5;
/// A hostile or looping server must not fill memory with names.
const MAX_KEPT: usize = 1000;
const INSTEAD: &str = "For an HTTP API, give the server `{{ upstream }}` as its address instead; a database \
    can run under `services`";
const HOME_ADVICE: &str =
    "an empty HOME of its own. If it needs your login or settings, add `--home user`.";

/// What a server's sandboxes have seen, and how its calls went.
#[derive(Debug, Default)]
pub(crate) struct IsolationLog {
    denials: BTreeSet<Denial>,
    /// Relative to the working folder.
    discarded: BTreeSet<PathBuf>,
    lacks_view: bool,
    /// That its HTTP client refused the certificate of its stand-in.
    refusal: Option<String>,
    was_called: bool,
    has_succeeded: bool,
}

impl IsolationLog {
    pub(crate) fn observe(&mut self, traffic: &Traffic) {
        match traffic {
            Traffic::Sent(frame) => {
                let method = frame.json.as_ref().and_then(|sent| sent.str_at("method"));
                self.was_called |= method == Some("tools/call");
            }
            Traffic::Received(frame) => {
                let result = frame.json.as_ref().and_then(|reply| reply.get("result"));
                self.has_succeeded |= result.is_some_and(|result| {
                    result.get("content").is_some()
                        && result.get("isError") != Some(&Json::Bool(true))
                });
            }
            _ => {}
        }
    }

    /// Takes in one environment, as it is dropped.
    pub(crate) fn add(
        &mut self,
        plan: &IsolationPlan,
        sandbox: Option<&Sandbox>,
        stand_in: Option<&StandIn>,
    ) {
        self.refusal = self.refusal.take().or_else(|| stand_in?.refusal());
        for folder in &plan.working_folders {
            match sandbox.filter(|sandbox| sandbox.has_view(folder)) {
                Some(_) if self.discarded.len() > MAX_KEPT => {}
                Some(sandbox) => self.discarded.extend(sandbox.changes_in(folder)),
                None => self.lacks_view = true,
            }
        }
        if self.denials.len() <= MAX_KEPT {
            self.denials
                .extend(sandbox.into_iter().flat_map(Sandbox::denials));
        }
    }
}

/// Sentences to follow the reason why a server did not start.
pub(crate) fn explain(
    plan: &IsolationPlan,
    sandbox: Option<&Sandbox>,
    stand_in: Option<&StandIn>,
) -> Vec<String> {
    let denials = sandbox.map(Sandbox::denials).unwrap_or_default();
    let stopped = stops(&denials).map(|stop| format!("The seal stopped it when it {stop}"));
    let mut sentences = Vec::from_iter(stopped);
    sentences.extend(
        stand_in
            .and_then(StandIn::refusal)
            .map(|refusal| format!("It seems that {refusal}")),
    );
    sentences.extend(stand_in.and_then(StandIn::explain_start));
    if sentences.is_empty() && plan.home == Home::Private {
        sentences.push(format!("It had {HOME_ADVICE}"));
    }
    if cfg!(target_os = "macos") && plan.seal().is_some() {
        sentences.push("It was sealed; see `--writable`, `--allow-host` and `--no-seal`.".into());
    }
    sentences
}

/// For each kind among the sorted `denials`: what was tried, and the setting that allows it.
fn stops(denials: &[Denial]) -> impl Iterator<Item = String> {
    let kinds = denials.chunk_by(|a, b| discriminant(a) == discriminant(b));
    kinds.map(|kind| {
        let objects = kind.iter().map(|denial| excerpt(&denial.words().1, 200));
        let setting = match &kind[0] {
            Denial::Write(path) => {
                let there = path
                    .ancestors()
                    .find(|folder| folder.exists())
                    .unwrap_or(path);
                let there = excerpt(&there.to_string_lossy(), 200);
                format!("`--writable {there}` (`writable` in the config) makes writes there real")
            }
            Denial::Connect(address) => {
                format!(
                    "`--allow-host {address}` (`allowHosts` in the config) allows that. {INSTEAD}"
                )
            }
            Denial::Lookup => {
                format!(
                    "`--allow-host HOST:PORT` (`allowHosts` in the config) allows that. {INSTEAD}"
                )
            }
            Denial::Socket(_) | Denial::Signal(_) => {
                "Only `--no-seal` (`seal: false` in the config) allows that".to_owned()
            }
        };
        let (verb, objects) = (kind[0].words().0, first_few(objects, MAX_NAMED));
        format!("tried to {verb} {objects}. {setting}.")
    })
}

impl Session {
    /// Servers of which the same is to be said share a notice.
    pub(crate) fn add_isolation_notices(&mut self) {
        let mut notices = IndexMap::<_, Vec<_>>::new();
        for server in &self.servers {
            let mut results = self.report.results.iter();
            let has_failed =
                results.any(|one| one.implementation == server.id() && one.status.fails());
            for notice in notices_of(server, has_failed || self.settings().seals) {
                notices.entry(notice).or_default().push(server.id());
            }
        }
        let notices = notices
            .iter()
            .map(|(notice, ids)| format!("{}: {notice}", ids.join(", ")));
        self.report.notices.extend(notices);
    }
}

/// `is_in_doubt` is false if the server passed its cases, which then only test refusals.
fn notices_of(server: &Server, is_in_doubt: bool) -> Vec<String> {
    let is_ready = (server.log().records.iter()).any(|one| one.status == ServerStatus::Ready);
    let Some(plan) = server
        .isolation
        .get()
        .map(|one| &one.plan)
        .filter(|_| is_ready)
    else {
        return Vec::new();
    };
    let isolation_log = server.isolation_log();
    let mut notices = Vec::from_iter(match &plan.sealing {
        Sealing::NotWanted => None,
        Sealing::Sealed(seal) => Some(format!("sealed with {}.", seal.name())),
        Sealing::Container(_) => Some("sealed by its container.".to_owned()),
        Sealing::Unsealed(reason) => Some(format!("not sealed, since {reason}.")),
    });
    if !plan.is_local && server.context.upstream.is_asked_for() {
        notices.push("`upstream` does not apply to it, since it is no process that parity starts on this machine. Its requests are not compared.".to_owned());
    }
    notices.extend(isolation_log.refusal.clone());
    let denials = Vec::from_iter(isolation_log.denials.iter().cloned());
    notices.extend(stops(&denials).map(|stop| format!("the seal stopped it when it {stop}")));
    if !isolation_log.discarded.is_empty() {
        let paths = isolation_log.discarded.iter();
        let names = paths.map(|path| excerpt(&path.to_string_lossy(), 100));
        notices.push(format!(
            "its changes to the working folder were discarded: {}. `--writable PATH` keeps them.",
            first_few(names, MAX_NAMED)
        ));
    }
    if isolation_log.lacks_view {
        let result = match plan.seal() {
            Some(_) => "refused",
            None => "real, and other servers see them",
        };
        notices.push(format!(
            "this machine allows no private view of the working folder, so writes there are {result}."
        ));
    }
    let has_only_failed = isolation_log.was_called && !isolation_log.has_succeeded;
    if has_only_failed && is_in_doubt && plan.home == Home::Private && denials.is_empty() {
        notices.push(format!("every call failed. It had {HOME_ADVICE}"));
    }
    notices
}
