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

/// Wherever the lines were wrapped.
#[track_caller]
pub(crate) fn assert_mentions(text: &str, phrases: &[&str]) {
    let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(unwrapped.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}
