//! The keys of `parity.yaml`, and of the blocks that specs share with it.

use std::sync::LazyLock;

use mcp_parity_model::{Limit, Unit};
use serde_json::{Value, json};

use super::expect::{FAILS_WHEN, MATCHER};
use super::shapes::*;
use super::table::{KeyDefinition, KeyTable};

tables! {
    VERSION {
        "version": json!({ "enum": [1, "1"] }) => "The format's version.",
    }

    CONFIG + VERSION + ISOLATION {
        "specs": texts() => "The spec files and folders that `parity test` runs when given none.",
        "reports": text() => "The folder for report.json and report.html.",
        "fixture": text() => "A folder that is copied into each workspace.",
        "timeout": duration() => "How long a request may take: 45s, or milliseconds.",
        "recheck": flag() => "Whether cases may be repeated, whatever they call.",
        "args": each_entry(any()) => "The values that `parity diff` gives arguments, by NAME or TOOL.NAME.",
        "parallel": map(&PARALLEL) => "How much runs at once.",
        "limits": map(&LIMITS) => "Bounds on what a server or a file can make parity do.",
        "services": each_entry(map(&SERVICE)) => "Processes that run beside every implementation.",
        "implementations": each_entry(implementation()) => "The servers, by id.",
        "compare": named("compare") => "What counts as a difference.",
        "accept": each_of(named("accept")) => "Known differences and findings.",
        "upstream": named("upstream") => "What the HTTP API behind the server answers.",
    }

    /// For all implementations, or for one.
    ISOLATION {
        "home": json!({ "enum": ["private", "user"] }) => "Whose HOME a server gets. Default: private if it is compared.",
        "seal": flag() => "`true` seals it in every command. `false` gives it no seal and no private view.",
        "writable": texts() => "Files and folders where its writes are real.",
        "allowHosts": texts() => "What it may reach through the seal, as HOST:PORT.",
    }

    PARALLEL {
        "maxConcurrentImplementations": count() => "How many servers run at once.",
        "maxConcurrentTestsPerImpl": count() => "How many cases one server is given at once.",
    }

    IMPLEMENTATION + ISOLATION {
        "command": texts() => "The program, with or without its arguments. No shell runs it.",
        "args": texts() => "The program's arguments.",
        "wrapper": texts() => "Words in front of the command, such as a sandbox.",
        "container": map(&CONTAINER) => "Runs it under Docker or Podman.",
        "services": each_entry(map(&SERVICE)) => "Processes that run beside it, by name.",
        "url": text() => "Where it answers over HTTP.",
        "transport": json!({ "enum": ["stdio", "http", "streamable-http", "sse"] }) => "In place of detection.",
        "headers": each_entry(text()) => "Sent with every request to `url`.",
        "oauth": map(&OAUTH) => "How to get tokens.",
        "cwd": text() => "Where it runs. Default: this file's folder.",
        "env": each_entry(text()) => "Variables to set.",
        "inheritEnv": flag() => "`false` keeps the environment of parity from the server.",
        "name": text() => "A label for reports.",
        "language": text() => "A label for reports.",
        "requires": texts() => "Programs that must be on PATH.",
        "prepare": texts() => "Installs or builds the server: a script, or a list of words.",
        "startupTimeout": duration() => "How long the server may take to answer first.",
        "enabled": flag() => "`false` leaves it out.",
        "isolate": flag() => "Gives every case a fresh process, workspace and state.",
        "fixture": text() => "Replaces the top-level `fixture`.",
        "expectedCategories": texts() => "The spec categories it implements. Others are skipped.",
        "expectedToolCount": count() => "How many tools `parity validate` should find.",
        "failsWhen": each_of(map(&FAILS_WHEN)) => "How a result without `isError` tells a failure.",
        "rename": each_entry(either([text(), map(&RENAME)])) => "How it spells a tool, by the name in the specs.",
        "client": named("client") => "What the client offers the server.",
    }

    SERVICE {
        "command" required: texts() => "The program, with or without its arguments. No shell runs it.",
        "args": texts() => "The program's arguments.",
        "cwd": text() => "Where it runs. Default: this file's folder.",
        "env": each_entry(text()) => "Variables to set.",
        "requires": texts() => "Programs that must be on PATH.",
        "categories": texts() => "The only spec categories that need it.",
        "ready": either([json!({ "const": "port" }), map(&READY)]) => "What shows that it has started.",
        "startupTimeout": duration() => "How long it may take to be ready.",
        "values": each_entry(text()) => "More values for templates, as services.NAME.KEY.",
    }

    READY {
        "output": text() => "A regex for a line that it prints. Named groups become values.",
        "file": text() => "A file that it makes.",
        "run": texts() => "A command that succeeds once it is ready.",
    }

    CONTAINER {
        "image" required: text() => "The image to run.",
        "engine": text() => "Default: docker, or else podman.",
        "mounts": each_of(map(&MOUNT)) => "What is mounted beside the workspace and the state.",
        "network": text() => "Default: none.",
        "user": text() => "Default: the user who runs parity.",
        "workdir": text() => "Default: the image's own.",
        "options": texts() => "More flags for `run`.",
    }

    MOUNT {
        "source": text() => "A file or folder of this machine.",
        "target": text() => "Its absolute path in the container.",
        "writable": flag() => "Lets the server change it.",
    }

    RENAME {
        "tool": text() => "This server's name for the tool.",
        "args": each_entry(text()) => "Its name for each argument, by the name in the specs.",
    }

    OAUTH {
        "grant": json!({ "enum": ["authorization_code", "client_credentials"] }) => "How a token is obtained.",
        "clientId": text() => "A client that is registered already.",
        "clientSecretEnv": text() => "The name of the variable that holds the client's secret.",
        "privateKeyEnv": text() => "The name of the variable that holds the client's key, in PEM.",
        "clientMetadataUrl": text() => "The URL of a client metadata document.",
        "issuer": text() => "The only authorization server to deal with.",
        "redirectUri": text() => "Where the browser comes back to.",
        "scopes": texts() => "In place of those that the server suggests.",
    }

    CLIENT {
        "roots": texts() => "Paths or URIs to offer as roots.",
        "capabilities": each_entry(each_entry(any())) => "What else the client declares.",
    }

    COMPARE {
        "ignore": each_of(json_path()) => "Paths that are not compared.",
        "ignoreFiles": texts() => "Globs of files that are not compared.",
        "unordered": each_of(json_path()) => "Paths of arrays and texts whose order does not count.",
        "tolerance": json!({ "type": ["number", "string"], "minimum": 0 }) => "How far two numbers may be apart.",
        "images": map(&IMAGES) => "How far two images may be apart.",
        "mask": texts() => "Regexes whose matches are replaced on every side.",
        "strip": texts() => "Regexes whose matches are removed on every side.",
        "allow": each_of(difference_kind()) => "Kinds of difference that do not fail.",
        "exact": each_of(json_path()) => "Paths that are compared as bytes.",
        "errors": each_entry(text()) => "Named regexes. Errors that match different ones diverge.",
    }

    IMAGES {
        "tolerance": count() => "How far a channel of a pixel may be apart, from 0 to 255.",
        "pixels": count() => "How many pixels may be further apart.",
    }

    ACCEPT + ACCEPTED {
        "reason" required: text() => "Why it is accepted.",
        "title": text() => "What was seen, for the reader.",
        "differences": each_of(map(&ACCEPTED)) => "Several differences that have this one reason.",
        "cause": text() => "The id of a cause between two versions, as `parity accept` writes it.",
        "digest": text() => "Of the values that showed that cause.",
        "tools": texts() => "The only tools in which that cause is excused.",
        "change": flag() => "It is only for --base, and lapses once it stands in the base.",
    }

    ACCEPTED {
        "implementations": texts() => "The ids of the servers that are excused.",
        "case": text() => "A case id, where * is any text.",
        "tool": text() => "A tool's name.",
        "rule": text() => "The id of a rule whose findings are excused.",
        "probe": flag() => "Excuses the rule only for the probes of `parity validate`.",
        "kind": difference_kind() => "The kind of difference.",
        "path": json_path() => "Where the answers differ.",
        "value": any() => "What the named servers have there.",
        "others": any() => "What the other servers have there.",
        "matches": text() => "A regex for what is accepted.",
        "revisions": each_of(revision()) => "The protocol revisions that it applies under.",
    }
}

pub(crate) static LIMITS: LazyLock<KeyTable> = LazyLock::new(|| {
    let key = |limit: &Limit| KeyDefinition {
        name: limit.name(),
        is_required: false,
        shape: match limit.unit() {
            Unit::Count => count,
            Unit::Bytes | Unit::Milliseconds => duration,
        },
        about: limit.about(),
    };
    KeyTable::new(Limit::ALL.iter().map(key).collect(), &[])
});

/// The blocks that both schemas refer to by name.
pub(super) fn shared_definitions() -> Vec<(&'static str, Value)> {
    vec![
        ("compare", map(&COMPARE)),
        ("accept", map(&ACCEPT)),
        ("client", map(&CLIENT)),
        ("tests", map(&MATCHER)),
        ("upstream", map(&super::UPSTREAM)),
    ]
}

fn implementation() -> Value {
    let mut implementation = map(&IMPLEMENTATION);
    implementation["anyOf"] =
        json!(["command", "url", "container"].map(|key| json!({ "required": [key] })));
    implementation
}
