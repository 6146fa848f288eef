//! The flags for the HTTP API behind the servers.

use std::path::{Path, PathBuf};

use clap::Args;
use mcp_parity_model::UpstreamSettings;
use mcp_parity_upstream::Recorder;

use crate::problem::Problem;

#[derive(Debug, Args)]
#[command(next_help_heading = "The API behind the servers")]
pub(crate) struct UpstreamArgs {
    /// Take the API's replies from this OpenAPI document
    #[arg(long, value_name = "FILE")]
    openapi: Option<PathBuf>,
    /// Take the API's replies from this HAR file
    #[arg(long, value_name = "FILE")]
    recording: Option<PathBuf>,
}

impl UpstreamArgs {
    /// The config's settings under these flags.
    pub(crate) fn over(&self, config: Option<&UpstreamSettings>) -> Option<UpstreamSettings> {
        let own = UpstreamSettings {
            openapi: self.openapi.clone(),
            recording: self.recording.clone(),
            replies: Vec::new(),
        };
        (config.is_some() || own != UpstreamSettings::default())
            .then(|| config.cloned().unwrap_or_default().merged(&own))
    }

    /// These flags again, for a command that runs the same servers.
    pub(crate) fn rerun(&self) -> Vec<String> {
        let flags = [
            ("--openapi", &self.openapi),
            ("--recording", &self.recording),
        ]
        .into_iter();
        let given = flags.filter_map(|(flag, path)| {
            Some([flag.to_owned(), path.as_ref()?.display().to_string()])
        });
        given.flatten().collect()
    }
}

/// For `--record-upstream`.
pub(crate) fn recorder(path: Option<&Path>) -> Result<Option<Recorder>, Problem> {
    let recorder = path.map(Recorder::new).transpose();
    recorder
        .map_err(|cause| Problem::usage(format!("--record-upstream: {cause}"), "name another file"))
}
