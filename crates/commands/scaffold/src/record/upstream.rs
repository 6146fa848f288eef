//! Records what the server's API replies, beside the host's traffic.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use mcp_parity_model::Limits;
use mcp_parity_secrets::Secrets;
use mcp_parity_upstream::{Recorder, StandIn, Surroundings, Unanswered, Upstream};
use tempfile::TempDir;

use crate::record::recording::secrets_of;

/// A host may kill its servers, so the file is written as the session goes.
const SAVING_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct ApiRecording {
    recorder: Recorder,
    secrets: Arc<Secrets>,
    /// Each session has a spec of its own, so the entries of earlier ones must stay.
    keeps_sessions: bool,
    warn: fn(&str),
}

impl ApiRecording {
    pub(crate) fn new(
        recorder: Recorder,
        arguments: &[OsString],
        keeps_sessions: bool,
        warn: fn(&str),
    ) -> Self {
        Self {
            recorder,
            secrets: Arc::new(secrets_of(arguments)),
            keeps_sessions,
            warn,
        }
    }

    /// The folder has the stand-in's files.
    pub(crate) fn start(&self) -> io::Result<(StandIn, TempDir)> {
        let unanswered = Unanswered::Record(self.recorder.clone());
        let upstream = Upstream::new(
            Default::default(),
            unanswered,
            Limits::DEFAULT,
            Arc::clone(&self.secrets),
        );
        let surroundings = Surroundings {
            reaches_real_hosts: true,
            catches_loopback: true,
            ..Surroundings::default()
        };
        let folder = TempDir::new()?;
        let stand_in = StandIn::start(Arc::new(upstream), folder.path(), surroundings, &[])?;
        let started = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis();
        stand_in.begin_case(
            self.keeps_sessions
                .then(|| format!("session {started}").into()),
            None,
        );
        Ok((stand_in, folder))
    }

    pub(crate) fn save(&self) {
        if let Err(cause) = self.recorder.save(&self.secrets) {
            (self.warn)(&cause.to_string());
        }
    }

    pub(crate) async fn keep_saving(api: Option<&Self>) -> Infallible {
        let Some(api) = api else {
            return std::future::pending().await;
        };
        loop {
            tokio::time::sleep(SAVING_INTERVAL).await;
            // An error is told once, at the end.
            let _ = api.recorder.save(&api.secrets);
        }
    }
}
