//! `--base` and `parity accept`, in a real git repository.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{Project, Run, has};

const SHOP: &str = r#"
    import json, sys
    FRUIT = [f"fruit {number}" for number in range(1, 41)]
    TOOLS = {
        "list_fruit": {"page": {"type": "integer", "minimum": 0, "maximum": 3}, "size": {"type": "integer", "minimum": 1, "maximum": 9}},
        "get_price": {"name": {"type": "string"}},
    }
    def list_fruit(page=0, size=5, **_):
        return {"items": FRUIT[page * size:page * size + size]}
    def get_price(name="", **more):
        return {"name": name, "cents": len(name)}
    def call(name, arguments):
        kinds = {"integer": int, "string": str}
        fits = lambda schema, value: type(value) is kinds[schema["type"]] and ("minimum" not in schema or schema["minimum"] <= value <= schema["maximum"])
        if name not in TOOLS or not all(key in TOOLS[name] and fits(TOOLS[name][key], value) for key, value in arguments.items()):
            return {"content": [{"type": "text", "text": "invalid arguments"}], "isError": True}
        return {"content": [{"type": "text", "text": json.dumps(globals()[name](**arguments))}]}
    for request in map(json.loads, sys.stdin):
        reply, params = {"error": {"code": -32601, "message": "unknown"}}, request.get("params", {})
        if request["method"] == "initialize":
            reply = {"result": {"protocolVersion": "2025-06-18", "serverInfo": {"name": "shop", "version": "1"}, "capabilities": {"tools": {}}}}
        if request["method"] == "tools/list":
            reply = {"result": {"tools": [{"name": name, "description": name, "inputSchema": {"type": "object", "properties": own}} for name, own in TOOLS.items()]}}
        if request["method"] == "tools/call":
            reply = {"result": call(params["name"], params.get("arguments", {}))}
        if "id" in request: print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"#;

const CONFIG: &str = "
    # The shop's own server.
    version: 1
    implementations:
      shop:
        command: python3 -S shop.py   # no packages needed
";

