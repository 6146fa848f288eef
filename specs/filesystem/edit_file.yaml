tool: edit_file
category: edit
description: Replaces text in a file and returns a diff.
compare:
  # Each diff library has its own preamble and its own spelling of a one-line range.
  strip: ['Index: .*\n=+\n']
  mask: ["@@ .* @@"]
cases:
  - name: replaces one line
    quick: true
    setup: &three-lines
      - write: { path: a.txt, text: "one\ntwo\nthree\n" }
    input: { path: "{{ dir }}/a.txt", edits: [{ oldText: two, newText: TWO }] }
    expect:
      text: { contains: "-two\n+TWO\n" }
      files: { a.txt: "one\nTWO\nthree\n" }

  - name: applies edits in order
    setup: *three-lines
    input:
      path: "{{ dir }}/a.txt"
      edits: [{ oldText: two, newText: deux }, { oldText: deux, newText: zwei }]
    expect: { files: { a.txt: "one\nzwei\nthree\n" } }

  - name: takes a dollar sign literally
    setup: *three-lines
    input: { path: "{{ dir }}/a.txt", edits: [{ oldText: two, newText: "$$ $& $1" }] }
    expect: { files: { a.txt: "one\n$$ $& $1\nthree\n" } }

  - name: changes nothing in a dry run
    setup: *three-lines
    input: { path: "{{ dir }}/a.txt", edits: [{ oldText: two, newText: TWO }], dryRun: true }
    expect:
      text: { contains: "+TWO" }
      files: { a.txt: "one\ntwo\nthree\n" }

  - name: changes nothing when a later edit has no match
    setup: *three-lines
    input:
      path: "{{ dir }}/a.txt"
      edits: [{ oldText: two, newText: TWO }, { oldText: four, newText: FOUR }]
    expect:
      errorPattern: could not find
      files: { a.txt: "one\ntwo\nthree\n" }

  - name: edits text that occurs twice
    setup:
      - write: { path: a.txt, text: "x = 1\ny = 1\n" }
    input: { path: "{{ dir }}/a.txt", edits: [{ oldText: "1", newText: "2" }] }
    expect: { success: any }

  - name: keeps CRLF line endings
    setup:
      - write: { path: a.txt, text: "one\r\ntwo\r\n" }
    input: { path: "{{ dir }}/a.txt", edits: [{ oldText: two, newText: TWO }] }
    expect: { files: { a.txt: "one\r\nTWO\r\n" } }

  - name: keeps a script executable
    setup:
      - write: { path: a.sh, text: "echo old\n", mode: "755" }
    input: { path: "{{ dir }}/a.sh", edits: [{ oldText: old, newText: new }] }
    expect: { files: { a.sh: { equals: "echo new\n", mode: "755" } } }

  - name: matches lines whatever their indentation
    setup:
      - write: { path: a.txt, text: "  one\n  two\n" }
    input: { path: "{{ dir }}/a.txt", edits: [{ oldText: "one\ntwo", newText: "uno\ndos" }] }
    expect: { files: { a.txt: { contains: "  uno\n" } } }

  - name: edits a file that is not UTF-8
    setup:
      - write: { path: latin1.txt, base64: Y2Fm6SBvbGQK } # "café old" in Latin-1
    input: { path: "{{ dir }}/latin1.txt", edits: [{ oldText: old, newText: new }] }
    expect: { success: any }

  - name: refuses a missing file
    input: { path: "{{ dir }}/none.txt", edits: [{ oldText: old, newText: new }] }
    expect: { errorPattern: no such file|does not exist }
