//! One place where a rule of the gate's own is broken, and the finding that tells of it.

use indexmap::IndexMap;
use mcp_parity_model::{Finding, Inventory, Json, Level, Severity, excerpt};

const MAX_NAME: usize = 128;
const MAX_POINTER: usize = 300;
/// For one rule and tool. The last of them counts the rest.
const MAX_FINDINGS: usize = 10;

#[derive(Debug)]
pub(crate) struct BrokenRule {
    /// Absent if it concerns the server as a whole.
    pub(crate) tool: Option<String>,
    pub(crate) pointer: Option<String>,
    /// Completes "TOOL: POINTER …".
    what: String,
    /// In place of the rule's general fix.
    rewrite: Option<String>,
}

impl BrokenRule {
    pub(crate) fn of_server(what: impl Into<String>) -> Self {
        Self {
            tool: None,
            pointer: None,
            what: what.into(),
            rewrite: None,
        }
    }

    pub(crate) fn of_tool(name: &str, what: impl Into<String>) -> Self {
        let tool = Some(name.to_owned());
        Self {
            tool,
            ..Self::of_server(what)
        }
    }

    pub(crate) fn at(self, pointer: &str) -> Self {
        let pointer = Some(excerpt(pointer, MAX_POINTER));
        Self { pointer, ..self }
    }

    pub(crate) fn rewritten(self, rewrite: String) -> Self {
        let rewrite = Some(rewrite);
        Self { rewrite, ..self }
    }

    fn message(&self) -> String {
        let tool = self
            .tool
            .as_ref()
            .map(|name| format!("{}: ", excerpt(name, MAX_NAME)));
        let pointer = self.pointer.as_ref().map(|pointer| format!("{pointer} "));
        [
            tool.unwrap_or_default(),
            pointer.unwrap_or_default(),
            self.what.clone(),
        ]
        .concat()
    }
}

/// The level of the findings behind a reason. With no severity, they give no reason.
pub(crate) fn level_of(severity: Option<Severity>) -> Level {
    match severity {
        Some(Severity::High) => Level::Error,
        Some(_) => Level::Warning,
        None => Level::Note,
    }
}

/// The findings of one rule on one server.
pub(crate) fn findings(
    server: &str,
    rule: &str,
    level: Level,
    fix: &str,
    breaches: Vec<BrokenRule>,
) -> Vec<Finding> {
    let mut by_tool = IndexMap::<_, Vec<Finding>>::new();
    for breach in breaches {
        let of_tool = by_tool.entry(breach.tool.clone()).or_default();
        if let Some(last) = of_tool.get_mut(MAX_FINDINGS - 1) {
            last.count += 1;
            continue;
        }
        let mut finding = Finding::new(server, rule, level, breach.message());
        finding.fix = Some(breach.rewrite.unwrap_or_else(|| fix.to_owned()));
        (finding.tool_name, finding.pointer) = (breach.tool, breach.pointer);
        of_tool.push(finding);
    }
    by_tool.into_values().flatten().collect()
}

/// A line for each finding that no `accept` entry excuses, with its rewrite if it has its own.
pub(crate) fn open_places(findings: &[Finding], fix: &str) -> Vec<String> {
    let open = findings.iter().filter(|finding| finding.accepted.is_none());
    let lines = open.map(|finding| match finding.fix.as_deref() {
        Some(rewrite) if rewrite != fix => format!("{}. {rewrite}", finding.message),
        _ => finding.message.clone(),
    });
    lines.collect()
}

/// The title of a reason, from the first sentence of what a rule asks.
pub(crate) fn broken_rule(asks: &str) -> String {
    let first = asks.split(". ").next().unwrap_or(asks);
    format!("Breaks the rule “{}”.", first.trim_end_matches('.'))
}

/// A tool without a name breaks a rule of the protocol.
pub(crate) fn named_tools(inventory: &Inventory) -> impl Iterator<Item = (&str, &Json)> {
    let tools = inventory.tools.iter();
    tools.filter_map(|tool| Some((tool.str_at("name")?, tool)))
}