#[track_caller]
fn git(project: &Project, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.args([
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
        "-c",
        "protocol.file.allow=always",
    ]);
    let output = command
        .args(arguments.split(' '))
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn merge(project: &Project) {
    git(project, "add --all");
    git(project, "commit -m change");
}

fn repository(project: Project) -> Project {
    let project = project.file(".gitignore", "out\nbuilt\n.env");
    git(&project, "init -b main");
    merge(&project);
    project
}

fn shop() -> Project {
    repository(
        Project::empty()
            .file("shop.py", SHOP)
            .file("parity.yaml", CONFIG),
    )
}

#[track_caller]
fn edit(project: &Project, from: &str, to: &str) {
    let text = project.read("shop.py");
    assert!(text.contains(from), "{from}");
    std::fs::write(project.path("shop.py"), text.replace(from, to)).unwrap();
}

fn check(project: &Project) -> Run {
    project.parity("diff --base main --output-dir out --max-calls 30")
}

#[test]
fn a_week_of_pull_requests() {
    let project = shop();
    // A field, a tool and an optional argument are added.
    edit(
        &project,
        "len(name)}",
        "len(name), \"currency\": more.get(\"currency\", \"EUR\")}\ndef get_stock(name=\"\"):\n    return name * 2",
    );
    edit(
        &project,
        "\"get_price\": {",
        "\"get_stock\": {\"name\": {\"type\": \"string\"}},\n    \"get_price\": {\"currency\": {\"type\": \"string\"}, ",
    );
    check(&project)
        .exits(0)
        .says(&["`get_stock`", "`currency`"]);
    assert_eq!(
        git(&project, "status --short --ignored"),
        " M shop.py\n!! out/\n"
    );
    merge(&project);

    edit(&project, "size=5", "size=10");
    let run = check(&project).exits(1);
    let [id] = run.column("causes", "id")[..] else {
        panic!("one change is one cause\n{run}")
    };
    project
        .parity(&format!("accept {id} --reason 'Pages have ten items'"))
        .exits(0);
    let config = project.read("parity.yaml");
    assert!(
        config.starts_with("# The shop's own server.") && config.contains("# no packages needed")
    );
    assert_eq!(config.matches("reason:").count(), 1, "{config}");
    check(&project).exits(0);
    merge(&project);

    edit(&project, "import json, sys", "import sys, json");
    check(&project).exits(0);
    merge(&project);

    for (from, to, said) in [
        ("size=10", "size=5", "`list_fruit`"),
        (
            ", \"currency\": more.get(\"currency\", \"EUR\")",
            "",
            "`currency`",
        ),
        ("page * size + size]", "page * size + size - 1]", "`items`"),
    ] {
        edit(&project, from, to);
        check(&project).exits(1).says(&[said]);
        git(&project, "checkout shop.py");
    }
    project
        .parity("accept --prune")
        .exits(0)
        .says(&["Removed 1 merged change"]);
    assert!(!project.read("parity.yaml").contains("reason"));
}

#[test]
fn accept_asks_about_each_cause_and_can_save_one_as_a_spec() {
    let project = shop();
    edit(&project, "size=5", "size=10");
    edit(&project, "len(name)", "len(name) + 1");
    check(&project).exits(1);
    project
        .parity("accept")
        .exits(2)
        .says(&["there is no terminal", "--all"]);
    project
        .parity("accept --all")
        .exits(2)
        .says(&["needs a reason"]);
    project
        .parity("accept nothing --reason a")
        .exits(2)
        .says(&["cause `nothing`"]);
    let mut asking = project
        .command(".", "accept")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    asking
        .stdin
        .take()
        .unwrap()
        .write_all(b"a\nIt is meant\nr\n")
        .unwrap();
    project
        .finish(asking)
        .exits(0)
        .says(&["1 of 2", "Accepted 1 cause", "Saved "]);
    assert_eq!(check(&project).exits(1).column("causes", "id").len(), 1);
    project.test("--base main specs").exits(1);
    git(&project, "checkout shop.py parity.yaml");
    project.test("--base main specs").exits(0);
}

#[test]
fn additions_pass_only_in_the_direction_from_old_to_new() {
    let project = shop().file("old.py", SHOP);
    edit(&project, "len(name)}", "len(name), \"currency\": \"EUR\"}");
    let diff = |arguments| project.parity(&format!("diff --max-calls 10 {arguments}"));
    diff("'python3 old.py' shop --additions-ok").exits(0);
    diff("shop 'python3 old.py' --additions-ok").exits(1);
    diff("'python3 old.py' shop").exits(1);
}

#[test]
fn the_gate_blocks_a_change_in_behaviour_and_says_when_it_could_not_look() {
    let project = shop();
    let gate =
        |arguments: &str| project.parity(&format!("gate --base main --no-history {arguments}"));
    edit(&project, "len(name)", "len(name) + 1");
    gate("").exits(1).says(&["BLOCKED", "`get_price`", "cents"]);
    gate("--no-seal")
        .says(&["its behaviour was not compared"])
        .never_says("cents");
}

#[test]
fn the_base_is_built_once_with_its_submodules_and_the_env_files() {
    let config = "
        version: 1
        implementations:
          shop: { prepare: sh build.sh, command: python3 -S built/shop.py }
    ";
    let build = "test -f .env && mkdir -p built && cp library/shop.py built && pwd >>\"$PROJECT/../builds\"";
    let project = Project::empty().file("../library/shop.py", SHOP);
    for step in ["init -b main", "add --all", "commit -m first"] {
        git(&project, &format!("-C ../library {step}"));
    }
    let project = repository(
        project
            .file("parity.yaml", config)
            .file("build.sh", build)
            .file(".env", "A=1"),
    );
    git(
        &project,
        &format!(
            "submodule add {} library",
            project.path("../library").display()
        ),
    );
    merge(&project);
    let project = project.file("library/shop.py", &SHOP.replace("len(name)", "1"));
    for _ in 0..2 {
        check(&project).exits(1).says(&["`get_price`"]);
    }
    assert_eq!(project.read("../builds").matches("/cache/").count(), 1);
}

#[test]
fn an_npm_project_is_built_on_both_sides_and_the_work_tree_is_left_alone() {
    if !has("npm") {
        return;
    }
    let manifest = r#"{ "scripts": { "build": "mkdir -p built && cp shop.py start.js built" } }"#;
    let start = "require('child_process').spawn('python3', ['-S', __dirname + '/shop.py'], { stdio: 'inherit' });";
    let project = Project::empty()
        .file("shop.py", SHOP)
        .file("package.json", manifest)
        .file("start.js", start);
    let project = repository(project.file(
        "parity.yaml",
        &CONFIG.replace("python3 -S shop.py", "node built/start.js"),
    ));
    edit(&project, "len(name)", "1");
    project
        .parity("diff --base main --tools get_price --max-calls 5")
        .exits(1)
        .says(&["cents"]);
    assert!(!project.path("built").exists());
}

#[test]
fn what_cannot_be_compared_gets_the_step_to_take() {
    let project = shop();
    git(&project, "checkout -b change");
    git(
        &project,
        &format!("clone --depth=1 file://{} out", project.path("").display()),
    );
    let in_clone = project.start("out", "diff --base origin/main");
    project
        .finish(in_clone)
        .exits(2)
        .says(&["git fetch --depth=1 origin main:refs/remotes/origin/main"]);
    project
        .parity("diff --base main 'test-server --tools-only'")
        .exits(2)
        .says(&["starts nothing in the repository"]);
    let project = project.file("built/shop.py", SHOP);
    project
        .parity("diff --base main 'python3 built/shop.py'")
        .exits(2)
        .says(&["`prepare: COMMAND`"]);
}
