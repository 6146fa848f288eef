use mcp_parity_compare::SnapshotFilter;
use mcp_parity_model::Json;

use crate::passes::repeated;
use crate::support::*;

const A: &str = "11111111-1111-4111-8111-111111111111";
const B: &str = "22222222-2222-4222-8222-222222222222";
const C: &str = "33333333-3333-4333-8333-333333333333";

fn filter(utc_offset: i64) -> SnapshotFilter<'static> {
    SnapshotFilter {
        exclude: &[],
        properties: &[],
        requests: false,
        utc_offset,
    }
}

fn with_ids(text: &str) -> String {
    text.replace("$A", A)
        .replace("$B", B)
        .replace("$C", C)
        .replace("$D", &C.replace('3', "5"))
}

/// The passes are parted by `|`. The first runs at 12:00:00 and the others at 12:10:00.
fn take(passes: &str) -> Json {
    let passes = Vec::from_iter(with_ids(passes).split('|').map(text));
    filter(60)
        .take(&repeated(0, &passes).of_version(Some("1.2.0")))
        .unwrap()
}

fn matches_with(stored: &Json, answer: &str, settings: &str, utc_offset: i64) -> bool {
    let answer = [text(&with_ids(answer))];
    let side = side(0, &answer).of_version(Some("1.3.0"));
    let pair = filter(utc_offset).pairs(stored, &side).unwrap().remove(0);
    pair.distinct_ids.is_none()
        && !run(&[pair.stored, pair.answered], settings, &[])
            .verdict
            .fails()
}

fn matches(stored: &Json, answer: &str) -> bool {
    matches_with(stored, answer, "{}", 60)
}

#[test]
fn a_placeholder_holds_at_its_own_place_and_for_its_own_form() {
    for (passes, same, changed) in [
        (
            "7 ms\n42 rows|19 ms\n42 rows",
            "3 ms\n42 rows",
            "3 ms\n0 rows",
        ),
        (
            r#"{"r":"for $A","o":"$C"}|{"r":"for $B","o":"$C"}"#,
            r#"{"o":"$C","r":"for $B"}"#,
            r#"{"r":"for $A","o":"$B"}"#,
        ),
        ("$A|$B", "$C", "Internal error: database is down"),
        (r#"{"n":500}|{"n":800}"#, r#"{"n":0.5}"#, r#"{"n":"500"}"#),
        (
            r#"{"n":500}|{"n":800}"#,
            r#"{"n":0}"#,
            r#"{"n":536870912000}"#,
        ),
        (
            r#"{"t":1803902400}"#,
            r#"{"t":1803902401}"#,
            r#"{"t":1803902401000}"#,
        ),
        (
            "2027-03-01T12:00:00Z",
            "2027-03-01T12:00:01.5Z",
            "2027-03-01T21:00:00",
        ),
        (
            "2027-03-01T12:00:00Z",
            "2027-03-01T12:00:01Z",
            "2027-03-01T12:00:00+00:00",
        ),
        (
            "2027-03-01T12:05:00Z|2027-03-01T12:15:00Z",
            "2027-03-01T12:05:01Z",
            "2027-03-01T11:55:00Z",
        ),
        (
            "ab+defgh1jklmn==|abcdefgh+jk2mx==",
            "/bcdefghijklm+==",
            "abc==",
        ),
        (
            r#"["$A","$B"]|["$C","$D"]"#,
            r#"["$C","$A"]"#,
            r#"["$C","$C"]"#,
        ),
        (
            r#"{"k17":1,"k18":2}|{"k21":1,"k22":2}"#,
            r#"{"k40":2,"k31":1}"#,
            r#"{"k40":2,"k31":2}"#,
        ),
        ("server 1.2.0", "server 1.3.0", "server 1.4.0"),
    ] {
        let stored = take(passes);
        assert!(matches(&stored, same), "{same} against {stored}");
        assert!(!matches(&stored, changed), "{changed} against {stored}");
    }
}

#[test]
fn an_item_that_may_move_keeps_its_placeholders() {
    let stored = take(r#"["a 1","b 2"]|["a 3","b 4"]"#);
    let unordered = r#"{"unordered":["$.json"]}"#;
    assert!(matches_with(&stored, r#"["b 5","a 6"]"#, unordered, 60));
    assert!(!matches(&stored, r#"["b 5","a 6"]"#));
}

#[test]
fn a_local_time_fits_on_a_machine_in_another_zone() {
    for zones in [["+01:00", "-05:00"], ["", ""]] {
        let stored = take(&format!("2027-03-01T13:00:00{}", zones[0]));
        let answer = format!("2027-03-01T07:00:00{}", zones[1]);
        assert!(matches_with(&stored, &answer, "{}", -300), "{stored}");
        assert!(!matches(&stored, &answer), "{stored}");
    }
}

#[test]
fn the_placeholders_of_stored_snapshots_still_match() {
    for (kept, same, changed) in [
        ("<volatile string>", "$A", "it is down"),
        (
            "<volatile> up, pid 3",
            "pid 12 up, pid 3",
            "pid 12 up, pid 4",
        ),
        (
            "at <now>",
            "at 2027-03-01T12:00:01Z",
            "at 2020-01-01T00:00:00Z",
        ),
        (
            r#"{"n":"<volatile number>","t":"<now, as a number>"}"#,
            r#"{"n":4,"t":1803902401}"#,
            r#"{"n":"4","t":1803902401}"#,
        ),
        (
            r#"{"<volatile>":1,"<volatile>'":2}"#,
            r#"{"pid 8":1,"pid 9":2}"#,
            r#"{"pid 8":1,"pid 9":3}"#,
        ),
    ] {
        let volatile = json(r#"{"mask":["pid -?\\d+"]}"#);
        let stored = Json::object([
            ("outcome", "success".into()),
            ("result", text(kept).result.unwrap()),
            ("volatile", volatile),
        ]);
        assert!(
            matches(&stored, same) && !matches(&stored, changed),
            "{kept}"
        );
    }
}
