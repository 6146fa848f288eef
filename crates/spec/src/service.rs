//! Supporting processes, such as a display, a database or a mock API.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use mcp_parity_model::Object;
use regex::Regex;

use crate::{CommandLine, Template};

/// A process that runs beside a server, one for each of its workspaces.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Service {
    pub name: String,
    /// Programs that must be on `PATH`.
    pub requires: Vec<String>,
    /// The only spec categories that need it. Empty if the server itself does.
    pub categories: Vec<String>,
    pub cwd: PathBuf,
    pub command: Vec<Template>,
    pub env: IndexMap<String, Template>,
    /// Absent if it is ready once it runs.
    pub ready: Option<Readiness>,
    pub startup_timeout: Option<Duration>,
    /// Rendered once it is ready.
    pub values: IndexMap<String, Template>,
}

/// What shows that a service has started.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Readiness {
    /// Its port takes connections.
    Port,
    /// It prints a line that matches. The named groups become values.
    Output(Regex),
    File(Template),
    /// A command succeeds.
    Run(CommandLine),
}

impl Service {
    /// What templates see of it while it does not run: `filler` for each of its values.
    pub fn stand_in(&self, filler: &str) -> Object {
        let groups = match &self.ready {
            Some(Readiness::Output(line)) => line.capture_names().flatten().collect(),
            _ => Vec::new(),
        };
        let names = ["port"].into_iter().chain(groups);
        let names = names.chain(self.values.keys().map(String::as_str));
        names.map(|name| (name.to_owned(), filler.into())).collect()
    }
}
