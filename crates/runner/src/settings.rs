use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use mcp_parity_model::{Accept, CompareSettings, Limit, Limits, Revision, UpstreamSettings};
use mcp_parity_process::Allowance;
use mcp_parity_spec::{Config, Implementation};
use mcp_parity_upstream::Recorder;

use crate::{Permission, Selection, SnapshotSettings};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Which revisions to run under.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// The newest that all servers speak.
    #[default]
    Newest,
    Only(Revision),
    /// Each one that any server speaks.
    All,
}

/// When cases are repeated to find their volatile values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recheck {
    Never,
    /// When they differ, and every repeated call is read-only.
    IfReadOnly,
    /// Whatever they call. A lone server always gets a second pass, for a later comparison.
    Allowed,
}

/// How a command runs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    /// For each request, unless its step has its own.
    pub timeout: Duration,
    pub limits: Limits,
    pub protocol: Protocol,
    /// The revision that [`Protocol::Newest`] asks for first.
    pub newest: Revision,
    pub selection: Selection,
    pub permission: Permission,
    /// Whether a server is sealed unless its own settings say otherwise.
    pub(crate) seals: bool,
    pub(crate) is_test: bool,
    /// The servers that are compared: each one's id and, if parity starts it, its working folder.
    pub(crate) compared: Vec<(String, Option<PathBuf>)>,
    pub recheck: Recheck,
    pub snapshots: SnapshotSettings,
    pub strict: bool,
    pub fail_fast: bool,
    pub parallel_implementations: usize,
    pub parallel_tests: usize,
    /// For implementations that have none of their own.
    pub fixture: Option<PathBuf>,
    pub compare: CompareSettings,
    pub accept: Vec<Accept>,
    /// What `--base` named.
    pub base: Option<String>,
    pub upstream: Option<UpstreamSettings>,
    /// If present, requests go on to the real API.
    pub recorder: Option<Recorder>,
    /// A missing toolchain is an error, and not a reason to skip.
    pub require_all: bool,
    /// A missing program that only some cases need, for a service or by `requires`, is no pass.
    pub require_programs: bool,
    /// The categories of the cases to run, if they are known. Other services are not started.
    pub categories_in_run: Option<BTreeSet<String>>,
    /// The config's enabled implementations. If one is left out, no `accept` is stale.
    pub configured: Vec<String>,
    /// Whether no spec of the config was left out.
    pub all_specs: bool,
    pub wire_log: bool,
    /// A command that runs the same servers again, to which a spec and a case are added.
    pub rerun: Option<Vec<String>>,
    /// Takes the place of every server's process.
    #[cfg(test)]
    pub(crate) in_memory: Option<crate::tests::server::InMemory>,
}

impl Settings {
    pub fn new(config: &Config) -> Self {
        let enabled = config.implementations.iter().filter(|one| one.enabled);
        Self {
            timeout: config.timeout.unwrap_or(DEFAULT_TIMEOUT),
            limits: config.limits,
            protocol: Protocol::default(),
            newest: Revision::NEWEST,
            selection: Selection::default(),
            permission: Permission::default(),
            seals: false,
            is_test: false,
            compared: Vec::new(),
            recheck: match config.recheck {
                None => Recheck::IfReadOnly,
                Some(true) => Recheck::Allowed,
                Some(false) => Recheck::Never,
            },
            snapshots: SnapshotSettings::default(),
            strict: false,
            fail_fast: false,
            parallel_implementations: config.max_concurrent_implementations.unwrap_or(usize::MAX),
            parallel_tests: config.max_concurrent_tests.unwrap_or(1),
            fixture: config.fixture.clone(),
            compare: config.compare.clone(),
            accept: config
                .accept
                .iter()
                .filter(|entry| !entry.change)
                .cloned()
                .collect(),
            base: None,
            upstream: config.upstream.clone(),
            recorder: None,
            require_all: false,
            require_programs: false,
            categories_in_run: None,
            configured: enabled.map(|one| one.id.clone()).collect(),
            all_specs: true,
            wire_log: false,
            rerun: None,
            #[cfg(test)]
            in_memory: None,
        }
    }

    /// Names all servers that are compared, where a session has only some of them.
    pub fn set_compared<'a>(&mut self, servers: impl IntoIterator<Item = &'a Implementation>) {
        let entry =
            |one: &Implementation| (one.id.clone(), one.is_launched().then(|| one.cwd.clone()));
        self.compared = servers.into_iter().map(entry).collect();
    }

    /// Whether all that the servers list is compared, and not only the tools that cases call. A spec
    /// that was left out might have excused a difference.
    pub(crate) fn compares_lists(&self) -> bool {
        let is_filtered = Selection {
            share: None,
            ..self.selection.clone()
        } != Selection::default();
        self.is_test && self.all_specs && !is_filtered
    }

    pub(crate) fn allowance(&self) -> Allowance {
        Allowance {
            output: self.limits.get(Limit::StderrSize),
            exit: self.limits.time(Limit::ExitGrace),
            kill: self.limits.time(Limit::KillGrace),
        }
    }
}
