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
