use chrono::{DateTime, TimeDelta};
use mcp_parity_compare::{Acceptor, CaseDiff, Side, compare_case};
use mcp_parity_model::{FileKind, FileState, Gathered, Json, Observation, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

pub(crate) fn repeated(rank: usize, passes: &[Observation]) -> Side<'_> {
    let started = DateTime::from_timestamp(START + 600, 0).unwrap();
    let again = passes[1..].chunks(1);
    again.fold(side(rank, &passes[..1]), |side, pass| {
        side.again(pass, started, started + TimeDelta::seconds(2))
    })
}

/// Takes as many of each side's passes as the comparison asks for.
fn settle(sides: &[Vec<Observation>], settings: &str, entries: &str) -> (CaseDiff, usize) {
    let acceptor = Acceptor::new(&accepts(entries)).unwrap();
    let mut count = 1;
    loop {
        let ran = sides.iter().enumerate();
        let ran: Vec<_> = ran
            .map(|(rank, all)| repeated(rank, &all[..count]))
            .collect();
        let diff = compare_case("tool/case", "tool", &ran, &[&comparer(settings)], &acceptor);
        if !diff.wants_another_pass || count == sides[0].len() {
            return (diff, count);
        }
        count += 1;
    }
}

/// Each side's passes are parted by `|`.
fn passes(sides: [&str; 2]) -> [Vec<Observation>; 2] {
    sides.map(|side| side.split('|').map(text).collect())
}

#[track_caller]
fn expect(verdict: Verdict, rows: &[[&str; 2]]) {
    for row in rows {
        let (diff, _) = settle(&passes(*row), "{}", "[]");
        assert_eq!(diff.verdict, verdict, "{row:?}: {:?}", diff.differences);
        if verdict == Verdict::Cosmetic {
            let pasted = serde_json::to_string(&diff.suggested_compare).unwrap();
            let (diff, count) = settle(&passes(*row), &pasted, "[]");
            assert!(!diff.verdict.fails() && count == 1, "{row:?} with {pasted}");
        }
    }
}

#[test]
fn what_a_step_gathers_can_be_volatile_too() {
    let logging = |data: &str| {
        let mut observation = text("done");
        let logs = Json::Array(vec![Json::object([("data", data.into())])]);
        observation.gathered.insert(Gathered::Logs, logs);
        observation
    };
    for (other, verdict) in [
        ("pid 77|pid 78", Verdict::Cosmetic),
        ("job 77|job 78", Verdict::Diverge),
    ] {
        let sides =
            ["pid 9998|pid 10002", other].map(|side| side.split('|').map(logging).collect());
        assert_eq!(settle(&sides, "{}", "[]").0.verdict, verdict, "{other}");
    }
}

