//! Steps and hooks.

use mcp_parity_model::mcp::LOG_LEVELS;
use serde_json::{Value, json};

use super::Key;
use super::shapes::*;

pub(super) fn definitions() -> Vec<(&'static str, Value)> {
    let step = keys! {
        "name": text() => "A title for reports.",
        "compare": named("compare") => "What counts as a difference.",
    };
    let timeout = keys! { "timeout": duration() => "How long it may take: 45s, or milliseconds.", };
    vec![
        ("step", map([step, timeout.clone(), keys()].concat())),
        ("hook", map([actions(), timeout].concat())),
        ("answer", answer()),
    ]
}

/// The keys that stand in a step, or in a case that has no `steps`.
pub(super) fn keys() -> Vec<Key> {
    let lists = each_of(choice(&["tools", "prompts", "resources"]));
    let cancel = either([json!({ "enum": ["progress"] }), duration()]);
    let own = keys! {
        "expect": named("expect") => "What should come of it. The default is success.",
        "unlisted": flag() => "Calls the tool even if the server does not list it.",
        "read": text() => "Reads the resource with this URI.",
        "prompt": text() => "Gets this prompt, with `input`.",
        "request": text() => "Sends a request with this method, and `params`.",
        "notify": text() => "Sends a notification with this method, and `params`.",
        "params": any() => "The params to send, or to wait for.",
        "raw": text() => "Sends this text as it is.",
        "restart": flag() => "Starts a new process, with the same files.",
        "complete": completion() => "Completes an argument.",
        "subscribe": text() => "Starts updates of the resource with this URI.",
        "unsubscribe": text() => "Stops updates of the resource with this URI.",
        "listen": lists => "Asks for changes of these lists.",
        "wait": text() => "Waits for this notification, such as resources/updated.",
        "quiet": text() => "Succeeds if this notification does not come.",
        "for": duration() => "How long `quiet` listens.",
        "task": flag() => "Starts the call as a task, and awaits it.",
        "startTask": text() => "Starts the call as a task with this name, and goes on.",
        "pollTask": text() => "Asks for the status of the task with this name.",
        "awaitTask": text() => "Waits for the end of the task with this name.",
        "cancelTask": text() => "Cancels the task with this name.",
        "session": choice(&["end", "reconnect"]) => "Ends or renews the conversation.",
        "as": text() => "Speaks as another client, of this name.",
        "progress": flag() => "Sends a progress token.",
        "logLevel": choice(LOG_LEVELS) => "Asks for logs from this level up.",
        "cancel": cancel => "Cancels the request after this long, or at its first progress.",
        "answer": named("answer") => "What the client says when the server asks.",
    };
    [actions(), own].concat()
}

/// What a hook can do, and a step too.
fn actions() -> Vec<Key> {
    let write = map(keys! {
        "path" required: text() => "From the case's folder. Its parents are made.",
        "text": text() => "The contents.",
        "base64": text() => "The contents, as bytes.",
        "mode": text() => "Permission bits, in octal.",
    });
    let copy = map(keys! {
        "from" required: text() => "From this file's folder.",
        "to": text() => "From the case's folder.",
    });
    let symlink = map(keys! {
        "path" required: text() => "From the case's folder.",
        "target" required: text() => "Where it points.",
    });
    keys! {
        "call": text() => "Calls this tool.",
        "input": any() => "The arguments.",
        "inputJson": text() => "The arguments, as text to send exactly.",
        "capture": each_entry(json_path()) => "Variables for later steps, and the path of each.",
        "write": write => "Writes a file.",
        "mkdir": text() => "Makes a folder.",
        "copy": either([text(), copy]) => "Copies a file or folder into the case's folder.",
        "symlink": symlink => "Makes a link.",
        "remove": text() => "Removes what is at this path.",
        "run": texts() => "Runs a script, or a list of words, in the case's folder.",
    }
}

fn completion() -> Value {
    map(keys! {
        "prompt": text() => "The prompt that has the argument.",
        "resource": text() => "The URI template that has the argument.",
        "argument" required: text() => "The argument's name.",
        "value": text() => "What has been typed so far.",
        "context": each_entry(text()) => "The values of other arguments.",
    })
}

fn answer() -> Value {
    let object = || either([each_entry(any()), template()]);
    let error = map(keys! {
        "code" required: json!({ "type": ["integer", "string"] }) => "The error's code.",
        "message" required: text() => "The error's message.",
        "data": any() => "The error's data.",
    });
    let reply = keys! {
        "result": object() => "A whole result.",
        "error": error => "A JSON-RPC error.",
    };
    let form = keys! { "accept": object() => "Accepts, with this content.", };
    let action = choice(&["accept", "decline", "cancel"]);
    let elicitation = either([action, map([form, reply.clone()].concat())]);
    map(keys! {
        "sampling": each_of(either([text(), map(reply)])) => "The model's text, or a whole reply.",
        "elicitation": each_of(elicitation) => "The user's action, or a whole reply.",
        "roots": texts() => "Paths or URIs.",
    })
}
