//! Pairs the entries of two lists, and compares prompts and resources.

use std::collections::HashMap;

use mcp_parity_model::{Inventory, Json};

use crate::changes::Class;
use crate::changes::log::{ChangeLog, differing, transition};
use crate::changes::tools::compare_tools;

/// Entries by their names, in the order listed.
pub(crate) struct NamedItems<'a> {
    pub(crate) removed: Vec<(&'a str, &'a Json)>,
    pub(crate) kept: Vec<(&'a str, &'a Json, &'a Json)>,
    pub(crate) added: Vec<(&'a str, &'a Json)>,
}

impl<'a> NamedItems<'a> {
    /// `what` names the list in a message, and `key` is the member that names an entry.
    fn of(log: &mut ChangeLog, what: &str, key: &str, lists: [&'a [Json]; 2]) -> Self {
        let named = |list: &'a [Json]| list.iter().filter_map(|one| Some((one.str_at(key)?, one)));
        let [old, new] = lists.map(|list| named(list).collect::<HashMap<_, _>>());
        if old.len() + new.len() < lists[0].len() + lists[1].len() {
            log.skip(format!("{what}: an entry has no `{key}`, or shares it"));
        }
        let (kept, removed): (Vec<_>, _) = named(lists[0]).partition(|(n, _)| new.contains_key(n));
        Self {
            removed,
            kept: kept.iter().map(|(n, one)| (*n, *one, new[n])).collect(),
            added: (named(lists[1]).filter(|(name, _)| !old.contains_key(name))).collect(),
        }
    }
}

pub(crate) fn compare_lists<'a>(log: &mut ChangeLog, old: &'a Inventory, new: &'a Inventory) {
    let listing =
        |log: &mut ChangeLog, method: &str, key, list: fn(&'a Inventory) -> &'a [Json]| {
            let mut listing = NamedItems::of(log, method, key, [list(old), list(new)]);
            // What seems to be missing may be on a page that was not read.
            if old.incomplete.iter().any(|unread| unread == method) {
                log.skip(format!("{method}: the baseline's list is incomplete"));
                listing.added.clear();
            }
            if new.incomplete.iter().any(|unread| unread == method) {
                log.skip(format!("{method}: the new list is incomplete"));
                listing.removed.clear();
            }
            listing
        };
    let tools = listing(log, "tools/list", "name", |all| &all.tools);
    compare_tools(log, tools);
    let prompts = listing(log, "prompts/list", "name", |all| &all.prompts);
    compare_prompts(log, prompts);
    let resources = listing(log, "resources/list", "uri", |all| &all.resources);
    compare_resources(log, "resource", resources);
    let method = "resources/templates/list";
    let templates = listing(log, method, "uriTemplate", |all| &all.resource_templates);
    compare_resources(log, "resource template", templates);
}

/// Compares the members that all entries can have, and any unknown ones, but not those in `own`.
pub(crate) fn compare_labels(
    log: &mut ChangeLog,
    subject: &str,
    old: &Json,
    new: &Json,
    own: &[&str],
) {
    for (key, a, b) in differing(Some(old), Some(new)).filter(|(key, ..)| !own.contains(key)) {
        let class = match key {
            "description" => {
                log.prose(subject, key, [old.str_at(key), new.str_at(key)]);
                continue;
            }
            "title" | "icons" | "name" => Class::TitleChanged,
            "annotations" => Class::AnnotationChanged,
            "mimeType" if a.is_some() => Class::ResourceTypeChanged,
            "mimeType" => Class::AnnotationChanged,
            _ => Class::DefinitionChanged,
        };
        log.add(class, subject, transition(key, a, b));
    }
}

fn compare_prompts(log: &mut ChangeLog, prompts: NamedItems) {
    for (name, _) in prompts.removed {
        let subject = format!("prompt {name}");
        log.removal(Class::PromptRemoved, &subject, "is no longer listed");
    }
    for (name, old, new) in prompts.kept {
        let subject = format!("prompt {name}");
        compare_labels(log, &subject, old, new, &["arguments"]);
        let arguments = [old, new].map(|prompt| prompt.items_at("arguments"));
        let arguments = NamedItems::of(log, &subject, "name", arguments);
        compare_arguments(log, &subject, arguments);
    }
    for (name, _) in prompts.added {
        log.add(Class::PromptAdded, &format!("prompt {name}"), "is new");
    }
}

fn compare_arguments(log: &mut ChangeLog, prompt: &str, arguments: NamedItems) {
    let subject = |name| format!("{prompt}, argument {name}");
    let is_required = |argument: &Json| argument.get("required") == Some(&Json::Bool(true));
    for (name, _) in arguments.removed {
        let message = "is no longer declared";
        log.add(Class::PromptArgumentRemoved, &subject(name), message);
    }
    for (name, old, new) in arguments.kept {
        compare_labels(log, &subject(name), old, new, &["required"]);
        let (class, message) = match (is_required(old), is_required(new)) {
            (false, true) => (Class::PromptArgumentRequired, "is now required"),
            (true, false) => (Class::PromptArgumentOptional, "is now optional"),
            _ => continue,
        };
        log.add(class, &subject(name), message);
    }
    for (name, new) in arguments.added {
        let (class, message) = match is_required(new) {
            true => (Class::PromptArgumentRequired, "is new, and required"),
            false => (Class::PromptArgumentAdded, "is new, and optional"),
        };
        log.add(class, &subject(name), message);
    }
}

fn compare_resources(log: &mut ChangeLog, kind: &str, resources: NamedItems) {
    for (uri, _) in resources.removed {
        let subject = format!("{kind} {uri}");
        log.removal(Class::ResourceRemoved, &subject, "is no longer listed");
    }
    for (uri, old, new) in resources.kept {
        // The size and the time of the last change belong to the content.
        let [old, new] = [old, new].map(|resource| {
            let mut members = resource.as_object().cloned().unwrap_or_default();
            if let Some(Json::Object(annotations)) = members.get_mut("annotations") {
                annotations.shift_remove("lastModified");
            }
            Json::Object(members)
        });
        compare_labels(log, &format!("{kind} {uri}"), &old, &new, &["size"]);
    }
    for (uri, _) in resources.added {
        log.add(Class::ResourceAdded, &format!("{kind} {uri}"), "is new");
    }
}
