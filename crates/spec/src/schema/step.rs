//! The keys of steps and hooks.

use mcp_parity_model::mcp::LOG_LEVELS;
use serde_json::{Value, json};

use super::shapes::*;

pub(crate) const LISTS: &[&str] = &["tools", "prompts", "resources"];
pub(crate) const SESSION_STEPS: &[&str] = &["end", "reconnect"];
pub(crate) const USER_ACTIONS: &[&str] = &["accept", "decline", "cancel"];

tables! {
    STEP + STEP_BODY + TIMEOUT {
        "name": text() => "A title for reports.",
        "compare": named("compare") => "What counts as a difference.",
        "upstream": named("upstream") => "What the HTTP API behind the server answers.",
    }

    HOOK + ACTIONS + CALL_OPTIONS + TIMEOUT {}

    TIMEOUT {
        "timeout": duration() => "How long it may take: 45s, or milliseconds.",
    }

    /// The keys that stand in a step, or in a case that has no `steps`.
    STEP_BODY + VERBS + CALL_OPTIONS + MANNER {
        "expect": named("expect") => "What should come of it. The default is success.",
        "unlisted": flag() => "Calls the tool even if the server does not list it.",
        "params": any() => "The params to send, or to wait for.",
    }

    /// The keys that say what a step does.
    VERBS + ACTIONS + SCENARIO_VERBS {
        "read": text() => "Reads the resource with this URI.",
        "prompt": text() => "Gets this prompt, with `input`.",
        "request": text() => "Sends a request with this method, and `params`.",
        "notify": text() => "Sends a notification with this method, and `params`.",
        "raw": text() => "Sends this text as it is.",
        "restart": flag() => "Starts a new process, with the same files.",
    }

    /// What a hook can do, and a step too.
    ACTIONS {
        "call": text() => "Calls this tool.",
        "write": map(&WRITE) => "Writes a file.",
        "mkdir": text() => "Makes a folder.",
        "copy": either([text(), map(&COPY)]) => "Copies a file or folder into the case's folder.",
        "symlink": map(&SYMLINK) => "Makes a link.",
        "remove": text() => "Removes what is at this path.",
        "run": texts() => "Runs a script, or a list of words, in the case's folder.",
    }

    CALL_OPTIONS {
        "input": any() => "The arguments.",
        "inputJson": text() => "The arguments, as text to send exactly.",
        "capture": each_entry(either([json_path(), map(&CAPTURE)])) => "Variables for later steps, and the path of each.",
    }

    CAPTURE {
        "path" required: json_path() => "Selects one text.",
        "matches" required: text() => "A regex. Its first group, or else its whole match, is taken.",
    }

    SCENARIO_VERBS {
        "complete": map(&COMPLETE) => "Completes an argument.",
        "subscribe": text() => "Starts updates of the resource with this URI.",
        "unsubscribe": text() => "Stops updates of the resource with this URI.",
        "listen": each_of(choice(LISTS)) => "Asks for changes of these lists.",
        "wait": text() => "Waits for this notification, such as resources/updated.",
        "quiet": text() => "Succeeds if this notification does not come.",
        "pollTask": text() => "Asks for the status of the task with this name.",
        "awaitTask": text() => "Waits for the end of the task with this name.",
        "cancelTask": text() => "Cancels the task with this name.",
        "session": choice(SESSION_STEPS) => "Ends or renews the conversation.",
    }

    /// The keys that say how a step is done.
    MANNER {
        "progress": flag() => "Sends a progress token.",
        "logLevel": choice(LOG_LEVELS) => "Asks for logs from this level up.",
        "cancel": either([json!({ "enum": ["progress"] }), duration()]) => "Cancels the request after this long, or at its first progress.",
        "answer": named("answer") => "What the client says when the server asks.",
        "task": flag() => "Starts the call as a task, and awaits it.",
        "startTask": text() => "Starts the call as a task with this name, and goes on.",
        "atOnce": count() => "Sends the request this many times, without waiting in between.",
        "as": text() => "Speaks as another client, of this name.",
        "for": duration() => "How long `quiet` listens.",
    }

    WRITE {
        "path" required: text() => "From the case's folder. Its parents are made.",
        "text": text() => "The contents.",
        "base64": text() => "The contents, as bytes.",
        "mode": text() => "Permission bits, in octal.",
    }

    COPY {
        "from" required: text() => "From this file's folder.",
        "to": text() => "From the case's folder.",
    }

    SYMLINK {
        "path" required: text() => "From the case's folder.",
        "target" required: text() => "Where it points.",
    }

    COMPLETE {
        "prompt": text() => "The prompt that has the argument.",
        "resource": text() => "The URI template that has the argument.",
        "argument" required: text() => "The argument's name.",
        "value": text() => "What has been typed so far.",
        "context": each_entry(text()) => "The values of other arguments.",
    }

    ANSWER {
        "sampling": each_of(either([text(), map(&REPLY)])) => "The model's text, or a whole reply.",
        "elicitation": each_of(either([choice(USER_ACTIONS), map(&ELICITATION_REPLY)])) => "The user's action, or a whole reply.",
        "roots": texts() => "Paths or URIs.",
    }

    REPLY {
        "result": object() => "A whole result.",
        "error": map(&REPLY_ERROR) => "A JSON-RPC error.",
    }

    ELICITATION_REPLY + REPLY {
        "accept": object() => "Accepts, with this content.",
    }

    REPLY_ERROR {
        "code" required: json!({ "type": ["integer", "string"] }) => "The error's code.",
        "message" required: text() => "The error's message.",
        "data": any() => "The error's data.",
    }
}

fn object() -> Value {
    either([each_entry(any()), template()])
}
