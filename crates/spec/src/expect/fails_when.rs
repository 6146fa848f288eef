use std::time::Duration;

use mcp_parity_model::{Observation, Outcome};

use super::{Check, StepOutput, check};
use crate::Scope;

/// How a server says that a call failed, where it does not set `isError`.
#[derive(Debug, Clone, Default)]
pub struct FailsWhen {
    /// Any one is enough, with all of its checks.
    pub(crate) signs: Vec<Vec<Check>>,
}

impl FailsWhen {
    /// Makes a tool error of a successful call that shows one of the signs. Its result stays.
    pub fn apply(&self, observation: &mut Observation) {
        if observation.outcome != Outcome::Success || observation.method != "tools/call" {
            return;
        }
        let answer = StepOutput::new(observation, Duration::ZERO, &|_| Ok(None));
        let shows = |sign: &Vec<Check>| check::all(sign, &answer, &Scope::default()).is_empty();
        if self.signs.iter().any(shows) {
            observation.outcome = Outcome::ToolError;
        }
    }
}
