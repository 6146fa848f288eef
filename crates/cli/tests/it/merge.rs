//! Shards and runs of one implementation merge to the verdicts of a whole run.

use serde_json::{Value, json};

use crate::support::{HELLO, Project, Run, items};

/// Of three shards, the first has `pid.yaml`, the second none, and the third the others.
const FILES: [(&str, &str); 3] = [
    (
        "specs/pid.yaml",
        "
        tool: pid
        cases:
          - name: volatile
          - { name: only a, onlyFor: [a] }
          - { name: adds, call: add, input: { a: 1, b: 2 }, compare: { allow: [schema] } }
        ",
    ),
    (
        "specs/echoes.yaml",
        "
        tool: echo
        accept:
          - { case: echo/accepted, implementations: [b], reason: known }
          - { case: echo/agrees, implementations: [b], reason: stale }
        cases:
          - { name: agrees, input: { text: x } }
          - { name: accepted, input: { text: x, variants: { b: { text: y } } } }
          - { name: diverges, input: { text: x, variants: { c: { text: z } } } }
          - { name: fails, input: { text: x }, expect: { text: y } }
        ",
    ),
    (
        "specs/addition.yaml",
        "
        tool: add
        cases:
          - { name: sum, input: { a: 18446744073709551617, b: 2 } }
        ",
    ),
];

fn project(servers: &[&str]) -> Project {
    let project = Project::new(servers, HELLO);
    std::fs::remove_file(project.path("specs/spec.yaml")).unwrap();
    let files = FILES.iter();
    files.fold(project, |project, (path, text)| project.file(path, text))
}

/// Runs `test` once for each set of arguments, and merges the reports, last first.
fn merged(project: &Project, runs: &[&str]) -> Run {
    let folders = runs.iter().enumerate().rev().map(|(number, arguments)| {
        project.parity(&format!("test --output-dir r{number} {arguments}"));
        format!("r{number}")
    });
    let folders = Vec::from_iter(folders).join(" ");
    project.parity(&format!("report --output-dir out {folders}"))
}

/// All that a report says, less times and values that change.
fn judgement(run: &Run) -> Value {
    let pick = |list: &Value, fields: &[&str]| -> Value {
        let row = |entry: &Value| Value::from_iter(fields.iter().map(|key| entry[key].clone()));
        items(list).iter().map(row).collect()
    };
    let report = &run.report;
    assert!(!report.is_null(), "{run}");
    let difference = ["kind", "path", "groups", "accepted", "suggestedAccept"];
    let cases = items(&report["comparisons"]).iter();
    json!({
        "exit": report["exitCode"],
        "implementations": report["implementations"],
        "summary": report["summary"],
        "results": pick(&report["results"], &["caseId", "implementation", "revision", "status"]),
        "cases": pick(&report["comparisons"], &["caseId", "revision", "verdict", "groups"]),
        "differences": Value::from_iter(cases.map(|case| pick(&case["differences"], &difference))),
        "surface": report["surface"],
        "findings": pick(&report["findings"], &["implementation", "rule", "count", "accepted"]),
        "rules": report["rules"],
        "stale": report["staleAccepts"],
    })
}

#[track_caller]
fn assert_alike(merged: &Run, whole: &Run) {
    let (merged, whole) = (judgement(merged), judgement(whole));
    for (key, expected) in whole.as_object().unwrap() {
        assert_eq!(&merged[key], expected, "{key}");
    }
}

#[test]
fn every_way_to_split_a_run_merges_to_its_verdicts() {
    let project = project(&["a", "b --require a", "c --without add"]).configure(
        "
        accept:
          - { case: 'pid/*', implementations: [c], kind: files, reason: stale too }
        ",
    );
    let whole = project.test("--recheck").exits(1);
    for verdict in ["agree", "cosmetic", "accepted", "diverge", "not-compared"] {
        assert!(whole.verdicts().contains(&verdict), "{verdict}\n{whole}");
    }
    assert_eq!(whole.column("staleAccepts", "reason"), ["stale"]);
    assert_eq!(whole.column("surface", "toolName"), ["add"]);
    let splits: [&[&str]; 3] = [
        &["--shard 1/3", "--shard 2/3", "--shard 3/3"],
        &["-i a", "-i b", "-i c"],
        &["-i a,c --shard 1/2", "-i a,c --shard 2/2", "-i b"],
    ];
    for split in splits {
        let runs = Vec::from_iter(split.iter().map(|one| format!("--recheck {one}")));
        let runs = Vec::from_iter(runs.iter().map(String::as_str));
        assert_alike(&merged(&project, &runs).exits(1), &whole);
    }
    // A merged report is shown again as it is, and its rerun line names every server.
    project
        .parity("report --output-dir again r0 r1 r2")
        .exits(1);
    let again = project.parity("report again").exits(1);
    again.says(&["parity test --server a --server c --recheck --server b --protocol"]);
}

#[test]
fn revisions_merge_as_protocol_all_runs_them() {
    let both = "a --revisions 2025-06-18,2025-11-25";
    let project = project(&[both, "b --revisions 2025-11-25", "c --revisions 2025-11-25"]);
    let whole = project.test("--protocol all --recheck");
    let runs = ["a", "b", "c"].map(|id| format!("-i {id} --protocol all --recheck"));
    let all = merged(&project, &runs.each_ref().map(String::as_str));
    assert_alike(&all, &whole);

    let apart = merged(&project, &["-i a --protocol 2025-06-18", "-i b"]);
    apart.exits(2).says(&["no report has a under 2025-11-25"]);
}

