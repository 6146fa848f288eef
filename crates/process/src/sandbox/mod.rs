//! Keeps a server and its services from the user's files, network and processes.
//!
//! A sandbox has up to two parts. A *view* is a private copy-on-write layer over a folder. A *seal*
//! refuses every other write, and every connection or signal that would leave the sandbox. Both
//! guard against accidents, not against hostile code.

#[cfg(unix)]
pub(crate) mod check;
mod denial;
#[cfg(target_os = "linux")]
pub(crate) mod linux;
#[cfg(any(not(target_os = "linux"), test))]
mod macos;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub use denial::Denial;

/// How many changed files of a view are listed.
const MAX_CHANGES: usize = 1000;

/// A way to seal a process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seal {
    /// Linux: read-only mounts and views in a mount namespace, and seccomp.
    Namespaces,
    /// Linux: Landlock and seccomp. There are no views.
    Landlock,
    /// macOS. There are no views.
    SandboxExec,
}

impl Seal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::SandboxExec => "sandbox-exec",
        }
    }

    /// The best way that passes the self-check on this machine, or why none does.
    pub async fn available() -> Result<Self, String> {
        static FOUND: tokio::sync::OnceCell<Result<Seal, String>> =
            tokio::sync::OnceCell::const_new();
        #[cfg(unix)]
        let find = check::first_that_holds;
        #[cfg(not(unix))]
        let find = async || Err("this system has no seal".to_owned());
        FOUND.get_or_init(find).await.clone()
    }
}

/// What a sandbox allows. All paths are absolute, with no link in them.
#[derive(Debug, Clone, Default)]
pub struct SandboxPolicy {
    /// The sandbox's private folder. It is writable, and holds the views' layers.
    pub root: PathBuf,
    /// Folders to give a view, where the machine allows one.
    pub views: Vec<PathBuf>,
    /// Files and folders where writes are real.
    pub writable: Vec<PathBuf>,
    pub seal: Option<Seal>,
    /// The hosts and ports that may be reached through the seal.
    pub hosts: Vec<(String, u16)>,
}

impl SandboxPolicy {
    /// The folder that takes what is written to the view at `index`.
    fn layer(&self, index: usize) -> PathBuf {
        self.root.join(format!("views/{index}/upper"))
    }
}

/// Shared by the processes that are [launched](crate::Launch::sandbox) in it.
#[derive(Debug)]
pub struct Sandbox {
    policy: SandboxPolicy,
    /// The indices of the views that could be made.
    mounted: Vec<usize>,
    /// The loopback ports that were given to its processes.
    ports: Mutex<Vec<u16>>,
    #[cfg(target_os = "linux")]
    linux: linux::LinuxSandbox,
}

impl Sandbox {
    /// This blocks for a moment. Without a seal, it fails if the machine allows no views.
    pub fn new(policy: SandboxPolicy) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        let (linux, mounted) = linux::LinuxSandbox::new(&policy)?;
        #[cfg(not(target_os = "linux"))]
        let mounted = Vec::new();
        Ok(Self {
            policy,
            mounted,
            ports: Mutex::default(),
            #[cfg(target_os = "linux")]
            linux,
        })
    }

    /// Lets processes that start from now on reach this loopback port. Only macOS needs to be
    /// told: on Linux the seal looks at who is listening.
    pub fn add_port(&self, port: u16) {
        let mut ports = self.ports.lock().unwrap_or_else(PoisonError::into_inner);
        ports.push(port);
    }

    /// As [`Self::add_port`], for a port on which parity itself listens.
    pub fn open_port(&self, port: u16) {
        self.add_port(port);
        #[cfg(target_os = "linux")]
        self.linux.open_port(port);
    }

    pub fn has_view(&self, folder: &Path) -> bool {
        self.views().any(|(view, _)| view == folder)
    }

    /// Each view's folder and layer.
    fn views(&self) -> impl Iterator<Item = (&Path, PathBuf)> {
        let view = |index: &usize| (&*self.policy.views[*index], self.policy.layer(*index));
        self.mounted.iter().map(view)
    }

    /// Whether a process of the sandbox has made `path` in a view.
    pub fn has_written(&self, path: &Path) -> bool {
        let mut views = self.views();
        views.any(|(view, layer)| (path.strip_prefix(view)).is_ok_and(|at| layer.join(at).exists()))
    }

    /// The files that were written or removed in the view of `folder`, relative to it.
    pub fn changes_in(&self, folder: &Path) -> Vec<PathBuf> {
        let Some((_, layer)) = self.views().find(|(view, _)| *view == folder) else {
            return Vec::new();
        };
        let entries = walkdir::WalkDir::new(&layer).min_depth(1).into_iter();
        let entries = entries.flatten().filter_map(|entry| {
            let path = entry.path().strip_prefix(&layer).ok()?;
            // A folder is in the layer as soon as anything below it is.
            let is_only_parent = entry.file_type().is_dir()
                && (entry.path().read_dir()).is_ok_and(|mut inside| inside.next().is_some());
            let is_unchanged = entry.file_type().is_dir() && folder.join(path).is_dir();
            (!is_only_parent && !is_unchanged).then(|| path.to_owned())
        });
        entries.take(MAX_CHANGES).collect()
    }

    /// What the seal has refused so far. macOS does not tell.
    pub fn denials(&self) -> Vec<Denial> {
        #[cfg(target_os = "linux")]
        return self.linux.denials();
        #[cfg(not(target_os = "linux"))]
        Vec::new()
    }

    /// The words that go in front of a command to seal it.
    #[cfg(not(target_os = "linux"))]
    pub(crate) fn command_prefix(&self) -> Vec<std::ffi::OsString> {
        let ports = self.ports.lock().unwrap_or_else(PoisonError::into_inner);
        let prefix = self
            .policy
            .seal
            .map(|_| macos::prefix(&self.policy, &ports));
        prefix.unwrap_or_default()
    }
}
