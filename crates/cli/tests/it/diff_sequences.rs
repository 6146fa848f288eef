//! `parity diff` on servers that keep state, and on tools that are hard to call.

use std::process::Command;

use serde_json::{Value, json};

use crate::diff::suggested_entries;
use crate::support::{Project, Run, items};

/// A notebook with no annotations. Each word on its command line switches on one fault.
const NOTES: &str = r#"
    import json, os, sys, threading, time, uuid
    has, notes, cache, lock = sys.argv.__contains__, {}, {}, threading.Lock()
    path = os.path.join(os.environ["HOME"], "notes.json")
    if os.path.exists(path) and not has("forgetful"):
        notes = json.load(open(path))
    class Refusal(Exception): pass
    def find(id):
        if id not in notes: raise Refusal("not found")
        return notes[id]
    def create_note(text):
        if has("picky") and not text: raise Refusal("a note needs a text")
        id = str(10**8 + uuid.uuid4().int % 10**8 if has("numbered") else uuid.uuid4())
        notes[id] = {"text": text, "tags": []}
        if has("echoes"): return f"Created note {id}: {text.strip() if has('trims') else text}."
        return f"Created note {id}." if has("prose") else {"id": id}
    def add_tags(id, tags):
        own = find(id)["tags"]
        own += [tag for tag in (tags if has("repeats") else dict.fromkeys(tags)) if tag not in own]
        return "done"
    def get_note(id):
        note = find(id)
        return {**note, "text": note["text"].strip()} if has("trims") else note
    def get_note_parts(note):
        return note.split("a")
    if has("numbered"):
        def list_note_texts(note_id):
            return [notes[str(note_id)]["text"]] if str(note_id) in notes and not has("blind") else []
    def list_texts(cursor="0"):
        start, texts = int(cursor) if cursor.isdecimal() else 0, [note["text"] for note in notes.values()]
        page = texts[start:start + (1 if start and has("short-page") else 2)]
        return {"texts": page, **({"nextCursor": str(start + 2)} if len(texts) > start + 2 else {})}
    def get_offset(city, unit, token):
        if city not in ("Lima", "Oslo"): raise Refusal(f"no such city: {city}")
        if unit not in ("hours", "minutes"): raise Refusal("unit must be one of: hours, minutes")
        if token != "s3same": raise Refusal("wrong token")
        return city + unit
    def get_package(name):
        if name not in cache:
            time.sleep(0.1 if has("threads") and threading.active_count() > 1 else 0)
            if name in cache: raise Refusal("the download is in the way")
            cache[name] = True
        return name
    def get_greeting(name):
        return ("Hello " if not has("formal") else "Dear ") + (name.strip() + "?" if has("unsure") and "é" in name else name)
    tools = {name: tool for name, tool in globals().items() if name.startswith(("create_", "add_", "get_", "list_"))}
    def definition(name, tool):
        names = tool.__code__.co_varnames[:tool.__code__.co_argcount]
        types = {one: {"type": "array", "items": {"type": "string"}} if one == "tags" else {"type": "string"} for one in names}
        types.get("note_id", {})["type"] = "integer"
        types.get("city", {})["description"] = "A capital, e.g. 'Oslo'"
        return {"name": name, "inputSchema": {"type": "object", "properties": types, "required": [] if tool.__defaults__ else names}}
    def call(name, arguments):
        try:
            if any(not isinstance(value, {"tags": list, "note_id": int}.get(key, str)) for key, value in arguments.items()): raise TypeError
            if any(not isinstance(tag, str) for tag in arguments.get("tags", [])): raise TypeError
            said, fails = tools[name](**arguments), False
        except (Refusal, TypeError, KeyError) as error:
            said, fails = str(error) if isinstance(error, Refusal) else "invalid arguments", True
        if name.startswith(("create_", "add_")): json.dump(notes, open(path, "w"))
        return {"content": [{"type": "text", "text": said if isinstance(said, str) else json.dumps(said)}], "isError": fails}
    def answer(request):
        params, method = request.get("params", {}), request["method"]
        reply = {"error": {"code": -32601, "message": "unknown"}}
        if method == "initialize":
            reply = {"result": {"protocolVersion": "2025-06-18", "serverInfo": {"name": "notes", "version": "1"}, "capabilities": {"tools": {}}}}
        elif method == "tools/list":
            listed = [definition(*tool) for tool in tools.items()]
            page = {"tools": listed[2:]} if "cursor" in params else {"tools": listed[:2], "nextCursor": "2"}
            reply = {"result": page if has("paged") else {"tools": listed}}
        elif method == "tools/call" and params["name"] not in tools and has("strict"):
            reply = {"error": {"code": -32602, "message": "unknown tool"}}
        elif method == "tools/call":
            reply = {"result": call(params["name"], params["arguments"])}
        with lock:
            if "id" in request: print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
    for request in map(json.loads, sys.stdin):
        threading.Thread(target=answer, args=[request]).start() if has("threads") else answer(request)
