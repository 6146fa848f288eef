//! Where a value is in a message. It lives on the stack, and costs nothing until it is printed.

use mcp_parity_model::{Json, excerpt, pointer};

use crate::Rule;
use crate::judge::RuleContext;
use crate::text::show;

pub(crate) enum ValueLocation<'a> {
    /// Words for the whole: "the `tools/list` result".
    Root(&'a str),
    Key(&'a ValueLocation<'a>, &'a str),
    Index(&'a ValueLocation<'a>, usize),
}

impl ValueLocation<'_> {
    /// The words for the whole, and a JSON pointer into it.
    fn parts(&self, with_indexes: bool) -> (&str, String) {
        let (parent, step) = match self {
            Self::Root(subject) => return (subject, String::new()),
            Self::Key(parent, key) => (parent, excerpt(key, 80)),
            Self::Index(parent, index) if with_indexes => (parent, index.to_string()),
            Self::Index(parent, _) => (parent, String::new()),
        };
        let (subject, above) = parent.parts(with_indexes);
        (subject, above + &pointer([step]))
    }

    /// `problem` completes "the value …". The same place in many items makes one finding.
    pub(crate) fn fail(&self, rule: &Rule, problem: &str, judge: &mut RuleContext) {
        let message = match self.parts(true) {
            (subject, pointer) if pointer.is_empty() => format!("{subject} {problem}"),
            (subject, pointer) => format!("in {subject}, {pointer} {problem}"),
        };
        let (subject, pattern) = self.parts(false);
        judge.fail_as(&format!("{subject} {pattern}"), rule.level, rule, &message);
    }

    /// Requires the string here to be in a format, which `name` completes "is not …".
    pub(crate) fn require_format(
        &self,
        rule: &Rule,
        value: &Json,
        format: fn(&str) -> bool,
        name: &str,
        judge: &mut RuleContext,
    ) {
        if value.as_str().is_some_and(format) {
            judge.pass(rule);
        } else {
            self.fail(rule, &format!("is not {name}: {}", show(value)), judge);
        }
    }

    /// "inputSchema of the tool `add`".
    pub(crate) fn name(&self) -> String {
        let (subject, pointer) = self.parts(true);
        format!("{} of {subject}", pointer.trim_start_matches('/'))
    }
}
