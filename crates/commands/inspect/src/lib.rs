//! The inspector: a page on loopback from which a person calls all servers at once.
//!
//! `http` and `guard` let a request in, and `api` hands it to the part whose job it is. The page in
//! `web/` only shows what they return: `web/types.d.ts` describes it.

mod api;
mod app;
mod assets;
mod call;
mod catalog;
mod dashboards;
mod desk;
mod guard;
mod history;
mod http;
mod log;
mod media;
mod project;
mod remote;
mod reports;
mod runs;
mod save_case;
mod seat;
mod spec_text;
mod specs;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::rc::Rc;

use mcp_parity_runner::Settings;
use mcp_parity_spec::{Config, Implementation};
use tokio::task::LocalSet;

use crate::app::App;
use crate::guard::AccessCheck;

/// What an inspector works with.
#[derive(Debug)]
#[non_exhaustive]
pub struct Options {
    /// Its folder is the project. Without a file, the current folder is.
    pub(crate) config: Config,
    /// The only commands that it will ever launch are theirs, and the hooks of the specs.
    pub(crate) servers: Vec<Implementation>,
    pub(crate) settings: Settings,
    /// Where the reports of its runs are kept. Without it, they end with the inspector.
    pub reports: Option<PathBuf>,
}

impl Options {
    pub fn new(config: Config, servers: Vec<Implementation>, settings: Settings) -> Self {
        Self {
            reports: config.reports.clone(),
            config,
            servers,
            settings,
        }
    }
}

/// An inspector that has its port, and has started no server yet.
pub struct Inspector {
    listener: TcpListener,
    app: App,
}

impl Inspector {
    /// Listens on 127.0.0.1. Port 0 stands for any that is free.
    pub fn bind(port: u16, options: Options) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
            io::Error::new(
                cause.kind(),
                format!("cannot listen on port {port}: {cause}"),
            )
        })?;
        listener.set_nonblocking(true)?;
        let guard = AccessCheck::new(listener.local_addr()?.port())?;
        let app = App::new(options, guard)?;
        Ok(Self { listener, app })
    }

    /// The page's address, with the token that opens it.
    pub fn address(&self) -> String {
        self.app.guard.address()
    }

    /// Starts the servers and serves the page until `stop`, then ends them.
    pub async fn serve(self, stop: impl Future<Output = ()>) -> io::Result<()> {
        let listener = tokio::net::TcpListener::from_std(self.listener)?;
        let app = Rc::new(self.app);
        let serving = async {
            let (servers, settings) = (app.options.servers.clone(), app.options.settings.clone());
            seat::open(&app, servers, settings).map_err(io::Error::other)?;
            tokio::select! {
                () = http::serve(listener, &app) => {}
                () = stop => {}
            }
            app.close().await;
            Ok(())
        };
        LocalSet::new().run_until(serving).await
    }
}