"#;

fn servers(a: &str, b: &str) -> String {
    format!("'a=python3 -S notes.py {a}' 'b=python3 -S notes.py {b}'")
}

fn project() -> Project {
    Project::empty().file("notes.py", NOTES)
}

fn diff(project: &Project, [a, b]: [&str; 2], flags: &str) -> Run {
    let calls = if flags.contains("--max-calls") {
        ""
    } else {
        "--max-calls 12"
    };
    project.parity(&format!(
        "diff --output-dir out {calls} {} {flags}",
        servers(a, b)
    ))
}

/// The steps of the run's only cause.
fn only_cause(run: &Run) -> Vec<&str> {
    let [cause] = items(&run.report["causes"]) else {
        panic!("{run}")
    };
    let mut cases = items(&run.report["comparisons"]).iter();
    let case = cases
        .find(|case| case["caseId"] == cause["cases"][0])
        .unwrap();
    assert!(
        case["note"]
            .as_str()
            .unwrap()
            .contains("; shrunk; confirmed"),
        "{run}"
    );
    items(&case["steps"])
        .iter()
        .map(|step| step["title"].as_str().unwrap())
        .collect()
}

#[test]
fn each_server_is_sent_the_id_that_it_made_up_also_by_the_saved_spec() {
    for form in ["", "prose"] {
        let (project, faulty) = (project(), format!("{form} trims"));
        let run = diff(
            &project,
            [form, &faulty],
            "--tools create_note,get_note --max-calls 40 --save found",
        )
        .exits(1);
        assert_eq!(only_cause(&run), ["call create_note", "call get_note"]);
        let test = |b: &str| {
            project.test(&format!(
                "{} found",
                servers(form, b)
                    .replace("'a=", "--server 'a=")
                    .replace("'b=", "--server 'b=")
            ))
        };
        test(&faulty).exits(1);
        test(form).exits(0);
    }
}

#[test]
fn servers_that_keep_state_alike_agree() {
    let run = diff(&project(), ["", ""], "--skip-tools get_offset").exits(0);
    assert_eq!(run.report["causes"], Value::Null);
}

#[test]
fn a_tool_that_takes_a_random_id_for_any_text_is_not_blamed_for_its_spelling() {
    let flags = "--tools create_note,get_note_parts --max-calls 40";
    diff(&project(), ["", ""], flags).exits(0);
}

#[test]
fn a_server_that_finds_nothing_under_its_own_numeric_id_differs() {
    let flags = "--tools create_note,list_note_texts --max-calls 40";
    let sides = ["prose numbered blind", "prose numbered"];
    let run = diff(&project(), sides, flags).exits(1);
    assert_eq!(
        only_cause(&run),
        ["call create_note", "call list_note_texts"]
    );
}

#[test]
fn a_difference_beside_a_random_id_is_not_shrunk_to_that_id() {
    let flags = "--tools create_note --max-calls 80";
    let run = diff(&project(), ["echoes", "echoes trims"], flags).exits(1);
    for cause in items(&run.report["causes"]) {
        let case = cause["cases"][0].as_str().unwrap();
        let input: Value = serde_json::from_str(case.split_once(": ").unwrap().1).unwrap();
        let text = input["text"].as_str().unwrap();
        assert_ne!(text, text.trim(), "{run}");
    }

    let config = format!("accept: {}", suggested_entries(&run));
    let accepting = project().file("parity.yaml", &config);
    diff(&accepting, ["echoes", "echoes trims"], flags).exits(0);
}

