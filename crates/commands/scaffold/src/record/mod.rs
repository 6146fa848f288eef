//! Stands between a host and a stdio server, and writes their traffic down as a spec.

mod destination;
mod draft;
mod keeping;
mod proxy;
mod recording;
mod signals;
mod steady;
mod upstream;
mod words;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use mcp_parity_upstream::Recorder;

use destination::Destination;
pub use keeping::{ids_in_answer, steady_expectation, without_secrets};
use recording::Recording;
pub use signals::exit_like;

/// What to write, and where.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// A file, or a folder that gets a new file for each session.
    pub save: PathBuf,
    /// Replace the file.
    pub force: bool,
    /// Expect only whether each request succeeds.
    pub outcomes_only: bool,
    /// An absolute path to write as `{{ workspace }}`.
    pub workspace: Option<String>,
    /// Saves what the server's API replies.
    pub upstream: Option<Recorder>,
}

/// Why the server was not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{} exists", .0.display())]
    Exists(PathBuf),
    #[error("{} cannot be written: {cause}", .path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("`{program}` could not be run: {cause}")]
    Launch { program: String, cause: io::Error },
}

/// Runs a server on this process's stdio until it ends. Trouble with the file goes to `warn`, and
/// never disturbs the traffic.
pub fn record(
    program: &OsString,
    arguments: &[OsString],
    options: Options,
    warn: fn(&str),
) -> Result<ExitStatus, Error> {
    let destination = Destination::new(&options.save, options.force)?;
    let api = options.upstream.clone().map(|recorder| {
        upstream::ApiRecording::new(recorder, arguments, options.save.is_dir(), warn)
    });
    let recording = Recording::new(destination, arguments, options, warn);
    proxy::run(program, arguments, recording, api).map_err(|cause| Error::Launch {
        program: program.to_string_lossy().into_owned(),
        cause,
    })
}
