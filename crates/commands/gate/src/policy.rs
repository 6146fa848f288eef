use std::time::Duration;

use mcp_parity_model::{Decision, Severity};

/// What the user asks of a release.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Policy {
    /// The hosts whose refusal blocks, out of [`host_names`](crate::host_names).
    pub clients: Vec<String>,
    pub max_context_tokens: Option<usize>,
    /// For a request that takes no work.
    pub max_latency: Duration,
    /// The decisions that fail the run.
    pub fail_on_result: Vec<Decision>,
    /// A reason this grave, or graver, fails the run.
    pub fail_on_severity: Option<Severity>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            clients: Vec::new(),
            max_context_tokens: None,
            max_latency: Duration::from_millis(2500),
            fail_on_result: vec![Decision::Blocked, Decision::Unknown],
            fail_on_severity: Some(Severity::High),
        }
    }
}
