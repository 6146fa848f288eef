//! A session on a thread of its own, since the caller may be inside a runtime already.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use mcp_parity_model::{Event, RunKind};
use mcp_parity_runner::{Session, Settings};
use mcp_parity_spec::Implementation;
use tokio_util::sync::CancellationToken;

use crate::{Error, Run};

#[derive(Debug)]
pub(crate) struct Worker(JoinHandle<Result<Run, Error>>);

impl Worker {
    pub(crate) fn start(
        command: RunKind,
        servers: Vec<Implementation>,
        settings: Settings,
        work: impl AsyncFnOnce(&mut Session) + Send + 'static,
    ) -> Self {
        Self(thread::spawn(move || {
            let mut runtime = tokio::runtime::Builder::new_current_thread();
            let runtime = runtime.enable_all().build().map_err(Error::new)?;
            runtime.block_on(async {
                let (unheard, never) = (Arc::new(|_: Event<'_>| {}), CancellationToken::new());
                let mut session =
                    Session::new(command, servers, settings, unheard, never).map_err(Error::new)?;
                work(&mut session).await;
                Ok(Run(session.finish()))
            })
        }))
    }

    pub(crate) fn finish(self) -> Result<Run, Error> {
        self.0
            .join()
            .unwrap_or_else(|_| Err(Error::new("parity itself panicked")))
    }
}
