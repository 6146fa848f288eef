//! Advice for a file that is not YAML.

pub(super) const QUOTE_TEMPLATE: &str = r#"put the whole value in quotes: "{{ name }}""#;

/// The likeliest fix for a syntax error at `offset` of `text`.
pub(super) fn explain(problem: &str, text: &str, offset: usize) -> &'static str {
    let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let line_before = text[..start].lines().next_back().unwrap_or_default();
    let starts_value = |(at, _)| line[..at].trim_end().ends_with([':', '-', ',', '[']);
    match () {
        _ if line.match_indices("{{").any(starts_value) => QUOTE_TEMPLATE,
        _ if line.trim_start_matches(' ').starts_with('\t') => "indent with spaces, not tabs",
        _ if line.starts_with("```") => "remove the lines with ``` that were copied with the text",
        _ if line.contains('\u{a0}') || line_before.contains('\u{a0}') => {
            "a no-break space (U+00A0) is no space in YAML: type those on this line and the one before again"
        }
        _ if problem.contains("control characters") => {
            r#"write control characters as escapes in double quotes: "\x01""#
        }
        _ if problem.contains("escape") || problem.contains("hexdecimal") => {
            "a backslash is plain text between single quotes"
        }
        _ => "check the indentation, and quote a value that holds `: `, ` #`, a bracket or a comma",
    }
}
