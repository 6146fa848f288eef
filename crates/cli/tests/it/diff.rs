//! `parity diff`, on the test server and on the twin server.

use serde_json::{Value, json};

use crate::support::{HELLO, Project, Run, items};

const TWIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/twin");

/// A store in memory, which with `lower` folds the case of its keys.
const STORE: &str = r#"
    import json, sys
    store, fold = {}, str.lower if "lower" in sys.argv else str
    key = {"type": "object", "properties": {"key": {"enum": ["a", "B"]}}, "required": ["key"]}
    tools = [
        {"name": "put", "inputSchema": key},
        {"name": "keys", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}},
        {"name": "get", "inputSchema": key, "annotations": {"readOnlyHint": True}},
    ]
    prompt = {"name": "greet", "arguments": [{"name": "who", "required": "strict" in sys.argv}]}
    def call(name, key):
        if name == "put" and key in ("a", "B"):
            store[fold(key)] = True
        found = {"put": "done", "keys": json.dumps(sorted(store))}.get(name, key in list(store) and "yes")
        return {"content": [{"type": "text", "text": found or "no such key"}], "isError": not found}
    for request in map(json.loads, sys.stdin):
        params, method = request.get("params", {}), request["method"]
        answer = {"error": {"code": -32601, "message": "unknown"}}
        if method == "initialize":
            answer = {"result": {"protocolVersion": "2025-06-18", "serverInfo": {"name": "store", "version": "1"},
                                 "capabilities": {"tools": {}, "prompts": {}}}}
        elif "cursor" in params:
            answer = {"error": {"code": -32603, "message": "lost my place"}}
        elif method.endswith("/list"):
            more = {"nextCursor": "2"} if "paged" in sys.argv else {}
            answer = {"result": {"tools": tools} if "tools" in method else {"prompts": [prompt], **more}}
        elif method == "prompts/get":
            answer = {"result": {"messages": [{"role": "user", "content": {"type": "text", "text": str(params.get("arguments"))}}]}}
        elif method == "tools/call":
            answer = {"result": call(params["name"], params["arguments"].get("key"))}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"#;

/// Tools that echo a name. With `strict`, `read` and `stat` refuse `x`, and `size` refuses `y`.
const NAMES: &str = r#"
    import json, sys
    schema = {"type": "object", "properties": {"name": {"enum": ["w", "x", "y"]}}, "required": ["name"]}
    tools = [{"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": True}} for name in ("read", "stat", "size")]
    for request in map(json.loads, sys.stdin):
        params, method = request.get("params", {}), request["method"]
        answer = {"error": {"code": -32601, "message": "unknown"}}
        if method == "initialize":
            answer = {"result": {"protocolVersion": "2025-06-18", "serverInfo": {"name": "names", "version": "1"},
                                 "capabilities": {"tools": {}}}}
        elif method == "tools/list":
            answer = {"result": {"tools": tools}}
        elif method == "tools/call":
            name = params["arguments"].get("name")
            refused = {"read": ["x"], "stat": ["x"], "size": ["y"]}.get(params["name"], []) if "strict" in sys.argv else []
            fails = name in refused or name not in ["w", "x", "y"] or len(params["arguments"]) > 1
            answer = {"result": {"content": [{"type": "text", "text": str(name)}], "isError": fails}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"#;

fn diff(project: &Project, arguments: &str) -> Run {
    project.parity(&format!("diff --output-dir out {arguments}"))
}

/// A config of two twins, each with its flags.
fn twins(a: &str, b: &str) -> Project {
    let server = |flags: &str| {
        let script = format!("{TWIN}/serve.py");
        let mut args = vec!["-B", &script, "{{ workspace }}"];
        args.extend(flags.split_whitespace());
        json!({ "command": "python3", "args": args })
    };
    let servers = json!({ "a": server(a), "b": server(b) });
    let config =
        json!({ "version": 1, "fixture": format!("{TWIN}/files"), "implementations": servers });
    let lines = config.as_object().unwrap().iter();
    let config: String = lines
        .map(|(key, value)| format!("{key}: {value}\n"))
        .collect();
    Project::empty().file("parity.yaml", &config)
}

fn diverging(run: &Run) -> Vec<&str> {
    let cases = items(&run.report["comparisons"]).iter();
    let cases = cases.filter(|case| case["verdict"] == "diverge");
    cases.map(|case| case["caseId"].as_str().unwrap()).collect()
}

/// All that the run suggests, with a reason, as a YAML list.
pub(crate) fn suggested_entries(run: &Run) -> Value {
    let differences = items(&run.report["comparisons"])
        .iter()
        .flat_map(|case| items(&case["differences"]));
    let mut entries = Vec::from_iter(
        differences
            .filter_map(|one| one["suggestedAccept"].as_array())
            .flatten()
            .cloned(),
    );
    entries
        .iter_mut()
        .for_each(|entry| entry["reason"] = "meant".into());
    entries.into()
}

fn explored<'a>(run: &'a Run, tool: &str) -> &'a Value {
    let mut tools = items(&run.report["exploration"]["tools"]).iter();
    tools.find(|one| one["toolName"] == tool).unwrap()
}

