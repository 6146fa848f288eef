//! Launchers work under both seals. Each installs something of the test's own, which no cache has.

use std::process::Command;

use super::{Machine, SERVER, outcomes, project};
use crate::support::{Project, has};

/// Builds a wheel of `server.py`, whose program is `notes`.
const WHEEL: &str = r#"
import zipfile
with zipfile.ZipFile("notes-1-py3-none-any.whl", "w") as wheel:
    wheel.write("server.py", "notes_server.py")
    for name, text in {
        "METADATA": "Metadata-Version: 2.1\nName: notes\nVersion: 1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\nnotes = notes_server:main\n",
        "RECORD": "",
    }.items():
        wheel.writestr("notes-1.dist-info/" + name, text)
"#;

fn run_in(project: &Project, words: &[&str]) {
    let mut command = Command::new(words[0]);
    let output = command
        .args(&words[1..])
        .current_dir(project.path("."))
        .output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

/// The server saves as it starts, so an install step that ran it would leave a file in the home.
fn assert_works(make: impl Fn(Project) -> Project, command: &str, tools: &str) {
    for machine in Machine::BOTH_WAYS {
        let project = make(project());
        let server = format!("{command} {tools} at-start");
        let arguments = format!("diff --output-dir out 'a={server}' 'b={server}'");
        if let Some(run) = machine.run(&project, &arguments) {
            assert_eq!(run.server("a")["seal"], machine.seal());
            assert_eq!(outcomes(&run.exits(0)).0, ["save"]);
            let mut find = Command::new("find");
            find.arg(project.path(".."))
                .args(["-type", "f", "-name", "notes", "-size", "-9c"]);
            assert_eq!(String::from_utf8_lossy(&find.output().unwrap().stdout), "");
        }
    }
}

/// A toolchain manager would look for its toolchains in the test's empty home.
fn with_toolchains(project: Project) -> Project {
    let home = std::env::home_dir().unwrap_or_default();
    let usual = home.join(".rustup").display().to_string();
    project.env(
        "RUSTUP_HOME",
        &std::env::var("RUSTUP_HOME").unwrap_or(usual),
    )
}

#[test]
fn npx_gives_each_server_a_copy_of_its_install() {
    let manifest =
        r#"{ "name": "notes", "version": "1.0.0", "bin": { "serve-notes": "server.py" } }"#;
    let make = |project: Project| {
        let project = project
            .file("package/package.json", manifest)
            .file("package/server.py", SERVER)
            .env("npm_config_offline", "true");
        run_in(&project, &["tar", "czf", "notes.tgz", "package"]);
        project
    };
    if has("npx") {
        assert_works(make, "npx -y file:notes.tgz", "install");
    }
}

#[test]
fn uvx_and_uv_run() {
    let make = |project: Project| {
        run_in(&project, &["python3", "-c", WHEEL]);
        project.env("UV_OFFLINE", "1")
    };
    if has("uv") {
        assert_works(make, "uvx --no-index --find-links . notes@1", "home");
        assert_works(
            make,
            "uv run --with ./notes-1-py3-none-any.whl -m notes_server",
            "home",
        );
    }
}

#[test]
fn go_run() {
    let main = r#"
        package main
        import "syscall"
        func main() {
            args, _ := syscall.Getenv("SERVER_ARGS")
            syscall.Exec("/bin/sh", []string{"sh", "-c", "exec python3 server.py " + args}, syscall.Environ())
        }
    "#;
    // Compiling Go's runtime takes half a minute. `main.go` is in a new folder, so it is not cached.
    let make = |project: Project| {
        let cache = Command::new("go").args(["env", "GOCACHE"]).output();
        project
            .file("main.go", main)
            .env(
                "GOCACHE",
                str::from_utf8(&cache.unwrap().stdout).unwrap().trim(),
            )
            .env("SERVER_ARGS", "home at-start")
    };
    if has("go") {
        assert_works(make, "go run main.go", "home");
    }
}

#[test]
fn cargo_run() {
    let manifest = "[package]\nname = 'serve'\nedition = '2021'\n[workspace]";
    let main = r#"fn main() {
        let mut server = std::process::Command::new("python3");
        server.arg("server.py").args(std::env::args().skip(1)).status().unwrap();
    }"#;
    let make = |project| {
        with_toolchains(project)
            .file("Cargo.toml", manifest)
            .file("src/main.rs", main)
    };
    assert_works(make, "cargo run -q --", "home");
}

#[test]
fn an_install_that_fails_shows_the_launchers_words() {
    let project = with_toolchains(project());
    let run = project.parity("diff 'a=cargo run' 'b=cargo run'").exits(3);
    run.says(&[
        "`cargo run` could not install it",
        "could not find `Cargo.toml`",
    ]);
}
