//! Runs the steps that build a copy, each unless its result is there.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use mcp_parity_compare::fingerprint;
use mcp_parity_spec::{Implementation, Scope};

use crate::Error;
use crate::recipe::{self, BuildStep};

const SHOWN_LINES: usize = 30;

pub(crate) struct Builder<'a> {
    /// Of the copy.
    pub(crate) root: &'a Path,
    /// The server's id in the config.
    pub(crate) id: &'a str,
    pub(crate) announce: &'a dyn Fn(&str),
}

impl Builder<'_> {
    /// `version` names the contents of the copy. The server is left with nothing to prepare.
    pub(crate) fn build(&self, server: &mut Implementation, version: &str) -> Result<(), Error> {
        let mut scope = Scope::default();
        scope.set("implementation", self.id.into());
        let own = server
            .prepare
            .take()
            .map(|command| command.render(&scope))
            .transpose();
        let (steps, advice) = match own.map_err(|cause| Error::Failed(cause.to_string()))? {
            Some(words) => (
                vec![BuildStep {
                    words,
                    folder: server.cwd.clone(),
                    inputs: Vec::new(),
                }],
                String::new(),
            ),
            None => (
                recipe::steps(self.root, server),
                format!(
                    "\nIf it is built otherwise, give `{}` the line `prepare: COMMAND` in parity.yaml.",
                    self.id
                ),
            ),
        };
        let mut is_announced = false;
        for step in steps {
            let note = self.root.with_file_name(format!(
                "built-{}",
                fingerprint(&format!("{:?} {:?}", step.folder, step.words))
            ));
            let inputs = String::from_iter(
                step.inputs
                    .iter()
                    .map(|path| fs::read_to_string(path).unwrap_or_default()),
            );
            let wanted = fingerprint(if step.inputs.is_empty() {
                version
            } else {
                &inputs
            });
            // Another run may be building the same, for longer than a lock would usually wait.
            let lock = File::create(note.with_extension("lock"))?;
            lock.lock()?;
            if fs::read_to_string(&note).is_ok_and(|done| done == wanted) {
                continue;
            }
            if !std::mem::replace(&mut is_announced, true) {
                (self.announce)(&server.id);
            }
            fs::write(&note, "")?;
            run(&step, &note.with_extension("log")).map_err(|cause| {
                Error::Failed(format!(
                    "`{}` failed for {}: {cause}{advice}",
                    shell_words::join(&step.words),
                    server.id
                ))
            })?;
            fs::write(&note, wanted)?;
        }
        Ok(())
    }
}

/// The output goes to a file, since a build may leave a daemon that holds a pipe open.
fn run(step: &BuildStep, log: &Path) -> std::io::Result<()> {
    let (output, program) = (File::create(log)?, &step.words[0]);
    let mut command = Command::new(if program.contains('/') {
        step.folder.join(program)
    } else {
        program.into()
    });
    // These would put the result into the user's own folders.
    for name in ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CARGO_TARGET_DIR"] {
        command.env_remove(name);
    }
    command
        .args(&step.words[1..])
        .current_dir(&step.folder)
        .stdin(Stdio::null());
    let status = command
        .stdout(output.try_clone()?)
        .stderr(output)
        .status()?;
    let text = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    let lines = Vec::from_iter(text.lines());
    match status.success() {
        true => Ok(()),
        false => Err(std::io::Error::other(format!(
            "{status}\n{}",
            lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
        ))),
    }
}
