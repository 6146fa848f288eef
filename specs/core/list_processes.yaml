tool: list_processes
category: shell
description: Lists the background processes.
isolate: true
compare: { ignore: [$.json.pid] }
cases:
  - name: gives an empty list, not null
    quick: true
    input: {}
    expect: { json: { processes: [] } }

  - name: lists running and exited commands, but not stopped or foreground ones
    steps:
      - call: run_background
        input: { id: running, command: sleep 100 }
      - call: run_background
        input: { id: exited, command: exit 0, wait: 20000 }
      - call: run_background
        input: { id: stopped, command: sleep 100 }
      - call: kill_process
        input: { id: stopped }
      - call: bash
        input: { command: "true" }
      - input: {}
        expect:
          json:
            processes:
              - { id: exited, command: exit 0, exitCode: 0 }
              - { id: running, command: sleep 100, exitCode: null }

  - name: orders ids by code point
    setup:
      - { call: run_background, input: { id: "😀", command: sleep 100 } }
      - { call: run_background, input: { id: "\uFF5E", command: sleep 100 } }
      - { call: run_background, input: { id: __proto__, command: sleep 100 } }
      - { call: run_background, input: { id: "9", command: sleep 100 } }
      - { call: run_background, input: { id: "10", command: sleep 100 } }
    input: {}
    expect:
      json:
        processes: [{ id: "10" }, { id: "9" }, { id: __proto__ }, { id: "\uFF5E" }, { id: "😀" }]
