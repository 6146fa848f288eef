use std::fs;
use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use mcp_parity_model::{
    Assessment, CaseResult, Comparison, Finding, Level, Report, Run, RunKind, ServerRecord,
    ServerStatus, Status,
};
use tempfile::TempDir;

use crate::history::writer::Writer;
use crate::history::{Error, History};

/// Of servers with these ids and targets.
fn report(servers: &[(&str, &str)]) -> Report {
    let ids = servers.iter().map(|(id, _)| (*id).to_owned());
    let mut report = Report::new(Run::new(RunKind::Gate), ids.collect());
    let case = Comparison::new("text", "echo", "hello");
    let mut results = Vec::new();
    for (id, target) in servers {
        let record = ServerRecord::new(id, target, ServerStatus::Ready);
        report.runs[0].servers.push(record);
        report.gate.push(Assessment::new(id, None));
        let finding = Finding::new(id, "a/rule", Level::Note, format!("said by {id}"));
        report.findings.push(finding);
        results.push(CaseResult::new("run", id, &case, Status::Passed));
    }
    report.add_case(case, results);
    report
}

fn empty() -> (TempDir, History) {
    let folder = TempDir::new().unwrap();
    let history = History::at(&folder);
    (folder, history)
}

fn add(history: &History, id: &str) -> u64 {
    let added = history.add(&report(&[(id, "./run")]), Path::new("/project"));
    added.unwrap()[0].id
}

fn ids(history: &History) -> Vec<u64> {
    let listing = history.list().unwrap();
    assert!(listing.damaged.is_empty(), "{:?}", listing.damaged);
    listing.entries.iter().rev().map(|one| one.id).collect()
}

fn keep(history: &History, number: usize) {
    let number = NonZeroUsize::new(number).unwrap();
    let changed =
        history.change_limits(|limits| (limits.per_server, limits.total) = (number, number));
    changed.unwrap();
}

#[test]
fn ten_stay_of_a_server_and_twenty_in_all() {
    let (_folder, history) = empty();
    add(&history, "rare");
    for _ in 0..12 {
        add(&history, "a");
    }
    assert_eq!(ids(&history), [1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]);
    for number in 0..11 {
        add(&history, &format!("b{number}"));
    }
    assert_eq!(ids(&history), Vec::from_iter(5..=24));
}

#[test]
fn a_run_never_drops_its_own_reports() {
    let (_folder, history) = empty();
    keep(&history, 1);
    add(&history, "old");
    let both = report(&[("a", "./a"), ("b", "./b")]);
    history.add(&both, Path::new("/project")).unwrap();
    assert_eq!(ids(&history), [2, 3]);
}

#[test]
fn a_server_is_known_by_its_url_or_else_within_its_project() {
    let (_folder, history) = empty();
    let entry = |(id, target, project)| {
        let added = history.add(&report(&[(id, target)]), Path::new(project));
        added.unwrap().remove(0)
    };
    let url = "https://example.com/mcp";
    for (one, other, same) in [
        (("a", url, "/x"), ("b", url, "/y"), true),
        (("a", url, "/x"), ("a", "https://example.org", "/x"), false),
        (("a", "run 1", "/x"), ("a", "run 2", "/x"), true),
        (("a", "run 1", "/x"), ("a", "run 1", "/y"), false),
        (("server", "run 1", "/x"), ("server-2", "run 1", "/x"), true),
        (("server", "run 1", "/x"), ("server", "run 2", "/x"), false),
    ] {
        let found = entry(one).is_of_same_server(&entry(other));
        assert_eq!(found, same, "{one:?} and {other:?}");
    }
}

#[test]
fn each_server_of_a_run_has_a_report_of_its_own() {
    let (_folder, history) = empty();
    let both = report(&[("a", "./first"), ("b", "./second")]);
    history.add(&both, Path::new("/project")).unwrap();
    let part = history.report(2).unwrap();
    assert_eq!(part.implementations, ["b"]);
    assert_eq!((part.total_tests, part.passed_tests), (1, 1));
    let text = serde_json::to_string(&part).unwrap();
    assert!(text.contains("said by b") && text.contains("./second"));
    assert!(!text.contains("said by a") && !text.contains("./first"));
}

#[test]
fn an_id_is_never_given_twice() {
    let (_folder, history) = empty();
    add(&history, "a");
    assert!(matches!(history.delete(&[1, 7]), Err(Error::Missing(7))));
    assert_eq!(ids(&history), [1]);
    history.delete(&[1]).unwrap();
    assert_eq!(add(&history, "a"), 2);
}

#[test]
fn a_damaged_file_is_named_and_spoils_no_other() {
    let (folder, history) = empty();
    add(&history, "a");
    fs::write(folder.path().join("v1/1.jsonl"), "{").unwrap();
    add(&history, "a");
    let listing = history.list().unwrap();
    assert_eq!((listing.entries[0].id, listing.damaged[0].0), (2, 1));
    history.delete(&[1]).unwrap();
    assert_eq!(ids(&history), [2]);
}

#[test]
fn writers_at_once_lose_nothing() {
    let (_folder, history) = empty();
    keep(&history, 100);
    thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            let history = &history;
            scope.spawn(move || {
                for _ in 0..5 {
                    let report = history.report(add(history, name)).unwrap();
                    assert_eq!(report.implementations, [name]);
                }
            });
        }
    });
    assert_eq!(ids(&history), Vec::from_iter(1..=20));
}

/// The test starts itself again as the writer, which stalls in the middle of a file.
#[test]
fn a_writer_killed_midway_loses_nothing() {
    const FOLDER: &str = "PARITY_TEST_STALLED_WRITER";
    if let Some(folder) = std::env::var_os(FOLDER) {
        let folder = Path::new(&folder).join("v1");
        let writer = Writer::lock(&folder).unwrap();
        let stalled = writer.replace(&folder.join("2.jsonl"), |out| {
            out.write_all(&[b'x'; 100_000])?;
            out.flush()?;
            eprintln!("midway");
            std::io::stdin().read_line(&mut String::new()).map(drop)
        });
        return stalled.unwrap();
    }
    let (folder, history) = empty();
    add(&history, "a");
    let mut writer = Command::new(std::env::current_exe().unwrap())
        .args(["a_writer_killed_midway", "--nocapture"])
        .env(FOLDER, folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(writer.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap() == "midway"));
    writer.kill().unwrap();
    writer.wait().unwrap();

    let mut files = std::fs::read_dir(folder.path().join("v1"))
        .unwrap()
        .flatten();
    let draft = files.find(|file| file.file_name().to_string_lossy().contains("draft"));
    let draft = draft.unwrap().path();
    assert_eq!(ids(&history), [1]);
    assert_eq!(add(&history, "b"), 2);
    assert_eq!(history.report(1).unwrap().implementations, ["a"]);
    assert_eq!(history.report(2).unwrap().implementations, ["b"]);
    assert!(!draft.exists());
}
