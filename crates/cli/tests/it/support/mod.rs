mod project;
mod run;

pub(crate) use project::{Project, TEST_SERVER};
pub(crate) use run::{Run, items, wait_until};

/// A spec that passes.
pub(crate) const HELLO: &str = "
    tool: echo
    category: text
    cases:
      - name: hello
        input: { text: hello }
        expect: { text: hello }
";

/// A spec that passes everywhere, and on which the server `b` differs.
pub(crate) const B_DIFFERS: &str = "
    tool: echo
    category: text
    cases:
      - name: colour
        input: { text: grey, variants: { b: { text: silver } } }
";

/// Whether a test that needs `program` can run. If not, that is said, and under CI it fails.
pub(crate) fn has(program: &str) -> bool {
    let found = std::process::Command::new(program)
        .arg("--version")
        .output();
    found.is_ok() || skip(&format!("install {program} to run it"))
}

/// Says that a test, or a part of it, does not run. Always false.
pub(crate) fn skip(reason: &str) -> bool {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Past the test harness, which would hide it.
    std::io::Write::write_all(
        &mut std::io::stderr(),
        format!("SKIPPED {test}: {reason}\n").as_bytes(),
    )
    .unwrap();
    false
}

/// The secret is in nothing that the run printed or saved.
#[track_caller]
pub(crate) fn assert_kept(secret: &str, project: &Project, run: Run) {
    run.never_says(secret);
    for entry in std::fs::read_dir(project.path("out")).unwrap() {
        let path = entry.unwrap().path();
        let saved = std::fs::read_to_string(&path).unwrap();
        assert!(!saved.contains(secret), "{}", path.display());
    }
}

/// Wherever the lines were wrapped.
#[track_caller]
pub(crate) fn assert_mentions(text: &str, phrases: &[&str]) {
    let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(unwrapped.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}
