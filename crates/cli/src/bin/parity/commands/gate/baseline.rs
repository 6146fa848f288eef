//! From the value of `--baseline` to a report of the earlier version.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcp_parity_gate::changes::counterpart;
use mcp_parity_gate::{download, take_inventories};
use mcp_parity_model::{Event, Exit, Report, RunKind};
use mcp_parity_report::{load, printable, read_json};
use mcp_parity_runner::Settings;
use mcp_parity_spec::{Config, Implementation};
use url::Url;

use crate::execution::{Execution, block_on, in_session};
use crate::problem::Problem;

/// The id of a baseline that is a server.
const ID: &str = "baseline";

pub(crate) enum BaselineSource<'a> {
    File(PathBuf),
    Published(Url),
    Server(&'a str),
}

impl<'a> BaselineSource<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let path = Path::new(text);
        let in_folder = path.join("report.json");
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        match Url::parse(text).ok().filter(is_web) {
            Some(url) if url.path().ends_with(".json") => Self::Published(url),
            Some(_) => Self::Server(text),
            None if in_folder.is_file() => Self::File(in_folder),
            // A command line can end in the name of its settings.
            None if text.ends_with(".json") && (path.is_file() || !text.contains(' ')) => {
                Self::File(path.to_owned())
            }
            None => Self::Server(text),
        }
    }

    /// A server is started, listed and stopped before the others start, so they can share a port.
    pub(crate) fn report(
        &self,
        earlier: Option<Implementation>,
        execution: &Execution,
    ) -> Result<Report, Problem> {
        let (servers, settings) = (&execution.servers, &execution.settings);
        let saved = match self {
            Self::Server(_) => return list(Vec::from_iter(earlier), settings),
            Self::File(path) => load(path),
            Self::Published(url) => {
                let name = format!("{}{}", url.origin().ascii_serialization(), url.path());
                let bytes = block_on(async { Ok(download(url, settings.timeout).await) })?;
                let failure =
                    |why| io::Error::other(format!("--baseline: cannot get {name}: {why}"));
                read_json(&name, &bytes.map_err(failure)?)
            }
        };
        let saved = saved.map_err(|error| Problem::Usage(format!("--baseline: {error}")))?;
        if saved.gate.is_empty() {
            return Err(Problem::usage(
                "--baseline: that report is not from `parity gate`",
                "save one with `parity gate SERVER --output-dir DIR`",
            ));
        }
        let mut ids = servers.iter().map(|server| &server.id);
        match ids.find(|id| counterpart(&saved, id).is_none()) {
            Some(id) => Err(Problem::usage(
                format!("--baseline: that report has no server `{id}`"),
                format!(
                    "put one of its ids in front, as in `ID=SERVER`: {}",
                    printable(&saved.implementations.join(", "))
                ),
            )),
            None => Ok(saved),
        }
    }
}

/// The server that `source` names, if it is no report.
pub(crate) fn earlier_server(
    source: Option<&BaselineSource>,
    config: &Config,
) -> Result<Option<Implementation>, Problem> {
    let Some(BaselineSource::Server(text)) = source else {
        return Ok(None);
    };
    let mut server = crate::servers::server(config, text, ID)?;
    ID.clone_into(&mut server.id);
    Ok(Some(server))
}

pub(super) fn list(servers: Vec<Implementation>, settings: &Settings) -> Result<Report, Problem> {
    let mut settings = settings.clone();
    settings.require_all = true;
    let silent = Arc::new(|_: Event<'_>| {});
    let report = in_session(RunKind::Gate, servers, settings, silent, take_inventories)?;
    match report.exit_code {
        Exit::Interrupted => Err(Problem::Interrupted),
        _ => Ok(report),
    }
}
