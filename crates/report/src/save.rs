//! Writes the report's files.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use mcp_parity_model::Report;

use crate::{Detail, Format};

/// A report file, or its folder, could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
#[non_exhaustive]
pub struct SaveError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Writes the report as indented JSON, reading spooled observations one result at a time.
pub fn write_json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, report)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// Writes `report.json` and `report.html` into `dir`, which it makes, and returns their paths.
/// A reader of either sees the old file or the new one, never a part.
pub fn save(report: &Report, dir: &Path) -> Result<Vec<PathBuf>, SaveError> {
    save_with(report, dir, &[])
}

/// As [`save`], with a file for each of the `further` formats too.
pub fn save_with(
    report: &Report,
    dir: &Path,
    further: &[Format],
) -> Result<Vec<PathBuf>, SaveError> {
    fs::create_dir_all(dir).map_err(|cause| SaveError {
        path: dir.to_owned(),
        cause,
    })?;
    let mut formats = vec![Format::Json, Format::Html];
    for format in further {
        if !formats.contains(format) {
            formats.push(*format);
        }
    }
    let files = formats
        .into_iter()
        .filter_map(|one| Some((one.file_name()?, one)));
    let saved = files.map(|(name, format)| {
        let path = dir.join(name);
        match replace_file(&path, |out| format.write(report, Detail::default(), out)) {
            Ok(()) => Ok(path),
            Err(cause) => Err(SaveError { path, cause }),
        }
    });
    saved.collect()
}

/// Writes a file so that a reader sees the old one or the new one, never a part.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let dir = path.parent().unwrap_or(Path::new("."));
    // tempfile's own files are private to their owner; this one gets what the umask allows.
    let draft = tempfile::Builder::new()
        .prefix(".report-")
        .make_in(dir, |path| fs::File::create_new(path))?;
    let mut out = BufWriter::new(draft.as_file());
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    draft.persist(path)?;
    Ok(())
}
