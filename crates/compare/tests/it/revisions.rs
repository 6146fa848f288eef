use mcp_parity_compare::{Acceptor, Comparer, Listed, compare_case, compare_tool};
use mcp_parity_model::{Observation, Verdict};

use crate::support::*;

const OLDEST: &str = "2024-11-05";
const OLD: &str = "2025-11-25";
const NEW: &str = "2026-07-28";

fn verdict(answers: &[(&str, Observation)], entries: &str) -> Verdict {
    let sides = answers
        .iter()
        .enumerate()
        .map(|(rank, (revision, answer))| {
            side(rank, std::slice::from_ref(answer)).under(revision.parse().ok())
        });
    let acceptor = Acceptor::new(&accepts(entries)).unwrap();
    compare_case("t/c", "t", &Vec::from_iter(sides), &[], &acceptor).verdict
}

/// The messages of the real differences.
fn real(tools: &[(&str, &str)]) -> Vec<String> {
    let parsed: Vec<_> = tools.iter().map(|(_, tool)| json(tool)).collect();
    let lists = (0..tools.len())
        .map(|i| Listed::new(IDS[i], Some(&parsed[i])).under(tools[i].0.parse().ok()));
    let lists = Vec::from_iter(lists);
    let diff = compare_tool("t", &lists, &Comparer::default(), &Acceptor::default());
    let real = diff.differences.into_iter().filter(|found| found.fails());
    real.filter_map(|found| found.message).collect()
}

#[test]
fn caching_hints_count_only_where_the_revision_has_them() {
    let bare = || reply("prompts/list", r#"{"prompts":[]}"#);
    let hinted = |scope| with(with(bare(), "ttlMs", "0"), "cacheScope", scope);
    let (public, private) = (|| hinted(r#""public""#), || hinted(r#""private""#));
    for (answers, expected) in [
        ([(OLD, bare()), (OLD, public())], Verdict::Cosmetic),
        ([(OLD, private()), (OLD, public())], Verdict::Cosmetic),
        ([(OLD, bare()), (NEW, public())], Verdict::Cosmetic),
        ([(NEW, bare()), (NEW, public())], Verdict::Diverge),
        ([(NEW, private()), (NEW, public())], Verdict::Diverge),
    ] {
        assert_eq!(verdict(&answers, "[]"), expected, "{answers:?}");
    }
    let in_data = [(OLD, text(r#"{"ttlMs":1}"#)), (OLD, text(r#"{"ttlMs":2}"#))];
    assert_eq!(verdict(&in_data, "[]"), Verdict::Diverge);
}

#[test]
fn structured_content_is_not_asked_of_a_revision_without_it() {
    let rich = |terms: u8| structured("3", &format!(r#"{{"sum":3,"terms":{terms}}}"#));
    let fails = |answers: &[_]| verdict(answers, "[]").fails();
    assert!(!fails(&[(OLDEST, text("3")), (NEW, rich(2))]));
    assert!(fails(&[(OLD, text("3")), (NEW, rich(2))]));
    assert!(fails(&[(OLDEST, rich(1)), (NEW, rich(2))]));
}

#[test]
fn a_tool_is_not_asked_for_what_its_revision_lacks() {
    let rich = r#"{"title":"T","annotations":{"readOnlyHint":true},"_meta":{"a":1},
        "execution":{"taskSupport":"optional"},"outputSchema":{"type":"object"}}"#;
    assert_eq!(real(&[(OLDEST, "{}"), (OLD, rich)]), [""; 0]);
    assert_eq!(real(&[(OLD, "{}"), (OLD, rich)]).len(), 3);
    assert_eq!(real(&[(OLDEST, "{}"), (OLD, "{}"), (OLD, rich)]).len(), 3);
}

#[test]
fn icons_are_only_displayed() {
    let icons = r#"{"icons":[{"src":"https://example.com/a.png"}]}"#;
    let others = icons.replace("a.png", "b.png");
    assert_eq!(real(&[(NEW, "{}"), (NEW, icons), (NEW, &others)]), [""; 0]);
}

#[test]
fn a_default_is_not_passed_off_as_sent() {
    let hint = |value: bool| format!(r#"{{"annotations":{{"openWorldHint":{value}}}}}"#);
    assert_eq!(
        real(&[(NEW, "{}"), (NEW, &hint(true)), (NEW, &hint(false))]),
        ["`openWorldHint` is not set, so true in a; true in b; false in c"]
    );
}

#[test]
fn a_servers_own_name_is_no_difference() {
    let named = |name: &str| {
        let meta = format!(r#"{{"io.modelcontextprotocol/serverInfo":{{"name":"{name}"}}}}"#);
        (NEW, with(text("3"), "_meta", &meta))
    };
    let answers = [named("x"), named("y"), (NEW, text("3"))];
    assert_eq!(verdict(&answers, "[]"), Verdict::Agree);
}

#[test]
fn an_entry_applies_only_under_its_revisions() {
    let entry = r#"[{"implementations":["b"],"revisions":["2025-11-25"],"reason":"r"}]"#;
    let under = |a, b| verdict(&[(a, text("1")), (b, text("2"))], entry);
    assert_eq!(under(OLD, OLD), Verdict::Accepted);
    assert_eq!(under(NEW, OLD), Verdict::Accepted);
    assert_eq!(under(OLD, NEW), Verdict::Diverge);
    assert_eq!(under(NEW, NEW), Verdict::Diverge);
}
