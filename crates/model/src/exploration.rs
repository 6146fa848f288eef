use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Verdict;

/// What follows the tool's name in the id of every generated case.
pub const GENERATED: &str = "generated";

/// What `parity diff` tried.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exploration {
    pub seed: u64,
    pub tools: Vec<ExploredTool>,
}

/// The generated calls of one tool or prompt, or of the resources. Shrinking is not counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ExploredTool {
    pub tool_name: String,
    pub verdict: Verdict,
    pub calls: usize,
    /// Those whose input broke the schema on purpose.
    pub invalid: usize,
    /// Those that succeeded, on each implementation that lists the tool.
    pub succeeded: IndexMap<String, usize>,
    /// Those with a real difference that no entry accepts.
    pub diverged: usize,
    /// Its API's replies were made up, so its answers to them were not compared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub requests_only: bool,
}

impl ExploredTool {
    pub fn new(tool_name: &str) -> Self {
        Self {
            tool_name: tool_name.to_owned(),
            verdict: Verdict::Inconclusive,
            calls: 0,
            invalid: 0,
            succeeded: IndexMap::new(),
            diverged: 0,
            requests_only: false,
        }
    }
}
