//! Resolves `$ref`s within one schema. A reference to another document is never followed.

use std::borrow::Cow;
use std::collections::HashMap;

use mcp_parity_model::{Json, Object, pointer};
use percent_encoding::percent_decode_str;

use crate::normal::weight;
use crate::walk::visit;

/// How much JSON, in bytes, following references may copy. They can multiply a schema without end.
pub(crate) const MAX_COPIED: usize = 2_000_000;

/// The part of `root` that a `$ref` names. `None` if it leads nowhere, to an anchor, or to
/// another document.
pub fn resolve<'a>(root: &'a Json, reference: &str) -> Option<&'a Json> {
    root.at_pointer(&local_pointer(root, reference)?)
}

/// A copy of the target of each `$ref`, by the reference's text, for a reader that has no resolver.
pub fn reference_targets(root: &Json) -> Object {
    let (mut targets, mut unvisited, mut copied) = (Object::new(), vec![root], 0);
    while let Some(part) = unvisited.pop() {
        visit(part, &mut |_, schema| {
            if let Some(reference) = schema.str_at("$ref")
                && copied < MAX_COPIED
                && !targets.contains_key(reference)
                && let Some(target) = resolve(root, reference)
            {
                copied += weight(target);
                targets.insert(reference.to_owned(), target.clone());
                unvisited.push(target);
            }
        });
    }
    targets
}

/// What follows the `#` in a reference to `root` itself, which may begin with the root's `$id`.
pub(crate) fn local_fragment<'a>(root: &Json, reference: &'a str) -> Option<&'a str> {
    let (document, fragment) = reference.split_once('#')?;
    (document.is_empty() || root.str_at("$id") == Some(document)).then_some(fragment)
}

/// The JSON Pointer in a local reference: `#/$defs/Node%3CT%3E` gives `/$defs/Node<T>`.
pub(crate) fn local_pointer<'a>(root: &Json, reference: &'a str) -> Option<Cow<'a, str>> {
    let pointer = percent_decode_str(local_fragment(root, reference)?).decode_utf8_lossy();
    (pointer.is_empty() || pointer.starts_with('/')).then_some(pointer)
}

/// An inner `$id` changes what `#` means.
pub(crate) fn moves_the_base(schema: &Json) -> bool {
    schema.str_at("$id").or(schema.str_at("id")).is_some()
}

/// A reference into the schema itself that leads nowhere.
pub fn dangling_reference(root: &Json) -> Option<&str> {
    let (mut dangling, mut is_sure) = (None, true);
    visit(root, &mut |path, schema| {
        is_sure &= path.is_empty() || !moves_the_base(schema);
        let leads_nowhere = |reference: &&str| {
            local_pointer(root, reference).is_some() && resolve(root, reference).is_none()
        };
        dangling = dangling.or(schema.str_at("$ref").filter(leads_nowhere));
    });
    dangling.filter(|_| is_sure)
}

/// The pointer of a `$ref` that leads into a cycle.
pub fn recursive_reference(root: &Json) -> Option<String> {
    let mut references = Vec::new();
    visit(root, &mut |path, schema| {
        let target = schema
            .str_at("$ref")
            .and_then(|uri| local_pointer(root, uri));
        references.extend(target.map(|target| (pointer(path) + "/$ref", target)));
    });
    // A target is finite once all references inside it lead to finite ones. The rest are not.
    let mut waiting: HashMap<&str, usize> = references.iter().map(|(_, to)| (&**to, 0)).collect();
    let mut users = HashMap::<&str, Vec<&str>>::new();
    for (place, target) in &references {
        for (end, _) in place.match_indices('/') {
            if let Some(count) = waiting.get_mut(&place[..end]) {
                *count += 1;
                users.entry(target).or_default().push(&place[..end]);
            }
        }
    }
    let leaves = waiting.iter().filter(|(_, count)| **count == 0);
    let mut finite: Vec<_> = leaves.map(|(target, _)| *target).collect();
    while let Some(target) = finite.pop() {
        for user in users.remove(target).unwrap_or_default() {
            let count = waiting.entry(user).or_default();
            *count -= 1;
            finite.extend((*count == 0).then_some(user));
        }
    }
    let endless = references.iter().find(|(_, target)| waiting[&**target] > 0);
    endless.map(|(place, _)| place.clone())
}
