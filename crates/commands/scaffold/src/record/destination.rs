//! The file of a recording. It is replaced whole, so it loads whenever the process is killed.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf, is_separator};

use mcp_parity_files::{Draft, Visibility};

use crate::record::Error;

pub(crate) struct Destination {
    /// What the numbered files are named after.
    base: PathBuf,
    path: PathBuf,
    number: usize,
    may_replace: bool,
}

impl Destination {
    pub(crate) fn new(save: &Path, force: bool) -> Result<Self, Error> {
        let is_folder = save.is_dir() || save.to_string_lossy().ends_with(is_separator);
        let base = match is_folder {
            true => save.join("session.yaml"),
            false => save.to_owned(),
        };
        if !is_folder && !force && save.symlink_metadata().is_ok() {
            return Err(Error::Exists(base));
        }
        let destination = Self {
            path: base.clone(),
            base,
            number: 1,
            may_replace: force && !is_folder,
        };
        let is_special = !is_folder && save.metadata().is_ok_and(|file| !file.is_file());
        let trial = match is_special {
            true => Err(io::Error::other("it is not a regular file")),
            false => destination.draft("").map(drop),
        };
        let path = save.to_owned();
        trial.map_err(|cause| Error::Unwritable { path, cause })?;
        Ok(destination)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Leaves the file as it is, and goes on in one whose name sorts after it.
    pub(crate) fn advance(&mut self) {
        self.number += 1;
        let stem = self.base.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{stem}_{:03}.yaml", self.number);
        (self.path, self.may_replace) = (self.base.with_file_name(name), false);
    }

    /// `text` is given the file's name without its ending.
    pub(crate) fn write(&mut self, text: impl Fn(&str) -> String) -> io::Result<()> {
        loop {
            let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
            let draft = self.draft(&text(&stem))?;
            let kept = match self.may_replace {
                true => draft.replace_unsynced(),
                false => draft.create(),
            };
            match kept {
                // Another session has the name.
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists && !self.may_replace => {
                    self.advance();
                }
                kept => return kept.map(|()| self.may_replace = true),
            }
        }
    }

    fn draft(&self, text: &str) -> io::Result<Draft> {
        // The file is private, since it holds a session's traffic. Its folder is the user's.
        self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        Draft::new(&self.path, Visibility::Private, |out| {
            out.write_all(text.as_bytes())
        })
    }
}
