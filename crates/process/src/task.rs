//! Commands that run to their end: `prepare`, and the `run` hook.

use std::time::Duration;

use tokio::time::timeout;

use crate::Launch;
use crate::process::{DRAIN, describe};
use crate::tail::{OutputPosition, Tail};
use crate::tree::Tree;

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct TaskError {
    pub problem: String,
    /// The end of its stdout and stderr.
    pub output: String,
}

/// What tasks have left running outside their process groups, such as a database. Dropping it
/// ends them. Only Linux can find them.
#[derive(Debug, Default)]
pub struct Daemons(Vec<(Tree, Duration)>);

impl Daemons {
    pub fn append(&mut self, mut more: Self) {
        self.0.retain(|(tree, _)| !tree.members().is_empty());
        self.0.append(&mut more.0);
    }
}

impl Drop for Daemons {
    fn drop(&mut self) {
        for (tree, grace) in self.0.iter().rev() {
            tree.end_blocking(*grace);
        }
    }
}

/// Runs a command to its end, and kills what is left of its process group. If it fails, or the
/// future is dropped, its daemons are killed too.
pub async fn run_task(launch: &Launch, deadline: Option<Duration>) -> Result<Daemons, TaskError> {
    let (mut child, tree) = launch.spawn().map_err(|cause| TaskError {
        problem: cause.to_string(),
        output: String::new(),
    })?;
    child.stdin = None;
    let output = Tail::new(launch.allowance.output);
    let stdout = tokio::spawn(output.clone().drain(child.stdout.take()));
    let stderr = tokio::spawn(output.clone().drain(child.stderr.take()));
    let limit = deadline.unwrap_or(Duration::MAX);
    let problem = match timeout(limit, child.wait()).await {
        Ok(Ok(status)) if status.success() => {
            tree.kill_group();
            let has_daemons = cfg!(target_os = "linux") && !tree.members().is_empty();
            let left = has_daemons.then_some((tree, launch.allowance.kill));
            return Ok(Daemons(Vec::from_iter(left)));
        }
        Ok(status) => format!("it {}", describe(status)),
        Err(_) => format!("it did not finish within {limit:?}"),
    };
    drop(tree);
    let _ = timeout(DRAIN, async { tokio::join!(stdout, stderr) }).await;
    Err(TaskError {
        problem,
        output: output.since(OutputPosition::default()),
    })
}
