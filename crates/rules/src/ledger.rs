//! The findings and coverage of one server process, in bounded memory.

use std::collections::HashMap;

use mcp_parity_model::{Coverage, Finding, RuleCoverage, Transport, WireMessage};

use crate::Rule;

/// Different faults kept for one rule; the rest share one last finding.
const MAX_FAULTS: usize = 50;
/// Findings of one rule that keep their case; later ones are counted without it.
const MAX_WITH_CASE: usize = 2000;
/// Findings of one rule that keep their messages, beside the first of each fault.
const MAX_WITH_WIRE: usize = 20;

/// What the rules made of one server process.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Watched {
    pub findings: Vec<Finding>,
    pub coverage: Vec<RuleCoverage>,
}

/// A tool, and what is wrong apart from details that vary.
type FindingKey = (Option<String>, String);

#[derive(Default)]
struct Account {
    /// The message with which each fault was first told.
    messages: HashMap<FindingKey, String>,
    /// By fault and case, the place in `FindingList::findings`.
    places: HashMap<(FindingKey, Option<String>), usize>,
}

pub(crate) struct FindingList {
    pub(crate) implementation: String,
    pub(crate) transport: Transport,
    pub(crate) findings: Vec<Finding>,
    accounts: HashMap<&'static str, Account>,
    coverage: HashMap<&'static str, Coverage>,
}

impl FindingList {
    pub(crate) fn new(implementation: &str) -> Self {
        Self {
            implementation: implementation.to_owned(),
            transport: Transport::Stdio,
            findings: Vec::new(),
            accounts: HashMap::new(),
            coverage: HashMap::new(),
        }
    }

    pub(crate) fn pass(&mut self, rule: &Rule) {
        self.coverage.entry(rule.id).or_insert(Coverage::Passed);
    }

    /// Findings with the same `kind`, tool and case are counted as one.
    pub(crate) fn record(
        &mut self,
        rule: &Rule,
        kind: String,
        mut finding: Finding,
        wire: impl FnOnce() -> Vec<WireMessage>,
    ) {
        self.coverage.insert(rule.id, Coverage::Broken);
        let account = self.accounts.entry(rule.id).or_default();
        let mut fault = (finding.tool_name.clone(), kind);
        if account.messages.len() >= MAX_FAULTS && !account.messages.contains_key(&fault) {
            finding.message = format!("this rule was broken in more than {MAX_FAULTS} ways");
            (finding.tool_name, finding.case_id) = (None, None);
            fault = (None, finding.message.clone());
        }
        let is_new = !account.messages.contains_key(&fault);
        let first_message = account.messages.entry(fault.clone());
        finding.message = first_message.or_insert(finding.message).clone();

        let mut key = (fault, finding.case_id.clone());
        if account.places.len() >= MAX_WITH_CASE && !account.places.contains_key(&key) {
            (key.1, finding.case_id) = (None, None);
        }
        if let Some(&place) = account.places.get(&key) {
            let earlier = &mut self.findings[place];
            earlier.count += 1;
            earlier.level = earlier.level.max(finding.level);
            return;
        }
        if is_new || account.places.len() < MAX_WITH_WIRE {
            finding.wire = wire();
        }
        account.places.insert(key, self.findings.len());
        self.findings.push(finding);
    }

    /// `withdrawn` are rules whose findings turned out to be symptoms of another's.
    pub(crate) fn close(
        mut self,
        rules: impl Iterator<Item = &'static Rule>,
        withdrawn: &[&Rule],
        applies: impl Fn(&Rule) -> bool,
    ) -> Watched {
        for rule in withdrawn {
            self.findings.retain(|finding| finding.rule != rule.id);
            self.coverage.remove(rule.id);
        }
        let coverage = rules.map(|rule| {
            let status = match self.coverage.get(rule.id) {
                Some(status) => *status,
                None if applies(rule) => Coverage::NotExercised,
                None => Coverage::NotApplicable,
            };
            RuleCoverage::new(&self.implementation, rule.id, status)
        });
        Watched {
            coverage: coverage.collect(),
            findings: self.findings,
        }
    }
}
