use crate::support::*;

/// Side `a` runs at 12:00:00, epoch 1803902400, and side `b` at 12:01:00, epoch 1803902460.
#[test]
fn times_of_one_form_within_their_own_case_are_volatile() {
    for (a, b) in [
        ("2027-03-01T12:00:01Z", "2027-03-01T12:00:59Z"),
        ("2027-03-01T12:00:01.5Z", "2027-03-01T12:01:01.123456Z"),
        ("2027-03-01T13:30:01+01:30", "2027-03-01T13:31:01+01:30"),
        ("2027-03-01 14:00:01", "2027-03-01 14:01:01"),
        ("saved at 1803902401.", "saved at 1803902461."),
        ("t=1803902401123 ok", "t=1803902461000 ok"),
    ] {
        check(&texts(&[a, b]), &["volatile $.text a|b"]);
    }
    let numbers = texts(&["[1803902401]", "[1803902461]"]);
    check(&numbers, &["volatile $.json[0] a|b"]);
    check_with(
        r#"{"exact":["$.json"]}"#,
        &numbers,
        &["value $.json[0] a|b"],
    );
}

#[test]
fn other_times_and_other_forms_diverge() {
    for (a, b) in [
        ("2027-03-01T12:00:01Z", "2027-03-01T12:00:02Z"),
        ("2027-03-01T12:00:04Z", "2027-03-01T12:01:01Z"),
        ("2027-03-01T12:00:01Z", "1803902461"),
        ("2027-03-01T12:00:01Z", "2027-03-01T12:01:01+00:00"),
        ("2027-03-01T12:00:01Z", "2027-03-01T12:01:01.000Z"),
        ("2027-03-01T12:00:01", "2027-03-01T14:01:01"),
        ("1803902401", "1803902461000"),
        ("made 1803902401", "lost 1803902461"),
        ("2027-13-41T12:00:01Z", "2027-13-41T12:01:01Z"),
    ] {
        check(&texts(&[a, b]), &["value $.text a|b"]);
    }
    let numbers = texts(&["[1803902401]", "[1803902461000]"]);
    check(&numbers, &["value $.json[0] a|b"]);
}

#[test]
fn times_do_not_disturb_an_order() {
    let answers = texts(&[
        r#"[{"at":1803902401,"n":"x"},{"at":1803902402,"n":"y"}]"#,
        r#"[{"at":1803902461,"n":"y"},{"at":1803902462,"n":"x"}]"#,
    ]);
    check(&answers, &["order $.json a|b"]);
    let expected = ["volatile $.json[*].at a|b"; 2];
    check_with(r#"{"unordered":["$.json"]}"#, &answers, &expected);
}
