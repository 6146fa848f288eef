use std::time::Duration;

use mcp_parity_model::{FileKind, FileState, Observation, Outcome};

use super::*;
use crate::{Scope, StepOutput};

fn file_at(path: &str) -> Result<Option<(FileState, Vec<u8>)>, String> {
    let (kind, bytes): (_, &[u8]) = match path {
        "a.txt" => (FileKind::File, b"1.10"),
        "binary" => (FileKind::File, b"\xff"),
        "sub" => (FileKind::Dir, b""),
        "link" => (FileKind::Symlink, b""),
        "locked" => return Err("permission denied".to_owned()),
        _ => return Ok(None),
    };
    let mut state = FileState::new(kind);
    state.mode = Some("644".to_owned());
    state.size = Some(bytes.len() as u64);
    state.target = (kind == FileKind::Symlink).then(|| "a.txt".to_owned());
    Ok(Some((state, bytes.to_vec())))
}

fn messages(files: &str) -> Vec<String> {
    let case = case(&format!("expect: {{ files: {{ {files} }} }}"));
    let observation = Observation::new("tools/call", Outcome::Success);
    let mut scope = Scope::default();
    scope.set("dir", "/d".into());
    let answer = StepOutput::new(&observation, Duration::ZERO, &file_at);
    let failures = case.steps[0].expect.check(&answer, &scope);
    failures
        .into_iter()
        .map(|failure| failure.message)
        .collect()
}

#[test]
fn files_that_are_as_expected_pass() {
    for files in [
        "a.txt: 1.10",
        "'{{ dir }}/a.txt': { contains: ., mode: 0644, size: { min: 4 }, kind: file }",
        "binary: { base64: /w, exists: true }",
        "sub: { kind: dir }, link: { target: a.txt }, none: { exists: false }",
    ] {
        assert_eq!(messages(files), [""; 0]);
    }
}

#[test]
fn files_that_are_not_say_how() {
    for (files, wanted) in [
        ("a.txt: 1.1", r#"$.files['a.txt'] to be "1.1", got "1.10""#),
        ("a.txt: { mode: 755 }", r#".mode to be "755", got "644""#),
        ("a.txt: { size: 5 }", ".size to be 5, got 4"),
        ("a.txt: { target: b }", r#".target to be "b", got nothing"#),
        ("link: { kind: file }", r#"to be "file", got "symlink""#),
        ("link: { exists: false }", "to be absent"),
        ("none: ''", "to exist, got nothing"),
        ("sub: ''", "is of kind dir, not a file"),
        ("binary: { not: { contains: a } }", "is not UTF-8"),
        ("binary: { base64: AA== }", r#"got "/w==""#),
        ("locked: { exists: false }", "permission denied"),
    ] {
        let messages = messages(files);
        assert!(
            messages.len() == 1 && messages[0].contains(wanted),
            "{messages:?}"
        );
    }
}
