//! The texts of a result, and the several names that its parts go by.

use mcp_parity_model::{Json, Location, Segment};
use serde_json::Value;

use crate::settings::{Comparer, Mark, Marks, Rules};

pub(super) const STRUCTURED: &str = "structuredContent";

pub(super) struct Content<'a> {
    pub(super) result: &'a Json,
    pub(super) blocks: Vec<TextBlock<'a>>,
}

pub(super) struct TextBlock<'a> {
    pub(super) location: Location,
    pub(super) text: &'a Json,
    /// The object or array that the text holds.
    pub(super) parsed: Option<Json>,
    /// The text of an embedded resource is no part of `$.text`.
    embedded: bool,
}

impl<'a> TextBlock<'a> {
    fn new(
        block: &'a Json,
        location: Location,
        embedded: bool,
        comparer: &Comparer,
    ) -> Option<Self> {
        let text = block.get("text")?;
        let written = text.as_str()?;
        let parse = |text: &str| {
            let may_be_json = text.trim_start().starts_with(['{', '[']);
            may_be_json.then(|| Json::parse(text).ok())?
        };
        Some(Self {
            location,
            text,
            parsed: parse(written).or_else(|| parse(&comparer.strip(written))),
            embedded,
        })
    }
}

impl<'a> Content<'a> {
    pub(super) fn new(result: &'a Json, comparer: &Comparer) -> Self {
        let mut blocks = Vec::new();
        for list in ["content", "contents", "messages"] {
            for (index, item) in result.items_at(list).iter().enumerate() {
                let location = Location::root().key(list).index(index);
                let (block, location) = match (list, item.get("content")) {
                    ("messages", Some(block)) => (block, location.key("content")),
                    ("messages", None) => continue,
                    _ => (item, location),
                };
                let resource = block.get("resource");
                let embedded = |of| TextBlock::new(of, location.key("resource"), true, comparer);
                blocks.extend(resource.and_then(embedded));
                blocks.extend(TextBlock::new(block, location, false, comparer));
            }
        }
        Self { result, blocks }
    }

    /// The blocks that make up `$.text`.
    pub(super) fn texts(&self) -> impl Iterator<Item = &TextBlock<'a>> {
        self.blocks.iter().filter(|block| !block.embedded)
    }

    pub(super) fn sole(&self) -> Option<&TextBlock<'a>> {
        let mut texts = self.texts();
        texts.next().filter(|_| texts.next().is_none())
    }

    /// The text of a tool error is `$.error.message`. An `exact` on `$.text` is meant for
    /// contents, and must not turn every refusal's wording into a divergence.
    fn marks_on_text(&self, rules: &Rules) -> Vec<Mark> {
        let mut marks = rules.select_as("text", &mut Value::Null).here;
        if self.result.get("isError") == Some(&Json::Bool(true)) {
            marks.retain(|mark| *mark != Mark::Exact);
            let error = rules.select_as("error", &mut Value::from_iter([("message", "")]));
            marks.extend(error.here.iter().chain(&error.key("message").here));
        }
        marks
    }

    /// The marks on the result, those written with another name for a part included.
    ///
    /// `$.json` and `$.structuredContent` stand in for each other only below their roots, so that
    /// ignoring one of them whole still compares the other.
    pub(super) fn marks(&self, rules: &Rules) -> Marks {
        let mut marks = Marks::default();
        let mut document = rules.document(self.result);
        let sole = self.sole().map(|block| &block.location);
        let text_marks = self.marks_on_text(rules);
        for block in &self.blocks {
            let mut on_text = Marks::default();
            if !block.embedded {
                on_text.here.clone_from(&text_marks);
            }
            if let Some(parsed) = &block.parsed {
                let mut json = rules.document(parsed);
                if sole == Some(&block.location) {
                    let on_json = marks.at(&block.location.key("json"));
                    on_json.merge(rules.select_as("json", &mut json));
                    on_json.merge(rules.select_as(STRUCTURED, &mut json).inside());
                }
                if let Some(Value::Object(members)) = value_at(&mut document, &block.location) {
                    members.insert("json".to_owned(), json);
                }
            }
            marks.at(&block.location.key("text")).merge(on_text);
        }
        marks.merge(rules.select(&document).inside());

        if let Some(structured) = document.get_mut(STRUCTURED) {
            let as_json = rules.select_as("json", structured);
            let text_is_json = self.sole().is_some_and(|block| block.parsed.is_some());
            let as_json = if text_is_json {
                as_json.inside()
            } else {
                as_json
            };
            marks.at(&Location::root().key(STRUCTURED)).merge(as_json);
        }
        // The lines of a text that holds an array are its items.
        for block in self.blocks.iter().filter(|block| block.parsed.is_some()) {
            let on_block = marks.at(&block.location);
            if on_block.key("text").has(Mark::Unordered) {
                let on_text = on_block.at(&Location::root().key("text"));
                on_text.here.retain(|mark| *mark != Mark::Unordered);
                let on_json = on_block.at(&Location::root().key("json"));
                on_json.here.push(Mark::Unordered);
            }
        }
        marks
    }
}

fn value_at<'v>(document: &'v mut Value, location: &Location) -> Option<&'v mut Value> {
    let mut segments = location.segments().iter();
    segments.try_fold(document, |value, segment| match segment {
        Segment::Key(key) => value.get_mut(key),
        Segment::Index(index) => value.get_mut(index),
    })
}
