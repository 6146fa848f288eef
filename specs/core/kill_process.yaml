tool: kill_process
category: shell
description: Stops a background process.
compare: { ignore: [$.json.pid] }
cases:
  - name: has ended the process when it answers
    quick: true
    steps:
      - call: run_background
        input: { id: target, command: sleep 100 }
        capture: { pid: $.json.pid }
      - input: { id: target }
        expect: { text: Stopped target }
      - call: bash
        input: { command: "kill -0 {{ pid }} 2>/dev/null" }
        expect: { json: { exitCode: 1 } }

  - name: kills children too, though they ignore SIGTERM
    description: The child holds a named pipe open, so reading the pipe ends only when it is dead.
    setup:
      - run: [mkfifo, pipe]
      - call: run_background
        input: { id: parent, command: "trap '' TERM; sleep 100 >pipe & wait", cwd: "{{ dir }}" }
      - call: run_background
        input: { id: reader, command: "{ touch open; cat; touch ended; } <pipe", cwd: "{{ dir }}" }
      - call: bash
        input: { command: "until [ -e open ]; do sleep 0.02; done", cwd: "{{ dir }}" }
    compare: { ignoreFiles: [ended] }
    steps:
      - input: { id: parent }
      - call: bash
        input: { command: "until [ -e ended ]; do sleep 0.02; done", cwd: "{{ dir }}" }
    teardown:
      - call: kill_process
        input: { id: reader }

  - name: forgets a process that has exited
    setup:
      - { call: run_background, input: { id: "done 😀", command: "true", wait: 20000 } }
    steps:
      - input: { id: "done 😀" }
        expect: { text: "Stopped done 😀" }
      - input: { id: "done 😀" }
        expect: { errorPattern: "not_found:" }

  - name: frees the id
    setup:
      - { call: run_background, input: { id: reused, command: sleep 100 } }
    steps:
      - input: { id: reused }
      - call: run_background
        input: { id: reused, command: exit 2, wait: 20000 }
        expect: { json: { exitCode: 2 } }
      - input: { id: reused }

  - name: "refuses the unknown id {{ id }}"
    quick: true
    each: [{ id: nobody }, { id: constructor }]
    input: { id: "{{ id }}" }
    expect: { errorPattern: "not_found:" }

  - name: refuses a list as the id
    input: { id: [nobody] }
    expect: { errorPattern: string }
