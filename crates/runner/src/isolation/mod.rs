//! Keeps a server apart from the user's files and services, and from the servers beside it.
//!
//! `plan` decides what a server gets. This module gives it that: a private `home`, its `launcher`
//! replaced by what the launcher installed, and a sandbox. `notices` says what came of it.

mod home;
mod launcher;
mod notices;
mod plan;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcp_parity_model::Event;
use mcp_parity_process::{Launch, Sandbox, SandboxPolicy};
use mcp_parity_spec::Home;

use crate::environment::preview_scope;
use crate::server::{launch_of, render_launch};
use crate::{Environment, Server, StartError};
use launcher::Installed;
pub(crate) use notices::{IsolationLog, explain};
pub use plan::seal_obstacle;
pub(crate) use plan::{IsolationPlan, Sealing, can_be_sealed_here};

/// Programs write here whatever `TMPDIR` says.
const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];
/// A launcher that parity does not see, as in a script, must not wait for a network that is sealed.
const OFFLINE: [(&str, &str); 4] = [
    ("npm_config_offline", "true"),
    ("UV_OFFLINE", "1"),
    ("GOPROXY", "off"),
    ("CARGO_NET_OFFLINE", "true"),
];

/// A server's isolation, once it is prepared.
#[derive(Debug, Default)]
pub(crate) struct Isolation {
    pub(crate) plan: IsolationPlan,
    /// By the service's name, or `None` for the server itself.
    installed: HashMap<Option<String>, Installed>,
}

impl Server {
    /// Decides on the isolation, and has the launchers install while they can still reach out.
    pub(crate) async fn prepare_isolation(&self) -> Result<(), StartError> {
        let implementation = self.implementation();
        let has_stand_in = self.context.upstream.is_asked_for();
        let plan = IsolationPlan::of(implementation, &self.context.settings, has_stand_in).await?;
        let scope = preview_scope(implementation);
        let mut launches = Vec::new();
        if plan.home == Home::Private || plan.seal().is_some() || (has_stand_in && plan.is_local) {
            if implementation.wrapper.is_empty() && implementation.container.is_none() {
                launches.push((None, render_launch(implementation, &scope)?));
            }
            for service in implementation.services.iter().filter(|one| self.needs(one)) {
                let launch = launch_of(&service.command, &service.cwd, &service.env, &scope)?;
                launches.push((Some(service.name.clone()), launch));
            }
        }
        let mut installed = HashMap::new();
        for (name, launch) in launches {
            let announce = || {
                let implementation = self.id();
                self.context.emit(Event::Preparing { implementation });
            };
            let program = launcher::install(launch, announce).await?;
            installed.extend(program.map(|program| (name, program)));
        }
        let _ = self.isolation.set(Arc::new(Isolation { plan, installed }));
        Ok(())
    }
}

impl Isolation {
    /// Makes the private folders in `root`, and the sandbox if there is to be one.
    pub(crate) fn furnish(&self, root: &Path) -> io::Result<Option<Arc<Sandbox>>> {
        let plan = &self.plan;
        if plan.has_private_folders {
            home::make_folders(root)?;
        }
        for (name, program) in &self.installed {
            program.copy_to(&install_folder(root, name.as_deref()))?;
        }
        let policy = SandboxPolicy {
            root: root.to_owned(),
            views: self.views(),
            writable: plan.writable.clone(),
            seal: plan.seal(),
            hosts: plan.hosts.clone(),
        };
        match policy.seal {
            Some(_) => Sandbox::new(policy).map(|sandbox| Some(Arc::new(sandbox))),
            None if policy.views.is_empty() => Ok(None),
            // The report says that there is no view.
            None => Ok(Sandbox::new(policy).ok().map(Arc::new)),
        }
    }

    fn views(&self) -> Vec<PathBuf> {
        let plan = &self.plan;
        let mut views = plan.working_folders.clone();
        if plan.allows_views {
            views.extend(self.installed.values().flat_map(Installed::folders));
        }
        if plan.seal().is_some() {
            views.extend(TEMPORARY_FOLDERS.map(PathBuf::from));
            views.extend(home::toolchain_caches());
            views.extend(std::env::home_dir().filter(|_| plan.home == Home::User));
        }
        let mut views = Vec::from_iter(views.iter().flat_map(|view| view.canonicalize()));
        views.retain(|view| !plan.writable.iter().any(|real| view.starts_with(real)));
        views.sort();
        views.dedup();
        views
    }

    /// Puts the launch of the server, or else of one of its services, into `environment`.
    pub(crate) fn apply(
        &self,
        launch: &mut Launch,
        environment: &Environment,
        service: Option<&str>,
    ) {
        let plan = &self.plan;
        let own = std::mem::take(&mut launch.env);
        if plan.has_private_folders {
            launch.env = home::variables(environment.root(), plan, &own, launch.inherit_env);
        }
        if environment.sandbox.is_some() {
            // The cache would be refused or discarded, and named in the report.
            launch
                .env
                .push(("PYTHONDONTWRITEBYTECODE".into(), "1".into()));
        }
        if plan.seal().is_some() && plan.hosts.is_empty() {
            let offline = OFFLINE.map(|(name, value)| (name.to_owned(), value.to_owned()));
            launch.env.extend(offline);
        }
        launch.env.extend(own);
        if let Some(program) = self.installed.get(&service.map(str::to_owned)) {
            program.replace_launcher(launch, &install_folder(environment.root(), service));
        }
        launch.sandbox.clone_from(&environment.sandbox);
        launch.adds_to_tmp = service.is_some();
    }
}

fn install_folder(root: &Path, service: Option<&str>) -> PathBuf {
    match service {
        None => root.join("install"),
        Some(name) => root.join("services").join(name),
    }
}
