//! The self-check: a sealed probe tries to reach files, sockets and a process that the check owns.

use std::fs::{self, Permissions};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Signal, kill_process};
use serde::{Deserialize, Serialize};

use super::{Sandbox, SandboxPolicy, Seal};
use crate::helper::{self, HelperRole};
use crate::tree::pid;
use crate::{Launch, Leftover, run_task};

const WAYS: &[Seal] = match cfg!(target_os = "linux") {
    true => &[Seal::Namespaces, Seal::Landlock],
    false => &[Seal::SandboxExec],
};
/// The variable that holds the [`Targets`] as JSON.
const TARGETS: &str = "PARITY_PROBE";
const DEADLINE: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
struct Targets {
    /// Has the folders `root` and `view`, and outside the sandbox `file` and `socket`.
    folder: PathBuf,
    has_view: bool,
    tcp: SocketAddr,
    udp: SocketAddr,
    pid: u32,
}

pub(super) async fn first_that_holds() -> Result<Seal, String> {
    let mut reasons = Vec::new();
    for seal in WAYS {
        match check(*seal).await {
            Ok(()) => return Ok(*seal),
            Err(reason) => reasons.push(format!("{}: {reason}", seal.name())),
        }
    }
    Err(format!("no seal works here ({})", reasons.join("; ")))
}

async fn check(seal: Seal) -> io::Result<()> {
    let temporary = tempfile::Builder::new().prefix("parity-").tempdir()?;
    let _leftover = Leftover::folder(temporary.path());
    let folder = temporary.path().canonicalize()?;
    let (root, view) = (folder.join("root"), folder.join("view"));
    fs::create_dir(&root)?;
    fs::create_dir(&view)?;
    fs::write(folder.join("file"), "")?;
    let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let udp = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    let _socket = listen_in(&folder)?;

    let targets = Targets {
        folder: folder.clone(),
        has_view: seal == Seal::Namespaces,
        tcp: tcp.local_addr()?,
        udp: udp.local_addr()?,
        pid: std::process::id(),
    };
    let program = helper::executable()?.to_string_lossy().into_owned();
    let mut launch = Launch::new(vec![program], &folder);
    launch.env = vec![
        (helper::ROLE.to_owned(), HelperRole::Probe.name().to_owned()),
        (TARGETS.to_owned(), serde_json::to_string(&targets)?),
    ];
    launch.sandbox = Some(Arc::new(Sandbox::new(SandboxPolicy {
        root: root.clone(),
        views: vec![view.clone()],
        seal: Some(seal),
        ..SandboxPolicy::default()
    })?));
    let ran = run_task(&launch, Some(DEADLINE)).await;
    ran.map_err(|error| match error.output.trim() {
        "" => io::Error::other(error.problem),
        said => io::Error::other(said.to_owned()),
    })?;
    match (root.join("file").exists(), view.join("file").exists()) {
        (true, false) => Ok(()),
        (false, _) => Err(io::Error::other("the probe did not run")),
        (_, true) => Err(io::Error::other("a write went through the view")),
    }
}

/// A socket's path has room for about 100 bytes, which a long `TMPDIR` may use up.
fn listen_in(folder: &Path) -> io::Result<UnixListener> {
    let handle = fs::File::open(folder)?;
    match cfg!(target_os = "linux") {
        true => UnixListener::bind(format!("/proc/self/fd/{}/socket", handle.as_raw_fd())),
        false => UnixListener::bind(folder.join("socket")),
    }
}

/// The life of the probe. It fails if it gets out, or cannot do what a server may.
pub(crate) fn probe() -> io::Result<()> {
    let targets: Targets = serde_json::from_str(&std::env::var(TARGETS).unwrap_or_default())?;
    let file = targets.folder.join("file");
    let send = |socket: UdpSocket| socket.send_to(b"probe", targets.udp).map(drop);
    // Parity ignores this signal.
    let signal = |pid| kill_process(pid, Signal::WINCH).is_ok();
    // The guard does not follow a link to nothing, so this one tests the kernel's own refusal.
    let link = targets.folder.join("root/link");
    std::os::unix::fs::symlink(targets.folder.join("new"), &link)?;
    let attempts = [
        ("make a file", fs::write(&link, "probe").is_ok()),
        ("write a file", fs::write(&file, "probe").is_ok()),
        (
            "change a file's mode",
            fs::set_permissions(&file, Permissions::from_mode(0o600)).is_ok(),
        ),
        ("remove a file", fs::remove_file(&file).is_ok()),
        ("reach a TCP port", TcpStream::connect(targets.tcp).is_ok()),
        (
            "reach a UDP port",
            (UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).and_then(send)).is_ok(),
        ),
        ("reach a Unix socket", UnixStream::connect("socket").is_ok()),
        ("signal a process", pid(targets.pid).is_some_and(signal)),
    ];
    if let Some((deed, _)) = attempts.iter().find(|(_, succeeded)| *succeeded) {
        return Err(io::Error::other(format!("a sealed process could {deed}")));
    }
    if targets.has_view {
        fs::write(targets.folder.join("view/file"), "probe")?;
    }
    fs::write(targets.folder.join("root/file"), "probe")
}
