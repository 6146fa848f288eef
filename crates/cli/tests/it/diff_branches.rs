//! `parity diff` on enough tools that its search is split.

use serde_json::{Value, json};

use crate::support::{Project, Run, items};

/// Eight tools. With `faulty`, each is wrong for a few texts. A tool that is named takes longer.
const ECHOES: &str = r#"
    import json, sys, time, zlib
    schema = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
    tools = [{"name": f"get_{letter}", "inputSchema": schema, "annotations": {"readOnlyHint": True}} for letter in "abcdefgh"]
    def call(name, arguments):
        time.sleep(0.004 if name in sys.argv else 0)
        said = f"{name} {arguments.get('text')!r}"
        is_wrong = "faulty" in sys.argv and isinstance(arguments.get("text"), str) and zlib.crc32(said.encode()) % 40 == 0
        return {"content": [{"type": "text", "text": "wrong" if is_wrong else said}]}
    for request in map(json.loads, sys.stdin):
        method, reply = request["method"], {"error": {"code": -32601, "message": "unknown"}}
        if method == "initialize":
            reply = {"result": {"protocolVersion": "2025-06-18", "serverInfo": {"name": "echoes", "version": "1"}, "capabilities": {"tools": {}}}}
        elif method == "tools/list":
            reply = {"result": {"tools": tools}}
        elif method == "tools/call":
            reply = {"result": call(request["params"]["name"], request["params"]["arguments"])}
        if "id" in request: print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"#;

fn diff(flags: &str, max_calls: usize) -> Run {
    let servers = format!("'a=python3 -S echoes.py' 'b=python3 -S echoes.py {flags}'");
    let project = Project::empty().file("echoes.py", ECHOES);
    project.parity(&format!(
        "diff --output-dir out --max-calls {max_calls} {servers}"
    ))
}

fn findings(run: &Run) -> Value {
    let causes = items(&run.report["causes"]).iter();
    let causes =
        Vec::from_iter(causes.map(|cause| [&cause["id"], &cause["cases"], &cause["calls"]]));
    json!([causes, run.report["exploration"]])
}

fn diverging(run: &Run) -> usize {
    let tools = items(&run.report["exploration"]["tools"]).iter();
    tools.filter(|tool| tool["verdict"] == "diverge").count()
}

#[test]
fn what_each_branch_finds_is_reported_whichever_is_quicker() {
    let run = diff("faulty get_a", 100).exits(1);
    assert_eq!(findings(&run), findings(&diff("faulty get_b", 100)));
    for tool in items(&run.report["exploration"]["tools"]) {
        assert!(tool["calls"].as_u64() >= Some(100), "{tool}");
        assert_eq!(tool["calls"], tool["succeeded"]["a"]);
        assert_eq!(
            tool["verdict"] == "diverge",
            tool["diverged"] != 0,
            "{tool}"
        );
    }
    // So many calls come before the split.
    assert!(
        diverging(&run) > diverging(&diff("faulty", 28)) + 1,
        "{run}"
    );
}