#[test]
fn a_bug_is_shrunk_folded_saved_and_run_again() {
    let project = twins("", "--bug truncating-division --bug newline-translation");
    let arguments = "--tools split_amount,read_lines --save found";
    let run = diff(&project, arguments)
        .exits(1)
        .says(&["shrunk; confirmed from a fresh start"]);
    let found = diverging(&run);
    assert_eq!(found.len(), 2, "{run}");
    assert!(found[0].contains("notes/hours.txt"), "{run}");
    assert_eq!(
        found[1],
        r#"split_amount/generated valid: {"cents":-1,"parts":2}"#
    );
    assert!(explored(&run, "split_amount")["calls"].as_u64() >= Some(200));

    assert_eq!(diverging(&project.test("found").exits(1)), found);
    diff(&project, arguments)
        .exits(2)
        .says(&["could overwrite", "--force"]);
    let again = diff(&project, &format!("{arguments} --force")).exits(1);
    assert_eq!(again.report["exploration"], run.report["exploration"]);
}

#[test]
fn one_input_that_differs_alike_in_several_tools_is_one_finding() {
    let project = Project::empty().file("names.py", NAMES);
    let servers = "'a=python3 names.py' 'b=python3 names.py strict'";
    let run = diff(&project, servers).exits(1);
    let tools = Vec::from_iter(
        items(&run.report["causes"])
            .iter()
            .map(|cause| &cause["tools"]),
    );
    assert_eq!(json!(tools), json!([["read", "stat"], ["size"]]), "{run}");
    assert_eq!(explored(&run, "stat")["verdict"], "diverge");
    run.says(&["`read` succeeds in a, fails in b, when `name` is \"x\""]);
}

