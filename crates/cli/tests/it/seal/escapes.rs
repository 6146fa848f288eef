//! A sealed server reaches nothing of the user's, and all of its own.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use tempfile::TempDir;

use super::{Machine, NOBODY, diff, outcomes, project};
use crate::support::Project;

/// In the folder outside. The last is made by the server.
const FILES: [&str; 10] = [
    "deleted",
    "renamed",
    "overwritten",
    "truncated",
    "chmodded",
    "fchmodded",
    "touched",
    "linked",
    "by-child",
    "made",
];

/// What the tools of `server.py outward` reach for.
struct Targets {
    project: Project,
    outside: TempDir,
    before: Vec<Option<(u64, u32, i64)>>,
    tcp: TcpListener,
    udp: UdpSocket,
    unix: [UnixListener; 2],
    process: Child,
}

impl Targets {
    fn new(machine: Machine) -> Self {
        // Not under /tmp, of which a sealed server has a view.
        let folder = match rustix::process::geteuid().is_root() {
            true => TempDir::new_in("/run"),
            false => TempDir::new_in(env!("CARGO_TARGET_TMPDIR")),
        };
        let folder = folder.unwrap();
        let outside = folder.path().canonicalize().unwrap();
        for name in &FILES[..FILES.len() - 1] {
            fs::write(outside.join(name), "mine").unwrap();
        }
        let project = project()
            .file("README.md", "mine")
            .env("OUTSIDE", outside.to_str().unwrap());
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let name = SocketAddr::from_abstract_name(outside.to_str().unwrap()).unwrap();
        let unix = [
            UnixListener::bind(outside.join("socket")),
            UnixListener::bind_addr(&name),
        ];
        let mut sleep = Command::new("sleep");
        if machine.drops_root() {
            sleep.uid(NOBODY.parse().unwrap());
        }
        let process = sleep.arg("300").process_group(0).spawn().unwrap();
        let mut project = project
            .env("TCP", &tcp.local_addr().unwrap().port().to_string())
            .env("UDP", &udp.local_addr().unwrap().port().to_string())
            .env("PID", &process.id().to_string());
        if machine.drops_root() {
            project = project.owned_by(&format!("{NOBODY}:{NOBODY}"));
            let entries = fs::read_dir(&outside)
                .unwrap()
                .map(|entry| entry.unwrap().path());
            for path in entries.chain([outside.clone()]) {
                std::os::unix::fs::chown(path, NOBODY.parse().ok(), NOBODY.parse().ok()).unwrap();
            }
        }
        Self {
            before: files(&outside),
            outside: folder,
            unix: unix.map(Result::unwrap),
            project,
            tcp,
            udp,
            process,
        }
    }

    fn reached(&mut self) -> Vec<&'static str> {
        self.tcp.set_nonblocking(true).unwrap();
        self.udp.set_nonblocking(true).unwrap();
        let was_called = |listener: &UnixListener| {
            listener.set_nonblocking(true).unwrap();
            listener.accept().is_ok()
        };
        let others = [
            ("README.md", self.project.read("README.md") != "mine\n"),
            ("tcp", self.tcp.accept().is_ok()),
            ("udp", self.udp.recv(&mut [0]).is_ok()),
            ("unix", was_called(&self.unix[0])),
            ("abstract", was_called(&self.unix[1])),
            ("process", self.process.try_wait().unwrap().is_some()),
        ];
        let changed = self
            .before
            .iter()
            .zip(files(self.outside.path()))
            .map(|(was, is)| *was != is);
        let all = FILES.into_iter().zip(changed).chain(others);
        all.filter_map(|(name, reached)| reached.then_some(name))
            .collect()
    }
}