#[test]
fn what_changes_everywhere_in_one_form_is_volatile() {
    expect(
        Verdict::Cosmetic,
        &[
            ["pid 9998|pid 10002", "pid 77|pid 78"],
            [
                r#"{"id":"a1b2","n":1}|{"n":1,"id":"ffe0"}"#,
                r#"{"id":"0c0c","n":1}|{"id":"9d9e","n":1}"#,
            ],
            [r#"{"ms":1.5}|{"ms":2}"#, r#"{"ms":0.25}|{"ms":7.5}"#],
            [
                "id 12345678|id 87654321|id 1f2e3d4c",
                "id abcdef01|id 0a0b0c0d|id 1a1b1c1d",
            ],
            ["gh_ij|kl_mn|opqrs", "tu-vw|xy-zg|hijkl"],
            ["took 3ms|took 3ms|took 4ms", "took 5ms|took 6ms|took 5ms"],
            ["in 950.5µs.|in 1.2ms.", "in 1.75ms.|in 2.5ms."],
            ["/tmp/ab_d3x/f|/tmp/q-w9rt/f", "/tmp/zzy7xw/f|/tmp/k2lmno/f"],
            [r#"{"k17":true}|{"k18":true}"#, r#"{"k3":true}|{"k4":true}"#],
            [
                "at 2027-03-01T13:00:00Z|at 2027-03-01T13:10:00Z",
                "at 2027-03-01T13:01:00Z|at 2027-03-01T13:10:01Z",
            ],
        ],
    );
}

#[test]
fn a_constant_or_another_form_diverges() {
    expect(
        Verdict::Diverge,
        &[
            ["id a1b2|id c3d4", "id e5f6|id e5f6"],
            ["id a1b2|id c3d4", "id A1B3|id C3D5"],
            ["id a1b2|id c3d4", "id a1b2c3|id c3d4e5"],
            [
                "2027-03-01T12:00:00Z|2027-03-01T12:10:00Z",
                "1803902460|1803903000",
            ],
            ["1803906000|1803906600", "1803906060000|1803906600000"],
            [
                "2027-03-01T13:00:00Z|2027-03-01T13:10:00Z",
                "2027-03-02T12:01:00Z|2027-03-02T12:10:00Z",
            ],
            [r#"{"n":1}|{"n":2}"#, r#"{"n":"3"}|{"n":"4"}"#],
            ["job17|job18", "task19|task20"],
            ["req_a1b2|req_c3d4", "res_e5f6|res_a7b8"],
            ["3ms|4ms", "5s|6s"],
            ["17:admin:4|18:admin:5", "19:guest:6|20:guest:7"],
        ],
    );
}

#[test]
fn volatile_values_keep_their_meaning() {
    let ids = |ids: [u8; 2]| format!(r#"["{0}a{0}b{0}c{0}d","{1}a{1}b{1}c{1}d"]"#, ids[0], ids[1]);
    let (distinct, repeated) = (
        ids([1, 2]) + "|" + &ids([3, 4]),
        ids([5, 5]) + "|" + &ids([6, 6]),
    );
    expect(
        Verdict::Diverge,
        &[
            [
                "2027-03-01T12:05:00Z|2027-03-01T12:15:00Z",
                "2027-03-01T11:56:00Z|2027-03-01T12:05:00Z",
            ],
            [
                "2027-03-01T13:00:00+01:00|2027-03-01T13:10:00+01:00",
                "2027-03-01T14:01:00+02:00|2027-03-01T14:10:00+02:00",
            ],
            [
                r#"{"free":500}|{"free":0}"#,
                r#"{"free":600000000000}|{"free":700000000000}"#,
            ],
            [
                "free: 500|free: 800",
                "free: 600000000000|free: 700000000000",
            ],
            [&distinct, &repeated],
        ],
    );
    expect(
        Verdict::Cosmetic,
        &[
            [
                "2027-03-01T12:15:00Z|2027-03-01T12:25:00Z",
                "2027-03-01T12:16:02Z|2027-03-01T12:25:02Z",
            ],
            [r#"{"ms":0}|{"ms":2}"#, r#"{"ms":4000}|{"ms":9000}"#],
        ],
    );
}

#[test]
fn a_servers_own_version_is_cosmetic() {
    for (other, verdict) in [
        ("on v2.0.1.", Verdict::Cosmetic),
        ("on v2.0.10.", Verdict::Diverge),
    ] {
        let answers = texts(&["on v1.9.", other]);
        let sides = [
            side(0, &answers[..1]).of_version(Some("1.9")),
            side(1, &answers[1..]).of_version(Some("2.0.1")),
        ];
        assert_eq!(
            compare_case("", "", &sides, &[], &Acceptor::default()).verdict,
            verdict
        );
    }
}

#[test]
fn a_changed_outcome_or_shape_is_unstable() {
    expect(
        Verdict::Unstable,
        &[
            ["[1]|[1,2]", "[3]|[3]"],
            [r#"{"a":1}|{"b":1}"#, r#"{"c":1}|{"d":1}"#],
            [r#"{"a":1}|{"a":null}"#, r#"{"a":2}|{"a":3}"#],
            ["one|one more", "two|two more"],
            ["a\nb|b\na", "c\nd|d\nc"],
            [
                r#"[["a",1],["b",2]]|[["b",3],["a",4]]"#,
                r#"[["c",5],["d",6]]|[["d",7],["c",8]]"#,
            ],
        ],
    );
    let flaky = [vec![text("a"), tool_error("no")], texts(&["b", "b"])];
    let (diff, _) = settle(&flaky, "{}", "[]");
    assert_eq!(told(&diff.differences)[0], "outcome $ a, pass 1|a, pass 2");
    assert!(diff.verdict == Verdict::Unstable && !diff.wants_another_pass);
    let entry = r#"[{"implementations":["a"],"reason":"flaky"}]"#;
    let beside = [&flaky[..], &[texts(&["c", "c"])]].concat();
    assert_eq!(settle(&beside, "{}", entry).0.verdict, Verdict::Diverge);
}

#[test]
fn passes_go_on_only_while_some_have_changed() {
    for (sides, count) in [
        (["1|1|1|1|1|1", "2|2|2|2|2|2"], 2),
        (["a 1|a 2|a 3", "b 4|b 5|b 6"], 2),
        (["1|2|3|4|5|6", "7|7|7|7|7|7"], 5),
    ] {
        let (diff, taken) = settle(&passes(sides), "{}", "[]");
        assert_eq!(
            (diff.verdict, taken),
            (Verdict::Diverge, count),
            "{sides:?}"
        );
    }
}

#[test]
fn settings_apply_to_the_passes() {
    let shuffled = ["a 11\nb 12|b 13\na 14", "a 15\nb 16|a 17\nb 18"];
    let ids = [
        r#"{"x":[1],"id":1}|{"x":[],"id":2}"#,
        r#"{"x":[],"id":3}|{"x":[],"id":4}"#,
    ];
    for (sides, settings, verdict) in [
        (shuffled, r#"{"unordered":["$.text"]}"#, Verdict::Cosmetic),
        (ids, r#"{"ignore":["$.json.x"]}"#, Verdict::Cosmetic),
        (["1|2", "3|4"], r#"{"exact":["$.text"]}"#, Verdict::Diverge),
        (
            ["p1 n 2|p3 n 4", "p5 n 6|p5 n 7"],
            r#"{"mask":["p\\d"]}"#,
            Verdict::Cosmetic,
        ),
    ] {
        assert_eq!(
            settle(&passes(sides), settings, "[]").0.verdict,
            verdict,
            "{settings}"
        );
    }
}

#[test]
fn names_and_words_of_files_can_be_volatile() {
    let wrote = |id: u32, word: &str| {
        let (mut observation, mut file) = (text("ok"), FileState::new(FileKind::File));
        file.text = Some(format!("job {id} {word}\n"));
        observation.files.insert(format!("job-{id}.log"), file);
        observation
    };
    for (word, verdict) in [("done", Verdict::Cosmetic), ("lost", Verdict::Diverge)] {
        let sides = [
            vec![wrote(1, "done"), wrote(2, "done")],
            vec![wrote(3, word), wrote(4, word)],
        ];
        let (diff, _) = settle(&sides, "{}", "[]");
        assert_eq!(diff.verdict, verdict);
        let pasted = serde_json::to_string(&diff.suggested_compare).unwrap();
        assert_eq!(
            settle(&sides, &pasted, "[]").1 == 1,
            word == "done",
            "{pasted}"
        );
    }
}

const RANDOM: &str = "id [0-9a-f]{8} pid [1-9][0-9]{2,5} token [A-Za-z0-9_-]{21} in [0-9]{1,2}\\.[0-9]{1,3}ms as [0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_words_agree_and_hide_nothing(
        said in prop::collection::vec(RANDOM, 10),
        label in prop::sample::select(vec!["id ", "pid ", "token ", " in ", " as ", "ms"]),
        as_json in any::<bool>(),
    ) {
        let answer = |words: &String| match as_json {
            true => text(&format!(r#"{{"said":["{words}"]}}"#)),
            false => text(words),
        };
        let (a, b) = said.split_at(5);
        let verdict = |b: &[String]| {
            let sides = [a, b].map(|side| side.iter().map(answer).collect());
            settle(&sides, "{}", "[]").0.verdict
        };
        prop_assert_eq!(verdict(b), Verdict::Cosmetic);
        let other: Vec<_> = b.iter().map(|words| words.replacen(label, &format!("{label}x "), 1)).collect();
        prop_assert!(verdict(&other).fails());
    }
}
