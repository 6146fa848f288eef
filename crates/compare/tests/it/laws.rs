use mcp_parity_compare::{Acceptor, Comparer, compare_case};
use std::collections::BTreeSet;

use mcp_parity_model::{Difference, FileKind, FileState, Json, Observation, Verdict};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::*;

fn key() -> impl Strategy<Value = String> {
    let odd = [
        "k",
        "id",
        "",
        "a b",
        "it's",
        "\"",
        "\\",
        "1",
        "é\n\u{1f}\u{7f}",
        "$",
        "*",
    ];
    let protocol = ["result", "isError", "_meta", "text", "json", "description"];
    select([&odd[..], &protocol].concat()).prop_map(String::from)
}

fn value() -> impl Strategy<Value = Json> {
    let leaves = [
        "null",
        "true",
        "false",
        "0",
        "1",
        "2.5",
        "9007199254740993",
        r#""""#,
        r#""x""#,
        r#""1""#,
        r#""x\ny""#,
    ];
    let leaf = select(leaves.to_vec()).prop_map(json);
    leaf.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::Array),
            prop::collection::vec((key(), inner), 0..4).prop_map(Json::object),
        ]
    })
}

fn document() -> impl Strategy<Value = Json> {
    prop::collection::vec((key(), value()), 1..4).prop_map(Json::object)
}

/// The ways in which a server can hand over a value.
const CARRIERS: usize = 7;

