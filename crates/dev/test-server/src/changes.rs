//! Subscriptions: those of a session, and the streams of the stateless revision.

use std::time::Duration;

use serde_json::{Value, json};

use crate::rpc::{Answer, Outlet, Request, notification, reserved};
use crate::session::Session;

pub(crate) fn follow(session: &Session, request: &Request, follows: bool) -> Answer {
    let uri = request.text("uri")?.to_owned();
    session.inbox.update(|mail| match follows {
        true => mail.subscribed.insert(uri),
        false => mail.subscribed.remove(&uri),
    });
    Ok(json!({}))
}

/// Tells whoever has asked that a resource has changed, or else a list.
pub(crate) fn announce(session: &Session, request: &Request, outlet: &dyn Outlet, what: &str) {
    let is_resource = what.contains("://");
    let is_due = session.inbox.update(|mail| {
        mail.changes.push(what.to_owned());
        !is_resource || mail.subscribed.contains(what)
    });
    if is_due && !request.is_stateless() {
        outlet.send(&news(what));
    }
}

fn news(what: &str) -> Value {
    match what.contains("://") {
        true => notification("notifications/resources/updated", json!({ "uri": what })),
        false => notification(&format!("notifications/{what}/list_changed"), json!({})),
    }
}

/// Serves `subscriptions/listen` until it is cancelled. Changes of the prompts are not offered.
pub(crate) fn listen(session: &Session, request: &Request, outlet: &dyn Outlet) -> Answer {
    let send = |mut message: Value| {
        message["params"]["_meta"] = json!({ reserved("subscriptionId"): request.id });
        outlet.send(&message);
    };
    let mut granted = request.params["notifications"].clone();
    if let Some(filter) = granted.as_object_mut() {
        filter.shift_remove("promptsListChanged");
    }
    let inbox = &session.inbox;
    let mut next = inbox.update(|mail| mail.changes.len());
    let params = json!({ "notifications": granted });
    send(notification(
        "notifications/subscriptions/acknowledged",
        params,
    ));
    loop {
        inbox.wait(request.id, Duration::MAX, |mail| mail.changes.len() > next)?;
        let what = inbox.update(|mail| mail.changes[next].clone());
        next += 1;
        let mut uris = granted["resourceSubscriptions"]
            .as_array()
            .into_iter()
            .flatten();
        if granted[format!("{what}ListChanged")] == true || uris.any(|uri| *uri == what) {
            send(news(&what));
        }
    }
}
