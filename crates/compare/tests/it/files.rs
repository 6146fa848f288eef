use mcp_parity_model::Observation;

use crate::support::*;

fn leaving(path: &str, state: &str) -> Observation {
    let mut observation = text("done");
    let state = serde_json::from_str(state).unwrap();
    observation.files.insert(path.to_owned(), state);
    observation
}

fn file(path: &str, text: &str) -> Observation {
    let size = text.len();
    let state = format!(r#"{{"kind":"file","mode":"644","size":{size},"text":"{text}"}}"#);
    leaving(path, &state)
}

#[test]
fn the_part_that_differs_is_named() {
    for (state, place) in [
        (r#"{"kind":"file","mode":"644","text":"x\n"}"#, ".text"),
        (r#"{"kind":"file","mode":"600","text":"x"}"#, ".mode"),
        (r#"{"kind":"dir","mode":"755"}"#, ".kind"),
        (r#"{"kind":"removed"}"#, ".kind"),
        (r#"{"kind":"file","mode":"644","sha256":"ab"}"#, ""),
    ] {
        let answers = [file("a.txt", "x"), leaving("a.txt", state)];
        let path = format!("$.files['a.txt']{place}");
        check(&answers, &[&format!("files {path} a|b")]);
        check_with(&format!(r#"{{"ignore":["{path}"]}}"#), &answers, &[]);
    }
    let json = [file("a.json", "[1, 2]"), file("a.json", "[1,2]")];
    check(&json, &["files $.files['a.json'].text a|b"]);
}

#[test]
fn files_are_compared_whatever_the_outcome() {
    let answers = [file("a.txt", "x"), tool_error("no")];
    check(&answers, &["outcome $ a|b", "files $.files['a.txt'] a|b"]);
    let expected = ["files $.files['a.txt'] a|b"];
    check_with(r#"{"ignore":["$"]}"#, &answers, &expected);
}

#[test]
fn an_unread_file_agrees_with_no_other() {
    let unread = leaving("a.txt", r#"{"kind":"file","unread":"no permission"}"#);
    check(&[unread.clone(), unread], &["files $.files['a.txt'] a|b"]);
}

#[test]
fn masks_and_times_apply_to_the_text_alone() {
    let answers = [file("log", "pid 1"), file("log", "pid 4711")];
    let settings = r#"{"mask":["\\d+"]}"#;
    check_with(settings, &answers, &[]);
    let private = leaving("log", r#"{"kind":"file","mode":"600","text":"pid 2"}"#);
    let expected = ["files $.files.log.mode a|b"];
    check_with(settings, &[file("log", "pid 1"), private], &expected);
    let answers = [file("log", "at 1803902401"), file("log", "at 1803902461")];
    check(&answers, &["volatile $.files.log.text a|b"]);
}

#[test]
fn ignore_files_reads_like_a_gitignore() {
    for (patterns, path, ignored) in [
        (r#""*.log""#, "deep/in/x.log", true),
        (r#""*.log""#, "../x.log", true),
        (r#""cache""#, "a/cache/x", true),
        (r#""cache/""#, "../cache/x", true),
        (r#""cache/""#, "cache", false),
        (r#""/x.log""#, "x.log", true),
        (r#""/x.log""#, "a/x.log", false),
        (r#""a/*""#, "a/b/c", true),
        (r#""a/*.log""#, "a/b/x.log", false),
        (r#""a/**/*.log""#, "../a/b/x.log", true),
        (r#"".*""#, "../x", false),
        (r#""*.log","!keep.log""#, "keep.log", false),
    ] {
        let settings = format!(r#"{{"ignoreFiles":[{patterns}]}}"#);
        let diff = run(&[file(path, "x"), text("done")], &settings, &[]);
        assert_eq!(diff.differences.is_empty(), ignored, "{patterns} {path}");
    }
}
