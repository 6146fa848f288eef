//! Keeps a project's last report for `parity accept`, wherever else it was saved.

use std::io;
use std::path::{Path, PathBuf};

use mcp_parity_files::{Draft, Visibility, cache_folder, keep_newest};
use mcp_parity_model::Report;

const KEPT_PROJECTS: usize = 20;

pub(crate) fn path(project: &Path) -> io::Result<PathBuf> {
    let name = mcp_parity_compare::fingerprint(&project.to_string_lossy());
    Ok(cache_folder("reports")?.join(format!("{name}.json")))
}

/// A report with nothing to accept or prune only takes the place of the one before.
pub(crate) fn keep(project: &Path, report: &Report) -> io::Result<()> {
    let path = path(project)?;
    if report.causes.is_empty() && report.runs.iter().all(|run| run.base.is_none()) {
        return std::fs::remove_file(path);
    }
    Draft::new(&path, Visibility::Private, |out| {
        mcp_parity_report::write_json(report, out)
    })?
    .replace_unsynced()?;
    path.parent()
        .into_iter()
        .for_each(|folder| keep_newest(folder, KEPT_PROJECTS));
    Ok(())
}
