//! The gate's decision on one server.

mod changes;

use mcp_parity_model::{Assessment, Decision, HostFit, Reason};
use serde::Serialize;

use self::changes::ChangesView;
use crate::gate::{facts, has_objections, tool_names};

#[derive(Serialize)]
pub(super) struct Gate<'a> {
    id: &'a str,
    decision: Decision,
    meaning: &'static str,
    facts: Option<String>,
    reasons: &'a [Reason],
    hosts: &'a [HostFit],
    tools: Vec<&'a str>,
    baseline: Option<ChangesView<'a>>,
}

impl<'a> Gate<'a> {
    pub(super) fn new(assessment: &'a Assessment) -> Self {
        Self {
            id: &assessment.implementation,
            decision: assessment.decision,
            meaning: assessment.decision.meaning(),
            facts: facts(assessment),
            reasons: &assessment.reasons,
            hosts: if has_objections(assessment) {
                &assessment.hosts
            } else {
                &[]
            },
            tools: tool_names(assessment),
            baseline: assessment.baseline.as_ref().map(ChangesView::new),
        }
    }
}
