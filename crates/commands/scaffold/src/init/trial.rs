//! The inputs to try on a tool, the likeliest to be accepted first.

use std::sync::LazyLock;

use mcp_parity_model::Json;
use mcp_parity_schema::example_arguments;
use mcp_parity_spec::{CaseDraft, StepDraft, escape_templates};
use regex::Regex;

use crate::init::private::looks_secret;
use crate::init::regex;

const FILE: &str = "example.txt";

static PATH_NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)(?:path|file|filename|dir|directory|folder)s?$"));
/// A description often quotes a value that works.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?i)(?:e\.g\.|example|such as|like)[^'"`]{0,12}['"`]([^'"`\n]{1,80})['"`]"#)
});

/// At least one.
pub(crate) fn candidates(tool: &str, schema: &Json) -> Vec<CaseDraft> {
    let mut input = escape_templates(example_arguments(schema));
    let mut paths = Vec::new();
    for (name, value) in input.as_object_mut().into_iter().flatten() {
        let property = schema.get("properties").and_then(|all| all.get(name));
        let has = |key: &&str| property.is_some_and(|own| own.get(key).is_some());
        if ["const", "enum", "default", "examples", "pattern"]
            .iter()
            .any(has)
        {
            continue;
        }
        let description = property
            .and_then(|own| own.str_at("description"))
            .unwrap_or_default();
        let is_text = value.as_str().is_some();
        if PATH_NAME.is_match(name) && (is_text || value.as_array().is_some()) {
            paths.push(name.clone());
        } else if let Some(found) = QUOTED
            .captures(description)
            .filter(|found| is_text && !looks_secret(&found[1]))
        {
            *value = escape_templates(found[1].into());
        } else if is_text && description.contains("HH:MM)") {
            *value = "12:00".into();
        }
    }
    if paths.is_empty() {
        return vec![case(tool, input)];
    }
    let at = |place: String| {
        let mut input = input.clone();
        for (name, value) in input.as_object_mut().into_iter().flatten() {
            match value {
                _ if !paths.contains(name) => {}
                Json::Array(items) => *items = vec![place.as_str().into()],
                _ => *value = place.as_str().into(),
            }
        }
        let mut case = case(tool, input);
        let file = Json::object([("path", FILE.into()), ("text", "Hello, World!\n".into())]);
        case.keys.insert(
            "setup".to_owned(),
            Json::Array(vec![Json::object([("write", file)])]),
        );
        case
    };
    vec![
        at(format!("{{{{ dir }}}}/{FILE}")),
        at("{{ dir }}".to_owned()),
    ]
}

fn case(tool: &str, input: Json) -> CaseDraft {
    let mut step = StepDraft::call(tool, None);
    if input.as_object().is_some_and(|members| !members.is_empty()) {
        step = step.with("input", input);
    }
    CaseDraft::new("answers an example", vec![step])
}
