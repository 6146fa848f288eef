//! A user's folder, with the test server on `PATH` as `test-server`.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::{env, iter};

use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Run, wait_until};

pub(crate) static TEST_SERVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let given = env::var_os("PARITY_TEST_SERVER").map(PathBuf::from);
    let path = given.unwrap_or_else(build_test_server);
    fs::canonicalize(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
});

fn build_test_server() -> PathBuf {
    let build = Command::new(env!("CARGO"))
        .args(["build", "--package", "mcp-parity-test-server"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&build.stderr);
    assert!(build.status.success(), "{log}");
    let messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Value>();
    let mut built =
        messages.filter_map(|message| Some(message.ok()?["executable"].as_str()?.into()));
    built.next().expect("cargo names the binary that it built")
}

pub(crate) struct Project {
    /// Holds the user's folder, beside what the harness keeps.
    sandbox: TempDir,
    env: Vec<(String, String)>,
    binary: String,
}

impl Project {
    pub(crate) fn empty() -> Self {
        let sandbox = TempDir::new().unwrap();
        for folder in ["project", "bin", "tmp"] {
            fs::create_dir(sandbox.path().join(folder)).unwrap();
        }
        symlink(&*TEST_SERVER, sandbox.path().join("bin/test-server")).unwrap();
        Self {
            sandbox,
            env: Vec::new(),
            binary: env!("CARGO_BIN_EXE_parity").to_owned(),
        }
    }

    /// Gives all its files, and a copy of parity, to another user.
    pub(crate) fn owned_by(mut self, user: &str) -> Self {
        let copy = self.own("bin/parity").display().to_string();
        // By another process, since no file can be run while a child holds it open for writing.
        let run = |words: &[&str]| Command::new(words[0]).args(&words[1..]).status().unwrap();
        assert!(run(&["cp", &self.binary, &copy]).success());
        assert!(run(&["chown", "-hR", user, &self.own("").to_string_lossy()]).success());
        self.binary = copy;
        self
    }

    /// With a config and one spec. Each server is an id, which is its variant too, and its flags.
    pub(crate) fn new(servers: &[&str], spec: &str) -> Self {
        let mut config = "version: 1\nspecs: [specs]\nimplementations:\n".to_owned();
        for server in servers {
            let args = shell_words::split(&format!("--variant {server}")).unwrap();
            let (id, args) = (&args[1], json!(args));
            config += &format!("  {id}:\n    command: test-server\n    args: {args}\n");
        }
        Self::empty()
            .file("parity.yaml", &config)
            .file("specs/spec.yaml", spec)
    }

    /// Writes a file, without the indentation that the text has in the test.
    pub(crate) fn file(self, path: &str, text: &str) -> Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, reindent(text, "")).unwrap();
        self
    }

    /// Adds keys to the config.
    pub(crate) fn configure(self, keys: &str) -> Self {
        let config = self.read("parity.yaml") + &reindent(keys, "");
        self.file("parity.yaml", &config)
    }

    /// Adds keys to one implementation of the config.
    pub(crate) fn configure_server(self, id: &str, keys: &str) -> Self {
        let heading = format!("\n  {id}:\n");
        let extended = heading.clone() + &reindent(keys, "    ");
        let config = self.read("parity.yaml").replace(&heading, &extended);
        self.file("parity.yaml", &config)
    }

    /// Sets a variable for parity. It inherits none, so a `CI` around the tests changes nothing.
    pub(crate) fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// A path in the user's folder, which specs know as `{{ env.PROJECT }}`.
    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.own("project").join(path)
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Runs parity with exactly these arguments.
    #[track_caller]
    pub(crate) fn parity(&self, arguments: &str) -> Run {
        self.finish(self.start(".", arguments))
    }

    /// Runs `parity test`, and keeps its report.
    #[track_caller]
    pub(crate) fn test(&self, arguments: &str) -> Run {
        self.parity(&format!("test --output-dir out {arguments}"))
    }

    /// Runs `parity validate`, and keeps its report.
    #[track_caller]
    pub(crate) fn validate(&self, arguments: &str) -> Run {
        self.parity(&format!("validate --output-dir out {arguments}"))
    }

    pub(crate) fn start(&self, folder: &str, arguments: &str) -> Child {
        self.command(folder, arguments).spawn().unwrap()
    }

    pub(crate) fn command(&self, folder: &str, arguments: &str) -> Command {
        self.wrapped(&[], folder, arguments)
    }

    /// The command behind the words of a `wrapper`.
    pub(crate) fn wrapped(&self, wrapper: &[&str], folder: &str, arguments: &str) -> Command {
        let words = [wrapper, &[&self.binary]].concat();
        fs::remove_file(self.path("out/report.json")).ok();
        // A sealed server could keep no journal, so there is none for a test to rely on.
        let is_sealed = arguments.contains("--seal")
            || (arguments.starts_with("diff") && !arguments.contains("--no-seal"));
        let journal = (!is_sealed).then(|| ("PARITY_TEST_JOURNAL", self.own("journal")));
        fs::remove_file(self.own("journal")).ok();
        journal
            .iter()
            .for_each(|(_, path)| drop(File::create(path).unwrap()));
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = iter::once(self.own("bin")).chain(env::split_paths(&inherited));
        // Files, since a leaked process would keep a pipe open.
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .args(shell_words::split(arguments).unwrap())
            .current_dir(self.path(folder))
            .env_clear()
            .env("PATH", env::join_paths(path).unwrap())
            .env("TMPDIR", self.own("tmp"))
            .env("PROJECT", self.own("project"))
            .env("PARITY_HISTORY", self.own("history"))
            .env("PARITY_CACHE", self.own("cache"))
            .envs(journal)
            .envs(self.env.iter().cloned())
            .stdin(Stdio::null())
            .stdout(File::create(self.own("stdout")).unwrap())
            .stderr(File::create(self.own("stderr")).unwrap());
        command
    }

    /// Awaits parity. No run, however it ends, may leave a process or a temporary file.
    #[track_caller]
    pub(crate) fn finish(&self, mut parity: Child) -> Run {
        let ended = wait_until(|| parity.try_wait().unwrap().is_some());
        if !ended {
            parity.kill().unwrap();
        }
        let status = parity.wait().unwrap();
        let text = |name| fs::read_to_string(self.own(name)).unwrap();
        let report = fs::read_to_string(self.path("out/report.json")).ok();
        let run = Run::new(status, text("stdout"), text("stderr"), report);
        assert!(ended, "parity hung\n{run}");
        let events = ["start", "child"]
            .into_iter()
            .filter(|_| self.own("journal").exists());
        for pid in events.flat_map(|event| self.journal(event)) {
            assert!(wait_until(|| !is_alive(&pid)), "{pid} lives on\n{run}");
        }
        let left = || Vec::from_iter(fs::read_dir(self.own("tmp")).unwrap());
        // Only after a signal is the watchdog to do the work, which takes it a moment.
        wait_until(|| status.code().is_some() || left().is_empty());
        let left = left();
        assert!(left.is_empty(), "left behind: {left:?}\n{run}");
        run
    }

    /// What the servers of the last run noted: `start` and `child` pids, or messages `read`.
    pub(crate) fn journal(&self, event: &str) -> Vec<String> {
        let journal = fs::read_to_string(self.own("journal")).unwrap();
        let entries = journal.lines().filter_map(|line| line.split_once(' '));
        let wanted = entries.filter(|(kind, _)| *kind == event);
        wanted.map(|(_, detail)| detail.to_owned()).collect()
    }

    /// Whether a server of the last run read a message with this text in it.
    pub(crate) fn was_sent(&self, text: &str) -> bool {
        self.journal("read").iter().any(|line| line.contains(text))
    }

    /// What a parity that is still running has printed so far.
    pub(crate) fn printed(&self) -> String {
        ["stdout", "stderr"]
            .map(|name| fs::read_to_string(self.own(name)).unwrap())
            .concat()
    }

    /// Where parity keeps its private folders.
    pub(crate) fn temp_folder(&self) -> String {
        self.own("tmp").display().to_string()
    }

    fn own(&self, name: &str) -> PathBuf {
        self.sandbox.path().canonicalize().unwrap().join(name)
    }
}

/// A zombie counts as gone: in a container, nothing may ever reap an orphan.
fn is_alive(pid: &str) -> bool {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let pid = Pid::from_raw(pid.parse().unwrap()).unwrap();
    test_kill_process(pid).is_ok() && !stat.contains(") Z ")
}

fn reindent(text: &str, indent: &str) -> String {
    let text = text.trim_start_matches('\n').trim_end();
    let margin = text.len() - text.trim_start().len();
    let lines = text
        .lines()
        .map(|line| line.get(margin..).unwrap_or_default());
    lines.map(|line| format!("{indent}{line}\n")).collect()
}
