//! Named clients, and the end and renewal of sessions.

use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Gathered, Transport};

use super::Taken;
use crate::Connection;
use crate::cases::attempt::Attempt;

const METHOD_NOT_ALLOWED: u16 = 405;

impl Attempt<'_> {
    /// The connection of the named client that takes this step, if one does.
    pub(in crate::cases) async fn guest(&mut self) -> Result<Option<Arc<Connection>>, String> {
        let Some(name) = self.scene.speaker.clone() else {
            return Ok(None);
        };
        let known = self.scene.part().connection.clone();
        if let Some(open) = known.filter(|known| known.client().is_open()) {
            return Ok(Some(open));
        }
        let opening = async {
            let first = match self
                .scene
                .parts
                .get(&None)
                .and_then(|part| part.ended.clone())
            {
                Some(ended) => ended,
                None => self.slot.connection().await?,
            };
            first.another(first.client().profile()).await
        };
        let opened = Box::pin(opening).await.map_err(|error| {
            self.run.stderr.clone_from(&error.stderr);
            format!("the client `{name}` could not connect: {error}")
        })?;
        let connection = self.scene.part().connection.insert(Arc::new(opened));
        Ok(Some(Arc::clone(connection)))
    }

    pub(super) async fn end_session(&mut self, limit: Duration) -> Result<Taken, String> {
        let connection = self.connection().await?;
        self.scene.part().watches.clear();
        let problem = if connection.client().transport() == Transport::Stdio {
            let exits = connection.link().exits_within(limit).await;
            (!exits).then(|| "the server does not exit when its input is closed".to_owned())
        } else {
            let problem = self.delete_session(&connection, limit).await;
            connection.client().close().await;
            problem
        };
        self.scene.part().ended = Some(connection);
        let taken = Taken::done().with(Gathered::Ended, problem.is_none());
        Ok(taken.short_of("session", problem))
    }

    /// What went wrong, if anything did.
    async fn delete_session(&mut self, connection: &Connection, limit: Duration) -> Option<String> {
        let client = connection.client();
        client.session_id()?;
        let deleted = match client.http_request("DELETE", &Default::default()).await {
            Ok(deleted) => deleted,
            Err(what) => return Some(format!("the server {what}")),
        };
        if !deleted.is_success() {
            let problem = format!("the server answered DELETE with HTTP {}", deleted.status);
            return (deleted.status != METHOD_NOT_ALLOWED).then_some(problem);
        }
        let late = client
            .request(&client.sentinel(limit, self.case_id.clone()))
            .await;
        self.keep_wire(&late.wire);
        let served = late.exchange.result();
        served.map(|_| "the server agreed to end the session, and still serves it".to_owned())
    }

    pub(super) async fn reconnect(&mut self) -> Result<Taken, String> {
        self.scene.part().watches.clear();
        let old = match self.scene.part().ended.take() {
            Some(ended) => ended,
            None => self.connection().await?,
        };
        match self.scene.part().connection.take() {
            Some(guest) => guest.link().stop().await,
            None => self.slot.renew(&old).await.map_err(|error| {
                self.run.stderr.clone_from(&error.stderr);
                format!("the client could not connect again: {error}")
            })?,
        }
        self.connection().await?;
        Ok(Taken::done())
    }

    pub(in crate::cases) async fn restart(&mut self) -> Result<Taken, String> {
        let first = self.scene.part();
        first.watches.clear();
        first.ended = None;
        self.slot.stop().await;
        self.connection().await?;
        Ok(Taken::done())
    }
}