fn carrying(carrier: usize, value: &Json) -> Observation {
    let written = value.to_string();
    match carrier {
        0 => text(&written),
        1 => structured(&written, &written),
        2 => structured(&written, &format!(r#"{{"result":{written}}}"#)),
        3 => structured("see the data", &written),
        4 => blocks(&["first", &written]),
        5 => with(text("done"), "extra", &written),
        _ => {
            let (mut observation, mut file) = (text("done"), FileState::new(FileKind::File));
            file.text = Some(written);
            observation.files.insert("it's.json".to_owned(), file);
            observation
        }
    }
}

fn answer() -> impl Strategy<Value = Observation> {
    prop_oneof![
        8 => (0..CARRIERS, document()).prop_map(|(carrier, value)| carrying(carrier, &value)),
        1 => key().prop_map(|message| tool_error(&message)),
        1 => (0..2i64, key()).prop_map(|(code, message)| rpc_error(code, &message)),
        1 => Just(silent()),
    ]
}

/// Up to five sides, drawn from a few answers so that some agree.
fn sides() -> impl Strategy<Value = Vec<Observation>> {
    let answers = prop::collection::vec(answer(), 1..4);
    answers.prop_flat_map(|answers| prop::collection::vec(select(answers), 2..6))
}

fn leaves(value: &mut Json) -> Vec<&mut Json> {
    let has_parts = value.as_array().is_some_and(|items| !items.is_empty())
        || value.as_object().is_some_and(|members| !members.is_empty());
    match (has_parts, value) {
        (true, Json::Array(items)) => items.iter_mut().flat_map(leaves).collect(),
        (true, Json::Object(members)) => members.values_mut().flat_map(leaves).collect(),
        (_, leaf) => vec![leaf],
    }
}

fn changed(value: &Json, leaf: Index, replacement: Json) -> Json {
    let mut value = value.clone();
    **leaf.get_mut(&mut leaves(&mut value)) = replacement;
    value
}

fn reversed_keys(value: &Json) -> Json {
    match value {
        Json::Array(items) => Json::Array(items.iter().map(reversed_keys).collect()),
        Json::Object(all) => Json::object(all.iter().rev().map(|(k, v)| (k, reversed_keys(v)))),
        leaf => leaf.clone(),
    }
}

fn failing(differences: &[Difference]) -> Vec<&Difference> {
    differences.iter().filter(|d| d.fails()).collect()
}

fn pasted(setting: &str, path: &str) -> String {
    format!(r#"{{"{setting}":[{}]}}"#, Json::from(path))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_answer_agrees_with_itself(answer in answer()) {
        // Notifications are not compared, but they keep the two from being identical.
        let mut twin = answer.clone();
        twin.notifications.push(Json::Null);
        let diff = diff(&[answer.clone(), twin, answer]);
        prop_assert_eq!(diff.verdict, Verdict::Agree);
        prop_assert_eq!(groups(&diff.groups), "abc");
    }

    #[test]
    fn another_spelling_never_fails(value in document(), carrier in 0..3usize) {
        let respelled = text(&format!("{:#}", reversed_keys(&value)));
        let diff = diff(&[carrying(carrier, &value), respelled]);
        prop_assert_eq!(diff.verdict, Verdict::Cosmetic);
    }

    #[test]
    fn the_order_of_the_sides_changes_no_verdict_and_no_group(
        answers in sides(),
        order in Just(vec![0, 1, 2, 3, 4]).prop_shuffle(),
    ) {
        let shuffled = order.into_iter().filter(|rank| *rank < answers.len());
        let sides: Vec<_> = shuffled.map(|rank| side(rank, &answers[rank..=rank])).collect();
        let (comparer, acceptor) = (Comparer::default(), Acceptor::default());
        let again = compare_case("tool/case", "tool", &sides, &[&comparer], &acceptor);
        let outcome = |found: mcp_parity_compare::CaseDiff| {
            let groups = found.groups.into_iter().map(BTreeSet::from_iter);
            (found.verdict, BTreeSet::from_iter(groups))
        };
        prop_assert_eq!(outcome(again), outcome(diff(&answers)));
    }

    #[test]
    fn two_sides_share_a_group_just_when_they_agree_alone(answers in sides()) {
        let all = diff(&answers).groups;
        let together = all.iter().any(|g| g.contains(&"a".into()) && g.contains(&"b".into()));
        prop_assert_eq!(together, !diff(&answers[..2]).verdict.fails());
    }

    #[test]
    fn changing_any_value_diverges(
        value in document(),
        carrier in 0..CARRIERS,
        leaf: Index,
        replacement in value(),
    ) {
        let other = changed(&value, leaf, replacement);
        prop_assume!(other != value);
        let same = carrying(carrier, &value);
        let diff = diff(&[same.clone(), carrying(carrier, &other), same]);
        prop_assert_eq!(diff.verdict, Verdict::Diverge);
        prop_assert_eq!(groups(&diff.groups), "ac|b");
    }

    #[test]
    fn an_ignored_path_silences_just_its_difference(
        value in document(),
        carrier in 0..CARRIERS - 1,
        first: Index,
        second: Index,
    ) {
        let other = changed(&changed(&value, first, "new".into()), second, 77.into());
        let answers = [carrying(carrier, &value), carrying(carrier, &other)];
        let before = diff(&answers).differences;
        let before = failing(&before);
        let after = run(&answers, &pasted("ignore", &before[0].path), &[]).differences;
        prop_assert_eq!(failing(&after), &before[1..]);
    }

    #[test]
    fn every_printed_path_can_be_pasted(answers in sides()) {
        for difference in diff(&answers).differences {
            let Difference { kind, path, .. } = &difference;
            let ignoring = run(&answers, &pasted("ignore", path), &[]).differences;
            prop_assert!(!ignoring.iter().any(|d| d.path == *path && d.kind == *kind));
            if difference.cosmetic {
                let exact = run(&answers, &pasted("exact", path), &[]).differences;
                prop_assert!(failing(&exact).iter().any(|d| d.path == *path));
            }
        }
    }

    #[test]
    fn an_unordered_path_silences_its_order(
        items in prop::collection::vec(value(), 2..5),
        key in key(),
        carrier in 0..CARRIERS - 1,
    ) {
        let turned: Vec<_> = items.iter().rev().cloned().collect();
        prop_assume!(turned != items);
        let answers = [items, turned]
            .map(|items| carrying(carrier, &Json::object([(&key, Json::Array(items))])));
        let found = diff(&answers).differences;
        prop_assert_eq!(told(&found), [format!("order {} a|b", found[0].path)]);
        let sorted = run(&answers, &pasted("unordered", &found[0].path), &[]);
        prop_assert!(!sorted.verdict.fails());
    }

    #[test]
    fn the_suggested_entries_accept_every_difference(answers in sides()) {
        let before = diff(&answers);
        prop_assume!(before.verdict.fails());
        let suggestions = before.differences.into_iter().flat_map(|d| d.suggested_accept);
        let entries: Vec<_> = suggestions.collect();
        let after = run(&answers, "{}", &entries);
        prop_assert_eq!(after.verdict, Verdict::Accepted);
        prop_assert_eq!(after.used_accepts.len(), entries.len());
        prop_assert_eq!(after.groups, before.groups);
    }
}
