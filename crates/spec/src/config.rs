use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use mcp_parity_model::{
    Accept, Bound, CompareSettings, Limits, Object, Position, Transport, UpstreamSettings,
};

use crate::{
    CommandLine, Container, FailsWhen, IsolationSettings, Mistakes, Service, Spec, Template,
    command, load, paths, read,
};
use mcp_parity_model::OAuthSettings;

pub(crate) const FILE_NAMES: [&str; 2] = ["parity.yaml", "parity.yml"];

/// A `parity.yaml`. Its paths are absolute and normalised.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Config {
    pub path: Option<PathBuf>,
    pub specs: Vec<PathBuf>,
    pub reports: Option<PathBuf>,
    pub fixture: Option<PathBuf>,
    pub timeout: Option<Duration>,
    /// Whether cases may be repeated to find volatile values; absent, only read-only ones.
    pub recheck: Option<bool>,
    pub max_concurrent_implementations: Option<usize>,
    pub max_concurrent_tests: Option<usize>,
    /// For servers that are named outside the file. Its own have these already.
    pub isolation: IsolationSettings,
    pub implementations: Vec<Implementation>,
    pub compare: CompareSettings,
    pub accept: Vec<Accept>,
    pub upstream: Option<UpstreamSettings>,
    /// The values that `diff` gives arguments, by `NAME` or `TOOL.NAME`.
    pub args: Object,
    pub limits: Limits,
}

impl Config {
    /// The first `parity.yaml` or `configs/parity.yaml` (or `.yml`) in the folder `from` or above.
    pub fn find(from: &Path) -> Option<PathBuf> {
        paths::absolute(from)
            .ancestors()
            .flat_map(|folder| [folder.to_owned(), folder.join("configs")])
            .flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)))
            .find(|path| path.is_file())
    }

    pub fn load(path: &Path) -> Result<Config, Mistakes> {
        read::config_file(path, &Limits::DEFAULT)
    }

    /// The config at `path`, or an empty one, with `bounds` in place of its own limits.
    pub fn load_with(path: Option<&Path>, bounds: &[Bound]) -> Result<Config, Mistakes> {
        let with_bounds = |mut limits: Limits| {
            bounds.iter().for_each(|bound| limits.set(*bound));
            limits
        };
        let read = path.map(|path| read::config_file(path, &with_bounds(Limits::DEFAULT)));
        let mut config = read.transpose()?.unwrap_or_default();
        config.limits = with_bounds(config.limits);
        Ok(config)
    }

    /// As [`load_specs`](crate::load_specs), within this config's limits.
    pub fn load_specs(
        &self,
        paths: &[PathBuf],
        known: Option<&[String]>,
    ) -> Result<Vec<Spec>, Mistakes> {
        load::specs_within(paths, known, &self.limits)
    }

    /// The config's folder, or the one above `configs`; with no file, the current folder.
    pub fn project(&self) -> PathBuf {
        let Some(folder) = self.path.as_deref().and_then(Path::parent) else {
            return paths::absolute(Path::new("."));
        };
        let above = folder.parent().filter(|_| folder.ends_with("configs"));
        above.unwrap_or(folder).to_owned()
    }

    /// The implementations that run when none is named.
    pub fn enabled(&self) -> impl Iterator<Item = &Implementation> {
        self.implementations.iter().filter(|one| one.enabled)
    }
}

/// A server, and how to start it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Implementation {
    pub id: String,
    pub name: Option<String>,
    pub language: Option<String>,
    /// Programs that must be on `PATH`.
    pub requires: Vec<String>,
    /// Its templates see `implementation` and `env`.
    pub prepare: Option<CommandLine>,
    pub cwd: PathBuf,
    /// The program, then its arguments. Empty for a server that is only reached by URL.
    pub command: Vec<Template>,
    /// Words in front of `command`, such as a sandbox.
    pub wrapper: Vec<Template>,
    pub container: Option<Container>,
    pub isolation: IsolationSettings,
    /// In the order in which they start.
    pub services: Vec<Service>,
    /// Absent for a server that speaks on stdio.
    pub remote: Option<Remote>,
    pub env: IndexMap<String, Template>,
    pub inherit_env: bool,
    pub startup_timeout: Option<Duration>,
    pub enabled: bool,
    pub isolate: bool,
    pub fixture: Option<PathBuf>,
    pub expected_categories: Option<Vec<String>>,
    pub expected_tool_count: Option<usize>,
    /// By the name that specs give the tool.
    pub rename: IndexMap<String, Rename>,
    pub fails_when: FailsWhen,
    pub client: ClientSettings,
    pub position: Option<Position>,
}

impl Implementation {
    /// A server that runs in the current folder, with the current environment.
    pub fn new(id: &str, command: Vec<Template>) -> Self {
        Self {
            id: id.to_owned(),
            name: None,
            language: None,
            requires: Vec::new(),
            prepare: None,
            cwd: paths::absolute(Path::new(".")),
            command,
            wrapper: Vec::new(),
            container: None,
            isolation: IsolationSettings::default(),
            services: Vec::new(),
            remote: None,
            env: IndexMap::new(),
            inherit_env: true,
            startup_timeout: None,
            enabled: true,
            isolate: false,
            fixture: None,
            expected_categories: None,
            expected_tool_count: None,
            rename: IndexMap::new(),
            fails_when: FailsWhen::default(),
            client: ClientSettings::default(),
            position: None,
        }
    }

    /// Whether parity starts it, and does not just reach it by URL.
    pub fn is_launched(&self) -> bool {
        !self.command.is_empty() || self.container.is_some()
    }

    /// The image and command line, or else the URL, as written, with its templates left in.
    pub fn target(&self) -> String {
        let image = self.container.iter().map(|container| &container.image);
        match &self.remote {
            Some(remote) if !self.is_launched() => remote.url.source().to_owned(),
            _ => command::join(&Vec::from_iter(image.chain(&self.command).cloned())),
        }
    }
}

/// How to reach a server over HTTP.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Remote {
    pub url: Template,
    pub headers: IndexMap<String, Template>,
    /// One of the headers holds a key, whatever its name suggests.
    pub has_api_key: bool,
    pub oauth: OAuthSettings,
    /// Absent if it is to be detected.
    pub transport: Option<Transport>,
}

impl Remote {
    pub fn new(url: Template) -> Self {
        Self {
            url,
            headers: IndexMap::new(),
            has_api_key: false,
            oauth: OAuthSettings::default(),
            transport: None,
        }
    }
}

/// How one port spells a tool and its arguments.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rename {
    pub tool: Option<String>,
    /// The port's name of an argument, by the spec's.
    pub args: IndexMap<String, String>,
}

/// What the client offers a server.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientSettings {
    /// Paths or URIs. If present, even empty, the client declares the roots capability.
    pub roots: Option<Vec<Template>>,
    /// What else it declares.
    pub capabilities: Object,
}
