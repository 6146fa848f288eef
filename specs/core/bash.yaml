tool: bash
category: shell
description: Runs a bash command line.
cases:
  - name: keeps the two streams apart
    quick: true
    input: { command: echo out; echo err >&2 }
    expect: { json: { stdout: "out\n", stderr: "err\n", exitCode: 0 } }

  - name: "reports {{ what }} as a success"
    each:
      - { what: an empty command, command: "", code: 0 }
      - { what: a failing command, command: exit 255, code: 255 }
      - { what: an unknown command, command: no-such-program 2>/dev/null, code: 127 }
      - { what: death by a signal, command: kill -TERM $$, code: 143 }
    input: { command: "{{ command }}" }
    expect: { json: { stdout: "", exitCode: "{{ code }}" } }

  - name: "returns {{ what }}"
    each:
      - { what: "the output of bash, not sh", command: "echo {1..3} | tr ' ' -", stdout: "1-2-3\n" }
      - { what: blanks and CRLF untouched, command: 'printf " a\r\nb\r\n\n"', stdout: " a\r\nb\r\n\n" }
      - { what: Unicode and NUL, command: 'printf "é😀\0"', stdout: "é😀\0" }
      - { what: a character written in two parts, command: 'printf "\360\237"; sleep 0.05; printf "\230\200"', stdout: "😀" }
      - { what: what a child prints after the shell has exited, command: "(sleep 0.05; echo late) &", stdout: "late\n" }
      - { what: the umask, command: umask, stdout: "0022\n" }
    input: { command: "{{ command }}" }
    expect: { json: { stdout: "{{ stdout }}" } }

  - name: runs in the root by default
    quick: true
    input: { command: head -n 1 README.md }
    expect: { json: { stdout: "# Lighthouse\n" } }

  - name: runs in the given folder
    input: { command: echo made > a.txt, cwd: "{{ dir }}" }
    expect: { files: { a.txt: { equals: "made\n", mode: "644" } } }

  - name: keeps the protocol's stdin from the command
    input: { command: cat }
    expect: { json: { stdout: "", exitCode: 0 } }

  - name: pipes more than a pipe holds through both streams
    input: { command: 'text=$(cat); printf %s "$text" >&2; printf %s "$text"', stdin: "{{ 'é€' * 40000 }}" }
    expect: { json: { stdout: "{{ 'é€' * 40000 }}", stderr: "{{ 'é€' * 40000 }}" } }

  - name: survives a command that ignores its input
    input: { command: exit 3, stdin: "{{ 'x' * 300000 }}" }
    expect: { json: { exitCode: 3 } }

  - name: stops a command that runs out of time
    input: { command: sleep 100, timeout: 100 }
    expect: { errorPattern: "timeout:" }

  - name: times out though a child holds the output and ignores SIGTERM
    input: { command: "trap '' TERM; sleep 100 &", timeout: 100 }
    expect: { errorPattern: "timeout:" }

  - name: kills what the command left running
    description: The child holds a named pipe open, so reading the pipe ends only when it is dead.
    setup:
      - run: [mkfifo, pipe]
    steps:
      - call: run_background
        input: { id: reader of a leftover, command: cat pipe && touch ended, cwd: "{{ dir }}" }
        compare: { ignore: [$.json.pid], ignoreFiles: [ended] }
      - input: { command: "exec 3>pipe; sleep 100 >/dev/null 2>&1 &", cwd: "{{ dir }}" }
        compare: { ignoreFiles: [ended] }
      - input: { command: "until [ -e ended ]; do sleep 0.02; done", cwd: "{{ dir }}" }
        compare: { ignoreFiles: [ended] }
    teardown:
      - call: kill_process
        input: { id: reader of a leftover }

  - name: "refuses {{ what }}"
    each:
      - { what: output that is not UTF-8, command: 'printf "\377"', cause: not_text }
      - { what: too much output, command: head -c 3000000 /dev/zero >&2, cause: too_large }
      - { what: a command with NUL, command: "echo a\0b", cause: invalid_argument }
    input: { command: "{{ command }}" }
    expect: { errorPattern: "{{ cause }}:" }

  - name: refuses a missing working folder
    input: { command: "true", cwd: "{{ dir }}/none" }
    expect: { errorPattern: "not_found:" }

  - name: refuses a working folder outside the root
    input: { command: "true", cwd: "{{ state }}" }
    expect: { errorPattern: "outside_root:" }

  - name: refuses a time limit of 0
    input: { command: "true", timeout: 0 }
    expect: { errorPattern: 'timeout must be|properties/timeout|timeout\W+(too small|input should be greater)' }