#[test]
fn a_shard_holds_whole_files_and_may_be_empty() {
    let project = project(&["a", "b"]);
    let tools = |shard: &str| {
        let run = project
            .test(&format!("--shard {shard} --skip fails"))
            .exits(0);
        assert_eq!(run.report["runs"][0]["shard"], shard);
        let mut tools = run.column("comparisons", "toolName");
        tools.dedup();
        tools.join(" ")
    };
    assert_eq!(["1/3", "2/3", "3/3"].map(tools), ["pid", "", "add echo"]);
    for bad in ["0/3", "4/3", "1", "1/0"] {
        let run = project.test(&format!("--shard {bad}"));
        run.exits(2).says(&["I/N"]);
    }
}

#[test]
fn an_entry_is_stale_only_when_every_implementation_is_in() {
    let project = project(&["a", "b", "c"]);
    let some = merged(&project, &["-i a --recheck", "-i b --recheck"]);
    assert!(items(&some.report["staleAccepts"]).is_empty());
    assert_eq!(some.column("gaps", "subject"), ["c"]);
}

#[test]
fn a_server_that_did_not_start_is_exit_3_in_the_merge_too() {
    let project = Project::new(&["a", "b"], HELLO).configure_server("b", "prepare: 'false'");
    let whole = project.test("").exits(3);
    assert_alike(&merged(&project, &["-i a", "-i b"]), &whole);
}

#[test]
fn without_a_second_pass_a_volatile_value_diverges() {
    let project = project(&["a", "b"]);
    let run = merged(
        &project,
        &["-i a --tools pid", "-i b --tools pid --recheck"],
    );
    assert_eq!(run.comparison("volatile")["verdict"], "diverge");
    run.exits(1).says(&["Give each run --recheck"]);
}

#[test]
fn a_removed_secret_agrees_only_where_a_run_saw_it() {
    let spec = "
        tool: echo
        cases:
          - { name: secret, input: { text: '{{ env.MY_TOKEN }}' } }
    ";
    let project = Project::new(&["a", "b"], spec).env("MY_TOKEN", "first-secret");
    let shards = merged(&project, &["--shard 1/2", "--shard 2/2"]);
    assert_eq!(shards.exits(0).verdicts(), ["agree"]);

    project
        .parity("test -i a --recheck --output-dir a")
        .exits(0);
    let project = project.env("MY_TOKEN", "other-secret");
    project
        .parity("test -i b --recheck --output-dir b")
        .exits(0);
    let run = project.parity("report a b --output-dir out").exits(1);
    assert_eq!(run.verdicts(), ["diverge"]);
    run.says(&["a secret was removed"]).never_says("-secret");
}

#[test]
fn reports_that_make_no_whole_are_refused() {
    let project = project(&["a", "b"]);
    let save = |project: &Project, name: &str, arguments: &str| {
        project.parity(&format!(
            "test --no-recheck --output-dir {name} {arguments}"
        ));
    };
    for (name, arguments) in [
        ("1", "--shard 1/3"),
        ("3", "--shard 3/3"),
        ("half", "--shard 2/2"),
        ("a", "-i a"),
        ("stopped", "-i b --fail-fast"),
        ("filtered", "-i b --tools add"),
        ("strict", "-i b --strict"),
    ] {
        save(&project, name, arguments);
    }
    project.parity("validate a --protocol 2025-11-25 --output-dir validated");
    let project = project.configure("compare: { tolerance: 1 }");
    save(&project, "loose", "-i b");
    let project = project.file("specs/more.yaml", HELLO);
    save(&project, "edited", "-i b");
    let saved = project.read("a/report.json");
    let newer = saved.replacen(r#""formatVersion": 1"#, r#""formatVersion": 2"#, 1);
    let project = project
        .file("newer.json", &newer)
        .file("cut.json", saved.split("results").next().unwrap());
    for (reports, message) in [
        ("1 3", "no report has shard 2/3 of a"),
        ("1", "is shard 1/3, and the other shards are missing"),
        ("1 1 3", "both have shard 1/3 of a"),
        ("1 half", "are shards 1/3 and 2/2"),
        ("a a", "both have a under"),
        ("a stopped", "stopped/report.json is incomplete"),
        ("stopped", "is incomplete"),
        ("a filtered", "selected different cases"),
        ("a strict", "differ in --strict"),
        ("a loose", "different `compare`"),
        ("a edited", "ran different specs"),
        ("a validated", "a report of `validate`, cannot be merged"),
        (
            "newer.json",
            "format version 2, and this parity reads up to 1",
        ),
        ("cut.json", "cut.json is not a JSON report"),
        ("a none.json", "cannot read none.json"),
        ("--as-is 1 3", "does not merge"),
    ] {
        let run = project.parity(&format!("report --output-dir out {reports}"));
        assert!(run.exits(2).says(&[message]).report.is_null());
    }
    project.parity("report --as-is stopped").exits(1);
}
