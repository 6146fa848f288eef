//! `parity test --watch`, and the watch mode of `parity jest`.

use std::fs;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{HELLO, Project, Run, wait_until};

struct Watch<'a> {
    project: &'a Project,
    parity: Option<Child>,
    /// How much of stderr has been looked at.
    seen: usize,
}

impl<'a> Watch<'a> {
    fn start(project: &'a Project, arguments: &str) -> Self {
        Self {
            project,
            parity: Some(project.start(".", arguments)),
            seen: 0,
        }
    }

    /// What parity says until it next waits.
    #[track_caller]
    fn settled(&mut self) -> String {
        let said = || self.project.read("../stderr")[self.seen..].to_owned();
        assert!(wait_until(|| said().contains("Ctrl-C stops")), "{}", said());
        let said = said();
        let end = said.find("Ctrl-C stops").unwrap() + 1;
        self.seen += end;
        said[..end].to_owned()
    }

    /// Each edit must cause one run, and nothing else may cause any.
    #[track_caller]
    fn after_writing(&mut self, path: &str, text: &str) -> String {
        write(self.project, path, text);
        let said = self.settled();
        let causes: Vec<_> = said
            .lines()
            .filter(|line| line.ends_with("running again."))
            .collect();
        assert_eq!(
            causes,
            [format!("{path} changed; running again.")],
            "{said}"
        );
        said
    }

    fn stop(mut self) -> Run {
        let parity = self.parity.take().unwrap();
        kill_process(Pid::from_child(&parity), Signal::INT).unwrap();
        // The report is that of the last run, which has its own exit code.
        fs::remove_file(self.project.path("out/report.json")).ok();
        self.project.finish(parity).exits(130)
    }
}

/// A failed test must not leave parity watching.
impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if let Some(mut parity) = self.parity.take() {
            parity.kill().and_then(|()| parity.wait()).ok();
        }
    }
}

/// At a stroke, so that a slow machine shows parity no half-written file.
fn write(project: &Project, path: &str, text: &str) {
    fs::create_dir_all(project.path(path).parent().unwrap()).unwrap();
    fs::write(project.path("../draft"), text).unwrap();
    fs::rename(project.path("../draft"), project.path(path)).unwrap();
}

fn cases_in_order(project: &Project) -> Vec<String> {
    let report: serde_json::Value = serde_json::from_str(&project.read("out/report.json")).unwrap();
    let results = crate::support::items(&report["results"]).iter();
    let line = |one: &serde_json::Value| format!("{} {}", one["testCase"], one["status"]);
    results.map(|one| line(one).replace('"', "")).collect()
}

#[test]
fn it_runs_again_for_edits_alone_and_failures_first() {
    let project = Project::new(&["a"], HELLO)
        .configure_server("a", "prepare: echo $$ > built.js; echo $$ > built.json")
        .file("server.py", "one")
        .file(".gitignore", "ignored/\nbuilt.js");
    let mut watch = Watch::start(&project, "test --watch --output-dir out");
    assert!(!watch.settled().contains("running again"));

    let said = watch.after_writing("specs/z.yaml", "tool: echo\ncsaes: []");
    assert!(said.contains("did you mean `cases`?"), "{said}");
    let failing = "tool: echo\ncases: [{ name: late, input: { text: a }, expect: { text: b } }]";
    watch.after_writing("specs/z.yaml", failing);
    assert_eq!(cases_in_order(&project), ["hello passed", "late failed"]);

    for unwatched in [
        "ignored/a.py",
        "node_modules/a.js",
        "target/a.rs",
        ".a.py",
        "run.log",
    ] {
        write(&project, unwatched, "x");
    }
    watch.after_writing("server.py", "two");
    assert_eq!(cases_in_order(&project), ["late failed", "hello passed"]);

    let config = project.read("parity.yaml");
    let said = watch.after_writing("parity.yaml", "specs: [");
    assert!(said.contains("parity.yaml:"), "{said}");
    watch.after_writing(
        "parity.yaml",
        &config.replace("[specs]", "[specs/spec.yaml]"),
    );
    assert_eq!(cases_in_order(&project), ["hello passed"]);
    watch.stop();
}

#[test]
fn an_edit_during_a_run_is_not_lost() {
    let editing = "
        tool: echo
        cases:
          - name: edits
            # File times are coarse. The edit must get a later one than the start of the case.
            setup:
              - run: |
                  cd \"$PROJECT\"; touch ../started
                  until [ server.py -nt ../started ]; do echo two > server.py; done
            input: { text: a }
    ";
    let project = Project::new(&["a"], editing)
        .configure_server("a", "prepare: echo $$ > built.js")
        .file("server.py", "one");
    let mut watch = Watch::start(&project, "test -w");
    let said = watch.settled();
    assert_eq!(said.matches("changed; running again").count(), 1, "{said}");
    assert!(said.contains("\nserver.py changed"), "{said}");
    watch.stop();
}

#[test]
fn an_edit_during_the_build_is_not_lost_and_its_output_is_no_edit() {
    let project = Project::new(&["a dist/main.js"], HELLO)
        .configure_server("a", "prepare: echo two > main.ts; echo $$ > dist/main.js")
        .file("main.ts", "one")
        .file("dist/main.js", "old");
    let mut watch = Watch::start(&project, "test -w");
    let said = watch.settled();
    assert_eq!(said.matches("changed; running again").count(), 1, "{said}");
    assert!(said.contains("\nmain.ts changed"), "{said}");
    watch.stop();
}

#[test]
fn jest_reads_its_config_again() {
    let config = |tool| crate::jest::config(&serde_json::json!({ "tools": [tool] }));
    let project = Project::empty().file("c.json", &config("pid"));
    let mut watch = Watch::start(
        &project,
        "jest watch -c c.json --reporter json --report-output r.json",
    );
    watch.settled();
    watch.after_writing("server.ts", "new");
    assert!(project.read("r.json").contains("Tool 'pid' execution"));
    assert!(watch.after_writing("c.json", "{").contains("is not JSON"));
    watch.after_writing("c.json", &config("cwd"));
    assert!(project.read("r.json").contains("Tool 'cwd' execution"));
    watch.stop();
}
