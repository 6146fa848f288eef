//! `subscriptions/listen`, the one way that changes reach a stateless client.

use mcp_parity_model::Json;

use super::{cancel, logging, tasks_ext};
use crate::call::{Notice, WatchedRequest};
use crate::judge::RuleContext;
use crate::message::{Lenient, SUBSCRIPTION_ID};
use crate::recent::Recent;
use crate::rule::{R5, rules};
use crate::text::quote;

rules! {
    ACK_FIRST = "subscriptions/ack-first", Error, R5..=R5, "2026-07-28/basic/patterns/subscriptions#acknowledgment",
        "A subscription's first notification is its acknowledgement.",
        "Send `notifications/subscriptions/acknowledged` before registering the listener.";
    ACK_SUBSET = "subscriptions/ack-subset", Note, R5..=R5, "2026-07-28/basic/patterns/subscriptions#acknowledgment",
        "The acknowledgement grants nothing that was not asked for.",
        "Answer with the part of the client's filter that the server supports.";
    ID_TAGGED = "subscriptions/id-tagged", Error, R5..=R5, "2026-07-28/basic/patterns/subscriptions#receiving-notifications",
        "A subscription's notifications carry the id of its request.",
        "Copy the id, with its type, to `io.modelcontextprotocol/subscriptionId` in `_meta`.";
    FILTER_RESPECTED = "subscriptions/filter-respected", Error, R5..=R5, "2026-07-28/basic/patterns/subscriptions#opening-a-stream",
        "A change is told only to a subscription that asked for its kind.",
        "Check each listener's filter, and send nothing when there is no listener.";
    GRACEFUL_RESULT = "subscriptions/graceful-result", Warning, R5..=R5, "2026-07-28/basic/patterns/subscriptions#graceful-closure",
        "The result that ends a subscription carries its id.",
        "Put `io.modelcontextprotocol/subscriptionId` in the result's `_meta`.";
}

struct WatchedSubscription {
    filter: Json,
    is_acknowledged: bool,
}

/// By request id. Ended ones stay, since their notifications may still be on the way.
#[derive(Default)]
pub(crate) struct SubscriptionWatch {
    streams: Recent<WatchedSubscription>,
    has_any: bool,
}

/// The member of a filter that asks for this notification.
fn filter_key(method: &str) -> Option<&'static str> {
    Some(match method {
        "notifications/tools/list_changed" => "toolsListChanged",
        "notifications/prompts/list_changed" => "promptsListChanged",
        "notifications/resources/list_changed" => "resourcesListChanged",
        "notifications/resources/updated" => "resourceSubscriptions",
        "notifications/tasks" => "taskIds",
        _ => return None,
    })
}

fn asks_for(filter: &Json, key: &str) -> bool {
    filter.is_true(key) || !filter.items_at(key).is_empty()
}

impl SubscriptionWatch {
    pub(crate) fn sent(&mut self, message: &Json) {
        if message.str_at("method") == Some("subscriptions/listen") {
            let filter = message.member("params").member("notifications").clone();
            self.streams.insert(
                message.member("id"),
                WatchedSubscription {
                    filter,
                    is_acknowledged: false,
                },
            );
            self.has_any = true;
        }
    }

    /// Tells whether the notification came the right way, and can be judged further.
    pub(crate) fn heard(&mut self, notice: &Notice, judge: &mut RuleContext) -> bool {
        if judge.revision() < R5 {
            return true;
        }
        let (tag, method) = (notice.params.meta(SUBSCRIPTION_ID), quote(notice.method));
        match notice.method {
            "notifications/cancelled" => {
                let is_stream = !self.streams.never_had(notice.params.member("requestId"));
                judge.require(
                    cancel::SERVER_LISTEN_ONLY,
                    is_stream,
                    || "the server cancelled a request that is not a subscription",
                )
            }
            "notifications/message" => judge.require(
                logging::REQUEST_STREAM_ONLY,
                tag.is_null(),
                || "the server sent a log message on a subscription",
            ),
            "notifications/progress" if tag.is_null() => true,
            _ if !self.has_any => {
                judge.fail(
                    FILTER_RESPECTED,
                    format!("the server sent {method}, though nothing is subscribed to"),
                );
                false
            }
            _ => {
                let stream = self.streams.get_mut(tag);
                judge.require(ID_TAGGED, stream.is_some(), || {
                    format!("{method} does not carry the id of a subscription")
                });
                stream.is_some_and(|stream| stream.carried(notice, judge))
            }
        }
    }
}

pub(crate) fn answered(call: &WatchedRequest, judge: &mut RuleContext) {
    if let ("subscriptions/listen", Some(result)) = (call.method, call.complete()) {
        judge.require(
            GRACEFUL_RESULT,
            result.meta(SUBSCRIPTION_ID) == call.id,
            || "the result that ended a subscription does not carry its id",
        );
    }
}

impl WatchedSubscription {
    fn carried(&mut self, notice: &Notice, judge: &mut RuleContext) -> bool {
        let method = quote(notice.method);
        if notice.method == "notifications/subscriptions/acknowledged" {
            self.is_acknowledged = true;
            judge.pass(ACK_FIRST);
            let granted = notice.params.member("notifications");
            let mut keys = notice.params.entries("notifications").map(|(key, _)| key);
            let extra = keys.find(|key| asks_for(granted, key) && !asks_for(&self.filter, key));
            let problem = extra.map(|key| {
                format!(
                    "the acknowledgement grants {}, which was not asked for",
                    quote(key)
                )
            });
            judge.verdict(ACK_SUBSET, problem);
            return true;
        }
        judge.require(ACK_FIRST, self.is_acknowledged, || {
            format!("{method} came before the acknowledgement")
        });
        if asks_for(&self.filter, "taskIds") {
            let is_progress = notice.method == "notifications/progress";
            if !judge.require(
                tasks_ext::NO_PROGRESS_ON_LISTEN,
                !is_progress,
                || "the server reported progress on a subscription to tasks",
            ) {
                return false;
            }
        }
        let is_wanted = filter_key(notice.method).is_some_and(|key| asks_for(&self.filter, key));
        judge.require(FILTER_RESPECTED, is_wanted, || {
            format!("{method} came on a subscription that did not ask for it")
        })
    }
}
