//! Respells what JavaScript's `RegExp` reads in another way than Rust's `regex` does.

use std::sync::LazyLock;

use mcp_parity_model::Json;
use regex::{Captures, Regex};

use crate::walk::subschemas_mut;

/// What is looked at as one piece: a surrogate pair, an escape, a class, a count or a brace.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let class = r"(?<class>\[(?:\\.|[^\]\\])*\])";
    Regex::new(&format!(
        r"(?s){PAIR}|\\[pPu]\{{[^}}]*\}}|\\.|{class}|\{{\d+,?\d*\}}|[{{}}]"
    ))
    .expect("the pattern is valid")
});
static IN_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?s){PAIR}|\\[dDsSwW]-|-\\[dDsSwW]|\\.|[\[&~]"))
        .expect("the pattern is valid")
});
const PAIR: &str = r"\\u(?<high>[dD][89abAB][0-9a-fA-F]{2})\\u(?<low>[dD][c-fC-F][0-9a-fA-F]{2})";

/// The schema with each of its patterns respelled. Only the `linear` engine has an ASCII `\b`.
pub(super) fn translated(schema: &Json, linear: bool) -> Json {
    fn translate(schema: &mut Json, linear: bool) {
        for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
            match (keyword.as_str(), &mut *value) {
                ("pattern", Json::String(pattern)) => *pattern = respelled(pattern, linear),
                ("patternProperties", Json::Object(all)) => {
                    *all = all
                        .drain(..)
                        .map(|(key, one)| (respelled(&key, linear), one))
                        .collect();
                }
                _ => {}
            }
            subschemas_mut(keyword, value)
                .into_iter()
                .for_each(|inner| translate(inner, linear));
        }
    }
    let mut schema = schema.clone();
    translate(&mut schema, linear);
    schema
}

fn respelled(pattern: &str, linear: bool) -> String {
    let respell = |found: &Captures| match &found[0] {
        "[^]" => r"[\s\S]".to_owned(),
        "[]" => r"[^\s\S]".to_owned(),
        class if found.name("class").is_some() => format!(
            "[{}]",
            IN_CLASS.replace_all(&class[1..class.len() - 1], in_class)
        ),
        edge @ (r"\b" | r"\B") if linear => format!("(?-u:{edge})"),
        brace @ ("{" | "}") => format!(r"\{brace}"),
        _ => anywhere(found),
    };
    TOKEN.replace_all(pattern, respell).into_owned()
}

fn in_class(found: &Captures) -> String {
    match &found[0] {
        r"\b" => r"\x08".to_owned(),
        special @ ("[" | "&" | "~") => format!(r"\{special}"),
        // Beside `\w`, a hyphen makes no range.
        beside if beside.len() == 3 && beside.is_ascii() => beside.replace('-', r"\-"),
        _ => anywhere(found),
    }
}

fn anywhere(found: &Captures) -> String {
    let half = |name| u16::from_str_radix(found.name(name)?.as_str(), 16).ok();
    match (&found[0], half("high").zip(half("low"))) {
        (_, Some((high, low))) => String::from_utf16_lossy(&[high, low]),
        (angle @ (r"\<" | r"\>"), _) => angle[1..].to_owned(),
        (other, _) => other.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use mcp_parity_model::Json;

    use crate::SchemaValidator;

    #[test]
    fn patterns_mean_what_they_do_in_javascript() {
        for (pattern, fits, breaks) in [
            (r"^[\w-.]+$", "a-b.c", "a b"),
            (r"^[^]$", "\n", "ab"),
            (r"^\uD83D\uDE00$", "😀", "x"),
            (r"^{a}b{2}$", "{a}bb", "abb"),
            (r"\bfoo\b", "éfoo", "afoo"),
            (r"^\<a\>$", "<a>", "a"),
            (r"^[[&&a]+$", "[&a", "b"),
            (r"^(?!x)\w\b", "a", "x"),
        ] {
            let schema = Json::object([("pattern", pattern.into())]);
            let validator = SchemaValidator::compile(&schema).expect(pattern);
            let verdicts = [fits, breaks].map(|text| validator.takes(&text.into()));
            assert_eq!(verdicts, [Some(true), Some(false)], "{pattern}");
        }
    }

    #[test]
    fn a_schema_with_no_dialect_is_compiled_in_the_one_that_it_fits() {
        for (schema, breaks) in [
            (r#"{"items":[{"type":"string"}]}"#, "[1]"),
            (r#"{"minimum":1,"exclusiveMinimum":true}"#, "1"),
        ] {
            let validator = SchemaValidator::compile(&Json::parse(schema).unwrap()).unwrap();
            assert_eq!(validator.takes(&Json::parse(breaks).unwrap()), Some(false));
        }
    }
}
