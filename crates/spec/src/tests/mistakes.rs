use super::*;

/// Each line holds the keys of a case and, after `=>`, what its one mistake says.
#[track_caller]
fn check(table: &str) {
    for line in table.trim().lines() {
        let (keys, wanted) = line.split_once(" => ").unwrap();
        let mistake = only_mistake(try_specs(&spec_text(keys)), wanted);
        assert_eq!(place(&mistake).0, 3, "{line}");
    }
}

#[test]
fn mistakes_read_like_a_compiler_s_and_come_all_at_once() {
    let text = "tool: t\ncases:\n  - { name: 日本, inptu: {} }\n  - name: b\n    timeout: soon\n";
    let expected = "\
error: unknown key `inptu` in a case
 --> t.yaml:3:17
  |
3 |   - { name: 日本, inptu: {} }
  |                   ^
  = help: did you mean `input`?

error: `soon` is not a duration such as 500 (milliseconds), 1.5s or 2m
 --> t.yaml:5:14
  |
5 |     timeout: soon
  |              ^";
    assert_eq!(try_specs(text).unwrap_err().to_string(), expected);
}

#[test]
fn in_a_scenario() {
    check(
        "
logLevel: verbose => unknown log level
cancel: soon => a duration or `progress`
cancel: 1s, logLevel: info => `logLevel` does not go with `cancel`
cancel: 1s, task: true => cancelled with `cancelTask`
cancel: 1s, expect: { progress: [] } => use `cancel: progress`
read: u, task: true => `task` does not go with `read`
wait: progress, for: 1s => a deadline is `timeout`
wait: progres => did you mean `progress`?
quiet: notifications/tools/list_change => did you mean `tools/list_changed`?
subscribe: u, input: {} => does not go with `subscribe`
listen: [] => this step does nothing
listen: tool => did you mean `tools`?
complete: { argument: a } => needs `prompt` or `resource`
complete: { prompt: p } => needs `argument`
answer: {} => there is no answer here
answer: { sampling: [] } => there is no answer here
answer: { elicitation: declined } => did you mean `decline`?
answer: { sampling: { error: { code: x, message: m } } } => expected an integer
startTask: j, answer: { sampling: a } => put it on the `awaitTask`
expect: { asked: {} } => it cannot fail
expect: { notifications: { method: progress, count: 0 } } => mean `notifications/progress`?
expect: { notifications: { method: notifications/mesage, count: 0 } } => mean `notifications/message`?
notify: n, expect: { notifications: { method: n, count: 0 } } => use a `wait` or a `quiet` step
mkdir: a, expect: { notifications: n } => `mkdir` sends no request
expect: { asked: { roots: [] } } => add `answer: { roots
expect: { progress: 3 } => a list or a matcher
expect: { logs: { contians: a } } => did you mean `contains`?
pollTask: j => put `startTask: j` on an earlier call
steps: [{ startTask: j }, { startTask: j }] => already has a task `j`
steps: [{ session: end }, { call: t }] => session has ended
as: guest, steps: [{ call: t }] => move it into one of the steps
needs: { since: 2026-07-28, until: 2025-11-25 } => no revision is left
needs: { transports: [] } => no transport is left
needs: { capabilities: resource.subscribe } => did you mean `resources.subscribe`?
client: { capabilities: { sampling: true } } => expected a map
",
    );
}

#[test]
fn in_a_spec() {
    for (text, wanted) in [
        ("", "the spec is empty"),
        ("# nothing\n---\n", "the spec is empty"),
        ("- a", "expected a spec, found a list"),
        ("tool: t", "needs `cases`"),
        ("tool: t\ncases: []", "has no cases"),
        ("tool: t\ncases:", "has no cases"),
        ("cases: { name: c }", "needs `tool`"),
        ("tool: t\ncaess: []", "did you mean `cases`?"),
        (
            "tool: t\nname: t\ncases: { name: c }",
            "cannot stand beside",
        ),
        ("version: 2\nnew: key", "upgrade parity"),
        (
            "version: one\ntool: t\ncases: { name: c }",
            "unknown version",
        ),
        (
            "tool: t\ncases: { name: '{{ dir }}' }",
            "unknown name `dir`",
        ),
        (
            "tool: t\nonlyFor: go\ncases: { name: c, onlyFor: rust }",
            "no implementation is left",
        ),
        (
            "tool: t\nafterAll: { remove: ../a }\ncases: { name: c }",
            "leaves `dir`",
        ),
    ] {
        only_mistake(try_specs(text), wanted);
    }
}

#[test]
fn in_a_case() {
    check(
        r#"
        quick: yes => expected true or false
        only_for: go => did you mean `onlyFor`?
        skipFor: [rsut] => did you mean `rust`?
        onlyFor: [] => the list is empty
        steps: [] => has no steps
        steps: [{ call: a }], expect: {} => does not go with `steps`
        call: a, read: b => cannot stand beside
        input: {}, inputJson: "{}" => cannot stand beside
        input: => expected a value
        request: a, input: {} => use `params`
        notify: a, capture: { x: $.a } => has no reply
        restart: false => does nothing
        capture: { x: a.b } => bad JSONPath
        capture: { dir: $.a } => built-in variable
        capture: { a-b: $.a } => cannot be the name
        each: [] => has no rows
        each: [1] => expected a map
        each: [{ a: 1, b: 2 }, { a: 1 }] => this row has no `b`
        compare: { ignore: text } => bad JSONPath
        compare: { ignoreFiles: "[" } => bad glob
        compare: { mask: "(" } => unclosed group
        compare: { mask: "(a{1000}){1000}" } => size limit
        compare: { tolerance: -1 } => not negative
        compare: { allow: ordre } => did you mean `order`?
        client: { root: a } => did you mean `roots`?
        "#,
    );
}

#[test]
fn in_a_template() {
    check(
        r#"
        input: "{{ dri }}" => did you mean `dir`?
        input: { "{{ a }}": 1 } => unknown name `a`
        timeout: "{{ implementation }}" => fixed before the run
        each: [{ m: 644 }, { m: rw }], expect: { files: { a: { mode: "{{ m }}" } } } => a file mode
        input: "{{ dir" => never closed
        input: "{{ 1 + }}" => syntax error
        each: { a: "{{ b }}", b: 1 } => unknown name `b`
        input: "{{ x }}", capture: { x: $.a } => unknown name `x`
        steps: [{ input: "{{ x }}" }, { capture: { x: $.a } }] => unknown name `x`
        "#,
    );
    let text = "tool: t\ncases: [{ name: a, capture: { x: $.a } }, { name: b, input: '{{ x }}' }]";
    only_mistake(try_specs(text), "unknown name `x`");
}

#[test]
fn in_a_hook() {
    check(
        r#"
        setup: [{ mkdri: a }] => did you mean `mkdir`?
        setup: [{ timeout: 1s }] => has no action
        setup: [{ mkdir: a, input: {} }] => belongs to `call`
        setup: [{ mkdir: a/../../b }] => leaves `dir`
        setup: [{ remove: /a }] => leaves `dir`
        setup: [{ remove: "{{ workspace }}/a" }] => leaves `dir`
        setup: [{ remove: "{{ dir }}a" }] => leaves `dir`
        steps: [{ symlink: { path: "{{ dir }}/../a", target: b } }] => leaves `dir`
        each: [{ p: a }, { p: ../a }], setup: { mkdir: "{{ p }}" } => leaves `dir`
        setup: { write: { text: a } } => needs `path`
        setup: { write: { path: a, text: one, two } } => holds a comma
        setup: { write: { path: a, base64: "a$" } } => bad base64
        setup: { write: { path: a, mode: 999 } } => a file mode
        setup: { write: { path: a, text: a, base64: YQ== } } => cannot stand beside
        setup: { copy: no-such-fixture } => cannot read no-such-fixture
        setup: { run: [] } => the command is empty
        setup: { run: "cat <<E\n{{ dir }}\nE" } => here-document
        "#,
    );
}

#[test]
fn in_an_expectation() {
    check(
        r#"
        expect: { snapshot: { exclud: [$.a] } } => did you mean `exclude`?
        expect: { success: maybe } => true, false or any
        expect: { success: true, errorPattern: a } => does not go with `success: true`
        expect: { errorPattern: "(?!a)" } => look-around
        expect: { errorPattern: "({{ implementation }}" } => unclosed group
        each: { p: "(" }, expect: { errorPattern: "{{ p }}" } => unclosed group
        expect: { error: { code: "1" } } => expected a number
        expect: { text: { contians: a } } => did you mean `contains`?
        expect: { text: { min: 1 } } => use `minLength`
        expect: { text: [a] } => expected text
        expect: { paths: { text: a } } => bad JSONPath
        expect: { paths: { $.a: { contain: a } } } => did you mean `contains`?
        expect: { paths: { $.a: { type: file } } } => unknown type `file`
        expect: { paths: { $.a: { not: { a: 1 } } } } => goes in `equals`
        expect: { paths: { $.a: { not: { exists: true } } } } => does not go inside
        expect: { paths: { $.a: { exists: false, min: 1 } } } => stand alone
        expect: { paths: { $.a: { schema: { type: 5 } } } } => bad JSON Schema
        expect: { paths: { $.a: { schema: { $ref: other.json } } } } => bad JSON Schema
        expect: { files: { ../a: b } } => leaves `dir`
        expect: { files: { a: { kind: folder } } } => unknown kind of file
        expect: { files: { a: { exists: false, size: 1 } } } => does not go with
        expect: { assert: "jsno.a" } => did you mean `json`?
        expect: { assert: "json |" } => syntax error
        expect: { assert: "text == 'a' && json.b == 2" } => `&&` is written `and`
        expect: { assert: "1 == 1" } => does not look at the answer
        expect: { notifications: { count: 1 } } => needs `method`
        "#,
    );
}

#[test]
fn an_expectation_that_cannot_fail_is_refused() {
    for expect in [
        "text: {}",
        "text: { contains: '' }",
        "text: { contains: [a, ''] }",
        "text: { matches: '' }",
        "text: { not: {} }",
        "errorPattern: ''",
        "error: {}",
        "json: {}",
        "content: [{}]",
        "paths: {}",
        "paths: { $.a: {} }",
        "paths: { $.a: { schema: {} } }",
        "files: { a: {} }",
        "assert: []",
        "notifications: []",
    ] {
        let text = spec_text(&format!("expect: {{ {expect} }}"));
        only_mistake(try_specs(&text), "cannot fail");
    }
}

#[test]
fn in_an_accept_entry() {
    for (entry, wanted) in [
        ("implementations: go", "needs `reason`"),
        ("implementations: go, reason: ' '", "the text is empty"),
        ("reason: r", "needs `implementations`"),
        ("implementations: [], reason: r", "the list is empty"),
        ("implementations: py, reason: r", "use one of `rust`, `go`"),
        ("implementations: go, kind: chanel, reason: r", "`channel`?"),
        ("implementations: go, matches: '[', reason: r", "bad regex"),
        (
            "implementations: go, kind: schema, case: c, reason: r",
            "use `tool`",
        ),
        ("rule: a/b, path: $.a, reason: r", "does not go with `rule`"),
    ] {
        let text = format!("tool: t\naccept: [{{ {entry} }}]\ncases: {{ name: c }}");
        only_mistake(try_specs(&text), wanted);
    }
}
