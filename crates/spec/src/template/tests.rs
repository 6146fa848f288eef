use indexmap::IndexMap;

use super::*;

fn json(text: &str) -> Json {
    Json::parse(text).unwrap()
}

fn scope() -> Scope {
    let mut scope = Scope::default();
    scope.set("dir", "/d".into());
    scope.set("said", "{{ dir }} \"x\"\n".into());
    let data = r#"{"z":[1.10,123456789012345678901234567890123456789012],"a b":true,"n":null}"#;
    scope.set("data", json(data));
    scope
}

fn render(source: &str) -> Result<String, TemplateError> {
    Template::parse(source)?.render(&scope())
}

fn value(source: &str) -> String {
    let template = JsonTemplate::parse(&source.into()).unwrap();
    template.render(&scope()).unwrap().to_string()
}

#[test]
fn text_around_expressions_is_untouched() {
    let text = " ${#x} {% if %} {# c #} }} <a>\r\n\n";
    let rendered = render(&[text, "{{dir}}", text].concat()).unwrap();
    assert_eq!(rendered, [text, "/d", text].concat());
}

#[test]
fn braces_can_be_written() {
    assert_eq!(render("{{ '{{' }} a {{ \"}}\" }}").unwrap(), "{{ a }}");
    assert_eq!(render("{{{ dir }}}").unwrap(), "{/d}");
    assert_eq!(render("{{ {'a': {'b': 1}} }}").unwrap(), r#"{"a":{"b":1}}"#);
    let literal = Template::literal("{{ dir }}");
    assert_eq!(literal.render(&scope()).unwrap(), "{{ dir }}");
}

#[test]
fn values_other_than_text_read_as_json() {
    let rendered = render("{{ 1 < 2 }} {{ none }} {{ null }} {{ data.n }} {{ [1, 'a'] }}");
    assert_eq!(rendered.unwrap(), r#"true null null null [1,"a"]"#);
}

#[test]
fn a_lone_expression_keeps_its_type_and_spelling() {
    assert_eq!(value("{{ data.z[0] }}"), "1.10");
    assert_eq!(value("{{ data['z'][1] }}"), "1234567890".repeat(4) + "12");
    assert_eq!(value("{{ data['a b'] }}"), "true");
    assert_eq!(value("{{ 2 * 3 }}"), "6");
    assert_eq!(value("{{ 4 / 2 }}"), "2.0");
    assert_eq!(value("{{ data | list }}"), r#"["z","a b","n"]"#);
    assert_eq!(value(" {{ 2 * 3 }}"), r#"" 6""#);
}

#[test]
fn a_value_is_never_rendered_again() {
    assert_eq!(value("{{ said }}"), r#""{{ dir }} \"x\"\n""#);
    let mut scope = scope();
    let row = IndexMap::from([
        ("a".to_owned(), json(r#"["{{ dir }}/a", "{{ said }}"]"#)),
        ("b".to_owned(), "{{ a[1] }}".into()),
    ]);
    scope.set_templated(&row).unwrap();
    assert_eq!(scope.text_of("a[0]").unwrap(), "/d/a");
    assert_eq!(scope.text_of("b").unwrap(), "{{ dir }} \"x\"\n");
}

#[test]
fn json_text_escapes_values_and_keeps_the_rest() {
    let template = Template::parse(r#"{"a": "{{ said }}", "b":1e400,"c":{{ data.z[0] }}}"#);
    assert_eq!(
        template.unwrap().render_json_text(&scope()).unwrap(),
        r#"{"a": "{{ dir }} \"x\"\n", "b":1e400,"c":1.10}"#
    );
}

#[test]
fn env_is_always_there() {
    let path = std::env::var("PATH").unwrap();
    assert_eq!(Scope::default().text_of("env.PATH").unwrap(), path);
    let fallback = render("{{ env.PARITY_UNSET | default('none') }}");
    assert_eq!(fallback.unwrap(), "none");
}

#[test]
fn what_cannot_be_rendered_says_why() {
    for (source, cause) in [
        ("{{ nope }}", "`nope` is not set"),
        ("{{ env.PARITY_UNSET }}", "`env.PARITY_UNSET` is not set"),
        ("{{ [data.nope] }}", "not set"),
        ("{{ dir", "never closed"),
        ("{{ }}", "syntax error"),
        ("{{ dir == '/d' && false }}", "after a string"),
        ("{{ \"a\"; dir }}", "after a string"),
        ("{{ 'a' 0x }}", "after a string"),
        ("{{ dir | uper }}", "unknown filter `uper`"),
        ("{{ dir is not strng }}", "unknown test `strng`"),
        ("{{ 1e308 * 10 }}", "JSON cannot hold"),
        ("{{ [0] * 2000000 }}", "too many values"),
        ("{{ 'x' * 1000000000 }}", "out of fuel"),
    ] {
        let error = render(source).unwrap_err().to_string();
        assert!(error.contains(cause), "{source}: {error}");
    }
    assert_eq!(render("{{ 'x' * 50000000 }}").unwrap().len(), 50_000_000);
    assert_eq!(render("{{ 'a | b is c' | upper }}").unwrap(), "A | B IS C");
}
