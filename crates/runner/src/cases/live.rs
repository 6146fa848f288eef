//! One request on a conversation that a person keeps open. Nothing is restarted or put back.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcp_parity_model::{Json, Observation, Outcome, Texts};
use mcp_parity_protocol::Request;

use super::step::observe_request;
use crate::Connection;
use crate::files::{Snapshot, in_background};

const WORKSPACE: &str = "{{ workspace }}";

impl Connection {
    /// Sends `request`, and tells what it did, with private paths masked, and how long it took.
    /// Once `stop` gives a reason, the request is cancelled and counts as unanswered.
    ///
    /// `{{ workspace }}` in a text is this server's own; nothing else is a template.
    pub async fn observe(
        &self,
        mut request: Request,
        stop: impl Future<Output = String>,
    ) -> (Observation, Duration) {
        let place = Arc::clone(&self.link().place);
        let root = place.workspace().to_path_buf();
        let path = root.to_string_lossy().into_owned();
        let with = |path: String| {
            move |text: &str| {
                text.contains(WORKSPACE)
                    .then(|| text.replace(WORKSPACE, &path))
            }
        };
        let quoted = Json::from(path.as_str()).to_string();
        let escaped = quoted[1..quoted.len() - 1].to_owned();
        request.exact_arguments.rewrite(&with(escaped));
        request.params.rewrite(&with(path));

        let folder = root.clone();
        let limits = *self.client().limits();
        let before =
            in_background(move || Snapshot::take(&folder, &Snapshot::default(), &limits)).await;
        let (began, reason) = (Instant::now(), Cell::new(None));
        let stop = async { reason.set(Some(stop.await)) };
        let answer = self.send_until(&request, stop).await;
        let duration = began.elapsed();
        let mut observation = observe_request(request, &answer);
        if let Some(reason) = reason.take() {
            observation.outcome = Outcome::NoReply;
            (observation.result, observation.error) = (None, None);
            observation.detail = Some(reason);
        }
        observation.files = in_background(move || {
            Snapshot::take(&root, &before, &limits).changes(&before, &root, &place, &limits)
        })
        .await;
        self.link().place().mask(&mut observation, None);
        (observation, duration)
    }
}
