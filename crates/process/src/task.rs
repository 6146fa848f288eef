//! Commands that run to their end: `prepare`, and the `run` hook.

use std::process::Stdio;
use std::time::Duration;

use tokio::time::timeout;

use crate::Launch;
use crate::process::{DRAIN, describe};
use crate::tail::{Mark, Tail};

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct TaskError {
    pub problem: String,
    /// The end of its stdout and stderr.
    pub output: String,
}

/// Runs a command to its end. Whatever it leaves running is killed, also if the future is dropped.
pub async fn run_task(launch: &Launch, deadline: Option<Duration>) -> Result<(), TaskError> {
    let (mut child, tree) = launch.spawn(Stdio::null()).map_err(|cause| TaskError {
        problem: cause.to_string(),
        output: String::new(),
    })?;
    let output = Tail::new(launch.allowance.output);
    let stdout = tokio::spawn(output.clone().drain(child.stdout.take()));
    let stderr = tokio::spawn(output.clone().drain(child.stderr.take()));
    let limit = deadline.unwrap_or(Duration::MAX);
    let problem = match timeout(limit, child.wait()).await {
        Ok(Ok(status)) if status.success() => return Ok(()),
        Ok(status) => format!("it {}", describe(status)),
        Err(_) => format!("it did not finish within {limit:?}"),
    };
    drop(tree);
    let _ = timeout(DRAIN, async { tokio::join!(stdout, stderr) }).await;
    Err(TaskError {
        problem,
        output: output.since(Mark::default()),
    })
}
