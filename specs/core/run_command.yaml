tool: run_command
category: shell
description: Runs a program without a shell.
cases:
  - name: runs a program on PATH
    quick: true
    input: { program: echo, args: [one, two] }
    expect: { json: { stdout: "one two\n", stderr: "", exitCode: 0 } }

  - name: passes arguments untouched
    quick: true
    input: { program: printf, args: ["[%s]", "a b", "", "$HOME", "*", "; true", "'", "😀"] }
    expect: { json: { stdout: "[a b][][$HOME][*][; true]['][😀]" } }

  - name: reports a failing program that has no arguments
    input: { program: "false" }
    expect: { json: { stdout: "", exitCode: 1 } }

  - name: feeds standard input
    input: { program: cat, stdin: "é\r\n😀" }
    expect: { json: { stdout: "é\r\n😀" } }

  - name: finds a relative program from the working folder
    setup:
      - write: { path: bin/hello, text: "#!/bin/sh\necho \"hello $1\"\n", mode: "755" }
    input: { program: ./bin/hello, args: [there], cwd: "{{ dir }}" }
    expect: { json: { stdout: "hello there\n" } }

  - name: stops a program that runs out of time
    input: { program: sleep, args: ["100"], timeout: 100 }
    expect: { errorPattern: "timeout:" }

  - name: "refuses {{ what }}"
    each:
      - { what: an unknown program, program: no-such-program, cause: not_found }
      - { what: a whole command line, program: echo one, cause: not_found }
      - { what: a file that is not executable, program: ./plain, cause: io_error }
      - { what: an empty program, program: "", cause: invalid_argument }
    setup:
      - write: { path: plain, text: "#!/bin/sh\n", mode: "644" }
    input: { program: "{{ program }}", cwd: "{{ dir }}" }
    expect: { errorPattern: "{{ cause }}:" }

  - name: refuses an argument with NUL
    input: { program: echo, args: ["a\0b"] }
    expect: { errorPattern: "invalid_argument:" }

  - name: refuses a number among the arguments
    input: { program: echo, args: [1] }
    expect: { errorPattern: string }

  - name: refuses a file as the working folder
    input: { program: "true", cwd: README.md }
    expect: { errorPattern: "not_directory:" }
