//! Decides how far one server is isolated.

use std::path::{Path, PathBuf};

use mcp_parity_process::Seal;
use mcp_parity_spec::{Container, Home, Implementation};

use crate::{Settings, StartError};

/// Programs that have the real work done elsewhere, and need the user's home to get there.
const GATEWAYS: [&str; 9] = [
    "docker",
    "docker-compose",
    "podman",
    "nerdctl",
    "finch",
    "kubectl",
    "ssh",
    "sudo",
    "wsl",
];
/// The flags of `docker run` that only limit or label a container, and so open nothing.
const CLOSED_OPTIONS: [&str; 13] = [
    "--cap-drop",
    "--cpus",
    "--entrypoint",
    "--env",
    "--init",
    "--label",
    "--memory",
    "--pids-limit",
    "--platform",
    "--pull",
    "--read-only",
    "--tmpfs",
    "--ulimit",
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Sealing {
    #[default]
    NotWanted,
    Sealed(Seal),
    /// By its container. Its services, if it has any, are sealed the usual way.
    Container(Option<Seal>),
    /// Why it could not be: the end of "it is not sealed, since …".
    Unsealed(String),
}

#[derive(Debug)]
pub(crate) struct IsolationPlan {
    pub(crate) sealing: Sealing,
    pub(crate) home: Home,
    /// A temporary folder and, unless it keeps the user's, a home.
    pub(super) has_private_folders: bool,
    pub(super) allows_views: bool,
    /// Those that are to have a view.
    pub(super) working_folders: Vec<PathBuf>,
    pub(super) writable: Vec<PathBuf>,
    /// It is a process of this machine, which takes the variables that parity sets.
    pub(crate) is_local: bool,
    pub(crate) hosts: Vec<(String, u16)>,
}

/// That of a server which runs alone.
impl Default for IsolationPlan {
    fn default() -> Self {
        Self {
            sealing: Sealing::NotWanted,
            home: Home::User,
            has_private_folders: false,
            allows_views: false,
            working_folders: Vec::new(),
            writable: Vec::new(),
            is_local: false,
            hosts: Vec::new(),
        }
    }
}

impl IsolationPlan {
    pub(super) async fn of(
        server: &Implementation,
        settings: &Settings,
        has_stand_in: bool,
    ) -> Result<Self, StartError> {
        let wishes = &server.isolation;
        let sealing = match wishes.seal {
            Some(false) if settings.seals => Sealing::Unsealed("the seal is switched off".into()),
            Some(true) => sealing(server).await,
            // Else a client that escapes the stand-in would reach the real API.
            None if settings.seals || (has_stand_in && settings.recorder.is_none()) => {
                sealing(server).await
            }
            _ => Sealing::NotWanted,
        };
        if let (Sealing::Unsealed(reason), Some(true)) = (&sealing, wishes.seal) {
            return Err(StartError::unavailable(format!(
                "it cannot be sealed, since {reason}"
            )));
        }
        let mut plan = Self {
            sealing,
            hosts: wishes.allow_hosts.clone(),
            ..Self::default()
        };
        if !server.is_launched() || gateway(server).is_some() {
            return Ok(plan);
        }
        plan.is_local = server.container.is_none();
        let (is_sealed, is_compared) = (plan.seal().is_some(), settings.compared.len() > 1);
        plan.home = wishes.home.unwrap_or(match is_sealed || is_compared {
            true => Home::Private,
            false => Home::User,
        });
        plan.has_private_folders = is_sealed || is_compared || plan.home == Home::Private;
        // A wrapper or an engine may need privileges that a user namespace takes away.
        let is_direct = server.wrapper.is_empty() && server.container.is_none();
        plan.allows_views = is_sealed || (is_direct && wishes.seal != Some(false));
        for path in &wishes.writable {
            plan.writable.push(path.canonicalize().map_err(|cause| {
                let path = path.display();
                StartError::unavailable(format!(
                    "`writable` names {path}: {cause}. Make it first, or name its folder"
                ))
            })?);
        }
        let mut folders = Vec::new();
        if is_sealed {
            folders.extend(server.services.iter().map(|service| &service.cwd));
        }
        if is_sealed || (plan.allows_views && shares_folder(server, settings)) {
            folders.push(&server.cwd);
        }
        plan.working_folders
            .extend(folders.iter().flat_map(|one| one.canonicalize()));
        plan.working_folders.sort();
        plan.working_folders.dedup();
        if !is_sealed && plan.home == Home::User {
            // Writes to the user's home stay real, also where a view would cover it.
            let is_covered =
                |home: &PathBuf| plan.working_folders.iter().any(|one| home.starts_with(one));
            let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
            plan.writable.extend(home.filter(is_covered));
        }
        let is_real = |folder: &PathBuf| plan.writable.iter().any(|real| folder.starts_with(real));
        plan.working_folders.retain(|folder| !is_real(folder));
        Ok(plan)
    }

    /// The seal around the processes that run on this machine.
    pub(crate) fn seal(&self) -> Option<Seal> {
        match self.sealing {
            Sealing::Sealed(seal) => Some(seal),
            Sealing::Container(seal) => seal,
            _ => None,
        }
    }

    /// The way that it is sealed, for the report.
    pub(crate) fn seal_name(&self) -> Option<&'static str> {
        match self.sealing {
            Sealing::Sealed(seal) => Some(seal.name()),
            Sealing::Container(_) => Some("container"),
            _ => None,
        }
    }

    /// Whether a call can have a real effect through the seal.
    pub(crate) fn has_openings(&self) -> bool {
        !self.writable.is_empty() || !self.hosts.is_empty()
    }
}

