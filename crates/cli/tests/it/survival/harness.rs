//! Runs parity under a cap on memory. `Project::finish` caps the time, and checks that no process
//! and no folder is left.

use std::process::Command;

use crate::support::{Project, Run, items};

/// 384 MiB, in KiB. Unlike `ulimit -v`, it does not count what is only reserved.
const MEMORY_CAP: &str = "ulimit -d 393216";

/// One case for each of the servers `good` and `bad`, and one after it for `good`.
pub(super) const CALLS: &str = "
    tool: echo
    cases:
      - { name: before, onlyFor: [good], input: { text: a } }
      - { name: hostile, onlyFor: [bad], input: { text: a } }
      - { name: after, onlyFor: [good], input: { text: a } }
";

/// The server `good`, and the server `bad` with these flags.
pub(super) fn beside_healthy(flags: &str, spec: &str) -> Project {
    Project::new(&["good", &format!("bad {flags}")], spec)
}

/// parity, after a shell has set the cap and run `prelude`.
pub(super) fn capped_command(project: &Project, prelude: &str, arguments: &str) -> Command {
    let script = format!("set -e; {MEMORY_CAP}\n{prelude}\nexec \"$@\"");
    project.wrapped(&["sh", "-c", &script, "sh"], ".", arguments)
}

#[track_caller]
pub(super) fn capped(project: &Project, prelude: &str, arguments: &str) -> Run {
    project.finish(capped_command(project, prelude, arguments).spawn().unwrap())
}

/// Runs `parity test`, in which `good` must pass all its cases. Waiting out the timeout fails.
#[track_caller]
pub(super) fn survive(project: &Project, flags: &str) -> Run {
    let arguments = format!("test --output-dir out --timeout 10m {flags}");
    let run = capped(project, "", &arguments);
    assert_eq!(run.report["complete"], true, "{run}");
    let of_good = |list| {
        let entries = items(&run.report[list]).iter();
        entries.filter(|entry| entry["implementation"] == "good")
    };
    let mut ran = Vec::from_iter(of_good("results").map(|result| &result["status"]));
    ran.retain(|status| *status != "skipped");
    assert!(!ran.is_empty(), "{run}");
    assert!(ran.iter().all(|status| *status == "passed"), "{run}");
    assert_eq!(of_good("findings").count(), 0, "{run}");
    run
}

/// [`CALLS`], where `bad` has a second to answer.
pub(super) fn with_deadline() -> String {
    CALLS.replace("[bad],", "[bad], timeout: 1s,")
}

#[track_caller]
pub(super) fn assert_timed_out(run: Run) {
    let run = run.exits(1).says(&["no reply within 1s"]);
    let outcome = &run.result("hostile", "bad")["observations"][0]["outcome"];
    assert_eq!(outcome, "no-reply", "{run}");
}

#[test]
fn the_cap_on_memory_bites() {
    let project = beside_healthy("--fault endless-line --only tools/call", CALLS);
    let arguments = "test --timeout 10m --limit messageSize=1GiB";
    capped(&project, "ulimit -c 0", arguments).says(&["memory allocation of"]);
}