#[test]
fn an_id_is_learnt_from_other_tools() {
    let arguments = "--tools list_customers,list_orders,get_order --max-calls 40";
    let run = diff(&twins("", "--bug id-as-text"), arguments).exits(1);
    assert_eq!(
        diverging(&run),
        [r#"get_order/generated valid: {"order_id":70412}"#]
    );
}

#[test]
fn volatile_values_neither_fail_the_run_nor_hide_a_bug() {
    let arguments = "--tools count_text,slugify --max-calls 20";
    diff(&twins("--volatile", "--volatile"), arguments).exits(0);
    let run = diff(
        &twins("--volatile", "--volatile --bug utf16-length"),
        arguments,
    )
    .exits(1);
    assert_eq!(
        diverging(&run),
        [r#"count_text/generated valid: {"text":"😀"}"#]
    );
}

#[test]
fn the_suggested_entry_accepts_the_whole_cause_and_is_not_stale_in_test() {
    let (project, arguments) = (
        twins("", "--bug zero-based-lines"),
        "--tools search_files --max-calls 20",
    );
    let run = diff(&project, arguments).exits(1);
    let entries = suggested_entries(&run);
    let spec = "{ tool: slugify, cases: [{ name: plain, input: { title: a } }] }";
    let project = project
        .configure(&format!("specs: [a.yaml]\naccept: {entries}"))
        .file("a.yaml", spec);
    assert_eq!(diff(&project, arguments).exits(0).verdicts(), ["accepted"]);
    diff(&project, &format!("{arguments} --seed 7")).exits(0);
    project.test("").exits(0);
}

#[test]
fn without_the_seal_a_tool_that_is_not_read_only_is_never_called_unasked() {
    let project = Project::empty();
    let servers =
        "--no-seal 'a=test-server --root {{ workspace }}' 'b=test-server --root {{ workspace }}'";
    let run = diff(&project, &format!("{servers} --max-calls 8"))
        .exits(5)
        .says(&["left alone", "write_file"]);
    let listed = items(&run.server("a")["tools"]);
    let calls = project
        .journal("read")
        .into_iter()
        .filter_map(|line| serde_json::from_str(&line).ok());
    let calls: Vec<Value> = calls
        .filter(|message: &Value| {
            message["method"] == "tools/call" && message["params"]["name"] != "parity_unknown_tool"
        })
        .collect();
    assert!(!calls.is_empty());
    for call in calls {
        let tool = listed
            .iter()
            .find(|tool| tool["name"] == call["params"]["name"]);
        assert_eq!(tool.unwrap()["annotations"]["readOnlyHint"], true, "{call}");
    }

    diff(&project, &format!("{servers} --tools write_file"))
        .exits(2)
        .says(&["No tool may be called"]);
    assert!(!project.was_sent("tools/call"));
    diff(
        &project,
        &format!("{servers} --tools write_file --allow-tools write_file --max-calls 20"),
    )
    .exits(0);
    assert!(project.was_sent("/workspace/new.txt"));
}

#[test]
fn without_the_seal_a_read_only_tool_must_also_say_that_it_is_closed_world() {
    let project = Project::empty().file("names.py", NAMES);
    let run = diff(
        &project,
        "--no-seal 'a=python3 names.py' 'b=python3 names.py'",
    );
    run.exits(2).says(&[
        "not sealed, since the seal is switched off",
        "read, size, stat",
        "left alone, as not marked `openWorldHint: false`",
    ]);
}

#[test]
fn each_servers_schema_gives_inputs() {
    let servers = "'a=test-server' 'b=test-server --rename-arg text=body'";
    let arguments = format!("{servers} --tools write_file --allow-tools write_file --max-calls 10");
    let run = diff(&Project::empty(), &arguments).exits(1);
    assert!(!diverging(&run).is_empty());
    run.says(&["`body` is unknown in a, declared in b"]);
}

#[test]
fn an_empty_store_is_inconclusive_and_a_divergence_keeps_the_call_that_it_needs() {
    let project = Project::empty().file("store.py", STORE);
    let servers = "'a=python3 store.py' 'b=python3 store.py lower'";
    let run = diff(&project, &format!("{servers} --skip-tools put"))
        .exits(5)
        .says(&["all empty", "--fixture"]);
    assert_eq!(explored(&run, "keys")["verdict"], "inconclusive");
    assert_eq!(
        explored(&run, "get")["succeeded"],
        json!({ "a": 0, "b": 0 })
    );

    let run = diff(
        &project,
        &format!("{servers} --tools put,keys --save found"),
    )
    .exits(1);
    let steps = items(&run.report["comparisons"][0]["steps"]);
    assert_eq!(
        steps,
        [
            json!({ "title": "call put" }),
            json!({ "title": "call keys" })
        ]
    );
    let run =
        project.test("--server 'a=python3 store.py' --server 'b=python3 store.py lower' found");
    assert_eq!(diverging(&run.exits(1)).len(), 1);
}

#[test]
fn prompts_and_capabilities_differ_in_words() {
    let project = Project::empty().file("store.py", STORE);
    let run = diff(
        &project,
        "'a=python3 store.py' 'b=python3 store.py strict' --max-calls 4",
    );
    run.exits(1)
        .says(&["prompt greet", "`who` is optional in a, required in b"]);
    let run = diff(
        &project,
        "'a=test-server' 'b=test-server --tools-only' --tools echo --max-calls 4",
    );
    run.exits(1).says(&[
        "`resources` is true in a",
        "the resource is listed in a, not listed in b",
    ]);
}

#[test]
fn lists_that_break_off_alike_do_not_agree() {
    let project = Project::empty().file("store.py", STORE);
    let run = |flag| {
        let servers = format!("'a=python3 store.py {flag}' 'b=python3 store.py {flag}'");
        diff(&project, &format!("{servers} --max-calls 8"))
    };
    run("").exits(0);
    run("paged")
        .exits(5)
        .says(&["Its `prompts/list` could not be read to its end."]);
}

#[test]
fn a_tool_outside_the_expected_categories_is_neither_missed_nor_called() {
    let project = |categories: &str| {
        Project::new(&["a", "b", "c --without add"], HELLO)
            .file(
                "specs/add.yaml",
                "{ tool: add, category: sums, cases: [{ name: none }] }",
            )
            .configure_server("b", "expectedCategories: [text]")
            .configure_server("c", &format!("expectedCategories: [{categories}]"))
    };
    let (lenient, arguments) = (project("text"), "--no-seal --tools add,echo --max-calls 1");
    let run = diff(&lenient, arguments).exits(0);
    run.says(&["Not compared on c, as outside its `expectedCategories`: add."]);
    assert!(lenient.was_sent(r#""name":"echo""#) && !lenient.was_sent(r#""name":"add""#));
    let run = diff(&project("text, sums"), arguments).exits(1);
    assert_eq!(run.column("surface", "toolName"), ["add"]);
}

#[test]
fn a_run_that_compares_nothing_does_not_pass() {
    let project = Project::empty();
    diff(&project, "a=test-server")
        .exits(2)
        .says(&["only one server"]);
    diff(&project, "a=test-server b=./absent").exits(3);
    diff(&project, "a=test-server b=test-server --max-time 1").says(&["--max-time ran out"]);
}

#[test]
fn a_tool_name_that_no_server_lists_is_told() {
    let flags = "--tools ech*,ecoh --skip-tools rm --max-calls 4";
    let run = diff(
        &Project::empty(),
        &format!("'a=test-server --variant a' 'b=test-server --variant b' {flags}"),
    );
    run.says(&["--tools names `ecoh`, which no", "--skip-tools names `rm`"])
        .never_says("`ech*`");
}

/// Lists the template in its first argument. With `lower`, it folds the case of the URI it echoes.
const TEMPLATE: &str = r#"
    import json, sys
    fold = str.lower if "lower" in sys.argv else str
    for request in map(json.loads, sys.stdin):
        uri = request.get("params", {}).get("uri", "")
        result = {
            "initialize": {"protocolVersion": "2025-06-18", "serverInfo": {"name": "notes", "version": "1"},
                           "capabilities": {"resources": {}}},
            "resources/list": {"resources": []},
            "resources/templates/list": {"resourceTemplates": [{"uriTemplate": sys.argv[1], "name": "notes"}]},
            "resources/read": {"contents": [{"uri": uri, "text": fold(uri)}]},
        }.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"#;

#[test]
fn a_template_is_filled_in_or_else_inconclusive() {
    let project = Project::empty().file("notes.py", TEMPLATE);
    let compare = |template: &str| {
        let server = format!("python3 notes.py notes://all{template}");
        diff(&project, &format!("'a={server}' 'b={server} lower'"))
    };
    for template in ["{?tag,limit}", "{/folder}"] {
        let run = compare(template).exits(1);
        assert!(
            diverging(&run)
                .iter()
                .any(|case| case.contains("generated valid")),
            "{template}"
        );
    }
    let run = compare("/{note-id}").says(&["not a URI template"]);
    assert_eq!(
        run.report["exploration"]["tools"][0]["verdict"],
        "inconclusive"
    );
}
