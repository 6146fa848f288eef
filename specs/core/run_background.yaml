tool: run_background
category: shell
description: Starts a command that outlives the call.
compare: { ignore: [$.json.pid] }
cases:
  - name: returns while the command runs
    quick: true
    steps:
      - input: { id: sleeper, command: sleep 100 }
        capture: { pid: $.json.pid }
        expect:
          json: { id: sleeper, exitCode: null }
          paths: { $.json.pid: { min: 2 } }
      - call: bash
        input: { command: "kill -0 {{ pid }}" }
        expect: { json: { exitCode: 0 } }
    teardown:
      - call: kill_process
        input: { id: sleeper }

  - name: "waits for {{ what }}"
    each:
      - { what: a success, command: "true", code: 0 }
      - { what: a failure, command: exit 7, code: 7 }
      - { what: death by a signal, command: kill -KILL $$, code: 137 }
      - { what: a command that reads its input, command: cat, code: 0 }
      - { what: a command with much output, command: seq 100000; seq 100000 >&2, code: 0 }
    input: { id: "{{ what }}", command: "{{ command }}", wait: 20000 }
    expect: { json: { exitCode: "{{ code }}" } }
    teardown:
      - call: kill_process
        input: { id: "{{ what }}" }

  - name: leaves the command running when the wait is over
    input: { id: patient, command: sleep 100, wait: 50 }
    expect: { json: { exitCode: null } }
    teardown:
      - call: kill_process
        input: { id: patient }

  - name: runs through a shell in the given folder
    quick: true
    input: { id: writer, command: "echo 'a  b' > out.txt", cwd: "{{ dir }}", wait: 20000 }
    expect: { files: { out.txt: "a  b\n" } }
    teardown:
      - call: kill_process
        input: { id: writer }

  - name: refuses an id in use, even after its command has exited
    steps:
      - input: { id: twice, command: "true", wait: 20000 }
      - input: { id: twice, command: touch ran, cwd: "{{ dir }}", wait: 20000 }
        expect:
          errorPattern: "already_exists:"
          files: { ran: { exists: false } }
    teardown:
      - call: kill_process
        input: { id: twice }

  - name: kills its commands when the server stops
    isolate: true
    steps:
      - input: { id: orphan, command: sleep 100 }
        capture: { pid: $.json.pid }
      - restart: true
      - call: bash
        input: { command: "while ps -o stat= -p {{ pid }} | grep -qv Z; do sleep 0.02; done" }
        expect: { json: { stderr: "", exitCode: 0 } }
    requires: [ps]

  - name: refuses an empty id
    input: { id: "", command: "true" }
    expect: { errorPattern: "invalid_argument:" }

  - name: refuses a missing id
    input: { command: "true" }
    expect: { errorPattern: '\bid\b' }

  - name: refuses a working folder outside the root
    input: { id: outsider, command: "true", cwd: "{{ state }}" }
    expect: { errorPattern: "outside_root:" }
