//! Files that expand without end.

use super::harness::{CALLS, beside_healthy, capped};

/// A billion texts in ten lines.
fn laughs() -> String {
    let level = |n: usize| format!("x-{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(10));
    "x-0: &l0 lol\n".to_owned() + &(1..10).map(level).collect::<String>()
}

/// A long text, repeated so often.
pub(super) fn echoes(times: usize) -> String {
    let (text, aliases) = ("a".repeat(100_000), "*long, ".repeat(times));
    format!("x-long: &long {text}\nx-many: [{aliases}]\n")
}

#[test]
fn an_alias_bomb_in_a_spec_or_the_config() {
    for bomb in [laughs(), echoes(20_000)] {
        let project = || beside_healthy("", CALLS);
        let in_spec = project().file("specs/bomb.yaml", &format!("tool: a\n{bomb}"));
        let in_config = project().configure(&bomb);
        for (project, file) in [(in_spec, "bomb.yaml:"), (in_config, "parity.yaml:")] {
            let run = capped(&project, "", "test").exits(2);
            run.says(&[file, "aliases expand to too much data"]);
            assert!(project.journal("start").is_empty());
        }
    }
}
