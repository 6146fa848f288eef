//! Splits a launcher such as `npx` into two steps: installing, and starting the server.
//!
//! Installing needs the network and the user's caches, and the server must have neither. So the
//! launcher runs once, unsealed, with a stand-in where it would start the server. The stand-in
//! notes the command and environment that the server would have got, and parity starts those.

mod commands;
mod npx;

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_parity_process::{Launch, Leftover, OutputPosition, Process};
use tempfile::TempDir;
use tokio::time::sleep;

use crate::StartError;
use crate::files::set_mode;
use commands::Launcher;

const STAND_IN: &str = include_str!("stand-in.sh");
const POLL: Duration = Duration::from_millis(10);
/// How a template for a private folder begins, while there is no such folder.
const UNPLACED: &str = "{{ ";
/// The stand-in's shell sets these, and no launcher does.
const OF_THE_SHELL: [&str; 4] = ["_", "PWD", "OLDPWD", "SHLVL"];

/// What a launcher has installed.
#[derive(Debug)]
pub(super) struct Installed {
    launcher: Launcher,
    /// The server's program and first arguments.
    head: Vec<String>,
    /// How many words from the end of the launcher's command follow them.
    tail: usize,
    /// Where the launcher would start it, if that is not where the launcher ran.
    cwd: Option<PathBuf>,
    /// The variables that the launcher set.
    env: Vec<(String, String)>,
    _running: RunningLauncher,
}

/// The launcher runs for as long as its server may, since it removes temporary builds as it ends.
#[derive(Debug)]
struct RunningLauncher {
    process: Process,
    folder: TempDir,
    _leftover: Leftover,
}

impl Drop for RunningLauncher {
    fn drop(&mut self) {
        self.process.terminate_blocking();
    }
}

/// Gives nothing if the command is no launcher, or needs the server's private folders to install.
pub(super) async fn install(
    mut launch: Launch,
    announce: impl FnOnce(),
) -> Result<Option<Installed>, StartError> {
    let Some(launcher) = Launcher::of(&launch.argv).filter(|_| cfg!(unix)) else {
        return Ok(None);
    };
    let failed = |cause: &dyn std::fmt::Display| {
        let name = launcher.name();
        StartError::unavailable(format!("`{name}` could not install it: {cause}"))
    };
    let words = launch.argv.clone();
    let folder = make_folder().map_err(|cause| failed(&cause))?;
    launch.env.retain(|(_, value)| !value.contains(UNPLACED));
    let temporary = folder.path().to_string_lossy().into_owned();
    launch.env.push(("TMPDIR".to_owned(), temporary));
    if !launcher.substitute(&mut launch, &folder.path().join("stand-in")) {
        return Ok(None);
    }
    announce();
    let running = RunningLauncher {
        _leftover: Leftover::folder(folder.path()),
        process: Process::spawn_service(&launch).map_err(StartError::unavailable)?,
        folder,
    };
    let noting = async {
        while !running.folder.path().join("done").exists() {
            sleep(POLL).await;
        }
    };
    tokio::select! {
        () = noting => {}
        ending = running.process.exited() => {
            let stderr = running.process.stderr_since(OutputPosition::default());
            return match stderr.contains(UNPLACED) {
                true => Ok(None),
                false => Err(StartError { stderr, ..failed(&format!("it {ending}")) }),
            };
        }
    }
    let installed = Installed::noted(launcher, &words, &launch, running);
    let installed = installed.map_err(|cause| failed(&cause))?;
    let is_unplaced = installed.head.iter().any(|word| word.contains(UNPLACED));
    Ok((!is_unplaced).then_some(installed))
}

fn make_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    // The environment that is noted there may hold secrets.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("parity-").tempdir()?;
    let stand_in = folder.path().join("stand-in");
    fs::write(&stand_in, STAND_IN)?;
    set_mode(&stand_in, 0o700)?;
    Ok(folder)
}

impl Installed {
    /// Reads the stand-in's notes. `words` are the command as the user gave it.
    fn noted(
        launcher: Launcher,
        words: &[String],
        launch: &Launch,
        running: RunningLauncher,
    ) -> io::Result<Self> {
        let read = |name| {
            let bytes = fs::read(running.folder.path().join(name))?;
            let text = String::from_utf8_lossy(&bytes);
            io::Result::Ok(Vec::from_iter(
                text.split_terminator('\0').map(str::to_owned),
            ))
        };
        let mut head = read("command")?;
        let cwd = PathBuf::from(read("cwd")?.concat());
        let cwd = (cwd.canonicalize()? != launch.cwd.canonicalize()?).then_some(cwd);
        if launcher == Launcher::Npx {
            head = npx::command(head, words);
        }
        let pairs = head.iter().skip(1).rev().zip(words.iter().rev());
        let tail = pairs.take_while(|(noted, given)| noted == given).count();
        head.truncate(head.len() - tail);

        let inherited = std::env::vars_os().filter(|_| launch.inherit_env);
        let inherited = inherited.map(|(name, value)| {
            (
                name.to_string_lossy().into(),
                value.to_string_lossy().into(),
            )
        });
        let before: HashMap<String, String> = inherited.chain(launch.env.clone()).collect();
        let is_new = |(name, value): &(&str, &str)| {
            before.get(*name).is_none_or(|old| old != value) && !OF_THE_SHELL.contains(name)
        };
        let after = read("env")?;
        let env = after
            .iter()
            .filter_map(|entry| entry.split_once('='))
            .filter(is_new);
        Ok(Self {
            env: env
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            launcher,
            head,
            tail,
            cwd,
            _running: running,
        })
    }

    /// The folders on `PATH` that the launcher set, nearest first.
    fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        let path = self.env.iter().filter(|(name, _)| name == "PATH");
        path.flat_map(|(_, folders)| std::env::split_paths(folders))
    }

    /// The folders that need a private view: where the server runs, and its Python environment.
    pub(super) fn folders(&self) -> Vec<PathBuf> {
        let programs = self.search_path().next().filter(|_| self.launcher.is_uv());
        let environment = programs.and_then(|bin| bin.parent().map(Path::to_owned));
        let environment = environment.filter(|folder| folder.join("pyvenv.cfg").is_file());
        environment.into_iter().chain(self.cwd.clone()).collect()
    }

    /// Makes the private copy of the install, if it is to have one.
    pub(super) fn copy_to(&self, folder: &Path) -> io::Result<()> {
        let install = npx::install_among(self.search_path());
        install.map_or(Ok(()), |install| npx::copy(&install, folder))
    }

    /// `copy` is the folder that [`Self::copy_to`] was given.
    pub(super) fn replace_launcher(&self, launch: &mut Launch, copy: &Path) {
        launch
            .argv
            .splice(..launch.argv.len() - self.tail, self.head.clone());
        launch.cwd.extend(&self.cwd);
        let install = npx::install_among(self.search_path());
        for (name, value) in &self.env {
            let value = match &install {
                Some(install) => {
                    value.replace(&*install.to_string_lossy(), &copy.to_string_lossy())
                }
                None => value.clone(),
            };
            launch.env.push((name.clone(), value));
        }
    }
}
