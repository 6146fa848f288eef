//! Reads a saved report.

use std::fs;
use std::path::Path;

use mcp_parity_files::decode_text;
use mcp_parity_model::{FORMAT_VERSION, Report};
use serde::Deserialize;

use crate::text::clip;

/// A file is not a report that this release can read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(String);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned {
    format_version: u64,
}

pub fn load(path: &Path) -> Result<Report, LoadError> {
    let name = path.display();
    let bytes =
        fs::read(path).map_err(|cause| LoadError(format!("cannot read {name}: {cause}")))?;
    read_json(&name.to_string(), &bytes)
}

/// As [`load`], from the `bytes` of what is called `name`.
pub fn read_json(name: &str, bytes: &[u8]) -> Result<Report, LoadError> {
    parse(bytes).map_err(|problem| LoadError(format!("{name} {}", clip(&problem, 400))))
}

fn parse(bytes: &[u8]) -> Result<Report, String> {
    let text =
        decode_text(bytes).map_err(|cause| format!("is not a JSON report of parity: {cause}"))?;
    let report = serde_json::from_str::<Report>(&text);
    let format_version = match &report {
        Ok(report) => report.format_version.into(),
        Err(_) => {
            let versioned = serde_json::from_str::<Versioned>(&text)
                .map_err(|cause| format!("is not a JSON report of parity: {cause}"))?;
            versioned.format_version
        }
    };
    if format_version > u64::from(FORMAT_VERSION) {
        return Err(format!(
            "has format version {format_version}, and this parity reads up to {FORMAT_VERSION}: \
             update parity"
        ));
    }
    let report = report.map_err(|cause| format!("is damaged, or from a newer parity: {cause}"))?;
    let placed: usize = report.cases().map(|(_, results)| results.len()).sum();
    if report.runs.is_empty() || placed != report.results.len() {
        return Err("is damaged: its runs, results and comparisons do not fit together".to_owned());
    }
    Ok(report)
}
