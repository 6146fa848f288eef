tool: exec
category: actions
description: Runs commands.
# The servers lay out every answer differently. The last case compares that; the others compare
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: runs a command
    <<: *loose
    quick: true
    input: { action: exec, command: echo out; echo err >&2 }
    expect: { paths: { $.json..stdout: { contains: out }, $.json..stderr: { contains: err }, $.json..exit_code: 0 } }
  - name: runs a list of words without splitting them
    <<: *loose
    input: { action: exec, command: [printf, "[%s]", a b] }
    expect: { paths: { $.json..stdout: "[a b]" } }
  - name: takes a folder and variables
    <<: *loose
    input: { action: exec, command: printf %s "$WORD" > a.txt, cwd: "{{ dir }}", env: { WORD: set } }
    expect: { files: { a.txt: set } }
  - name: fails with the exit code of its command
    <<: *loose
    input: { action: exec, command: exit 3 }
    expect: { success: false, paths: { $.json..exit_code: 3 } }
  - name: refuses a call with no command
    <<: *loose
    input: { action: exec }
    expect: { errorPattern: command }
  - name: lists its processes
    <<: *loose
    steps:
      - input: { action: exec, command: "true" }
      - input: { action: ps }
        expect: { paths: { $.json..processes: { type: array } } }
  - name: refuses to end an unknown process
    <<: *loose
    input: { action: kill, proc_id: none }
    expect: { errorPattern: not found }
  - name: lays out its answer
    isolate: true
    compare: { ignore: [$.json.duration_ms] }
    input: { action: exec, command: echo one }
