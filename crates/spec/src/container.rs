//! A server that runs under Docker or Podman.

use crate::Template;

/// The container of a server. Its workspace and state are mounted at their own paths.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Container {
    pub image: Template,
    /// A program with Docker's command line. Absent: `docker`, or else `podman`.
    pub engine: Option<String>,
    pub mounts: Vec<Mount>,
    pub network: String,
    /// Absent for the user who runs parity.
    pub user: Option<String>,
    pub workdir: Option<Template>,
    /// More flags for `run`.
    pub options: Vec<Template>,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Mount {
    pub source: std::path::PathBuf,
    pub target: String,
    pub writable: bool,
}
