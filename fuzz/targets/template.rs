//! Any text can be escaped to stand for itself, and a path means one thing with or without minijinja.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use mcp_parity_model::Json;
use mcp_parity_spec::{JsonTemplate, Scope, Template, TemplateError, escape_templates};

static SCOPE: LazyLock<Scope> = LazyLock::new(|| {
    let mut scope = Scope::default();
    let data = r#"{"a":[1,2.5,[null]],"a b":true,"0":{"s":"{{ dir }} \"é\"\n"},"":[]}"#;
    scope.set("data", Json::parse(data).unwrap());
    scope.set("dir", "/d".into());
    // In place of the real one, so that a finding repeats anywhere.
    scope.set("env", Json::object([("HOME", "/h".into())]));
    scope
});

fuzz_target!(|text: &str| {
    let literal = Json::from(text);
    assert_eq!(value(&escape_templates(literal.clone())), Ok(literal));

    if let Ok(template) = Template::parse(text) {
        let as_json = template.render_json_text(&SCOPE);
        assert_eq!(template.render(&SCOPE).is_ok(), as_json.is_ok());
    }

    if text.starts_with("data") && !text.contains(['{', '}', '(', ')']) {
        let [bare, enclosed] = [text.to_owned(), format!("({})", text.trim())]
            .map(|expression| value(&format!("{{{{ {expression} }}}}").into()));
        if let Ok(bare) = bare {
            assert_eq!(Ok(bare), enclosed);
        }
    }
});

fn value(template: &Json) -> Result<Json, TemplateError> {
    JsonTemplate::parse(template)?.render(&SCOPE)
}
