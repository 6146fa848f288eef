//! Values as the page shows them: text, since a script would round numbers, and of bounded size.

use std::borrow::Cow;
use std::ops::Range;

use mcp_parity_model::Json;
use serde::Serialize;

use super::words;

/// A value up to this many bytes is shown whole.
const WHOLE: usize = 8 * 1024;
/// What is kept of a longer one, before and after a difference.
const BEFORE: usize = 160;
const AFTER: usize = 2 * 1024;
const LINE: usize = 120;

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct ValueView {
    #[serde(rename = "type")]
    type_name: &'static str,
    parts: Vec<ValuePart>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum ValuePart {
    Changed(String),
    /// This many bytes are left out.
    Cut(usize),
    #[serde(untagged)]
    Plain(String),
}

impl ValueView {
    pub(super) fn new(json: &Json) -> Self {
        Self::opening(json.type_name(), &text_of(json))
    }

    /// On one line, if it fits one.
    pub(super) fn brief(json: &Json) -> Self {
        match json.to_string() {
            line if line.len() <= LINE && json.as_str().is_none() => {
                Self::opening(json.type_name(), &line)
            }
            _ => Self::new(json),
        }
    }

    pub(super) fn text(text: &str) -> Self {
        Self::opening("string", text)
    }

    fn opening(type_name: &'static str, text: &str) -> Self {
        let end = text.floor_char_boundary(WHOLE);
        let mut parts = vec![ValuePart::Plain(text[..end].to_owned())];
        parts.extend((end < text.len()).then(|| ValuePart::Cut(text.len() - end)));
        Self { type_name, parts }
    }

    /// The values with their differing words marked, and long ones cut around their differences.
    pub(super) fn contrasted(values: &[Option<&Json>]) -> Vec<Option<Self>> {
        let texts: Vec<_> = values.iter().flatten().map(|json| text_of(json)).collect();
        let mut parts = contrast(&texts).into_iter();
        let shown = values.iter().map(|json| {
            Some(Self {
                type_name: (*json)?.type_name(),
                parts: parts.next()?,
            })
        });
        shown.collect()
    }
}

fn text_of(json: &Json) -> Cow<'_, str> {
    json.as_str()
        .map_or_else(|| format!("{json:#}").into(), Cow::Borrowed)
}

fn contrast(texts: &[Cow<'_, str>]) -> Vec<Vec<ValuePart>> {
    let mut parts: Vec<Vec<ValuePart>> = texts.iter().map(|_| Vec::new()).collect();
    let mut shown = vec![0; texts.len()];
    for window in windows(texts) {
        let within = |text: &str| {
            text.floor_char_boundary(window.start)..text.floor_char_boundary(window.end)
        };
        let pieces: Vec<_> = texts.iter().map(|text| &text[within(text)]).collect();
        let continued = texts.iter().all(|text| text.len() > window.end);
        for (index, runs) in words::mark(&pieces, continued).into_iter().enumerate() {
            let range = within(&texts[index]);
            parts[index].extend(cut(shown[index]..range.start));
            parts[index].extend(runs.into_iter().map(|run| match run {
                (text, true) => ValuePart::Changed(text),
                (text, false) => ValuePart::Plain(text),
            }));
            shown[index] = range.end;
        }
    }
    for (index, text) in texts.iter().enumerate() {
        parts[index].extend(cut(shown[index]..text.len()));
    }
    parts
}

fn cut(range: Range<usize>) -> Option<ValuePart> {
    (!range.is_empty()).then(|| ValuePart::Cut(range.len()))
}

/// The byte ranges to show, in order. They hold the first difference of every two texts.
fn windows(texts: &[Cow<'_, str>]) -> Vec<Range<usize>> {
    let mut starts = Vec::new();
    if texts.iter().any(|text| text.len() > WHOLE) {
        // Wherever any two texts part, two that are neighbours in sorted order do.
        let mut sorted: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        sorted.sort_unstable();
        sorted.dedup();
        starts.extend(sorted.windows(2).map(|pair| {
            let bytes = pair[0].bytes().zip(pair[1].bytes());
            bytes.take_while(|(a, b)| a == b).count()
        }));
        starts.sort_unstable();
    }
    let mut windows: Vec<Range<usize>> = Vec::new();
    for at in starts {
        let window = at.saturating_sub(BEFORE)..at + AFTER;
        match windows.last_mut() {
            Some(last) if last.end >= window.start => last.end = window.end,
            _ => windows.push(window),
        }
    }
    if windows.is_empty() {
        windows.push(0..WHOLE);
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(value: &ValueView) -> Vec<&str> {
        let texts = value.parts.iter().filter_map(|part| match part {
            ValuePart::Changed(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    #[test]
    fn numbers_keep_their_spelling_and_types_stay_apart() {
        let values = ["9007199254740993", "2.0", r#""2.0""#, "null"];
        let values = values.map(|text| ValueView::new(&Json::parse(text).unwrap()));
        assert_eq!(
            serde_json::to_value(values).unwrap(),
            serde_json::json!([
                { "type": "number", "parts": ["9007199254740993"] },
                { "type": "number", "parts": ["2.0"] },
                { "type": "string", "parts": ["2.0"] },
                { "type": "null", "parts": ["null"] },
            ])
        );
    }

    #[test]
    fn an_absent_value_keeps_its_place() {
        let shown = ValueView::contrasted(&[None, Some(&Json::Null)]);
        assert_eq!(shown, [None, Some(ValueView::new(&Json::Null))]);
    }

    #[test]
    fn long_values_are_cut_around_the_first_difference_of_every_pair() {
        let filler = "日本 ".repeat(20_000);
        let texts = [("one", "two"), ("ONE", "two"), ("one", "TWO")]
            .map(|(early, late)| format!("{filler}{early} {filler}{late} {filler}"));
        let values = texts.clone().map(Json::from);
        let shown = ValueView::contrasted(&values.each_ref().map(Some));
        let shown: Vec<_> = shown.iter().flatten().collect();

        let marked: Vec<_> = shown.iter().map(|value| changed(value)).collect();
        assert_eq!(marked, [vec!["one", "two"], vec!["ONE"], vec!["TWO"]]);
        for (value, text) in shown.iter().zip(&texts) {
            let (mut kept, mut left_out) = (0, 0);
            for part in &value.parts {
                match part {
                    ValuePart::Changed(text) | ValuePart::Plain(text) => kept += text.len(),
                    ValuePart::Cut(bytes) => left_out += bytes,
                }
            }
            assert!(kept < WHOLE);
            assert_eq!(kept + left_out, text.len());
        }
    }
}
