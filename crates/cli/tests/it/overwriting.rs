//! No command replaces a file that it reads, or one that parity did not write.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::jest::returning;
use crate::support::{HELLO, Project, TEST_SERVER};

const MINE: &str = "mine\n";
const GATE: &str = "gate --protocol 2025-11-25";
const THREE: &str = "
    tool: echo
    cases:
      - { name: red, input: { text: a } }
      - { name: green, input: { text: b } }
      - { name: grey, input: { text: c } }
";

fn total(project: &Project, folder: &str) -> Value {
    let text = project.read(&format!("{folder}/report.json"));
    serde_json::from_str::<Value>(&text).unwrap()["totalTests"].take()
}

#[test]
fn a_users_file_with_a_reports_name_stops_the_run_before_it_starts() {
    for (name, text) in [
        ("report.json", r#"{"formatVersion": 1, "sales": 4}"#),
        ("report.html", "<!doctype html><title>Sales</title>"),
        ("report.xml", r#"<testsuites name="pytest" tests="1"/>"#),
        ("report.md", "# Release gate: ready\n\nAsk Kim first."),
    ] {
        let path = format!("docs/{name}");
        let project = Project::new(&["a"], HELLO).file(&path, text);
        let run = project.parity("test --output-dir docs --format terminal,junit,markdown");
        run.exits(2).says(&[&path, "--output-dir"]);
        assert_eq!(project.read(&path).trim_end(), text);
        assert_eq!(fs::read_dir(project.path("docs")).unwrap().count(), 1);
        assert!(project.journal("start").is_empty());
    }
}

#[test]
fn every_command_that_saves_a_report_checks_the_folder() {
    let project = Project::new(&["a", "b"], HELLO).file("docs/report.html", MINE);
    project
        .parity(&format!("{GATE} a --output-dir saved"))
        .exits(0);
    for command in [
        "validate",
        "diff",
        "gate",
        "bench",
        "call echo",
        "report saved",
        "history export",
    ] {
        let run = project.parity(&format!("{command} --output-dir docs"));
        run.exits(2).says(&["docs/report.html", "did not write"]);
    }
    assert_eq!(project.read("docs/report.html"), MINE);
}

#[test]
fn a_link_with_a_reports_name_is_kept() {
    let project = Project::new(&["a"], HELLO);
    project.parity("test --output-dir first").exits(0);
    symlink("first/report.json", project.path("report.json")).unwrap();
    project.parity("test --output-dir .").exits(2);
    assert!(project.path("report.json").is_symlink());
}

#[test]
fn a_file_that_comes_during_the_run_is_kept_and_the_other_reports_are_written() {
    let spec = "
        tool: echo
        cases:
          - name: hello
            setup: [run: [cp, '{{ env.PROJECT }}/mine', '{{ env.PROJECT }}/report.json']]
            input: { text: a }
    ";
    let project = Project::new(&["a"], spec).file("mine", MINE);
    let run = project.parity("test --output-dir .");
    run.exits(3)
        .says(&["report.json", "not a report of parity"]);
    assert_eq!(project.read("report.json"), MINE);
    assert!(project.path("report.html").exists());
}

#[test]
fn reports_of_every_format_and_of_earlier_releases_are_replaced() {
    let project = Project::new(&["a"], HELLO).configure("reports: reports");
    let test = "test --format terminal,junit,markdown";
    for command in [test, GATE, test] {
        project.parity(command).exits(0);
    }
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/stored/v1/reports");
    for sample in fs::read_dir(stored).unwrap() {
        let sample = sample.unwrap().path();
        fs::copy(&sample, project.path("reports/report.json")).unwrap();
        // Each kind of run has its own Markdown heading, which the next command must recognise.
        let render = "report --as-is reports --output-dir reports --format markdown";
        project.parity(render).never_says("would replace");
        project.parity(test).exits(0);
        assert_eq!(total(&project, "reports"), 1, "{}", sample.display());
    }
}

#[test]
fn a_baseline_is_never_replaced_by_the_run_that_it_judges() {
    let project = Project::new(&["a"], HELLO).configure("reports: reports");
    project.parity(GATE).exits(0);
    let baseline = project.read("reports/report.json");
    symlink("reports/report.json", project.path("last.json")).unwrap();
    for name in ["reports", "./reports/../reports/report.json", "last.json"] {
        let run = project.parity(&format!("{GATE} --baseline {name}"));
        run.exits(2)
            .says(&["reads reports/report.json", "--output-dir"]);
    }
    let elsewhere = format!("{GATE} --baseline reports --output-dir next");
    project.parity(&elsewhere).exits(0);
    assert_eq!(project.read("reports/report.json"), baseline);
}

#[test]
fn a_merge_keeps_its_parts_and_one_report_renders_in_its_own_folder() {
    let project = Project::new(&["a", "b"], HELLO);
    for id in ["a", "b"] {
        project
            .parity(&format!("test -i {id} --output-dir {id}"))
            .exits(0);
    }
    // As a newer release might have written it.
    let part =
        project
            .read("a/report.json")
            .replacen("\"exitCode\"", "\"new\": 1, \"exitCode\"", 1);
    fs::write(project.path("a/report.json"), &part).unwrap();
    let merge = project.parity("report a b --output-dir a");
    merge.exits(2).says(&["reads a/report.json"]);
    project
        .parity("report a --as-is --output-dir a --format junit")
        .exits(0);
    assert!(project.path("a/report.xml").exists());
    let badge = project.parity("badge a --output a/report.json --force");
    badge.exits(2).says(&["reads a/report.json"]);
    assert_eq!(project.read("a/report.json"), part);
}

#[test]
fn a_run_of_some_cases_keeps_the_full_report() {
    let project = Project::new(&["a"], THREE)
        .file("specs/more.yaml", HELLO)
        .configure("reports: reports");
    project.parity("test").exits(0);
    for (arguments, cases) in [
        ("--case echo/red", 1),
        ("--filter gre", 2),
        ("--case echo/grey --output-dir reports", 1),
        ("specs/spec.yaml", 3),
    ] {
        let run = project.parity(&format!("test {arguments}")).exits(0);
        run.says(&["is kept", "Report reports/partial/report.html"]);
        assert_eq!(total(&project, "reports/partial"), cases);
        assert_eq!(total(&project, "reports"), 4);
    }
    project
        .parity("test --filter gre --output-dir reports")
        .exits(0);
    assert_eq!(total(&project, "reports"), 2);
}

#[test]
fn a_filtered_report_gives_way_to_another_filter_but_not_to_one_case() {
    let project = Project::new(&["a"], THREE).configure("reports: reports");
    for (arguments, cases) in [
        ("--case echo/red", 1),
        ("--filter gre", 2),
        ("--case echo/green", 2),
        ("--filter red", 1),
        ("", 3),
    ] {
        project.parity(&format!("test {arguments}")).exits(0);
        assert_eq!(total(&project, "reports"), cases, "{arguments}");
    }
}

#[test]
fn servers_write_to_their_own_copy_of_whatever_a_fixtures_link_leads_to() {
    let spec = "
        tool: write_file
        cases:
          - name: '{{ through }}'
            each:
              - { through: absolute/a.txt, seen: data/a.txt }
              - { through: roundabout/b.txt, seen: data/b.txt }
              - { through: near/c.txt, seen: data/c.txt }
              - { through: pending, seen: data/new.txt }
              - { through: file, seen: file-again }
              - { through: folder/a.txt, seen: folder/itself/a.txt }
              - { through: folder/back/d.txt, seen: data/d.txt }
              - { through: zigzag/e.txt, seen: folder/e.txt }
            steps:
              - input: { path: '{{ workspace }}/{{ through }}', text: '{{ through }}' }
              - call: read_file
                input: { path: '{{ workspace }}/{{ seen }}' }
                expect: { text: '{{ through }}' }
    ";
    let originals = ["fx/data/a.txt", "shared/a.txt", "single.txt"];
    let project = Project::new(&["a", "b"], spec);
    let project = (originals.iter()).fold(project, |project, path| project.file(path, MINE));
    for (link, target) in [
        ("fx/absolute", project.path("fx/data")),
        ("fx/roundabout", "../fx/data".into()),
        ("fx/near", "data".into()),
        ("fx/pending", project.path("fx/data/new.txt")),
        ("fx/file", "../single.txt".into()),
        ("fx/file-again", project.path("single.txt")),
        ("fx/folder", "../shared".into()),
        ("shared/itself", project.path("shared")),
        ("shared/back", "../fx/data".into()),
        ("fx/here", ".".into()),
        ("fx/zigzag", "here/../shared".into()),
    ] {
        symlink(target, project.path(link)).unwrap();
    }
    project.test("--fixture fx").exits(0);
    assert_eq!(originals.map(|path| project.read(path)), [MINE; 3]);
    let count = |folder| fs::read_dir(project.path(folder)).unwrap().count();
    assert_eq!([count("fx/data"), count("shared")], [1, 3]);
}

#[test]
fn a_copy_hook_does_not_expose_the_original_either() {
    let spec = "
        tool: write_file
        cases:
          - name: through a link
            setup: [copy: { from: ../fx, to: copied }]
            input: { path: '{{ dir }}/copied/link', text: new }
            expect: { files: { copied/a.txt: new } }
    ";
    let project = Project::new(&["a"], spec).file("fx/a.txt", MINE);
    symlink(project.path("fx/a.txt"), project.path("fx/link")).unwrap();
    project.test("").exits(0);
    assert_eq!(project.read("fx/a.txt"), MINE);
}

#[test]
fn a_fixtures_link_that_cannot_be_copied_is_refused() {
    for (target, why) in [("../absent", "does not exist"), ("..", "holds this folder")] {
        let project = Project::new(&["a"], HELLO).file("fx/a.txt", MINE);
        symlink(target, project.path("fx/door")).unwrap();
        let run = project.test("--fixture fx").exits(3);
        run.says(&["fx/door", why, "`symlink` hook"]);
        assert!(project.journal("start").is_empty());
    }
}

/// The setup of the case `first` runs parity on the case `other`, so that run saves its snapshot
/// after this one has read the file and before this one saves.
fn overlapping_runs(other: &str) -> Project {
    let spec = "
        tool: echo
        cases:
          - name: first
            setup: [run: [sh, '{{ env.PROJECT }}/other.sh']]
            input: { text: '{{ env.WORD }}' }
            expect: { snapshot: true }
          - { name: second, input: { text: two }, expect: { snapshot: true } }
    ";
    let parity = env!("CARGO_BIN_EXE_parity");
    let script = format!(
        "[ $WORD = inner ] || (cd \"$PROJECT\" && WORD=inner '{parity}' test --case echo/{other})"
    );
    let project = Project::new(&["a"], spec).file("other.sh", &script);
    project.env("WORD", "outer")
}

#[test]
fn overlapping_runs_keep_each_others_snapshots() {
    let project = overlapping_runs("second");
    project.test("--case echo/first").exits(0);
    let saved = project.read("specs/__snapshots__/spec.yaml.snap");
    assert!(saved.contains("outer") && saved.contains("two"), "{saved}");
    let files = fs::read_dir(project.path("specs/__snapshots__")).unwrap();
    assert_eq!(files.count(), 1);
}

#[test]
fn of_two_different_snapshots_of_one_case_the_first_saved_stays() {
    let project = overlapping_runs("first");
    let run = project.test("--case echo/first").exits(2);
    run.says(&["Another run", "`echo/first`"])
        .never_says("Wrote");
    let saved = project.read("specs/__snapshots__/spec.yaml.snap");
    assert!(saved.contains("inner"), "{saved}");
}

#[test]
fn jest_replaces_only_its_own_reports_and_never_its_config() {
    let project =
        crate::jest::project(&json!({ "tools": { "echo": { "args": { "text": "a" } } } }));
    let config = project.read("c.json");
    let report = "jest -c c.json --reporter json --report-output";
    let run = project.parity(&format!("{report} c.json"));
    run.exits(1).says(&["c.json exists, and is not a report"]);
    assert!(project.journal("start").is_empty());
    let run = project.parity("jest discover -c c.json -o c.json --force");
    run.exits(1).says(&["reads c.json"]);
    assert_eq!(project.read("c.json"), config);
    for _ in 0..2 {
        project.parity(&format!("{report} r.json")).exits(0);
    }
}

#[test]
fn jest_writes_no_snapshot_over_a_file_that_holds_something_else() {
    let test = returning(json!({ "content": [] }), json!("wanted"));
    for text in [r#"{"name": "other", "data": 1}"#, "my notes"] {
        let path = "__snapshots__/wanted.snap.json";
        let project =
            crate::jest::project(&json!({ "tools": { "result": test } })).file(path, text);
        let run = project.parity("jest -c c.json -u");
        run.exits(1).says(&["wanted.snap.json", "left as it is"]);
        assert_eq!(project.read(path).trim_end(), text);
    }
}

#[test]
fn diff_saves_beside_a_users_spec_even_with_force() {
    let twin = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/twin/serve.py");
    let project = Project::empty().file("found/split_amount.diff.yaml", MINE);
    let server = format!("python3 -B {} {{{{ workspace }}}}", twin.display());
    let diff = format!(
        "diff 'a={server}' 'b={server} --bug truncating-division' --tools split_amount --save found --force"
    );
    for _ in 0..2 {
        project.parity(&diff).exits(1);
    }
    assert_eq!(project.read("found/split_amount.diff.yaml"), MINE);
    assert!(
        project
            .read("found/split_amount_.diff.yaml")
            .contains("cases:")
    );
    assert_eq!(fs::read_dir(project.path("found")).unwrap().count(), 2);
}

#[test]
fn a_catalog_keeps_its_list_and_a_page_that_the_user_added() {
    let list = |id| format!(r#"{{"servers": {{"{id}": {{"command": "test-server"}}}}}}"#);
    let project = Project::empty().file("catalog.json", &list("old"));
    let run = project.parity("catalog catalog.json --output-dir . --force");
    run.exits(2).says(&["reads ./catalog.json"]);
    project.parity("catalog catalog.json").exits(0);

    let page = "site/servers/new/index.html";
    let project = project.file("catalog.json", &list("new")).file(page, MINE);
    let run = project.parity("catalog catalog.json");
    run.exits(2).says(&["servers/new/index.html", "--force"]);
    assert_eq!(project.read(page), MINE);
}

#[test]
fn record_never_saves_over_the_server() {
    let script = format!("exec '{}'\n", TEST_SERVER.display());
    let project = Project::empty().file("server.sh", &script);
    let run = project.parity("record --save server.sh --force -- sh server.sh");
    run.exits(2).says(&["reads server.sh", "--save"]);
}
