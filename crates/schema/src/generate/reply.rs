//! The body of an API's reply: a full one from its schema, and sparser ones that it may also send.

use std::collections::HashSet;

use mcp_parity_model::Json;

use crate::generate::example::full_example;
use crate::generate::shape::{Alternative, ValueShape};

const MAX_DEPTH: usize = 4;

/// A value of the schema with every optional member, from its examples where it has them.
pub fn example_reply(schema: &Json) -> Json {
    full_example(&ValueShape::of(schema))
}

/// A reply with one part emptied or left out.
#[derive(Debug, Clone)]
pub struct SparseReply {
    /// As in "`size` is null".
    pub change: String,
    pub body: Json,
    /// The schema, or another item of the same list, shows that the API sends such a reply.
    pub is_known: bool,
}

/// One for each list and member of `body`, the outer ones first. Without a schema, nulls are a guess.
pub fn sparse_replies(body: &Json, schema: Option<&Json>, most: usize) -> Vec<SparseReply> {
    let shape = schema.map(ValueShape::of);
    let mut replies = sparser(
        body,
        "the reply",
        shape.as_ref(),
        &[],
        Budget {
            depth: MAX_DEPTH,
            most,
        },
    );
    let mut told = HashSet::new();
    replies.retain(|reply| told.insert(reply.change.clone()));
    replies.sort_by_key(|reply| !reply.is_known);
    replies
}

#[derive(Clone, Copy)]
struct Budget {
    depth: usize,
    most: usize,
}

/// `siblings` are the items of the list that `value` is the first of.
fn sparser(
    value: &Json,
    name: &str,
    shape: Option<&ValueShape>,
    siblings: &[Json],
    budget: Budget,
) -> Vec<SparseReply> {
    let mut found = Vec::new();
    let Some(depth) = budget.depth.checked_sub(1) else {
        return found;
    };
    let budget = Budget { depth, ..budget };
    match value {
        Json::Array(items) if !items.is_empty() => {
            let may_be_empty = shape.is_none_or(
                |shape| !matches!(shape.main(), Alternative::List(list) if list.min > 0),
            );
            found.extend(may_be_empty.then(|| SparseReply {
                change: format!("{name} is an empty list"),
                body: Json::Array(Vec::new()),
                is_known: true,
            }));
            for inner in sparser(
                &items[0],
                name,
                shape.and_then(|shape| shape.item(0)),
                items,
                budget,
            ) {
                let body = Json::Array(
                    [inner.body]
                        .into_iter()
                        .chain(items[1..].iter().cloned())
                        .collect(),
                );
                found.push(SparseReply { body, ..inner });
            }
        }
        Json::Object(members) => {
            let mut deeper = Vec::new();
            for (key, member) in members
                .iter()
                .filter(|(_, member)| !member.is_null())
                .take(budget.most)
            {
                let (declared, name) = (
                    shape.and_then(|shape| shape.member(key)),
                    format!("`{key}`"),
                );
                let with = |member: Option<Json>| {
                    let mut members = members.clone();
                    match member {
                        Some(member) => members.insert(key.clone(), member),
                        None => members.shift_remove(key),
                    };
                    Json::Object(members)
                };
                let is_nullable = declared.is_some_and(|one| one.shape.takes_type_of(&Json::Null))
                    || siblings
                        .iter()
                        .any(|item| item.get(key).is_some_and(Json::is_null));
                if is_nullable || shape.is_none() {
                    found.push(SparseReply {
                        change: format!("{name} is null"),
                        body: with(Some(Json::Null)),
                        is_known: is_nullable,
                    });
                }
                if declared.is_some_and(|one| !one.required)
                    || siblings.iter().any(|item| item.get(key).is_none())
                {
                    found.push(SparseReply {
                        change: format!("{name} is absent"),
                        body: with(None),
                        is_known: true,
                    });
                }
                if deeper.len() < budget.most {
                    let inner = sparser(member, &name, declared.map(|one| &one.shape), &[], budget);
                    deeper.extend(inner.into_iter().map(|inner| SparseReply {
                        body: with(Some(inner.body)),
                        ..inner
                    }));
                }
            }
            found.extend(deeper);
        }
        _ => {}
    }
    found.truncate(budget.most);
    found
}
