use std::ffi::OsStr;
use std::path::PathBuf;

use mcp_parity_spec::{
    Home, Implementation, IsolationSettings, Remote, Template, check_id, server_template,
};

use crate::Error;

/// How to start or reach a server.
///
/// Its texts take the templates of a config, such as `{{ workspace }}`.
#[derive(Clone)]
#[must_use]
pub struct Server {
    id: Option<String>,
    command: Vec<String>,
    url: Option<String>,
    env: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    folder: Option<PathBuf>,
    isolation: IsolationSettings,
}

impl Server {
    /// A program and its arguments. No shell runs it, and it speaks MCP on stdin and stdout.
    pub fn command(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let words = words.into_iter();
        let command = words.map(|word| word.as_ref().to_string_lossy().into_owned());
        Self {
            id: None,
            command: command.collect(),
            url: None,
            env: Vec::new(),
            headers: Vec::new(),
            folder: None,
            isolation: IsolationSettings::default(),
        }
    }

    /// A server that already listens, on Streamable HTTP or HTTP+SSE.
    pub fn url(url: &str) -> Self {
        Self::command([""; 0]).listening_at(url)
    }

    /// The command serves HTTP here, and not stdio. Both can use `{{ port }}`, a free port.
    pub fn listening_at(mut self, url: &str) -> Self {
        self.url = Some(url.to_owned());
        self
    }

    /// Its name in reports and specs, in lower case. The default is `server`, then `server-2`.
    pub fn id(mut self, id: &str) -> Self {
        self.id = Some(id.to_owned());
        self
    }

    /// Adds a variable to the environment that the command inherits.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sends a header with every HTTP request. Its value reaches no report.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Where the command runs. The default is the current folder.
    pub fn current_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Keeps your real `HOME` for it, also when it is compared with another server.
    pub fn user_home(mut self) -> Self {
        self.isolation.home = Some(Home::User);
        self
    }

    /// Makes its writes to this file or folder real, also in a working folder that it shares.
    pub fn writable(mut self, path: impl Into<PathBuf>) -> Self {
        self.isolation.writable.push(path.into());
        self
    }

    /// `index` is its place among the servers that were given in code.
    pub(crate) fn implementation(self, index: usize) -> Result<Implementation, Error> {
        let id = self.id.clone().unwrap_or_else(|| match index {
            0 => "server".to_owned(),
            _ => format!("server-{}", index + 1),
        });
        self.with_id(&id)
            .map_err(|cause| Error::new(format!("{id}: {cause}")))
    }

    fn with_id(self, id: &str) -> Result<Implementation, String> {
        check_id(id)?;
        let command = self.command.iter().map(|word| server_template(word));
        let mut implementation = Implementation::new(id, command.collect::<Result<_, _>>()?);
        implementation.env = templates(self.env)?;
        implementation.cwd.extend(self.folder);
        implementation.isolation = self.isolation;
        match self.url {
            Some(url) => {
                let mut remote = Remote::new(server_template(&url)?);
                remote.headers = templates(self.headers)?;
                implementation.remote = Some(remote);
            }
            None if self.command.is_empty() => return Err("the command is empty".to_owned()),
            None if self.headers.is_empty() => {}
            None => return Err("a header needs a URL".to_owned()),
        }
        mcp_parity_runner::check_address(&implementation)?;
        Ok(implementation)
    }
}

fn templates<C: FromIterator<(String, Template)>>(
    pairs: Vec<(String, String)>,
) -> Result<C, String> {
    let parsed = pairs
        .into_iter()
        .map(|(name, value)| Ok((name, server_template(&value)?)));
    parsed.collect()
}

/// Only the id: all else may hold a secret.
impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}
