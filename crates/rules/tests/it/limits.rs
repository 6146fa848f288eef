//! Floods and hostile schemas cost bounded time and memory. A test here that fails may do so by
//! never ending.

use mcp_parity_model::{Finding, Limit, Limits, Revision};
use mcp_parity_rules::Watcher;
use serde_json::{Map, Value, json};

use crate::script::Player;

fn player() -> Player {
    Player::new(Some(Revision::V2025_11_25))
}

#[test]
fn a_watcher_can_move_between_threads() {
    let watcher = Watcher::new("demo");
    let watched = std::thread::spawn(|| watcher.finish()).join().unwrap();
    assert!(watched.findings.is_empty());
}

#[test]
fn a_quoted_line_is_short_and_cannot_act_on_a_terminal() {
    let mut player = player();
    player.play(&format!("out \x1b[31m{}", "red".repeat(10_000)));
    let message = &player.finish().findings[0].message;
    assert!(
        message.contains(r"\u{1b}[31mred") && message.len() < 400,
        "{message}"
    );
}

#[test]
fn a_flood_of_banners_is_one_finding() {
    let mut player = player();
    for line in 0..5000 {
        player.play(&format!("out line {line}"));
    }
    let [finding] = &player.finish().findings[..] else {
        panic!("one finding is expected");
    };
    assert!(finding.message.contains("`line 0`"));
    assert_eq!((finding.count, finding.wire.len()), (5000, 1));
}

#[test]
fn a_flood_of_different_faults_is_capped_and_counted() {
    let mut player = player();
    for key in 0..500 {
        player.play(&format!("> ping ; = {{_meta: {{_{key}: 1}}}}"));
    }
    let findings = player.finish().findings;
    assert_eq!(findings.len(), 51);
    assert_eq!(findings.iter().map(|f| f.count).sum::<usize>(), 500);
}

#[test]
fn one_fault_keeps_each_case_and_one_message() {
    let mut player = player();
    for case in 0..100 {
        player.case = format!("case {}", case / 2);
        player.play("> ping ; reply {id: x, result: {}}");
    }
    let findings = player.finish().findings;
    assert_eq!(findings.len(), 50);
    assert!(
        findings
            .iter()
            .all(|f| f.count == 2 && f.message == findings[0].message)
    );
    assert!(findings[49].wire.is_empty() && findings[0].wire.len() == 2);
}

#[test]
fn a_list_with_ever_new_cursors_is_told_once() {
    let mut player = player();
    for page in 0..Limits::DEFAULT.get(Limit::ListPages) {
        let cursor = if page == 0 {
            json!({})
        } else {
            json!({"cursor": page.to_string()})
        };
        player.request("tools/list", cursor);
        let tools = json!([{"name": "t", "inputSchema": {"type": "object"}}]);
        player.reply(json!({"result": {"tools": tools, "nextCursor": (page + 1).to_string()}}));
    }
    let findings = player.finish().findings;
    let told: Vec<_> = findings
        .iter()
        .map(|f| (f.rule.as_str(), f.count))
        .collect();
    assert_eq!(told, [("pagination/terminates", 1)]);
}

#[test]
fn more_than_a_hundred_completions_are_refused() {
    for (count, findings) in [(100, 0), (101, 1)] {
        let mut player = player();
        player.play("> completion/complete {ref: {type: ref/prompt, name: p}, argument: {name: a, value: ''}}");
        player.reply(json!({"result": {"completion": {"values": vec!["a"; count]}}}));
        assert_eq!(player.finish().findings.len(), findings);
    }
}

/// The findings when a tool whose output `v` has this schema returns `value`.
fn output(schema: Value, definitions: Value, value: Value) -> Vec<Finding> {
    let schema = json!({"type": "object", "properties": {"v": schema}, "$defs": definitions});
    let mut player = player();
    player.list_tool(json!({"outputSchema": schema}));
    player.play("call");
    let content = json!([{"type": "text", "text": value.to_string()}]);
    player.reply(json!({"result": {"content": content, "structuredContent": {"v": value}}}));
    player.finish().findings
}

#[track_caller]
fn assert_unchecked(findings: &[Finding], cause: &str) {
    let told = Vec::from_iter(findings.iter().map(|one| (&*one.rule, &one.message)));
    assert!(
        matches!(told[..], [("schema/checkable", said)] if said.contains(cause)),
        "{told:?}"
    );
}

fn link(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

fn nested(levels: usize, leaf: Value) -> Value {
    (0..levels).fold(leaf, |inner, _| json!({"next": inner}))
}

#[test]
fn references_that_loop_or_multiply_are_not_run() {
    let circle = json!({"a": {"allOf": [link("b")]}, "b": {"not": link("a")}});
    assert_unchecked(&output(link("a"), circle, json!(1)), "loop");
    for (length, width, cause) in [(30, 4, "schemaSteps"), (5000, 1, "deeply")] {
        let step = |n: usize| (n.to_string(), json!({"anyOf": vec![link(n + 1); width]}));
        let mut chain: Map<_, _> = (0..length).map(step).collect();
        chain.insert(length.to_string(), json!({"type": "string"}));
        assert_unchecked(&output(link(0), chain.into(), json!(1)), cause);
    }
}

#[test]
fn a_recursive_schema_is_still_enforced() {
    let branch = json!({"type": "object", "properties": {"next": link("node")}});
    let tree = json!({"node": {"anyOf": [branch, branch]}});
    for levels in [2, 40] {
        assert!(output(link("node"), tree.clone(), nested(levels, json!({}))).is_empty());
        assert_eq!(
            output(link("node"), tree.clone(), nested(levels, json!(1))).len(),
            1
        );
    }
}

#[test]
fn a_widely_branching_recursive_schema_is_not_explained() {
    let branch = json!({"type": "object", "properties": {"next": link("node")}});
    let tree = json!({"node": {"anyOf": vec![branch; 200]}});
    assert_eq!(output(link("node"), tree, nested(4, json!(1))).len(), 1);
}

#[test]
fn explosive_patterns_end() {
    let text = json!(format!("{}!", "a".repeat(200)));
    assert_eq!(
        output(json!({"pattern": "^(a+)+$"}), json!({}), text.clone()).len(),
        1
    );
    // This one needs backtracking; running out of it proves nothing against the server.
    assert_unchecked(
        &output(json!({"pattern": r"^(a+)+\1(?=b)"}), json!({}), text),
        "patternBacktracks",
    );
}

#[test]
fn a_very_deep_schema_does_not_overflow_the_stack() {
    let schema = (0..240).fold(json!({}), |inner, _| json!({"not": inner}));
    assert_unchecked(&output(schema, json!({}), json!(1)), "deeply");
}
