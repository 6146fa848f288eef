//! `test` compares all that the servers list.

use crate::support::{HELLO, Project};

#[test]
fn a_tool_with_no_spec_is_compared_too() {
    let project = Project::new(&["a", "b --without add"], HELLO);
    let run = project
        .test("")
        .exits(1)
        .says(&["tool add", "not listed in b"]);
    assert_eq!(run.column("surface", "toolName"), ["add"]);
    project.test("--tools echo").exits(0);
    let entry = "accept: [{ tool: add, implementations: [b], reason: Not ported yet }]";
    project.configure(entry).test("").exits(0);
}

#[test]
fn a_rename_and_expected_categories_excuse_what_they_cover() {
    let project = Project::new(&["a", "b --rename-tool add=plus"], HELLO);
    project.test("").exits(1);
    project
        .configure_server("b", "rename: { add: plus }")
        .test("")
        .exits(0);

    let project = Project::new(
        &["a", "b --without add"],
        "tool: echo\ncategory: text\ncases: [{ name: one, input: { text: a } }]",
    )
    .file(
        "specs/add.yaml",
        "tool: add\ncategory: sums\ncases: [{ name: one, input: { a: 1, b: 2 } }]",
    )
    .configure_server("b", "expectedCategories: [text]");
    project.test("").exits(0);
    for shard in ["1/2", "2/2"] {
        project
            .parity(&format!(
                "test --shard {shard} --output-dir {}",
                &shard[..1]
            ))
            .exits(0);
    }
    project.parity("report 1 2").exits(0);
}

#[test]
fn prompts_and_resources_are_compared_also_in_a_merge() {
    let project = Project::new(&["a", "b --tools-only"], HELLO);
    project
        .test("")
        .exits(1)
        .says(&["the prompt is", "resource test://greeting"]);
    for id in ["a", "b"] {
        project
            .parity(&format!("test -i {id} --output-dir {id}-report"))
            .exits(0);
    }
    project
        .parity("report a-report b-report")
        .exits(1)
        .says(&["the prompt is"]);
}
