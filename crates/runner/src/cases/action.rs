//! What hooks do.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_parity_model::{Outcome, excerpt};
use mcp_parity_process::{Launch, run_task};
use mcp_parity_spec::{Action, FileContent, Template};

use super::attempt::Attempt;
use crate::files::{
    FEW_BYTES, LastLink, confine, copy_tree, in_background, in_background_unless, remove_tree,
    set_mode, symlink,
};

impl Attempt<'_> {
    pub(super) async fn act(
        &mut self,
        action: &Action,
        timeout: Option<Duration>,
    ) -> Result<(), String> {
        match action {
            Action::Write {
                path,
                content,
                mode,
            } => {
                let bytes = match content {
                    FileContent::Text(text) => self.text(text)?.into_bytes(),
                    FileContent::Bytes(bytes) => bytes.clone(),
                };
                let (mode, is_small) = (*mode, bytes.len() <= FEW_BYTES);
                self.on_path(path, LastLink::Follow, is_small, move |path| {
                    // Opening a pipe that the server left here would never return.
                    if path.exists() && !path.is_file() {
                        return Err(io::Error::other("it is not a regular file"));
                    }
                    make_parent(path)?;
                    fs::write(path, bytes)?;
                    mode.map_or(Ok(()), |mode| set_mode(path, mode))
                })
                .await
            }
            Action::Mkdir { path } => {
                self.on_path(path, LastLink::Follow, true, |path| {
                    fs::create_dir_all(path)
                })
                .await
            }
            Action::Copy { from, to } => {
                let from = from.clone();
                let copy = move |to: &Path| make_parent(to).and_then(|()| copy_tree(&from, to));
                self.on_path(to, LastLink::Follow, false, copy).await
            }
            Action::Symlink { path, target } => {
                let target = PathBuf::from(self.text(target)?);
                let link =
                    move |path: &Path| make_parent(path).and_then(|()| symlink(&target, path));
                self.on_path(path, LastLink::Keep, true, link).await
            }
            Action::Remove { path } => self.on_path(path, LastLink::Keep, false, remove_tree).await,
            Action::Run(command) => {
                let argv = command
                    .render(&self.scope)
                    .map_err(|error| error.to_string())?;
                let shown = excerpt(&shell_words::join(&argv), 200);
                let mut launch = Launch::new(argv, confine(&self.dir, ".", LastLink::Follow)?);
                launch.allowance = self.slot.server.context.settings.allowance();
                let ran = run_task(&launch, Some(self.timeout(timeout))).await;
                let ran = ran.map(|daemons| self.slot.environment.adopt(daemons));
                ran.map_err(|error| {
                    format!("{shown}: {error}\n{}", error.output)
                        .trim_end()
                        .to_owned()
                })
            }
            Action::Call {
                tool,
                input,
                capture,
            } => {
                let mut request = self.call_request(tool, input, false).await?;
                request.timeout = self.timeout(timeout);
                let slot = self.slot;
                slot.environment
                    .stand_in
                    .iter()
                    .for_each(|one| one.begin_step(None));
                let (mut observation, _) = self.exchange(request).await?;
                if let Some(problem) = slot
                    .server
                    .observe_requests(&slot.environment, &mut observation)
                    .await
                {
                    return Err(problem);
                }
                if observation.outcome != Outcome::Success {
                    let said = observation
                        .error_text()
                        .or(observation.detail)
                        .unwrap_or_default();
                    let (tool, said) = (self.text(tool)?, excerpt(&said, 500));
                    return Err(format!(
                        "calling `{tool}` ended in {}: {said}",
                        observation.outcome
                    ));
                }
                self.capture(capture, &observation)
                    .map_err(|failure| failure.message)
            }
            Action::Custom(hook) => {
                let (hook, dir) = (hook.clone(), self.dir.clone());
                in_background(move || hook.call(&dir)).await
            }
        }
    }

    async fn on_path(
        &self,
        path: &Template,
        last: LastLink,
        is_small: bool,
        work: impl FnOnce(&Path) -> io::Result<()> + Send + 'static,
    ) -> Result<(), String> {
        let path = self.text(path)?;
        let resolved = confine(&self.dir, &path, last)?;
        in_background_unless(is_small, move || work(&resolved))
            .await
            .map_err(|cause| format!("`{path}`: {cause}"))
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
