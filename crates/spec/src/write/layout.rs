//! JSON as YAML: on one line where it fits, with numbers as they were spelled.

use mcp_parity_model::Json;

const WIDTH: usize = 100;
/// YAML looks no further than 1024 bytes for the colon after a key.
const LONGEST_KEY: usize = 1000;
/// Words that some reader of YAML takes for no text.
const RESERVED: [&str; 12] = [
    "null", "true", "false", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity",
];

/// The lines of `key: value`, indented.
pub(super) fn entry(key: &str, value: &Json, indent: usize) -> String {
    let (margin, key) = (" ".repeat(indent), scalar(key));
    let head = match key.len() > LONGEST_KEY {
        true => format!("{margin}? {key}\n{margin}:"),
        false => format!("{margin}{key}:"),
    };
    if let Some(lines) = value.as_str().and_then(|text| literal(text, indent + 2)) {
        return format!("{head} {lines}");
    }
    match inline(value, WIDTH.saturating_sub(head.len() + 1)) {
        Some(line) => format!("{head} {line}\n"),
        None => format!("{head}\n{}", block(value, indent + 2)),
    }
}

/// Several lines as a literal block, unless it would hide or lose some of their white space.
fn literal(text: &str, indent: usize) -> Option<String> {
    let body = text.strip_suffix('\n').unwrap_or(text);
    let is_plain = |line: &str| line.chars().all(is_printable) && line == line.trim_end();
    if !body.contains('\n') || body != body.trim() || !body.split('\n').all(is_plain) {
        return None;
    }
    let line = |line| format!("{:indent$}{line}", "").trim_end().to_owned() + "\n";
    let head = if body == text { "|-\n" } else { "|\n" };
    Some(head.to_owned() + &body.split('\n').map(line).collect::<String>())
}

/// Makes a list item of lines that are indented two more than its dash.
pub(super) fn item(body: &str, indent: usize) -> String {
    format!("{}- {}", " ".repeat(indent), body.trim_start_matches(' '))
}

pub(super) fn comment(text: Option<&str>, indent: usize) -> String {
    let line = |line: &str| {
        let line = line.replace(|c| !is_printable(c), " ");
        format!("{:indent$}# {line}", "").trim_end().to_owned() + "\n"
    };
    text.into_iter().flat_map(str::lines).map(line).collect()
}

fn block(value: &Json, indent: usize) -> String {
    let of_item = |value| {
        let line = inline(value, WIDTH.saturating_sub(indent + 2)).map(|line| line + "\n");
        item(&line.unwrap_or_else(|| block(value, indent + 2)), indent)
    };
    match value {
        Json::Object(members) => members.iter().map(|(k, v)| entry(k, v, indent)).collect(),
        _ => value
            .as_array()
            .into_iter()
            .flatten()
            .map(of_item)
            .collect(),
    }
}

/// None for a list or a map that needs more than `room`.
fn inline(value: &Json, room: usize) -> Option<String> {
    let mut line = String::new();
    let mut add = |lead: String, part: &Json| {
        line += &lead;
        line += &(inline(part, room.checked_sub(line.len() + 2)?)? + ", ");
        (line.len() + 2 <= room).then_some(())
    };
    match value {
        Json::String(text) => Some(scalar(text)),
        Json::Array(items) if !items.is_empty() => {
            items.iter().try_for_each(|item| add(String::new(), item))?;
            Some(format!("[{}]", &line[..line.len() - 2]))
        }
        Json::Object(members)
            if (members.values()).any(|v| v.as_str().is_some_and(|t| literal(t, 0).is_some())) =>
        {
            None
        }
        Json::Object(members) if !members.is_empty() => {
            members
                .iter()
                .try_for_each(|(key, value)| add(scalar(key) + ": ", value))?;
            Some(format!("{{ {} }}", &line[..line.len() - 2]))
        }
        other => Some(other.to_string()),
    }
}

fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || "$/_".contains(c))
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " $/_.-()".contains(c))
        && !text.ends_with(' ')
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    if text.contains(['\\', '"']) && !text.contains('\'') && text.chars().all(is_printable) {
        return format!("'{text}'");
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if is_printable(character) => quoted.push(character),
            _ => quoted += &format!("\\u{:04X}", u32::from(character)),
        }
    }
    quoted + "\""
}

/// False too of what has no width or joins its neighbour, so that a reader sees it.
fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{a0}' | '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202f}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
