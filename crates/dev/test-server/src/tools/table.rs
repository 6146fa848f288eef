//! Every tool, with its arguments.

use serde_json::Value;

use super::{Call, answers, client, files, system};
use crate::rpc::Answer;

pub(super) struct Tool {
    pub(super) name: &'static str,
    pub(super) description: &'static str,
    /// Set only where a call with made-up arguments does no harm and breaks no rule.
    pub(super) read_only: bool,
    pub(super) params: &'static [Param],
    pub(super) run: fn(&Call) -> Answer,
}

pub(super) struct Param {
    pub(super) name: &'static str,
    /// A type of JSON Schema.
    pub(super) kind: &'static str,
    pub(super) description: &'static str,
    pub(super) required: bool,
}

impl Param {
    pub(super) fn admits(&self, value: &Value) -> bool {
        match self.kind {
            "string" => value.is_string(),
            "number" => value.is_number(),
            "integer" => value.is_i64(),
            _ => value.is_object(),
        }
    }
}

const fn required(name: &'static str, kind: &'static str, description: &'static str) -> Param {
    Param {
        name,
        kind,
        description,
        required: true,
    }
}

const fn optional(name: &'static str, kind: &'static str, description: &'static str) -> Param {
    Param {
        required: false,
        ..required(name, kind, description)
    }
}

/// Every tool takes it.
pub(super) const VARIANTS: Param = optional(
    "variants",
    "object",
    "Other arguments, by the server's --variant. `tool` among them picks another tool.",
);
const PATH: Param = required("path", "string", "Absolute, or relative to the root.");

/// Offered with `--scenarios`.
pub(super) const SCENARIO_TOOLS: &[Tool] = &[
    Tool {
        name: "log",
        description: "Logs its text at the levels debug, info and error, where they are wanted.",
        read_only: false,
        params: &[required("text", "string", "What to log.")],
        run: client::log,
    },
    Tool {
        name: "stall",
        description: "Reports progress, then waits to be cancelled.",
        read_only: false,
        params: &[required("steps", "integer", "How many times.")],
        run: client::stall,
    },
    Tool {
        name: "change",
        description: "Tells those who have asked of a change.",
        read_only: false,
        params: &[required(
            "what",
            "string",
            "A URI, or a list such as tools.",
        )],
        run: client::change,
    },
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "echo",
        description: "Returns its text, be it café or 日本語.",
        read_only: true,
        params: &[required("text", "string", "What to return.")],
        run: answers::echo,
    },
    Tool {
        name: "add",
        description: "Adds two numbers, with a structured result.",
        read_only: true,
        params: &[
            required("a", "number", "The first."),
            required("b", "number", "The second."),
        ],
        run: answers::add,
    },
    Tool {
        name: "json",
        description: "Returns an object as JSON text.",
        read_only: true,
        params: &[required("value", "object", "What to return.")],
        run: answers::as_json,
    },
    Tool {
        name: "result",
        description: "Returns a whole result as given, legal or not.",
        read_only: false,
        params: &[required("result", "object", "The result.")],
        run: answers::result,
    },
    Tool {
        name: "fail",
        description: "Fails with `isError`, or with a JSON-RPC error.",
        read_only: false,
        params: &[
            required("message", "string", "What the failure says."),
            optional("code", "integer", "Makes it a JSON-RPC error."),
        ],
        run: answers::fail,
    },
    Tool {
        name: "chunks",
        description: "Returns its text in a reply that is written in pieces.",
        read_only: false,
        params: &[
            required("text", "string", "What to return."),
            required("size", "integer", "Bytes in a piece."),
        ],
        run: answers::chunks,
    },
    Tool {
        name: "counter",
        description: "Counts its own calls, from 1.",
        read_only: false,
        params: &[],
        run: answers::counter,
    },
    Tool {
        name: "sleep",
        description: "Waits, then tells how many calls are running.",
        read_only: false,
        params: &[required("ms", "integer", "Milliseconds.")],
        run: system::sleep,
    },
    Tool {
        name: "meet",
        description: "Waits until it has been called so many times.",
        read_only: false,
        params: &[required("calls", "integer", "How many.")],
        run: system::meet,
    },
    Tool {
        name: "hang",
        description: "Never answers.",
        read_only: false,
        params: &[],
        run: system::hang,
    },
    Tool {
        name: "crash",
        description: "Ends the process.",
        read_only: false,
        params: &[
            required("status", "integer", "The exit status."),
            optional("stderr", "string", "Its last words."),
        ],
        run: system::crash,
    },
    Tool {
        name: "pid",
        description: "Returns the id of the process.",
        read_only: true,
        params: &[],
        run: system::pid,
    },
    Tool {
        name: "cwd",
        description: "Returns the current folder.",
        read_only: true,
        params: &[],
        run: system::cwd,
    },
    Tool {
        name: "env",
        description: "Returns an environment variable, and logs it on stderr.",
        read_only: false,
        params: &[required("name", "string", "The variable.")],
        run: system::env,
    },
    Tool {
        name: "spawn",
        description: "Starts a child that outlives the server, and returns its id.",
        read_only: false,
        params: &[],
        run: system::spawn,
    },
    Tool {
        name: "read_file",
        description: "Returns the text of a file.",
        read_only: true,
        params: &[PATH],
        run: files::read,
    },
    Tool {
        name: "write_file",
        description: "Writes a file, and its parent folders.",
        read_only: false,
        params: &[
            PATH,
            required("text", "string", "Its contents."),
            optional("base64", "string", "Bytes to follow the text."),
        ],
        run: files::write,
    },
    Tool {
        name: "chmod",
        description: "Sets the mode of a file.",
        read_only: false,
        params: &[PATH, required("mode", "string", "In octal.")],
        run: files::chmod,
    },
    Tool {
        name: "remove_file",
        description: "Removes a file.",
        read_only: false,
        params: &[PATH],
        run: files::remove,
    },
    Tool {
        name: "notify",
        description: "Sends a notification as given, then answers.",
        read_only: false,
        params: &[
            required("method", "string", "Its method."),
            optional("params", "object", "Its params."),
        ],
        run: client::notify,
    },
    Tool {
        name: "progress",
        description: "Reports progress, if the call has a token.",
        read_only: false,
        params: &[required("steps", "integer", "How many times.")],
        run: client::progress,
    },
    Tool {
        name: "ask",
        description: "Asks the client, and returns its result as JSON text.",
        read_only: false,
        params: &[
            required("method", "string", "Such as ping or roots/list."),
            optional("params", "object", "Its params."),
        ],
        run: client::ask,
    },
];
