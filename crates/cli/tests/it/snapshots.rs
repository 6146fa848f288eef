use crate::support::Project;

const FILE: &str = "specs/__snapshots__/spec.yaml.snap";

fn echo(cases: &[(&str, &str)]) -> String {
    let case = |(name, input): &(&str, &str)| {
        format!("  - {{ name: {name}, input: {{ {input} }}, expect: {{ snapshot: true }} }}\n")
    };
    "tool: echo\ncases:\n".to_owned() + &cases.iter().map(case).collect::<String>()
}

#[test]
fn a_snapshot_is_written_once_then_checked_then_updated() {
    let project = Project::new(&["a", "b"], &echo(&[("one", r#"text: "up\ndown""#)]));
    project.test("").exits(0).says(&["Wrote 1 snapshot"]);
    let written = project.read(FILE);
    assert!(
        written.contains("version: 1\n") && written.contains("text: |-\n"),
        "{written}"
    );
    project.test("-u").exits(0).never_says("Wrote");

    let project = project.file("specs/spec.yaml", &echo(&[("one", r#"text: "up\nleft""#)]));
    project
        .test("")
        .exits(1)
        .says(&["differs from the snapshot", "down", "left"]);
    assert_eq!(project.read(FILE), written);
    project.test("-u").exits(0);
    assert_eq!(project.read(FILE), written.replace("down", "left"));
}

#[test]
fn a_missing_snapshot_fails_under_ci() {
    let project = Project::new(&["a"], &echo(&[("one", "text: x")])).env("CI", "true");
    project.test("").exits(1).says(&["there is no snapshot"]);
    assert!(!project.path(FILE).exists());
    project.test("-u").exits(0);
    project.test("").exits(0);
}

#[test]
fn implementations_that_disagree_need_a_reference() {
    let spec = echo(&[("one", "text: first, variants: { b: { text: second } }")]);
    let project = Project::new(&["a", "b"], &spec);
    project.test("-u").exits(1).says(&["disagree"]);
    assert!(!project.path(FILE).exists());
    project.test("-u --reference c").exits(2);
    assert_eq!(
        project.test("-u --reference b").exits(1).statuses(),
        ["failed", "passed"]
    );
    assert!(project.read(FILE).contains("second"));
}

#[test]
fn only_an_unfiltered_update_removes_anything() {
    let cases = [("one", "text: x"), ("two", "text: y"), ("three", "text: z")];
    let project = Project::new(&["a"], &echo(&cases));
    project.test("").exits(0);
    let project = project.file("specs/spec.yaml", &echo(&[("one", "text: new"), cases[1]]));
    project
        .test("-u --filter one")
        .exits(0)
        .says(&["Unused", "echo/three"]);
    let has = |text| project.read(FILE).contains(text);
    assert!(has("new") && has("echo/two") && has("echo/three"));
    project.test("-u").exits(0);
    assert!(has("echo/two") && !has("echo/three"));
}

#[test]
fn volatile_values_private_paths_and_secrets_are_not_stored() {
    let spec = "
        tool: mixed
        cases:
          - name: all
            steps:
              - { call: pid, expect: { snapshot: true } }
              - { call: echo, input: { text: '{{ dir }} {{ env.API_TOKEN }}' }, expect: { snapshot: true } }
    ";
    let project = Project::new(&["a"], spec).env("API_TOKEN", "planted-7f3a9c");
    project.test("").exits(0);
    let written = project.read(FILE);
    assert!(written.contains("<volatile"), "{written}");
    assert!(
        written.contains("{{ dir }} [redacted API_TOKEN]"),
        "{written}"
    );
    project.env("CI", "true").test("").exits(0);
}

#[test]
fn exclude_and_properties_narrow_what_counts() {
    let spec = |kept: u8, other: u8| {
        let input = format!("input: {{ value: {{ kept: {kept}, other: x{other} }} }}");
        format!(
            "tool: json\ncases:
  - {{ name: less, {input}, expect: {{ snapshot: {{ exclude: [$.json.other] }} }} }}
  - {{ name: only, {input}, expect: {{ snapshot: {{ properties: [$.json.kept] }} }} }}\n"
        )
    };
    let project = Project::new(&["a"], &spec(1, 1));
    project.test("").exits(0);
    assert!(!project.read(FILE).contains("other"));
    let project = project.file("specs/spec.yaml", &spec(1, 2));
    project.test("").exits(0);
    let project = project.file("specs/spec.yaml", &spec(2, 2));
    let run = project.test("").exits(1).says(&["$.json.kept differs"]);
    assert_eq!(run.statuses(), ["failed", "failed"]);
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone() {
    let project = Project::new(&["a"], &echo(&[("one", "text: x")]));
    let project = project.file(FILE, "version: 2\nsnapshots: {}\n");
    project
        .test("-u")
        .exits(2)
        .says(&["spec.yaml.snap", "version"]);
    assert!(project.read(FILE).starts_with("version: 2"));
}
