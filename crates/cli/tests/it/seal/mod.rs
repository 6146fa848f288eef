//! The seal, private homes and views. Every file, socket and process that a server reaches for is
//! the test's own.

mod escapes;
mod launchers;
mod private;
mod settings;

use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Run, has, items, skip};

const SERVER: &str = include_str!("server.py");
const NOBODY: &str = "65534";

/// The machine that parity is to find itself on.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Machine {
    AsItIs,
    /// Has no root.
    OrdinaryUser,
    /// Refuses to make namespaces, as Ubuntu 24.04 does.
    NoNamespaces,
    /// Also says that its Landlock has ABI 4, which knows neither signals nor Unix sockets.
    OldLandlock,
}

impl Machine {
    const BOTH_WAYS: [Self; 2] = [Self::AsItIs, Self::NoNamespaces];

    /// Absent if this machine cannot play it.
    fn wrapper(self) -> Option<Vec<&'static str>> {
        let strace = "strace -qq -f -o /dev/null -e trace=unshare,landlock_create_ruleset \
                      -e inject=unshare:error=EPERM";
        let faults = match self {
            Self::AsItIs | Self::OrdinaryUser => [""; 2],
            Self::NoNamespaces => [strace, "--seccomp-bpf"],
            Self::OldLandlock => [strace, "-e inject=landlock_create_ruleset:retval=4:when=1"],
        };
        let words = faults.into_iter().flat_map(str::split_whitespace);
        let words = Vec::from_iter(words);
        (words.is_empty() || has("strace")).then_some(words)
    }

    /// The way that parity must choose. A runner of GitHub refuses namespaces by itself.
    fn seal(self) -> &'static str {
        let mut trial = Command::new("unshare");
        trial.args(["--map-root-user", "--mount", "true"]);
        let is_refused = matches!(self, Self::NoNamespaces | Self::OldLandlock)
            || !trial.output().unwrap().status.success();
        if is_refused { "landlock" } else { "namespaces" }
    }

    fn run(self, project: &Project, arguments: &str) -> Option<Run> {
        let mut command = project.wrapped(&self.wrapper()?, ".", arguments);
        if self.drops_root() {
            use std::os::unix::process::CommandExt;
            let nobody = NOBODY.parse().unwrap();
            command.uid(nobody).gid(nobody);
        }
        Some(project.finish(command.spawn().unwrap()))
    }

    fn drops_root(self) -> bool {
        matches!(self, Self::OrdinaryUser | Self::OldLandlock)
            && rustix::process::geteuid().is_root()
    }
}

fn has_views() -> bool {
    Machine::AsItIs.seal() == "namespaces" || skip("this machine refuses user namespaces")
}

/// A project with `server.py`, and the user's home beside it.
fn project() -> Project {
    let project = Project::empty().file("server.py", SERVER);
    let outside = project.path("../outside");
    std::fs::create_dir(&outside).unwrap();
    let outside = outside.canonicalize().unwrap().display().to_string();
    project.env("OUTSIDE", &outside).env("HOME", &outside)
}

/// `parity diff` on two servers with these arguments.
fn diff(arguments: &str) -> String {
    format!(
        "diff --output-dir out --max-calls 16 'a=python3 server.py {arguments}' 'b=python3 server.py {arguments}'"
    )
}

/// The tools that got a successful call on both servers, and those that got none on either.
fn outcomes(run: &Run) -> (Vec<&str>, Vec<&str>) {
    let tools = items(&run.report["exploration"]["tools"]);
    assert!(tools.iter().all(|tool| tool["calls"] != 0), "{run}");
    let names = |succeeded: bool| {
        let fits = |tool: &&Value| {
            ["a", "b"]
                .iter()
                .all(|id| (tool["succeeded"][id] != 0) == succeeded)
        };
        let fitting = tools.iter().filter(fits);
        fitting
            .map(|tool| tool["toolName"].as_str().unwrap())
            .collect()
    };
    (names(true), names(false))
}
