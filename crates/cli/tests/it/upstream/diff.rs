//! `parity diff` on two wrappers. `fixtures/wrapper/benchmark.py` tries every bug.

use super::project;
use crate::support::{Project, Run};

const OPENAPI: &str = "
    openapi: 3.0.3
    servers: [{ url: 'https://tracker.example/v2' }]
    paths:
      /projects/{project}/issues/{number}:
        get:
          responses:
            200: { content: { application/json: { schema: { $ref: '#/components/schemas/Issue' } } } }
      /search:
        get:
          responses:
            200: { content: { application/json: { example: [{ title: Known }] } } }
    components:
      schemas:
        Issue:
          type: object
          required: [title]
          properties:
            title: { type: string, example: A title }
            owner: { type: string, nullable: true }
";

fn diff(project: &Project, arguments: &str) -> Run {
    project.parity(&format!("diff --output-dir out --max-calls 12 {arguments}"))
}

#[test]
fn made_up_replies_check_only_the_requests() {
    let project = project(Some(""), "");
    diff(&project, "--tools get_issue")
        .exits(5)
        .says(&["requests only", "--requests-only"]);
    diff(&project, "--tools get_issue --requests-only").exits(0);
}

#[test]
fn a_saved_case_carries_the_reply_that_shows_its_difference() {
    let project = project(Some("404-is-null"), "");
    let run = diff(&project, "--tools get_issue --save specs")
        .exits(1)
        .says(&["404"]);
    assert_eq!(run.column("causes", "id").len(), 1, "{run}");
    assert!(
        project
            .read("specs/get_issue.diff.yaml")
            .contains("status: 404")
    );
    assert_eq!(project.test("").exits(1).verdicts(), ["diverge"]);
    let config = project.read("parity.yaml").replace("404-is-null", "");
    project.file("parity.yaml", &config).test("").exits(0);
}

#[test]
fn an_openapi_document_gives_real_replies() {
    let spec = "
        tool: get_issue
        cases:
          - { name: from the schema, input: { project: a, number: 1 }, expect: { json: { title: A title } } }
          - name: from the example
            steps: [{ call: search_issues, input: { query: a }, expect: { json: [{ title: Known }] } }]
    ";
    let newer = OPENAPI
        .replace("3.0.3", "3.1.0")
        .replace("type: string, nullable: true", "type: [string, 'null']")
        .replace("example: A title", "examples: [A title]");
    for document in [OPENAPI, &newer] {
        let project = project(Some(""), spec).file("api.yaml", document);
        project.test("--openapi api.yaml").exits(0);
    }
    let project = project(Some(""), "").file("api.yaml", OPENAPI);
    diff(&project, "--tools get_issue --openapi api.yaml").exits(0);
    let project = project.file("api.yaml", "swagger: '2.0'");
    diff(&project, "--openapi api.yaml")
        .exits(2)
        .says(&["it is Swagger 2.0"]);
}

#[test]
fn a_null_that_the_document_allows_is_tried() {
    let original = std::fs::read_to_string(format!("{}/wrapper.py", super::FOLDER)).unwrap();
    let tools = std::fs::read_to_string(format!("{}/tools.json", super::FOLDER)).unwrap();
    let line = "return send(\"GET\", f\"{issues(project)}/{number}\")";
    let careless = original.replace(line, &format!("{}\n    if issue.get('owner', '') is None: raise RefusalError('bad owner')\n    return issue", line.replace("return", "issue =")));
    let project = project(None, "")
        .file("api.yaml", OPENAPI)
        .file("tools.json", &tools)
        .file("careless.py", &careless);
    diff(
        &project,
        "py 'new=python3 careless.py' --tools get_issue --openapi api.yaml",
    )
    .exits(1)
    .says(&["`owner` is null"]);
}
