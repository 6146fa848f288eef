//! `structuredContent`, which often only repeats the content.

use std::rc::Rc;

use mcp_parity_model::{DifferenceKind, Json};

use super::content::{Content, STRUCTURED, TextBlock};
use crate::ledger::DifferenceList;
use crate::partition::{SideValue, partition, partition_by};
use crate::path::Path;
use crate::phrase::by_group;
use crate::settings::Marks;
use crate::tool::SDK_WRAPPER_KEY;
use crate::tree::{Builder, Inherited, Node, Role};
use crate::walk::walk;

const PATH: Path = Path::top(STRUCTURED);

#[derive(Clone, Copy, PartialEq)]
enum Relation<'a> {
    Absent,
    /// It is the content over again.
    Bare,
    /// It is the content under one key, as a string or not.
    Wrapped {
        key: &'a str,
        as_text: bool,
    },
    /// It says something of its own.
    Own,
}

/// One side's `structuredContent`.
pub(super) struct Structured<'a> {
    side: usize,
    node: Node<'a>,
    relation: Relation<'a>,
    content: &'a Content<'a>,
    /// The text is ignored, so what repeats it is all there is to compare.
    stands_alone: bool,
}

impl<'a> Structured<'a> {
    pub(super) fn new(
        side: usize,
        content: &'a Content<'a>,
        builder: &Builder<'a>,
        marks: &Marks,
        root: &Rc<Inherited>,
    ) -> Self {
        let raw = content.result.get(STRUCTURED);
        let node = raw.and_then(|raw| builder.node(raw, Role::Data, marks.key(STRUCTURED), root));
        let relation = node.as_ref().map_or(Relation::Absent, |node| {
            // What is ignored or masked may be all that keeps it from repeating the text.
            let loosely_repeats = || {
                let parsed = content.sole()?.parsed.as_ref()?;
                let twin = builder.node(parsed, Role::Data, marks.key(STRUCTURED), root)?;
                Some(twin.fingerprint == node.fingerprint && twin.to_json() == node.to_json())
            };
            match relation(node.raw, content) {
                Relation::Own if loosely_repeats() == Some(true) => Relation::Bare,
                relation => relation,
            }
        });
        let is_ignored = |block: &TextBlock| marks.ignores(&block.location.key("text"));
        Self {
            side,
            node: node.unwrap_or_else(|| Node::absent(root)),
            relation,
            content,
            stands_alone: relation == Relation::Bare && content.sole().is_some_and(is_ignored),
        }
    }

    fn cell(&self) -> SideValue<'_> {
        SideValue {
            side: self.side,
            node: &self.node,
        }
    }

    fn authors_key(&self) -> Option<&str> {
        match self.relation {
            Relation::Wrapped { key, .. } if key != SDK_WRAPPER_KEY => Some(key),
            _ => None,
        }
    }

    fn shares_a_key_with(&self, other: &Self) -> bool {
        let mut members = self.node.members().iter();
        members.any(|member| other.node.member(&member.key).is_some())
    }
}

fn relation<'a>(structured: &'a Json, content: &Content) -> Relation<'a> {
    if repeats(structured, content) {
        return Relation::Bare;
    }
    let only_member = structured.as_object().filter(|members| members.len() == 1);
    match only_member.and_then(|members| members.first()) {
        Some((key, value)) if repeats(value, content) => Relation::Wrapped {
            key,
            as_text: value.as_str().is_some(),
        },
        _ => Relation::Own,
    }
}

fn repeats(value: &Json, content: &Content) -> bool {
    let blocks = content.result.items_at("content");
    let texts: Vec<_> = content.texts().collect();
    let is_text_of = |value: &Json, block: &TextBlock| match &block.parsed {
        _ if value == block.text => true,
        Some(parsed) => parsed == value,
        None => (block.text.as_str()).is_some_and(|text| Json::parse(text).as_ref() == Ok(value)),
    };
    match (value, texts.as_slice()) {
        (_, [sole]) if is_text_of(value, sole) => true,
        (Json::Null, []) => blocks.is_empty(),
        (Json::String(joined), [_, _, ..]) => {
            let texts: Vec<_> = texts.iter().filter_map(|b| b.text.as_str()).collect();
            *joined == texts.join("\n")
        }
        (Json::Array(items), _) if items.len() == blocks.len() => {
            let mut pairs = items.iter().zip(&texts);
            items == blocks
                || (items.len() == texts.len() && pairs.all(|(item, b)| is_text_of(item, b)))
        }
        _ => false,
    }
}

pub(super) fn compare(ledger: &mut DifferenceList, sides: &[Structured]) {
    let (own, plain): (Vec<_>, Vec<_>) = sides.iter().partition(|s| s.relation == Relation::Own);
    compare_wrappers(ledger, &plain);

    // A repeat is looked into only where that can show what the content has not.
    let (looked_into, unlike): (Vec<_>, Vec<_>) = sides.iter().partition(|side| {
        side.relation == Relation::Own
            || side.stands_alone
            || own.iter().any(|other| side.shares_a_key_with(other))
    });
    if !own.is_empty() && !unlike.is_empty() {
        let kind = match unlike.iter().all(|side| side.relation == Relation::Absent) {
            true => DifferenceKind::Missing,
            false => DifferenceKind::Value,
        };
        ledger.split(kind, &PATH, &[cells(&own), cells(&unlike)]);
    }
    walk(ledger, &PATH, &cells(&looked_into));
}

/// Among sides whose `structuredContent` is absent or only repeats the content.
fn compare_wrappers(ledger: &mut DifferenceList, sides: &[&Structured]) {
    let authored = sides.iter().filter(|side| side.authors_key().is_some());
    let same_design = |a: &&Structured, b: &&Structured| {
        let same_content = || a.content.result.get("content") == b.content.result.get("content");
        a.relation == b.relation && (a.node.raw == b.node.raw || !same_content())
    };
    let mut designs = partition(&authored.copied().collect::<Vec<_>>(), same_design);
    if designs.len() < 2 {
        // Under the SDK's key too, a client that reads it gets another type.
        let of_sdk = sides.iter().filter(|side| {
            matches!(
                side.relation,
                Relation::Wrapped {
                    key: SDK_WRAPPER_KEY,
                    ..
                }
            )
        });
        designs = partition_by(&Vec::from_iter(of_sdk.copied()), |side| side.relation);
    }
    if designs.len() > 1 {
        let groups: Vec<_> = designs.iter().map(|group| cells(group)).collect();
        return ledger.split_telling(DifferenceKind::Value, &PATH, &groups, |difference| {
            let wrapper = by_group(difference, |wrapper| {
                let member = wrapper.and_then(|wrapper| wrapper.as_object()?.first());
                let told = member.map(|(key, value)| format!("`{key}` ({})", value.type_name()));
                told.unwrap_or_else(|| "an ignored key".to_owned())
            });
            Some(format!("the content is repeated under {wrapper}"))
        });
    }
    let relations = partition_by(sides, |side| side.relation);
    let groups: Vec<_> = relations.iter().map(|group| cells(group)).collect();
    ledger.split(DifferenceKind::Wrapper, &PATH, &groups);
}

fn cells<'a>(sides: &[&'a Structured]) -> Vec<SideValue<'a>> {
    sides.iter().map(|side| side.cell()).collect()
}
