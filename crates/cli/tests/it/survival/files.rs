//! What a server leaves in `dir`.

use super::harness::{beside_healthy, survive};
use crate::support::assert_mentions;

const WRITES: &str = "
    tool: write_file
    cases:
      - { name: writes, input: { path: '{{ dir }}/a.txt', text: a } }
      - { name: after, call: echo, input: { text: a } }
";

#[test]
fn a_huge_file() {
    let run = survive(&beside_healthy("--fault huge-files", WRITES), "").exits(1);
    assert_eq!(run.verdicts(), ["diverge", "agree"]);
    assert_eq!(run.difference("writes")["kind"], "files");
    run.says(&["a.txt", "larger than 128MiB (the limit `fileSize`)"]);
}

#[test]
fn symlink_loops() {
    let run = survive(&beside_healthy("--fault link-loops", WRITES), "").exits(1);
    assert_eq!(run.verdicts(), ["diverge", "agree"]);
    let left = run.result("writes", "bad")["observations"][0]["files"].to_string();
    assert_mentions(&left, &[r#""target":"itself""#, r#""target":".""#]);
    run.says(&["itself", "symlink"]);
}

#[test]
fn locked_folders_link_loops_and_pipes_are_cleaned_up() {
    let spec = "
        tool: echo
        cases:
          - name: awkward
            setup:
              - write: { path: locked/a.txt, text: a }
              - symlink: { path: loop, target: loop }
              - run: mkfifo pipe && chmod 0 locked
            input: { text: a }
    ";
    survive(&beside_healthy("", spec), "").exits(0);
}
