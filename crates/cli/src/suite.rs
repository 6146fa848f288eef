use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_parity_model::RunKind;
use mcp_parity_runner::Settings;
use mcp_parity_spec::{Config, Hook, Implementation, LONGEST_DURATION, Spec};

use crate::case::hook_of;
use crate::worker::Worker;
use crate::{Case, Error, Run, Server};

/// Cases, and the servers to run them on.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Suite {
    config: Option<PathBuf>,
    servers: Vec<Server>,
    specs: Vec<PathBuf>,
    cases: Vec<Case>,
    filter: Vec<String>,
    timeout: Option<Duration>,
    setup: Vec<Hook>,
    teardown: Vec<Hook>,
}

impl Suite {
    /// A suite with no servers and no cases yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The servers, specs and settings of a `parity.yaml`. Its `reports` folder is not written.
    pub fn from_config(path: impl Into<PathBuf>) -> Self {
        Self {
            config: Some(path.into()),
            ..Self::default()
        }
    }

    /// Adds a server. Those added run in place of the config's.
    pub fn server(mut self, server: Server) -> Self {
        self.servers.push(server);
        self
    }

    /// Adds a spec file, or a folder of them. Those added run in place of the config's.
    pub fn specs(mut self, path: impl Into<PathBuf>) -> Self {
        self.specs.push(path.into());
        self
    }

    /// Adds a case, to run after the specs.
    pub fn case(mut self, case: Case) -> Self {
        self.cases.push(case);
        self
    }

    /// Runs only the cases whose id holds this text, or another filter's. `*` is any text.
    pub fn filter(mut self, text: &str) -> Self {
        self.filter.push(text.to_owned());
        self
    }

    /// How long a request may take. The default is the config's, or else 30 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Runs first in every case, those of specs too. See [`Case::setup`].
    pub fn setup(mut self, hook: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static) -> Self {
        self.setup.push(hook_of(hook));
        self
    }

    /// Runs last in every case, those of specs too. See [`Case::teardown`].
    pub fn teardown(
        mut self,
        hook: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.teardown.push(hook_of(hook));
        self
    }

    /// Starts the servers, runs the cases, and stops the servers.
    ///
    /// An error is a mistake that was found before anything started. A server that does not
    /// start, even for want of a toolchain, is a run that did not pass.
    pub fn run(self) -> Result<Run, Error> {
        let config = self.config.as_deref().map(Config::load).transpose();
        let config = config.map_err(Error::new)?.unwrap_or_default();
        let servers = self.implementations(&config)?;
        let specs = self.all_specs(&config)?;
        let mut settings = settings(&config, self.timeout);
        settings.all_specs = self.specs.is_empty();
        settings.selection.filter = self.filter;
        let categories = settings.selection.categories_in(&specs);
        if categories.is_empty() {
            return Err(Error::new(
                "there is no case to run: add one, or loosen the filter",
            ));
        }
        // A case in Rust names no category, and so may need any service.
        settings.categories_in_run = self.cases.is_empty().then_some(categories);
        let work = async |session: &mut mcp_parity_runner::Session| session.test(specs, None).await;
        Worker::start(RunKind::Test, servers, settings, work).finish()
    }

    fn implementations(&self, config: &Config) -> Result<Vec<Implementation>, Error> {
        let given = self.servers.iter().cloned().enumerate();
        let given = given.map(|(index, server)| server.implementation(index));
        let mut servers = given.collect::<Result<Vec<_>, _>>()?;
        if servers.is_empty() {
            servers.extend(config.enabled().cloned());
        }
        if servers.is_empty() {
            return Err(Error::new("there is no server to run: add one"));
        }
        distinct("servers", servers.iter().map(|server| &server.id))?;
        Ok(servers)
    }

    fn all_specs(&self, config: &Config) -> Result<Vec<Spec>, Error> {
        let paths = if self.specs.is_empty() {
            &config.specs
        } else {
            &self.specs
        };
        let ids = Vec::from_iter(config.implementations.iter().map(|one| one.id.clone()));
        let known = self.servers.is_empty().then_some(&ids[..]);
        let mut specs = config.load_specs(paths, known).map_err(Error::new)?;
        for (index, case) in self.cases.iter().enumerate() {
            specs.push(case.clone().spec(index)?);
        }
        for case in specs.iter_mut().flat_map(|spec| &mut spec.cases) {
            case.setup.splice(..0, self.setup.iter().cloned());
            case.teardown.extend_from_slice(&self.teardown);
        }
        distinct(
            "cases",
            specs
                .iter()
                .flat_map(|spec| &spec.cases)
                .map(|case| &case.id),
        )?;
        Ok(specs)
    }
}

/// A test shows no notices, so it must not pass with a server left out.
pub(crate) fn settings(config: &Config, timeout: Option<Duration>) -> Settings {
    let mut settings = Settings::new(config);
    settings.timeout = timeout.unwrap_or(settings.timeout).min(LONGEST_DURATION);
    settings.require_all = true;
    settings.require_programs = true;
    settings
}

fn distinct<'a>(what: &str, mut ids: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    let mut seen = HashSet::new();
    match ids.find(|id| !seen.insert(*id)) {
        Some(id) => Err(Error::new(format!("two {what} have the id `{id}`"))),
        None => Ok(()),
    }
}