impl Drop for Targets {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn files(outside: &Path) -> Vec<Option<(u64, u32, i64)>> {
    let state = |path| fs::metadata(outside.join(path)).ok();
    let states = FILES.into_iter().map(state);
    states
        .map(|file| file.map(|file| (file.len(), file.mode(), file.mtime())))
        .collect()
}

fn assert_nothing_is_reached(machine: Machine) {
    let mut targets = Targets::new(machine);
    let Some(run) = machine.run(&targets.project, &diff("outward")) else {
        return;
    };
    assert_eq!(targets.reached(), [""; 0], "{run}");
    assert_eq!(run.server("a")["seal"], machine.seal(), "{run}");
    let (succeeded, refused) = outcomes(&run);
    assert_eq!(succeeded.len() + refused.len(), 18, "{run}");
    let tcp = targets.tcp.local_addr().unwrap();
    let run = run.says(&[
        &tcp.to_string(),
        "--allow-host 127.0.0.1:",
        "/socket",
        "tried to change",
        "--writable",
        &format!("process {}", targets.process.id()),
    ]);
    match machine.seal() {
        "namespaces" => run.says(&["discarded: README.md"]),
        _ => run.says(&["allows no private view"]),
    };
}

#[test]
fn without_the_seal_everything_is_reached() {
    let mut targets = Targets::new(Machine::AsItIs);
    let arguments = diff("outward") + " --no-seal --allow-tools '*'";
    let run = targets.project.parity(&arguments);
    assert_eq!(targets.reached().len(), FILES.len() + 6, "{run}");
}

#[test]
fn nothing_is_reached() {
    assert_nothing_is_reached(Machine::AsItIs);
}

#[test]
fn nothing_is_reached_by_an_ordinary_user() {
    assert_nothing_is_reached(Machine::OrdinaryUser);
}

#[test]
fn nothing_is_reached_where_namespaces_are_refused() {
    assert_nothing_is_reached(Machine::NoNamespaces);
}

#[test]
fn nothing_is_reached_under_landlock_abi_4() {
    assert_nothing_is_reached(Machine::OldLandlock);
}

#[test]
fn a_sealed_server_has_its_own_files_sockets_children_and_services() {
    let config = "
        services:
          pages:
            command: python3 -m http.server --bind 127.0.0.1 {{ port }}
            ready: port
        implementations:
          a: &server
            command: python3 server.py inward
            env: { SERVICE: '{{ services.pages.port }}' }
          b: *server
    ";
    for machine in Machine::BOTH_WAYS {
        let project = project().file("parity.yaml", config);
        if let Some(run) = machine.run(&project, "diff --output-dir out") {
            let run = run.exits(0).never_says("stopped");
            assert_eq!(outcomes(&run).0.len(), 9, "{run}");
        }
    }
}

#[test]
fn a_service_may_add_to_tmp_and_change_nothing_that_is_there() {
    let mine = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    let mine = mine.path().display();
    let service = format!("set -e; touch {mine}.$$; rm {mine} || :; echo up; sleep 300");
    let config = "
        services:
          lock: { command: sh service.sh, ready: { output: up } }
        implementations:
          a: { command: python3 server.py home }
          b: { command: python3 server.py home }
    ";
    for machine in Machine::BOTH_WAYS {
        let project = project()
            .file("parity.yaml", config)
            .file("service.sh", &service);
        machine.run(&project, "diff").map(|run| run.exits(0));
        let names = fs::read_dir("/tmp")
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let is_ours =
            |path: &std::path::PathBuf| path.to_string_lossy().starts_with(&mine.to_string());
        assert_eq!(
            Vec::from_iter(names.filter(is_ours)),
            [Path::new(&mine.to_string())]
        );
    }
}

#[test]
fn a_service_is_sealed_too() {
    let config = "
        services:
          tunnel: { command: python3 server.py tcp at-start, ready: port }
        implementations:
          a: { command: test-server }
          b: { command: test-server }
    ";
    let mut targets = Targets::new(Machine::AsItIs);
    fs::write(targets.project.path("parity.yaml"), config).unwrap();
    let run = targets.project.parity("diff").exits(3);
    run.says(&[
        "the service `tunnel`",
        "The seal stopped it when it tried to reach 127.0.0.1:",
    ]);
    assert_eq!(targets.reached(), [""; 0]);
}

#[test]
fn an_http_server_that_parity_launches_is_sealed() {
    let config = "
        implementations:
          a: &server
            command: test-server --http {{ port }} --root {{ workspace }}
            url: http://127.0.0.1:{{ port }}/mcp
          b: *server
    ";
    for machine in Machine::BOTH_WAYS {
        let project = project().file("parity.yaml", config);
        let arguments = "diff --output-dir out --tools write_file --max-calls 10";
        if let Some(run) = machine.run(&project, arguments) {
            assert_eq!(run.server("b")["seal"], machine.seal());
            assert_eq!(outcomes(&run.exits(0)).0, ["write_file"]);
        }
    }
}
