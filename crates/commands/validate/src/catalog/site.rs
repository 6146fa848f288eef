//! What the site says: the contents of `catalog.json`.

use mcp_parity_model::{Coverage, Finding, Json, Level, Report, Revision, Transport, excerpt};
use mcp_parity_report::{Snippets, embeddable_url, printable};
use mcp_parity_spec::{Catalog, CatalogEntry};
use serde::Serialize;

use crate::catalog::Grade;

pub(crate) const KIND: &str = "parity-catalog";
pub(crate) const VERSION: u32 = 1;
/// A server's page names no more tools or findings than this. Its report has all.
const MAX_LISTED: usize = 500;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Site {
    kind: &'static str,
    format_version: u32,
    parity_version: &'static str,
    title: String,
    description: Option<String>,
    base_url: String,
    /// In the catalog's order.
    pub servers: Vec<ListedServer>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ListedServer {
    pub id: String,
    name: String,
    description: Option<String>,
    category: Option<String>,
    language: Option<String>,
    tags: Vec<String>,
    homepage: Option<String>,
    /// Of its page.
    url: String,
    pub standing: Grade,
    verdict: &'static str,
    meaning: &'static str,
    /// Why it was not checked in full.
    pub reason: Option<String>,
    checked: String,
    revision: Option<Revision>,
    transport: Option<Transport>,
    /// The name and version that it gives.
    identity: Option<String>,
    rules_passed: usize,
    rules_broken: usize,
    rules_not_exercised: usize,
    pub errors: usize,
    pub warnings: usize,
    findings: Vec<BrokenRuleView>,
    tool_count: usize,
    tools: Vec<Tool>,
    snippets: Snippets,
    #[serde(skip)]
    pub report: Report,
}

#[derive(Debug, Serialize)]
struct BrokenRuleView {
    rule: String,
    level: Level,
    message: String,
    fix: Option<String>,
}

#[derive(Debug, Serialize)]
struct Tool {
    name: String,
    description: Option<String>,
}

impl Site {
    /// One with no servers yet. `base_url` ends with a slash.
    pub fn new(catalog: &Catalog, base_url: &str) -> Self {
        Self {
            kind: KIND,
            format_version: VERSION,
            parity_version: env!("CARGO_PKG_VERSION"),
            title: line(catalog.title.as_deref().unwrap_or("MCP servers")),
            description: catalog.description.as_deref().map(line),
            base_url: embeddable_url(base_url),
            servers: Vec::new(),
        }
    }

    /// `report` is the validation of that server alone.
    pub fn add(&mut self, listing: &CatalogEntry, report: Report) {
        self.servers
            .push(ListedServer::new(listing, report, &self.base_url));
    }
}

impl ListedServer {
    fn new(listing: &CatalogEntry, report: Report, base_url: &str) -> Self {
        let id = &listing.implementation.id;
        let (standing, url) = (Grade::of(&report), format!("{base_url}servers/{id}/"));
        let record = report.servers().max_by_key(|record| record.revision);
        let tools = record.map_or(&[][..], |record| &record.tools);
        let info = record.and_then(|record| record.server_info.as_ref());
        let identity = ["name", "version"].map(|key| info?.str_at(key));
        let identity = Vec::from_iter(identity.into_iter().flatten()).join(" ");
        let reason = report.servers().find_map(|record| record.reason.as_deref());
        let rules = |status| {
            report
                .rules
                .iter()
                .filter(|one| one.status == status)
                .count()
        };
        let findings = |level| {
            report
                .findings
                .iter()
                .filter(|one| one.level == level)
                .count()
        };
        let text = |text: &Option<String>| text.as_deref().map(line);
        Self {
            id: id.clone(),
            name: line(listing.implementation.name.as_ref().unwrap_or(id)),
            description: text(&listing.description),
            category: text(&listing.category),
            language: text(&listing.implementation.language),
            tags: listing.tags.iter().map(|tag| line(tag)).collect(),
            homepage: listing.homepage.as_deref().map(embeddable_url),
            standing,
            verdict: standing.words(),
            meaning: standing.meaning(),
            reason: reason.map(short_line),
            checked: report.timestamp.format("%Y-%m-%dT%H:%M:%SZ").to_string(),
            revision: record.and_then(|record| record.revision),
            transport: record.and_then(|record| record.transport),
            identity: (!identity.is_empty()).then(|| short_line(&identity)),
            rules_passed: rules(Coverage::Passed),
            rules_broken: rules(Coverage::Broken),
            rules_not_exercised: rules(Coverage::NotExercised),
            errors: findings(Level::Error),
            warnings: findings(Level::Warning),
            findings: report
                .findings
                .iter()
                .take(MAX_LISTED)
                .map(BrokenRuleView::new)
                .collect(),
            tool_count: tools.len(),
            tools: tools.iter().take(MAX_LISTED).map(Tool::new).collect(),
            snippets: standing
                .badge()
                .snippets(&format!("{url}badge.svg"), Some(&url)),
            url,
            report,
        }
    }
}

impl BrokenRuleView {
    fn new(finding: &Finding) -> Self {
        Self {
            rule: finding.rule.clone(),
            level: finding.level,
            message: short_line(&finding.message),
            fix: finding.fix.as_deref().map(short_line),
        }
    }
}

impl Tool {
    fn new(tool: &Json) -> Self {
        Self {
            name: line(&excerpt(tool.str_at("name").unwrap_or("(no name)"), 128)),
            description: tool.str_at("description").map(short_line),
        }
    }
}

/// On one line, with nothing that could reorder what is around it.
fn line(text: &str) -> String {
    printable(&Vec::from_iter(text.split_whitespace()).join(" ")).into_owned()
}

/// For what a server wrote.
fn short_line(text: &str) -> String {
    line(&excerpt(text, 400))
}
