//! Tools that talk to the client before they answer.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Call, failure, success};
use crate::changes;
use crate::inbox::Mail;
use crate::rpc::{Answer, Refusal, notification, reserved};
use crate::session::LOG_LEVELS;

const MISSING_CLIENT_CAPABILITY: i64 = -32021;

fn params(call: &Call) -> Value {
    call.arguments.get("params").cloned().unwrap_or(json!({}))
}

pub(super) fn notify(call: &Call) -> Answer {
    let message = notification(call.text("method"), params(call));
    call.outlet.send(&message);
    success("sent")
}

pub(super) fn progress(call: &Call) -> Answer {
    if let Some(token) = call.request.params["_meta"].get("progressToken") {
        let total = call.count("steps");
        for step in 1..=total {
            let params = json!({ "progressToken": token, "progress": step, "total": total });
            let message = notification("notifications/progress", params);
            call.outlet.send(&message);
        }
    }
    success("done")
}

pub(super) fn stall(call: &Call) -> Answer {
    progress(call)?;
    call.session
        .inbox
        .wait(call.request.id, Duration::MAX, |_| false)?;
    Err(Refusal::Silence)
}

pub(super) fn log(call: &Call) -> Answer {
    let asked = &call.request.params["_meta"][reserved("logLevel")];
    let least = match call.request.is_stateless() {
        true => LOG_LEVELS.iter().position(|level| asked == level),
        false => Some(call.session.inbox.update(|mail| mail.log_level)),
    };
    for level in least.map_or(&[][..], |least| &LOG_LEVELS[least..]) {
        if ["debug", "info", "error"].contains(level) {
            let params = json!({ "level": level, "data": call.text("text") });
            call.outlet
                .send(&notification("notifications/message", params));
        }
    }
    success("logged")
}

pub(super) fn change(call: &Call) -> Answer {
    changes::announce(call.session, call.request, call.outlet, call.text("what"));
    success("changed")
}

pub(super) fn ask(call: &Call) -> Answer {
    // `roots/list` needs the capability `roots`, and so on; `ping` needs none.
    let needed = call.text("method").split_once('/').map(|(area, _)| area);
    let lacking = needed.filter(|name| call.request.client_capabilities.get(name).is_none());
    match (lacking, call.request.is_stateless()) {
        (None, false) => ask_by_request(call),
        (None, true) => ask_by_result(call),
        (Some(name), false) => failure(format!("The client did not declare {name}")),
        (Some(name), true) => Err(Refusal::with_data(
            MISSING_CLIENT_CAPABILITY,
            &format!("The client did not declare {name}"),
            json!({ "requiredCapabilities": { name: {} } }),
        )),
    }
}

fn ask_by_request(call: &Call) -> Answer {
    // Each direction has its own ids, so reusing the call's is legal, and trips a careless client.
    let task = call.request.params.get("taskId");
    let id = task.unwrap_or(call.request.id);
    if call.request.method == "tools/call" {
        let mut request = notification(call.text("method"), params(call));
        request["id"] = id.clone();
        if let Some(task) = task {
            request["params"]["_meta"] = json!({ reserved("related-task"): { "taskId": task } });
            call.outlet.send(&request);
            // A task asks as it starts, and takes the answer at `tasks/result`.
            return Err(Refusal::Silence);
        }
        call.outlet.send(&request);
    }
    let inbox = &call.session.inbox;
    let answered = |mail: &Mail| mail.replies.contains_key(id);
    inbox.wait(call.request.id, Duration::MAX, answered)?;
    let reply = inbox.update(|mail| mail.replies.remove(id).unwrap_or_default());
    match reply.get("result") {
        Some(result) => success(result),
        None => failure(&reply["error"]),
    }
}

fn ask_by_result(call: &Call) -> Answer {
    const STATE: &str = "asked";
    let retry = call.request.params;
    match retry["inputResponses"].get("question") {
        Some(result) if retry["requestState"] == STATE => success(result),
        Some(_) => Err(Refusal::invalid_params("`requestState` was not echoed")),
        None => Ok(json!({
            "resultType": "input_required",
            "requestState": STATE,
            "inputRequests": {
                "question": { "method": call.text("method"), "params": params(call) },
            },
        })),
    }
}
