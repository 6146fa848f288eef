use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use mcp_parity_model::{Position, excerpt};

use crate::{Capture, CommandLine, Input, Template, command};

/// An entry of `setup`, `teardown`, `beforeAll` or `afterAll`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hook {
    pub action: Action,
    pub position: Option<Position>,
    pub timeout: Option<Duration>,
}

impl Hook {
    pub fn new(action: Action) -> Self {
        Self {
            action,
            position: None,
            timeout: None,
        }
    }
}

/// What a hook does. A path is relative to `dir`, or starts with it.
#[derive(Debug, Clone)]
pub enum Action {
    Write {
        path: Template,
        content: FileContent,
        mode: Option<u32>,
    },
    Mkdir {
        path: Template,
    },
    Copy {
        /// Absolute.
        from: PathBuf,
        to: Template,
    },
    Symlink {
        path: Template,
        target: Template,
    },
    Remove {
        path: Template,
    },
    Run(CommandLine),
    Call {
        tool: Template,
        input: Input,
        capture: Vec<Capture>,
    },
    Custom(CustomHook),
}

impl Action {
    /// What it does, in a few words: "write a.txt".
    pub(crate) fn title(&self) -> String {
        let joined;
        let (verb, subject) = match self {
            Self::Write { path, .. } => ("write", path.source()),
            Self::Mkdir { path } => ("mkdir", path.source()),
            Self::Copy { to, .. } => ("copy to", to.source()),
            Self::Symlink { path, .. } => ("symlink", path.source()),
            Self::Remove { path } => ("remove", path.source()),
            Self::Run(CommandLine::Shell(script)) => ("run", script.source().trim()),
            Self::Run(CommandLine::Args(words)) => {
                joined = command::join(words);
                ("run", joined.as_str())
            }
            Self::Call { tool, .. } => ("call", tool.source()),
            Self::Custom(_) => ("run", "a custom hook"),
        };
        format!("{verb} {}", excerpt(subject, 80))
    }
}

/// What `write` puts in a file.
#[derive(Debug, Clone)]
pub enum FileContent {
    Text(Template),
    Bytes(Vec<u8>),
}

type HookFn = dyn Fn(&Path) -> Result<(), String> + Send + Sync;

/// A hook written in Rust. It is given the case's `dir`.
#[derive(Clone)]
pub struct CustomHook(Arc<HookFn>);

impl CustomHook {
    pub fn new(hook: impl Fn(&Path) -> Result<(), String> + Send + Sync + 'static) -> Self {
        Self(Arc::new(hook))
    }

    pub fn call(&self, dir: &Path) -> Result<(), String> {
        (self.0)(dir)
    }
}

impl fmt::Debug for CustomHook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CustomHook").finish_non_exhaustive()
    }
}
