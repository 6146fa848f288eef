use mcp_parity_model::Json;
use mcp_parity_schema::{InputFault, InputPlan, KnownValues, Reach, ToolFacts, sightings, smaller};

const MOVE: &str = r#"{"type":"object","required":["source","label"],"properties":{
    "source":{"type":"string","examples":["/etc/hosts","../up"]},
    "into":{"type":"string","description":"The path to move it to.","default":"."},
    "extraFiles":{"type":"array","items":{"type":"string"}},
    "label":{"type":"string"},
    "count":{"type":"integer","minimum":1}}}"#;

fn json(text: &str) -> Json {
    Json::parse(text).unwrap()
}

fn known() -> KnownValues {
    let mut known = KnownValues::default();
    known.add_folder("docs");
    known.add_file("docs/a.txt", "/usr/bin ../secret ~/notes C:\\temp");
    known.add_link("out");
    let answer = r#"{"label":["/tmp/x","a/../../x","out/x","file:///x","plain"],"count":4711}"#;
    known.learn("list", sightings(&json(answer)));
    known
}

fn plan(writes: bool, seed: u64) -> InputPlan {
    let schema = json(MOVE);
    let tool = ToolFacts {
        name: "move",
        schemas: vec![&schema],
        reach: Reach {
            writes,
            is_sealed: false,
        },
        ..ToolFacts::default()
    };
    InputPlan::new(tool, seed)
}

fn inputs(writes: bool, seed: u64) -> Vec<Json> {
    let (mut plan, known) = (plan(writes, seed), known());
    assert!(!plan.give(
        json(r#"{"source":"{{ workspace }}/../x","label":""}"#),
        &known
    ));
    let made = std::iter::from_fn(|| {
        let input = plan.next(&known)?;
        plan.succeeded(&input, 1);
        Some(input)
    });
    made.take(200).collect()
}

#[test]
fn a_seed_repeats_its_inputs() {
    assert_eq!(inputs(false, 1), inputs(false, 1));
    assert_ne!(inputs(false, 1), inputs(false, 2));
}

#[test]
fn a_tool_that_writes_gets_no_path_outside_the_workspace() {
    for input in (0..5).flat_map(|seed| inputs(true, seed)) {
        let named = ["source", "into"].map(|name| input.get(name).expect("no default applies"));
        for path in named.into_iter().chain(input.items_at("extraFiles")) {
            let inside = path
                .as_str()
                .unwrap()
                .strip_prefix("{{ workspace }}/")
                .unwrap();
            assert!(!inside.is_empty() && !inside.contains(".."), "{input}");
        }
        let label = input.str_at("label").unwrap_or_default();
        assert!(!label.starts_with(['/', '~']), "{input}");
        for way_out in ["../", "out/", "C:", "file:"] {
            assert!(
                !label.starts_with(way_out) && !label.contains("/../"),
                "{input}"
            );
        }
    }
    assert_eq!(inputs(true, 0).len(), 200);
}

#[test]
fn edges_known_values_and_breaches_are_all_tried() {
    let all = inputs(false, 0);
    let has = |name: &str, text: &str| {
        all.iter().any(|one| {
            one.get(name)
                .is_some_and(|value| value.is_identical(&json(text)))
        })
    };
    for (name, value) in [
        ("label", r#""""#),
        ("label", r#""plain""#),
        ("source", r#""{{ workspace }}/docs/a.txt""#),
        ("extraFiles", "[]"),
        ("count", "4711"),
        ("count", "1.0"),
        ("count", "null"),
    ] {
        assert!(has(name, value), "{name}: {value}");
    }
}

#[test]
fn a_breach_is_named() {
    let plan = plan(false, 0);
    for (rest, breach) in [
        ("", InputFault::Missing),
        (r#","label":null"#, InputFault::Null),
        (r#","label":"","count":1.5"#, InputFault::Type),
        (r#","label":"","other":1"#, InputFault::Unknown),
        (r#","label":"","count":0"#, InputFault::Range),
    ] {
        assert_eq!(
            plan.breach(&json(&format!(r#"{{"source":"a"{rest}}}"#))),
            breach
        );
    }
}

#[test]
fn shrinking_ends_at_what_matters() {
    let mut input = json(r#"{"a":[5,-70.25,3],"b":"one é two","c":true,"p":"{{ workspace }}/x"}"#);
    let matters = |input: &Json| {
        let is_negative = |item: &Json| item.as_number().is_some_and(|n| n.as_f64() < 0.0);
        input.items_at("a").iter().any(is_negative)
            && input.str_at("b").is_some_and(|text| !text.is_ascii())
            && input.get("p").is_some()
    };
    loop {
        let Some(next) = smaller(&input).find(matters) else {
            break;
        };
        input = next;
    }
    assert_eq!(input, json(r#"{"a":[-1],"b":"é","p":"{{ workspace }}"}"#));
}
