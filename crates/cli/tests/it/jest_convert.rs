//! Converting an mcp-jest suite to specs.

use std::fs;

use serde_json::json;

use crate::jest::{config, project, returning, verdicts};
use crate::support::assert_mentions;

#[test]
fn a_converted_suite_gives_the_same_verdicts() {
    let value = json!({ "n": -1, "s": "7", "none": null, "list": [], "a-b": [1, 2] });
    let result =
        json!({ "content": [{ "type": "text", "text": "Hi {{" }], "structuredContent": value });
    let expressions = [
        "exists",
        "content && content.length > 0",
        "content.length >= 2",
        "content[0].text === 'Hi {{'",
        "content.0.type == image",
        "content.length === '1'",
        "structuredContent.s == 7",
        "structuredContent.s > 1",
        "structuredContent.n < 0",
        "structuredContent.list",
        "structuredContent.none",
        "structuredContent.none === null",
        "structuredContent.none === undefined",
        "structuredContent.x.y === undefined",
        "structuredContent.x.y !== 1",
        "structuredContent.x.y == null",
        "structuredContent.x.length > 0 || content[0].text.startsWith('Hi')",
        "structuredContent.a-b.includes(2) && !isError",
        "content[0].text.toLowerCase().includes('ho')",
        "contains:Hi",
        "isError === true",
    ];
    let mut tests = json!({
        "skip": "pid",
        "tools": {
            "pid": {},
            "unlisted": {},
            "fail": { "args": { "message": "no" } },
            "fail:meant": { "args": { "message": "no" }, "expect": "isError === true" },
            "fail:code": { "args": { "message": "no", "code": 1 } },
            "fail:thrown": { "args": { "message": "no", "code": 1 }, "shouldThrow": true, "expect": "content" },
            "echo:throw": { "args": { "text": "a" }, "shouldThrow": true },
            "result:same": returning(result.clone(), json!({ "exclude": ["content[0].text"] })),
            "result:picked": returning(result.clone(), json!({ "properties": ["structuredContent.a-b[1]"] })),
            "result:changed": returning(result.clone(), true.into()),
        },
        "resources": { "test://greeting": { "expect": "contents.length === 1" } },
        "prompts": { "greet": { "args": { "name": "Al" }, "snapshot": true } },
    });
    for (index, expect) in expressions.iter().enumerate() {
        tests["tools"][format!("result:{index}")] =
            json!({ "args": { "result": result }, "expect": expect });
    }
    let project = project(&tests);
    project.parity("jest -c c.json -u");
    for key in ["result:same", "result:picked", "result:changed"] {
        tests["tools"][key]["args"]["result"]["content"][0]["text"] = "other".into();
    }
    let project = project.file("c.json", &config(&tests));
    for (strict, flag) in [(false, ""), (true, "--strict")] {
        let conversion =
            mcp_parity_jest::convert(&project.path("c.json"), &project.path("."), strict);
        fs::create_dir_all(project.path("specs")).unwrap();
        for (path, text) in conversion.unwrap().files {
            fs::write(project.path(".").join(path), text).unwrap();
        }
        let before = verdicts(&project.parity(&format!("jest -c c.json --reporter json {flag}")));
        let after = project.test("").exits(1);
        assert_eq!(before.len(), after.statuses().len());
        for (before, status) in before.iter().zip(after.statuses()) {
            let status = status.replace("error", "fail");
            assert_eq!(before[..4], status[..4], "{before} {flag}\n{after}");
        }
    }
}

#[test]
fn what_is_not_converted_is_told_and_skipped() {
    let project = project(&json!({
        "tools": {
            "pid": {},
            "pid:zero": { "expect": "length === 0" },
            "pid:each": { "expect": "content.every(c => c.text)" },
            "pid:new": { "snapshot": "new" },
        },
        "resources": ["test://*"],
    }));
    let conversion =
        mcp_parity_jest::convert(&project.path("c.json"), &project.path("."), true).unwrap();
    assert_mentions(
        &conversion.notes.join("\n"),
        &[
            "`length` is no member",
            "no such use of a method",
            "`new` does not exist",
            "is a pattern",
        ],
    );
    let files = conversion.files.iter();
    let project = files.fold(project, |project, (path, text)| {
        project.file(path.to_str().unwrap(), text)
    });
    let run = project.test("").exits(0);
    assert_eq!(
        run.statuses(),
        ["passed", "skipped", "skipped", "skipped", "skipped"]
    );
}
