use std::fs;
use std::path::Path;

use mcp_parity_model::{CaseResult, Comparison, Report, Run, RunKind, Status};
use mcp_parity_report::{Detail, save, write_json, write_terminal};

use crate::made_up::eventful;

fn entries(dir: &Path) -> usize {
    fs::read_dir(dir).unwrap().count()
}

#[test]
fn a_saved_report_reads_back_as_it_was() {
    let root = tempfile::tempdir().unwrap();
    let dir = root.path().join("new/reports");
    let paths = save(&eventful(), &dir).unwrap();
    assert_eq!(paths, [dir.join("report.json"), dir.join("report.html")]);
    assert_eq!(entries(&dir), 2);

    let saved = fs::read_to_string(&paths[0]).unwrap();
    let mut again = Vec::new();
    write_json(&serde_json::from_str::<Report>(&saved).unwrap(), &mut again).unwrap();
    assert_eq!(String::from_utf8(again).unwrap(), saved);
}

#[test]
fn a_file_is_replaced_whole_and_has_ordinary_permissions() {
    let dir = tempfile::tempdir().unwrap();
    let (path, old) = (dir.path().join("report.json"), dir.path().join("old"));
    fs::write(&path, "").unwrap();
    fs::hard_link(&path, &old).unwrap();
    save(&eventful(), dir.path()).unwrap();
    assert_eq!(fs::read_to_string(&old).unwrap(), "");
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(&path), permissions(&old));
}

#[test]
fn an_error_names_the_path_and_leaves_no_draft() {
    let dir = tempfile::tempdir().unwrap();
    let blocked = dir.path().join("report.json");
    fs::create_dir(&blocked).unwrap();
    let error = save(&eventful(), dir.path()).unwrap_err().to_string();
    assert!(
        error.starts_with(&format!("cannot write {}: ", blocked.display())),
        "{error}"
    );
    assert!(dir.path().join("report.html").is_file());
    assert_eq!(entries(dir.path()), 2);
}

#[test]
fn a_closed_pipe_is_an_error_that_the_caller_can_recognise() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    let json = write_json(&eventful(), &mut writer);
    let terminal = write_terminal(&eventful(), Detail::default(), &mut writer);
    for outcome in [json, terminal] {
        assert_eq!(outcome.unwrap_err().kind(), std::io::ErrorKind::BrokenPipe);
    }
}

#[test]
fn a_large_report_has_a_line_for_each_result_and_reads_back() {
    let mut report = Report::new(Run::new(RunKind::Test), vec!["a".into()]);
    for number in 0..600 {
        let case = Comparison::new("files", "read", &format!("case {number}"));
        let result = CaseResult::new("run", "a", &case, Status::Passed);
        report.add_case(case, vec![result]);
    }
    let dir = tempfile::tempdir().unwrap();
    let paths = save(&report, dir.path()).unwrap();
    let [json, html] = [0, 1].map(|index| fs::read_to_string(&paths[index]).unwrap());
    let results = json
        .lines()
        .filter(|line| line.starts_with(r#"    {"run":"#));
    assert_eq!(results.count(), 600);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&json).unwrap(),
        serde_json::to_value(&report).unwrap()
    );
    assert!(html.contains("read/case 599") && html.ends_with("</html>\n"));
}
