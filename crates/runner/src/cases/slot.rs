use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mcp_parity_model::{Revision, Transport};
use mcp_parity_protocol::Profile;
use mcp_parity_spec::Case;
use tokio::sync::Mutex;

use crate::files::{Changes, FileListing, in_background, sha256};
use crate::{Connection, Environment, Server, StartError};

/// An environment, and whichever process of the server currently runs in it.
pub(super) struct ServerSlot {
    pub(super) server: Arc<Server>,
    pub(super) revision: Revision,
    profile: Profile,
    /// After a start that failed, its error: the next case would only wait for the same.
    current: Mutex<Option<Result<Arc<Connection>, StartError>>>,
    /// The last look at the workspace, which saves reading the fixture again.
    pub(super) listing: Arc<Mutex<FileListing>>,
    /// Set once the server has been told where its folders are, or a case has used them. Until
    /// then no case gets a `dir`, and no files are watched: that is most of what a case costs.
    has_files: AtomicBool,
    /// Its caller keeps the conversation, so a process that has crashed or hangs is not replaced.
    pub(super) is_held: bool,
    pub(super) environment: Arc<Environment>,
}

impl ServerSlot {
    /// A slot whose process starts when it is first needed.
    pub(super) fn new(
        server: &Arc<Server>,
        revision: Revision,
        environment: Arc<Environment>,
        profile: Profile,
    ) -> Self {
        Self {
            server: Arc::clone(server),
            revision,
            has_files: server.is_told_of(&environment, &profile).into(),
            profile,
            current: Mutex::default(),
            listing: Arc::default(),
            is_held: false,
            environment,
        }
    }

    pub(super) fn around(connection: impl Into<Arc<Connection>>, stopped: bool) -> Self {
        let connection = connection.into();
        let (link, profile) = (connection.link(), connection.client().profile().clone());
        let slot = Self::new(
            &link.server,
            connection.revision(),
            Arc::clone(&link.environment),
            profile,
        );
        Self {
            current: Mutex::new((!stopped).then(|| Ok(connection))),
            ..slot
        }
    }

    pub(super) fn has_files(&self) -> bool {
        self.has_files.load(Ordering::Relaxed)
    }

    pub(super) fn use_files(&self) {
        self.has_files.store(true, Ordering::Relaxed);
    }

    pub(super) async fn connection(&self) -> Result<Arc<Connection>, StartError> {
        if let Err(error) = self.environment.services.check_alive() {
            let error = error.masked(&self.environment);
            self.server.log().lose(&error);
            return Err(error);
        }
        let mut current = self.current.lock().await;
        if let Some(Ok(open)) = &*current
            && open.client().closed().is_some()
            && !self.is_held
        {
            // Its children may live on.
            Box::pin(open.link().terminate()).await;
            *current = None;
        }
        if let Some(known) = &*current {
            return known.clone();
        }
        let starting = self
            .server
            .reconnect(&self.environment, &self.profile, self.revision);
        let started = Box::pin(starting).await;
        if let Err(error) = &started {
            self.server.log().lose(error);
        }
        current.insert(started.map(Arc::new)).clone()
    }

    /// Ends a process that crashed or hangs, so that the next request gets a fresh one.
    pub(super) async fn discard(&self, spoiled: &Arc<Connection>) {
        let mut current = self.current.lock().await;
        current.take_if(|known| known.as_ref().is_ok_and(|open| Arc::ptr_eq(open, spoiled)));
        Box::pin(spoiled.link().terminate()).await;
    }

    /// Ends the process in good order. The files stay.
    pub(super) async fn stop(&self) {
        let mut current = self.current.lock().await;
        if let Some(Ok(connection)) = current.take_if(|known| known.is_ok()) {
            Box::pin(connection.link().stop()).await;
        }
    }

    /// Follows `old` with a new conversation: over HTTP with the same process, else with the next.
    pub(super) async fn renew(&self, old: &Arc<Connection>) -> Result<(), StartError> {
        if old.client().transport() == Transport::Stdio {
            self.stop().await;
            return Ok(());
        }
        old.client().close().await;
        match old.another(&self.profile).await {
            Ok(mut new) => {
                new.link_mut().inherit_process(old.link());
                *self.current.lock().await = Some(Ok(Arc::new(new)));
                Ok(())
            }
            Err(error) => {
                self.discard(old).await;
                Err(error)
            }
        }
    }

    /// That of the process that is running, if one is.
    pub(super) fn peak_memory(&self) -> Option<u64> {
        let current = self.current.try_lock().ok()?;
        current
            .as_ref()?
            .as_ref()
            .ok()?
            .link()
            .process()?
            .peak_memory()
    }

    /// What has changed below `root` since `listing` was last refreshed.
    pub(super) async fn refresh(&self, listing: &Arc<Mutex<FileListing>>, root: &Path) -> Changes {
        let mut listing = Arc::clone(listing).lock_owned().await;
        let (path, limits) = (root.to_path_buf(), self.server.context.settings.limits);
        match listing.refresh_if_small(root, &limits) {
            Some(changes) => changes,
            None => in_background(move || listing.refresh(&path, &limits)).await,
        }
    }
}

pub(super) fn case_dir(environment: &Environment, case: &Case) -> PathBuf {
    match case.in_workspace {
        true => environment.workspace().to_owned(),
        false => named_dir(environment, &case.id),
    }
}

/// Named after the case alone, so that it is the same on every server and in every run.
pub(super) fn named_dir(environment: &Environment, case_id: &str) -> PathBuf {
    environment
        .workspace()
        .join(format!("case-{}", &sha256(case_id.as_bytes())[..12]))
}
