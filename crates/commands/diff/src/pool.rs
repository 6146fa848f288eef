//! Fresh processes. Starting them is most of what a search costs, so some are started ahead.

use std::convert::Infallible;
use std::rc::Rc;

use futures_util::future::join_all;
use mcp_parity_runner::{ServerSet, StartError};
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

use crate::trial::Lost;

const AHEAD: usize = 2;

pub(crate) struct Pool {
    /// The first servers, which the others are started like.
    model: Rc<ServerSet>,
    ready: Mutex<mpsc::Receiver<Result<ServerSet, StartError>>>,
    /// Cancelled once sets are to be started ahead.
    switch: CancellationToken,
}

impl Pool {
    /// The future starts the sets, and must be polled beside the search.
    pub(crate) fn new(servers: &ServerSet) -> (Self, impl Future<Output = Infallible> + use<>) {
        let (model, switch) = (
            Rc::new(ServerSet(servers.0.clone())),
            CancellationToken::new(),
        );
        let (sender, ready) = mpsc::channel(AHEAD);
        let pool = Self {
            model: Rc::clone(&model),
            ready: Mutex::new(ready),
            switch: switch.clone(),
        };
        let refill = async move {
            switch.cancelled().await;
            let starter = || async {
                while let Ok(place) = sender.reserve().await {
                    place.send(model.fresh().await);
                }
            };
            join_all((0..AHEAD).map(|_| starter())).await;
            std::future::pending().await
        };
        (pool, refill)
    }

    /// Servers that agree need hardly any, so this waits for the first difference.
    pub(crate) fn start_ahead(&self) {
        self.switch.cancel();
    }

    pub(crate) async fn take(&self) -> Result<ServerSet, Lost> {
        let started = match self.switch.is_cancelled() {
            true => self.ready.lock().await.recv().await.ok_or(Lost)?,
            false => self.model.fresh().await,
        };
        started.map_err(|_| Lost)
    }

    /// Ends the first servers in good order, for the rules to see. All others are killed when dropped.
    pub(crate) async fn stop(&self) {
        ServerSet(self.model.0.clone()).stop().await;
    }
}