#[test]
fn a_write_that_answers_alike_is_read_back() {
    let run = diff(
        &project(),
        ["", "repeats"],
        "--tools create_note,add_tags,get_note --max-calls 80",
    )
    .exits(1);
    assert_eq!(
        only_cause(&run),
        ["call create_note", "call add_tags", "call get_note"]
    );
    run.says(&["when `tags` has an item twice", "step 3 ≠"]);
}

#[test]
fn a_write_that_one_side_refuses_is_not_blamed_on_later_reads() {
    let (project, flags) = (project(), "--tools create_note,list_texts");
    let run = diff(&project, ["", "picky"], flags).exits(1);
    assert_eq!(only_cause(&run), ["call create_note"]);
    let entry = json!([{ "tool": "create_note", "kind": "outcome", "implementations": ["b"], "reason": "meant" }]);
    diff(
        &project.file("parity.yaml", &format!("accept: {entry}")),
        ["", "picky"],
        flags,
    )
    .exits(0);
}

#[test]
fn state_is_read_after_a_restart() {
    let run = diff(
        &project(),
        ["", "forgetful"],
        "--tools create_note,list_texts",
    )
    .exits(1);
    assert_eq!(
        only_cause(&run),
        ["call create_note", "restart", "call list_texts"]
    );
    assert_eq!(run.column("causes", "harm"), ["effect"]);
}

#[test]
fn paging_is_followed() {
    let run = diff(
        &project(),
        ["", "short-page"],
        "--tools create_note,list_texts",
    )
    .exits(1);
    assert!(
        items(&run.report["causes"])
            .iter()
            .all(|cause| cause["tools"] == json!(["list_texts"])),
        "{run}"
    );
}

#[test]
fn calls_overlap() {
    let run = diff(
        &project(),
        ["", "threads"],
        "--tools get_package --max-calls 2",
    )
    .exits(1);
    assert_eq!(only_cause(&run), ["call get_package"]);
    run.says(&["when calls overlap"]);
}

#[test]
fn values_come_from_descriptions_errors_and_the_user() {
    let project = project();
    let stuck = diff(
        &project,
        ["", ""],
        "--tools get_offset,get_greeting --max-calls 40",
    )
    .exits(5);
    stuck.says(&[
        "The argument `token` blocks it: \"wrong token\"",
        "--arg get_offset.token=VALUE",
    ]);
    diff(
        &project,
        ["", ""],
        "--tools get_offset --arg get_offset.token=s3same --arg tokne=1",
    )
    .exits(0)
    .says(&["names `tokne`, which no tool"]);
    diff(
        &project.file("parity.yaml", "args: { token: s3same }"),
        ["", ""],
        "--tools get_offset",
    )
    .exits(0);
}

#[test]
fn an_accepted_cause_hides_neither_its_reverse_nor_a_second_fault() {
    let (project, flags) = (project(), "--tools get_greeting --max-calls 100");
    let entries = suggested_entries(&diff(&project, ["", "formal"], flags).exits(1));
    let project = project.file("parity.yaml", &format!("accept: {entries}"));
    diff(&project, ["", "formal"], flags).exits(0);
    diff(&project, ["formal", ""], flags).exits(1);
    diff(&project, ["", "formal unsure"], flags)
        .exits(1)
        .says(&["`name` is not ASCII"]);
}

#[test]
fn an_unknown_tool_and_the_paging_of_lists_are_compared() {
    let run = diff(&project(), ["", "strict paged"], "--max-calls 1").exits(1);
    run.says(&[
        "for a tool that does not exist",
        "`tools/list page size` is",
    ]);
}

#[cfg(unix)]
#[test]
fn a_cause_keeps_its_id_and_its_command_shows_it_again() {
    let project = project();
    let run = |seed| {
        diff(
            &project,
            ["", "picky"],
            &format!("--tools create_note --seed {seed}"),
        )
        .exits(1)
    };
    let first = run(1);
    assert_eq!(first.column("causes", "id"), run(2).column("causes", "id"));
    let command = first.report["comparisons"][0]["rerun"].as_str().unwrap();
    let command = command.replace(
        "| parity ",
        concat!("| '", env!("CARGO_BIN_EXE_parity"), "' "),
    );
    let again = Command::new("sh")
        .args(["-c", &command])
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert_eq!(again.status.code(), Some(1), "{again:?}");
    assert!(String::from_utf8_lossy(&again.stdout).contains("a note needs a text"));
}
