//! Tells parity's saved reports from a user's files of the same name, by how they begin.
//!
//! Reports that earlier releases wrote must stay recognised, so an opening may be added here but
//! never removed.

use std::path::Path;

use mcp_parity_model::Decision;

use crate::Format;

impl Format {
    /// Whether `path` holds something other than a report of parity in this format.
    pub fn is_foreign(self, path: &Path) -> bool {
        mcp_parity_files::is_foreign(path, |start| match self {
            Self::Terminal => false,
            Self::Json => is_json(start),
            Self::Html => start.contains("<title>parity report</title>"),
            Self::Junit => start.contains(r#"<testsuites name="parity" "#),
            Self::Markdown => is_markdown(start),
        })
    }
}

/// Other programs have a `formatVersion` too, so the second key counts as well.
fn is_json(start: &str) -> bool {
    let bare = String::from_iter(start.split_whitespace());
    let version = bare.strip_prefix(r#"{"formatVersion":"#);
    let rest = version.map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    rest.is_some_and(|rest| rest.starts_with(r#","complete":"#))
}

fn is_markdown(start: &str) -> bool {
    let mut lines = start.lines().filter(|line| !line.is_empty());
    let heading = lines.next().unwrap_or_default();
    let is_run = |sign| heading.starts_with(&format!("### {sign} `parity "));
    let is_gate = |decision| heading == format!("# Release gate: {decision}");
    ["✅", "⚠️", "❌"].into_iter().any(is_run)
        || Decision::ALL.iter().any(is_gate)
            && lines.next().is_none_or(|line| line.starts_with("## "))
}
