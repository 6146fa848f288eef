//! Plays the HTTP API behind a server, and notes what the server sends there.
//!
//! Each server gets a [`StandIn`]. Its `variables` point the server's HTTP clients at a `listener`,
//! which reads each `request`. The reply is the first of the user's `rules`, a `recording`, an
//! `openapi` document and a `made_up` one, unless the request is `forward`ed to something real.

mod authority;
mod exchange;
mod forward;
mod listener;
mod made_up;
mod openapi;
mod recorder;
mod recording;
mod request;
mod routes;
mod rules;
mod sources;
mod stand_in;
mod variables;
mod variation;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use mcp_parity_model::{Limits, UpstreamSettings};
use mcp_parity_secrets::Secrets;

use authority::Authority;
use forward::Clients;
pub use made_up::rules_to_repeat;
pub use recorder::Recorder;
pub use routes::Surroundings;
use sources::Sources;
pub use sources::check_files;
pub use stand_in::{StandIn, StepTraffic};
pub use variation::Variation;

/// What all stand-ins of a run share.
pub struct Upstream {
    settings: UpstreamSettings,
    limits: Limits,
    secrets: Arc<Secrets>,
    /// A request that nothing else answers gets a made-up reply, also during a step.
    makes_up: bool,
    /// If present, such a request goes to the real host.
    recorder: Option<Recorder>,
    sources: Sources,
    clients: Clients,
    authority: OnceLock<Result<Authority, String>>,
}

/// What becomes of a request that the user's settings do not answer.
pub enum Unanswered {
    Fail,
    MakeUp,
    Record(Recorder),
}

impl Upstream {
    /// The credentials that servers send are added to `secrets`.
    pub fn new(
        settings: UpstreamSettings,
        unanswered: Unanswered,
        limits: Limits,
        secrets: Arc<Secrets>,
    ) -> Self {
        Self {
            settings,
            limits,
            secrets,
            makes_up: matches!(unanswered, Unanswered::MakeUp),
            recorder: match unanswered {
                Unanswered::Record(recorder) => Some(recorder),
                _ => None,
            },
            sources: Sources::default(),
            clients: Clients::default(),
            authority: OnceLock::new(),
        }
    }

    fn authority(&self) -> Result<&Authority, String> {
        let made = self
            .authority
            .get_or_init(|| Authority::new().map_err(|cause| cause.to_string()));
        made.as_ref().map_err(String::clone)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
