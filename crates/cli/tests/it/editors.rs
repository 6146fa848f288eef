//! What editors and shells are given.

use std::process::Command;

use serde_json::Value;

use crate::support::Project;

#[test]
fn init_writes_the_schemas_and_points_each_file_at_its_own() {
    let project = Project::empty();
    project.parity("init -- test-server").exits(0);
    for (folder, file, format) in [
        (".", "parity.yaml", "config"),
        ("specs", "echo.yaml", "spec"),
    ] {
        let text = project.read(&format!("{folder}/{file}"));
        let comment = text.lines().next().unwrap();
        let path = comment
            .strip_prefix("# yaml-language-server: $schema=")
            .unwrap();
        let schema = project.read(&format!("{folder}/{path}"));
        assert_eq!(schema, project.parity(&format!("schema {format}")).stdout);
        let schema: Value = serde_json::from_str(&schema).unwrap();
        assert_eq!(schema["title"], format!("A parity {format}"));
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = Project::empty().parity("completions bash").stdout;
    let complete = |words: &str| {
        let ask = format!(
            r#"COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _parity parity "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        let project = Project::empty().file("ask.sh", &format!("{script}\n{ask}"));
        String::from_utf8(
            Command::new("bash")
                .arg(project.path("ask.sh"))
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    assert_eq!(complete("parity vali"), "validate\n");
    assert_eq!(complete("parity test --fail-f"), "--fail-fast\n");
}
