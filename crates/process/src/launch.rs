use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::child::Child;
use crate::tree::Tree;
use crate::{Family, Sandbox};

/// Whether `program` is on `PATH`, or, with a slash in it, at that path from `cwd`.
pub fn is_installed(program: &str, cwd: &Path) -> bool {
    which::which_in(program, std::env::var_os("PATH"), cwd).is_ok()
}

/// How to start a program.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Launch {
    /// The program, then its arguments. A program with a slash is relative to `cwd`.
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    pub env: Vec<(String, String)>,
    pub inherit_env: bool,
    pub sandbox: Option<Arc<Sandbox>>,
    pub family: Option<Arc<Family>>,
    /// Lets it add files to `/tmp` under a seal that has no view of that folder. A display or a
    /// database keeps its lock and its socket there.
    pub adds_to_tmp: bool,
    /// For a program that has its work done outside its tree, as in a container: the command
    /// that ends that work. It runs when the [`Process`](crate::Process) ends.
    pub removal: Option<Vec<String>>,
    pub allowance: Allowance,
}

/// What a process is granted.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    /// How many bytes from the end of its output are kept.
    pub output: usize,
    /// How long it may do nothing and outlive its stdin.
    pub exit: Duration,
    /// How long it may outlive SIGTERM.
    pub kill: Duration,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LaunchError {
    #[error("the command is empty")]
    Empty,
    #[error("the working folder {} does not exist", .0.display())]
    NoFolder(PathBuf),
    #[error("`{0}` was not found")]
    NotFound(String),
    #[error("`{program}` could not be run: {cause}")]
    Refused { program: String, cause: io::Error },
}

impl Launch {
    pub fn new(argv: Vec<String>, cwd: impl Into<PathBuf>) -> Self {
        Self {
            argv,
            cwd: cwd.into(),
            env: Vec::new(),
            inherit_env: true,
            sandbox: None,
            family: None,
            adds_to_tmp: false,
            removal: None,
            allowance: Allowance {
                output: 8 * 1024,
                exit: Duration::from_secs(1),
                kill: Duration::from_millis(500),
            },
        }
    }

    /// Starts the program in a process group of its own, with all three streams piped.
    pub(crate) fn spawn(&self) -> Result<(Child, Tree), LaunchError> {
        let program = self.argv.first().ok_or(LaunchError::Empty)?;
        if !self.cwd.is_dir() {
            return Err(LaunchError::NoFolder(self.cwd.clone()));
        }
        Child::spawn(self, &self.locate(program)?).map_err(|cause| LaunchError::Refused {
            program: program.clone(),
            cause,
        })
    }

    /// Looks the program up here, since the child may have no `PATH`, and Windows needs `npx.cmd`.
    pub(crate) fn locate(&self, program: &str) -> Result<PathBuf, LaunchError> {
        let own_path = self.env.iter().rfind(|(name, _)| name == "PATH");
        let search = own_path
            .map(|(_, path)| path.into())
            .or_else(|| std::env::var_os("PATH"));
        which::which_in(program, search, &self.cwd).or_else(|_| {
            // A file that is there but not executable gets the system's own words for it.
            let file = self.cwd.join(program);
            let named_by_path = program.contains(std::path::is_separator) && file.exists();
            named_by_path
                .then_some(file)
                .ok_or_else(|| LaunchError::NotFound(program.to_owned()))
        })
    }
}
