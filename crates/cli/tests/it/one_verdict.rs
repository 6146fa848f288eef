//! A call gets one verdict, whichever command makes it.

use std::io::{Read, Write};
use std::net::TcpStream;

use mcp_parity::Suite;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Project, items, wait_until};

/// With the argument `b`, `differs` has another text, and `refuses` fails without `isError`.
const SERVER: &str = r#"
    import json, sys, uuid
    is_b = "b" in sys.argv
    tools = {
        "same": lambda: ("grey", False),
        "differs": lambda: ("silver" if is_b else "grey", False),
        "random_id": lambda: (json.dumps({"id": str(uuid.uuid4()), "size": 1}), False),
        "random_id_and_differs": lambda: (json.dumps({"id": str(uuid.uuid4()), "size": 1 + is_b}), False),
        "refuses": lambda: ("Error: no", not is_b),
    }
    for request in map(json.loads, sys.stdin):
        answer = {"error": {"code": -32601, "message": "unknown"}}
        if request["method"] == "initialize":
            answer = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                                 "serverInfo": {"name": "one", "version": "1"}}}
        elif request["method"] == "tools/list":
            rest = {"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
            answer = {"result": {"tools": [{"name": name, **rest} for name in tools]}}
        elif request["method"] == "tools/call":
            text, fails = tools[request["params"]["name"]]()
            answer = {"result": {"content": [{"type": "text", "text": text}], "isError": fails}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"#;
const CONFIG: &str = "
    specs: [spec.yaml]
    implementations:
      a: { command: python3 server.py a }
      b:
        command: python3 server.py b
        failsWhen: [{ text: { matches: '^Error: ' } }]
";
/// Each tool, and whether the servers diverge on it.
const TOOLS: [(&str, bool); 5] = [
    ("same", false),
    ("differs", true),
    ("random_id", false),
    ("random_id_and_differs", true),
    ("refuses", false),
];

/// The paths at which a case fails, with its verdict as the judge of that.
fn failing_paths(case: &Value) -> Vec<String> {
    let differences = items(&case["differences"]).iter();
    let real = differences.filter(|one| one["cosmetic"] == false);
    let paths = Vec::from_iter(real.map(|one| one["path"].to_string()));
    assert_eq!(case["verdict"] == "diverge", !paths.is_empty(), "{case:#}");
    paths
}

fn of_report(report: &Value, tool: &str) -> Vec<String> {
    let mut cases = items(&report["comparisons"]).iter();
    failing_paths(cases.find(|case| case["toolName"] == tool).unwrap())
}

/// Asks the inspector, at the address that it printed.
fn post(address: &str, action: &str, body: &Value) -> Value {
    let (host, token) = address.split_once("/#token=").unwrap();
    let (mut stream, body) = (TcpStream::connect(host).unwrap(), body.to_string());
    let head = format!(
        "POST /api/{action} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n\
         Authorization: Bearer {token}\r\nContent-Type: application/json\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all((head + &body).as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    reply.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
}

fn verdicts_of_the_inspector(project: &Project) -> Vec<Value> {
    let inspector = project.start(".", "inspect --no-open");
    let address = || {
        Some(
            project
                .printed()
                .split_once("http://")?
                .1
                .split_once('\n')?
                .0
                .to_owned(),
        )
    };
    assert!(wait_until(|| address().is_some()));
    let address = address().unwrap();
    assert!(wait_until(|| {
        let seen = post(&address, "watch", &json!({ "log": 0 }));
        items(&seen["state"]["servers"])
            .iter()
            .all(|one| one["status"] == "ready")
    }));
    let call = |(index, (tool, _))| {
        let call =
            json!({ "id": format!("c{index}"), "kind": "tool", "name": tool, "arguments": "{}" });
        let mut result = post(&address, "call", &call);
        while result == "pending" {
            result = post(&address, "call/result", &json!({ "id": call["id"] }));
        }
        result["verdict"].clone()
    };
    let verdicts = TOOLS.into_iter().enumerate().map(call).collect();
    kill_process(Pid::from_child(&inspector), Signal::TERM).unwrap();
    project.finish(inspector);
    verdicts
}

#[test]
fn test_call_diff_the_inspector_and_the_library_agree() {
    let spec = |(tool, _)| {
        format!("{{ tool: {tool}, cases: [{{ name: it, expect: {{ success: any }} }}] }}\n")
    };
    let project = Project::empty()
        .file("server.py", SERVER)
        .file("parity.yaml", CONFIG)
        .file("spec.yaml", &TOOLS.map(spec).join("---\n"));
    let tested = project.test("").exits(1).report;
    let generated = project
        .parity("diff --output-dir out --max-calls 1")
        .exits(1)
        .report;
    let library = Suite::from_config(project.path("parity.yaml"))
        .run()
        .unwrap();
    let library = serde_json::to_value(library.report()).unwrap();
    let inspected = verdicts_of_the_inspector(&project);

    for (index, (tool, diverges)) in TOOLS.into_iter().enumerate() {
        let paths = of_report(&tested, tool);
        assert_eq!(paths.len(), usize::from(diverges), "{tool}: {paths:?}");
        let called = project
            .parity(&format!("call --output-dir out {tool}"))
            .report;
        assert_eq!(of_report(&called, tool), paths, "`call` on {tool}");
        assert_eq!(of_report(&generated, tool), paths, "`diff` on {tool}");
        assert_eq!(of_report(&library, tool), paths, "the library on {tool}");
        assert_eq!(
            inspected[index], tested["comparisons"][index]["verdict"],
            "the inspector on {tool}"
        );
    }
}
