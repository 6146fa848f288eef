use crate::support::{Project, assert_mentions};

#[test]
fn hooks_run_in_order_once_for_each_implementation() {
    let spec = "
        tool: pid
        compare: { ignore: [$.text] }
        beforeAll: [{ run: 'echo beforeAll >> $PROJECT/{{ implementation }}.log' }]
        afterAll: [{ run: 'echo afterAll >> $PROJECT/{{ implementation }}.log' }]
        setup: [{ run: 'echo spec-setup >> $PROJECT/{{ implementation }}.log' }]
        teardown: [{ run: 'echo spec-teardown >> $PROJECT/{{ implementation }}.log' }]
        cases:
          - name: first
            setup: [{ run: 'echo setup >> $PROJECT/{{ implementation }}.log' }]
            teardown: [{ run: 'echo teardown >> $PROJECT/{{ implementation }}.log' }]
          - name: second
    ";
    let project = Project::new(&["a", "b"], spec);
    project.test("").exits(0);
    let order = "beforeAll spec-setup setup teardown spec-teardown \
                 spec-setup spec-teardown afterAll ";
    assert_eq!(project.read("a.log").replace('\n', " "), order);
    assert_eq!(project.read("b.log").replace('\n', " "), order);
}

#[test]
fn every_action_shapes_the_folder() {
    let spec = "
        tool: read_file
        beforeAll:
          - write: { path: shared.txt, text: shared }
        cases:
          - name: actions
            setup:
              - write: { path: deep/a.txt, text: one, mode: '600' }
              - write: { path: b.bin, base64: AP8= }
              - write: { path: gone.txt, text: gone }
              - remove: gone.txt
              - mkdir: empty/inner
              - copy: { from: data/seed.txt, to: copied.txt }
              - symlink: { path: link, target: deep/a.txt }
              - run: [cp, deep/a.txt, '{{ dir }}/ran.txt']
              - call: write_file
                input: { path: '{{ dir }}/called.txt', text: called }
                capture: { said: $.text }
            input: { path: '{{ workspace }}/shared.txt' }
            expect:
              text: shared
              assert: said == 'written'
              files:
                deep/a.txt: { equals: one, mode: '600' }
                b.bin: { base64: AP8= }
                gone.txt: { exists: false }
                empty/inner: { kind: dir }
                copied.txt: { contains: planted }
                link: { kind: symlink, target: deep/a.txt }
                ran.txt: one
                called.txt: called
          - name: the next folder is fresh
            input: { path: '{{ dir }}/ran.txt' }
            expect: { errorPattern: no such file }
    ";
    let project = Project::new(&["a", "b"], spec).file("specs/data/seed.txt", "planted");
    assert_eq!(project.test("").exits(0).verdicts(), ["agree"; 2]);
}

#[test]
fn teardown_runs_however_the_case_ends() {
    let spec = "
        tool: echo
        teardown: [{ run: 'echo ran >> $PROJECT/log' }]
        cases:
          - { name: fails, input: { text: a }, expect: { text: b } }
          - { name: hangs, call: hang, timeout: 100 }
          - { name: crashes, call: crash, input: { status: 1 } }
          - { name: has a bad setup, setup: [{ run: ['false'] }] }
    ";
    let project = Project::new(&["a"], spec);
    let run = project.test("").exits(1);
    assert_eq!(run.statuses(), ["failed", "failed", "failed", "error"]);
    assert_eq!(project.read("log"), "ran\n".repeat(4));
}

#[test]
fn a_failed_hook_makes_the_case_an_error() {
    let spec = "
        tool: echo
        cases:
          - name: setup
            setup: [{ run: 'echo no database >&2; exit 5' }]
            input: { text: never-sent }
          - name: call
            setup: [{ call: fail, input: { message: locked } }]
            input: { text: never-sent }
          - name: teardown
            input: { text: a }
            teardown: [{ run: ['false'] }, { run: 'touch $PROJECT/went-on' }]
        ---
        tool: add
        beforeAll: [{ run: ['false'] }]
        cases:
          - { name: beforeAll, input: { a: never-sent } }
    ";
    let project = Project::new(&["a"], spec);
    let run = project.test("").exits(1);
    assert_eq!(run.statuses(), ["error"; 4]);
    assert_mentions(run.error("setup", "a"), &["5", "no database"]);
    assert_mentions(run.error("call", "a"), &["locked"]);
    assert!(!project.was_sent("never-sent"));
    assert!(project.path("went-on").exists());
}

#[test]
fn a_failed_after_all_fails_the_run() {
    let spec = "
        tool: pid
        afterAll: [{ run: 'echo still mounted >&2; exit 1' }]
        cases:
          - name: passes
    ";
    Project::new(&["a"], spec)
        .test("")
        .exits(1)
        .says(&["still mounted"]);
}

#[test]
fn a_servers_answer_stays_text_in_a_shell_and_in_a_template() {
    let spec = r#"
        tool: read_file
        cases:
          - name: quoted
            steps:
              - call: read_file
                input: { path: '{{ env.PROJECT }}/awkward.txt' }
                capture: { said: $.text }
              - run: 'printf %s {{ said }} > $PROJECT/printed.txt'
    "#;
    let awkward = "it's \"$(echo run)\"; echo {{ 6 * 7 }} *\n";
    let project = Project::new(&["a"], spec).file("awkward.txt", awkward);
    project.test("").exits(0);
    assert_eq!(project.read("printed.txt"), awkward);
}
