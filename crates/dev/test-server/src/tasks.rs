//! Tasks in both designs. The call behind one runs when the client asks for its outcome.

use serde_json::{Value, json};

use crate::rpc::{Answer, Outlet, Refusal, Request, reserved};
use crate::session::Session;
use crate::tools;

const TIME: &str = "2026-01-01T00:00:00Z";

#[derive(Clone)]
pub(crate) struct Task {
    call: Value,
    status: &'static str,
}

pub(crate) fn is_wanted(request: &Request) -> bool {
    match request.is_stateless() {
        true => request.client_capabilities["extensions"][reserved("tasks")].is_object(),
        false => request.params["task"].is_object(),
    }
}

pub(crate) fn start(session: &Session, request: &Request, outlet: &dyn Outlet) -> Answer {
    let (mut call, status) = (request.params.clone(), "working");
    let id = session.inbox.update(|mail| {
        let id = format!("task-{}-{}", std::process::id(), mail.tasks.len());
        call["taskId"] = json!(id);
        mail.tasks.insert(
            id.clone(),
            Task {
                call: call.clone(),
                status,
            },
        );
        id
    });
    let mut state = state(request, &id, status);
    if !request.is_stateless() {
        if call["name"] == "ask" {
            let _ = tools::call(
                session,
                &Request {
                    params: &call,
                    ..*request
                },
                outlet,
            );
        }
        return Ok(json!({ "task": state }));
    }
    state["resultType"] = json!("task");
    Ok(state)
}

pub(crate) fn serve(session: &Session, request: &Request, outlet: &dyn Outlet) -> Answer {
    let id = request.text("taskId")?;
    let task = session.inbox.update(|mail| mail.tasks.get(id).cloned());
    let mut task = task.ok_or_else(|| Refusal::invalid_params("No such task"))?;
    let is_stateless = request.is_stateless();
    let run = |params: &Value| tools::call(session, &Request { params, ..*request }, outlet);
    let answer = match request.method {
        "tasks/get" if is_stateless && task.status != "cancelled" => {
            let (status, key, value) = match run(&task.call) {
                Ok(mut result) if result["resultType"] == "input_required" => {
                    task.call["requestState"] = result["requestState"].take();
                    (
                        "input_required",
                        "inputRequests",
                        result["inputRequests"].take(),
                    )
                }
                Ok(result) => ("completed", "result", result),
                Err(Refusal::Error(error)) => ("failed", "error", error),
                Err(Refusal::Silence) => return Ok(state(request, id, "working")),
            };
            let mut state = state(request, id, status);
            state[key] = value;
            Ok(state)
        }
        "tasks/get" => Ok(state(request, id, task.status)),
        "tasks/update" if is_stateless => {
            task.call["inputResponses"] = request.params["inputResponses"].clone();
            Ok(json!({}))
        }
        "tasks/result" if !is_stateless => {
            task.status = "failed";
            run(&task.call).map(|mut result| {
                if result["isError"] != true {
                    task.status = "completed";
                }
                result["_meta"] = json!({ reserved("related-task"): { "taskId": id } });
                result
            })
        }
        "tasks/cancel" => {
            task.status = "cancelled";
            Ok(if is_stateless {
                json!({})
            } else {
                state(request, id, task.status)
            })
        }
        method => return session.refuse_unknown(method),
    };
    session
        .inbox
        .update(|mail| mail.tasks.insert(id.to_owned(), task));
    answer
}

fn state(request: &Request, id: &str, status: &str) -> Value {
    let unit = if request.is_stateless() { "Ms" } else { "" };
    json!({
        "taskId": id,
        "status": status,
        "statusMessage": status,
        "createdAt": TIME,
        "lastUpdatedAt": TIME,
        format!("ttl{unit}"): null,
        format!("pollInterval{unit}"): 10,
    })
}
