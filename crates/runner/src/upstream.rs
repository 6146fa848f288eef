//! Decides whether parity plays the API behind the servers, and gives each environment its stand-in.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use mcp_parity_model::{ApiRequest, Gap, GapKind, Gathered, Json, Observation};
use mcp_parity_spec::Implementation;
use mcp_parity_upstream::{StandIn, Surroundings, Unanswered, Upstream, Variation};

use crate::environment::{PREVIEW_UPSTREAM, preview_scope};
use crate::isolation::can_be_sealed_here;
use crate::server::render_launch;
use crate::{Environment, Server, Session, Settings, StartError};

/// Either all servers of a run have a stand-in, as far as they can, or none has.
pub(crate) struct UpstreamUse {
    /// By `upstream` in the config or a spec, by a flag, or by `{{ upstream }}`.
    is_asked_for: AtomicBool,
    /// A `diff` in which no server has a reason to stay unsealed.
    is_for_sealed_diff: bool,
    shared: OnceLock<Arc<Upstream>>,
}

impl UpstreamUse {
    pub(crate) fn new(servers: &[Implementation], settings: &Settings) -> Self {
        let names_it = |server: &Implementation| {
            texts_of(server, &preview_scope(server))
                .iter()
                .any(|text| text.contains(PREVIEW_UPSTREAM))
        };
        Self {
            is_asked_for: (settings.upstream.is_some()
                || settings.recorder.is_some()
                || servers.iter().any(names_it))
            .into(),
            is_for_sealed_diff: settings.seals && servers.iter().all(can_be_sealed_here),
            shared: OnceLock::new(),
        }
    }

    pub(crate) fn ask_for(&self) {
        self.is_asked_for.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_asked_for(&self) -> bool {
        self.is_asked_for.load(Ordering::Relaxed)
    }
}

/// The server's arguments and variables.
fn texts_of(server: &Implementation, scope: &mcp_parity_spec::Scope) -> Vec<String> {
    let launch = render_launch(server, scope).into_iter();
    launch
        .flat_map(|launch| {
            launch
                .argv
                .into_iter()
                .chain(launch.env.into_iter().map(|(_, value)| value))
        })
        .collect()
}

impl Server {
    /// The environment's services are running.
    pub(crate) fn start_stand_in(&self, environment: &mut Environment) -> Result<(), StartError> {
        let (context, plan) = (&self.context, &environment.isolation.plan);
        let makes_up = context.upstream.is_for_sealed_diff && plan.seal().is_some();
        if !plan.is_local || !(makes_up || context.upstream.is_asked_for()) {
            return Ok(());
        }
        let settings = &context.settings;
        let shared = context.upstream.shared.get_or_init(|| {
            let unanswered = match settings.recorder.clone() {
                Some(recorder) => Unanswered::Record(recorder),
                None if makes_up => Unanswered::MakeUp,
                None => Unanswered::Fail,
            };
            let own = settings.upstream.clone().unwrap_or_default();
            Arc::new(Upstream::new(
                own,
                unanswered,
                settings.limits,
                Arc::clone(&context.secrets),
            ))
        });
        let own_port = environment
            .port
            .iter()
            .map(|port| ("localhost".to_owned(), port.number()));
        let surroundings = Surroundings {
            services: environment.services.ports().map(|(_, port)| port).collect(),
            direct: plan.hosts.iter().cloned().chain(own_port).collect(),
            reaches_real_hosts: plan.seal().is_none() || !plan.hosts.is_empty(),
            catches_loopback: context.upstream.is_asked_for(),
        };
        let mut scope = environment.scope(self.id());
        scope.set("upstream", PREVIEW_UPSTREAM.into());
        let (folder, texts) = (
            environment.root().join("upstream"),
            texts_of(self.implementation(), &scope),
        );
        let stand_in =
            StandIn::start(Arc::clone(shared), &folder, surroundings, &texts).map_err(|cause| {
                StartError::unavailable(format!(
                    "the stand-in for its API could not start: {cause}"
                ))
            })?;
        for sandbox in environment.sandbox.iter() {
            stand_in.ports().for_each(|port| sandbox.open_port(port));
        }
        environment.stand_in = Some(stand_in);
        Ok(())
    }

    /// Ends the step for the stand-in, and adds `$.requests`. Gives the reason if a request had no reply.
    pub(crate) async fn observe_requests(
        &self,
        environment: &Environment,
        observation: &mut Observation,
    ) -> Option<String> {
        let Some(stand_in) = &environment.stand_in else {
            if self.context.upstream.is_asked_for() {
                observation.gathered.insert(Gathered::Requests, Json::Null);
            }
            return None;
        };
        let traffic = Box::pin(stand_in.end_step()).await;
        observation
            .gathered
            .insert(Gathered::Requests, Json::Array(traffic.requests));
        if let Some(bound) = traffic.beyond {
            let reason =
                format!("Some of what it sent to its API was refused, being over {bound}.");
            self.log()
                .add_gap(Gap::new(GapKind::MessageUnread, self.id(), reason));
        }
        traffic.problem
    }
}

impl Session {
    /// Other replies to try for a request that a call with this input has sent.
    pub fn variations(&self, request: ApiRequest<'_>, input: &Json) -> Vec<Variation> {
        let shared = self.context.upstream.shared.get();
        shared
            .map(|upstream| upstream.variations(request, input))
            .unwrap_or_default()
    }
}
