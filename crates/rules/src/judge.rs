//! What a check speaks to. It knows the circumstances, so that a check says only what is wrong.

use mcp_parity_model::{
    Direction, Ending, Exchange, Finding, Frame, Level, Revision, Transport, WireMessage,
};

use crate::Rule;
use crate::call::WatchedRequest;
use crate::ledger::FindingList;
use crate::rule::R4;
use crate::text::plain;

pub(crate) struct RuleContext<'a> {
    ledger: &'a mut FindingList,
    /// `None` while no revision is settled.
    pub(crate) settled: Option<Revision>,
    pub(crate) tool: Option<String>,
    pub(crate) case: Option<&'a str>,
    pub(crate) wire: Vec<(Direction, &'a Frame)>,
    pub(crate) stderr: Option<&'a str>,
    /// How many faults were told to this judge.
    pub(crate) found: usize,
    /// The gravest level that a finding can have here.
    ceiling: Level,
}

impl<'a> RuleContext<'a> {
    pub(crate) fn new(ledger: &'a mut FindingList, settled: Option<Revision>) -> Self {
        Self {
            ledger,
            settled,
            tool: None,
            case: None,
            wire: Vec::new(),
            stderr: None,
            found: 0,
            ceiling: Level::Error,
        }
    }

    /// Takes the case and the evidence from an exchange.
    pub(crate) fn of(mut self, exchange: &'a Exchange) -> Self {
        self.case = exchange.case.as_deref();
        self.wire.push((Direction::Sent, &exchange.request));
        if let Ending::Reply(reply) | Ending::WrongId(reply) = &exchange.ending {
            self.wire.push((Direction::Received, reply));
        }
        self
    }

    /// A judge of the same case, for evidence that does not live as long as this one.
    pub(crate) fn aside(&mut self) -> RuleContext<'_> {
        let mut judge = RuleContext::new(self.ledger, self.settled);
        judge.case = self.case;
        judge
    }

    /// The revision to judge by. Whatever comes before one is settled is part of a handshake.
    pub(crate) fn revision(&self) -> Revision {
        self.settled.unwrap_or(R4)
    }

    pub(crate) fn transport(&self) -> Transport {
        self.ledger.transport
    }

    /// Whether the rule holds in this revision and transport. Verdicts on others are dropped.
    pub(crate) fn applies(&self, rule: &Rule) -> bool {
        rule.revisions.contains(&self.revision()) && rule.transports.contains(&self.transport())
    }

    pub(crate) fn pass(&mut self, rule: &Rule) {
        if self.applies(rule) {
            self.ledger.pass(rule);
        }
    }

    pub(crate) fn fail(&mut self, rule: &Rule, message: impl Into<String>) {
        self.fail_at(rule.level, rule, message);
    }

    pub(crate) fn fail_at(&mut self, level: Level, rule: &Rule, message: impl Into<String>) {
        let message = message.into();
        self.fail_as(&message, level, rule, &message);
    }

    /// Faults of one `kind` make one finding, with the message of the first.
    pub(crate) fn fail_as(&mut self, kind: &str, level: Level, rule: &Rule, message: &str) {
        if !self.applies(rule) {
            return;
        }
        self.found += 1;
        let mut finding = Finding::new(
            &self.ledger.implementation,
            rule.id,
            level.min(self.ceiling),
            plain(message),
        );
        finding.fix = Some(rule.fix.to_owned());
        finding.revision = self.settled;
        finding.tool_name = self.tool.as_deref().map(plain);
        finding.case_id = self.case.map(str::to_owned);
        finding.stderr = self.stderr.filter(|s| !s.is_empty()).map(str::to_owned);
        let wire = self.wire.iter();
        let wire = wire.map(|(direction, frame)| WireMessage::new(*direction, frame));
        self.ledger
            .record(rule, plain(kind), finding, || wire.collect());
    }

    /// Runs `check`. Unless a MUST stands behind it in this case, it finds warnings at most.
    pub(crate) fn error_if(&mut self, is_must: bool, check: impl FnOnce(&mut Self)) {
        let usual = self.ceiling;
        self.ceiling = if is_must {
            usual
        } else {
            usual.min(Level::Warning)
        };
        check(self);
        self.ceiling = usual;
    }

    /// Passes or fails the rule, and hands back `holds`.
    pub(crate) fn require<M: Into<String>>(
        &mut self,
        rule: &Rule,
        holds: bool,
        message: impl FnOnce() -> M,
    ) -> bool {
        if holds {
            self.pass(rule);
        } else if self.applies(rule) {
            self.fail(rule, message());
        }
        holds
    }

    /// Fails the rule if there is a problem, else passes it.
    pub(crate) fn verdict(&mut self, rule: &Rule, problem: Option<String>) {
        self.require(rule, problem.is_none(), || problem.unwrap_or_default());
    }

    /// For a request, described by `what`, that must be refused with `code`. Its success is never
    /// less than a warning.
    pub(crate) fn expect_code(
        &mut self,
        rule: &Rule,
        call: &WatchedRequest,
        code: i64,
        what: &str,
    ) {
        if call.code() == Some(code) {
            return self.pass(rule);
        }
        let level = if call.succeeded() {
            rule.level.max(Level::Warning)
        } else {
            rule.level
        };
        let message = format!("{what} {}; error {code} is expected", call.outcome());
        self.fail_at(level, rule, message);
    }

    /// For the first page of a list. Only 2026-07-28 says that it MUST be served.
    pub(crate) fn expect_list(&mut self, rule: &Rule, call: &WatchedRequest) {
        let what = format!("`{}`", call.method);
        self.error_if(self.revision() > R4, |judge| {
            judge.expect_result(rule, call, &what)
        });
    }

    /// For a request, described by `what`, that must not be refused.
    pub(crate) fn expect_result(&mut self, rule: &Rule, call: &WatchedRequest, what: &str) {
        self.require(rule, call.error.is_none(), || {
            format!("{what} {}", call.outcome())
        });
    }
}
