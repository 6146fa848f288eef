//! The changes to a server as a whole: how it is reached, and what it declares.

use mcp_parity_model::{Access, Authorization, Inventory, Json, Transport, challenge_parameter};

use crate::changes::Class;
use crate::changes::lists::compare_lists;
use crate::changes::log::{ChangeLog, differing, transition};

pub(crate) const SERVER: &str = "server";

/// A server is slower only if it takes both so many more milliseconds, and so many times as long.
const SLOWER_BY: f64 = 100.0;
const SLOWER_TIMES: f64 = 1.25;

pub(crate) fn compare_inventories(log: &mut ChangeLog, old: &Inventory, new: &Inventory) {
    log.credentials_differ = old.authorization.authenticated != new.authorization.authenticated;
    compare_connection(log, old, new);
    compare_authorization(log, &old.authorization, &new.authorization);
    compare_capabilities(log, old, new);
    let instructions = [old, new].map(|one| one.instructions.as_deref());
    log.prose(SERVER, "instructions", instructions);
    compare_lists(log, old, new);
}

fn compare_connection(log: &mut ChangeLog, old: &Inventory, new: &Inventory) {
    if old.transport != new.transport {
        let class = match (old.transport, new.transport) {
            (Transport::Http, Transport::Sse) => Class::TransportDowngraded,
            _ => Class::TransportChanged,
        };
        let (old, new) = (old.transport, new.transport);
        let message = format!("its transport was {old}, is now {new}");
        log.add(class, SERVER, message);
    }
    if old.revision != new.revision {
        let (old, new) = (old.revision, new.revision);
        let class = match new > old {
            true => Class::RevisionRaised,
            false if old.is_stateless() && !new.is_stateless() => Class::RevisionDropped,
            false => Class::RevisionLowered,
        };
        let message = format!("its newest revision was {old}, is now {new}");
        log.add(class, SERVER, message);
    }
    if let (Some(old), Some(new)) = (old.latency, new.latency)
        && new - old >= SLOWER_BY
        && new >= old * SLOWER_TIMES
    {
        let message = format!("an idle request took {old:.0} ms, and now takes {new:.0} ms");
        log.add(Class::LatencyIncreased, SERVER, message);
    }
}

pub(crate) fn now_protected(log: &mut ChangeLog) {
    let message = "now refuses a client without credentials";
    log.add(Class::AuthorizationRequired, SERVER, message);
}

fn compare_authorization(log: &mut ChangeLog, old: &Authorization, new: &Authorization) {
    match (old.access, new.access) {
        (Access::Open, Access::Open) => {}
        (Access::Open, Access::Protected) => now_protected(log),
        (Access::Protected, Access::Open) => {
            let message = "now lets in a client without credentials";
            log.add(Class::AuthorizationDropped, SERVER, message);
        }
        (Access::Protected, Access::Protected) => compare_oauth(log, old, new),
        _ => log.skip("authorization: what a client without credentials meets is not known"),
    }
}

fn compare_oauth(log: &mut ChangeLog, old: &Authorization, new: &Authorization) {
    let [old_resource, new_resource] = [old, new].map(|one| one.resource_metadata.as_ref());
    compare_metadata(log, "protected resource", old_resource, new_resource);
    for issuer in &old.issuer_metadata {
        let name = issuer.get("issuer");
        let mut all = new.issuer_metadata.iter();
        let successor = (all.find(|one| one.get("issuer") == name)).or(new.issuer_metadata.first());
        // An issuer at another origin is not asked, so its metadata may well exist.
        let issuers = new_resource.map(|resource| resource.items_at("authorization_servers"));
        let has_moved = issuers.is_some_and(|all| name.is_some_and(|name| !all.contains(name)));
        if successor.is_some() || !has_moved {
            compare_metadata(log, "authorization server", Some(issuer), successor);
        }
    }
    let scope = |one: &Authorization| challenge_parameter(one.challenge.as_ref()?, "scope");
    let [old, new] = [old, new].map(|one| scope(one).map(Json::from));
    if old != new {
        let message = transition("scope", old.as_ref(), new.as_ref());
        log.add(Class::OauthMetadataChanged, "challenge", message);
    }
}

fn compare_metadata(log: &mut ChangeLog, of: &str, old: Option<&Json>, new: Option<&Json>) {
    let subject = format!("{of} metadata");
    if old.is_some() && new.is_none() {
        log.add(Class::OauthMetadataRemoved, &subject, "is no longer served");
        return;
    }
    for (key, old, new) in differing(old, new) {
        let lists = old
            .and_then(Json::as_array)
            .zip(new.and_then(Json::as_array));
        let within = |a: &[Json], b: &[Json]| a.iter().all(|item| b.contains(item));
        if !lists.is_some_and(|(a, b)| within(a, b) && within(b, a)) {
            let message = transition(key, old, new);
            log.add(Class::OauthMetadataChanged, &subject, message);
        }
    }
}

fn compare_capabilities(log: &mut ChangeLog, old: &Inventory, new: &Inventory) {
    // Each revision has its own optional capabilities.
    let removed = match old.revision == new.revision {
        true => Class::CapabilityRemoved,
        false => Class::CapabilityChanged,
    };
    for (name, a, b) in differing(Some(&old.capabilities), Some(&new.capabilities)) {
        let subject = format!("capability {name}");
        match (name, a, b) {
            (_, None, _) => {
                log.add(Class::CapabilityAdded, &subject, "is new");
            }
            ("tools" | "prompts" | "resources", _, None) => {
                log.removal(Class::ListRemoved, &subject, "is no longer declared");
            }
            ("experimental", Some(Json::Object(a)), None) if a.is_empty() => {}
            (_, _, None) => log.removal(removed, &subject, "is no longer declared"),
            _ => {
                for (feature, a, b) in differing(a, b) {
                    let is_on = |value: Option<&Json>| value.is_some_and(|v| *v != false.into());
                    let class = match (is_on(a), is_on(b)) {
                        (false, false) => continue,
                        (false, true) => Class::CapabilityAdded,
                        (true, false) if feature != "listChanged" => removed,
                        (true, _) => Class::CapabilityChanged,
                    };
                    log.add(class, &subject, transition(feature, a, b));
                }
            }
        }
    }
}