/// Why the server cannot be sealed, as the end of "it is not sealed, since …".
pub async fn seal_obstacle(server: &Implementation) -> Option<String> {
    match sealing(server).await {
        _ if server.isolation.seal == Some(false) => Some("the seal is switched off".to_owned()),
        Sealing::Unsealed(reason) => Some(reason),
        _ => None,
    }
}

/// Whether the seal of this machine, if it has one, will be around the server itself.
pub(crate) fn can_be_sealed_here(server: &Implementation) -> bool {
    server.isolation.seal != Some(false) && server.container.is_none() && obstacle(server).is_none()
}

fn obstacle(server: &Implementation) -> Option<String> {
    if !server.is_launched() {
        Some("it is reached by its URL".to_owned())
    } else if let Some(program) = gateway(server) {
        Some(format!("it is started by `{program}`"))
    } else if !server.wrapper.is_empty() {
        Some("it has a `wrapper`".to_owned())
    } else {
        server.container.as_ref().and_then(opening)
    }
}

async fn sealing(server: &Implementation) -> Sealing {
    if let Some(reason) = obstacle(server) {
        return Sealing::Unsealed(reason);
    }
    if server.container.is_some() && server.services.is_empty() {
        return Sealing::Container(None);
    }
    match Seal::available().await {
        Ok(seal) if server.container.is_some() => Sealing::Container(Some(seal)),
        Ok(seal) => Sealing::Sealed(seal),
        Err(reason) => Sealing::Unsealed(reason),
    }
}

fn gateway(server: &Implementation) -> Option<&'static str> {
    let own = server
        .command
        .first()
        .filter(|_| server.container.is_none());
    let mut programs = server.wrapper.first().into_iter().chain(own);
    programs.find_map(|program| {
        let name = Path::new(program.source()).file_stem()?;
        GATEWAYS.into_iter().find(|known| name == *known)
    })
}

/// What lets a container reach out.
fn opening(container: &Container) -> Option<String> {
    let flags = container.options.iter().map(|word| word.source());
    let flags = flags.filter(|word| word.starts_with(['-', '{']));
    let mut flags = flags.filter_map(|word| word.split('=').next());
    let what = if container.network != "none" {
        "a network".to_owned()
    } else if container.mounts.iter().any(|mount| mount.writable) {
        "a writable mount".to_owned()
    } else if container
        .mounts
        .iter()
        .any(|mount| is_socket(&mount.source))
    {
        "a socket mounted".to_owned()
    } else {
        let flag = flags.find(|flag| !CLOSED_OPTIONS.contains(flag))?;
        format!("the option `{flag}`")
    };
    Some(format!("its container has {what}"))
}

/// A read-only mount does not keep a socket, such as Docker's own, from being used.
fn is_socket(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn shares_folder(server: &Implementation, settings: &Settings) -> bool {
    let others = settings.compared.iter().filter(|(id, _)| *id != server.id);
    others
        .filter_map(|(_, folder)| folder.as_ref())
        .any(|folder| folder.starts_with(&server.cwd) || server.cwd.starts_with(folder))
}
