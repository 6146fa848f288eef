//! Writes new files, never over an old one, and tells what came of it.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use mcp_parity_model::{Exit, Json};
use mcp_parity_report::printable;
use mcp_parity_scaffold::init::{ConfigDraft, Starter};

use super::editor;
use crate::execution::print;
use crate::problem::Problem;

pub(super) struct WrittenFiles {
    /// Each path, and why its case is skipped.
    files: Vec<(String, Option<String>)>,
    pub(super) config_path: PathBuf,
    pub(super) notes: Vec<String>,
    pub(super) exit: Exit,
}

impl Default for WrittenFiles {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            config_path: super::CONFIG.into(),
            notes: Vec::new(),
            exit: Exit::Success,
        }
    }
}

impl WrittenFiles {
    pub(super) fn config(&mut self, draft: &ConfigDraft) -> Result<(), Problem> {
        for one in &draft.withheld {
            let (variable, place) = (&one.variable, &one.place);
            self.notes.push(format!(
                "Set {variable} to {place}, which may be a secret and was not copied."
            ));
        }
        self.file(Path::new(super::CONFIG), &draft.to_string(), None)
    }

    pub(super) fn spec(&mut self, path: &Path, starter: &Starter) -> Result<(), Problem> {
        self.file(path, &starter.spec().to_string(), starter.skip())
    }

    pub(super) fn file(
        &mut self,
        path: &Path,
        text: &str,
        skip: Option<&str>,
    ) -> Result<(), Problem> {
        let here = std::env::current_dir()?;
        let shown = path
            .strip_prefix(&here)
            .unwrap_or(path)
            .display()
            .to_string();
        let unwritten =
            |cause: io::Error| io::Error::other(format!("cannot write {shown}: {cause}"));
        fs::create_dir_all(here.join(path).parent().unwrap_or(&here)).map_err(unwritten)?;
        let comment = editor::comment(&here.join(&self.config_path), &here.join(path));
        let text = comment.map_err(unwritten)? + text;
        match fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => self.files.push((shown, skip.map(str::to_owned))),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                self.notes
                    .push(format!("{shown} is already here, and stays as it is."));
            }
            Err(cause) => return Err(unwritten(cause).into()),
        }
        Ok(())
    }

    pub(super) fn tell(self, json: bool) -> Result<Exit, Problem> {
        print(|out| match json {
            true => writeln!(out, "{:#}", self.as_json()),
            false => self.write_text(out),
        })?;
        Ok(self.exit)
    }

    fn as_json(&self) -> Json {
        let files = self.files.iter().map(|(path, skip)| {
            let skip = skip.as_deref().map_or(Json::Null, Json::from);
            Json::object([("path", path.as_str().into()), ("skip", skip)])
        });
        let notes = self.notes.iter().map(|note| note.as_str().into());
        Json::object([
            ("files", Json::Array(files.collect())),
            ("notes", Json::Array(notes.collect())),
        ])
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for (path, skip) in &self.files {
            let skip = skip.as_ref().map(|why| format!(" (skipped: {why})"));
            writeln!(out, "Wrote {path}{}", skip.unwrap_or_default())?;
        }
        for line in self.notes.iter().flat_map(|note| note.lines()) {
            writeln!(out, "{}", printable(line))?;
        }
        match self.files.is_empty() {
            true => writeln!(out, "Nothing was written."),
            false => writeln!(out, "\nNext: parity test"),
        }
    }
}
