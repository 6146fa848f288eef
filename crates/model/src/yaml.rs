//! Writes JSON as YAML: on one line where it fits, with numbers as they were spelled.

use unicode_width::UnicodeWidthStr;

use crate::{Json, is_unsafe_to_print};

const WIDTH: usize = 100;
/// YAML looks no further than 1024 bytes for the colon after a key.
const LONGEST_KEY: usize = 1000;
/// Words that some reader of YAML does not read as text.
const RESERVED: [&str; 12] = [
    "null", "true", "false", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity",
];

/// The lines of `key: value`, indented.
pub fn entry(key: &str, value: &Json, indent: usize) -> String {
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
pub fn item(body: &str, indent: usize) -> String {
    format!("{}- {}", " ".repeat(indent), body.trim_start_matches(' '))
}

/// The lines of `text` as comments, indented.
pub fn comment(text: Option<&str>, indent: usize) -> String {
    let line = |line: &str| {
        let line = line.replace(|c| !is_printable(c), " ");
        format!("{:indent$}# {line}", "").trim_end().to_owned() + "\n"
    };
    text.into_iter().flat_map(str::lines).map(line).collect()
}

/// The lines of a list item in flow style, `- { a: 1, b: 2 }`, broken after commas to fit `width`.
pub fn flow_item(value: &Json, width: usize) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), "-".to_owned());
    for (index, part) in flow(value).lines().enumerate() {
        if index > 0 && line.width() + 1 + part.width() > width {
            lines.push(std::mem::replace(&mut line, "   ".to_owned()));
        }
        line.extend([" ", part]);
    }
    lines.push(line);
    lines
}

/// Flow style, with a line break after each comma that separates two values.
fn flow(value: &Json) -> String {
    match value {
        Json::String(text) => scalar(text),
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(",\n")),
        Json::Object(members) if !members.is_empty() => {
            let pairs = members
                .iter()
                .map(|(k, v)| format!("{}: {}", scalar(k), flow(v)));
            format!("{{ {} }}", Vec::from_iter(pairs).join(",\n"))
        }
        other => other.to_string(),
    }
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

/// A string in the lightest spelling that reads back as that string.
pub fn scalar(text: &str) -> String {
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
            ..='\u{ffff}' => quoted += &format!("\\u{:04X}", u32::from(character)),
            _ => quoted += &format!("\\U{:08X}", u32::from(character)),
        }
    }
    quoted + "\""
}

/// Whether a character is written as it is. Invisible and combining ones are escaped, so that a
/// reader sees them.
fn is_printable(character: char) -> bool {
    !is_unsafe_to_print(character)
        && !matches!(character, '\u{a0}' | '\u{300}'..='\u{36f}' | '\u{2000}'..='\u{200d}' | '\u{202f}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}
