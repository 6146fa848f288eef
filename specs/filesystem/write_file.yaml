tool: write_file
category: write
description: Creates or replaces a file.
compare:
  # Go's confirmation also counts the bytes.
  strip: ['\d+ bytes ']
  # Go's extra resource block is compared once, in calls.yaml.
  ignore: ["$.content[1]"]
cases:
  - name: writes {{ what }} unchanged
    quick: true
    each:
      - { what: plain text, text: "Hello, World!\n" }
      - { what: an empty file, text: "" }
      - { what: Unicode, text: "naïve 日本語 🙂\n" }
      - { what: CRLF line endings, text: "one\r\ntwo\r\n" }
    input: { path: "{{ dir }}/a.txt", content: "{{ text }}" }
    expect: { files: { a.txt: "{{ text }}" } }

  - name: replaces a longer file
    setup:
      - write: { path: a.txt, text: "a much longer text\n" }
    input: { path: "{{ dir }}/a.txt", content: short }
    expect: { files: { a.txt: short } }

  - name: keeps {{ what }}
    each:
      - { what: a script executable, mode: "755" }
      - { what: a private file private, mode: "600" }
    setup:
      - write: { path: a.sh, text: "old\n", mode: "{{ mode }}" }
    input: { path: "{{ dir }}/a.sh", content: "new\n" }
    expect: { files: { a.sh: { equals: "new\n", mode: "{{ mode }}" } } }

  - name: writes through a link
    setup:
      - write: { path: target.txt, text: old }
      - symlink: { path: link.txt, target: target.txt }
    input: { path: "{{ dir }}/link.txt", content: new }
    expect: { files: { target.txt: new, link.txt: { kind: symlink } } }

  - name: writes to a dangling link
    setup:
      - symlink: { path: link.txt, target: target.txt }
    input: { path: "{{ dir }}/link.txt", content: new }
    expect: { success: any }

  - name: writes to one of two hard links
    setup:
      - write: { path: a.txt, text: old }
      - run: [ln, a.txt, b.txt]
    input: { path: "{{ dir }}/a.txt", content: new }
    expect: { files: { a.txt: new } }

  - name: writes a name that differs from another only in Unicode form
    setup:
      - write: { path: "caf\u00E9.txt", text: old }
    input: { path: "{{ dir }}/cafe\u0301.txt", content: new }

  - name: writes a name of 240 characters
    input: { path: "{{ dir }}/{{ 'n' * 240 }}", content: new }

  - name: refuses a missing parent
    input: { path: "{{ dir }}/none/a.txt", content: new }
    expect:
      errorPattern: no such file|does not exist
      files: { none: { exists: false } }

  - name: refuses a directory
    setup:
      - mkdir: sub
    input: { path: "{{ dir }}/sub", content: new }
    expect:
      errorPattern: directory
      files: { sub: { kind: dir } }

  - name: refuses a path outside the root
    input: { path: "{{ state }}/write.txt", content: new }
    expect: { errorPattern: access denied }

  - name: refuses a link to a file outside the root
    setup:
      - run: echo old > {{ state }}/write-link.txt
      - symlink: { path: link.txt, target: "{{ state }}/write-link.txt" }
    input: { path: "{{ dir }}/link.txt", content: new }
    expect: { errorPattern: access denied }

  - name: refuses a dangling link that points outside the root
    setup:
      - symlink: { path: link.txt, target: "{{ state }}/write-dangling.txt" }
    input: { path: "{{ dir }}/link.txt", content: new }
    expect: { errorPattern: outside|does not exist }
